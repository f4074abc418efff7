use axum::{
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::StatusCode,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Paging, Path, Query, unreadable_body},
};
use crate::{
    accounts::{Actor, sites},
    app::App,
    db::{Lock, Tx},
    error::{Error, Result},
    knowledge::{self, Article, ArticleContent, ArticleSummary, Passage, Prepared},
    protocol::{ArticleId, List, SiteKey},
    search,
};

const PASSAGES_FOUND: usize = 10;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_articles, create_article))
        .routes(routes!(upload_article))
        .routes(routes!(get_article, update_article, delete_article))
        .routes(routes!(search_passages))
}

/// List a site's articles
#[utoipa::path(get, path = "/sites/{key}/articles", tag = "Knowledge",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<ArticleSummary>)))]
async fn list_articles(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<ArticleSummary>>> {
    let read = move |tx: &Tx| sites::get_for(tx, &actor.member, &key).and_then(|_| knowledge::list(tx, &key));
    paging.cut(app.db.read(read).await?, |article| article.id.to_string()).map(Json)
}

/// Write an article
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/articles", tag = "Knowledge",
    params(("key" = SiteKey, Path)), responses((status = OK, body = Article)))]
async fn create_article(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Json(content): Json<ArticleContent>,
) -> Result<Json<Article>> {
    let article = prepare(|| Prepared::new(content)).await?;
    app.db
        .write(Lock::site(&key), move |tx| knowledge::create(tx, &admin, &sites::get(tx, &key)?.key, article, false))
        .await
        .map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ArticleFile {
    /// The file's name.
    name: String,
    /// Whether to replace the article that came from a file of this name. Otherwise the answer is 409.
    replace: Option<bool>,
}

/// Upload an article
///
/// Admins only. The body is a Markdown or text file.
#[utoipa::path(post, path = "/sites/{key}/article-files", tag = "Knowledge", params(("key" = SiteKey, Path), ArticleFile),
    request_body(content = String, content_type = "text/markdown"), responses((status = OK, body = Article)))]
async fn upload_article(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    Query(ArticleFile { name, replace }): Query<ArticleFile>,
    bytes: Result<Bytes, BytesRejection>,
) -> Result<Json<Article>> {
    let bytes = bytes.map_err(|rejection| unreadable_body(rejection.status(), &rejection.body_text()))?;
    let article = prepare(move || Prepared::from_file(&name, &bytes)).await?;
    let lock = Lock::site(&key);
    let create =
        move |tx: &Tx| knowledge::create(tx, &admin, &sites::get(tx, &key)?.key, article, replace == Some(true));
    app.db.write(lock, create).await.map(Json)
}

/// Read an article
#[utoipa::path(get, path = "/sites/{key}/articles/{id}", tag = "Knowledge",
    params(("key" = SiteKey, Path), ("id" = ArticleId, Path)), responses((status = OK, body = Article)))]
async fn get_article(
    State(app): State<App>,
    actor: Actor,
    Path((key, id)): Path<(SiteKey, ArticleId)>,
) -> Result<Json<Article>> {
    let read = move |tx: &Tx| {
        sites::get_for(tx, &actor.member, &key)?;
        knowledge::get(tx, &key, &id)
    };
    app.db.read(read).await.map(Json)
}

/// Change an article
///
/// Admins only.
#[utoipa::path(put, path = "/sites/{key}/articles/{id}", tag = "Knowledge",
    params(("key" = SiteKey, Path), ("id" = ArticleId, Path)), responses((status = OK, body = Article)))]
async fn update_article(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, ArticleId)>,
    Json(content): Json<ArticleContent>,
) -> Result<Json<Article>> {
    let article = prepare(|| Prepared::new(content)).await?;
    app.db.write(Lock::site(&key), move |tx| knowledge::update(tx, &admin, &key, &id, article)).await.map(Json)
}

/// Delete an article
///
/// Admins only.
#[utoipa::path(delete, path = "/sites/{key}/articles/{id}", tag = "Knowledge",
    params(("key" = SiteKey, Path), ("id" = ArticleId, Path)), responses((status = NO_CONTENT)))]
async fn delete_article(
    State(app): State<App>,
    Admin(admin): Admin,
    Path((key, id)): Path<(SiteKey, ArticleId)>,
) -> Result<StatusCode> {
    app.db.write(Lock::site(&key), move |tx| knowledge::delete(tx, &admin, &key, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Question {
    #[param(max_length = 200)]
    q: String,
}

/// Search a site's articles
///
/// The ten passages that fit best, the best first.
#[utoipa::path(get, path = "/sites/{key}/passages", tag = "Knowledge",
    params(("key" = SiteKey, Path), Question), responses((status = OK, body = List<Passage>)))]
async fn search_passages(
    State(app): State<App>,
    actor: Actor,
    Path(key): Path<SiteKey>,
    Query(Question { q }): Query<Question>,
) -> Result<Json<List<Passage>>> {
    search::check_length(&q)?;
    let search = move |tx: &Tx| {
        sites::get_for(tx, &actor.member, &key)?;
        knowledge::search(tx, &key, &q, PASSAGES_FOUND)
    };
    app.db.search(search).await.map(List::complete).map(Json)
}

async fn prepare(work: impl FnOnce() -> Result<Prepared> + Send + 'static) -> Result<Prepared> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
