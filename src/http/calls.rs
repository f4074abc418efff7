use axum::{
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::stream;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{IdempotencyKey, Json, Paging, Path, Query},
};
use crate::{
    accounts::{Actor, admin_log, credentials::Credential},
    app::App,
    calls::{CallRequest, Caller, Target, decisions, export::Format, listing},
    conversations::standing_for,
    db::Lock,
    error::{Error, Result},
    protocol::{Call, CallId, ConversationId, List, Manifest, PageId, limits},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_functions))
        .routes(routes!(call_function))
        .routes(routes!(get_call))
        .routes(routes!(cancel_call))
        .routes(routes!(list_calls))
        .routes(routes!(export_calls))
}

/// List the functions of the visitor's active page
///
/// Needs no join. While the visitor is between two pages, it waits for the next.
#[utoipa::path(get, path = "/conversations/{id}/functions", tag = "Calls",
    params(("id" = ConversationId, Path)), responses((status = OK, body = List<Manifest>)))]
async fn list_functions(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
) -> Result<Json<List<Manifest>>> {
    let member = actor.member.clone();
    let conversation = app.db.read(move |tx| standing_for(tx, &member, &id)).await?;
    Ok(Json(List::complete(app.calls.functions_for(&conversation, Some(&actor.member)).await?.unwrap_or_default())))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCall {
    /// As the page declared it.
    name: String,
    #[schema(value_type = Option<HashMap<String, Value>>)]
    arguments: Option<Value>,
    /// How long to wait for the handler: 10 by default, 300 at most.
    timeout_s: Option<f64>,
    /// The active page by default.
    page: Option<PageId>,
    /// With false, the answer comes as soon as the call is on record, and `GET /calls/{id}` tells how it ends.
    wait: Option<bool>,
    /// A model proposed this call. I am still its caller, but the visitor confirms a press as they would the AI agent's.
    suggested: Option<bool>,
}

/// Call a function
///
/// Waits for the call to end, unless `wait` is false, and answers 200 whatever its status. Answers 403 when I have not
/// joined.
#[utoipa::path(post, path = "/conversations/{id}/calls", tag = "Calls",
    params(("id" = ConversationId, Path),
        ("Idempotency-Key" = Option<String>, Header, description = "A retry with the same key gets the same call.")),
    responses((status = OK, body = Call)))]
async fn call_function(
    State(app): State<App>,
    actor: Actor,
    credential: Credential,
    Path(id): Path<ConversationId>,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    Json(body): Json<NewCall>,
) -> Result<Json<Call>> {
    let request = CallRequest {
        conversation: id,
        caller: Caller::Member { actor, credential },
        name: body.name,
        arguments: body.arguments.unwrap_or_else(|| json!({})).into(),
        timeout: limits::handler_wait(body.timeout_s),
        target: body.page.map_or(Target::ActivePage, Target::Page),
        idempotency_key,
        sensitive: false,
        suggested: body.suggested.unwrap_or_default(),
        cancel: Default::default(),
    };
    Ok(Json(match body.wait {
        Some(false) => app.calls.call_detached(request).await?,
        _ => app.calls.call(request).await?.call,
    }))
}

/// Get a call
///
/// A token gets only the calls that it made. If a sensitive call was made without waiting or with an idempotency key,
/// its caller gets its result here for 60 seconds after it ends.
#[utoipa::path(get, path = "/calls/{id}", tag = "Calls", params(("id" = CallId, Path)),
    responses((status = OK, body = Call)))]
async fn get_call(State(app): State<App>, actor: Actor, Path(id): Path<CallId>) -> Result<Json<Call>> {
    app.calls.get(actor, id).await.map(Json)
}

/// Cancel a call of mine
///
/// Only while it waits for approval or for the visitor. It ends as `refused`, with `cancelled`.
#[utoipa::path(post, path = "/calls/{id}/cancel", tag = "Calls", params(("id" = CallId, Path)),
    responses((status = OK, body = Call)))]
async fn cancel_call(State(app): State<App>, actor: Actor, Path(id): Path<CallId>) -> Result<Json<Call>> {
    app.db.write(Lock::Nothing, move |tx| decisions::cancel(tx, &actor.member, &id)).await.map(Json)
}

/// Read the audit log
///
/// Newest first, on my sites.
#[utoipa::path(get, path = "/calls", tag = "Calls", params(listing::Filter, Paging), responses((status = OK, body = List<Call>)))]
async fn list_calls(
    State(app): State<App>,
    actor: Actor,
    Query(filter): Query<listing::Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Call>>> {
    let (limit, cursor) = (paging.limit()?, paging.cursor.as_deref().map(CallId::from));
    app.db.search(move |tx| listing::list(tx, &actor.member, &filter, cursor, limit)).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    format: Format,
}

/// Export the audit log
///
/// Admins only.
#[utoipa::path(get, path = "/calls/export", tag = "Calls", params(Export, listing::Filter),
    responses((status = OK, content((String = "text/csv"), (String = "application/x-ndjson")))))]
async fn export_calls(
    State(app): State<App>,
    Admin(admin): Admin,
    Query(Export { format }): Query<Export>,
    Query(filter): Query<listing::Filter>,
) -> Result<Response> {
    let (actor, details) = (admin.clone(), json!({"format": format.extension(), "filter": filter}));
    app.db.write(Lock::Nothing, move |tx| admin_log::record(tx, Some(&actor), "calls.exported", details)).await?;
    // The state is the next stretch's cursor, and None after the last. A failure cuts the download off.
    let stretches = stream::try_unfold(Some(None), move |next: Option<Option<CallId>>| {
        let (db, member, filter) = (app.db.clone(), admin.member.clone(), filter.clone());
        async move {
            let Some(cursor) = next else { return Ok::<_, Error>(None) };
            let first = cursor.is_none();
            let calls = db.search(move |tx| listing::list(tx, &member, &filter, cursor, limits::LIST_ITEMS)).await?;
            Ok(Some((format.write(&calls.items, first)?, calls.next_cursor.map(|cursor| Some(cursor.as_str().into())))))
        }
    });
    let disposition = format!("attachment; filename=\"pagehand-calls.{}\"", format.extension());
    let headers = [(header::CONTENT_TYPE, format.media_type()), (header::CONTENT_DISPOSITION, &disposition)];
    Ok((headers, Body::from_stream(stretches)).into_response())
}
