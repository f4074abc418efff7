//! A site's hours, mail, wording, regions and the hosts of its live views.

use std::collections::BTreeMap;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path},
};
use crate::{
    accounts::{
        Actor, availability,
        sites::{self, Setting},
    },
    app::App,
    db::{Lock, Tx},
    deliveries::mail::replies::SiteMail,
    error::{Error, Result},
    languages::{self, Wording},
    pages::{Regions, ViewHosts},
    protocol::{Availability, Hours, SiteKey},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_hours, set_hours))
        .routes(routes!(get_site_mail, set_site_mail))
        .routes(routes!(get_wording, set_wording))
        .routes(routes!(get_regions, set_regions))
        .routes(routes!(get_view_hosts, set_view_hosts))
        .routes(routes!(list_languages))
}

pub(super) async fn read<T: Setting>(app: &App, key: SiteKey) -> Result<Json<T>> {
    app.db.read(move |tx| sites::setting(tx, &sites::get(tx, &key)?.key)).await.map(Json)
}

pub(super) async fn save<T: Setting>(app: &App, by: Actor, key: SiteKey, setting: T) -> Result<Json<T>> {
    app.db.write(Lock::site(&key), move |tx| sites::set(tx, &by, &key, &setting).map(|()| Json(setting))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewHours {
    /// Null for a team that keeps no hours.
    hours: Option<Hours>,
}

#[derive(Serialize, ToSchema)]
struct SiteHours {
    #[schema(required)]
    hours: Option<Hours>,
    now: Availability,
}

/// Get a site's hours
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/hours", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteHours)))]
async fn get_hours(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<SiteHours>> {
    let Json(hours) = read(&app, key.clone()).await?;
    app.db.read(move |tx: &Tx| Ok(Json(SiteHours { hours, now: availability::of_site(tx, &key)? }))).await
}

/// Set a site's hours
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/hours", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteHours)))]
async fn set_hours(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(NewHours { hours }): Json<NewHours>,
) -> Result<Json<SiteHours>> {
    save(&app, admin.clone(), key.clone(), hours).await?;
    get_hours(State(app), Admin(admin), Path(key)).await
}

/// Get how a site mails its visitors
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/mail", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteMail)))]
async fn get_site_mail(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<SiteMail>> {
    read(&app, key).await
}

/// Set how a site mails its visitors
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/mail", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SiteMail)))]
async fn set_site_mail(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(mail): Json<SiteMail>,
) -> Result<Json<SiteMail>> {
    save(&app, admin, key, mail).await
}

/// Get a site's own words
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/wording", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Wording)))]
async fn get_wording(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<Wording>> {
    read(&app, key).await
}

/// Set a site's own words
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/wording", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Wording)))]
async fn set_wording(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(wording): Json<Wording>,
) -> Result<Json<Wording>> {
    save(&app, admin, key, wording).await
}

/// Get a site's private and confirmed regions
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/regions", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Regions)))]
async fn get_regions(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<Regions>> {
    read(&app, key).await
}

/// Set a site's private and confirmed regions
///
/// Admins only. It replaces both lists.
#[utoipa::path(put, path = "/sites/{key}/regions", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Regions)))]
async fn set_regions(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(regions): Json<Regions>,
) -> Result<Json<Regions>> {
    save(&app, admin, key, regions).await
}

/// Get the hosts that a site's live views may load from
#[utoipa::path(get, path = "/sites/{key}/live-view", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = ViewHosts)))]
async fn get_view_hosts(State(app): State<App>, actor: Actor, Path(key): Path<SiteKey>) -> Result<Json<ViewHosts>> {
    if !actor.member.has_site(&key) {
        return Err(Error::not_found("site"));
    }
    read(&app, key).await
}

/// Set the hosts that a site's live views may load from
///
/// Admins only. The site's own origins need not be listed, unless they have a `*`.
#[utoipa::path(put, path = "/sites/{key}/live-view", tag = "Sites",
    params(("key" = SiteKey, Path)), responses((status = OK, body = ViewHosts)))]
async fn set_view_hosts(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(hosts): Json<ViewHosts>,
) -> Result<Json<ViewHosts>> {
    save(&app, admin, key, hosts).await
}

/// List the built-in strings
///
/// Admins only. By language tag and key.
#[utoipa::path(get, path = "/languages", tag = "Sites",
    responses((status = OK, body = BTreeMap<String, BTreeMap<String, String>>)))]
async fn list_languages(_: Admin) -> Json<&'static BTreeMap<&'static str, languages::Strings>> {
    Json(&languages::BUILT_IN)
}
