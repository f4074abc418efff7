//! Threads and their entries.
//!
//! Every change takes the next revision from the conversation's row, inside its transaction, so a reader who keeps the
//! last revision that they saw can always catch up. Visitors count their own, so what is private leaves no gap.

pub mod attachments;
pub mod call_entries;
pub mod canned;
pub mod entries;
pub mod inbox;
pub mod journal;
pub mod listing;
pub mod reply_address;
mod revision;
pub mod team;
pub mod triage;
pub mod visitor;

use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::{Error, Result},
    pages::Reach,
    protocol::{ConversationId, ConversationStatus, Member, MemberId, SiteKey, Timestamp, ToConsole, VisitorId},
};

/// What a message sets. A resolved conversation comes back unassigned, since its last assignee may have gone home.
const REOPEN: &str =
    "status = 'open', snoozed_until = NULL, assignee_id = CASE WHEN status <> 'resolved' THEN assignee_id END";

/// What decides who may do what in a conversation.
#[derive(Debug, Clone)]
pub struct Standing {
    pub id: ConversationId,
    pub site: SiteKey,
    pub status: ConversationStatus,
    pub reach: Reach,
    /// The visitor's verified user id.
    pub user: Option<String>,
    pub visitor_acted_at: Timestamp,
    pub joined: Vec<MemberId>,
    /// Whether the visitor has moved on to another conversation, and no longer sees this one.
    pub superseded: bool,
    pub is_test: bool,
}

pub fn standing(tx: &Tx, id: &ConversationId) -> Result<Standing> {
    let standing = tx.optional(
        // Only signing in leaves a visitor with two unresolved conversations, so most calls need not look.
        "SELECT c.site_key, c.status, c.visitor_id, c.browsers, c.visitor_acted_at, c.is_test, v.user_id,
             (SELECT string_agg(member_id, ' ') FROM joins WHERE conversation_id = ?1) AS joined,
             CASE WHEN (c.status = 'resolved' OR v.user_id IS NOT NULL) AND EXISTS (
                 SELECT 1 FROM conversations n
                 WHERE n.visitor_id = c.visitor_id AND (n.visitor_acted_at, n.id) > (c.visitor_acted_at, c.id)
             ) THEN 1 ELSE 0 END AS superseded
         FROM conversations c JOIN visitors v ON v.id = c.visitor_id WHERE c.id = ?1",
        &[id],
        |row| {
            let joined = row.get::<Option<String>>("joined")?.unwrap_or_default();
            Ok(Standing {
                id: id.clone(),
                site: row.get("site_key")?,
                status: row.get("status")?,
                reach: Reach { visitor: row.get("visitor_id")?, browsers: row.json("browsers")? },
                user: row.get("user_id")?,
                visitor_acted_at: row.get("visitor_acted_at")?,
                joined: joined.split_whitespace().map(MemberId::from).collect(),
                superseded: row.get("superseded")?,
                is_test: row.get("is_test")?,
            })
        },
    )?;
    standing.ok_or_else(|| Error::not_found("conversation"))
}

/// The conversation, if it is on one of the member's sites.
pub fn standing_for(tx: &Tx, member: &Member, id: &ConversationId) -> Result<Standing> {
    let standing = standing(tx, id)?;
    if member.has_site(&standing.site) { Ok(standing) } else { Err(Error::not_found("conversation")) }
}

/// Oldest first.
pub fn of_visitor(tx: &Tx, visitor: &VisitorId) -> Result<Vec<ConversationId>> {
    tx.all("SELECT id FROM conversations WHERE visitor_id = ?1 ORDER BY id", &[visitor], |row| row.get("id"))
}

/// What higher features keep of it must go first.
pub fn erase(tx: &Tx, id: &ConversationId) -> Result<()> {
    announce(tx, standing(tx, id)?.site, id);
    attachments::discard(tx, id)?;
    for table in ["search_documents", "entries", "joins", "member_reads"] {
        tx.execute(&format!("DELETE FROM {table} WHERE conversation_id = ?1"), &[id])?;
    }
    tx.execute("DELETE FROM conversations WHERE id = ?1", &[id]).map(drop)
}

pub fn announce(tx: &Tx, site: SiteKey, id: &ConversationId) {
    tx.publish(Topic::Team, Notice::Console { site, frame: ToConsole::Changed { conversation: id.clone() } });
    tx.publish(Topic::Conversation(id.clone()), Notice::Changed);
}
