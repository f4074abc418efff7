use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Paging, Query},
};
use crate::{
    accounts::admin_log::{self, AdminEvent},
    app::App,
    error::Result,
    protocol::List,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_admin_events))
}

/// Read the admin log
///
/// Admins only. Newest first.
#[utoipa::path(get, path = "/admin-log", tag = "Admin log", params(Paging), responses((status = OK, body = List<AdminEvent>)))]
async fn list_admin_events(
    State(app): State<App>,
    _: Admin,
    Query(paging): Query<Paging>,
) -> Result<Json<List<AdminEvent>>> {
    let limit = paging.limit()?;
    app.db.read(move |tx| admin_log::list(tx, paging.cursor, limit)).await.map(Json)
}
