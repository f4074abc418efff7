//! Where every way of signing in ends. Nothing else starts a session, so nothing gets round the second factor.

use std::time::Duration;

use axum::{
    extract::FromRequestParts,
    http::{HeaderName, header, request::Parts},
    response::AppendHeaders,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    auth,
    extract::{ClientAddress, Json},
    sockets::text,
};
use crate::{
    accounts::{
        credentials::{Credential, Myself},
        devices, members,
        passwords::{self, PasswordHash},
        sessions::{self, SESSION_LIFETIME, Whence},
        totp,
    },
    app::App,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    protocol::{Member, SessionId, SignInWay},
    shares::Address,
};

const MARK_LIFETIME: Duration = Duration::from_hours(24 * 365);

pub type SetCookie = (HeaderName, String);
pub type SignedIn = (AppendHeaders<Vec<SetCookie>>, Json<Session>);

#[derive(Serialize, ToSchema)]
pub struct Session {
    /// As in my list of sessions. Null with a token.
    #[schema(required)]
    id: Option<SessionId>,
    member: Member,
    /// A second factor is required and I have none. Until I do, other routes answer 403 `totp_required`.
    must_set_up_totp: bool,
    /// Where browsers reach this server.
    public_url: String,
    /// Whether this server sends e-mail.
    mail: bool,
    /// The size of the largest attachment. 0 if they are turned off.
    attachment_bytes: usize,
}

impl Session {
    pub fn of(app: &App, me: Myself) -> Json<Self> {
        let (mail, attachment_bytes) = (app.smtp.is_on(), app.config.files.attachment_bytes());
        let (id, member, must_set_up_totp) = (me.session_id().cloned(), me.actor.member, me.must_set_up_totp);
        Json(Self { id, member, must_set_up_totp, public_url: app.public_url.clone(), mail, attachment_bytes })
    }
}

/// Who is at the door, as far as their request shows.
pub struct Entrance {
    pub address: Address,
    device: Option<String>,
    /// The session whose cookie a new one would replace.
    replaced: Option<String>,
}

impl FromRequestParts<App> for Entrance {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let ClientAddress(address) = ClientAddress::from_request_parts(parts, app).await?;
        let device = devices::describe(text(&parts.headers, header::USER_AGENT));
        Ok(Self { address, device, replaced: auth::session(app, &parts.headers) })
    }
}

/// `who` finds the member whose first factor was shown, and must use nothing up. `redeem` does that, and only runs once
/// `code` has passed, so the same request can be sent again with one. All of it is one write.
pub async fn sign_in(
    app: &App,
    Entrance { address, device, replaced }: Entrance,
    way: SignInWay,
    code: Option<String>,
    who: impl FnOnce(&Tx) -> Result<Member> + Send + 'static,
    redeem: impl FnOnce(&Tx, &Member) -> Result<()> + Send + 'static,
) -> Result<SignedIn> {
    let whence = Whence { device, address: (address != Address::Hidden).then(|| address.to_string()) };
    let services = app.clone();
    let admit = move |tx: &Tx| {
        let member = who(tx)?;
        if let Err(refusal) = totp::check(tx, &services.vault, &member, code.as_deref())? {
            let kind = if refusal.kind == Kind::Forbidden { Kind::Unauthenticated } else { refusal.kind };
            return Ok(Err(Error { kind, ..refusal }));
        }
        redeem(tx, &member)?;
        // Without its cookie, nobody could sign out of it, and it would go on getting alerts.
        replaced.map_or(Ok(()), |session| sessions::end(tx, &session))?;
        totp::remove_lapsed_offers(tx)?;
        welcome(tx, &services, &sessions::start(tx, &member.id, way, whence)?).map(Ok)
    };
    let signed_in = app.db.write(Lock::Team, admit).await??;
    tracing::info!(member = %signed_in.1.0.member.id, "signed in");
    Ok(signed_in)
}

/// The answer that hands a browser its session.
pub fn welcome(tx: &Tx, app: &App, session: &str) -> Result<SignedIn> {
    let me = Myself::of(tx, Credential::Session(session.to_owned()))?;
    let password = members::find_by_email(tx, &me.actor.member.email)?.and_then(|(_, password)| password);
    let mut cookies = vec![session_cookie(app, session)];
    cookies.extend(password.map(|hash| set_cookie(app, mark_cookie_name(app), &hash.mark_browser(), MARK_LIFETIME)));
    Ok((AppendHeaders(cookies), Session::of(app, me)))
}

/// Who is trying a password, as far as they have shown.
pub enum Trier {
    /// With the mark that it was given when it last signed in, if it has one.
    Browser(Option<String>),
    SignedIn,
}

/// Returns the hash that a right one matched.
pub async fn check_password(
    app: &App,
    address: Address,
    trier: Trier,
    email: String,
    password: String,
) -> Result<Option<PasswordHash>> {
    let account = members::normalize_email(&email);
    let hash = app.db.look_up(move |tx| members::find_by_email(tx, &email)).await?.and_then(|(_, hash)| hash);
    let known = match &trier {
        Trier::Browser(mark) => mark.as_deref().filter(|mark| hash.as_ref().is_some_and(|hash| hash.has_marked(mark))),
        Trier::SignedIn => Some("signed in"),
    };
    let attempt = app.shares.sign_ins.attempt(address, &account, known)?;
    if passwords::verify(password, hash.clone()).await? {
        attempt.give_back();
        return Ok(hash);
    }
    tracing::info!(%address, "a wrong password was tried");
    Ok(None)
}

/// Before a member who is signed in changes how they sign in.
pub async fn require_password(app: &App, address: Address, member: &Member, password: String) -> Result<()> {
    match check_password(app, address, Trier::SignedIn, member.email.clone(), password).await? {
        Some(_) => Ok(()),
        None => Err(Error::new(Kind::Forbidden, "wrong_password", "The current password is wrong.")),
    }
}

pub fn mark_cookie_name(app: &App) -> &'static str {
    if auth::is_secure(app) { "__Host-pagehand_browser" } else { "pagehand_browser" }
}

pub fn session_cookie(app: &App, session: &str) -> SetCookie {
    set_cookie(app, auth::cookie_name(app), session, SESSION_LIFETIME)
}

pub fn set_cookie(app: &App, name: &str, value: &str, lifetime: Duration) -> SetCookie {
    let (max_age, secure) = (lifetime.as_secs(), if auth::is_secure(app) { "; Secure" } else { "" });
    (header::SET_COOKIE, format!("{name}={value}; Path=/; Max-Age={max_age}; HttpOnly; SameSite=Strict{secure}"))
}
