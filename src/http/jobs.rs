use axum::extract::State;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{auth::Admin, extract::Json};
use crate::{
    app::App,
    error::Result,
    jobs::{self, JobState},
    protocol::List,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_jobs))
}

/// List the background jobs
///
/// Admins only. Each has the server that runs it, and its last error.
#[utoipa::path(get, path = "/jobs", tag = "Jobs", responses((status = OK, body = List<JobState>)))]
async fn list_jobs(State(app): State<App>, _: Admin) -> Result<Json<List<JobState>>> {
    app.db.read(jobs::list).await.map(List::complete).map(Json)
}
