//! A call's place in its thread. It is the one kind of entry that changes after it was added.

use super::revision::{Head, Revision};
use crate::{
    db::{Lock, Tx},
    error::Result,
    protocol::{Author, Call, CallStatus, EntryKind, Timestamp, VisitorEntry},
};

pub struct CallEntry {
    head: Head,
    seq: i64,
    /// None unless the visitor sees it.
    visitor_seq: Option<i64>,
    author: Author,
    created_at: Timestamp,
}

/// Returns the entry's `seq`. The visitor sees a call only if it reaches their page.
pub fn append(tx: &Tx, head: Head, call: &Call, author: Author, reaches_page: bool) -> Result<i64> {
    let now = Timestamp::now();
    let next = head.advance(tx, reaches_page, Some(now))?;
    let (seq, member) = (next.number, call.member.as_ref().map(|member| &member.id));
    tx.execute(
        "INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, kind, author_kind,
                              author_name, member_id, call_id, run_id, created_at)
         VALUES (?1, ?2, ?2, ?3, ?3, 'call', ?4, ?5, ?6, ?7, ?8, ?9)",
        &[
            &call.conversation,
            &seq,
            &next.visitor_number,
            &author.kind,
            &author.name,
            &member,
            &call.id,
            &call.run,
            &now,
        ],
    )?;
    let shown = next.visitor_number.map(|visitor_seq| for_visitor(call, visitor_seq, author, now));
    publish(tx, next, call, seq, shown).map(|()| seq)
}

impl CallEntry {
    /// Locks the call's conversation, and finds the entry whose `seq` the subquery selects, if it does. The subquery's
    /// `?2` is the call's id.
    pub fn find(tx: &Tx, call: &Call, seq_subquery: &str) -> Result<Option<Self>> {
        tx.lock(Lock::conversation(&call.conversation))?;
        let sql = format!(
            "SELECT {}, e.seq, e.visitor_seq, e.author_kind, e.author_name, e.created_at
             FROM conversations c JOIN sites s ON s.key = c.site_key JOIN entries e ON e.conversation_id = c.id
             WHERE c.id = ?1 AND e.seq = ({seq_subquery})",
            Head::COLUMNS
        );
        tx.optional(&sql, &[&call.conversation, &call.id], |row| {
            Ok(Self {
                head: Head::read(row)?,
                seq: row.get("seq")?,
                visitor_seq: row.get("visitor_seq")?,
                author: Author { kind: row.get("author_kind")?, name: row.get("author_name")? },
                created_at: row.get("created_at")?,
            })
        })
    }

    /// Gives it a new revision, because the call has changed. Once shown to the visitor, it stays so.
    pub fn revise(self, tx: &Tx, call: &Call, reaches_page: bool) -> Result<()> {
        let next = self.head.advance(tx, reaches_page || self.visitor_seq.is_some(), None)?;
        let visitor_seq = self.visitor_seq.or(next.visitor_number);
        tx.execute(
            "UPDATE entries SET revision = ?3, visitor_revision = ?4, visitor_seq = ?5
             WHERE conversation_id = ?1 AND seq = ?2",
            &[&call.conversation, &self.seq, &next.number, &next.visitor_number, &visitor_seq],
        )?;
        publish(tx, next, call, self.seq, visitor_seq.map(|seq| for_visitor(call, seq, self.author, self.created_at)))
    }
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
