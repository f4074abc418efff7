use crate::protocol::{Author, Grant, MemberId, TokenId};

/// Who can have a grant: one member in the console, one token, or the conversation's flow with its AI agent.
#[derive(Clone)]
pub struct Holder {
    pub author: Author,
    pub member: Option<MemberId>,
    pub token: Option<TokenId>,
}

impl Holder {
    pub fn key(&self) -> &str {
        self.token.as_ref().map(|token| &*token.0).or(self.member.as_ref().map(|member| &*member.0)).unwrap_or("flow")
    }
}

impl From<Grant> for Holder {
    fn from(grant: Grant) -> Self {
        Self { author: grant.holder, member: grant.member, token: grant.token }
    }
}
