//! Keeps a member's change to what they meant, however late or often their request arrives.

use super::standing::Standing;
use crate::{
    accounts::Actor,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{ConversationStatus, MemberId},
};

/// An idempotency key as `ACTION:KEY`, so that one key can serve a join and then a resolve.
pub struct Key(String);

impl Key {
    pub fn new(action: &str, key: Option<String>) -> Option<Self> {
        key.map(|key| Self(format!("{action}:{key}")))
    }
}

/// Skips `change` if it was made with this key before. The key is kept as the `client_id` of the change's event.
pub fn once(
    tx: &Tx,
    conversation: &Standing,
    actor: &Actor,
    key: Option<Key>,
    change: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let Some(Key(key)) = key else { return change() };
    let (id, member) = (&conversation.id, &actor.member.id);
    let sql = "SELECT member_id FROM entries WHERE conversation_id = ?1 AND author_kind = ?2 AND client_id = ?3";
    match tx.optional(sql, &[id, &actor.author().kind, &key], |row| row.get::<Option<MemberId>>("member_id"))? {
        Some(earlier) if earlier.as_ref() == Some(member) => Ok(()),
        Some(_) => {
            let message = "This key was already used by someone else in this conversation.";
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

/// An undo must not replace what a colleague has set since. `from` is what the member read, if they say.
pub fn require_still<T: PartialEq>(what: &str, now: &T, from: Option<T>, to: &T) -> Result<()> {
    match from.is_some_and(|from| *now != from && now != to) {
        true => Err(Error::new(Kind::Conflict, "edit_conflict", format!("Its {what} has changed since."))),
        false => Ok(()),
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
