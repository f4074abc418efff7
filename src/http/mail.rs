//! The links in a mail to a visitor, and what members see of it.

use axum::{
    Router,
    extract::State,
    http::header,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::extract::{Json, Path};
use crate::{
    accounts::{Actor, sites},
    app::App,
    conversations::{
        reply_address::{self, ReplyAddress},
        standing_for,
    },
    db::{Lock, Tx},
    deliveries::mail::{
        self,
        addresses::{self, Mailing},
        replies,
    },
    error::Result,
    protocol::ConversationId,
};

const PAGE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_reply_address))
}

/// Scanners follow every link in a mail, so only a POST changes anything.
pub fn link_routes() -> Router<App> {
    let change = |unsubscribed| async move |app, link| change_subscription(app, link, unsubscribed).await;
    Router::new()
        .route("/mail/{link}/chat", get(return_to_chat))
        .route("/mail/{link}/unsubscribe", get(show_subscription).post(change(true)))
        .route("/mail/{link}/resubscribe", post(change(false)))
}

#[derive(Serialize, ToSchema)]
struct ReplyAddressStatus {
    #[serde(flatten)]
    given: ReplyAddress,
    unsubscribed: bool,
}

/// Get the address that the visitor left
///
/// Null if they left none. Nobody has checked that it is theirs.
#[utoipa::path(get, path = "/conversations/{id}/reply-address", tag = "Conversations",
    params(("id" = ConversationId, Path)), responses((status = OK, body = Option<ReplyAddressStatus>)))]
async fn get_reply_address(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<ConversationId>,
) -> Result<Json<Option<ReplyAddressStatus>>> {
    let read = move |tx: &Tx| {
        let site = standing_for(tx, &actor.member, &id)?.site;
        let Some(given) = reply_address::get(tx, &id)? else { return Ok(None) };
        Ok(Some(ReplyAddressStatus { unsubscribed: addresses::has_unsubscribed(tx, &site, &given.address)?, given }))
    };
    app.db.read(read).await.map(Json)
}

async fn return_to_chat(State(app): State<App>, Path(link): Path<String>) -> Result<Redirect> {
    Ok(Redirect::to(&app.db.read(move |tx| replies::way_back(tx, &Mailing::get(tx, &link)?)).await?))
}

async fn show_subscription(State(app): State<App>, Path(link): Path<String>) -> Result<Response> {
    app.db.read(move |tx| subscription_page(tx, &Mailing::get(tx, &link)?)).await
}

async fn change_subscription(State(app): State<App>, Path(link): Path<String>, unsubscribed: bool) -> Result<Response> {
    let change = move |tx: &Tx| {
        let mailing = Mailing::get(tx, &link)?;
        mailing.set_unsubscribed(tx, unsubscribed)?;
        subscription_page(tx, &mailing)
    };
    app.db.write(Lock::Nothing, change).await
}

fn subscription_page(tx: &Tx, mailing: &Mailing) -> Result<Response> {
    let (site, language) = (sites::get(tx, &mailing.site)?, replies::language(tx, &mailing.site, &mailing.language)?);
    let say = |key: &str| language.say(&format!("mail.{key}"), &[("site", &site.name)]);
    let (state, action) =
        if mailing.is_unsubscribed(tx)? { ("unsubscribed", "resubscribe") } else { ("subscribed", "unsubscribe") };
    let page = mail::page(&language, &site.name, &say(state), &say(action), action);
    Ok(([(header::CONTENT_SECURITY_POLICY, PAGE_POLICY), (header::REFERRER_POLICY, "no-referrer")], Html(page))
        .into_response())
}
