//! A call's place in its thread. It is the one kind of entry that changes after it was added.

use super::revision::Revision;
use crate::{
    db::Tx,
    error::Result,
    protocol::{Author, Call, CallStatus, ConversationId, EntryKind, Timestamp, VisitorEntry},
};

/// Returns the entry's `seq`. The visitor sees a call only if it reaches their page.
pub fn append(tx: &Tx, call: &Call, author: Author, reaches_page: bool) -> Result<i64> {
    let next = Revision::of_addition(tx, &call.conversation, reaches_page)?;
    let (seq, now) = (next.number, Timestamp::now());
    tx.execute(
        "INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, kind, author_kind,
                              author_name, call_id, run_id, created_at)
         VALUES (?1, ?2, ?2, ?3, ?3, 'call', ?4, ?5, ?6, ?7, ?8)",
        &[&call.conversation, &seq, &next.visitor_number, &author.kind, &author.name, &call.id, &call.run, &now],
    )?;
    let shown = next.visitor_number.map(|visitor_seq| for_visitor(call, visitor_seq, author, now));
    publish(tx, next, call, seq, shown).map(|()| seq)
}

/// Gives the entry a new revision, because the call has changed. Once shown to the visitor, it must stay so.
pub fn revise(tx: &Tx, call: &Call, seq: i64, reaches_page: bool) -> Result<()> {
    let next = Revision::of_change(tx, &call.conversation, reaches_page)?;
    tx.execute(
        "UPDATE entries SET revision = ?3, visitor_revision = ?4, visitor_seq = COALESCE(visitor_seq, ?4)
         WHERE conversation_id = ?1 AND seq = ?2",
        &[&call.conversation, &seq, &next.number, &next.visitor_number],
    )?;
    let shown = tx.optional(
        "SELECT visitor_seq, author_kind, author_name, created_at FROM entries
         WHERE conversation_id = ?1 AND seq = ?2 AND visitor_seq IS NOT NULL",
        &[&call.conversation, &seq],
        |row| {
            let author = Author { kind: row.get("author_kind")?, name: row.get("author_name")? };
            Ok(for_visitor(call, row.get("visitor_seq")?, author, row.get("created_at")?))
        },
    )?;
    publish(tx, next, call, seq, shown)
}

pub fn shown_to_visitor(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    tx.exists(
        "SELECT 1 FROM entries WHERE conversation_id = ?1 AND seq = ?2 AND visitor_seq IS NOT NULL",
        &[conversation, &seq],
    )
}

fn publish(tx: &Tx, next: Revision, call: &Call, seq: i64, shown: Option<VisitorEntry>) -> Result<()> {
    if call.status != CallStatus::Pending {
        next.journal(tx, seq)?;
    }
    next.publish(tx, shown);
    Ok(())
}

fn for_visitor(call: &Call, seq: i64, author: Author, created_at: Timestamp) -> VisitorEntry {
    VisitorEntry {
        seq,
        kind: EntryKind::Call,
        author,
        text: None,
        buttons: Vec::new(),
        attachments: Vec::new(),
        call: Some(call.into()),
        event: None,
        client_id: None,
        created_at,
    }
}
