//! One change to a thread: its number, and who hears of it.

use super::{announce, journal};
use crate::{
    broker::{Notice, Topic},
    db::{Dialect, Param, Row, Tx},
    error::Result,
    protocol::{ConversationId, Cursor, SiteKey, Timestamp, VisitorEntry, VisitorId},
};

pub(super) struct Revision<'a> {
    pub number: i64,
    /// In the visitor's count. None if they do not see the change.
    pub visitor_number: Option<i64>,
    pub visitor: VisitorId,
    conversation: &'a ConversationId,
    site: SiteKey,
    journaled: bool,
}

const COUNT_UP: &str = "UPDATE conversations SET revision = revision + 1, visitor_revision = visitor_revision + ?2";
const COLUMNS: &str = "site_key, visitor_id, revision, visitor_revision,
    (SELECT journaled FROM sites WHERE key = site_key AND is_test = 0) AS journaled";

impl<'a> Revision<'a> {
    /// For a new entry, which moves the conversation up the inbox.
    pub fn of_addition(tx: &Tx, conversation: &'a ConversationId, shown_to_visitor: bool) -> Result<Self> {
        Self::take(tx, conversation, shown_to_visitor, Some(Timestamp::now()))
    }

    pub fn of_change(tx: &Tx, conversation: &'a ConversationId, shown_to_visitor: bool) -> Result<Self> {
        Self::take(tx, conversation, shown_to_visitor, None)
    }

    fn take(tx: &Tx, conversation: &'a ConversationId, shown: bool, active_at: Option<Timestamp>) -> Result<Self> {
        let (more, params): (_, &[&dyn Param]) = match &active_at {
            Some(time) => (", last_activity_at = ?3", &[conversation, &shown, time]),
            None => ("", &[conversation, &shown]),
        };
        let update = [COUNT_UP, more, " WHERE id = ?1"].concat();
        let read = |row: &Row| {
            Ok(Self {
                conversation,
                site: row.get("site_key")?,
                visitor: row.get("visitor_id")?,
                number: row.get("revision")?,
                visitor_number: shown.then_some(row.get("visitor_revision")?),
                journaled: row.get::<Option<bool>>("journaled")? == Some(true),
            })
        };
        // PostgreSQL pays a round trip for each statement, and SQLite a temporary table for RETURNING.
        if tx.dialect() == Dialect::Postgres {
            return tx.one(&format!("{update} RETURNING {COLUMNS}"), params, read);
        }
        tx.execute(&update, params)?;
        tx.one(&format!("SELECT {COLUMNS} FROM conversations WHERE id = ?1"), &[conversation], read)
    }

    /// Puts the entry at `seq` in the journal, if its site keeps one.
    pub fn journal(&self, tx: &Tx, seq: i64) -> Result<()> {
        if self.journaled { journal::write(tx, self.conversation, seq) } else { Ok(()) }
    }

    /// `shown` is the entry as the visitor sees it, if they do.
    pub fn publish(self, tx: &Tx, shown: Option<VisitorEntry>) {
        if let Some((revision, entry)) = self.visitor_number.zip(shown) {
            let cursor = Cursor { conversation: self.conversation.clone(), revision };
            tx.publish(Topic::Visitor(self.visitor), Notice::Entry { cursor, entry: Box::new(entry) });
        }
        announce(tx, self.site, self.conversation);
    }
}
