//! What a credential lets its holder do, of all that its member may do.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::{actor::Actor, secret};
use crate::{
    db::{Json, Row, Tx},
    error::{Error, Kind, Result},
    protocol::{ConversationId, Scope, Timestamp, TokenId, wire_name},
};

pub const DEFAULT_CONVERSATION_TOKEN_LIFETIME: Duration = Duration::from_mins(15);
const LONGEST_CONVERSATION_TOKEN_LIFETIME: Duration = Duration::from_hours(1);

#[derive(Debug, Clone)]
pub enum Access {
    Scopes(Vec<Scope>),
    /// This conversation's functions as MCP tools, and nothing else.
    Conversation(ConversationId),
}

impl Access {
    pub fn all() -> Self {
        Self::Scopes(vec![Scope::All])
    }

    pub fn allows(&self, needed: Scope) -> bool {
        matches!(self, Self::Scopes(scopes) if scopes.contains(&Scope::All) || scopes.contains(&needed))
    }

    pub fn require(&self, needed: Scope) -> Result<()> {
        let message = match self {
            _ if self.allows(needed) => return Ok(()),
            Self::Scopes(_) => format!("This needs a token with the scope {}.", wire_name(&needed)),
            Self::Conversation(_) => "A conversation's token works only at /mcp.".into(),
        };
        Err(Error::new(Kind::Forbidden, "insufficient_scope", message))
    }

    pub(super) fn read(row: &Row) -> Result<Self> {
        match row.get("conversation_id")? {
            Some(conversation) => Ok(Self::Conversation(conversation)),
            None => row.json("scopes").map(Self::Scopes),
        }
    }
}

/// Puts scopes in order, without those that others imply.
pub(super) fn checked_scopes(mut scopes: Vec<Scope>) -> Result<Vec<Scope>> {
    scopes.sort();
    scopes.dedup();
    match scopes.first() {
        None => Err(Error::invalid("A token needs at least one scope.")),
        Some(Scope::All) => Ok(vec![Scope::All]),
        Some(_) => Ok(scopes),
    }
}

#[derive(Serialize, ToSchema)]
pub struct ConversationToken {
    /// What the audit log names as the calls' `token`.
    pub id: TokenId,
    /// The bearer token for `/mcp`. It is shown only now.
    pub token: String,
    pub expires_at: Timestamp,
}

/// It ends early if the token that asked for it is revoked.
pub fn create_conversation_token(
    tx: &Tx,
    actor: &Actor,
    conversation: &ConversationId,
    lifetime: Duration,
) -> Result<ConversationToken> {
    if lifetime.is_zero() || lifetime > LONGEST_CONVERSATION_TOKEN_LIFETIME {
        let most = LONGEST_CONVERSATION_TOKEN_LIFETIME.as_secs();
        return Err(Error::invalid(format!("expires_in_s must be between 1 and {most}.")));
    }
    let (id, token, now) = (TokenId::generate(), secret::generate("phc"), Timestamp::now());
    let expires_at = now + lifetime;
    tx.execute("DELETE FROM tokens WHERE expires_at <= ?1", &[&now])?;
    tx.execute(
        "INSERT INTO tokens (id, secret_hash, member_id, name, scopes, conversation_id, parent_id, expires_at, created_at)
         VALUES (?1, ?2, ?3, 'One conversation', ?4, ?5, ?6, ?7, ?8)",
        &[
            &id,
            &secret::hash(&token),
            &actor.member.id,
            &Json([Scope::FunctionsCall]),
            conversation,
            &actor.token,
            &expires_at,
            &now,
        ],
    )?;
    Ok(ConversationToken { id, token, expires_at })
}
