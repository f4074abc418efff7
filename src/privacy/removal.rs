//! How an erasure begins: with one small write, after which nothing leads to the data.
//!
//! The row of a conversation or a visitor is deleted here, and a site's is marked. What they have in bulk stays behind,
//! under a row in `erasures`, until `remains` has deleted it.

use crate::{
    accounts::{
        Actor, channels,
        members::{self, MemberChanges},
        sites, visitors,
    },
    broker::{Audience, Notice, Topic},
    calls,
    conversations::{self, attachments, current, mail, reply_address, set_aside},
    db::{Param, Tx},
    error::Result,
    flows::runs,
    pages::catalogue,
    protocol::{ConversationId, Rejection, SiteKey, ToConsole, VisitorId},
    scenarios,
};

// The kinds of subject in `erasures`.
pub const CONVERSATION: &str = "conversation";
pub const VISITOR: &str = "visitor";
pub const WEBHOOK: &str = "webhook";
pub const SITE: &str = "site";

/// Under its visitor's lock.
pub fn conversation(tx: &Tx, id: &ConversationId) -> Result<()> {
    calls::log::erase_pending(tx, id)?;
    runs::abandon(tx, id)?;
    conversations::remove(tx, id)?;
    scenarios::copies::erase(tx, id)?;
    leave_remains(tx, id, CONVERSATION)
}

/// Under their lock. Their pages forget them too. Returns the conversations that went with them.
pub fn visitor(tx: &Tx, id: &VisitorId) -> Result<Vec<ConversationId>> {
    let conversations = current::all_of(tx, id)?;
    conversations.iter().try_for_each(|id| conversation(tx, id))?;
    catalogue::forget_declared_by(tx, id)?;
    attachments::discard_unsent(tx, &id.0)?;
    tx.publish(Topic::Visitor(id.clone()), Notice::Revoked { browser: None, code: Rejection::Forgotten });
    // None if their site is being deleted, which consoles have been told.
    if let Some(site) = visitors::site(tx, id)? {
        if let Some(address) = mail::address_of(tx, id)? {
            set_aside::remove_of_address(tx, &site, &address)?;
        }
        tx.tell(Audience::Site(site), ToConsole::Erased { id: id.to_string() });
    }
    visitors::delete(tx, id)?;
    leave_remains(tx, id, VISITOR).map(|()| conversations)
}

/// Under the team's lock and the site's. Its conversations stay for a while, so whatever would act on them is turned off.
pub fn site(tx: &Tx, admin: &Actor, key: &SiteKey) -> Result<()> {
    for mut member in members::list(tx)?.into_iter().filter(|member| member.sites.contains(key)) {
        member.sites.retain(|site| site != key);
        members::update(
            tx,
            Some(admin),
            &member.id,
            MemberChanges { sites: Some(member.sites), ..Default::default() },
        )?;
    }
    for webhook in tx.all("DELETE FROM webhooks WHERE site_key = ?1 RETURNING id", &[key], |row| row.get("id"))? {
        leave_remains(tx, &webhook as &String, WEBHOOK)?;
    }
    channels::of_site(tx, key)?.iter().try_for_each(|channel| channels::delete(tx, &channel.shown.id))?;
    reply_address::cancel_due(tx, key)?;
    set_aside::remove_all(tx, key)?;
    sites::mark_deleted(tx, key)?;
    leave_remains(tx, key, SITE)
}

pub fn leave_remains(tx: &Tx, subject: &dyn Param, kind: &str) -> Result<()> {
    tx.execute("INSERT INTO erasures (subject, kind) VALUES (?1, ?2) ON CONFLICT DO NOTHING", &[subject, &kind])
}
