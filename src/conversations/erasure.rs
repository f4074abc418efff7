use super::{attachments, current, revision::announce, standing::standing};
use crate::{
    broker::Audience,
    db::Tx,
    error::Result,
    protocol::{Channel, ConversationId, ToConsole},
};

/// Under its visitor's lock. Its entries and their words stay behind, where nothing leads to them, for `privacy` to delete.
pub fn remove(tx: &Tx, id: &ConversationId) -> Result<()> {
    let conversation = standing(tx, id)?;
    attachments::discard(tx, id)?;
    for table in [
        "conversation_tags",
        "episodes",
        "grants",
        "joins",
        "member_reads",
        "mentions",
        "outgoing",
        "ratings",
        "refusals",
    ] {
        tx.execute(&format!("DELETE FROM {table} WHERE conversation_id = ?1"), &[id])?;
    }
    tx.execute("DELETE FROM conversations WHERE id = ?1", &[id])?;
    tx.tell(Audience::site(&conversation.site), ToConsole::Erased { id: id.to_string() });
    announce(tx, conversation.site, id);
    if conversation.superseded || conversation.channel == Channel::Email {
        Ok(())
    } else {
        current::choose_anew(tx, &conversation.reach.visitor, conversation.channel)
    }
}

/// A condition for the queries that reach a conversation's rows without its own: neither it nor its site is being erased.
pub fn is_kept(table: &str) -> String {
    format!("NOT EXISTS (SELECT 1 FROM erasures WHERE subject IN ({table}.conversation_id, {table}.site_key))")
}
