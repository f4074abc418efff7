use axum::{
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{Json, Paging, Path, Query},
};
use crate::{
    app::App,
    conversations::inbox,
    error::{Error, Result},
    protocol::{List, SiteKey},
    reports::{self, Counted, Narrowing, Report, Selection, Table},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_report))
        .routes(routes!(export_report))
        .routes(routes!(list_report_conversations))
}

/// Get a site's report
///
/// Admins only. It counts a period and the one before it. Tests and scenarios are left out.
#[utoipa::path(get, path = "/sites/{key}/report", tag = "Reports",
    params(("key" = SiteKey, Path), Selection), responses((status = OK, body = Report)))]
async fn get_report(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(selection): Query<Selection>,
) -> Result<Response> {
    let report = reports::count(&app.db, key, selection).await?;
    // A long period is megabytes of JSON, and this thread serves chats too.
    tokio::task::spawn_blocking(move || Json(report).into_response()).await.map_err(Error::internal)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    /// `days` by default.
    #[param(inline)]
    table: Option<Table>,
}

/// Export one table of a report
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/report/export", tag = "Reports",
    params(("key" = SiteKey, Path), Export, Selection), responses((status = OK, content((String = "text/csv")))))]
async fn export_report(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(Export { table }): Query<Export>,
    Query(selection): Query<Selection>,
) -> Result<Response> {
    let (report, table) = (reports::count(&app.db, key, selection).await?, table.unwrap_or_default());
    let disposition = format!("attachment; filename=\"{}\"", report.file_name(table));
    let headers = [(header::CONTENT_TYPE, "text/csv; charset=utf-8"), (header::CONTENT_DISPOSITION, &disposition)];
    Ok((headers, report.csv(table)?).into_response())
}

/// List the conversations behind a report's number
///
/// Admins only. A conversation is listed once for each of its episodes or ratings that was counted.
#[utoipa::path(get, path = "/sites/{key}/report/conversations", tag = "Reports",
    params(("key" = SiteKey, Path), Narrowing, Selection, Paging), responses((status = OK, body = List<Counted>)))]
async fn list_report_conversations(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(narrowing): Query<Narrowing>,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Counted>>> {
    let limit = paging.limit()?;
    let mut list = reports::conversations(&app.db, key, selection, narrowing, paging.cursor, limit).await?;
    let mut conversations: Vec<_> = list.items.iter().map(|item| item.conversation.clone()).collect();
    inbox::with_presence(&app.pages, &mut conversations).await;
    list.items.iter_mut().zip(conversations).for_each(|(item, conversation)| item.conversation = conversation);
    Ok(Json(list))
}
