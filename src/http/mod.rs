//! The HTTP door. Handlers parse, authorise, call a feature and reply; their annotations make the OpenAPI document.

mod admin_log;
mod alerts;
pub mod assets;
mod assignment;
mod attachments;
mod auth;
mod calls;
mod channels;
mod conversations;
mod doctor;
mod edits;
mod extract;
mod flow_from_calls;
mod flow_secrets;
mod flows;
mod follow_up;
mod inbox;
mod jobs;
mod knowledge;
pub mod listen;
mod mail;
mod mail_in;
mod mail_servers;
mod mcp;
mod members;
mod models;
mod once;
mod openapi;
mod operations;
mod password_links;
mod policies;
mod privacy;
mod problem;
mod ratings;
mod reference;
mod reports;
mod sample;
mod saved_views;
mod scenario_files;
mod scenario_runs;
mod scenarios;
mod scopes;
mod session;
mod sessions;
mod signing_in;
mod site_settings;
mod sites;
mod sockets;
mod sources;
mod spending;
mod sso;
mod sso_sign_in;
mod suggestions;
mod tags;
mod tokens;
mod totp;
mod unanswered;
mod unread;
pub mod warnings;
mod webhooks;
mod weekly_report;

use std::{panic::AssertUnwindSafe, time::Instant};

use axum::{
    Router,
    extract::{DefaultBodyLimit, MatchedPath, Request},
    http::{HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use futures_util::FutureExt;
pub use openapi::document as openapi_document;
use utoipa_axum::router::OpenApiRouter;

use crate::{
    app::{App, metrics},
    error::Error,
    protocol::limits,
};

const API_PREFIX: &str = "/api/v1";

fn api() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .merge(session::routes())
        .merge(sessions::routes())
        .merge(totp::routes())
        .merge(conversations::routes())
        .merge(inbox::routes())
        .merge(saved_views::routes())
        .merge(tags::routes())
        .merge(assignment::routes())
        .merge(knowledge::routes())
        .merge(sources::routes())
        .merge(unanswered::routes())
        .merge(attachments::routes())
        .merge(channels::routes())
        .merge(mail_in::routes())
        .merge(follow_up::routes())
        .merge(mail_servers::routes())
        .merge(calls::routes())
        .merge(suggestions::routes())
        .merge(policies::routes())
        .merge(doctor::routes())
        .merge(reports::routes())
        .merge(privacy::routes())
        .merge(flows::routes())
        .merge(flow_from_calls::routes())
        .merge(scenario_files::routes())
        .merge(flow_secrets::routes())
        .merge(scenarios::routes())
        .merge(scenario_runs::routes())
        .merge(models::routes())
        .merge(sites::routes())
        .merge(site_settings::routes())
        .merge(ratings::routes())
        .merge(weekly_report::routes())
        .merge(spending::routes())
        .merge(sample::routes())
        .merge(members::routes())
        .merge(edits::routes())
        .merge(password_links::routes())
        .merge(sso::routes())
        .merge(sso_sign_in::routes())
        .merge(tokens::routes())
        .merge(alerts::routes())
        .merge(admin_log::routes())
        .merge(jobs::routes())
        .merge(warnings::routes())
        .merge(mcp::routes())
        .merge(webhooks::routes())
}

pub fn router(app: App) -> Router {
    let api = Router::from(api())
        .route("/openapi.json", get(async || axum::Json(openapi::document())))
        .route("/live", get(sockets::console))
        .route("/conversations/{id}/view", get(sockets::watcher))
        .method_not_allowed_fallback(async || {
            problem::response(
                StatusCode::METHOD_NOT_ALLOWED,
                "method_not_allowed",
                "This route does not take that method.",
            )
        });
    Router::new()
        .nest(API_PREFIX, api)
        .route("/api/{*rest}", any(async || Error::not_found("route")))
        .route("/mcp", any(mcp::serve))
        .route("/socket", get(sockets::page))
        .route("/widget/view", get(sockets::recorder))
        .route("/widget/farewell", post(sockets::farewell))
        .route("/widget/unread", post(unread::ask))
        .route("/widget/sites/{key}", get(sites::widget_setup))
        .route("/widget/sites/{key}/regions", get(sites::widget_regions))
        .merge(attachments::widget_routes())
        .merge(mail::link_routes())
        .merge(operations::routes())
        .merge(reference::routes())
        .merge(assets::routes())
        .layer(middleware::from_fn(around_every_route))
        .with_state(app)
}

/// One layer, since each costs every request a box and a copy of the layers below. It logs the route's pattern: a path
/// or a query could hold a secret.
async fn around_every_route(mut request: Request, next: Next) -> Response {
    DefaultBodyLimit::max(limits::REQUEST_BYTES).apply(&mut request);
    let (method, route) = (request.method().clone(), request.extensions().get::<MatchedPath>().cloned());
    let began = Instant::now();
    let response = AssertUnwindSafe(next.run(request)).catch_unwind().await;
    let mut response = response.unwrap_or_else(|_| Error::internal("a handler panicked").into_response());
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    metrics::count_request(&method, route.as_ref().map(MatchedPath::as_str), response.status(), began.elapsed());
    tracing::debug!(
        %method,
        route = route.as_ref().map(MatchedPath::as_str),
        status = response.status().as_u16(),
        duration_ms = began.elapsed().as_millis() as u64,
        "request"
    );
    response
}
