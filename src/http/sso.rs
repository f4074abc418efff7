//! The provider for single sign-on, as admins set it.

use axum::{extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{auth::Admin, extract::Json};
use crate::{
    app::App,
    error::Result,
    sso::{self, NewSsoProvider, SsoProvider},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_sso, set_sso, remove_sso)).routes(routes!(check_sso))
}

#[derive(Serialize, ToSchema)]
struct SsoSettings {
    #[schema(required)]
    provider: Option<SsoProvider>,
    /// To register at the provider.
    redirect_url: String,
}

/// Get the provider for single sign-on
///
/// Admins only.
#[utoipa::path(get, path = "/sso", tag = "Single sign-on", responses((status = OK, body = SsoSettings)))]
async fn get_sso(State(app): State<App>, _: Admin) -> Result<Json<SsoSettings>> {
    let provider = app.db.look_up(sso::provider).await?;
    Ok(Json(SsoSettings { provider, redirect_url: app.sso.redirect_url.clone() }))
}

/// Set the provider for single sign-on
///
/// Admins only. It is saved only if it passes the check. Another issuer or client ID disconnects every member's account,
/// and is refused if no admin could sign in afterwards.
#[utoipa::path(put, path = "/sso", tag = "Single sign-on", responses((status = OK, body = SsoSettings)))]
async fn set_sso(
    State(app): State<App>,
    Admin(admin): Admin,
    Json(new): Json<NewSsoProvider>,
) -> Result<Json<SsoSettings>> {
    let provider = Some(app.sso.set(admin, new).await?);
    Ok(Json(SsoSettings { provider, redirect_url: app.sso.redirect_url.clone() }))
}

/// Turn single sign-on off
///
/// Admins only. It disconnects every member's account, and is refused if no admin could sign in afterwards.
#[utoipa::path(delete, path = "/sso", tag = "Single sign-on", responses((status = NO_CONTENT)))]
async fn remove_sso(State(app): State<App>, Admin(admin): Admin) -> Result<StatusCode> {
    app.sso.remove(admin).await.map(|()| StatusCode::NO_CONTENT)
}

/// Check the provider
///
/// Admins only. It fails if the provider cannot be reached, publishes no keys, or refuses the client.
#[utoipa::path(post, path = "/sso/check", tag = "Single sign-on", responses((status = NO_CONTENT)))]
async fn check_sso(State(app): State<App>, _: Admin) -> Result<StatusCode> {
    app.sso.check().await.map(|()| StatusCode::NO_CONTENT)
}
