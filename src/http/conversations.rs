use axum::extract::State;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::extract::{IdempotencyKey, Json, Paging, Path, Query};
use crate::{
    accounts::Actor,
    app::App,
    calls::threads,
    conversations::{
        Standing,
        attachments::uploaded_by,
        entries::{After, Content},
        inbox,
        intent::{self, Key},
        listing, reopening, standing_for, team,
    },
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{AttachmentId, Conversation, ConversationId, Entry, List, Page},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_conversations))
        .routes(routes!(get_conversation))
        .routes(routes!(list_entries))
        .routes(routes!(list_pages))
        .routes(routes!(join))
        .routes(routes!(leave))
        .routes(routes!(resolve))
        .routes(routes!(undo_resolve))
        .routes(routes!(reopen))
        .routes(routes!(send_message))
}

/// List conversations
///
/// On my sites, latest activity first unless `order` or `q` is given. A stretch of search results may be short, or
/// empty, and still have a `next_cursor`.
#[utoipa::path(get, path = "/conversations", tag = "Conversations", params(listing::Filter, Paging),
    responses((status = OK, body = List<Conversation>)))]
async fn list_conversations(
    State(app): State<App>,
    actor: Actor,
    Query(filter): Query<listing::Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Conversation>>> {
    let limit = paging.limit()?;
    let mut list = listing::list(&app.db, actor.member, filter, paging.cursor, limit).await?;
    inbox::with_presence(&app.pages, &mut list.items).await;
    Ok(Json(list))
}

/// Get a conversation
#[utoipa::path(get, path = "/conversations/{id}", tag = "Conversations",
    params(("id" = ConversationId, Path)), responses((status = OK, body = Conversation)))]
async fn get_conversation(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
) -> Result<Json<Conversation>> {
    let read = move |tx: &Tx| inbox::get_for(tx, &actor.member.id, &standing_for(tx, &actor.member, &id)?.id);
    Ok(Json(inbox::present(&app.pages, app.db.read(read).await?).await))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Changes {
    /// Only the entries that are new or changed since this revision, in the order of their revisions.
    after_revision: Option<i64>,
}

/// Read a thread
///
/// Oldest first.
#[utoipa::path(get, path = "/conversations/{id}/entries", tag = "Conversations", params(("id" = ConversationId, Path), Changes, Paging),
    responses((status = OK, body = List<Entry>)))]
async fn list_entries(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    Query(Changes { after_revision }): Query<Changes>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Entry>>> {
    let limit = paging.limit()?;
    let cursor = paging.cursor.map(|cursor| cursor.parse::<i64>().map_err(|_| Error::bad_cursor())).transpose()?;
    let after = match after_revision {
        Some(revision) => After::Revision(cursor.unwrap_or(revision)),
        None => After::Seq(cursor.unwrap_or(0)),
    };
    let read = move |tx: &Tx| threads::for_members(tx, &standing_for(tx, &actor.member, &id)?.id, after, limit + 1);
    let position = |last: &Entry| if after_revision.is_some() { last.revision } else { last.seq }.to_string();
    Ok(Json(List::cut(app.db.read(read).await?, limit, position)))
}

/// List the visitor's pages
///
/// Those that are connected, in a browser that was used in this conversation. The active one comes first.
#[utoipa::path(get, path = "/conversations/{id}/pages", tag = "Conversations",
    params(("id" = ConversationId, Path)), responses((status = OK, body = List<Page>)))]
async fn list_pages(State(app): State<App>, actor: Actor, Path(id): Path<ConversationId>) -> Result<Json<List<Page>>> {
    let conversation = app.db.read(move |tx| standing_for(tx, &actor.member, &id)).await?;
    let pages = app.pages.connected(&conversation.reach).await;
    Ok(Json(List::complete(pages.iter().enumerate().map(|(index, page)| page.describe(index == 0)).collect())))
}

/// Join a conversation
///
/// Only those who have joined may call its functions.
#[utoipa::path(post, path = "/conversations/{id}/join", tag = "Conversations",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn join(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
) -> Result<Json<Conversation>> {
    change(&app, actor, id, Key::new("join", key.0), team::join).await
}

