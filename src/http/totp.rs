//! The second factor: a member's own, and what admins do about everyone's.

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{ClientAddress, Json, OptionalJson, Path},
    signing_in::require_password,
};
use crate::{
    accounts::{
        credentials::Myself,
        members,
        sign_in_rules::{self, SignInRules},
        totp::{self, TotpOffer, recovery},
    },
    app::App,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    protocol::MemberId,
    shares::Address,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_totp, begin_totp))
        .routes(routes!(confirm_totp))
        .routes(routes!(renew_recovery_codes))
        .routes(routes!(remove_totp))
        .routes(routes!(reset_totp))
        .routes(routes!(get_sign_in_rules, set_sign_in_rules))
}

#[derive(Serialize, ToSchema)]
struct TotpStatus {
    enabled: bool,
    /// Of everyone, so I cannot turn it off.
    required: bool,
    recovery_codes_left: i64,
}

/// Do I have a second factor?
#[utoipa::path(get, path = "/session/totp", tag = "Session", responses((status = OK, body = TotpStatus)))]
async fn get_totp(State(app): State<App>, me: Myself) -> Result<Json<TotpStatus>> {
    let member = me.actor.member;
    let read = move |tx: &Tx| {
        let (required, recovery_codes_left) = (sign_in_rules::get(tx)?.totp_required, recovery::count(tx, &member.id)?);
        Ok(Json(TotpStatus { enabled: member.has_totp, required, recovery_codes_left }))
    };
    app.db.read(read).await
}

/// That it is the member who asks, and not someone at their desk.
#[derive(Default, Deserialize, ToSchema)]
struct TotpProof {
    /// Needed if I have one.
    password: Option<String>,
    /// From my authenticator app, or a recovery code. Needed if I have a second factor.
    code: Option<String>,
}

/// Set up a second factor
///
/// Nothing changes until I confirm the key, within 30 minutes and with the same session or token. It then replaces any
/// that I have. With neither a password nor a second factor, I must have signed in within the last 10 minutes.
#[utoipa::path(post, path = "/session/totp", tag = "Session", request_body = TotpProof,
    responses((status = OK, body = TotpOffer)))]
async fn begin_totp(
    State(app): State<App>,
    me: Myself,
    ClientAddress(address): ClientAddress,
    OptionalJson(TotpProof { password, code }): OptionalJson<TotpProof>,
) -> Result<Json<TotpOffer>> {
    require_any_password(&app, address, &me, password).await?;
    let services = app.clone();
    let begin = move |tx: &Tx| {
        let me = me.again(tx)?;
        let member = &me.actor.member;
        if !member.has_password && !member.has_totp && !me.is_fresh() {
            let message = "Sign out and in again, and then set up your second factor within 10 minutes.";
            return Err(Error::new(Kind::Forbidden, "stale_session", message));
        }
        // Whoever has just signed in with their last recovery code has no other to give.
        let is_stranded = code.is_none() && me.is_fresh() && recovery::count(tx, &member.id)? == 0;
        if !is_stranded && let Err(refusal) = totp::check(tx, &services.vault, member, code.as_deref())? {
            return Ok(Err(refusal));
        }
        totp::offer(tx, &services.vault, member, me.credential_id(), &services.public_url).map(Ok)
    };
    app.db.write(Lock::Team, begin).await?.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct FirstCode {
    /// What the authenticator app shows for the new key.
    code: String,
}

#[derive(Serialize, ToSchema)]
struct RecoveryCodes {
    /// Each works once in place of the app's code. They are shown only now, and earlier ones have ended.
    recovery_codes: Vec<String>,
}

/// Turn my second factor on
///
/// Ends my other sessions. From now on, every way of signing in needs `code`.
#[utoipa::path(post, path = "/session/totp/confirm", tag = "Session", responses((status = OK, body = RecoveryCodes)))]
async fn confirm_totp(State(app): State<App>, me: Myself, Json(body): Json<FirstCode>) -> Result<Json<RecoveryCodes>> {
    let vault = app.vault.clone();
    let confirm = move |tx: &Tx| {
        let me = me.again(tx)?;
        totp::confirm(tx, &vault, &me.actor, me.credential_id(), me.session_id(), &body.code)
    };
    Ok(Json(RecoveryCodes { recovery_codes: app.db.write(Lock::Team, confirm).await?? }))
}

/// Replace my recovery codes
#[utoipa::path(post, path = "/session/totp/recovery-codes", tag = "Session",
    responses((status = OK, body = RecoveryCodes)))]
