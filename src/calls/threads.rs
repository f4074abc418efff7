//! Reading a thread: its entries, together with the calls that they show.

use super::log;
use crate::{
    conversations::{
        current::Current,
        entries::{self, After, StoredEntry},
    },
    db::Tx,
    error::Result,
    protocol::{ConversationId, Cursor, Entry, VisitorEntry},
};

/// Keeps one frame of catching up to a few megabytes at the very most.
const VISITOR_BATCH: usize = 50;

pub fn for_members(tx: &Tx, conversation: &ConversationId, after: After, limit: usize) -> Result<Vec<Entry>> {
    entries::list(tx, conversation, after, limit)?.into_iter().map(|stored| with_call(tx, stored)).collect()
}

/// The next entries after the visitor's cursor, and the cursor after those. None when they are up to date.
pub fn for_visitor(tx: &Tx, current: &Current, cursor: Option<&Cursor>) -> Result<Option<(Cursor, Vec<VisitorEntry>)>> {
    // A cursor from the future is forged, or the database was restored from a backup.
    let usable =
        cursor.filter(|cursor| cursor.conversation == current.id && cursor.revision <= current.visitor_revision);
    if usable.is_some_and(|cursor| cursor.revision == current.visitor_revision) {
        return Ok(None);
    }
    let after = After::VisitorRevision(usable.map_or(0, |cursor| cursor.revision));
    let stored = entries::list(tx, &current.id, after, VISITOR_BATCH)?;
    let revision = stored.last().and_then(|last| last.visitor_revision).unwrap_or(current.visitor_revision);
    let entries = stored.into_iter().map(|stored| {
        let seq = stored.visitor_seq.unwrap_or_default();
        Ok(entries::for_visitor(&with_call(tx, stored)?, seq))
    });
    Ok(Some((Cursor { conversation: current.id.clone(), revision }, entries.collect::<Result<_>>()?)))
}

pub fn with_call(tx: &Tx, stored: StoredEntry) -> Result<Entry> {
    Ok(Entry { call: stored.call.map(|id| log::get(tx, &id)).transpose()?, ..stored.entry })
}
