use axum::{extract::State, http::StatusCode};
use serde_json::Value;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
};
use crate::{
    accounts::Actor,
    app::App,
    conversations::saved_views::{self, SavedView, SavedViewContent},
    db::{Lock, Tx},
    error::Result,
    protocol::{List, SavedViewId},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_saved_views, create_saved_view))
        .routes(routes!(update_saved_view, delete_saved_view))
}

/// List my saved views
#[utoipa::path(get, path = "/saved-views", tag = "Inbox", params(Paging),
    responses((status = OK, body = List<SavedView>)))]
async fn list_saved_views(
    State(app): State<App>,
    actor: Actor,
    Query(paging): Query<Paging>,
) -> Result<Json<List<SavedView>>> {
    let views = app.db.read(move |tx| saved_views::list(tx, &actor.member.id)).await?;
    paging.cut(views, |view| view.id.to_string()).map(Json)
}

/// Save a view
#[utoipa::path(post, path = "/saved-views", tag = "Inbox", params(IdempotencyKey),
    responses((status = OK, body = SavedView)))]
async fn create_saved_view(actor: Actor, once: Once, Json(content): Json<SavedViewContent>) -> Result<Json<Value>> {
    let create = |tx: &Tx, actor: &Actor, content| saved_views::save(tx, &actor.member, None, content);
    once.write(Lock::Team, actor, content, create).await
}

/// Change a saved view
#[utoipa::path(put, path = "/saved-views/{id}", tag = "Inbox", params(("id" = SavedViewId, Path)),
    responses((status = OK, body = SavedView)))]
async fn update_saved_view(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<SavedViewId>,
    Json(content): Json<SavedViewContent>,
) -> Result<Json<SavedView>> {
    app.db.write(Lock::Team, move |tx| saved_views::save(tx, &actor.member, Some(id), content)).await.map(Json)
}

/// Delete a saved view
#[utoipa::path(delete, path = "/saved-views/{id}", tag = "Inbox", params(("id" = SavedViewId, Path)),
    responses((status = NO_CONTENT)))]
async fn delete_saved_view(State(app): State<App>, actor: Actor, Path(id): Path<SavedViewId>) -> Result<StatusCode> {
    app.db.write(Lock::Team, move |tx| saved_views::delete(tx, &actor.member.id, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
