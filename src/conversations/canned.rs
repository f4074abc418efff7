//! Replies that a site's members write once and insert often.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    accounts::{Actor, admin_log},
    db::Tx,
    error::{Error, Kind, Result, required_text},
    protocol::{CannedReplyId, SiteKey, limits},
};

const NAME_CHARS: usize = 60;
const REPLIES_PER_SITE: usize = 500;

#[derive(Serialize, ToSchema)]
pub struct CannedReply {
    pub id: CannedReplyId,
    name: String,
    text: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CannedReplyContent {
    /// What members type to find it. No two of a site's replies have the same.
    name: String,
    text: String,
}

pub fn list(tx: &Tx, site: &SiteKey) -> Result<Vec<CannedReply>> {
    tx.all("SELECT id, name, text FROM canned_replies WHERE site_key = ?1 ORDER BY id", &[site], |row| {
        Ok(CannedReply { id: row.get("id")?, name: row.get("name")?, text: row.get("text")? })
    })
}

pub fn content(tx: &Tx, site: &SiteKey, id: &CannedReplyId) -> Result<CannedReplyContent> {
    let sql = "SELECT name, text FROM canned_replies WHERE site_key = ?1 AND id = ?2";
    tx.optional(sql, &[site, id], |row| Ok(CannedReplyContent { name: row.get("name")?, text: row.get("text")? }))?
        .ok_or_else(|| Error::not_found("canned reply"))
}

/// Replaces the reply that has the id, or adds one if none is given.
pub fn save(
    tx: &Tx,
    by: &Actor,
    site: &SiteKey,
    id: Option<CannedReplyId>,
    content: CannedReplyContent,
) -> Result<CannedReply> {
    let name = required_text("reply's name", &content.name, NAME_CHARS)?;
    let text = required_text("reply's text", &content.text, limits::MESSAGE_CHARS)?;
    let mut others = list(tx, site)?;
    if let Some(id) = &id {
        let position = others.iter().position(|reply| reply.id == *id);
        others.remove(position.ok_or_else(|| Error::not_found("canned reply"))?);
    }
    if others.len() >= REPLIES_PER_SITE {
        return Err(Error::invalid(format!("A site may have at most {REPLIES_PER_SITE} canned replies.")));
    }
    if others.iter().any(|reply| reply.name.to_lowercase() == name.to_lowercase()) {
        return Err(Error::new(Kind::Conflict, "name_taken", format!("There is already a reply named {name:?}.")));
    }
    let action = if id.is_some() { "canned_reply.updated" } else { "canned_reply.added" };
    let id = id.unwrap_or_else(CannedReplyId::generate);
    tx.execute(
        "INSERT INTO canned_replies (id, site_key, name, text) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (id) DO UPDATE SET name = excluded.name, text = excluded.text",
        &[&id, site, &name, &text],
    )?;
    admin_log::record(tx, Some(by), action, json!({"site": site, "id": id, "name": name}))?;
    Ok(CannedReply { id, name, text })
}

pub fn delete(tx: &Tx, by: &Actor, site: &SiteKey, id: &CannedReplyId) -> Result<()> {
    let sql = "DELETE FROM canned_replies WHERE site_key = ?1 AND id = ?2 RETURNING name";
    let name: String =
        tx.optional(sql, &[site, id], |row| row.get("name"))?.ok_or_else(|| Error::not_found("canned reply"))?;
    admin_log::record(tx, Some(by), "canned_reply.removed", json!({"site": site, "id": id, "name": name}))
}
