//! Conversations by e-mail. One address can have several going at once, so none supersedes another.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{entries, indexing, responder::Responder, visitor};
use crate::{
    accounts::{contacts, sites, visitors},
    db::{Lock, Tx},
    error::Result,
    protocol::{Channel, Contact, ConversationId, Entry, IncomingMail, SiteKey, Timestamp, Visitor, VisitorId, limits},
};

/// As many as a reply's `References` needs.
const MESSAGE_IDS: i64 = 10;

/// What a site does with the mail that it gets.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MailIn {
    /// Whether the site's published flow answers mail, as it does a chat.
    pub flow_answers: bool,
}

impl sites::Setting for MailIn {
    const NAME: &'static str = "mail_in";

    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// The site's one visitor for this address, locked. Anyone can write in its name, so it is never a verified user.
pub fn visitor_for(tx: &Tx, site: &SiteKey, address: &str, name: Option<&str>) -> Result<VisitorId> {
    let contact =
        Contact { channel: Channel::Email, address: address.into(), name: name.map(Into::into), unreachable: false };
    // The lock comes before the row's, as it does in every other write.
    if let Some(known) = find_visitor(tx, site, address)? {
        tx.lock(Lock::visitor(&known))?;
    }
    let visitor = contacts::save(tx, site, &address.to_lowercase(), &contact)?;
    tx.lock(Lock::visitor(&visitor))?;
    indexing::index_visitor(tx, &visitor).map(|()| visitor)
}

pub fn find_visitor(tx: &Tx, site: &SiteKey, address: &str) -> Result<Option<VisitorId>> {
    contacts::find(tx, site, Channel::Email, &address.to_lowercase())
}

/// The address that they write from, or else the one that their site has verified.
pub fn address_of(tx: &Tx, visitor: &VisitorId) -> Result<Option<String>> {
    let Visitor { contact, user, .. } = visitors::get(tx, visitor)?;
    let contact = contact.filter(|contact| contact.channel == Channel::Email);
    Ok(contact.map(|contact| contact.address).or(user.and_then(|user| user.email)))
}

/// Under the visitor's lock.
pub fn open(tx: &Tx, site: &SiteKey, visitor: &VisitorId, subject: &str) -> Result<ConversationId> {
    let id = visitor::create(tx, site, visitor, Channel::Email, Responder::at_start(false), false)?;
    let subject = Some(limits::cut(subject.trim(), limits::SUBJECT_CHARS)).filter(|subject| !subject.is_empty());
    tx.execute("UPDATE conversations SET subject = ?2 WHERE id = ?1", &[&id, &subject])?;
    indexing::index_names(tx, &id, visitor).map(|()| id)
}

pub fn subject(tx: &Tx, conversation: &ConversationId) -> Result<Option<String>> {
    tx.one("SELECT subject FROM conversations WHERE id = ?1", &[conversation], |row| row.get("subject"))
}

/// Those of the latest mails that came into it from `since` on, oldest first and without angle brackets.
pub fn message_ids(tx: &Tx, conversation: &ConversationId, since: Timestamp) -> Result<Vec<String>> {
    let sql = "SELECT mail FROM entries WHERE conversation_id = ?1 AND kind = 'message' AND mail IS NOT NULL
               AND created_at >= ?3 ORDER BY seq DESC LIMIT ?2";
    let latest = tx.all(sql, &[conversation, &MESSAGE_IDS, &since], |row| row.json::<IncomingMail>("mail"))?;
    Ok(latest.into_iter().rev().filter_map(|mail| mail.message_id).collect())
}

/// Whether the visitor's latest message is a mail from a list or a program.
pub fn program_wrote_last(tx: &Tx, id: &ConversationId) -> Result<bool> {
    Ok(entries::latest_of_visitor(tx, id)?.and_then(|entry| entry.mail).is_some_and(|mail| mail.automatic))
}

/// For a visitor's entry in a conversation by e-mail, which may also have come by a mail's link.
pub fn flow_may_answer(tx: &Tx, site: &SiteKey, entry: &Entry) -> Result<bool> {
    Ok(entry.mail.as_ref().is_none_or(|mail| mail.for_flow) && sites::setting::<MailIn>(tx, site)?.flow_answers)
}
