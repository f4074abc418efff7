//! A site's draft, and its published versions, which never change. The latest version answers visitors,
//! unless it was unpublished.

use std::sync::Arc;

use quick_cache::sync::Cache;
use serde_json::{Value, json};

use super::{graph::Flow, review, runs, validate};
use crate::{
    accounts::{Actor, admin_log, member_rows, sites},
    broker::{Audience, Notice, Topic},
    conversations::{self, Responder, answering},
    db::{Json, Row, Tx},
    error::{Error, Kind, Result},
    protocol::{
        ConversationId, Edition, FlowDraft, FlowProblem, FlowVersion, List, RunStatus, SiteKey, Subject, Timestamp,
        limits,
    },
};

/// Published flows, parsed once.
#[derive(Clone)]
pub(super) struct Library(Arc<Cache<(SiteKey, Edition), Arc<Flow>>>);

impl Default for Library {
    fn default() -> Self {
        Self(Arc::new(Cache::new(256)))
    }
}

impl Library {
    pub fn get(&self, tx: &Tx, site: &SiteKey, edition: Edition) -> Result<Arc<Flow>> {
        self.0.get_or_insert_with(&(site.clone(), edition), || {
            let flow = validate::parse(&source(tx, site, edition)?);
            flow.map(Arc::new).map_err(|problems| refusal(&problems))
        })
    }

    /// The flow that a new run takes: the published one, or in a test the draft as it last was valid.
    pub fn current(&self, tx: &Tx, site: &SiteKey, is_test: bool) -> Result<Option<(Edition, Arc<Flow>)>> {
        let number = if is_test { latest_tested_draft(tx, site)? } else { published(tx, site)? };
        let edition = number.map(|number| Edition::new(number, is_test));
        edition.map(|edition| Ok((edition, self.get(tx, site, edition)?))).transpose()
    }
}

fn latest(tx: &Tx, site: &SiteKey) -> Result<Option<i64>> {
    let sql = "SELECT MAX(version) AS version FROM flow_versions WHERE site_key = ?1";
    tx.one(sql, &[site], |row| row.get("version"))
}

pub fn published(tx: &Tx, site: &SiteKey) -> Result<Option<i64>> {
    if sites::has_flow(tx, site)? { latest(tx, site) } else { Ok(None) }
}

/// [`leave_to_team`] comes next.
pub fn unpublish(tx: &Tx, site: &SiteKey, by: &Actor) -> Result<()> {
    tx.execute("UPDATE sites SET flow_since = NULL WHERE key = ?1", &[&sites::get(tx, site)?.key])?;
    admin_log::record(tx, Some(by), "flow.unpublished", json!({"site": site}))
}

/// The conversations in which the site's flow has a part.
pub fn in_hand(tx: &Tx, site: &SiteKey) -> Result<Vec<ConversationId>> {
    let sql = "SELECT id FROM conversations WHERE site_key = ?1 AND is_test = 0 AND (responder = 'flow' OR id IN
        (SELECT conversation_id FROM runs WHERE site_key = ?1 AND status IN ('running', 'waiting'))) ORDER BY id";
    tx.all(sql, &[site], |row| row.get("id"))
}

/// Unless the site has a flow again. Where the visitor is owed an answer, the conversation's worker tells them first.
pub fn leave_to_team(tx: &Tx, id: &ConversationId) -> Result<()> {
    let conversation = conversations::standing(tx, id)?;
    if conversation.has_flow {
        return Ok(());
    }
    let is_owed = conversation.responder == Responder::Flow && conversation.waiting_since.is_some();
    if is_owed || runs::find(tx, &conversation, RunStatus::Running)?.is_some() {
        tx.publish(Topic::Turns, Notice::Turn(id.clone()));
        return Ok(());
    }
    answering::withdraw_flow(tx, id)?;
    runs::stop_unfinished(tx, id)
}

/// The site's newest flow, published or not.
pub(super) fn newest(tx: &Tx, site: &SiteKey, is_test: bool) -> Result<Edition> {
    let number = if is_test { latest_tested_draft(tx, site)? } else { latest(tx, site)? };
    Ok(Edition::new(number.unwrap_or_default(), is_test))
}

