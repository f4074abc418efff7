//! Tells a page that has no socket whether replies wait for its user. It stores nothing, so any page load may ask.

use axum::{
    body::{Body, to_bytes},
    extract::State,
    http::{HeaderMap, header},
    response::IntoResponse,
};
use serde::Deserialize;

use super::{
    extract::{Json, in_time},
    sockets::text,
};
use crate::{
    accounts::{gate::Gate, visitors},
    app::App,
    conversations::current,
    db::Tx,
    error::{Error, Result},
    protocol::{Channel, SiteKey, limits},
};

const QUESTION_BYTES: usize = 2 * limits::PAGE_DATA_BYTES;

#[derive(Deserialize)]
struct Question {
    site: SiteKey,
    user_token: String,
}

/// The body is JSON under any content type, since only `text/plain` needs no preflight.
pub async fn ask(State(app): State<App>, headers: HeaderMap, body: Body) -> impl IntoResponse {
    let origin = text(&headers, header::ORIGIN).to_owned();
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], answer(app, origin, body).await.map(Json))
}

async fn answer(app: App, origin: String, body: Body) -> Result<bool> {
    let too_large = |_| Error::too_large(format!("The body may have at most {QUESTION_BYTES} bytes."));
    let body = in_time(to_bytes(body, QUESTION_BYTES)).await?.map_err(too_large)?;
    let Question { site, user_token } = serde_json::from_slice(&body)
        .map_err(|_| Error::invalid("The body must be a JSON object with site and user_token."))?;
    let has_unread = move |tx: &Tx| {
        // The page learns what is wrong with its token when the chat connects.
        let Ok((_, Some(user))) = Gate::of(tx, &site)?.admit(&origin, Some(&user_token)) else { return Ok(false) };
        let Some(visitor) = visitors::find_user(tx, &site, &user.id)? else { return Ok(false) };
        current::of(tx, &visitor, Channel::Widget)?.map_or(Ok(false), |current| current.has_unread(tx))
    };
    app.db.look_up(has_unread).await
}
