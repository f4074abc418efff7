//! What an admin does to a site's list of tags: adding one ahead of its use, renaming it, and removing it everywhere.
//! The threads keep their events as they were written.

use serde_json::json;

use super::{
    indexing, saved_views,
    tags::{self, Folded},
};
use crate::{
    accounts::{Actor, admin_log, sites},
    db::{Db, Left, Lock, Tx},
    error::{Error, Kind, Result},
    protocol::{ConversationId, SiteKey, Tag, TagId},
};

const LINKS_AT_ONCE: usize = 64;

pub fn add(tx: &Tx, by: &Actor, site: &SiteKey, name: &str) -> Result<Tag> {
    let name = free_name(tx, site, name, None)?;
    let tag = tags::find_or_create(tx, site, &name)?.ok_or_else(tags::site_is_full)?;
    admin_log::record(tx, Some(by), "tag.added", &tag).map(|()| tag)
}

pub fn rename(tx: &Tx, by: &Actor, site: &SiteKey, id: &TagId, name: &str) -> Result<Tag> {
    let before = tags::get(tx, site, id)?;
    let name = free_name(tx, site, name, Some(id))?;
    if name != before.name {
        tx.execute("UPDATE tags SET name = ?2, folded = ?3 WHERE id = ?1", &[id, &name, &Folded::new(&name)])?;
        indexing::index_holders_later(tx, id)?;
        saved_views::follow_renaming(tx, &Tag { name: name.clone(), ..before.clone() }, &before.name)?;
        let details = json!({"site": site, "id": id, "name": name, "was": before.name});
        admin_log::record(tx, Some(by), "tag.renamed", details)?;
    }
    Ok(Tag { name, ..before })
}

fn free_name(tx: &Tx, site: &SiteKey, name: &str, own: Option<&TagId>) -> Result<String> {
    let name = tags::checked_name(name)?;
    match tags::find(tx, site, &name)?.filter(|other| Some(&other.id) != own) {
        Some(Tag { name, .. }) => {
            Err(Error::new(Kind::Conflict, "name_taken", format!("There is already a tag named {name:?}.")))
        }
        None => Ok(name),
    }
}

/// It comes off its conversations a few at a time, and goes last. If that is cut short, it is still there to remove.
pub async fn remove(db: &Db, by: Actor, site: SiteKey, id: TagId) -> Result<()> {
    db.write_in_steps(move |tx| {
        tx.lock(Lock::site(&site))?;
        let tag = tags::get(tx, &sites::get(tx, &site)?.key, &id)?;
        let sql = format!(
            "DELETE FROM conversation_tags WHERE tag_id = ?1 AND conversation_id IN
                 (SELECT conversation_id FROM conversation_tags WHERE tag_id = ?1 LIMIT {LINKS_AT_ONCE})
             RETURNING conversation_id"
        );
        let untagged: Vec<ConversationId> = tx.all(&sql, &[&id], |row| row.get("conversation_id"))?;
        untagged.iter().try_for_each(|conversation| indexing::index_names_later(tx, conversation))?;
        if untagged.len() == LINKS_AT_ONCE {
            return Ok(Left::More);
        }
        tx.execute("DELETE FROM tags WHERE id = ?1", &[&id])?;
        admin_log::record(tx, Some(&by), "tag.removed", tag).map(|()| Left::Nothing)
    })
    .await
}
