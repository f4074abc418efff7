use axum::{extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    conversations::{Seen, change, change_under},
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
};
use crate::{
    accounts::{Actor, members, sites},
    app::App,
    broker::Audience,
    conversations::{
        Standing,
        canned::{self, CannedReply, CannedReplyContent},
        inbox,
        intent::{self, Key},
        listing::{self, Counts},
        triage,
    },
    db::{Lock, Tx},
    error::Result,
    protocol::*,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(count_conversations))
        .routes(routes!(assign))
        .routes(routes!(snooze))
        .routes(routes!(wake))
        .routes(routes!(mark_read))
        .routes(routes!(list_site_members))
        .routes(routes!(list_canned_replies, create_canned_reply))
        .routes(routes!(update_canned_reply, delete_canned_reply))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Scope {
    site: Option<SiteKey>,
}

/// Count the open conversations
#[utoipa::path(get, path = "/inbox", tag = "Inbox", params(Scope), responses((status = OK, body = Counts)))]
async fn count_conversations(State(app): State<App>, actor: Actor, Query(scope): Query<Scope>) -> Result<Json<Counts>> {
    app.db.read(move |tx| listing::count(tx, &actor.member, scope.site)).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Assignment {
    /// Null leaves the conversation unassigned.
    member: Option<MemberId>,
    /// The assignee that you read, or null for none. If it is now neither this nor `member`, the answer is 409.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<MemberId>)]
    from: Option<Option<MemberId>>,
}

/// Assign a conversation
#[utoipa::path(post, path = "/conversations/{id}/assign", tag = "Inbox",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn assign(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
    Json(Assignment { member, from }): Json<Assignment>,
) -> Result<Json<Conversation>> {
    let assign = move |tx: &Tx, conversation: &Standing, actor: &Actor| {
        intent::require_still("assignee", &conversation.assignee, from, &member)?;
        triage::assign(tx, conversation, actor, member.as_ref())
    };
    change_under(Lock::Team, &app, actor, id, Key::new("assign", key.0), assign).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Snooze {
    until: Timestamp,
}

/// Snooze a conversation
///
/// It opens again at that time, or when the visitor or a member sends a message.
#[utoipa::path(post, path = "/conversations/{id}/snooze", tag = "Inbox",
    params(("id" = ConversationId, Path), IdempotencyKey, Seen), responses((status = OK, body = Conversation)))]
async fn snooze(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
    Query(Seen { seen }): Query<Seen>,
    Json(Snooze { until }): Json<Snooze>,
) -> Result<Json<Conversation>> {
    let snooze = move |tx: &Tx, conversation: &Standing, actor: &Actor| {
        intent::require_seen(tx, conversation, seen)?;
        triage::snooze(tx, conversation, actor, until)
    };
    change(&app, actor, id, Key::new("snooze", key.0), snooze).await
}

/// End a snooze now
#[utoipa::path(post, path = "/conversations/{id}/wake", tag = "Inbox",
    params(("id" = ConversationId, Path), IdempotencyKey), responses((status = OK, body = Conversation)))]
async fn wake(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    key: IdempotencyKey,
) -> Result<Json<Conversation>> {
    change(&app, actor, id, Key::new("wake", key.0), triage::wake).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ReadMark {
    seq: i64,
}

/// Mark a thread as read by me, up to an entry
#[utoipa::path(post, path = "/conversations/{id}/read", tag = "Inbox",
    params(("id" = ConversationId, Path)), responses((status = OK, body = Conversation)))]
async fn mark_read(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    Json(ReadMark { seq }): Json<ReadMark>,
) -> Result<Json<Conversation>> {
    change(&app, actor, id, None, move |tx, conversation, actor| {
        // Their other consoles show the count too.
        tx.tell(
            Audience::Member(actor.member.id.clone()),
            ToConsole::Changed { conversation: conversation.id.clone() },
        );
        inbox::mark_read(tx, &actor.member.id, &conversation.id, seq)
    })
    .await
}

/// List the members who have a site
#[utoipa::path(get, path = "/sites/{key}/members", tag = "Inbox",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<MemberSummary>)))]
async fn list_site_members(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<MemberSummary>>> {
    let read = move |tx: &Tx| {
        sites::get_for(tx, &actor.member, &key)?;
        Ok(members::list(tx)?.iter().filter(|member| member.has_site(&key)).map(Member::summary).collect())
    };
    paging.cut(app.db.read(read).await?, |member: &MemberSummary| member.id.to_string()).map(Json)
}

/// List a site's canned replies
#[utoipa::path(get, path = "/sites/{key}/canned-replies", tag = "Inbox",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<CannedReply>)))]
async fn list_canned_replies(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<CannedReply>>> {
    let read = move |tx: &Tx| sites::get_for(tx, &actor.member, &key).and_then(|_| canned::list(tx, &key));
    paging.cut(app.db.read(read).await?, |reply| reply.id.to_string()).map(Json)
}

/// Add a canned reply
#[utoipa::path(post, path = "/sites/{key}/canned-replies", tag = "Inbox",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = CannedReply)))]
async fn create_canned_reply(
    actor: Actor,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(content): Json<CannedReplyContent>,
) -> Result<Json<Value>> {
    let lock = Lock::site(&key);
    let create = move |tx: &Tx, actor: &Actor, content| {
        sites::get_for(tx, &actor.member, &key)?;
        canned::save(tx, actor, &key, None, content)
    };
    once.write(lock, actor, content, create).await
}

/// Change a canned reply
#[utoipa::path(put, path = "/sites/{key}/canned-replies/{id}", tag = "Inbox",
    params(("key" = SiteKey, Path), ("id" = CannedReplyId, Path)), responses((status = OK, body = CannedReply)))]
async fn update_canned_reply(
    State(app): State<App>,
    actor: Actor,
    Path((key, id)): Path<(SiteKey, CannedReplyId)>,
    Json(content): Json<CannedReplyContent>,
) -> Result<Json<CannedReply>> {
    let lock = Lock::site(&key);
    let update = move |tx: &Tx| {
        sites::get_for(tx, &actor.member, &key)?;
        canned::save(tx, &actor, &key, Some(id), content)
    };
    app.db.write(lock, update).await.map(Json)
}

/// Delete a canned reply
#[utoipa::path(delete, path = "/sites/{key}/canned-replies/{id}", tag = "Inbox",
    params(("key" = SiteKey, Path), ("id" = CannedReplyId, Path)), responses((status = NO_CONTENT)))]
async fn delete_canned_reply(
    State(app): State<App>,
    actor: Actor,
    Path((key, id)): Path<(SiteKey, CannedReplyId)>,
) -> Result<StatusCode> {
    let lock = Lock::site(&key);
    let delete = move |tx: &Tx| {
        sites::get_for(tx, &actor.member, &key)?;
        canned::delete(tx, &actor, &key, &id)
    };
    app.db.write(lock, delete).await?;
    Ok(StatusCode::NO_CONTENT)
}
