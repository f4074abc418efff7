//! A conversation from opening or reopening until it is resolved. An unresolved conversation has one that is open.

use serde::{Serialize, de::DeserializeOwned};

use super::standing::Standing;
use crate::{
    db::{Json, Tx},
    error::Result,
    protocol::{AuthorKind, ConversationId, Entry, HandoffCause, MemberId, Timestamp},
};

/// Each time is that of the first such thing in the episode.
#[derive(Serialize)]
pub struct Episode {
    /// Of the entry that opened it.
    first_seq: i64,
    opened_at: Timestamp,
    /// When the visitor was owed an answer that the flow would not give.
    person_needed_at: Option<Timestamp>,
    handed_off_at: Option<Timestamp>,
    /// In the console or by a token.
    person_replied_at: Option<Timestamp>,
    person_replied_by: Option<MemberId>,
    resolved_at: Option<Timestamp>,
}

pub(super) enum Milestone {
    PersonNeeded,
    HandedOff,
    Resolved,
}

const OPEN: &str = "conversation_id = ?1 AND resolved_at IS NULL";
const LATEST: &str =
    "conversation_id = ?1 AND first_seq = (SELECT MAX(first_seq) FROM episodes WHERE conversation_id = ?1)";

pub(super) fn open(tx: &Tx, conversation: &ConversationId, first_seq: i64, at: Timestamp) -> Result<()> {
    let sql = "INSERT INTO episodes (conversation_id, first_seq, opened_at) VALUES (?1, ?2, ?3)";
    tx.execute(sql, &[conversation, &first_seq, &at])?;
    // A new conversation has nothing to copy.
    if first_seq > 1 { copy_triage(tx, conversation) } else { Ok(()) }
}

/// Reports count every episode under the tags and the priority that its conversation has now.
pub(super) fn copy_triage(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    let sql = "UPDATE episodes SET priority = (SELECT priority FROM conversations WHERE id = ?1),
                   tag_ids = (SELECT string_agg(tag_id, ' ') FROM conversation_tags WHERE conversation_id = ?1)
               WHERE conversation_id = ?1";
    tx.execute(sql, &[conversation])
}

pub(super) fn reach(tx: &Tx, conversation: &ConversationId, milestone: Milestone, at: Timestamp) -> Result<()> {
    let column = match milestone {
        Milestone::PersonNeeded => "person_needed_at",
        Milestone::HandedOff => "handed_off_at",
        Milestone::Resolved => "resolved_at",
    };
    tx.execute(&format!("UPDATE episodes SET {column} = ?2 WHERE {OPEN} AND {column} IS NULL"), &[conversation, &at])
}

pub(super) fn note_reply(tx: &Tx, conversation: &ConversationId, by: Option<&MemberId>, at: Timestamp) -> Result<()> {
    let sql = format!(
        "UPDATE episodes SET person_replied_at = ?2, person_replied_by = ?3 WHERE {OPEN} AND person_replied_at IS NULL"
    );
    tx.execute(&sql, &[conversation, &at, &by])
}

/// From here on reports count the open episode. A greeting that nobody answers never comes this far.
pub(super) fn begin(tx: &Tx, conversation: &Standing, at: Timestamp) -> Result<()> {
    if conversation.is_test {
        return Ok(());
    }
    let sql =
        format!("UPDATE episodes SET began_at = ?2, site_key = ?3, channel = ?4 WHERE {OPEN} AND began_at IS NULL");
    tx.execute(&sql, &[&conversation.id, &at, &conversation.site, &conversation.channel])
}

/// `answer` is a message of the flow's.
pub(super) fn note_answer(tx: &Tx, conversation: &ConversationId, answer: &Entry) -> Result<()> {
    let sql = format!(
        "UPDATE episodes SET answered_at = ?2, ai_answered = ai_answered | ?3 WHERE {OPEN} AND began_at IS NOT NULL"
    );
    tx.execute(&sql, &[conversation, &answer.created_at, &(answer.author.kind == AuthorKind::Ai)])
}

/// Goes with each event that hands off, or postpones that. The episode keeps its first.
pub fn note_handoff(tx: &Tx, conversation: &ConversationId, cause: HandoffCause, reason: &str) -> Result<()> {
    let sql =
        format!("UPDATE episodes SET handoff_cause = ?2, handoff_reason = ?3 WHERE {OPEN} AND handoff_cause IS NULL");
    tx.execute(&sql, &[conversation, &cause, &reason])
}

