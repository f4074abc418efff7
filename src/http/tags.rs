use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    conversations::change,
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
};
use crate::{
    accounts::{Actor, sites},
    app::App,
    conversations::{
        Standing,
        entries::NewEntry,
        intent::{self, Key},
        tag_upkeep,
        tagging::{self, TagChanges},
        tags,
    },
    db::{Lock, Tx},
    error::Result,
    protocol::{Conversation, ConversationId, List, Priority, SiteKey, Tag, TagId},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(set_tags, change_tags))
        .routes(routes!(set_priority))
        .routes(routes!(list_tags))
        .routes(routes!(create_tag))
        .routes(routes!(rename_tag, delete_tag))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AllTags {
    /// A name that the site does not have yet becomes one of its tags.
    #[schema(max_items = 20)]
    tags: Vec<String>,
}

/// Set a conversation's tags
///
/// It loses any others.
#[utoipa::path(put, path = "/conversations/{id}/tags", tag = "Inbox",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn set_tags(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
    Json(AllTags { tags }): Json<AllTags>,
) -> Result<Json<Conversation>> {
    let set = move |tx: &Tx, conversation: &Standing, actor: &Actor| {
        tagging::replace(tx, conversation, tags, |event| NewEntry::by_member(actor, event))
    };
    change(&app, actor, id, Key::new("set-tags", key.0), set).await
}

/// Add or remove some of a conversation's tags
///
/// It keeps the others, also one that a colleague has just added.
#[utoipa::path(patch, path = "/conversations/{id}/tags", tag = "Inbox",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn change_tags(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
    Json(changes): Json<TagChanges>,
) -> Result<Json<Conversation>> {
    let apply = move |tx: &Tx, conversation: &Standing, actor: &Actor| {
        tagging::change(tx, conversation, &changes, |event| NewEntry::by_member(actor, event))
    };
    change(&app, actor, id, Key::new("change-tags", key.0), apply).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPriority {
    priority: Priority,
    /// The priority that you read. If it is now neither this nor `priority`, the answer is 409.
    from: Option<Priority>,
}

/// Set a conversation's priority
#[utoipa::path(put, path = "/conversations/{id}/priority", tag = "Inbox",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn set_priority(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
    Json(NewPriority { priority, from }): Json<NewPriority>,
) -> Result<Json<Conversation>> {
    let set = move |tx: &Tx, conversation: &Standing, actor: &Actor| {
        intent::require_still("priority", &tagging::priority(tx, &conversation.id)?, from, &priority)?;
        tagging::set_priority(tx, conversation, priority, |event| NewEntry::by_member(actor, event))
    };
    change(&app, actor, id, Key::new("priority", key.0), set).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfSite {
    site: Option<SiteKey>,
}

/// List the tags of my sites
#[utoipa::path(get, path = "/tags", tag = "Inbox", params(OfSite, Paging), responses((status = OK, body = List<Tag>)))]
async fn list_tags(
    State(app): State<App>,
    actor: Actor,
    Query(OfSite { site }): Query<OfSite>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Tag>>> {
    let all = app.db.read(move |tx| tags::list(tx, &actor.member, &site)).await?;
    paging.cut(all, |tag| tag.id.to_string()).map(Json)
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TagName {
    /// Of up to 50 characters, without a comma. No two of a site's tags have the same, in any case.
    name: String,
}

/// Add a tag to a site
///
/// Admins only. Tagging a conversation with a new name adds one too.
#[utoipa::path(post, path = "/sites/{key}/tags", tag = "Inbox",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = Tag)))]
async fn create_tag(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(tag): Json<TagName>,
) -> Result<Json<Value>> {
    let lock = Lock::site(&key);
    let create =
        move |tx: &Tx, admin: &Actor, tag: TagName| tag_upkeep::add(tx, admin, &sites::get(tx, &key)?.key, &tag.name);
    once.write(lock, admin, tag, create).await
}

/// Rename a tag
///
/// Admins only. Every conversation that has it shows the new name.
#[utoipa::path(put, path = "/sites/{key}/tags/{id}", tag = "Inbox",
    params(("key" = SiteKey, Path), ("id" = TagId, Path)), responses((status = OK, body = Tag)))]
async fn rename_tag(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, TagId)>,
    Json(TagName { name }): Json<TagName>,
) -> Result<Json<Tag>> {
    let lock = Lock::site(&key);
    let rename = move |tx: &Tx| tag_upkeep::rename(tx, &admin, &sites::get(tx, &key)?.key, &id, &name);
    app.db.write(lock, rename).await.map(Json)
}

/// Delete a tag
///
/// Admins only. It comes off every conversation.
#[utoipa::path(delete, path = "/sites/{key}/tags/{id}", tag = "Inbox",
    params(("key" = SiteKey, Path), ("id" = TagId, Path)), responses((status = NO_CONTENT)))]
async fn delete_tag(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, TagId)>,
) -> Result<StatusCode> {
    tag_upkeep::remove(&app.db, admin, key, id).await.map(|()| StatusCode::NO_CONTENT)
}
