//! What a visitor can ask of a site, and a site of a visitor: export, erasure, retention and blocking.
//!
//! Erasing a visitor, retention and deleting a site all go one way: `removal` at once, and `remains` in small steps.

pub mod directory;
pub mod export;
pub mod gone;
pub mod remains;
pub mod removal;
pub mod retention;

use serde_json::json;

use crate::{
    accounts::{Actor, admin_log, sites, visitors},
    broker::{Notice, Topic},
    conversations::{self, current, team},
    db::{Db, Lock, Tx},
    error::{Error, Result},
    protocol::{Member, Rejection, SiteKey, VisitorId, Webhook},
};

/// They are gone for everyone after its first write. It returns once they have left the database's files too, and if it
/// is cut short, the job does the rest. The audit log keeps who ran what, without the payloads.
pub async fn erase(db: &Db, admin: Actor, visitor: VisitorId) -> Result<()> {
    let lock = Lock::visitor(&visitor);
    let remove = move |tx: &Tx| {
        let site = site_of(tx, &admin.member, &visitor)?;
        let conversations = removal::visitor(tx, &visitor)?;
        let details = json!({"site": site, "visitor": visitor, "conversations": conversations.len()});
        admin_log::record(tx, Some(&admin), "visitor.erased", details)?;
        Ok(conversations.iter().map(ToString::to_string).chain([visitor.to_string()]).collect())
    };
    let unfinished = |error: Error| {
        let message =
            format!("The visitor is gone, and the erasure job will delete what is left of their data. {error}");
        Error { message, ..error }
    };
    remains::delete(db, db.write(lock, remove).await?).await.map_err(unfinished)
}

/// Under the team's lock. The site is gone for everyone after this write, and the job deletes its data.
pub fn delete_site(tx: &Tx, admin: &Actor, key: &SiteKey) -> Result<()> {
    tx.lock(Lock::site(key))?;
    let name = sites::get(tx, key)?.name;
    removal::site(tx, admin, key)?;
    admin_log::record(tx, Some(admin), "site.deleted", json!({"site": key, "name": name}))
}

/// Runs `delete` under the team's lock, and then deletes the webhook's deliveries, sent or not.
pub async fn delete_webhook(db: &Db, delete: impl FnOnce(&Tx) -> Result<Webhook> + Send + 'static) -> Result<()> {
    let remove = move |tx: &Tx| {
        let id = delete(tx)?.id;
        removal::leave_remains(tx, &id, removal::WEBHOOK).map(|()| vec![id.to_string()])
    };
    remains::delete(db, db.write(Lock::Team, remove).await?).await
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

fn site_of(tx: &Tx, member: &Member, visitor: &VisitorId) -> Result<SiteKey> {
    visitors::site(tx, visitor)?.filter(|site| member.has_site(site)).ok_or_else(|| Error::not_found("visitor"))
}
