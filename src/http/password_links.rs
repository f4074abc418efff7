//! Invitations and password resets. Both are a link at which a member chooses a password.

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::{Admin, FromConsole},
    extract::{ClientAddress, Json, Path},
    signing_in::{Entrance, Session, SignedIn, sign_in},
};
use crate::{
    accounts::{admin_log, members, password_links, passwords},
    app::App,
    db::{Lock, Tx},
    deliveries::mail::{self, PasswordMail},
    error::{Error, Kind, Result},
    protocol::{List, MemberId, SignInWay, Timestamp},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_password_link))
        .routes(routes!(list_password_mails))
        .routes(routes!(get_reset_offer, request_reset))
        .routes(routes!(check_password_link))
        .routes(routes!(choose_password))
}

#[derive(Serialize, ToSchema)]
struct PasswordLink {
    /// It is shown only now.
    url: String,
    expires_at: Timestamp,
    /// Whether a link is being mailed to the member too. `GET /password-mails` says how that went.
    mailed: bool,
}

/// Invite a member, or let them reset their password
///
/// Admins only. The link works once: for 7 days if it is an invitation, and otherwise for an hour.
#[utoipa::path(post, path = "/members/{id}/password-link", tag = "Members",
    params(("id" = MemberId, Path)), responses((status = OK, body = PasswordLink)))]
async fn create_password_link(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<MemberId>,
) -> Result<Json<PasswordLink>> {
    let (public_url, mailed) = (app.public_url.clone(), app.smtp.is_on());
    let create = move |tx: &Tx| {
        let member = members::get(tx, &id)?;
        let link = password_links::create(tx, &member, &public_url)?;
        admin_log::record(tx, Some(&admin), "password.link_created", member.summary())?;
        if mailed {
            mail::send_password_link(tx, &id)?;
        }
        Ok(Json(PasswordLink { url: link.url, expires_at: link.expires_at, mailed }))
    };
    app.db.write(Lock::Team, create).await
}

/// See whether invitations and reset links were mailed
///
/// Admins only. The latest such mail of each member, for 14 days.
#[utoipa::path(get, path = "/password-mails", tag = "Members", responses((status = OK, body = List<PasswordMail>)))]
async fn list_password_mails(State(app): State<App>, _: Admin) -> Result<Json<List<PasswordMail>>> {
    app.db.read(mail::password_mails).await.map(List::complete).map(Json)
}

#[derive(Serialize, ToSchema)]
struct ResetOffer {
    by_mail: bool,
}

/// Can a password be reset by e-mail?
#[utoipa::path(get, path = "/password-reset", tag = "Session", security(()), responses((status = OK, body = ResetOffer)))]
async fn get_reset_offer(State(app): State<App>) -> Json<ResetOffer> {
    Json(ResetOffer { by_mail: app.smtp.is_on() })
}

#[derive(Deserialize, ToSchema)]
struct ResetRequest {
    email: String,
}

/// Ask for a password link by e-mail
///
/// The answer is the same whether or not the address is a member's.
#[utoipa::path(post, path = "/password-reset", tag = "Session", security(()), responses((status = NO_CONTENT)))]
async fn request_reset(
    State(app): State<App>,
    _: FromConsole,
    ClientAddress(address): ClientAddress,
    Json(ResetRequest { email }): Json<ResetRequest>,
) -> Result<StatusCode> {
    if !app.smtp.is_on() {
        return Err(Error::new(Kind::Conflict, "no_mail", "This server sends no e-mail. Ask an admin for a link."));
    }
    app.shares.sign_ins.by_address.check(&address)?;
    let request = move |tx: &Tx| match members::find_by_email(tx, &email)? {
        Some((member, _)) if password_links::admit_reset_request(tx, &member.id)? => {
            mail::send_password_link(tx, &member.id)
        }
        _ => Ok(()),
    };
    app.db.write(Lock::Team, request).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct LinkSecret {
    secret: String,
}

#[derive(Serialize, ToSchema)]
struct LinkHolder {
    name: String,
    email: String,
    has_password: bool,
    /// An invitation's holder has neither this nor a password.
    has_sso: bool,
}

/// Whose password link is this?
///
/// Does not use it up.
#[utoipa::path(post, path = "/password-link/check", tag = "Session", security(()),
    responses((status = OK, body = LinkHolder)))]
async fn check_password_link(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    Json(LinkSecret { secret }): Json<LinkSecret>,
) -> Result<Json<LinkHolder>> {
    app.shares.sign_ins.by_address.check(&address)?;
    let member = app.db.read(move |tx| password_links::holder(tx, &secret)).await?;
    Ok(Json(LinkHolder {
        name: member.name,
        email: member.email,
        has_password: member.has_password,
        has_sso: member.has_sso,
    }))
}

#[derive(Deserialize, ToSchema)]
struct ChosenPassword {
    secret: String,
    password: String,
    /// From my authenticator app, or a recovery code. With a second factor, the answer without it is 401 `code_required`.
    code: Option<String>,
}

/// Choose a password, and sign in
///
/// Ends the member's other sessions and links. If they had a password, it ends their tokens too.
#[utoipa::path(post, path = "/password-link", tag = "Session", security(()), responses((status = OK, body = Session)))]
async fn choose_password(
    State(app): State<App>,
    _: FromConsole,
    entrance: Entrance,
    Json(ChosenPassword { secret, password, code }): Json<ChosenPassword>,
) -> Result<SignedIn> {
    app.shares.sign_ins.by_address.check(&entrance.address)?;
    let password = passwords::hash(password).await?;
    let link = secret.clone();
    let who = move |tx: &Tx| password_links::holder(tx, &link);
    sign_in(&app, entrance, SignInWay::Link, code, who, move |tx, _| password_links::redeem(tx, &secret, password))
        .await
}
