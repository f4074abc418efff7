//! A site's assigning in turn, and its resolving of idle conversations.

use axum::extract::State;
use serde_json::Value;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    edits::{Edit, edit_setting},
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
    site_settings,
};
use crate::{
    app::App,
    assignment::{self, MemberLoad, SiteAssignment},
    broker::{Notice, Topic},
    error::Result,
    protocol::{List, SiteKey},
    resolving::SiteResolving,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_site_assignment, set_site_assignment))
        .routes(routes!(edit_site_assignment))
        .routes(routes!(list_member_loads))
        .routes(routes!(get_site_resolving, set_site_resolving))
        .routes(routes!(edit_site_resolving))
}

/// Has the jobs act on a saved setting now, and not at their next look.
fn put_in_force<T>(app: &App, saved: Result<T>) -> Result<T> {
    saved.inspect(|_| app.broker.publish(&Topic::Sites, Notice::Changed))
}

/// Get whether a site assigns in turn
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/assignment", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteAssignment)))]
async fn get_site_assignment(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
) -> Result<Json<SiteAssignment>> {
    site_settings::read(&app, key).await
}

/// Set whether a site assigns in turn
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/assignment", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteAssignment)))]
async fn set_site_assignment(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(assignment): Json<SiteAssignment>,
) -> Result<Json<SiteAssignment>> {
    put_in_force(&app, site_settings::save(&app, admin, key, assignment).await)
}

/// Edit whether a site assigns in turn
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/assignment/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = SiteAssignment)))]
async fn edit_site_assignment(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    put_in_force(&app, edit_setting::<SiteAssignment>(once, admin, key, edit).await)
}

/// List the loads of a site's members
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/assignment/members", tag = "Sites",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<MemberLoad>)))]
async fn list_member_loads(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<MemberLoad>>> {
    let loads = app.db.read(move |tx| assignment::loads(tx, &key)).await?;
    paging.cut(loads, |load: &MemberLoad| load.member.id.to_string()).map(Json)
}

/// Get when a site's idle conversations are resolved
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/resolving", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteResolving)))]
async fn get_site_resolving(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<SiteResolving>> {
    site_settings::read(&app, key).await
}

/// Set when a site's idle conversations are resolved
///
/// Admins only. It applies to those that are idle already, too.
#[utoipa::path(put, path = "/sites/{key}/resolving", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteResolving)))]
async fn set_site_resolving(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(resolving): Json<SiteResolving>,
) -> Result<Json<SiteResolving>> {
    put_in_force(&app, site_settings::save(&app, admin, key, resolving).await)
}

/// Edit when a site's idle conversations are resolved
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/resolving/edits", tag = "Sites",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = SiteResolving)))]
async fn edit_site_resolving(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(edit): Json<Edit>,
) -> Result<Json<Value>> {
    put_in_force(&app, edit_setting::<SiteResolving>(once, admin, key, edit).await)
}
