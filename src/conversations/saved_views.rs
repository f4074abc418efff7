//! The filters of the inbox that a member has kept under a name. Nobody else sees them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    listing::{Order, View},
    tags::{self, Folded},
};
use crate::{
    accounts::{members, sites},
    broker::Audience,
    db::{Json, Row, Tx},
    error::{Error, Kind, Result, required_text},
    protocol::{ConversationStatus, Member, MemberId, Priority, SavedViewId, SiteKey, Subject, Tag},
};

const NAME_CHARS: usize = 40;
const VIEWS_PER_MEMBER: usize = 20;

#[derive(Serialize, ToSchema)]
pub struct SavedView {
    pub id: SavedViewId,
    name: String,
    filter: SavedFilter,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SavedViewContent {
    /// No two of my views have the same.
    name: String,
    filter: SavedFilter,
}

/// Parameters of `GET /conversations`.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SavedFilter {
    status: Option<ConversationStatus>,
    site: Option<SiteKey>,
    #[schema(inline)]
    view: Option<View>,
    tag: Option<String>,
    priority: Option<Priority>,
    #[schema(inline)]
    order: Option<Order>,
}

/// Oldest first.
pub fn list(tx: &Tx, member: &MemberId) -> Result<Vec<SavedView>> {
    let sql = "SELECT id, name, site_key, tag, other_filters FROM saved_views WHERE member_id = ?1
               AND (site_key IS NULL OR site_key IN (SELECT key FROM sites WHERE deleted = 0)) ORDER BY id";
    tx.all(sql, &[member], |row| {
        let filter = SavedFilter { site: row.get("site_key")?, tag: row.get("tag")?, ..row.json("other_filters")? };
        Ok(SavedView { id: row.get("id")?, name: row.get("name")?, filter })
    })
}

/// Under the team's lock. Replaces the view that has the id, or adds one if none is given.
pub fn save(tx: &Tx, member: &Member, id: Option<SavedViewId>, content: SavedViewContent) -> Result<SavedView> {
    let mut others = list(tx, &member.id)?;
    if let Some(id) = &id {
        others.remove(others.iter().position(|view| view.id == *id).ok_or_else(|| Error::not_found("saved view"))?);
    }
    let name = required_text("view's name", &content.name, NAME_CHARS)?;
    let mut filter = content.filter;
    filter.tag = filter.tag.as_deref().map(tags::checked_name).transpose()?;
    if let Some(site) = &filter.site {
        sites::get_for(tx, member, site)?;
    }
    if others.len() >= VIEWS_PER_MEMBER {
        return Err(Error::invalid(format!("You may save at most {VIEWS_PER_MEMBER} views. Remove one first.")));
    }
    if others.iter().any(|view| view.name.to_lowercase() == name.to_lowercase()) {
        return Err(Error::new(Kind::Conflict, "name_taken", format!("You already have a view named {name:?}.")));
    }
    let id = id.unwrap_or_else(SavedViewId::generate);
    let other_filters = Json(SavedFilter { site: None, tag: None, ..filter.clone() });
    tx.execute(
        "INSERT INTO saved_views (id, member_id, name, site_key, tag, other_filters) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT (id) DO UPDATE
         SET name = excluded.name, site_key = excluded.site_key, tag = excluded.tag, other_filters = excluded.other_filters",
        &[&id, &member.id, &name, &filter.site, &filter.tag, &other_filters],
    )?;
    announce(tx, &member.id);
    Ok(SavedView { id, name, filter })
}

pub fn delete(tx: &Tx, member: &MemberId, id: &SavedViewId) -> Result<()> {
    if tx.count_changes("DELETE FROM saved_views WHERE id = ?1 AND member_id = ?2", &[id, member])? == 0 {
        return Err(Error::not_found("saved view"));
    }
    announce(tx, member);
    Ok(())
}

/// After `tag` was renamed. A view of all sites keeps the old name while another of its member's sites has such a tag.
pub(super) fn follow_renaming(tx: &Tx, tag: &Tag, was: &str) -> Result<()> {
    let sql = "SELECT id, member_id, site_key, tag FROM saved_views
               WHERE tag IS NOT NULL AND (site_key IS NULL OR site_key = ?1)";
    let read = |row: &Row| Ok((row.get("id")?, row.get("member_id")?, row.get("site_key")?, row.get("tag")?));
    let views: Vec<(SavedViewId, MemberId, Option<SiteKey>, String)> = tx.all(sql, &[&tag.site], read)?;
    let was = Folded::new(was);
    for (id, member, site, _) in views.into_iter().filter(|view| Folded::new(&view.3) == was) {
        let member = members::get(tx, &member)?;
        let is_still_used = tags::list(tx, &member, &site)?.iter().any(|other| Folded::new(&other.name) == was);
        if member.has_site(&tag.site) && !is_still_used {
            tx.execute("UPDATE saved_views SET tag = ?2 WHERE id = ?1", &[&id, &tag.name])?;
        }
    }
    Ok(())
}

/// Deletes all the views of a member who was removed, or else those of the sites that they have lost.
pub(super) fn delete_unreachable(tx: &Tx, member: &Member, removed: bool) -> Result<()> {
    for view in list(tx, &member.id)? {
        if removed || view.filter.site.is_some_and(|site| !member.has_site(&site)) {
            delete(tx, &member.id, &view.id)?;
        }
    }
    Ok(())
}

fn announce(tx: &Tx, member: &MemberId) {
    tx.announce(Audience::Member(member.clone()), Subject::SavedViews, None);
}