/// The open episodes of two conversations that are merged count as one: that of `into`, if it has one.
pub(super) fn fold(tx: &Tx, from: &ConversationId, into: &ConversationId) -> Result<()> {
    let Some(into_seq) = open_from(tx, into)? else { return Ok(()) };
    // `column` comes from the episode that has the earlier `time`.
    let earlier = |column: &str, time: &str| {
        format!(
            "{column} = CASE WHEN episodes.{time} IS NULL OR f.{time} < episodes.{time}
             THEN f.{column} ELSE episodes.{column} END"
        )
    };
    let either = |column: &str| format!("{column} = COALESCE(episodes.{column}, f.{column})");
    let changes = [
        ["began_at", "person_needed_at", "person_replied_at"].map(|time| earlier(time, time)).join(", "),
        earlier("person_replied_by", "person_replied_at"),
        ["site_key", "channel", "answered_at", "handoff_cause", "handoff_reason"].map(either).join(", "),
    ];
    let sql = format!(
        "UPDATE episodes SET {}, ai_answered = episodes.ai_answered | f.ai_answered FROM episodes f
         WHERE episodes.conversation_id = ?2 AND episodes.resolved_at IS NULL
         AND f.conversation_id = ?1 AND f.resolved_at IS NULL",
        changes.join(", ")
    );
    tx.execute(&sql, &[from, into])?;
    let sql = format!("UPDATE episodes SET began_at = NULL, folded_into = ?2, folded_into_seq = ?3 WHERE {OPEN}");
    tx.execute(&sql, &[from, into, &into_seq])
}

/// For an episode that has just been resolved for being idle: the silence is no part of the time that it took.
pub(super) fn end_at_last_message(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    let last_message = "SELECT created_at FROM entries WHERE conversation_id = ?1 AND seq >= episodes.first_seq
                        AND kind = 'message' ORDER BY seq DESC LIMIT 1";
    let sql = format!("UPDATE episodes SET resolved_at = COALESCE(({last_message}), opened_at) WHERE {LATEST}");
    tx.execute(&sql, &[conversation])
}

/// Keeps with the open episode what undoing its end would need.
pub(super) fn keep_for_undo(tx: &Tx, conversation: &ConversationId, before: &impl Serialize) -> Result<()> {
    tx.execute(&format!("UPDATE episodes SET before_resolving = ?2 WHERE {OPEN}"), &[conversation, &Json(before)])
}

/// That of the latest episode, if it ended after `since`.
pub(super) fn kept_for_undo<T: DeserializeOwned>(
    tx: &Tx,
    conversation: &ConversationId,
    since: Timestamp,
) -> Result<Option<T>> {
    let sql = format!("SELECT before_resolving FROM episodes WHERE {LATEST} AND resolved_at > ?2");
    Ok(tx.optional(&sql, &[conversation, &since], |row| row.json("before_resolving"))?.flatten())
}

/// The latest episode goes on as if it had not ended.
pub(super) fn resume(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    let sql = format!("UPDATE episodes SET resolved_at = NULL, before_resolving = NULL WHERE {LATEST}");
    tx.execute(&sql, &[conversation])
}

/// The `seq` at which the open episode begins. None while the conversation is resolved.
pub fn open_from(tx: &Tx, conversation: &ConversationId) -> Result<Option<i64>> {
    tx.optional(&format!("SELECT first_seq FROM episodes WHERE {OPEN}"), &[conversation], |row| row.get("first_seq"))
}

/// Oldest first.
pub fn list(tx: &Tx, conversation: &ConversationId) -> Result<Vec<Episode>> {
    let sql = "SELECT first_seq, opened_at, person_needed_at, handed_off_at, person_replied_at, person_replied_by,
                   resolved_at FROM episodes WHERE conversation_id = ?1 ORDER BY first_seq";
    tx.all(sql, &[conversation], |row| {
        Ok(Episode {
            first_seq: row.get("first_seq")?,
            opened_at: row.get("opened_at")?,
            person_needed_at: row.get("person_needed_at")?,
            handed_off_at: row.get("handed_off_at")?,
            person_replied_at: row.get("person_replied_at")?,
            person_replied_by: row.get("person_replied_by")?,
            resolved_at: row.get("resolved_at")?,
        })
    })
}
