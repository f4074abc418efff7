use std::time::Duration;

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
};
use crate::{
    accounts::{
        Actor,
        credentials::{self, Credential},
        tokens::{self, CreatedToken},
    },
    app::App,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    protocol::{List, Scope, Token, TokenId},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

/// List tokens
///
/// My own, or everyone's if I am an admin.
#[utoipa::path(get, path = "/tokens", tag = "Tokens", params(Paging), responses((status = OK, body = List<Token>)))]
async fn list_tokens(State(app): State<App>, actor: Actor, Query(paging): Query<Paging>) -> Result<Json<List<Token>>> {
    let tokens = app.db.read(move |tx| tokens::list(tx, Some(&actor.member))).await?;
    paging.cut(tokens, |token| token.id.to_string()).map(Json)
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewToken {
    name: String,
    /// `all` by default.
    #[schema(min_items = 1)]
    scopes: Option<Vec<Scope>>,
    /// In how many seconds it stops working, up to 10 years. Never by default.
    #[schema(minimum = 1, maximum = 315360000)]
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_in_s: Option<u64>,
}

/// Create a token that acts as me
///
/// If it is made with a token, it ends with that one. A token is never stored, so a repeat with the same
/// `Idempotency-Key` gets 409 `already_created` in place of the first answer.
#[utoipa::path(post, path = "/tokens", tag = "Tokens", params(IdempotencyKey),
    responses((status = OK, body = CreatedToken)))]
async fn create_token(
    State(app): State<App>,
    _: Actor,
    credential: Credential,
    once: Once,
    Json(new): Json<NewToken>,
) -> Result<Json<CreatedToken>> {
    let create = move |tx: &Tx| {
        let actor = credentials::authenticate(tx, &credential, Scope::All)?;
        if let Some(receipt) = once.receipt(&actor, &new) {
            if receipt.answer(tx)?.is_some() {
                let message =
                    "An earlier try made this token, and it cannot be shown again. Revoke it, and make another.";
                return Err(Error::new(Kind::Conflict, "already_created", message));
            }
            receipt.store(tx, &Value::Null)?;
        }
        let (scopes, lifetime) = (new.scopes.unwrap_or(vec![Scope::All]), new.expires_in_s.map(Duration::from_secs));
        tokens::create(tx, Some(&actor), &actor.member, &new.name, scopes, lifetime)
    };
    app.db.write(Lock::Team, create).await.map(Json)
}

/// Revoke a token
///
/// The tokens that it made end too, and so do theirs.
#[utoipa::path(delete, path = "/tokens/{id}", tag = "Tokens",
    params(("id" = TokenId, Path)), responses((status = NO_CONTENT)))]
async fn revoke_token(State(app): State<App>, actor: Actor, Path(id): Path<TokenId>) -> Result<StatusCode> {
    app.db.write(Lock::Team, move |tx| tokens::revoke(tx, Some(&actor), &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
