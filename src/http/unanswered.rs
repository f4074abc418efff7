use std::time::Duration;

use axum::{extract::State, http::StatusCode};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Path, Query},
};
use crate::{
    accounts::{Actor, sites},
    app::App,
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{SiteKey, Timestamp},
    unanswered::{self, ArticleDraft, QuestionPlace, UnansweredList, Wanted},
};

const USUAL_PERIOD: Duration = Duration::from_hours(30 * 24);

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_unanswered))
        .routes(routes!(dismiss_unanswered))
        .routes(routes!(draft_article))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// 30 days before `to` by default.
    from: Option<Timestamp>,
    /// Now by default.
    to: Option<Timestamp>,
    /// With `true`, those that were dismissed in place of the others.
    dismissed: Option<bool>,
}

/// List what the AI agent could not answer
///
/// The questions behind empty searches, answers that admit to not knowing, handoffs and bad ratings. Like ones are
/// together, and the most frequent come first.
#[utoipa::path(get, path = "/sites/{key}/unanswered", tag = "Knowledge",
    params(("key" = SiteKey, Path), Filter), responses((status = OK, body = UnansweredList)))]
async fn list_unanswered(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    Query(filter): Query<Filter>,
) -> Result<Json<UnansweredList>> {
    let site = app.db.look_up(move |tx| sites::get_for(tx, &actor.member, &key)).await?.key;
    let from = filter.from.unwrap_or(filter.to.unwrap_or_else(Timestamp::now) - USUAL_PERIOD);
    let to = filter.to.unwrap_or(Timestamp(i64::MAX));
    if from > to {
        return Err(Error::invalid("from must not be after to."));
    }
    let wanted = Wanted { site, from, to, dismissed: filter.dismissed == Some(true) };
    unanswered::list(&app.db, app.flows.finder(), wanted).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Dismissal {
    #[schema(max_items = 2000)]
    questions: Vec<QuestionPlace>,
    /// False puts them back.
    dismissed: bool,
}

/// Dismiss unanswered questions, or put them back
///
/// Admins only. A question that is asked again later is listed again.
#[utoipa::path(post, path = "/sites/{key}/unanswered/dismissals", tag = "Knowledge",
    params(("key" = SiteKey, Path)), responses((status = NO_CONTENT)))]
async fn dismiss_unanswered(
    State(app): State<App>,
    _admin: Admin,
    Path(key): Path<SiteKey>,
    Json(Dismissal { questions, dismissed }): Json<Dismissal>,
) -> Result<StatusCode> {
    let lock = Lock::site(&key);
    let write = move |tx: &Tx| unanswered::set_dismissed(tx, &sites::get(tx, &key)?.key, &questions, dismissed);
    app.db.write(lock, write).await.map(|()| StatusCode::NO_CONTENT)
}

/// Have the model draft an article
///
/// Admins only. The site's model reads a visitor's question and what members replied, without the visitor's details.
/// Nothing is saved.
#[utoipa::path(post, path = "/sites/{key}/article-drafts", tag = "Knowledge",
    params(("key" = SiteKey, Path)), responses((status = OK, body = ArticleDraft)))]
async fn draft_article(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(question): Json<QuestionPlace>,
) -> Result<Json<ArticleDraft>> {
    let site = app.db.look_up(move |tx| sites::get(tx, &key)).await?.key;
    app.shares.article_drafts.check(&admin)?;
    let drafting = unanswered::draft_article(&app.db, &app.models, admin.member, site, question);
    app.closing.run_until_cancelled(drafting).await.ok_or_else(Error::shutting_down)?.map(Json)
}
