//! What a credential lets its holder do, of all that its member may do.

use crate::{
    db::Row,
    error::{Error, Kind, Result},
    protocol::{ConversationId, Scope, wire_name},
};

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
