//! The open conversations in which nothing happens any more, and nobody is owed anything.

use super::{episodes, standing::standing, team};
use crate::{
    db::{Lock, Tx},
    error::Result,
    protocol::{ConversationId, SiteKey, Timestamp},
};

/// Since before `?2`. It begins with the condition of the index `conversations_answered`, and `+ 0` keeps the planner from
/// the index of all sites' activity. A reply that has not arrived leaves its visitor waiting, whatever the row says.
const IDLE: &str = r#"status NOT IN ('snoozed', 'resolved') AND waiting_since IS NULL
    AND created_at < ?2 AND last_activity_at + 0 < ?2 AND is_test = 0
    AND COALESCE(preview, '') NOT LIKE '%"undelivered":true%'
    AND NOT EXISTS (SELECT 1 FROM outgoing WHERE conversation_id = conversations.id)
    AND NOT EXISTS (SELECT 1 FROM grants WHERE conversation_id = conversations.id AND used_at IS NOT NULL)"#;

/// Oldest first.
pub fn list(tx: &Tx, site: &SiteKey, since: Timestamp, most: i64) -> Result<Vec<ConversationId>> {
    let sql = format!("SELECT id FROM conversations WHERE site_key = ?1 AND {IDLE} ORDER BY created_at LIMIT ?3");
    tx.all(&sql, &[site, &since, &most], |row| row.get("id"))
}

/// Does nothing unless it is still idle. Nobody is asked for a rating, so nothing is sent to the visitor.
pub fn resolve(tx: &Tx, id: &ConversationId, since: Timestamp) -> Result<()> {
    tx.lock(Lock::conversation(id))?;
    let sql = format!("SELECT last_activity_at FROM conversations WHERE id = ?1 AND {IDLE}");
    let Some(active_at) = tx.optional(&sql, &[id, &since], |row| row.get::<Timestamp>("last_activity_at"))? else {
        return Ok(());
    };
    team::resolve_as_system(tx, &standing(tx, id)?)?;
    // This is no activity: retention must not begin again, nor old threads rise to the top of the resolved.
    let sql = "UPDATE conversations SET last_activity_at = ?2, idled_at = ?3 WHERE id = ?1";
    tx.execute(sql, &[id, &active_at, &Timestamp::now()])?;
    episodes::end_at_last_message(tx, id)
}
