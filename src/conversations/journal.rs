//! What has happened in the conversations of the sites that ask for it, kept until someone takes it.
//!
//! A line is written in the transaction of the entry that it points to, so a crash loses neither without the other.
//! Notes never get one, and a call gets one when it has ended.

use std::collections::BTreeSet;

use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::Result,
    protocol::{ConversationId, SiteKey, Timestamp},
};

pub struct Line {
    /// Of its entry.
    pub seq: i64,
    pub at: Timestamp,
}

pub fn keep(tx: &Tx, site: &SiteKey, wanted: bool) -> Result<()> {
    tx.execute("UPDATE sites SET journaled = ?2 WHERE key = ?1", &[site, &wanted])
}

pub(super) fn write(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<()> {
    tx.execute(
        "INSERT INTO journal (conversation_id, seq, created_at) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
        &[conversation, &seq, &Timestamp::now()],
    )?;
    tx.publish(Topic::Journal, Notice::Changed);
    Ok(())
}

/// The conversations of the oldest lines, each once.
pub fn oldest(tx: &Tx, lines: usize) -> Result<BTreeSet<ConversationId>> {
    let sql = "SELECT conversation_id FROM journal ORDER BY created_at, seq LIMIT ?1";
    Ok(tx.all(sql, &[&(lines as i64)], |row| row.get("conversation_id"))?.into_iter().collect())
}

/// Removes and returns a conversation's first lines. They come back if the transaction fails.
pub fn take(tx: &Tx, conversation: &ConversationId, most: usize) -> Result<Vec<Line>> {
    let mut lines = tx.all(
        "DELETE FROM journal WHERE conversation_id = ?1
         AND seq IN (SELECT seq FROM journal WHERE conversation_id = ?1 ORDER BY seq LIMIT ?2) RETURNING seq, created_at",
        &[conversation, &(most as i64)],
        |row| Ok(Line { seq: row.get("seq")?, at: row.get("created_at")? }),
    )?;
    lines.sort_by_key(|line| (line.at, line.seq));
    Ok(lines)
}
