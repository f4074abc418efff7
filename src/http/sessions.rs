//! The places where a member is signed in.

use axum::{extract::State, http::StatusCode};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::extract::{Json, Paging, Path, Query};
use crate::{
    accounts::{
        Actor,
        credentials::Myself,
        sessions::{self, MemberSession},
    },
    app::App,
    db::Lock,
    error::Result,
    protocol::{List, SessionId},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_sessions, end_other_sessions)).routes(routes!(end_session))
}

/// List my sessions
#[utoipa::path(get, path = "/sessions", tag = "Session", params(Paging),
    responses((status = OK, body = List<MemberSession>)))]
async fn list_sessions(
    State(app): State<App>,
    _: Actor,
    me: Myself,
    Query(paging): Query<Paging>,
) -> Result<Json<List<MemberSession>>> {
    let sessions = app.db.read(move |tx| sessions::list(tx, &me.actor.member.id, me.session_id())).await?;
    paging.cut(sessions, |session| session.id.to_string()).map(Json)
}

/// End my other sessions
///
/// With a token, that is all of them.
#[utoipa::path(delete, path = "/sessions", tag = "Session", responses((status = NO_CONTENT)))]
async fn end_other_sessions(State(app): State<App>, _: Actor, me: Myself) -> Result<StatusCode> {
    app.db.write(Lock::Team, move |tx| sessions::end_all(tx, &me.actor.member.id, me.session_id())).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// End one of my sessions
#[utoipa::path(delete, path = "/sessions/{id}", tag = "Session",
    params(("id" = SessionId, Path)), responses((status = NO_CONTENT)))]
async fn end_session(State(app): State<App>, actor: Actor, Path(id): Path<SessionId>) -> Result<StatusCode> {
    app.db.write(Lock::Team, move |tx| sessions::end_own(tx, &actor.member.id, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
