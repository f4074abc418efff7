//! Signing in through the provider, and connecting an account there.

use axum::{extract::State, http::StatusCode, response::AppendHeaders};
use axum_extra::extract::CookieJar;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::{self, FromConsole},
    extract::{ClientAddress, Json, Path},
    signing_in::{Entrance, Session, SetCookie, SignedIn, set_cookie, sign_in},
    totp::require_any_password,
};
use crate::{
    accounts::{
        Actor,
        credentials::{self, Credential, Myself},
        sso_accounts,
    },
    app::App,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    protocol::{Member, MemberId, Scope, SignInWay},
    sso::{self, ATTEMPT_LIFETIME, Attempt},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_sso_offer, sign_in_by_sso))
        .routes(routes!(begin_sso))
        .routes(routes!(get_sso_account, connect_sso_account))
        .routes(routes!(begin_connecting_sso_account))
        .routes(routes!(disconnect_sso_account))
}

#[derive(Serialize, ToSchema)]
struct SsoOffer {
    /// The provider's. Null if there is none.
    #[schema(required)]
    name: Option<String>,
}

/// Is there single sign-on?
#[utoipa::path(get, path = "/session/sso", tag = "Single sign-on", security(()),
    responses((status = OK, body = SsoOffer)))]
async fn get_sso_offer(State(app): State<App>) -> Result<Json<SsoOffer>> {
    Ok(Json(SsoOffer { name: app.db.look_up(sso::provider).await?.map(|provider| provider.name) }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SsoBeginning {
    /// Makes the provider ask, even if someone is signed in there.
    #[serde(default)]
    choose_account: bool,
}

#[derive(Serialize, ToSchema)]
struct SsoDeparture {
    /// Open it in this browser. The provider sends it back to `/sso`, with a `state` and a `code`.
    url: String,
}

type Departure = (AppendHeaders<[SetCookie; 1]>, Json<SsoDeparture>);

/// Begin to sign in through the provider
///
/// It sets a cookie, without which the sign-in cannot be finished. That must happen within 15 minutes.
#[utoipa::path(post, path = "/session/sso/begin", tag = "Single sign-on", security(()),
    responses((status = OK, body = SsoDeparture)))]
async fn begin_sso(
    State(app): State<App>,
    _: FromConsole,
    ClientAddress(address): ClientAddress,
    cookies: CookieJar,
    Json(SsoBeginning { choose_account }): Json<SsoBeginning>,
) -> Result<Departure> {
    app.shares.sign_ins.by_address.check(&address)?;
    depart(&app, Attempt::new(browser(&app, &cookies), None), choose_account).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SsoSignIn {
    state: String,
    /// The `code` that the provider sent.
    authorization_code: String,
    /// The secret of an invitation link, to accept it with this account.
    invitation: Option<String>,
    /// From the member's second factor. After `code_required` or `wrong_code`, repeat the request with it.
    code: Option<String>,
}

/// Finish signing in through the provider
#[utoipa::path(post, path = "/session/sso", tag = "Single sign-on", security(()),
    responses((status = OK, body = Session)))]
async fn sign_in_by_sso(
    State(app): State<App>,
    _: FromConsole,
    entrance: Entrance,
    cookies: CookieJar,
    Json(SsoSignIn { state, authorization_code, invitation, code }): Json<SsoSignIn>,
) -> Result<SignedIn> {
    app.shares.sign_ins.by_address.check(&entrance.address)?;
    let attempt = Attempt { browser: browser(&app, &cookies).unwrap_or_default(), state, session: None };
    let account = app.sso.identify(&attempt, authorization_code).await?;
    let who = move |tx: &Tx| match &invitation {
        Some(link) => sso_accounts::invited_member(tx, link),
        None => sso_accounts::member(tx, &account),
    };
    let redeem = move |tx: &Tx, member: &Member| {
        let account = attempt.take(tx)?;
        match member.has_sso {
            true => Ok(()),
            false => sso_accounts::connect(tx, &Actor { member: member.clone(), token: None }, &account),
        }
    };
    sign_in(&app, entrance, SignInWay::Sso, code, who, redeem).await
}

#[derive(Serialize, ToSchema)]
struct OwnSsoAccount {
    connected: bool,
    /// The address that it had when it was connected.
    #[schema(required)]
    email: Option<String>,
}

