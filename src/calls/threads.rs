//! Reading a thread: its entries, together with the calls that they show.

use super::log;
use crate::{
    conversations::{
        Standing,
        current::Current,
        entries::{self, After, StoredEntry},
    },
    db::Tx,
    error::{Error, Result},
    protocol::{ConversationId, Cursor, Entry, VisitorEntry},
};

/// A frame of catching up ends with the entry that takes it past this, since it stays in memory until it is read.
const BATCH_BYTES: usize = 32 * 1024;
const BATCH_ENTRIES: usize = 50;
/// Few, since what does not fit into the frame is read again for the next.
const ENTRIES_PER_READ: usize = 10;
/// Of a longer thread, only the end is made into something else, such as a scenario.
const LATEST_REVISIONS: i64 = 500;

pub fn latest(tx: &Tx, conversation: &Standing) -> Result<Vec<Entry>> {
    let after = After::Seq((conversation.head.revision - LATEST_REVISIONS).max(0));
    for_members(tx, &conversation.id, after, LATEST_REVISIONS as usize)
}

pub fn for_members(tx: &Tx, conversation: &ConversationId, after: After, limit: usize) -> Result<Vec<Entry>> {
    entries::list(tx, conversation, after, limit)?.into_iter().map(|stored| with_call(tx, stored)).collect()
}

/// The next entries after the visitor's cursor, and the cursor after those. None when they are up to date.
pub fn for_visitor(tx: &Tx, current: &Current, cursor: Option<&Cursor>) -> Result<Option<(Cursor, Vec<VisitorEntry>)>> {
    let usable = cursor.filter(|cursor| cursor.conversation == current.id && !current.is_behind(cursor));
    if usable.is_some_and(|cursor| cursor.revision == current.visitor_revision) {
        return Ok(None);
    }
    let mut cursor = Cursor { conversation: current.id.clone(), revision: usable.map_or(0, |cursor| cursor.revision) };
    let (mut batch, mut bytes) = (Vec::new(), 0);
    loop {
        let stretch = entries::list(tx, &current.id, After::VisitorRevision(cursor.revision), ENTRIES_PER_READ)?;
        let is_last = stretch.len() < ENTRIES_PER_READ;
        for stored in stretch {
            cursor.revision = stored.visitor_revision.unwrap_or(current.visitor_revision);
            let seq = stored.visitor_seq.unwrap_or_default();
            let entry = entries::for_visitor(&with_call(tx, stored)?, seq);
            bytes += serde_json::to_vec(&entry).map_err(Error::internal)?.len();
            batch.push(entry);
            if bytes >= BATCH_BYTES || batch.len() == BATCH_ENTRIES {
                return Ok(Some((cursor, batch)));
            }
        }
        if is_last {
            return Ok(Some((Cursor { revision: current.visitor_revision, ..cursor }, batch)));
        }
    }
}

pub fn with_call(tx: &Tx, stored: StoredEntry) -> Result<Entry> {
    Ok(Entry { call: stored.call.map(|id| log::get(tx, &id)).transpose()?, ..stored.entry })
}
