use axum::{
    body::Body,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::stream;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path},
};
use crate::{
    accounts::{Actor, admin_log, sites, visitors},
    app::App,
    db::{Lock, Tx},
    error::Result,
    privacy::{
        self,
        export::{self, Export},
        retention::Retention,
    },
    protocol::{SiteKey, Visitor, VisitorId},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(export_visitor))
        .routes(routes!(erase_visitor))
        .routes(routes!(set_blocked))
        .routes(routes!(get_retention, set_retention))
}

/// Export a visitor
///
/// Admins only. Each line has a `type`, and its record under that name: `visitor`, then each `conversation` with its
/// `reply_address`, `episode`, `entry`, `attachment` and `run` lines. Private notes are included.
#[utoipa::path(get, path = "/visitors/{id}/export", tag = "Privacy", params(("id" = VisitorId, Path)),
    responses((status = OK, body = String, content_type = "application/x-ndjson")))]
async fn export_visitor(State(app): State<App>, Admin(admin): Admin, Path(id): Path<VisitorId>) -> Result<Response> {
    let (member, visitor) = (admin.member.clone(), id.clone());
    app.db.write(Lock::Nothing, move |tx| export::record(tx, &admin, &visitor)).await?;
    let (lines, mut written) = mpsc::channel(1);
    tokio::spawn(async move {
        let export = Export { db: &app.db, files: &app.files, admin: member, lines: &lines };
        // A failure cuts the download off, so that it cannot pass for a whole one.
        if let Err(error) = export.visitor(id).await {
            let _ = lines.send(Err(error)).await;
        }
    });
    let headers = [
        (header::CONTENT_TYPE, "application/x-ndjson"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"pagehand-visitor.jsonl\""),
    ];
    Ok((headers, Body::from_stream(stream::poll_fn(move |task| written.poll_recv(task)))).into_response())
}

/// Erase a visitor
///
/// Admins only. Deletes their conversations, files, traces and details for good. The audit log keeps who ran what,
/// without arguments or results.
#[utoipa::path(delete, path = "/visitors/{id}", tag = "Privacy", params(("id" = VisitorId, Path)),
    responses((status = NO_CONTENT)))]
async fn erase_visitor(State(app): State<App>, Admin(admin): Admin, Path(id): Path<VisitorId>) -> Result<StatusCode> {
    app.db.write(Lock::visitor(&id), move |tx| privacy::erase(tx, &admin, &id)).await?;
    app.db.scrub().await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Blocking {
    blocked: bool,
}

/// Block or unblock a visitor
///
/// Blocking disconnects them, and resolves their conversations.
#[utoipa::path(put, path = "/visitors/{id}/blocked", tag = "Privacy", params(("id" = VisitorId, Path)),
    responses((status = OK, body = Visitor)))]
async fn set_blocked(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<VisitorId>,
    Json(Blocking { blocked }): Json<Blocking>,
) -> Result<Json<Visitor>> {
    let lock = Lock::visitor(&id);
    let block = move |tx: &Tx| privacy::set_blocked(tx, &actor, &id, blocked).and_then(|()| visitors::get(tx, &id));
    app.db.write(lock, block).await.map(Json)
}

/// Get a site's retention period
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/retention", tag = "Privacy",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Retention)))]
async fn get_retention(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<Retention>> {
    super::site_settings::read(&app, key).await
}

/// Set a site's retention period
///
/// Admins only. What is older is erased within 10 minutes.
#[utoipa::path(put, path = "/sites/{key}/retention", tag = "Privacy",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Retention)))]
async fn set_retention(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(retention): Json<Retention>,
) -> Result<Json<Retention>> {
    let lock = Lock::site(&key);
    let save = move |tx: &Tx| {
        sites::save_setting(tx, &key, &retention)?;
        admin_log::record(tx, Some(&admin), "retention.set", json!({"site": key, "days": retention.days}))?;
        Ok(Json(retention))
    };
    app.db.write(lock, save).await
}
