//! The way in to the MCP server, and the tokens that narrow it to one conversation.

use std::time::Duration;

use axum::{
    body::to_bytes,
    extract::{Request, State},
    http::header,
    response::Response,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::bearer_token,
    extract::{Json, Path, in_time},
};
use crate::{
    accounts::{
        Actor,
        credentials::{self, Credential},
        tokens::{self, ConversationToken},
    },
    app::App,
    conversations::standing_for,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    mcp::Door,
    protocol::{ConversationId, Scope, limits},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_conversation_token))
}

/// Takes no cookie, so no page can act through a member's browser.
pub async fn serve(State(app): State<App>, request: Request) -> Result<Response> {
    if request.headers().get_all(header::ORIGIN).iter().any(|origin| *origin != *app.public_url) {
        return Err(Error::new(Kind::Forbidden, "origin_not_allowed", "Pages of other origins cannot use /mcp."));
    }
    let token = bearer_token(request.headers())
        .ok_or_else(|| Error::new(Kind::Unauthenticated, "unauthenticated", "Send Authorization: Bearer TOKEN."))?;
    let door = Door::open(app, Credential::Token(token.to_owned()), request.headers()).await?;
    let (head, body) = request.into_parts();
    let too_large = |_| Error::too_large(format!("A message may have at most {} bytes.", limits::REQUEST_BYTES));
    let message = in_time(to_bytes(body, limits::REQUEST_BYTES)).await?.map_err(too_large)?;
    Ok(door.serve(Request::from_parts(head, message)).await)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewConversationToken {
    /// 900 by default.
    #[schema(minimum = 1, maximum = 3600)]
    expires_in_s: Option<u64>,
}

/// Create a token for one conversation
///
/// It works only at `/mcp`, where its tools are the functions of the visitor's active page. Calls are made as me, so I
/// must have joined.
#[utoipa::path(post, path = "/conversations/{id}/tokens", tag = "Tokens",
    params(("id" = ConversationId, Path)), responses((status = OK, body = ConversationToken)))]
async fn create_conversation_token(
    State(app): State<App>,
    _: Actor,
    credential: Credential,
    Path(id): Path<ConversationId>,
    Json(new): Json<NewConversationToken>,
) -> Result<Json<ConversationToken>> {
    let lifetime = new.expires_in_s.map_or(tokens::DEFAULT_CONVERSATION_TOKEN_LIFETIME, Duration::from_secs);
    let create = move |tx: &Tx| {
        let actor = credentials::authenticate(tx, &credential, Scope::FunctionsCall)?;
        if !standing_for(tx, &actor.member, &id)?.joined.contains(&actor.member.id) {
            return Err(Error::new(
                Kind::Forbidden,
                "not_joined",
                "Join the conversation before asking for its token.",
            ));
        }
        tokens::create_for_conversation(tx, &actor, &id, lifetime)
    };
    app.db.write(Lock::Team, create).await.map(Json)
}
