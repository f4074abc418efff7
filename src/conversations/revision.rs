//! One change to a thread: its number, and who hears of it.

use super::journal;
use crate::{
    broker::{Audience, Notice, Topic},
    db::{Dialect, Param, Row, Tx},
    error::Result,
    protocol::{ConversationId, Cursor, SiteKey, Timestamp, ToConsole, VisitorEntry, VisitorId},
};

/// How far a thread had come when it was read.
#[derive(Debug, Clone)]
pub struct Head {
    pub revision: i64,
    pub(super) conversation: ConversationId,
    pub(super) site: SiteKey,
    pub(super) visitor: VisitorId,
    pub(super) superseded: bool,
    pub(super) is_test: bool,
    visitor_revision: i64,
}

impl Head {
    /// From `conversations` joined as `c`.
    pub(super) const COLUMNS: &str =
        "c.id, c.site_key, c.visitor_id, c.revision, c.visitor_revision, c.superseded, c.is_test";

    pub(super) fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            revision: row.get("revision")?,
            conversation: row.get("id")?,
            site: row.get("site_key")?,
            visitor: row.get("visitor_id")?,
            superseded: row.get("superseded")?,
            is_test: row.get("is_test")?,
            visitor_revision: row.get("visitor_revision")?,
        })
    }

    /// Takes the next revision, and with it the conversation's lock. None if the conversation has changed since this was
    /// read, which under that lock it cannot have. With `active_at`, it also moves up the inbox.
    pub(super) fn advance(
        &self,
        tx: &Tx,
        shown_to_visitor: bool,
        active_at: Option<Timestamp>,
    ) -> Result<Option<Revision>> {
        const COUNT_UP: &str =
            "UPDATE conversations SET revision = revision + 1, visitor_revision = visitor_revision + ?2";
        const IF_UNCHANGED: &str = "WHERE id = ?1 AND revision = ?3 AND visitor_id = ?4 AND superseded = ?5";
        let Self { conversation, revision, visitor, superseded, .. } = self;
        let mut params: Vec<&dyn Param> = vec![conversation, &shown_to_visitor, revision, visitor, superseded];
        // Setting a column to what it was would still rewrite its index.
        let activity = if active_at.is_some() { ", last_activity_at = ?6" } else { "" };
        params.extend(active_at.as_ref().map(|time| time as &dyn Param));
        let update = [COUNT_UP, activity, " ", IF_UNCHANGED].concat();
        let read = |row: &Row| row.get::<bool>("journaled");
        // PostgreSQL pays a round trip for each answer, and SQLite a temporary table for RETURNING.
        let journaled = match tx.dialect() {
            Dialect::Postgres => {
                let sql = update + " RETURNING (SELECT journaled FROM sites WHERE key = site_key) AS journaled";
                tx.optional(&sql, &params, read)?
            }
            Dialect::Sqlite if tx.count_changes(&update, &params)? == 0 => None,
            Dialect::Sqlite => tx.optional("SELECT journaled FROM sites WHERE key = ?1", &[&self.site], read)?,
        };
        let Some(journaled) = journaled.map(|journaled| journaled && !self.is_test) else { return Ok(None) };
        let (number, visitor_revision) = (revision + 1, self.visitor_revision + i64::from(shown_to_visitor));
        let head = Self { revision: number, visitor_revision, ..self.clone() };
        Ok(Some(Revision { number, visitor_number: shown_to_visitor.then_some(visitor_revision), head, journaled }))
    }
}

pub(super) struct Revision {
    pub number: i64,
    /// In the visitor's count. None if they do not see the change.
    pub visitor_number: Option<i64>,
    pub head: Head,
    journaled: bool,
}

impl Revision {
    /// Puts the entry at `seq` in the journal, if its site keeps one.
    pub fn journal(&self, tx: &Tx, seq: i64) -> Result<()> {
        if self.journaled { journal::write(tx, &self.head.conversation, seq) } else { Ok(()) }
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
