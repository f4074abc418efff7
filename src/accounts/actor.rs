use crate::protocol::{Author, AuthorKind, Member, TokenId};

/// A member, and how they proved it.
#[derive(Debug, Clone)]
pub struct Actor {
    pub member: Member,
    /// None in the console.
    pub token: Option<TokenId>,
}

impl Actor {
    pub fn author(&self) -> Author {
        let kind = if self.token.is_some() { AuthorKind::Api } else { AuthorKind::Member };
        Author { kind, name: Some(self.member.name.clone()) }
    }
}
