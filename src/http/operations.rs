//! What a load balancer and a monitor ask.

use std::time::Duration;

use axum::{Router, extract::State, http::header, response::IntoResponse, routing::get};

use super::auth::Admin;
use crate::{
    app::App,
    deliveries::outbox,
    error::{Error, Result},
};

const DATABASE_WAIT: Duration = Duration::from_secs(2);

pub fn routes() -> Router<App> {
    Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(ready)).route("/metrics", get(metrics))
}

/// Tries a write: a server that can only read can take no message.
async fn ready(State(app): State<App>) -> Result<&'static str> {
    if app.flows.is_draining() {
        return Err(Error::shutting_down());
    }
    app.lease.check()?;
    let write = tokio::time::timeout(DATABASE_WAIT, app.db.check_writable());
    write.await.map_err(Error::database_unavailable)?.map(|()| "ready")
}

async fn metrics(State(app): State<App>, _: Admin) -> Result<impl IntoResponse> {
    metrics::gauge!("pagehand_sockets").set(app.sockets.len() as f64);
    metrics::gauge!("pagehand_deliveries_pending").set(app.db.read(outbox::count_pending).await? as f64);
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], app.metrics.render()))
}
