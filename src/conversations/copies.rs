//! Shows an entry in a second conversation. It happened once, so no flow answers the copy and no webhook tells of it.

use super::{
    entries::{self, StoredEntry},
    standing::standing,
};
use crate::{
    db::Tx,
    error::Result,
    protocol::{ConversationId, Entry, EntryKind, Timestamp},
    search,
};

/// `entry` is a message, a note or a page's event in `from`. The copy has no buttons, since no run waits for them.
pub(super) fn add(
    tx: &Tx,
    into: &ConversationId,
    from: &ConversationId,
    entry: &Entry,
    client_id: Option<&str>,
) -> Result<StoredEntry> {
    let is_message = entry.kind == EntryKind::Message;
    // Signing in does not show a browser what was hidden from it.
    let is_shown = is_message && entries::get(tx, from, entry.seq)?.visitor_seq.is_some();
    let next = standing(tx, into)?.head.advance(tx, is_shown, is_message.then(Timestamp::now))?;
    tx.execute(
        "INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, client_id, is_copy, via,
                              kind, author_kind, author_name, member_id, text, attachments, mail, event, mentions,
                              created_at)
         SELECT ?1, ?2, ?2, ?3, ?3, ?4, 1, via, kind, author_kind, author_name, member_id, text, attachments, mail, event,
             mentions, created_at
         FROM entries WHERE conversation_id = ?5 AND seq = ?6",
        &[into, &next.number, &next.visitor_number, &client_id, from, &entry.seq],
    )?;
    if entry.text.is_some() {
        search::add(tx, into, Some(next.number), &entries::searched_text(entry))?;
    }
    let copy = entries::get(tx, into, next.number)?;
    next.publish(tx, next.visitor_number.map(|seq| entries::for_visitor(&copy.entry, seq)));
    Ok(copy)
}
