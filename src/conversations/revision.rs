//! One change to a thread: its number, and who hears of it.

use super::{announce, journal};
use crate::{
    broker::{Notice, Topic},
    db::Tx,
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

impl<'a> Revision<'a> {
    /// For a new entry, which moves the conversation up the inbox.
    pub fn of_addition(tx: &Tx, conversation: &'a ConversationId, shown_to_visitor: bool) -> Result<Self> {
        tx.execute(
            "UPDATE conversations
             SET revision = revision + 1, visitor_revision = visitor_revision + ?2, last_activity_at = ?3 WHERE id = ?1",
            &[conversation, &shown_to_visitor, &Timestamp::now()],
        )?;
        Self::latest(tx, conversation, shown_to_visitor)
    }

    pub fn of_change(tx: &Tx, conversation: &'a ConversationId, shown_to_visitor: bool) -> Result<Self> {
        tx.execute(
            "UPDATE conversations SET revision = revision + 1, visitor_revision = visitor_revision + ?2 WHERE id = ?1",
            &[conversation, &shown_to_visitor],
        )?;
        Self::latest(tx, conversation, shown_to_visitor)
    }

    /// A second statement is quicker than RETURNING, for which SQLite makes a temporary table.
    fn latest(tx: &Tx, conversation: &'a ConversationId, shown_to_visitor: bool) -> Result<Self> {
        tx.one(
            "SELECT site_key, visitor_id, revision, visitor_revision,
                 (SELECT journaled FROM sites WHERE key = site_key AND is_test = 0) AS journaled
             FROM conversations WHERE id = ?1",
            &[conversation],
            |row| {
                Ok(Self {
                    conversation,
                    site: row.get("site_key")?,
                    visitor: row.get("visitor_id")?,
                    number: row.get("revision")?,
                    visitor_number: shown_to_visitor.then_some(row.get("visitor_revision")?),
                    journaled: row.get::<Option<bool>>("journaled")? == Some(true),
                })
            },
        )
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
