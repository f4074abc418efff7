use axum::{extract::State, http::StatusCode};
use serde_json::Value;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    edits::Edit,
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
};
use crate::{
    accounts::Actor,
    app::App,
    db::{Lock, Tx},
    error::Result,
    protocol::{List, Scenario, ScenarioContent, ScenarioId, SiteKey},
    scenarios,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_scenarios, create_scenario))
        .routes(routes!(get_scenario, replace_scenario, delete_scenario))
        .routes(routes!(edit_scenario))
}

/// List a site's scenarios
///
/// Admins only. Oldest first.
#[utoipa::path(get, path = "/sites/{key}/scenarios", tag = "Scenarios",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<Scenario>)))]
async fn list_scenarios(
    State(app): State<App>,
    _admin: Admin,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Scenario>>> {
    let limit = paging.limit()?;
    app.db.search(move |tx| scenarios::list(tx, &key, paging.cursor, limit)).await.map(Json)
}

/// Save a scenario
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/scenarios", tag = "Scenarios",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = Scenario)))]
async fn create_scenario(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(content): Json<ScenarioContent>,
) -> Result<Json<Scenario>> {
    let (lock, site) = (Lock::site(&key), key.clone());
    let create = move |tx: &Tx, admin: &Actor, content| Ok(scenarios::create(tx, Some(admin), &key, content)?.id);
    read_saved(&app, site, once.write(lock, admin, content, create).await?).await
}

/// Read a scenario
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/scenarios/{id}", tag = "Scenarios",
    params(("key" = SiteKey, Path), ("id" = ScenarioId, Path)), responses((status = OK, body = Scenario)))]
async fn get_scenario(
    State(app): State<App>,
    _admin: Admin,
    Path((key, id)): Path<(SiteKey, ScenarioId)>,
) -> Result<Json<Scenario>> {
    app.db.read(move |tx| scenarios::get(tx, &key, &id)).await.map(Json)
}

/// Replace a scenario
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/scenarios/{id}", tag = "Scenarios",
    params(("key" = SiteKey, Path), ("id" = ScenarioId, Path)), responses((status = OK, body = Scenario)))]
async fn replace_scenario(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, ScenarioId)>,
    Json(content): Json<ScenarioContent>,
) -> Result<Json<Scenario>> {
    app.db.write(Lock::site(&key), move |tx| scenarios::update(tx, &admin, &key, &id, content)).await.map(Json)
}

/// Edit a scenario
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/scenarios/{id}/edits", tag = "Scenarios",
    params(("key" = SiteKey, Path), ("id" = ScenarioId, Path), IdempotencyKey), responses((status = OK, body = Scenario)))]
async fn edit_scenario(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, ScenarioId)>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Scenario>> {
    let (lock, site) = (Lock::site(&key), key.clone());
    let write = move |tx: &Tx, admin: &Actor, edit: Edit| {
        let content = edit.apply(&scenarios::get(tx, &key, &id)?.content())?;
        scenarios::update(tx, admin, &key, &id, content).map(|_| id)
    };
    read_saved(&app, site, once.write(lock, admin, edit, write).await?).await
}

/// Delete a scenario
///
/// Admins only. Its results go with it.
#[utoipa::path(delete, path = "/sites/{key}/scenarios/{id}", tag = "Scenarios",
    params(("key" = SiteKey, Path), ("id" = ScenarioId, Path)), responses((status = NO_CONTENT)))]
async fn delete_scenario(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, ScenarioId)>,
) -> Result<StatusCode> {
    app.db.write(Lock::site(&key), move |tx| scenarios::delete(tx, Some(&admin), &key, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A receipt keeps only the id, since no erasure would reach a copy of the scenario there.
async fn read_saved(app: &App, site: SiteKey, Json(id): Json<Value>) -> Result<Json<Scenario>> {
    app.db.read(move |tx| scenarios::get(tx, &site, &id.as_str().unwrap_or_default().into())).await.map(Json)
}
