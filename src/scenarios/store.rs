//! A site's scenarios, as they are stored. The admin log gets no name, since that may quote a visitor.

use serde_json::json;

use super::content;
use crate::{
    accounts::{Actor, admin_log, sites},
    conversations,
    db::{Conditions, Json, Lock, Row, Tx},
    error::{Error, Result},
    protocol::{List, Scenario, ScenarioContent, ScenarioId, SiteKey, Timestamp},
};

pub const SCENARIOS_PER_SITE: usize = 500;
const COLUMNS: &str = "id, conversation_id, content, updated_at";

/// Oldest first.
pub fn list(tx: &Tx, site: &SiteKey, cursor: Option<String>, limit: usize) -> Result<List<Scenario>> {
    let mut conditions = Conditions::default();
    let site = sites::get(tx, site)?.key;
    conditions.require("site_key = ?", &[&site]);
    conditions.require_if_some("id > ?", &cursor);
    let sql = format!("SELECT {COLUMNS} FROM scenarios {} ORDER BY id LIMIT {}", conditions.sql(), limit + 1);
    Ok(List::cut(tx.all(&sql, &conditions.params, read)?, limit, |last| last.id.to_string()))
}

/// In order.
pub(super) fn ids(tx: &Tx, site: &SiteKey) -> Result<Vec<ScenarioId>> {
    tx.all("SELECT id FROM scenarios WHERE site_key = ?1 ORDER BY id", &[&sites::get(tx, site)?.key], |row| {
        row.get("id")
    })
}

pub fn get(tx: &Tx, site: &SiteKey, id: &ScenarioId) -> Result<Scenario> {
    let sql = format!("SELECT {COLUMNS} FROM scenarios WHERE site_key = ?1 AND id = ?2");
    tx.optional(&sql, &[&sites::get(tx, site)?.key, id], read)?.ok_or_else(|| Error::not_found("scenario"))
}

/// Under the site's lock. `by` is None on the command line.
pub fn create(tx: &Tx, by: Option<&Actor>, site: &SiteKey, content: ScenarioContent) -> Result<Scenario> {
    let scenario = insert(tx, site, content::check(content)?)?;
    admin_log::record(tx, by, "scenario.added", json!({"site": site, "id": scenario.id})).map(|()| scenario)
}

/// Under the site's lock, for content that has been checked. It logs nothing.
pub(super) fn insert(tx: &Tx, site: &SiteKey, mut content: ScenarioContent) -> Result<Scenario> {
    let sql = "SELECT COUNT(*) AS n FROM scenarios WHERE site_key = ?1";
    if tx.one(sql, &[&sites::get(tx, site)?.key], |row| row.get::<i64>("n"))? >= SCENARIOS_PER_SITE as i64 {
        return Err(Error::invalid(format!("A site may have at most {SCENARIOS_PER_SITE} scenarios.")));
    }
    let (id, now, conversation) = (ScenarioId::generate(), Timestamp::now(), content.conversation.take());
    if let Some(conversation) = &conversation {
        // An erasure must either come first, or find the copy.
        tx.lock(Lock::conversation(conversation))?;
        if conversations::standing(tx, conversation)?.site != *site {
            return Err(Error::not_found("conversation"));
        }
    }
    tx.execute(
        "INSERT INTO scenarios (id, site_key, name, conversation_id, content, updated_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        &[&id, site, &content.name, &conversation, &Json(&content), &now],
    )?;
    Ok(Scenario::new(id, ScenarioContent { conversation, ..content }, now))
}

/// Under the site's lock.
pub fn update(tx: &Tx, by: &Actor, site: &SiteKey, id: &ScenarioId, content: ScenarioContent) -> Result<Scenario> {
    let before = get(tx, site, id)?;
    let content = content::check(ScenarioContent { conversation: None, ..content })?;
    admin_log::record(tx, Some(by), "scenario.updated", json!({"site": site, "id": id}))?;
    // Its results are still true then.
    if content == (ScenarioContent { conversation: None, ..before.clone().content() }) {
        return Ok(before);
    }
    tx.execute(
        "UPDATE scenarios SET name = ?2, content = ?3, updated_at = ?4 WHERE id = ?1",
        &[id, &content.name, &Json(&content), &Timestamp::now()],
    )?;
    get(tx, site, id)
}

/// Its results go with it.
pub fn delete(tx: &Tx, by: Option<&Actor>, site: &SiteKey, id: &ScenarioId) -> Result<()> {
    tx.execute("DELETE FROM scenarios WHERE id = ?1", &[&get(tx, site, id)?.id])?;
    admin_log::record(tx, by, "scenario.removed", json!({"site": site, "id": id}))
}

fn read(row: &Row) -> Result<Scenario> {
    let content = ScenarioContent { conversation: row.get("conversation_id")?, ..row.json("content")? };
    Ok(Scenario::new(row.get("id")?, content, row.get("updated_at")?))
}
