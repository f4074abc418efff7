use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Paging, Path, Query},
};
use crate::{
    accounts::{Actor, sites},
    app::App,
    conversations,
    db::{Lock, Tx},
    error::{Error, Result},
    flows::{
        self,
        headless::{FlowReply, RunFlow},
        runs::{self, Of},
        testing::{self, FlowTest},
        versions,
    },
    protocol::*,
    scenarios,
    shares::Claimant,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_flow_schema))
        .routes(routes!(get_flow_resources))
        .routes(routes!(validate_flow))
        .routes(routes!(get_draft, save_draft))
        .routes(routes!(list_flow_versions, publish_draft))
        .routes(routes!(get_flow_version))
        .routes(routes!(unpublish_flow))
        .routes(routes!(list_site_runs, run_flow))
        .routes(routes!(begin_test))
        .routes(routes!(run_test))
        .routes(routes!(list_conversation_runs))
        .routes(routes!(get_trace))
}

/// Get the JSON Schema of a flow
///
/// Each type of node is in `$defs`, under its name. Needs no token.
#[utoipa::path(get, path = "/flows/schema", tag = "Flows", security(()),
    responses((status = OK, body = HashMap<String, Value>)))]
async fn get_flow_schema() -> Json<&'static Value> {
    Json(&flows::SCHEMA)
}

#[derive(Serialize, ToSchema)]
struct FlowResources {
    /// The server's default, as `PROVIDER:NAME`. A site can choose another.
    #[schema(required)]
    model: Option<String>,
    /// The names of the secrets that an `http_request` node can read.
    secrets: Vec<String>,
}

/// Get what this server gives flows
///
/// Admins only.
#[utoipa::path(get, path = "/flows/resources", tag = "Flows", responses((status = OK, body = FlowResources)))]
async fn get_flow_resources(State(app): State<App>, _: Admin) -> Result<Json<FlowResources>> {
    let secrets = app.flows.resources().secrets.clone();
    let secrets = app.db.look_up(move |tx| secrets.names(tx)).await?;
    Ok(Json(FlowResources { model: app.models.defaults().model, secrets }))
}

/// Check a flow without saving it
///
/// Admins only.
#[utoipa::path(post, path = "/flows/validate", tag = "Flows", request_body = HashMap<String, Value>,
    responses((status = OK, body = FlowFindings)))]
async fn validate_flow(_: Admin, Json(flow): Json<Value>) -> Result<Json<FlowFindings>> {
    reviewed(move || flows::findings(&flow)).await
}

/// Get a site's draft flow
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/flow", tag = "Flows",
    params(("key" = SiteKey, Path)), responses((status = OK, body = FlowDraft)))]
async fn get_draft(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<FlowDraft>> {
    reviewed(app.db.read(move |tx| versions::draft(tx, &key)).await?).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SaveDraft {
    #[schema(value_type = HashMap<String, Value>)]
    flow: Map<String, Value>,
    /// The revision that it was edited from.
    revision: i64,
}

/// Save a site's draft flow
///
/// Admins only. The flow may be invalid. Answers 409 `draft_changed` if someone else has saved since `revision`.
#[utoipa::path(put, path = "/sites/{key}/flow", tag = "Flows",
    params(("key" = SiteKey, Path)), responses((status = OK, body = FlowDraft)))]
async fn save_draft(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Json(SaveDraft { flow, revision }): Json<SaveDraft>,
) -> Result<Json<FlowDraft>> {
    let save = app.db.write(Lock::site(&key), move |tx| {
        versions::save_draft(tx, &key, &flow.into(), revision).and_then(|()| versions::draft(tx, &key))
    });
    reviewed(save.await?).await
}

async fn reviewed<T: Send + 'static>(review: impl FnOnce() -> T + Send + 'static) -> Result<Json<T>> {
    tokio::task::spawn_blocking(review).await.map(Json).map_err(Error::internal)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PublishDraft {
    /// The draft's revision.
    revision: i64,
}

/// Publish a site's draft flow
///
/// Admins only. Refuses with `invalid_flow`, naming each node and cause, or with 409 `draft_changed`.
#[utoipa::path(post, path = "/sites/{key}/flow/versions", tag = "Flows",
    params(("key" = SiteKey, Path)), responses((status = OK, body = FlowVersion)))]
async fn publish_draft(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(PublishDraft { revision }): Json<PublishDraft>,
) -> Result<Json<FlowVersion>> {
    app.db.write(Lock::site(&key), move |tx| versions::publish_draft(tx, &key, revision, &admin)).await.map(Json)
}

/// Unpublish a site's flow
///
/// Admins only. Visitors then reach the team directly. The draft and the versions stay.
#[utoipa::path(delete, path = "/sites/{key}/flow/published", tag = "Flows",
    params(("key" = SiteKey, Path)), responses((status = NO_CONTENT)))]
