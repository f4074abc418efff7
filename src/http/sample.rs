use axum::{extract::State, http::StatusCode};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path},
};
use crate::{
    accounts::{Actor, sites},
    app::App,
    error::Result,
    protocol::SiteKey,
    sample::{self, SampleHistory},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_sample_history, remove_sample_history))
}

/// See whether a site has the demo's sample history
#[utoipa::path(get, path = "/sites/{key}/sample-history", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SampleHistory)))]
async fn get_sample_history(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
) -> Result<Json<SampleHistory>> {
    app.db.read(move |tx| sample::describe(tx, &sites::get_for(tx, &actor.member, &key)?.key)).await.map(Json)
}

/// Remove the demo's sample history
///
/// Admins only. Real conversations stay.
#[utoipa::path(delete, path = "/sites/{key}/sample-history", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = NO_CONTENT)))]
async fn remove_sample_history(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
) -> Result<StatusCode> {
    sample::remove(&app.db, admin, key).await.map(|()| StatusCode::NO_CONTENT)
}
