//! What may want a member's attention, kept until `alerts` takes it and decides whom to tell.
//!
//! A need is written in the transaction that gives the reason for it, so a crash loses neither without the other.

use std::time::Duration;

use serde::{
    Deserialize, Serialize,
    de::{self, value::StrDeserializer},
};

use super::standing::Standing;
use crate::{
    broker::{Notice, Topic},
    db::{Column, Param, Stored, Tx},
    error::Result,
    protocol::{ConversationId, Entry, MemberId, SiteKey, Timestamp, wire_name},
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The visitor began to wait for a person, or was left to the whole team again.
    WaitBegan,
    /// They wrote while they waited.
    WroteAgain,
    Assignment,
    Mention,
    Approval,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Need {
    pub conversation: ConversationId,
    pub site: SiteKey,
    /// Of its entry. A wait may begin without one, and then has the conversation's revision.
    pub seq: i64,
    pub reason: Reason,
    /// The assignee, or the member who is named.
    pub member: Option<MemberId>,
    /// The member whose act it was.
    pub by: Option<MemberId>,
    pub created_at: Timestamp,
}

pub(super) fn mention(tx: &Tx, conversation: &Standing, note: &Entry, named: &MemberId) -> Result<()> {
    record(tx, conversation, note.seq, Reason::Mention, Some(named), note.member.as_ref())
}

/// It is nobody's own act: an approver's call needs approval only if a program made it with their token.
pub fn approval(tx: &Tx, conversation: &Standing, seq: i64) -> Result<()> {
    record(tx, conversation, seq, Reason::Approval, None, None)
}

/// Once the conversation has its new assignee.
pub(super) fn assignment(tx: &Tx, conversation: &Standing, event: &Entry) -> Result<()> {
    let sql = "SELECT assignee_id FROM conversations WHERE id = ?1";
    let assignee: Option<MemberId> = tx.one(sql, &[&conversation.id], |row| row.get("assignee_id"))?;
    match assignee {
        Some(to) => record(tx, conversation, event.seq, Reason::Assignment, Some(&to), event.member.as_ref()),
        None if conversation.waiting_since.is_some() => wait(tx, conversation, Reason::WaitBegan, Some(event)),
        None => Ok(()),
    }
}

pub(super) fn wait(tx: &Tx, conversation: &Standing, reason: Reason, entry: Option<&Entry>) -> Result<()> {
    if conversation.is_test {
        return Ok(());
    }
    let seq = entry.map_or(conversation.head.revision, |entry| entry.seq);
    record(tx, conversation, seq, reason, None, entry.and_then(|entry| entry.member.as_ref()))
}

fn record(
    tx: &Tx,
    conversation: &Standing,
    seq: i64,
    reason: Reason,
    member: Option<&MemberId>,
    by: Option<&MemberId>,
) -> Result<()> {
    tx.publish(Topic::Needs, Notice::Changed);
    tx.execute(
        "INSERT INTO needs (conversation_id, seq, reason, member_id, by_id, site_key, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO NOTHING",
        &[&conversation.id, &seq, &reason, &stored(member), &by, &conversation.site, &Timestamp::now()],
    )
}

/// A part of a key cannot be null.
fn stored(member: Option<&MemberId>) -> &str {
    member.map_or("", |member| &member.0)
}

const APPROVALS_FIRST: &str = "CASE WHEN reason = 'approval' THEN 0 ELSE 1 END";

/// The sites that have needs, beginning with those where a call waits.
pub fn sites(tx: &Tx) -> Result<Vec<SiteKey>> {
    let sql = format!("SELECT site_key FROM needs GROUP BY site_key ORDER BY MIN({APPROVALS_FIRST})");
    tx.all(&sql, &[], |row| row.get("site_key"))
}

/// A site's approvals, and then its oldest other needs.
pub fn first(tx: &Tx, site: &SiteKey, most: usize) -> Result<Vec<Need>> {
    let sql = format!(
        "SELECT conversation_id, seq, reason, NULLIF(member_id, '') AS member_id, by_id, created_at FROM needs
         WHERE site_key = ?1 ORDER BY {APPROVALS_FIRST}, created_at, seq LIMIT ?2"
    );
    tx.all(&sql, &[site, &(most as i64)], |row| {
        Ok(Need {
            conversation: row.get("conversation_id")?,
            site: site.clone(),
            seq: row.get("seq")?,
            reason: row.get("reason")?,
            member: row.get("member_id")?,
            by: row.get("by_id")?,
            created_at: row.get("created_at")?,
        })
    })
}

pub fn remove(tx: &Tx, need: &Need) -> Result<()> {
    tx.execute(
        "DELETE FROM needs WHERE conversation_id = ?1 AND seq = ?2 AND reason = ?3 AND member_id = ?4",
        &[&need.conversation, &need.seq, &need.reason, &stored(need.member.as_ref())],
    )
}

/// Whether the visitor's message before this one was less than `pause` earlier.
pub fn follows_within(tx: &Tx, need: &Need, pause: Duration) -> Result<bool> {
    let sql = "SELECT created_at FROM entries
               WHERE conversation_id = ?1 AND seq < ?2 AND kind = 'message' AND author_kind = 'visitor'
               ORDER BY seq DESC LIMIT 1";
    let earlier = tx.optional(sql, &[&need.conversation, &need.seq], |row| row.get::<Timestamp>("created_at"))?;
    Ok(earlier.is_some_and(|earlier| earlier + pause > need.created_at))
}

/// The members who have read the thread as far as the need's entry.
pub fn readers(tx: &Tx, need: &Need) -> Result<Vec<MemberId>> {
    let sql = "SELECT member_id FROM member_reads WHERE conversation_id = ?1 AND seq >= ?2";
    tx.all(sql, &[&need.conversation, &need.seq], |row| row.get("member_id"))
}

impl Param for Reason {
    fn store(&self) -> Stored<'_> {
        Stored::Text(wire_name(self).into())
    }
}

impl Column for Reason {
    fn load(stored: Stored) -> Option<Self> {
        let Stored::Text(text) = stored else { return None };
        Self::deserialize(StrDeserializer::<de::value::Error>::new(&text)).ok()
    }
}
