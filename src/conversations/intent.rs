//! Keeps a member's change to what they meant, however late or often their request arrives.

use super::{entries, standing::Standing};
use crate::{
    accounts::Actor,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{ConversationStatus, EntryKind},
};

/// Skips `change` if it was made with this key before. The key is kept as the `client_id` of the change's event.
pub fn once(
    tx: &Tx,
    conversation: &Standing,
    actor: &Actor,
    key: Option<&str>,
    change: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let Some(key) = key else { return change() };
    let (id, member) = (&conversation.id, &actor.member.id);
    match entries::find_sent(tx, id, actor.author().kind, key)? {
        Some(earlier) if earlier.kind == EntryKind::Event && earlier.member.as_ref() == Some(member) => Ok(()),
        Some(_) => {
            let message = "This key was already used for something else in this conversation.";
            Err(Error::new(Kind::Conflict, "idempotency_key_reused", message))
        }
        None => {
            change()?;
            tx.execute(
                "UPDATE entries SET client_id = ?4 WHERE conversation_id = ?1
                 AND seq = (SELECT MIN(seq) FROM entries WHERE conversation_id = ?1 AND seq > ?2 AND member_id = ?3)",
                &[id, &conversation.head.revision, member, &key],
            )
        }
    }
}

/// Putting a conversation away must not bury a message that the member never saw.
pub fn require_seen(tx: &Tx, conversation: &Standing, seen: Option<i64>) -> Result<()> {
    let Some(seen) = seen.filter(|_| conversation.status != ConversationStatus::Resolved) else { return Ok(()) };
    let sql = "SELECT 1 FROM entries
               WHERE conversation_id = ?1 AND seq > ?2 AND kind = 'message' AND author_kind = 'visitor' LIMIT 1";
    match tx.exists(sql, &[&conversation.id, &seen])? {
        true => Err(Error::new(Kind::Conflict, "visitor_wrote", "The visitor has written again meanwhile.")),
        false => Ok(()),
    }
}
