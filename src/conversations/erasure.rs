use super::{attachments, current, revision::announce, standing::standing};
use crate::{db::Tx, error::Result, protocol::ConversationId};

/// Under its visitor's lock. What higher features keep of it must go first.
pub fn erase(tx: &Tx, id: &ConversationId) -> Result<()> {
    let conversation = standing(tx, id)?;
    attachments::discard(tx, id)?;
    for table in ["search_documents", "entries", "episodes", "joins", "member_reads"] {
        tx.execute(&format!("DELETE FROM {table} WHERE conversation_id = ?1"), &[id])?;
    }
    tx.execute("DELETE FROM conversations WHERE id = ?1", &[id])?;
    announce(tx, conversation.site, id);
    if conversation.superseded {
        Ok(())
    } else {
        current::choose_anew(tx, &conversation.reach.visitor, conversation.channel)
    }
}
