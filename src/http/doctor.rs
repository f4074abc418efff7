use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path},
};
use crate::{
    accounts::sites,
    app::App,
    doctor::{self, Finding, FunctionsReport},
    error::Result,
    protocol::{List, SiteKey},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(report_functions)).routes(routes!(list_findings))
}

/// List a site's functions, with their recent calls
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/functions", tag = "Policies",
    params(("key" = SiteKey, Path)), responses((status = OK, body = FunctionsReport)))]
async fn report_functions(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<FunctionsReport>> {
    app.db.read(move |tx| doctor::report(tx, &sites::get(tx, &key)?.key)).await.map(Json)
}

/// List the likely mistakes in a site's functions and flow
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/findings", tag = "Policies",
    params(("key" = SiteKey, Path)), responses((status = OK, body = List<Finding>)))]
async fn list_findings(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<List<Finding>>> {
    app.db.read(move |tx| doctor::examine(tx, &key)).await.map(List::complete).map(Json)
}
