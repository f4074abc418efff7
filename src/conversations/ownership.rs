//! Whose thread it is. `docs/identity.md` gives the rule in words.
//!
//! A page speaks for whoever it names, and for its browser if it names nobody. Naming someone hands them what the
//! browser has written under no name. What was written under a name stays with that name.

use super::{
    current::{self, Current, Speaker},
    indexing::{index_names, index_visitor},
    merging, reply_address,
    revision::announce,
};
use crate::{
    accounts::visitors,
    broker::{Notice, Topic},
    db::{Lock, Tx},
    error::Result,
    protocol::{Channel, ConversationId, Rejection, SiteKey, User, VisitorId},
};

/// Who a page says is there.
pub struct Name {
    /// From a token that was verified.
    pub user: Option<User>,
    /// The page's word for the token's subject, verified or not. Alone, it names a visitor of that browser only.
    pub claim: Option<String>,
    /// The page has given it before. It may be a tab that was left open, while someone else uses the browser.
    pub is_repeated: bool,
}

impl Name {
    /// The visitor for whom a page with this name speaks. None if they have yet to be made.
    pub fn find(&self, tx: &Tx, site: &SiteKey, browser: &VisitorId) -> Result<Option<VisitorId>> {
        match (&self.user, &self.claim) {
            (Some(user), _) => visitors::find_user(tx, site, &user.id),
            (None, Some(claim)) => visitors::find_claimant(tx, browser, claim),
            (None, None) => Ok(Some(browser.clone())),
        }
    }

    /// The visitors who turn out to be the one named, when they have written anything.
    fn aliases(&self, tx: &Tx, browser: &VisitorId) -> Result<Vec<VisitorId>> {
        let claimant = match (&self.user, &self.claim) {
            _ if self.is_repeated => return Ok(Vec::new()),
            (None, None) => return Ok(Vec::new()),
            (Some(_), Some(claim)) => visitors::find_claimant(tx, browser, claim)?,
            _ => None,
        };
        Ok(claimant.into_iter().chain([browser.clone()]).collect())
    }
}

/// None if [`enrol`] must write first. Mostly it need not, so reconnecting is cheap and works on a full disk.
pub fn recognize(tx: &Tx, site: &SiteKey, browser: &VisitorId, name: &Name) -> Result<Option<Speaker>> {
    let Some(visitor) = name.find(tx, site, browser)? else { return Ok(None) };
    let has_conversation = |visitor| current::of(tx, visitor, Channel::Widget).map(|current| current.is_some());
    if visitor != *browser {
        let stored = visitors::get(tx, &visitor)?;
        // Retention erases a user without a conversation by the time of their last visit, which `enrol` notes.
        if stored.blocked || stored.user != name.user || (name.user.is_some() && !has_conversation(&visitor)?) {
            return Ok(None);
        }
    }
    for alias in &name.aliases(tx, browser)? {
        if current::of(tx, alias, Channel::Widget)?.is_some() || !visitors::get(tx, alias)?.unverified.is_empty() {
            return Ok(None);
        }
    }
    Ok(Some(Speaker { site: site.clone(), visitor, browser: browser.clone() }))
}

/// Under the browser's lock. Returns who is speaking, and the token that the page must store if it is a new one.
pub fn enrol(tx: &Tx, site: SiteKey, browser: Option<VisitorId>, name: &Name) -> Result<(Speaker, Option<String>)> {
    let (browser, mut token) = match browser {
        Some(browser) => (browser, None),
        None => visitors::create_browser(tx, &site).map(|(browser, token)| (browser, Some(token)))?,
    };
    let visitor = match (&name.user, &name.claim) {
        (Some(user), _) => visitors::save_user(tx, &site, user)?,
        (None, Some(claim)) => visitors::save_claimant(tx, &site, &browser, claim)?,
        (None, None) => browser.clone(),
    };
    visitors::require_unblocked(tx, &visitor)?;
    let speaker = Speaker { site, visitor, browser };
    if name.user.is_some() {
        index_visitor(tx, &speaker.visitor)?;
    }
    for alias in name.aliases(tx, &speaker.browser)? {
        tx.lock(Lock::visitor(&alias))?;
        visitors::forget_unverified(tx, &alias)?;
        index_visitor(tx, &alias)?;
        if alias == speaker.browser {
            // Whoever left an address there may not be who has signed in.
            reply_address::remove_all_but(tx, &alias, name.user.as_ref().and_then(|user| user.email.as_deref()))?;
        }
        if adopt(tx, &alias, &speaker)? {
            token = Some(visitors::replace_token(tx, &speaker.browser)?);
            let revoked = Notice::Revoked { browser: Some(speaker.browser.clone()), code: Rejection::TokenReplaced };
            tx.publish(Topic::Visitor(alias), revoked);
        }
    }
    Ok((speaker, token))
}

/// Makes the conversations of `alias` the speaker's, who is left with one that is current. False if there were none.
fn adopt(tx: &Tx, alias: &VisitorId, Speaker { site, visitor, .. }: &Speaker) -> Result<bool> {
    tx.lock(Lock::visitor(visitor))?;
    let (own, brought) = (current::of(tx, visitor, Channel::Widget)?, current::of(tx, alias, Channel::Widget)?);
    let sql = "UPDATE conversations SET visitor_id = ?2 WHERE visitor_id = ?1 RETURNING id";
    let adopted: Vec<ConversationId> = tx.all(sql, &[alias, visitor], |row| row.get("id"))?;
    for id in &adopted {
        index_names(tx, id, visitor)?;
        announce(tx, site.clone(), id);
    }
    if let Some((own, brought)) = own.zip(brought) {
        choose_between(tx, &own, &brought)?;
    }
    Ok(!adopted.is_empty())
}

/// The visitor's own stays current, unless it has nothing left for them and something was written in the other.
fn choose_between(tx: &Tx, own: &Current, brought: &Current) -> Result<()> {
    let is_going = own.is_written(tx)? && (!own.resolved || own.has_unread(tx)?);
    if is_going || !brought.is_written(tx)? {
        current::make(tx, &own.visitor, Channel::Widget, &own.id)?;
        return merging::merge(tx, brought, own);
    }
    current::make(tx, &own.visitor, Channel::Widget, &brought.id)?;
    if own.resolved { Ok(()) } else { merging::merge(tx, own, brought) }
}
