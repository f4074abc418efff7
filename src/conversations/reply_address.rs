//! Where a visitor wants the replies that they do not see. Nobody has proved that the address is theirs.

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    current::{self, Speaker},
    indexing::index_names,
    revision::announce,
};
use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::{Error, Result},
    protocol::{Channel, ConversationId, SiteKey, Timestamp, VisitorId},
};

#[derive(Serialize, ToSchema)]
pub struct ReplyAddress {
    pub address: String,
    /// When replies were last handed to the outbox for it.
    #[schema(required)]
    pub mailed_at: Option<Timestamp>,
}

pub struct NewReplyAddress {
    pub address: String,
    /// The widget's language, and the origin of its page.
    pub language: String,
    pub origin: String,
}

/// For the visitor's current conversation. Only later replies are mailed. Without an address, none are.
pub fn set(tx: &Tx, speaker: &Speaker, new: Option<NewReplyAddress>) -> Result<()> {
    let current = current::of(tx, &speaker.visitor, Channel::Widget)?
        .ok_or_else(|| Error::invalid("Write a message before giving an e-mail address."))?;
    match new {
        Some(new) => tx.execute(
            "INSERT INTO reply_addresses (conversation_id, address, language, origin, mailed_seq)
             VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (conversation_id) DO UPDATE SET address = ?2, language = ?3, origin = ?4",
            &[&current.id, &new.address, &new.language, &new.origin, &current.visitor_revision],
        ),
        None => tx.execute("DELETE FROM reply_addresses WHERE conversation_id = ?1", &[&current.id]),
    }?;
    tx.publish(Topic::Visitor(speaker.visitor.clone()), Notice::OutlookChanged);
    announce(tx, speaker.site.clone(), &current.id);
    index_names(tx, &current.id, &speaker.visitor)
}

/// No reply that is waiting to be mailed on this site will be.
pub fn cancel_due(tx: &Tx, site: &SiteKey) -> Result<()> {
    tx.execute(
        "UPDATE reply_addresses SET replied_at = NULL WHERE replied_at IS NOT NULL
         AND (SELECT site_key FROM conversations WHERE id = conversation_id) = ?1",
        &[site],
    )
}

pub fn get(tx: &Tx, conversation: &ConversationId) -> Result<Option<ReplyAddress>> {
    tx.optional("SELECT address, mailed_at FROM reply_addresses WHERE conversation_id = ?1", &[conversation], |row| {
        Ok(ReplyAddress { address: row.get("address")?, mailed_at: row.get("mailed_at")? })
    })
}

/// From all of the visitor's conversations, whose names must then be indexed anew.
pub(super) fn remove_all_but(tx: &Tx, visitor: &VisitorId, kept: Option<&str>) -> Result<()> {
    tx.execute(
        "DELETE FROM reply_addresses WHERE LOWER(address) <> ?2
         AND conversation_id IN (SELECT id FROM conversations WHERE visitor_id = ?1)",
        &[visitor, &kept.unwrap_or_default().to_ascii_lowercase()],
    )
}

/// If `into` has an address already, it keeps that one.
pub(super) fn hand_over(tx: &Tx, from: &ConversationId, into: &ConversationId) -> Result<()> {
    tx.execute(
        "UPDATE reply_addresses SET conversation_id = ?2,
             mailed_seq = (SELECT visitor_read_seq FROM conversations WHERE id = ?2)
         WHERE conversation_id = ?1 AND NOT EXISTS (SELECT 1 FROM reply_addresses WHERE conversation_id = ?2)",
        &[from, into],
    )?;
    tx.execute("DELETE FROM reply_addresses WHERE conversation_id = ?1", &[from])
}

/// Starts the wait after which a reply is mailed, unless an earlier one already has.
pub(super) fn note_reply(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    let sql = "UPDATE reply_addresses SET replied_at = COALESCE(replied_at, ?2) WHERE conversation_id = ?1";
    tx.execute(sql, &[conversation, &Timestamp::now()])
}
