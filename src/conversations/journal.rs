//! What has happened in the conversations of the sites that ask for it, kept until someone takes it.
//!
//! A line is written in the transaction of the entry that it points to, so a crash loses neither without the other.
//! Notes never get one, and a call gets one when it has ended.

use super::entries::{self, After, StoredEntry};
use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::Result,
    protocol::{ConversationId, SiteKey, Timestamp},
};

pub struct Line {
    pub conversation: ConversationId,
    pub entry: StoredEntry,
    pub at: Timestamp,
}

pub fn keep(tx: &Tx, site: &SiteKey, wanted: bool) -> Result<()> {
    tx.execute("UPDATE sites SET journaled = ?2 WHERE key = ?1", &[site, &wanted]).map(drop)
}

pub(super) fn write(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<()> {
    tx.execute(
        "INSERT INTO journal (conversation_id, seq, created_at) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
        &[conversation, &seq, &Timestamp::now()],
    )?;
    tx.publish(Topic::Journal, Notice::Changed);
    Ok(())
}

pub fn is_empty(tx: &Tx) -> Result<bool> {
    Ok(!tx.exists("SELECT 1 FROM journal LIMIT 1", &[])?)
}

/// Removes and returns the oldest lines. They come back if the transaction fails.
pub fn take(tx: &Tx, most: usize) -> Result<Vec<Line>> {
    let mut taken: Vec<(Timestamp, i64, ConversationId)> = tx.all(
        "DELETE FROM journal WHERE (conversation_id, seq) IN (
             SELECT conversation_id, seq FROM journal ORDER BY created_at, seq LIMIT ?1)
         RETURNING *",
        &[&(most as i64)],
        |row| Ok((row.get("created_at")?, row.get("seq")?, row.get("conversation_id")?)),
    )?;
    taken.sort();
    let mut lines = Vec::new();
    for (at, seq, conversation) in taken {
        let found = entries::list(tx, &conversation, After::Seq(seq - 1), 1)?.pop();
        lines.extend(found.filter(|found| found.entry.seq == seq).map(|entry| Line { conversation, entry, at }));
    }
    Ok(lines)
}
