//! A call's place in its thread. It is the one kind of entry that changes after it was added.

use super::revision::{Head, Revision};
use crate::{
    db::{Lock, RowWrite, Tx},
    error::Result,
    protocol::{Author, Call, CallStatus, EntryKind, Timestamp, VisitorEntry},
};

/// As it was when it was read or written.
#[derive(Clone)]
pub struct CallEntry {
    pub seq: i64,
    pub head: Head,
    /// None unless the visitor sees it.
    visitor_seq: Option<i64>,
    author: Author,
    created_at: Timestamp,
}

impl CallEntry {
    /// The visitor sees a call only if it reaches their page.
    pub fn append(tx: &Tx, head: &Head, call: &Call, author: Author, reaches_page: bool) -> Result<Self> {
        let now = Timestamp::now();
        let next = head.advance(tx, reaches_page, Some(now))?;
        let (seq, visitor_seq, member) =
            (next.number, next.visitor_number, call.member.as_ref().map(|member| &member.id));
        tx.write_row(
            RowWrite::Insert {
                table: "entries",
                columns:
                    "conversation_id, seq, revision, visitor_seq, visitor_revision, kind, author_kind, author_name,
                          member_id, call_id, run_id, created_at",
                values: "?1, ?2, ?2, ?3, ?3, 'call', ?4, ?5, ?6, ?7, ?8, ?9",
            },
            &[&call.conversation, &seq, &visitor_seq, &author.kind, &author.name, &member, &call.id, &call.run, &now],
        )?;
        let entry = Self { seq, head: next.head.clone(), visitor_seq, author, created_at: now };
        entry.publish(tx, &next, call).map(|()| entry)
    }

    /// Locks the call's conversation, and finds the entry whose `seq` the subquery selects, if it does. The subquery's
    /// `?2` is the call's id.
    pub fn find(tx: &Tx, call: &Call, seq_subquery: &str) -> Result<Option<Self>> {
        tx.lock(Lock::conversation(&call.conversation))?;
        let sql = format!(
            "SELECT {}, e.seq, e.visitor_seq, e.author_kind, e.author_name, e.created_at
             FROM {} JOIN entries e ON e.conversation_id = c.id
             WHERE c.id = ?1 AND e.seq = ({seq_subquery})",
            Head::COLUMNS,
            Head::TABLES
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
    pub fn revise(mut self, tx: &Tx, call: &Call, reaches_page: bool) -> Result<()> {
        let next = self.head.advance(tx, reaches_page || self.visitor_seq.is_some(), None)?;
        self.visitor_seq = self.visitor_seq.or(next.visitor_number);
        tx.write_row(
            RowWrite::Update {
                table: "entries",
                set: "revision = ?3, visitor_revision = ?4, visitor_seq = ?5",
                key: "conversation_id = ?1 AND seq = ?2",
            },
            &[&call.conversation, &self.seq, &next.number, &next.visitor_number, &self.visitor_seq],
        )?;
        self.publish(tx, &next, call)
    }

    fn publish(&self, tx: &Tx, revision: &Revision, call: &Call) -> Result<()> {
        if call.status != CallStatus::Pending {
            revision.journal(tx, self.seq)?;
        }
        let shown = self.visitor_seq.map(|seq| VisitorEntry {
            seq,
            kind: EntryKind::Call,
            author: self.author.clone(),
            text: None,
            buttons: Vec::new(),
            attachments: Vec::new(),
            call: Some(call.into()),
            event: None,
            rating: None,
            client_id: None,
            created_at: self.created_at,
        });
        revision.publish(tx, shown);
        Ok(())
    }
}
