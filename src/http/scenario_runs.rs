use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, OptionalJson, Path},
};
use crate::{
    app::App,
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{List, ScenarioId, ScenarioRunId, SiteKey},
    scenarios::{
        attempts,
        results::{ScenarioAttempt, ScenarioRun, ScenarioRunResults, ScenarioStanding},
        running::{self, RunScenarios},
        runs,
    },
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_scenario_runs, run_scenarios))
        .routes(routes!(get_scenario_run))
        .routes(routes!(stop_scenario_run))
        .routes(routes!(list_scenario_attempts))
        .routes(routes!(list_scenario_standings))
}

/// Run a site's scenarios
///
/// Admins only. Runs them on the draft, and waits. The run goes on if the caller hangs up. Refuses with `invalid_flow`.
#[utoipa::path(post, path = "/sites/{key}/scenario-runs", tag = "Scenarios", params(("key" = SiteKey, Path)),
    request_body = Option<RunScenarios>, responses((status = OK, body = ScenarioRunResults)))]
async fn run_scenarios(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    OptionalJson(wanted): OptionalJson<RunScenarios>,
) -> Result<Json<ScenarioRunResults>> {
    if app.flows.is_draining() {
        return Err(Error::shutting_down());
    }
    let waits = wanted.wait != Some(false);
    // In a task from its first write on, so that a caller who hangs up leaves no run that nobody carries out.
    let task = tokio::spawn(async move {
        let (site, server) = (key.clone(), app.lease.server.clone());
        let begin = move |tx: &Tx| running::begin(tx, &admin, &site, &server, wanted);
        let plan = app.db.write(Lock::site(&key), begin).await?;
        let id = plan.id.clone();
        let run = tokio::spawn(plan.carry_out(app.db.clone(), app.flows.clone(), app.closing.clone()));
        if waits {
            run.await.map_err(Error::internal)??;
        }
        app.db.read(move |tx| attempts::results(tx, &key, &id)).await
    });
    task.await.map_err(Error::internal)?.map(Json)
}

/// List the latest runs of a site's scenarios
///
/// Admins only. The last 20, newest first.
#[utoipa::path(get, path = "/sites/{key}/scenario-runs", tag = "Scenarios",
    params(("key" = SiteKey, Path)), responses((status = OK, body = List<ScenarioRun>)))]
async fn list_scenario_runs(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
) -> Result<Json<List<ScenarioRun>>> {
    app.db.read(move |tx| runs::latest(tx, &key)).await.map(List::complete).map(Json)
}

/// Get a run of scenarios, with its results so far
///
/// Admins only. A scenario keeps the results of its last five runs.
#[utoipa::path(get, path = "/sites/{key}/scenario-runs/{id}", tag = "Scenarios",
    params(("key" = SiteKey, Path), ("id" = ScenarioRunId, Path)), responses((status = OK, body = ScenarioRunResults)))]
async fn get_scenario_run(
    State(app): State<App>,
    _: Admin,
    Path((key, id)): Path<(SiteKey, ScenarioRunId)>,
) -> Result<Json<ScenarioRunResults>> {
    app.db.read(move |tx| attempts::results(tx, &key, &id)).await.map(Json)
}

/// Stop a run of scenarios
///
/// Admins only. It keeps the results that it has.
#[utoipa::path(post, path = "/sites/{key}/scenario-runs/{id}/stop", tag = "Scenarios",
    params(("key" = SiteKey, Path), ("id" = ScenarioRunId, Path)), responses((status = OK, body = ScenarioRun)))]
async fn stop_scenario_run(
    State(app): State<App>,
    _: Admin,
    Path((key, id)): Path<(SiteKey, ScenarioRunId)>,
) -> Result<Json<ScenarioRun>> {
    app.db.write(Lock::Nothing, move |tx| runs::stop(tx, &key, &id)).await.map(Json)
}

/// List a run's attempts at one scenario
///
/// Admins only. Each has its conversation, and what came of every expectation.
#[utoipa::path(get, path = "/sites/{key}/scenario-runs/{id}/scenarios/{scenario}", tag = "Scenarios",
    params(("key" = SiteKey, Path), ("id" = ScenarioRunId, Path), ("scenario" = ScenarioId, Path)),
    responses((status = OK, body = List<ScenarioAttempt>)))]
async fn list_scenario_attempts(
    State(app): State<App>,
    _: Admin,
    Path((key, id, scenario)): Path<(SiteKey, ScenarioRunId, ScenarioId)>,
) -> Result<Json<List<ScenarioAttempt>>> {
    app.db.read(move |tx| attempts::of_scenario(tx, &key, &id, &scenario)).await.map(List::complete).map(Json)
}

/// List the latest result of each of a site's scenarios
///
/// Admins only. Oldest scenario first.
#[utoipa::path(get, path = "/sites/{key}/scenario-results", tag = "Scenarios",
    params(("key" = SiteKey, Path)), responses((status = OK, body = List<ScenarioStanding>)))]
async fn list_scenario_standings(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
) -> Result<Json<List<ScenarioStanding>>> {
    app.db.search(move |tx| attempts::standings(tx, &key)).await.map(List::complete).map(Json)
}
