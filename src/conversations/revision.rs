//! One change to a thread: its number, and who hears of it.

use super::journal;
use crate::{
    broker::{Audience, Notice, Topic},
    db::{Param, Row, RowWrite, Tx},
    error::Result,
    protocol::{ConversationId, Cursor, SiteKey, Timestamp, ToConsole, VisitorEntry, VisitorId},
};

/// How far a thread had come when it was read.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Head {
    pub revision: i64,
    pub(super) conversation: ConversationId,
    pub(super) site: SiteKey,
    pub(super) visitor: VisitorId,
    pub(super) superseded: bool,
    pub(super) is_test: bool,
    visitor_revision: i64,
    journaled: bool,
}

impl Head {
    pub(super) const COLUMNS: &str =
        "c.id, c.site_key, c.visitor_id, c.revision, c.visitor_revision, c.superseded, c.is_test, s.journaled";
    pub(super) const TABLES: &str = "conversations c JOIN sites s ON s.key = c.site_key";

    pub(super) fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            revision: row.get("revision")?,
            conversation: row.get("id")?,
            site: row.get("site_key")?,
            visitor: row.get("visitor_id")?,
            superseded: row.get("superseded")?,
            is_test: row.get("is_test")?,
            visitor_revision: row.get("visitor_revision")?,
            journaled: row.get("journaled")?,
        })
    }

    /// Takes the next revision. The head must be current, under the conversation's lock. With `active_at`, the
    /// conversation also moves up the inbox.
    pub(super) fn advance(&self, tx: &Tx, shown_to_visitor: bool, active_at: Option<Timestamp>) -> Result<Revision> {
        // A stale head would set the revision to null. The table refuses that, with no answer to wait for.
        const COUNT_UP: &str =
            "revision = CASE WHEN revision = ?2 THEN revision + 1 END, visitor_revision = visitor_revision + ?3";
        // Setting a column to what it was would still rewrite its index.
        const AND_MOVE_UP: &str = "revision = CASE WHEN revision = ?2 THEN revision + 1 END,
                                   visitor_revision = visitor_revision + ?3, last_activity_at = ?4";
        let mut params: Vec<&dyn Param> = vec![&self.conversation, &self.revision, &shown_to_visitor];
        params.extend(active_at.as_ref().map(|time| time as &dyn Param));
        let set = if active_at.is_some() { AND_MOVE_UP } else { COUNT_UP };
        tx.write_row(RowWrite::Update { table: "conversations", set, key: "id = ?1" }, &params)?;
        let (number, visitor_revision) = (self.revision + 1, self.visitor_revision + i64::from(shown_to_visitor));
        let head = Self { revision: number, visitor_revision, ..self.clone() };
        Ok(Revision { number, visitor_number: shown_to_visitor.then_some(visitor_revision), head })
    }
}

pub(super) struct Revision {
    pub number: i64,
    /// In the visitor's count. None if they do not see the change.
    pub visitor_number: Option<i64>,
    pub head: Head,
}

impl Revision {
    /// Puts the entry at `seq` in the journal, if its site keeps one.
    pub fn journal(&self, tx: &Tx, seq: i64) -> Result<()> {
        let Head { conversation, journaled, is_test, .. } = &self.head;
        if *journaled && !is_test { journal::write(tx, conversation, seq) } else { Ok(()) }
    }

    /// `shown` is the entry as the visitor sees it, if they do.
    pub fn publish(&self, tx: &Tx, shown: Option<VisitorEntry>) {
        let Head { conversation, site, visitor, .. } = self.head.clone();
        if let Some((revision, entry)) = self.visitor_number.zip(shown) {
            let cursor = Cursor { conversation: conversation.clone(), revision };
            tx.publish(Topic::Visitor(visitor), Notice::Entry { cursor, entry: Box::new(entry) });
        }
        announce(tx, site, &conversation);
    }
}

pub fn announce(tx: &Tx, site: SiteKey, id: &ConversationId) {
    tx.tell(Audience::Site(site), ToConsole::Changed { conversation: id.clone() });
    tx.publish(Topic::Conversation(id.clone()), Notice::Changed);
}
