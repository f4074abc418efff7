//! Whether a message has reached its visitor, and the queue of those that a channel has yet to carry.
//!
//! Only a conversation's first message in the queue has a time at which it is due, so they leave in order.

use super::standing::{Standing, standing};
use crate::{
    broker::{Notice, Topic},
    db::{Json, Row, Tx},
    error::Result,
    protocol::{Channel, ConversationId, DeliveryStatus, EntryDelivery, Preview, SiteKey, Timestamp, limits},
};

const COLUMNS: &str = "conversation_id, seq, parts_sent, failures, due_at, created_at";

/// The first of a conversation's messages in the queue.
#[derive(Debug, Clone)]
pub struct Queued {
    pub conversation: ConversationId,
    pub seq: i64,
    /// A channel may need several messages of its own for one.
    pub parts_sent: i64,
    /// Of the part that is next.
    pub failures: i64,
    pub due_at: Timestamp,
    pub created_at: Timestamp,
}

/// For an entry that was added in this write.
pub(super) fn enqueue(tx: &Tx, conversation: &Standing, seq: i64) -> Result<EntryDelivery> {
    tx.execute(
        "INSERT INTO outgoing (conversation_id, seq, channel, created_at) VALUES (?1, ?2, ?3, ?4)",
        &[&conversation.id, &seq, &conversation.channel, &Timestamp::now()],
    )?;
    make_first_due(tx, &conversation.id)?;
    let pending = EntryDelivery { status: DeliveryStatus::Pending, reason: None };
    let sql = "UPDATE entries SET delivery = ?3 WHERE conversation_id = ?1 AND seq = ?2";
    tx.execute(sql, &[&conversation.id, &seq, &Json(&pending)]).map(|()| pending)
}

/// Shows members how a message has fared, in any channel. Unless it is pending, it leaves the queue.
pub fn set(tx: &Tx, id: &ConversationId, seq: i64, status: DeliveryStatus, reason: Option<&str>) -> Result<()> {
    let head = standing(tx, id)?.head;
    if status != DeliveryStatus::Pending {
        tx.execute("DELETE FROM outgoing WHERE conversation_id = ?1 AND seq = ?2", &[id, &seq])?;
        make_first_due(tx, id)?;
    }
    let reason = reason.map(|reason| limits::cut(reason, limits::ERROR_MESSAGE_CHARS));
    let changed = tx.count_changes(
        "UPDATE entries SET delivery = ?3, revision = ?4
         WHERE conversation_id = ?1 AND seq = ?2 AND COALESCE(delivery, '') <> ?3",
        &[id, &seq, &Json(EntryDelivery { status, reason }), &(head.revision + 1)],
    )?;
    if changed > 0 {
        mark_preview(tx, id, seq, status == DeliveryStatus::Failed)?;
        head.advance(tx, false, None)?.publish(tx, None);
    }
    Ok(())
}

/// By the time that a reply fails, its author has usually moved on, so the list has to show it.
fn mark_preview(tx: &Tx, id: &ConversationId, seq: i64, undelivered: bool) -> Result<()> {
    let sql = "SELECT preview FROM conversations WHERE id = ?1
               AND ?2 = (SELECT MAX(seq) FROM entries WHERE conversation_id = ?1 AND seq >= ?2 AND kind = 'message')";
    match tx.optional(sql, &[id, &seq], |row| row.json::<Option<Preview>>("preview"))?.flatten() {
        Some(preview) if preview.undelivered != undelivered => {
            let sql = "UPDATE conversations SET preview = ?2 WHERE id = ?1";
            tx.execute(sql, &[id, &Json(Preview { undelivered, ..preview })])
        }
        _ => Ok(()),
    }
}

fn make_first_due(tx: &Tx, id: &ConversationId) -> Result<()> {
    tx.publish(Topic::Outgoing, Notice::Changed);
    tx.execute(
        "UPDATE outgoing SET due_at = ?2 WHERE conversation_id = ?1 AND due_at IS NULL
         AND seq = (SELECT MIN(seq) FROM outgoing WHERE conversation_id = ?1)",
        &[id, &Timestamp::now()],
    )
}

/// For when what held the site's messages up may have been mended.
pub fn retry_now(tx: &Tx, site: &SiteKey, channel: Channel) -> Result<()> {
    tx.publish(Topic::Outgoing, Notice::Changed);
    tx.execute(
        "UPDATE outgoing SET due_at = ?3, failures = 0 WHERE channel = ?2 AND due_at > ?3
         AND (SELECT site_key FROM conversations WHERE id = conversation_id) = ?1",
        &[site, &channel, &Timestamp::now()],
    )
}

/// Those that come due first.
pub fn soonest(tx: &Tx, channel: Channel, most: usize) -> Result<Vec<Queued>> {
    let sql =
        format!("SELECT {COLUMNS} FROM outgoing WHERE channel = ?1 AND due_at IS NOT NULL ORDER BY due_at LIMIT ?2");
    tx.all(&sql, &[&channel, &(most as i64)], read)
}

/// Under its conversation's lock. False if it has left the queue, or moved on, since it was read.
pub fn is_unchanged(tx: &Tx, queued: &Queued) -> Result<bool> {
    tx.exists(
        "SELECT 1 FROM outgoing WHERE conversation_id = ?1 AND seq = ?2 AND parts_sent = ?3 AND due_at = ?4",
        &[&queued.conversation, &queued.seq, &queued.parts_sent, &queued.due_at],
    )
}

pub fn save(tx: &Tx, queued: &Queued) -> Result<()> {
    tx.execute(
        "UPDATE outgoing SET parts_sent = ?3, failures = ?4, due_at = ?5 WHERE conversation_id = ?1 AND seq = ?2",
        &[&queued.conversation, &queued.seq, &queued.parts_sent, &queued.failures, &queued.due_at],
    )
}

fn read(row: &Row) -> Result<Queued> {
    Ok(Queued {
        conversation: row.get("conversation_id")?,
        seq: row.get("seq")?,
        parts_sent: row.get("parts_sent")?,
        failures: row.get("failures")?,
        due_at: row.get("due_at")?,
        created_at: row.get("created_at")?,
    })
}
