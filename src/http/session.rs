//! Signing in to the console, and out of it.

use std::time::Duration;

use axum::{extract::State, http::StatusCode, response::AppendHeaders};
use axum_extra::extract::CookieJar;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::{self, FromConsole},
    extract::Json,
    signing_in::{self, Entrance, Session, SetCookie, SignedIn, Trier, mark_cookie_name, session_cookie, set_cookie},
};
use crate::{
    accounts::{
        Actor,
        credentials::{self, Credential, Myself},
        members::{self, MemberChanges, NewMember},
        passwords, sessions,
    },
    app::App,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    protocol::{Member, Role, SignInWay},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_session, sign_in, set_preferences, sign_out))
        .routes(routes!(sign_in_by_link))
        .routes(routes!(change_password))
        .routes(routes!(set_up))
}

/// Who am I?
///
/// Also renews my session, which then lasts 30 days again.
#[utoipa::path(get, path = "/session", tag = "Session", responses((status = OK, body = Session)))]
async fn get_session(State(app): State<App>, me: Myself) -> Result<SignedIn> {
    // A console can hear of a change before this server has.
    app.smtp.refresh().await?;
    let mut cookies = Vec::new();
    if let (Credential::Session(secret), Some(session)) = (&me.credential, me.session.clone())
        && session.is_due_for_renewal()
        // The console must open on a full disk too.
        && app.db.write(Lock::Nothing, move |tx| sessions::renew(tx, &session.id)).await.is_ok()
    {
        cookies.push(session_cookie(&app, secret));
    }
    Ok((AppendHeaders(cookies), Session::of(&app, me)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Preferences {
    away: Option<bool>,
    mail_unanswered: Option<bool>,
}

/// Set my availability, or what I am mailed
#[utoipa::path(patch, path = "/session", tag = "Session", responses((status = OK, body = Session)))]
async fn set_preferences(
    State(app): State<App>,
    _: Actor,
    me: Myself,
    Json(body): Json<Preferences>,
) -> Result<Json<Session>> {
    let set = move |tx: &Tx| {
        members::set_preferences(tx, &me.actor.member.id, body.away, body.mail_unanswered)?;
        me.again(tx)
    };
    Ok(Session::of(&app, app.db.write(Lock::Team, set).await?))
}

#[derive(Deserialize, ToSchema)]
struct SignIn {
    email: String,
    password: String,
    /// From my authenticator app, or a recovery code. With a second factor, the answer without it is 401 `code_required`.
    code: Option<String>,
}

/// Sign in with a password
#[utoipa::path(post, path = "/session", tag = "Session", security(()), responses((status = OK, body = Session)))]
async fn sign_in(
    State(app): State<App>,
    _: FromConsole,
    entrance: Entrance,
    cookies: CookieJar,
    Json(body): Json<SignIn>,
) -> Result<SignedIn> {
    let wrong = || Error::new(Kind::Unauthenticated, "wrong_password", "The e-mail address or the password is wrong.");
    let trier = Trier::Browser(cookies.get(mark_cookie_name(&app)).map(|mark| mark.value().to_owned()));
    let checked = signing_in::check_password(&app, entrance.address, trier, body.email.clone(), body.password).await?;
    let checked = checked.ok_or_else(wrong)?;
    // The check is slow, and a password that was replaced meanwhile must start no session.
    let who = move |tx: &Tx| match members::find_by_email(tx, &body.email)? {
        Some((member, Some(hash))) if hash == checked => Ok(member),
        _ => Err(wrong()),
    };
    signing_in::sign_in(&app, entrance, SignInWay::Password, body.code, who, |_, _| Ok(())).await
}

/// Sign out
#[utoipa::path(delete, path = "/session", tag = "Session", responses((status = NO_CONTENT)))]
async fn sign_out(State(app): State<App>, credential: Credential) -> Result<(StatusCode, [SetCookie; 1])> {
    if let Credential::Session(session) = credential {
        app.db.write(Lock::Team, move |tx| sessions::end(tx, &session)).await?;
    }
    Ok((StatusCode::NO_CONTENT, [set_cookie(&app, auth::cookie_name(&app), "", Duration::ZERO)]))
}

#[derive(Deserialize, ToSchema)]
struct SignInLink {
    secret: String,
    /// From my authenticator app, or a recovery code. With a second factor, the answer without it is 401 `code_required`.
    code: Option<String>,
}

/// Sign in with a one-time link
#[utoipa::path(post, path = "/session/link", tag = "Session", security(()), responses((status = OK, body = Session)))]
async fn sign_in_by_link(
    State(app): State<App>,
    _: FromConsole,
    entrance: Entrance,
    Json(SignInLink { secret, code }): Json<SignInLink>,
) -> Result<SignedIn> {
    app.shares.sign_ins.by_address.check(&entrance.address)?;
    let link = secret.clone();
    let who = move |tx: &Tx| credentials::sign_in_link_holder(tx, &link);
    let redeem = move |tx: &Tx, _: &Member| credentials::redeem_sign_in_link(tx, &secret);
    signing_in::sign_in(&app, entrance, SignInWay::Link, code, who, redeem).await
}

#[derive(Deserialize, ToSchema)]
struct PasswordChange {
    current: String,
    new: String,
    /// Lets my API tokens go on working.
    #[serde(default)]
    keep_tokens: bool,
    /// With a token this request signs in, so it needs the code of my second factor if I have one.
    code: Option<String>,
}

/// Change my password
///
/// Ends every other session of mine, and my API tokens unless I keep them.
#[utoipa::path(post, path = "/session/password", tag = "Session", responses((status = OK, body = Session)))]
async fn change_password(
    State(app): State<App>,
    _: Actor,
    me: Myself,
    entrance: Entrance,
    Json(PasswordChange { current, new, keep_tokens, code }): Json<PasswordChange>,
) -> Result<SignedIn> {
    signing_in::require_password(&app, entrance.address, &me.actor.member, current).await?;
    let (password, keep_session) = (Some(passwords::hash(new).await?), me.session_id().cloned());
    let changes = MemberChanges { password, keep_tokens, keep_session: keep_session.clone(), ..Default::default() };
    let actor = me.actor.clone();
    let change = move |tx: &Tx, member: &Member| members::update(tx, Some(&actor), &member.id, changes).map(drop);
    let who = move |tx: &Tx| me.again(tx).map(|me| me.actor.member);
    let Some(session) = keep_session else {
        return signing_in::sign_in(&app, entrance, SignInWay::Password, code, who, change).await;
    };
    let services = app.clone();
    let carry_on = move |tx: &Tx| {
        change(tx, &who(tx)?)?;
        signing_in::welcome(tx, &services, &sessions::replace_secret(tx, &session)?)
    };
    app.db.write(Lock::Team, carry_on).await
}

#[derive(Deserialize, ToSchema)]
struct SetUp {
    /// From the link that a first start prints.
    secret: String,
    name: String,
    email: String,
    password: String,
}

/// Create the first admin
#[utoipa::path(post, path = "/setup", tag = "Session", security(()), responses((status = OK, body = Session)))]
async fn set_up(
    State(app): State<App>,
    _: FromConsole,
    entrance: Entrance,
    Json(SetUp { secret, name, email, password }): Json<SetUp>,
) -> Result<SignedIn> {
    app.shares.sign_ins.by_address.check(&entrance.address)?;
    let password = Some(passwords::hash(password).await?);
    // A member who is only now made has no second factor to wait for.
    let create = move |tx: &Tx| {
        credentials::redeem_setup_link(tx, &secret)?;
        members::create_self(tx, NewMember { email, name, role: Role::Admin, sites: Vec::new(), password })
    };
    signing_in::sign_in(&app, entrance, SignInWay::Password, None, create, |_, _| Ok(())).await
}
