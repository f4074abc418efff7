//! Who is asking: a bearer token, or the console's session cookie.

use axum::{
    extract::{FromRequestParts, MatchedPath},
    http::{HeaderMap, header, request::Parts},
};
use axum_extra::extract::CookieJar;

use super::scopes;
use crate::{
    accounts::{
        Actor,
        credentials::{Credential, Myself},
    },
    app::App,
    error::{Error, Kind, Result},
    protocol::Role,
};

/// Another origin can make a browser send the cookie, but not this header: the API grants no CORS.
const CONSOLE_HEADER: &str = "x-pagehand-console";

pub fn is_secure(app: &App) -> bool {
    app.public_url.starts_with("https:")
}

/// The prefix keeps sibling subdomains, such as the site itself, from planting a cookie of their own.
pub fn cookie_name(app: &App) -> &'static str {
    if is_secure(app) { "__Host-pagehand_session" } else { "pagehand_session" }
}

impl FromRequestParts<App> for Credential {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        if let Some(token) = bearer_token(&parts.headers) {
            return Ok(Self::Token(token.to_owned()));
        }
        let session = session(app, &parts.headers).ok_or_else(|| {
            Error::new(Kind::Unauthenticated, "unauthenticated", "Sign in, or send Authorization: Bearer TOKEN.")
        })?;
        if !parts.method.is_safe() {
            FromConsole::from_request_parts(parts, app).await?;
        }
        Ok(Self::Session(session))
    }
}

pub fn session(app: &App, headers: &HeaderMap) -> Option<String> {
    CookieJar::from_headers(headers).get(cookie_name(app)).map(|cookie| cookie.value().to_owned())
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// Every route that knows who is asking comes through here, and so has its scope checked.
impl FromRequestParts<App> for Actor {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let credential = Credential::from_request_parts(parts, app).await?;
        let needed = scopes::needed(&parts.method, parts.extensions.get().map_or("", MatchedPath::as_str));
        let (actor, access) = app.identities.of(&app.db, credential.clone()).await?;
        app.uses.note(&app.db, credential).await;
        access.require(needed).map(|()| actor)
    }
}

/// The one other way in, which needs the scope `all`. Unless a route takes an [`Actor`] as well, it is open to a member
/// who has yet to set up a required second factor.
impl FromRequestParts<App> for Myself {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let credential = Credential::from_request_parts(parts, app).await?;
        let me = app.db.look_up(move |tx| Self::of(tx, credential)).await?;
        app.uses.note(&app.db, me.credential.clone()).await;
        Ok(me)
    }
}

pub struct Admin(pub Actor);

impl FromRequestParts<App> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let actor = Actor::from_request_parts(parts, app).await?;
        match actor.member.role {
            Role::Admin => Ok(Self(actor)),
            Role::Member => Err(Error::new(Kind::Forbidden, "admins_only", "Only an admin may do this.")),
        }
    }
}

/// A request that no other site can have forged.
pub struct FromConsole;

impl FromRequestParts<App> for FromConsole {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        match parts.headers.contains_key(CONSOLE_HEADER) {
            true => Ok(Self),
            false => Err(Error::new(Kind::Forbidden, "csrf", "This request needs the header X-Pagehand-Console: 1.")),
        }
    }
}
