//! What a member can ask of the site's model in a conversation.

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path, Query},
    site_settings::{read, save},
};
use crate::{
    accounts::{Actor, credentials::Credential, sites},
    app::App,
    calls::Caller,
    db::Tx,
    error::{Error, Result},
    protocol::{ConversationId, SiteKey},
    suggestions::{self, Helper, Original, Suggestion, SuggestionSettings, Translation},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(suggest))
        .routes(routes!(summarise))
        .routes(routes!(translate))
        .routes(routes!(get_suggestion_settings, set_suggestion_settings))
        .routes(routes!(get_suggestion_status))
}

async fn helper(app: &App, actor: &Actor, id: ConversationId) -> Result<Helper> {
    Helper::new(&app.db, &app.models, app.flows.resources().caps, actor, id).await
}

/// Suggest a reply and the next call
///
/// Asks the site's model, and changes nothing in the thread. Needs no join. The model is shown no notes, and only the
/// functions that I may run.
#[utoipa::path(post, path = "/conversations/{id}/suggestions", tag = "Suggestions",
    params(("id" = ConversationId, Path)), responses((status = OK, body = Suggestion)))]
async fn suggest(
    State(app): State<App>,
    actor: Actor,
    credential: Credential,
    Path(id): Path<ConversationId>,
) -> Result<Json<Suggestion>> {
    let helper = helper(&app, &actor, id).await?;
    suggestions::suggest(&helper, &app.calls, app.flows.finder(), Caller::Member { actor, credential }).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SummaryLanguage {
    /// Its English name or its tag. English by default.
    language: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ConversationSummary {
    /// A few lines of plain text.
    text: String,
}

/// Summarise a conversation
///
/// For the team: the model is shown the notes too. Nothing is stored.
#[utoipa::path(post, path = "/conversations/{id}/summary", tag = "Suggestions",
    params(("id" = ConversationId, Path), SummaryLanguage), responses((status = OK, body = ConversationSummary)))]
async fn summarise(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    Query(SummaryLanguage { language }): Query<SummaryLanguage>,
) -> Result<Json<ConversationSummary>> {
    let helper = helper(&app, &actor, id).await?;
    let text = suggestions::summarise(&helper, language.as_deref().unwrap_or("English")).await?;
    Ok(Json(ConversationSummary { text }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewTranslation {
    /// The `seq` of a message or a note. Give this or `text`.
    entry: Option<i64>,
    /// Such as a reply that has not been sent.
    text: Option<String>,
    /// Its English name or its tag. By default, the one in which the visitor writes.
    language: Option<String>,
}

/// Translate an entry or a reply
///
/// Nothing is stored or sent.
#[utoipa::path(post, path = "/conversations/{id}/translations", tag = "Suggestions",
    params(("id" = ConversationId, Path)), responses((status = OK, body = Translation)))]
async fn translate(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
    Json(NewTranslation { entry, text, language }): Json<NewTranslation>,
) -> Result<Json<Translation>> {
    let helper = helper(&app, &actor, id).await?;
    let original = match (entry, text) {
        (Some(seq), None) => Original::Entry(seq),
        (None, Some(text)) => Original::Text(text),
        _ => return Err(Error::invalid("Give either entry or text.")),
    };
    suggestions::translate(&helper, original, language.as_deref()).await.map(Json)
}

/// Get whether a site allows suggestions
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/suggestions", tag = "Suggestions",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SuggestionSettings)))]
async fn get_suggestion_settings(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
) -> Result<Json<SuggestionSettings>> {
    read(&app, key).await
}

/// Turn a site's suggestions on or off
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/suggestions", tag = "Suggestions",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SuggestionSettings)))]
async fn set_suggestion_settings(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(settings): Json<SuggestionSettings>,
) -> Result<Json<SuggestionSettings>> {
    save(&app, admin, key, settings).await
}

#[derive(Serialize, ToSchema)]
struct SuggestionStatus {
    /// They are on, and the site has a model.
    available: bool,
}

/// Get whether I can ask for suggestions on a site
#[utoipa::path(get, path = "/sites/{key}/suggestions/status", tag = "Suggestions",
    params(("key" = SiteKey, Path)), responses((status = OK, body = SuggestionStatus)))]
async fn get_suggestion_status(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
) -> Result<Json<SuggestionStatus>> {
    let models = app.models.clone();
    let read = move |tx: &Tx| suggestions::is_available(tx, &models, &sites::get_for(tx, &actor.member, &key)?.key);
    Ok(Json(SuggestionStatus { available: app.db.read(read).await? }))
}
