//! What admins should see to. Nothing is stored: each warning is worked out when asked, so it ends with its cause.

use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{auth::Admin, extract::Json};
use crate::{
    app::App,
    db::Tx,
    error::Result,
    protocol::{List, SiteKey},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_warnings))
}

#[derive(serde::Serialize, utoipa::ToSchema)]
struct Warning {
    /// Stable, unlike the message.
    code: &'static str,
    /// Null if it concerns the whole server.
    #[schema(required)]
    site: Option<SiteKey>,
    /// What is wrong, and how to mend it.
    message: String,
}

/// List what needs an admin
///
/// Admins only. A warning is listed for as long as its cause lasts. The console shows each as a banner.
#[utoipa::path(get, path = "/warnings", tag = "Jobs", responses((status = OK, body = List<Warning>)))]
async fn list_warnings(State(app): State<App>, _: Admin) -> Result<Json<List<Warning>>> {
    let warnings = app.db.read(|_: &Tx| Ok(Vec::new())).await?;
    Ok(Json(List::complete(warnings)))
}
