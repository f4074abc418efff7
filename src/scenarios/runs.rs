//! Runs of scenarios, as they are stored.

use super::results::{ScenarioProgress, ScenarioRun, ScenarioRunStatus as Status};
use crate::{
    accounts::sites,
    broker::Audience,
    db::{Json, Param, Row, Tx},
    error::{Error, Kind, Result},
    flows::versions,
    jobs::lease,
    protocol::{Edition, ScenarioRunId, ServerId, SiteKey, Subject, Timestamp},
};

const RUNNING_PER_SITE: usize = 3;
const LISTED: usize = 20;

pub struct Outline {
    pub of_all: bool,
    pub draft: Edition,
    pub live: Option<i64>,
    pub total: usize,
}

/// Under the site's lock.
pub(super) fn insert(tx: &Tx, site: &SiteKey, server: &ServerId, outline: Outline) -> Result<ScenarioRunId> {
    let running = format!("site_key = ?1 AND ended_at IS NULL AND server_id IN ({})", lease::HOLDERS);
    let sql = format!("SELECT COUNT(*) AS n FROM scenario_runs WHERE {running}");
    if tx.one(&sql, &[site], |row| row.get::<i64>("n"))? >= RUNNING_PER_SITE as i64 {
        let message =
            format!("The site's scenarios are being run {RUNNING_PER_SITE} times already. Wait, or stop one run.");
        return Err(Error::new(Kind::Conflict, "scenarios_running", message));
    }
    let sql = format!(
        "DELETE FROM scenario_runs WHERE site_key = ?1 AND NOT ({running})
         AND id NOT IN (SELECT id FROM scenario_runs WHERE site_key = ?1 ORDER BY id DESC LIMIT {LISTED})
         AND NOT EXISTS (SELECT 1 FROM scenario_attempts WHERE scenario_run_id = scenario_runs.id)"
    );
    tx.execute(&sql, &[site])?;
    let (id, Outline { of_all, draft, live, total }) = (ScenarioRunId::generate(), outline);
    tx.execute(
        "INSERT INTO scenario_runs (id, site_key, server_id, status, of_all, draft_revision, live_version, total, progress,
                                    created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        &[
            &id,
            site,
            server,
            &Json(Status::Running),
            &of_all,
            &draft.number(),
            &live,
            &(total as i64),
            &Json(ScenarioProgress::default()),
            &Timestamp::now(),
        ],
    )?;
    announce(tx, site);
    Ok(id)
}

/// False if the run has ended, after which the attempt that was under way still counts.
pub(super) fn advance(tx: &Tx, site: &SiteKey, id: &ScenarioRunId, progress: &ScenarioProgress) -> Result<bool> {
    announce(tx, site);
    let sql = "UPDATE scenario_runs SET progress = ?2 WHERE id = ?1 RETURNING ended_at";
    Ok(tx.optional(sql, &[id, &Json(progress)], |row| row.get::<Option<Timestamp>>("ended_at"))? == Some(None))
}

/// The first end stays.
pub(super) fn end(tx: &Tx, site: &SiteKey, id: &ScenarioRunId, status: Status, error: Option<&str>) -> Result<()> {
    announce(tx, site);
    tx.execute(
        "UPDATE scenario_runs SET status = ?2, error = ?3, ended_at = ?4 WHERE id = ?1 AND ended_at IS NULL",
        &[id, &Json(status), &error, &Timestamp::now()],
    )
}

/// Its server learns of it when the attempt under way ends.
pub fn stop(tx: &Tx, site: &SiteKey, id: &ScenarioRunId) -> Result<ScenarioRun> {
    if get(tx, site, id)?.status == Status::Running {
        end(tx, site, id, Status::Stopped, None)?;
    }
    get(tx, site, id)
}

fn announce(tx: &Tx, site: &SiteKey) {
    tx.announce(Audience::admins(site), Subject::Scenarios, None);
}

pub fn get(tx: &Tx, site: &SiteKey, id: &ScenarioRunId) -> Result<ScenarioRun> {
    select(tx, site, "AND id = ?2", &[site, id])?.pop().ok_or_else(|| Error::not_found("run of scenarios"))
}

/// Newest first.
pub fn latest(tx: &Tx, site: &SiteKey) -> Result<Vec<ScenarioRun>> {
    select(tx, site, &format!("ORDER BY id DESC LIMIT {LISTED}"), &[site])
}

fn select(tx: &Tx, site: &SiteKey, rest: &str, params: &[&dyn Param]) -> Result<Vec<ScenarioRun>> {
    let revision = versions::draft_revision(tx, &sites::get(tx, site)?.key)?;
    let sql = format!(
        "SELECT id, status, error, of_all, draft_revision, live_version, total, progress, created_at, ended_at,
             CASE WHEN server_id IN ({}) THEN server_id END AS living_server,
             (SELECT MAX(updated_at) FROM scenarios WHERE site_key = ?1) AS changed_at
         FROM scenario_runs WHERE site_key = ?1 {rest}",
        lease::HOLDERS
    );
    tx.all(&sql, params, |row| read(row, revision))
}

fn read(row: &Row, current_revision: i64) -> Result<ScenarioRun> {
    // A server that died could not say so.
    let status = match (row.json("status")?, row.get::<Option<String>>("living_server")?) {
        (Status::Running, None) => Status::Interrupted,
        (status, _) => status,
    };
    let (progress, created_at): (ScenarioProgress, Timestamp) = (row.json("progress")?, row.get("created_at")?);
    let draft_revision = row.get("draft_revision")?;
    Ok(ScenarioRun {
        id: row.get("id")?,
        status,
        error: row.get("error")?,
        passed: status == Status::Done && progress.failed == 0,
        of_all: row.get("of_all")?,
        draft_revision,
        live_version: row.get("live_version")?,
        outdated: draft_revision != current_revision || row.get::<Option<Timestamp>>("changed_at")? > Some(created_at),
        total: row.get::<i64>("total")? as u32,
        progress,
        created_at,
        ended_at: row.get("ended_at")?,
    })
}