async fn renew_recovery_codes(
    State(app): State<App>,
    me: Myself,
    ClientAddress(address): ClientAddress,
    Json(proof): Json<TotpProof>,
) -> Result<Json<RecoveryCodes>> {
    let recovery_codes = with_proof(&app, address, me, proof, |tx, me| recovery::renew(tx, &me.actor)).await?;
    Ok(Json(RecoveryCodes { recovery_codes }))
}

/// Turn my second factor off
///
/// Ends my other sessions. It is refused while a second factor is required of everyone.
#[utoipa::path(post, path = "/session/totp/remove", tag = "Session", responses((status = NO_CONTENT)))]
async fn remove_totp(
    State(app): State<App>,
    me: Myself,
    ClientAddress(address): ClientAddress,
    Json(proof): Json<TotpProof>,
) -> Result<StatusCode> {
    let remove = |tx: &Tx, me: &Myself| {
        if sign_in_rules::get(tx)?.totp_required {
            let message = "Your team requires a second factor. You can move it to another app, but not turn it off.";
            return Err(Error::new(Kind::Conflict, "totp_required", message));
        }
        totp::remove(tx, Some(&me.actor), &me.actor.member, me.session_id())
    };
    with_proof(&app, address, me, proof, remove).await.map(|()| StatusCode::NO_CONTENT)
}

/// Changes a second factor that is on. If `change` fails, the code is not used up.
async fn with_proof<T: Send + 'static>(
    app: &App,
    address: Address,
    me: Myself,
    TotpProof { password, code }: TotpProof,
    change: impl FnOnce(&Tx, &Myself) -> Result<T> + Send + 'static,
) -> Result<T> {
    require_any_password(app, address, &me, password).await?;
    let vault = app.vault.clone();
    let write = move |tx: &Tx| {
        let me = me.again(tx)?;
        totp::require(&me.actor.member)?;
        match totp::check(tx, &vault, &me.actor.member, code.as_deref())? {
            Ok(()) => change(tx, &me).map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        }
    };
    app.db.write(Lock::Team, write).await?
}

pub(super) async fn require_any_password(
    app: &App,
    address: Address,
    me: &Myself,
    password: Option<String>,
) -> Result<()> {
    match (me.actor.member.has_password, password) {
        (false, _) => Ok(()),
        (true, Some(password)) => require_password(app, address, &me.actor.member, password).await,
        (true, None) => Err(Error::new(Kind::Forbidden, "wrong_password", "This needs your password.")),
    }
}

/// Reset a member's second factor
///
/// Admins only, and not their own. Ends the member's sessions. They then sign in without a code, and can set up a new one.
#[utoipa::path(delete, path = "/members/{id}/totp", tag = "Members",
    params(("id" = MemberId, Path)), responses((status = NO_CONTENT)))]
async fn reset_totp(State(app): State<App>, Admin(admin): Admin, Path(id): Path<MemberId>) -> Result<StatusCode> {
    if id == admin.member.id {
        let message = "Change your own second factor under Settings, Account. If you have lost it, ask another admin, \
            or run: pagehand member reset-totp";
        return Err(Error::new(Kind::Conflict, "own_totp", message));
    }
    app.db.write(Lock::Team, move |tx| totp::remove(tx, Some(&admin), &members::get(tx, &id)?, None)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read the rules for signing in
///
/// Admins only.
#[utoipa::path(get, path = "/sign-in-rules", tag = "Members", responses((status = OK, body = SignInRules)))]
async fn get_sign_in_rules(State(app): State<App>, _: Admin) -> Result<Json<SignInRules>> {
    app.db.look_up(sign_in_rules::get).await.map(Json)
}

/// Require a second factor of everyone, or stop requiring it
///
/// Admins only. It takes effect at once, in open consoles too. To require it, I must have one myself.
#[utoipa::path(put, path = "/sign-in-rules", tag = "Members", responses((status = OK, body = SignInRules)))]
async fn set_sign_in_rules(
    State(app): State<App>,
    Admin(admin): Admin,
    Json(rules): Json<SignInRules>,
) -> Result<Json<SignInRules>> {
    app.db.write(Lock::Team, move |tx| sign_in_rules::set(tx, &admin, &rules).map(|()| Json(rules))).await
}