/// Leave a conversation
#[utoipa::path(post, path = "/conversations/{id}/leave", tag = "Conversations",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn leave(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
) -> Result<Json<Conversation>> {
    change(&app, actor, id, Key::new("leave", key.0), team::leave).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Seen {
    /// The `seq` of the last entry that I have seen. If the visitor has written since, the answer is 409 `visitor_wrote`.
    pub seen: Option<i64>,
}

/// Resolve a conversation
///
/// Ends every join.
#[utoipa::path(post, path = "/conversations/{id}/resolve", tag = "Conversations",
    params(("id" = ConversationId, Path), IdempotencyKey, Seen), responses((status = OK, body = Conversation)))]
async fn resolve(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
    Query(Seen { seen }): Query<Seen>,
) -> Result<Json<Conversation>> {
    let resolve = move |tx: &Tx, conversation: &Standing, actor: &Actor| {
        intent::require_seen(tx, conversation, seen)?;
        reopening::resolve_undoably(tx, conversation, actor)
    };
    change(&app, actor, id, Key::new("resolve", key.0), resolve).await
}

/// Undo my resolving
///
/// Within 10 minutes. It brings back the joins, the assignee, a snooze and the visitor's place among those who wait.
#[utoipa::path(post, path = "/conversations/{id}/undo-resolve", tag = "Conversations",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn undo_resolve(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
) -> Result<Json<Conversation>> {
    change_under(Lock::Team, &app, actor, id, Key::new("undo-resolve", key.0), reopening::undo_resolve).await
}

/// Reopen a conversation
///
/// Joins it, as a reply would. It does nothing to one that is not resolved.
#[utoipa::path(post, path = "/conversations/{id}/reopen", tag = "Conversations",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn reopen(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
) -> Result<Json<Conversation>> {
    change(&app, actor, id, Key::new("reopen", key.0), reopening::reopen).await
}

pub(super) async fn change(
    app: &App,
    actor: Actor,
    id: ConversationId,
    key: Option<Key>,
    action: impl FnOnce(&Tx, &Standing, &Actor) -> Result<()> + Send + 'static,
) -> Result<Json<Conversation>> {
    change_under(Lock::conversation(&id), app, actor, id, key, action).await
}

/// Takes `lock` before the conversation's own.
pub(super) async fn change_under(
    lock: Lock,
    app: &App,
    actor: Actor,
    id: ConversationId,
    key: Option<Key>,
    action: impl FnOnce(&Tx, &Standing, &Actor) -> Result<()> + Send + 'static,
) -> Result<Json<Conversation>> {
    let change = move |tx: &Tx| {
        let conversation = standing_for(tx, &actor.member, &id)?;
        intent::once(tx, &conversation, &actor, key, || action(tx, &conversation, &actor))?;
        inbox::get_for(tx, &actor.member.id, &id)
    };
    Ok(Json(inbox::present(&app.pages, app.db.write(lock, change).await?).await))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMessage {
    text: String,
    /// Files that I have uploaded. With any, the text may be empty. A note takes none.
    #[serde(default)]
    attachments: Vec<AttachmentId>,
    /// Private to members. In a note, `@` before a colleague's name or e-mail address alerts them.
    note: Option<bool>,
    /// Any unique text of up to 64 characters. A retry with the same one makes no second entry.
    client_id: Option<String>,
}

/// Reply, or leave a note
///
/// A reply joins the conversation, and reopens it if it was resolved.
#[utoipa::path(post, path = "/conversations/{id}/messages", tag = "Conversations",
    params(("id" = ConversationId, Path)), responses((status = OK, body = Entry)))]
async fn send_message(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    Json(NewMessage { text, attachments, note, client_id }): Json<NewMessage>,
) -> Result<Json<Entry>> {
    let lock = Lock::conversation(&id);
    let write = move |tx: &Tx| {
        let attachments = uploaded_by(tx, &actor.member.id.0, &attachments)?;
        let content = match note {
            Some(true) if attachments.is_empty() => Content::Note(text),
            Some(true) => return Err(Error::invalid("A note cannot have attachments.")),
            _ => Content::Message { text, buttons: Vec::new(), attachments },
        };
        team::write(tx, standing_for(tx, &actor.member, &id)?, &actor, content, client_id)
    };
    app.db.write(lock, write).await.map(Json)
}
