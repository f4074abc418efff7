//! The conversations that wait for a person and have none, and those that were given to a member from among them.
//!
//! A change checks its condition again under the conversation's lock, since a member may have been quicker.

use std::time::Duration;

use super::{
    answering,
    entries::{Content, NewEntry},
    standing::standing,
    team,
};
use crate::{
    accounts::Actor,
    db::{Lock, Tx},
    error::Result,
    protocol::{Author, ConversationId, Event, Member, MemberId, SiteKey, Timestamp},
};

/// A member who sets Away to finish their chats in peace keeps those that they go on answering.
const FOLLOW_UP_PATIENCE: Duration = Duration::from_mins(5);

/// It begins with the condition of the index `conversations_queued`. Member `?2` is not given again what they passed on:
/// once they are no longer the assignee, `given_to` names them, and `given_at` is within the wait in which they did so.
const QUEUED: &str = "waiting_since IS NOT NULL AND assignee_id IS NULL AND status <> 'snoozed'
    AND responder IN ('nobody', 'nobody_flow_fills_in', 'nobody_flow_is_silent')
    AND is_test = 0 AND (given_to IS NULL OR given_to <> ?2 OR given_at < waiting_since)";

/// Nobody else has joined, and either no person has answered since it was given, or the visitor wrote again before `?2`.
/// An e-mail that is answered overnight waits for the member who knows it, and so does the end of their snooze.
const UNANSWERED: &str = "assignee_id = given_to AND waiting_since IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM joins WHERE conversation_id = conversations.id AND member_id <> given_to)
    AND (given_at >= waiting_since OR (channel <> 'email' AND waiting_since + 0 < ?2 AND EXISTS (
        SELECT 1 FROM entries WHERE conversation_id = conversations.id AND kind = 'message' AND author_kind = 'visitor'
        AND entries.created_at >= waiting_since)))";

pub struct Given {
    pub conversation: ConversationId,
    pub to: MemberId,
    pub at: Timestamp,
}

/// The one with the highest priority, and of those the one that has waited longest.
pub fn first_for(tx: &Tx, site: &SiteKey, member: &MemberId) -> Result<Option<ConversationId>> {
    let sql = format!(
        "SELECT id FROM conversations WHERE site_key = ?1 AND {QUEUED} ORDER BY priority DESC, waiting_since, id LIMIT 1"
    );
    tx.optional(&sql, &[site, member], |row| row.get("id"))
}

/// How many of the site's open conversations are assigned to the member, in whatever way.
pub fn count_assigned(tx: &Tx, site: &SiteKey, member: &MemberId) -> Result<i64> {
    let sql =
        "SELECT COUNT(*) AS total FROM conversations WHERE assignee_id = ?2 AND status = 'open' AND site_key = ?1";
    tx.one(sql, &[site, member], |row| row.get("total"))
}

/// Under the team's lock, so that the member is not removed meanwhile. False if it has left the queue.
pub fn give(tx: &Tx, id: &ConversationId, to: &Member) -> Result<bool> {
    tx.lock(Lock::conversation(id))?;
    // The wait may have begun by the clock of a server that is ahead of this one.
    let sql = format!(
        "UPDATE conversations SET assignee_id = ?2, given_to = ?2,
             given_at = CASE WHEN waiting_since > ?3 THEN waiting_since ELSE ?3 END
         WHERE id = ?1 AND {QUEUED}"
    );
    if tx.count_changes(&sql, &[id, &to.id, &Timestamp::now()])? == 0 {
        return Ok(false);
    }
    record(tx, id, Event::Assigned { to: Some(to.name.clone()) }).map(|()| true)
}

/// Those that would go back to the queue if their member were away.
pub fn unanswered(tx: &Tx, site: &SiteKey) -> Result<Vec<Given>> {
    let sql = format!("SELECT id, given_to, given_at FROM conversations WHERE site_key = ?1 AND {UNANSWERED}");
    tx.all(&sql, &[site, &(Timestamp::now() - FOLLOW_UP_PATIENCE)], |row| {
        Ok(Given { conversation: row.get("id")?, to: row.get("given_to")?, at: row.get("given_at")? })
    })
}

/// Ends the member's join too. The visitor keeps their place.
pub fn take_back(tx: &Tx, id: &ConversationId, from: Member) -> Result<()> {
    tx.lock(Lock::conversation(id))?;
    let sql = format!(
        "UPDATE conversations SET assignee_id = NULL, given_to = NULL WHERE id = ?1 AND given_to = ?3 AND {UNANSWERED}"
    );
    if tx.count_changes(&sql, &[id, &(Timestamp::now() - FOLLOW_UP_PATIENCE), &from.id])? == 0 {
        return Ok(());
    }
    team::leave(tx, &standing(tx, id)?, &Actor { member: from, token: None })?;
    record(tx, id, Event::Assigned { to: None })
}

fn record(tx: &Tx, id: &ConversationId, event: Event) -> Result<()> {
    answering::record(tx, id, NewEntry::new(Author::SYSTEM, Content::Event(event))).map(drop)
}
