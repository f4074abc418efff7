//! One change to a thread: its number, and who hears of it.

use super::journal;
use crate::{
    broker::{Notice, Topic},
    db::{Row, Tx},
    error::Result,
    protocol::{ConversationId, Cursor, SiteKey, Timestamp, ToConsole, VisitorEntry, VisitorId},
};

/// How far a thread has come. Read under the conversation's lock, it serves for one change.
#[derive(Debug, Clone)]
pub struct Head {
    pub revision: i64,
    pub(super) conversation: ConversationId,
    pub(super) site: SiteKey,
    pub(super) visitor: VisitorId,
    visitor_revision: i64,
    journaled: bool,
}

impl Head {
    /// From `conversations` joined as `c`, and `sites` as `s`.
    pub(super) const COLUMNS: &str =
        "c.id, c.site_key, c.visitor_id, c.revision, c.visitor_revision, c.is_test, s.journaled";

    pub(super) fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            conversation: row.get("id")?,
            site: row.get("site_key")?,
            visitor: row.get("visitor_id")?,
            revision: row.get("revision")?,
            visitor_revision: row.get("visitor_revision")?,
            journaled: row.get("journaled")? && !row.get::<bool>("is_test")?,
        })
    }

    /// With `active_at`, the change also moves the conversation up the inbox.
    pub(super) fn advance(self, tx: &Tx, shown_to_visitor: bool, active_at: Option<Timestamp>) -> Result<Revision> {
        let (id, number) = (&self.conversation, self.revision + 1);
        let visitor_number = self.visitor_revision + i64::from(shown_to_visitor);
        // Setting a column to what it was would still rewrite its index.
        match &active_at {
            Some(time) => tx.execute(
                "UPDATE conversations SET revision = ?2, visitor_revision = ?3, last_activity_at = ?4 WHERE id = ?1",
                &[id, &number, &visitor_number, time],
            ),
            None => tx.execute(
                "UPDATE conversations SET revision = ?2, visitor_revision = ?3 WHERE id = ?1",
                &[id, &number, &visitor_number],
            ),
        }?;
        Ok(Revision { number, visitor_number: shown_to_visitor.then_some(visitor_number), before: self })
    }
}

pub(super) struct Revision {
    pub number: i64,
    /// In the visitor's count. None if they do not see the change.
    pub visitor_number: Option<i64>,
    before: Head,
}

impl Revision {
    /// Puts the entry at `seq` in the journal, if its site keeps one.
    pub fn journal(&self, tx: &Tx, seq: i64) -> Result<()> {
        if self.before.journaled { journal::write(tx, &self.before.conversation, seq) } else { Ok(()) }
    }

    /// `shown` is the entry as the visitor sees it, if they do.
    pub fn publish(self, tx: &Tx, shown: Option<VisitorEntry>) {
        let Head { conversation, site, visitor, .. } = self.before;
        if let Some((revision, entry)) = self.visitor_number.zip(shown) {
            let cursor = Cursor { conversation: conversation.clone(), revision };
            tx.publish(Topic::Visitor(visitor), Notice::Entry { cursor, entry: Box::new(entry) });
        }
        announce(tx, site, &conversation);
    }
}

pub fn announce(tx: &Tx, site: SiteKey, id: &ConversationId) {
    tx.publish(Topic::Team, Notice::Console { site, frame: ToConsole::Changed { conversation: id.clone() } });
    tx.publish(Topic::Conversation(id.clone()), Notice::Changed);
}
