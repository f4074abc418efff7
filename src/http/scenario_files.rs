//! The ways by which scenarios come and go, other than one at a time: from a conversation, and as a file.

use axum::{
    body::{Body, to_bytes},
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path, Query, in_time},
};
use crate::{
    app::App,
    conversations,
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{ConversationId, ScenarioContent, SiteKey},
    scenarios::{
        proposal::{self, ScenarioProposal},
        transfer::{self, FILE_BYTES, Format, ScenarioImport},
    },
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(propose_scenario)).routes(routes!(import_scenarios, export_scenarios))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Until {
    /// The `seq` of the visitor's message with which it ends. Without it, it is their last episode, as far as a handoff.
    message: Option<i64>,
}

/// Propose a scenario from a conversation
///
/// Admins only. It stores nothing. Sensitive values are left out, and made-up details replace the visitor's.
#[utoipa::path(get, path = "/conversations/{id}/scenario", tag = "Scenarios",
    params(("id" = ConversationId, Path), Until), responses((status = OK, body = ScenarioProposal)))]
async fn propose_scenario(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<ConversationId>,
    Query(Until { message }): Query<Until>,
) -> Result<Json<ScenarioProposal>> {
    let member = admin.member.clone();
    let conversation = app.db.look_up(move |tx| conversations::standing_for(tx, &member, &id)).await?;
    let live = app.calls.functions(&conversation).await?;
    let propose = move |tx: &Tx| proposal::propose(tx, &admin.member, &conversation, message, live.as_deref());
    app.db.search(propose).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Import {
    /// Only say what it would do.
    preview: Option<bool>,
}

/// Import scenarios
///
/// Admins only. The body is an export if its type is `application/json`, and otherwise a CSV of questions. A scenario
/// with the name and the messages of a saved one updates that. If one is at fault, none is imported.
#[utoipa::path(post, path = "/sites/{key}/scenario-file", tag = "Scenarios", params(("key" = SiteKey, Path), Import),
    request_body(content((String = "text/csv"), (Vec<ScenarioContent> = "application/json"))),
    responses((status = OK, body = ScenarioImport)))]
async fn import_scenarios(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Query(Import { preview }): Query<Import>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<ScenarioImport>> {
    let is_json =
        headers.get(header::CONTENT_TYPE).is_some_and(|given| given.as_bytes().starts_with(b"application/json"));
    let format = if is_json { Format::Json } else { Format::Csv };
    let too_large = |_| Error::too_large(format!("A file of scenarios may have at most {} MiB.", FILE_BYTES >> 20));
    let bytes = in_time(to_bytes(body, FILE_BYTES)).await?.map_err(too_large)?;
    let file = tokio::task::spawn_blocking(move || transfer::read(&bytes, format)).await.map_err(Error::internal)??;
    let imported = match preview {
        Some(true) => app.db.search(move |tx| transfer::import(tx, None, &key, file)).await,
        _ => app.db.write(Lock::site(&key), move |tx| transfer::import(tx, Some(&admin), &key, file)).await,
    };
    imported.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    /// `json`, the default, has all of each scenario. `csv` has its messages and expectations.
    #[param(inline)]
    format: Option<Format>,
}

/// Export a site's scenarios
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/scenario-file", tag = "Scenarios", params(("key" = SiteKey, Path), Export),
    responses((status = OK, content((Vec<ScenarioContent> = "application/json"), (String = "text/csv")))))]
async fn export_scenarios(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(Export { format }): Query<Export>,
) -> Result<Response> {
    let format = format.unwrap_or_default();
    let file = app.db.search(move |tx| transfer::export(tx, &key, format)).await?;
    let (media_type, disposition) = match format {
        Format::Json => ("application/json", "attachment; filename=\"pagehand-scenarios.json\""),
        Format::Csv => ("text/csv; charset=utf-8", "attachment; filename=\"pagehand-scenarios.csv\""),
    };
    Ok(([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, disposition)], file).into_response())
}
