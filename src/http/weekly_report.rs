use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path},
    site_settings,
};
use crate::{app::App, error::Result, protocol::SiteKey, reports::weekly::WeeklyReport};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_weekly_report, set_weekly_report))
}

/// Get who is mailed a site's weekly report
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/weekly-report", tag = "Reports",
    params(("key" = SiteKey, Path)), responses((status = OK, body = WeeklyReport)))]
async fn get_weekly_report(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<WeeklyReport>> {
    site_settings::read(&app, key).await
}

/// Set who is mailed a site's weekly report
///
/// Admins only. Whoever has not had the latest one gets it within a minute.
#[utoipa::path(put, path = "/sites/{key}/weekly-report", tag = "Reports",
    params(("key" = SiteKey, Path)), responses((status = OK, body = WeeklyReport)))]
async fn set_weekly_report(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(setting): Json<WeeklyReport>,
) -> Result<Json<WeeklyReport>> {
    site_settings::save(&app, admin, key, setting).await
}