pub(super) fn published_at(tx: &Tx, site: &SiteKey, version: i64) -> Result<Timestamp> {
    let sql = "SELECT published_at FROM flow_versions WHERE site_key = ?1 AND version = ?2";
    tx.one(sql, &[site, &version], |row| row.get("published_at"))
}

fn latest_tested_draft(tx: &Tx, site: &SiteKey) -> Result<Option<i64>> {
    tx.one("SELECT MAX(revision) AS revision FROM tested_drafts WHERE site_key = ?1", &[site], |row| {
        row.get("revision")
    })
}

/// Keeps a copy of the draft as it is now, so that a test's run holds on to its flow like any other.
pub(super) fn keep_draft_for_tests(tx: &Tx, site: &SiteKey) -> Result<()> {
    let (flow, revision) = stored_draft(tx, site)?;
    if latest_tested_draft(tx, site)? != Some(revision) {
        require_no_problem(&flow)?;
        let sql = "INSERT INTO tested_drafts (site_key, revision, flow) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        tx.execute(sql, &[site, &revision, &Json(flow)])?;
    }
    Ok(())
}

/// The draft as it is now, kept for scenarios to run. Fails if it is invalid.
pub fn draft_to_try(tx: &Tx, site: &SiteKey) -> Result<Edition> {
    keep_draft_for_tests(tx, site)?;
    newest(tx, site, true)
}

pub fn draft_revision(tx: &Tx, site: &SiteKey) -> Result<i64> {
    let sql = "SELECT revision FROM flow_drafts WHERE site_key = ?1";
    tx.optional(sql, &[site], |row| row.get("revision")).map(Option::unwrap_or_default)
}

fn insert(tx: &Tx, site: &SiteKey, version: i64, flow: &Value, by: Option<&Actor>) -> Result<()> {
    tx.execute(
        "INSERT INTO flow_versions (site_key, version, flow, member_id, published_at) VALUES (?1, ?2, ?3, ?4, ?5)",
        &[site, &version, &Json(flow), &by.map(|actor| &actor.member.id), &Timestamp::now()],
    )
}

pub fn source(tx: &Tx, site: &SiteKey, edition: Edition) -> Result<Value> {
    let sql = match edition {
        Edition::Published { .. } => "SELECT flow FROM flow_versions WHERE site_key = ?1 AND version = ?2",
        Edition::Draft { .. } => "SELECT flow FROM tested_drafts WHERE site_key = ?1 AND revision = ?2",
    };
    tx.optional(sql, &[site, &edition.number()], |row| row.json("flow"))?
        .ok_or_else(|| Error::not_found("flow version"))
}

pub fn published_source(tx: &Tx, site: &SiteKey) -> Result<Option<Value>> {
    published(tx, site)?.map(|version| source(tx, site, Edition::Published { version })).transpose()
}

fn latest_source(tx: &Tx, site: &SiteKey) -> Result<Option<Value>> {
    latest(tx, site)?.map(|version| source(tx, site, Edition::Published { version })).transpose()
}

/// The draft and its revision.
pub fn stored_draft(tx: &Tx, site: &SiteKey) -> Result<(Value, i64)> {
    sites::get(tx, site)?;
    let sql = "SELECT flow, revision FROM flow_drafts WHERE site_key = ?1";
    let draft = tx.optional(sql, &[site], |row| Ok((row.json("flow")?, row.get("revision")?)))?;
    Ok(draft.unwrap_or_else(|| (json!({ "version": 1, "nodes": [], "edges": [] }), 0)))
}

fn draft_at(tx: &Tx, site: &SiteKey, expected_revision: i64) -> Result<Value> {
    let (flow, revision) = stored_draft(tx, site)?;
    if revision != expected_revision {
        let message =
            format!("Someone else has changed the draft, which is now at revision {revision}. Load it again.");
        return Err(Error::new(Kind::Conflict, "draft_changed", message));
    }
    Ok(flow)
}

/// Reviewing a large flow takes a while, so that is left to what this returns, for after the transaction.
pub fn draft(tx: &Tx, site: &SiteKey) -> Result<impl FnOnce() -> FlowDraft + use<>> {
    let (flow, revision) = stored_draft(tx, site)?;
    let (published_version, is_published) = (published(tx, site)?, published_source(tx, site)?.as_ref() == Some(&flow));
    Ok(move || FlowDraft { findings: review::findings(&flow), published_version, is_published, flow, revision })
}

