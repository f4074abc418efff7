//! Attempts and their traces, as they are stored. They quote their scenario, so they are deleted with it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    results::{
        LatestScenarioOutcome, ScenarioAttempt, ScenarioOutcome, ScenarioResult, ScenarioRunResults, ScenarioStanding,
    },
    runs, store,
};
use crate::{
    accounts::sites,
    db::{Json, Tx},
    error::Result,
    flows::versions,
    protocol::{Member, Role, RunId, ScenarioId, ScenarioRunId, SiteKey, Timestamp, Trace},
};

/// A scenario keeps its attempts of this many runs.
const RUNS_KEPT: usize = 5;

/// Stores nothing if the scenario has been deleted.
pub(super) fn insert(
    tx: &Tx,
    run: &ScenarioRunId,
    scenario: &ScenarioId,
    attempt: &ScenarioAttempt,
    traces: &[Trace],
) -> Result<()> {
    // Updating the row locks it, so a deletion either came first or takes this along.
    if tx.count_changes("UPDATE scenarios SET name = name WHERE id = ?1", &[scenario])? == 0 {
        return Ok(());
    }
    let id = uuid::Uuid::now_v7().simple().to_string();
    tx.execute(
        "INSERT INTO scenario_attempts (id, scenario_run_id, scenario_id, is_live, number, outcome, attempt)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        &[&id, run, scenario, &attempt.is_live, &i64::from(attempt.number), &Json(attempt.outcome()), &Json(attempt)],
    )?;
    for trace in traces {
        let sql = "INSERT INTO scenario_traces (run_id, attempt_id, trace) VALUES (?1, ?2, ?3)";
        tx.execute(sql, &[&trace.run.id, &id, &Json(trace)])?;
    }
    let sql = format!(
        "DELETE FROM scenario_attempts WHERE scenario_id = ?1 AND scenario_run_id < ?2 AND scenario_run_id NOT IN (
             SELECT DISTINCT scenario_run_id FROM scenario_attempts WHERE scenario_id = ?1
             ORDER BY scenario_run_id DESC LIMIT {RUNS_KEPT})"
    );
    tx.execute(&sql, &[scenario, run])
}

pub fn results(tx: &Tx, site: &SiteKey, id: &ScenarioRunId) -> Result<ScenarioRunResults> {
    let run = runs::get(tx, site, id)?;
    let sql =
        "SELECT s.id, s.name, a.is_live, a.outcome FROM scenario_attempts a JOIN scenarios s ON s.id = a.scenario_id
               WHERE a.scenario_run_id = ?1 ORDER BY s.id, a.is_live, a.number";
    let rows =
        tx.all(sql, &[id], |row| Ok((row.get("id")?, row.get("name")?, row.get("is_live")?, row.json("outcome")?)))?;
    let mut items = Vec::<ScenarioResult>::new();
    for (scenario, name, is_live, outcome) in rows {
        match (items.last_mut().filter(|last| last.scenario == scenario), is_live) {
            (None, false) => items.push(ScenarioResult { scenario, name, draft: outcome, live: None }),
            (Some(last), false) => last.draft = last.draft.clone().and(outcome),
            (Some(last), true) => {
                last.live = last.live.take().into_iter().chain([outcome]).reduce(ScenarioOutcome::and)
            }
            // The draft's attempt is still under way.
            (None, true) => {}
        }
    }
    Ok(ScenarioRunResults { run, items })
}

/// The draft's first, each in the order of their numbers.
pub fn of_scenario(
    tx: &Tx,
    site: &SiteKey,
    run: &ScenarioRunId,
    scenario: &ScenarioId,
) -> Result<Vec<ScenarioAttempt>> {
    let (run, scenario) = (runs::get(tx, site, run)?.id, store::get(tx, site, scenario)?.id);
    let sql = "SELECT attempt FROM scenario_attempts WHERE scenario_run_id = ?1 AND scenario_id = ?2 ORDER BY is_live, number";
    tx.all(sql, &[&run, &scenario], |row| row.json("attempt"))
}

/// Of all the site's scenarios, oldest first.
pub fn standings(tx: &Tx, site: &SiteKey) -> Result<Vec<ScenarioStanding>> {
    let revision = versions::draft_revision(tx, &sites::get(tx, site)?.key)?;
    let sql = "SELECT s.id, s.updated_at, r.id AS run_id, r.draft_revision, r.created_at, a.outcome FROM scenarios s
               JOIN scenario_attempts a ON a.scenario_id = s.id AND a.is_live = 0 AND a.scenario_run_id = (
                   SELECT MAX(scenario_run_id) FROM scenario_attempts WHERE scenario_id = s.id AND is_live = 0)
               JOIN scenario_runs r ON r.id = a.scenario_run_id
               WHERE s.site_key = ?1 ORDER BY a.number";
    let attempts = tx.all(sql, &[site], |row| {
        let at: Timestamp = row.get("created_at")?;
        let outdated = row.get::<i64>("draft_revision")? != revision || row.get::<Timestamp>("updated_at")? > at;
        let latest =
            LatestScenarioOutcome { scenario_run: row.get("run_id")?, at, outdated, outcome: row.json("outcome")? };
        Ok((row.get::<ScenarioId>("id")?, latest))
    })?;
    let mut latest = BTreeMap::<_, LatestScenarioOutcome>::new();
    for (scenario, mut attempt) in attempts {
        if let Some(earlier) = latest.remove(&scenario) {
            attempt.outcome = earlier.outcome.and(attempt.outcome);
        }
        latest.insert(scenario, attempt);
    }
    let sql = "SELECT id, name, conversation_id FROM scenarios WHERE site_key = ?1 ORDER BY id";
    let all = tx.all(sql, &[site], |row| Ok((row.get("id")?, row.get("name")?, row.get("conversation_id")?)))?;
    let stand =
        |(scenario, name, copy_of)| ScenarioStanding { latest: latest.remove(&scenario), scenario, name, copy_of };
    Ok(all.into_iter().map(stand).collect())
}

/// The trace of a run that played a scenario. Only admins may see one.
pub fn trace(tx: &Tx, member: &Member, id: &RunId) -> Result<Option<Value>> {
    let sql = "SELECT trace FROM scenario_traces WHERE run_id = ?1";
    let trace: Option<Value> = tx.optional(sql, &[id], |row| row.json("trace"))?;
    let Some(trace) = trace.filter(|_| member.role == Role::Admin) else { return Ok(None) };
    sites::get(tx, &trace["site"].as_str().unwrap_or_default().into()).map(|_| Some(trace))
}