/// Get my account at the provider
#[utoipa::path(get, path = "/session/sso-account", tag = "Single sign-on",
    responses((status = OK, body = OwnSsoAccount)))]
async fn get_sso_account(State(app): State<App>, Actor { member, .. }: Actor) -> Result<Json<OwnSsoAccount>> {
    let email = app.db.look_up(move |tx| sso_accounts::email(tx, &member.id)).await?;
    Ok(Json(OwnSsoAccount { connected: member.has_sso, email }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SsoConnecting {
    /// Mine. A member who has none must have signed in just now.
    password: Option<String>,
}

/// Begin to connect my account at the provider
///
/// It takes a session, and no token.
#[utoipa::path(post, path = "/session/sso-account/begin", tag = "Single sign-on",
    responses((status = OK, body = SsoDeparture)))]
async fn begin_connecting_sso_account(
    State(app): State<App>,
    _: Actor,
    me: Myself,
    ClientAddress(address): ClientAddress,
    cookies: CookieJar,
    Json(SsoConnecting { password }): Json<SsoConnecting>,
) -> Result<Departure> {
    let session = session_of(&me.credential)?;
    require_any_password(&app, address, &me, password).await?;
    if !me.actor.member.has_password && !me.is_fresh() {
        let message = "Sign out and in again, and then connect your account within 10 minutes.";
        return Err(Error::new(Kind::Forbidden, "stale_session", message));
    }
    app.shares.sign_ins.by_address.check(&address)?;
    depart(&app, Attempt::new(browser(&app, &cookies), Some(session)), true).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SsoAnswer {
    state: String,
    /// The `code` that the provider sent.
    authorization_code: String,
}

/// Finish connecting my account at the provider
///
/// It takes the session that began. The account's address does not matter.
#[utoipa::path(put, path = "/session/sso-account", tag = "Single sign-on", responses((status = NO_CONTENT)))]
async fn connect_sso_account(
    State(app): State<App>,
    _: Actor,
    credential: Credential,
    ClientAddress(address): ClientAddress,
    cookies: CookieJar,
    Json(SsoAnswer { state, authorization_code }): Json<SsoAnswer>,
) -> Result<StatusCode> {
    let session = Some(session_of(&credential)?);
    app.shares.sign_ins.by_address.check(&address)?;
    let attempt = Attempt { browser: browser(&app, &cookies).unwrap_or_default(), state, session };
    app.sso.identify(&attempt, authorization_code).await?;
    // A new password may have ended the session while the provider was asked.
    let connect = move |tx: &Tx| {
        sso_accounts::connect(tx, &credentials::authenticate(tx, &credential, Scope::All)?, &attempt.take(tx)?)
    };
    app.db.write(Lock::Team, connect).await.map(|()| StatusCode::NO_CONTENT)
}

/// Disconnect a member's account at the provider
///
/// Your own, if you have a password. An admin may disconnect anyone else's, which ends their sessions and tokens.
#[utoipa::path(delete, path = "/members/{id}/sso-account", tag = "Single sign-on",
    params(("id" = MemberId, Path)), responses((status = NO_CONTENT)))]
async fn disconnect_sso_account(State(app): State<App>, actor: Actor, Path(id): Path<MemberId>) -> Result<StatusCode> {
    app.db.write(Lock::Team, move |tx| sso_accounts::disconnect(tx, &actor, &id)).await.map(|()| StatusCode::NO_CONTENT)
}

async fn depart(app: &App, attempt: Attempt, choose_account: bool) -> Result<Departure> {
    let cookie = set_cookie(app, cookie_name(app), &attempt.browser, ATTEMPT_LIFETIME);
    Ok((AppendHeaders([cookie]), Json(SsoDeparture { url: app.sso.begin(attempt, choose_account).await? })))
}

/// Only a value that this server could have made, since it is written back into a header.
fn browser(app: &App, cookies: &CookieJar) -> Option<String> {
    let value = cookies.get(cookie_name(app))?.value();
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    (is_plain && (32..=64).contains(&value.len())).then(|| value.to_owned())
}

fn cookie_name(app: &App) -> &'static str {
    if auth::is_secure(app) { "__Host-pagehand_sso" } else { "pagehand_sso" }
}

fn session_of(credential: &Credential) -> Result<String> {
    match credential {
        Credential::Session(session) => Ok(session.clone()),
        Credential::Token(_) => Err(Error::new(Kind::Forbidden, "session_required", "Connect it in the console.")),
    }
}
