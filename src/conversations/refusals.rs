//! A program does not take no for an answer, so a visitor's no to one stands until they write again. A member in
//! the console may always ask again.

use super::holder::Holder;
use crate::{
    db::Tx,
    error::Result,
    protocol::{AuthorKind, ConversationId},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    /// They declined one action, or left a prompt unanswered. The holder may not ask them anything more.
    OfPrompts,
    /// They declined a grant, or pressed Stop. The holder may call no ready-made function.
    OfPage,
}

/// Under the conversation's lock.
pub fn note(tx: &Tx, conversation: &ConversationId, holder: &Holder, refusal: Refusal) -> Result<()> {
    if latest(tx, conversation, holder)? == Some(Refusal::OfPage) {
        return Ok(());
    }
    tx.execute(
        "INSERT INTO refusals (conversation_id, holder, revision, of_page)
         SELECT id, ?2, revision, ?3 FROM conversations WHERE id = ?1
         ON CONFLICT (conversation_id, holder) DO UPDATE SET revision = excluded.revision, of_page = excluded.of_page",
        &[conversation, &holder.key(), &(refusal == Refusal::OfPage)],
    )
}

/// The visitor has given this holder their page after all.
pub(super) fn lift(tx: &Tx, conversation: &ConversationId, holder: &Holder) -> Result<()> {
    let sql = "DELETE FROM refusals WHERE conversation_id = ?1 AND holder = ?2 AND of_page = 1";
    tx.execute(sql, &[conversation, &holder.key()])
}

/// The no that binds this holder.
pub fn standing_for(tx: &Tx, conversation: &ConversationId, holder: &Holder) -> Result<Option<Refusal>> {
    if holder.author.kind == AuthorKind::Member { Ok(None) } else { latest(tx, conversation, holder) }
}

/// The visitor's no to this holder since they last wrote.
pub fn latest(tx: &Tx, conversation: &ConversationId, holder: &Holder) -> Result<Option<Refusal>> {
    let sql = "SELECT of_page FROM refusals r WHERE conversation_id = ?1 AND holder = ?2 AND NOT EXISTS
        (SELECT 1 FROM entries WHERE conversation_id = ?1 AND seq > r.revision AND kind = 'message' AND author_kind = 'visitor')";
    let of_page = tx.optional(sql, &[conversation, &holder.key()], |row| row.get("of_page"))?;
    Ok(of_page.map(|of_page| if of_page { Refusal::OfPage } else { Refusal::OfPrompts }))
}
