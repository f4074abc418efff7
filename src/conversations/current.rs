//! A visitor has one current conversation in each channel. Their others there are superseded, except in e-mail.

use std::{slice, time::Duration};

use super::{responder::Responder, revision::announce};
use crate::{
    db::{Conditions, Param, Tx},
    error::Result,
    protocol::{
        AddressSource, Channel, ConversationId, ConversationStatus, Cursor, SiteKey, Timestamp, User, VisitorId,
    },
};

/// A "thank you" soon after resolving belongs in the same thread. Later, it is a new matter.
const REOPENS_WITHIN: Duration = Duration::from_hours(24);

/// A visitor, in one of their browsers.
#[derive(Debug, Clone)]
pub struct Speaker {
    pub site: SiteKey,
    pub visitor: VisitorId,
    pub browser: VisitorId,
}

pub struct Current {
    pub id: ConversationId,
    pub visitor: VisitorId,
    pub revision: i64,
    pub visitor_revision: i64,
    pub read_seq: i64,
    /// Whether the visitor's next message starts a new conversation.
    pub over: bool,
    pub is_test: bool,
    pub(super) resolved: bool,
    pub(super) responder: Responder,
    pub(super) waiting_since: Option<Timestamp>,
    pub(super) reply_address: Option<String>,
    pub(super) address_source: AddressSource,
    pub(super) browsers: Vec<VisitorId>,
}

impl Current {
    /// The end of the thread, as the visitor sees it.
    pub fn cursor(&self) -> Cursor {
        Cursor { conversation: self.id.clone(), revision: self.visitor_revision }
    }

    /// Then the cursor is forged, or the database was restored from a backup.
    pub fn is_behind(&self, cursor: &Cursor) -> bool {
        cursor.conversation == self.id && cursor.revision > self.visitor_revision
    }

    /// Whether the launcher would show a count.
    pub fn has_unread(&self, tx: &Tx) -> Result<bool> {
        // A visitor's `seq` is never above the full one, so the key finds where to begin.
        let sql = "SELECT 1 FROM entries WHERE conversation_id = ?1 AND seq > ?2 AND visitor_seq > ?2
                   AND kind = 'message' AND author_kind <> 'visitor' LIMIT 1";
        tx.exists(sql, &[&self.id, &self.read_seq])
    }

    /// Whether the visitor or the team wrote in it. A greeting or a page's event begins one in which nobody has.
    pub(super) fn is_written(&self, tx: &Tx) -> Result<bool> {
        let sql = "SELECT 1 FROM entries WHERE conversation_id = ?1 AND kind = 'message'
                   AND author_kind IN ('visitor', 'member', 'api') LIMIT 1";
        tx.exists(sql, &[&self.id])
    }
}

pub fn of(tx: &Tx, visitor: &VisitorId, channel: Channel) -> Result<Option<Current>> {
    Ok(of_each(tx, slice::from_ref(visitor), channel)?.pop())
}

/// Those of `visitors` who have one, in any order.
pub fn of_each(tx: &Tx, visitors: &[VisitorId], channel: Channel) -> Result<Vec<Current>> {
    let mut conditions = Conditions::default();
    conditions.require_one_of("visitor_id", visitors);
    conditions.require("channel = ? AND superseded = 0", &[&channel]);
    let sql = format!(
        "SELECT id, visitor_id, status, revision, visitor_revision, visitor_read_seq, last_activity_at, is_test, idled_at,
             responder, waiting_since, browsers, address, source,
             (SELECT v.verified FROM visitors v WHERE v.id = visitor_id) AS verified
         FROM conversations LEFT JOIN reply_addresses ON conversation_id = id {}",
        conditions.sql()
    );
    tx.all(&sql, &conditions.params, |row| {
        let resolved = row.get::<ConversationStatus>("status")? == ConversationStatus::Resolved;
        let address_source = row.get::<Option<AddressSource>>("source")?.unwrap_or(AddressSource::User);
        let address: Option<String> = match address_source {
            AddressSource::User => row.json::<Option<User>>("verified")?.and_then(|user| user.email),
            _ => row.get("address")?,
        };
        let still_since = row.get::<Timestamp>("last_activity_at")?.max(row.get("idled_at")?);
        Ok(Current {
            id: row.get("id")?,
            visitor: row.get("visitor_id")?,
            revision: row.get("revision")?,
            visitor_revision: row.get("visitor_revision")?,
            read_seq: row.get("visitor_read_seq")?,
            over: resolved && still_since + REOPENS_WITHIN < Timestamp::now(),
            resolved,
            is_test: row.get("is_test")?,
            responder: row.get("responder")?,
            waiting_since: row.get("waiting_since")?,
            reply_address: address.filter(|address| !address.is_empty()),
            address_source,
            browsers: row.json("browsers")?,
        })
    })
}

/// For when the visitor has lost their current conversation: the one in which they last wrote becomes current.
pub(super) fn choose_anew(tx: &Tx, visitor: &VisitorId, channel: Channel) -> Result<()> {
    let latest = "SELECT id FROM conversations c WHERE visitor_id = ?1 AND channel = ?2 ORDER BY COALESCE(
        (SELECT created_at FROM entries WHERE conversation_id = c.id AND author_kind = 'visitor' AND kind = 'message'
         ORDER BY seq DESC LIMIT 1), c.created_at) DESC, id DESC LIMIT 1";
    let Some(id) = tx.optional(latest, &[visitor, &channel], |row| row.get::<ConversationId>("id"))? else {
        return Ok(());
    };
    make(tx, visitor, channel, &id)
}

pub(super) fn make(tx: &Tx, visitor: &VisitorId, channel: Channel, id: &ConversationId) -> Result<()> {
    supersede(tx, visitor, channel)?;
    update(tx, "SET superseded = 0, merged = 0 WHERE id = ?1", &[id])
}

/// Leaves them without one.
pub(super) fn supersede(tx: &Tx, visitor: &VisitorId, channel: Channel) -> Result<()> {
    update(tx, "SET superseded = 1 WHERE visitor_id = ?1 AND channel = ?2 AND superseded = 0", &[visitor, &channel])
}

/// No entry records this change, so nothing else would announce it.
fn update(tx: &Tx, how: &str, params: &[&dyn Param]) -> Result<()> {
    let sql = format!("UPDATE conversations {how} RETURNING id, site_key");
    for (id, site) in tx.all(&sql, params, |row| Ok((row.get("id")?, row.get("site_key")?)))? {
        announce(tx, site, &id);
    }
    Ok(())
}

/// If that conversation was merged into another, the one that its visitor sees now.
pub fn in_place_of(tx: &Tx, merged: &ConversationId) -> Result<Option<ConversationId>> {
    let sql = "SELECT c.id FROM conversations m JOIN conversations c ON c.visitor_id = m.visitor_id
               WHERE m.id = ?1 AND m.merged = 1 AND c.channel = m.channel AND c.superseded = 0";
    tx.optional(sql, &[merged], |row| row.get("id"))
}

/// Current and superseded, oldest first.
pub fn all_of(tx: &Tx, visitor: &VisitorId) -> Result<Vec<ConversationId>> {
    tx.all("SELECT id FROM conversations WHERE visitor_id = ?1 ORDER BY id", &[visitor], |row| row.get("id"))
}
