//! Raw mail from a forwarder, what a site does with its mail, and the messages that were set aside.

use std::time::Duration;

use axum::{
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::Response,
};
use futures_util::TryStreamExt;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    attachments::{self, FileBody},
    auth::Admin,
    extract::{Json, Paging, Path, Query},
    site_settings::{read, save},
    sockets::text,
};
use crate::{
    accounts::{Actor, admin_log, sites},
    app::App,
    channels::mail_in::{self, MESSAGE_BYTES, Received},
    conversations::{mail::MailIn, set_aside},
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{ConversationId, List, SetAsideId, SetAsideMail, SiteKey},
};

const UPLOAD_WAIT: Duration = Duration::from_mins(3);

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(receive_mail))
        .routes(routes!(get_mail_in, set_mail_in))
        .routes(routes!(list_set_aside_mail, clear_set_aside_mail))
        .routes(routes!(download_set_aside_mail, delete_set_aside_mail))
}

#[derive(Serialize, ToSchema)]
struct ReceivedMail {
    /// Null unless the outcome is `stored` or `bounce`.
    #[schema(required)]
    conversation: Option<ConversationId>,
    outcome: MailOutcome,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum MailOutcome {
    Stored,
    /// It marked a reply as not delivered.
    Bounce,
    /// Our own mail, a blocked visitor's, a receipt, or word of a delay.
    Ignored,
    SetAside,
}

/// Pass on a mail
///
/// The body is one raw message of up to 36 MiB. The same message again changes nothing, so a request that got no answer
/// can be repeated.
#[utoipa::path(post, path = "/sites/{key}/inbound-mail", tag = "Channels", params(("key" = SiteKey, Path)),
    request_body(content = FileBody, content_type = "message/rfc822"),
    responses((status = OK, body = ReceivedMail)))]
async fn receive_mail(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<ReceivedMail>> {
    let member = actor.member.clone();
    let site = app.db.read(move |tx| sites::get_for(tx, &member, &key)).await?.key;
    if ["application/json", "multipart/form-data"]
        .iter()
        .any(|other| text(&headers, header::CONTENT_TYPE).starts_with(other))
    {
        return Err(Error::invalid("Send the raw message itself, as message/rfc822."));
    }
    let announced = text(&headers, header::CONTENT_LENGTH).parse().unwrap_or(MESSAGE_BYTES);
    let _held = app.shares.mail_buffers.hold(&actor, announced.min(MESSAGE_BYTES) as u64)?;
    let too_slow = |_| Error::invalid(format!("A message must arrive within {} seconds.", UPLOAD_WAIT.as_secs()));
    let (raw, bytes) = tokio::time::timeout(UPLOAD_WAIT, read_message(body)).await.map_err(too_slow)??;
    if bytes == 0 {
        return Err(Error::invalid("The message is empty."));
    }
    // Nothing but its header is kept, so the forwarder must know that it is still theirs.
    if bytes > MESSAGE_BYTES {
        mail_in::set_aside_oversized(&app, &site, &raw, bytes as u64).await?;
        return Err(Error::too_large(format!("A message may have at most {} MiB.", MESSAGE_BYTES >> 20)));
    }
    let (outcome, conversation) = match mail_in::receive(&app, &site, raw.into()).await? {
        Received::Stored(id) => (MailOutcome::Stored, Some(id)),
        Received::Bounced(id) => (MailOutcome::Bounce, Some(id)),
        Received::Ignored => (MailOutcome::Ignored, None),
        Received::SetAside => (MailOutcome::SetAside, None),
    };
    Ok(Json(ReceivedMail { conversation, outcome }))
}

/// Returns as much as a message may have, and the size of all of it. A client that is cut off would not hear why.
async fn read_message(body: Body) -> Result<(Vec<u8>, usize)> {
    let (mut pieces, mut raw, mut bytes) = (body.into_data_stream(), Vec::new(), 0);
    while let Some(piece) = pieces.try_next().await.map_err(|_| Error::invalid("The message did not arrive whole."))? {
        raw.extend_from_slice(&piece[..piece.len().min(MESSAGE_BYTES - raw.len())]);
        bytes += piece.len();
    }
    Ok((raw, bytes))
}

/// Get what a site does with its mail
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/mail-in", tag = "Channels",
    params(("key" = SiteKey, Path)), responses((status = OK, body = MailIn)))]
async fn get_mail_in(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<MailIn>> {
    read(&app, key).await
}

/// Set what a site does with its mail
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/mail-in", tag = "Channels",
    params(("key" = SiteKey, Path)), responses((status = OK, body = MailIn)))]
async fn set_mail_in(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(setting): Json<MailIn>,
) -> Result<Json<MailIn>> {
    save(&app, admin, key, setting).await
}

/// List the mail that was set aside
///
/// Admins only. Newest first.
#[utoipa::path(get, path = "/sites/{key}/set-aside-mail", tag = "Channels",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<SetAsideMail>)))]
async fn list_set_aside_mail(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<SetAsideMail>>> {
    let limit = paging.limit()?;
    app.db.read(move |tx| set_aside::list(tx, &sites::get(tx, &key)?.key, paging.cursor, limit)).await.map(Json)
}

/// Delete all the mail that was set aside
///
/// Admins only. Nothing is deleted from a mailbox.
#[utoipa::path(delete, path = "/sites/{key}/set-aside-mail", tag = "Channels",
    params(("key" = SiteKey, Path)), responses((status = NO_CONTENT)))]
async fn clear_set_aside_mail(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
) -> Result<StatusCode> {
    let lock = Lock::site(&key);
    let clear = move |tx: &Tx| {
        set_aside::remove_all(tx, &sites::get(tx, &key)?.key)?;
        admin_log::record(tx, Some(&admin), "set_aside_mail.cleared", json!({"site": key}))
    };
    app.db.write(lock, clear).await.map(|()| StatusCode::NO_CONTENT)
}

/// Download a mail that was set aside
///
/// Admins only. The message as it came.
#[utoipa::path(get, path = "/sites/{key}/set-aside-mail/{id}", tag = "Channels",
    params(("key" = SiteKey, Path), ("id" = SetAsideId, Path)),
    responses((status = OK, content((FileBody = "application/octet-stream")))))]
async fn download_set_aside_mail(
    State(app): State<App>,
    _: Admin,
    Path((key, id)): Path<(SiteKey, SetAsideId)>,
) -> Result<Response> {
    let file = app.db.read(move |tx| set_aside::original(tx, &sites::get(tx, &key)?.key, &id)).await?;
    attachments::serve(&app, file).await
}

/// Delete a mail that was set aside
///
/// Admins only. Nothing is deleted from a mailbox.
#[utoipa::path(delete, path = "/sites/{key}/set-aside-mail/{id}", tag = "Channels",
    params(("key" = SiteKey, Path), ("id" = SetAsideId, Path)), responses((status = NO_CONTENT)))]
async fn delete_set_aside_mail(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, SetAsideId)>,
) -> Result<StatusCode> {
    let lock = Lock::site(&key);
    let delete = move |tx: &Tx| {
        set_aside::remove(tx, &key, &id)?;
        admin_log::record(tx, Some(&admin), "set_aside_mail.removed", json!({"site": key, "id": id}))
    };
    app.db.write(lock, delete).await.map(|()| StatusCode::NO_CONTENT)
}
