//! What a visitor can ask of a site, and a site of a visitor: export, erasure, retention and blocking.

pub mod export;
pub mod retention;

use serde_json::json;

use crate::{
    accounts::{Actor, admin_log, visitors},
    broker::{Notice, Topic},
    calls,
    conversations::{self, attachments, current, team},
    db::Tx,
    error::{Error, Result},
    flows::runs,
    pages::catalogue,
    protocol::{ConversationId, Member, Rejection, SiteKey, VisitorId},
};

/// Their pages forget them too. The audit log keeps who ran what, without the payloads.
pub fn erase(tx: &Tx, admin: &Actor, visitor: &VisitorId) -> Result<()> {
    let site = site_of(tx, &admin.member, visitor)?;
    let conversations = current::all_of(tx, visitor)?;
    conversations.iter().try_for_each(|conversation| erase_conversation(tx, conversation))?;
    forget_visitor(tx, visitor)?;
    let details = json!({"site": site, "visitor": visitor, "conversations": conversations.len()});
    admin_log::record(tx, Some(admin), "visitor.erased", details)
}

/// Blocking disconnects the visitor's pages, and resolves their conversations.
pub fn set_blocked(tx: &Tx, actor: &Actor, visitor: &VisitorId, blocked: bool) -> Result<()> {
    let site = site_of(tx, &actor.member, visitor)?;
    visitors::set_blocked(tx, visitor, blocked)?;
    for id in current::all_of(tx, visitor)? {
        if blocked {
            team::resolve(tx, &conversations::standing(tx, &id)?, actor)?;
        }
        conversations::announce(tx, site.clone(), &id);
    }
    if blocked {
        tx.publish(Topic::Visitor(visitor.clone()), Notice::Revoked { browser: None, code: Rejection::Blocked });
    }
    let action = if blocked { "visitor.blocked" } else { "visitor.unblocked" };
    admin_log::record(tx, Some(actor), action, json!({"site": site, "visitor": visitor}))
}

fn erase_conversation(tx: &Tx, id: &ConversationId) -> Result<()> {
    calls::log::erase(tx, id)?;
    runs::erase(tx, id)?;
    conversations::erase(tx, id)
}

fn forget_visitor(tx: &Tx, visitor: &VisitorId) -> Result<()> {
    catalogue::forget_declared_by(tx, visitor)?;
    attachments::discard_unsent(tx, &visitor.0)?;
    tx.publish(Topic::Visitor(visitor.clone()), Notice::Revoked { browser: None, code: Rejection::Forgotten });
    visitors::delete(tx, visitor)
}

fn site_of(tx: &Tx, member: &Member, visitor: &VisitorId) -> Result<SiteKey> {
    visitors::site(tx, visitor)?.filter(|site| member.has_site(site)).ok_or_else(|| Error::not_found("visitor"))
}
