//! What a site's models have cost, and its budget.

use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path},
    site_settings::{read, save},
};
use crate::{
    accounts::sites,
    app::App,
    error::Result,
    protocol::SiteKey,
    spending::budget::{self, Budget, MonthlySpending},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_spending)).routes(routes!(get_budget, set_budget))
}

/// Get what a site has spent this month
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/spending", tag = "Models",
    params(("key" = SiteKey, Path)), responses((status = OK, body = MonthlySpending)))]
async fn get_spending(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<MonthlySpending>> {
    app.db.read(move |tx| budget::this_month(tx, &sites::get(tx, &key)?.key)).await.map(Json)
}

/// Get a site's budget
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/budget", tag = "Models",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Budget)))]
async fn get_budget(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<Budget>> {
    read(&app, key).await
}

/// Set a site's budget
///
/// Admins only. Once it is spent, no model is asked for the site until the month ends, and its chats go to the team.
#[utoipa::path(put, path = "/sites/{key}/budget", tag = "Models",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Budget)))]
async fn set_budget(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(budget): Json<Budget>,
) -> Result<Json<Budget>> {
    save(&app, admin, key, budget).await
}