async fn unpublish_flow(State(app): State<App>, Admin(admin): Admin, Path(key): Path<SiteKey>) -> Result<StatusCode> {
    app.flows.unpublish(key, admin).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a site's published flows
///
/// Admins only. Newest first; the first answers visitors, unless it was unpublished.
#[utoipa::path(get, path = "/sites/{key}/flow/versions", tag = "Flows",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<FlowVersion>)))]
async fn list_flow_versions(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<FlowVersion>>> {
    app.db.read(move |tx| versions::list(tx, &key, paging.cursor.as_deref(), paging.limit()?)).await.map(Json)
}

/// Get a published flow
///
/// Admins only. To restore it, save it as the draft.
#[utoipa::path(get, path = "/sites/{key}/flow/versions/{version}", tag = "Flows",
    params(("key" = SiteKey, Path), ("version" = i64, Path)), responses((status = OK, body = HashMap<String, Value>)))]
async fn get_flow_version(
    State(app): State<App>,
    _: Admin,
    Path((key, version)): Path<(SiteKey, i64)>,
) -> Result<Json<Value>> {
    app.db.read(move |tx| versions::source(tx, &key, version.into())).await.map(Json)
}

/// Send a message to a site's flow
///
/// Runs the published flow as a visitor who has no browser, and waits for its reply.
#[utoipa::path(post, path = "/sites/{key}/runs", tag = "Flows",
    params(("key" = SiteKey, Path)), responses((status = OK, body = FlowReply)))]
async fn run_flow(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    Json(message): Json<RunFlow>,
) -> Result<Json<FlowReply>> {
    let source = actor.parties();
    let site = app.db.read(move |tx| sites::get_for(tx, &actor.member, &key)).await?.key;
    let reply = app.closing.run_until_cancelled(app.flows.converse(site, message, source)).await;
    reply.ok_or_else(Error::shutting_down)?.map(Json)
}

/// Begin a test of a site's draft flow
///
/// Admins only. Refuses with `invalid_flow`. The test's conversation stays out of the inbox and the statistics.
#[utoipa::path(post, path = "/sites/{key}/flow/tests", tag = "Flows",
    params(("key" = SiteKey, Path)), responses((status = OK, body = FlowTest)))]
async fn begin_test(State(app): State<App>, _: Admin, Path(key): Path<SiteKey>) -> Result<Json<FlowTest>> {
    app.db.write(Lock::site(&key), move |tx| testing::begin(tx, &key)).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RunTest {
    /// Without it, the visitor opens the chat.
    text: Option<String>,
}

/// Send a message in a test
///
/// Admins only. Runs the draft as it now stands, as a visitor who has no browser, and waits for its reply.
#[utoipa::path(post, path = "/conversations/{id}/test-runs", tag = "Flows",
    params(("id" = ConversationId, Path)), responses((status = OK, body = FlowReply)))]
async fn run_test(
    State(app): State<App>,
    _: Admin,
    Path(id): Path<ConversationId>,
    Json(RunTest { text }): Json<RunTest>,
) -> Result<Json<FlowReply>> {
    let reply = app.closing.run_until_cancelled(app.flows.converse_in_test(id, text)).await;
    reply.ok_or_else(Error::shutting_down)?.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct RunFilter {
    status: Option<RunStatus>,
    /// With `true`, only those that left the visitor without an answer.
    unanswered: Option<bool>,
}

/// List a site's runs
///
/// Newest first.
#[utoipa::path(get, path = "/sites/{key}/runs", tag = "Flows",
    params(("key" = SiteKey, Path), RunFilter, Paging), responses((status = OK, body = List<Run>)))]
async fn list_site_runs(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    Query(filter): Query<RunFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Run>>> {
    let limit = paging.limit()?;
    let list = move |tx: &Tx| {
        let site = sites::get_for(tx, &actor.member, &key)?.key;
        let of = if filter.unanswered == Some(true) { Of::Unanswered(site) } else { Of::Site(site) };
        runs::list(tx, &of, filter.status, paging.cursor, limit)
    };
    app.db.read(list).await.map(Json)
}

/// List a conversation's runs
///
/// Newest first.
#[utoipa::path(get, path = "/conversations/{id}/runs", tag = "Flows",
    params(("id" = ConversationId, Path), Paging), responses((status = OK, body = List<Run>)))]
async fn list_conversation_runs(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Run>>> {
    let limit = paging.limit()?;
    let list = move |tx: &Tx| {
        let conversation = conversations::standing_for(tx, &actor.member, &id)?;
        runs::list(tx, &Of::Conversation(conversation.id), None, paging.cursor, limit)
    };
    app.db.read(list).await.map(Json)
}

/// Get a run with its trace
///
/// One that played a scenario is for admins only, and there is no such conversation as it names.
#[utoipa::path(get, path = "/runs/{id}", tag = "Flows",
    params(("id" = RunId, Path)), responses((status = OK, body = Trace)))]
async fn get_trace(State(app): State<App>, actor: Actor, Path(id): Path<RunId>) -> Result<Json<Value>> {
    let read = move |tx: &Tx| match scenarios::attempts::trace(tx, &actor.member, &id)? {
        Some(trace) => Ok(trace),
        None => Ok(json!(runs::trace(tx, &actor.member, &id)?)),
    };
    app.db.read(read).await.map(Json)
}
