//! The rows of `ratings`, and the copy that each one's entry shows.

use serde::Serialize;

use crate::{
    conversations::{
        entries,
        standing::{Standing, standing},
    },
    db::{Json, Tx},
    error::{Error, Result},
    protocol::{ConversationId, Entry, MemberId, Rating, RatingAbout, RatingId, RunId, Timestamp, VisitorId},
};

/// In a write, this locks the conversation.
pub fn conversation_of(tx: &Tx, id: &RatingId) -> Result<Standing> {
    let found =
        tx.optional("SELECT conversation_id FROM ratings WHERE id = ?1", &[id], |row| row.get("conversation_id"));
    standing(tx, &found?.ok_or_else(|| Error::not_found("rating"))?)
}

pub struct Asked {
    pub rating: Rating,
    /// The answer, or the resolving.
    pub entry: Entry,
    pub comment: Option<String>,
}

pub fn get(tx: &Tx, conversation: &ConversationId, id: &RatingId) -> Result<Asked> {
    let sql = "SELECT seq, comment FROM ratings WHERE id = ?1 AND conversation_id = ?2";
    let found = tx.optional(sql, &[id, conversation], |row| Ok((row.get("seq")?, row.get("comment")?)))?;
    let (seq, comment) = found.ok_or_else(|| Error::not_found("rating"))?;
    let entry = entries::get(tx, conversation, seq)?.entry;
    Ok(Asked { rating: entry.rating.clone().ok_or_else(|| Error::not_found("rating"))?, entry, comment })
}

/// Gives the entry at `seq` a new revision, in which it shows `rating`.
pub(super) fn show(tx: &Tx, conversation: &ConversationId, seq: i64, rating: Option<&Rating>) -> Result<()> {
    let stored = entries::get(tx, conversation, seq)?;
    let next = standing(tx, conversation)?.head.advance(tx, stored.visitor_seq.is_some(), None)?;
    tx.execute(
        "UPDATE entries SET rating = ?3, revision = ?4, visitor_revision = ?5 WHERE conversation_id = ?1 AND seq = ?2",
        &[conversation, &seq, &rating.map(Json), &next.number, &next.visitor_number],
    )?;
    let entry = Entry { rating: rating.cloned(), ..stored.entry };
    next.publish(tx, stored.visitor_seq.map(|seq| entries::for_visitor(&entry, seq)));
    Ok(())
}

/// A chat app has no field for a comment, so there it is the reply to a message that asks for one.
pub fn set_comment_prompt(tx: &Tx, id: &RatingId, message: i64) -> Result<()> {
    tx.execute("UPDATE ratings SET comment_prompt = ?2 WHERE id = ?1", &[id, &message])
}

pub fn find_by_comment_prompt(tx: &Tx, visitor: &VisitorId, message: i64) -> Result<Option<RatingId>> {
    let sql = "SELECT r.id FROM conversations c JOIN ratings r ON r.conversation_id = c.id
               WHERE c.visitor_id = ?1 AND r.comment_prompt = ?2";
    tx.optional(sql, &[visitor, &message], |row| row.get("id"))
}

#[derive(Serialize)]
pub struct Exported {
    id: RatingId,
    entry: i64,
    about: RatingAbout,
    run: Option<RunId>,
    member: Option<MemberId>,
    asked_at: Timestamp,
    helped: Option<bool>,
    comment: Option<String>,
    rated_at: Option<Timestamp>,
}

/// Oldest first.
pub fn export(tx: &Tx, conversation: &ConversationId) -> Result<Vec<Exported>> {
    let sql = "SELECT id, seq, about, run_id, member_id, asked_at, helped, comment, rated_at FROM ratings
               WHERE conversation_id = ?1 ORDER BY seq";
    tx.all(sql, &[conversation], |row| {
        Ok(Exported {
            id: row.get("id")?,
            entry: row.get("seq")?,
            about: row.get("about")?,
            run: row.get("run_id")?,
            member: row.get("member_id")?,
            asked_at: row.get("asked_at")?,
            helped: row.get("helped")?,
            comment: row.get("comment")?,
            rated_at: row.get("rated_at")?,
        })
    })
}