/// `revision` is the one that `flow` was edited from.
pub fn save_draft(tx: &Tx, site: &SiteKey, flow: &Value, revision: i64) -> Result<()> {
    draft_at(tx, site, revision)?;
    if limits::too_deep(flow) {
        return Err(Error::invalid(format!("A flow's JSON may be nested {} levels deep.", limits::JSON_LEVELS)));
    }
    tx.announce(Audience::admins(site), Subject::Flow, None);
    tx.execute(
        "INSERT INTO flow_drafts (site_key, flow, revision) VALUES (?1, ?2, ?3)
         ON CONFLICT (site_key) DO UPDATE SET flow = excluded.flow, revision = excluded.revision",
        &[site, &Json(flow), &(revision + 1)],
    )
}

/// `revision` is the one that the admin is looking at.
pub fn publish_draft(tx: &Tx, site: &SiteKey, revision: i64, by: &Actor) -> Result<FlowVersion> {
    publish(tx, site, &draft_at(tx, site, revision)?, Some(by))
}

/// Publishes a flow from outside the editor. The draft follows it, unless it holds unpublished work.
pub fn publish_file(tx: &Tx, site: &SiteKey, text: &str) -> Result<FlowVersion> {
    let flow: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::invalid(format!("The flow is not JSON: {error}.")))?;
    let (draft, revision) = stored_draft(tx, site)?;
    if draft != flow && (revision == 0 || latest_source(tx, site)? == Some(draft)) {
        save_draft(tx, site, &flow, revision)?;
    }
    publish(tx, site, &flow, None)
}

/// Publishing what is already published makes no new version.
fn publish(tx: &Tx, site: &SiteKey, flow: &Value, by: Option<&Actor>) -> Result<FlowVersion> {
    require_no_problem(flow)?;
    if published_source(tx, site)?.as_ref() != Some(flow) {
        if latest_source(tx, site)?.as_ref() != Some(flow) {
            insert(tx, site, latest(tx, site)?.unwrap_or(0) + 1, flow, by)?;
        }
        tx.execute(
            "UPDATE sites SET flow_since = COALESCE(flow_since, ?2) WHERE key = ?1",
            &[site, &Timestamp::now()],
        )?;
        admin_log::record(tx, by, "flow.published", json!({"site": site, "version": latest(tx, site)?}))?;
    }
    Ok(list(tx, site, None, 1)?.items.remove(0))
}

/// Newest first.
pub fn list(tx: &Tx, site: &SiteKey, cursor: Option<&str>, limit: usize) -> Result<List<FlowVersion>> {
    sites::get(tx, site)?;
    let before = cursor.map_or(Ok(i64::MAX), str::parse).map_err(|_| Error::bad_cursor())?;
    let sql = format!(
        "SELECT f.version, f.published_at, {} FROM flow_versions f LEFT JOIN members m ON m.id = f.member_id
         WHERE f.site_key = ?1 AND f.version < ?2 ORDER BY f.version DESC LIMIT ?3",
        member_rows::SUMMARY_COLUMNS
    );
    let versions = tx.all(&sql, &[site, &before, &(limit as i64 + 1)], read)?;
    Ok(List::cut(versions, limit, |last| last.version.to_string()))
}

fn read(row: &Row) -> Result<FlowVersion> {
    let by_member = row.get::<Option<String>>("member_id")?.is_some();
    Ok(FlowVersion {
        version: row.get("version")?,
        published_by: by_member.then(|| member_rows::read_summary(row)).transpose()?,
        published_at: row.get("published_at")?,
    })
}

fn require_no_problem(flow: &Value) -> Result<()> {
    let problems = review::findings(flow).problems;
    if problems.is_empty() { Ok(()) } else { Err(refusal(&problems)) }
}

fn refusal(problems: &[FlowProblem]) -> Error {
    let lines = problems.iter().map(|problem| format!("\n- {problem}"));
    Error::new(Kind::Invalid, "invalid_flow", format!("The flow is invalid:{}", lines.collect::<String>()))
}
