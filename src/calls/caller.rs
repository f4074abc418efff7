//! Who calls, and whether they may call in a conversation at all.

use super::outcome::{Failure, Interruption};
use crate::{
    accounts::{
        Actor,
        credentials::{self, Credential},
    },
    conversations::{Holder, Standing},
    db::Tx,
    error::Result,
    protocol::{Author, CallErrorCode, CallerKind, ConversationStatus, Edition, Member, RunId, Timestamp},
};

#[derive(Clone)]
pub enum Caller {
    /// In the console, or by a token.
    Member {
        actor: Actor,
        credential: Credential,
    },
    Run(RunCaller),
}

#[derive(Debug, Clone)]
pub struct RunCaller {
    /// `Ai` or `Flow`.
    pub kind: CallerKind,
    /// What the visitor sees it called.
    pub name: String,
    pub run: RunId,
    pub edition: Edition,
    /// The declared names that it may call. Empty allows all.
    pub allowed_functions: Vec<String>,
}

impl Caller {
    pub fn kind(&self) -> CallerKind {
        match self {
            Self::Member { actor: Actor { token: None, .. }, .. } => CallerKind::Member,
            Self::Member { .. } => CallerKind::Api,
            Self::Run(run) => run.kind,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Member { actor, .. } => &actor.member.name,
            Self::Run(run) => &run.name,
        }
    }

    pub(super) fn actor(&self) -> Option<&Actor> {
        match self {
            Self::Member { actor, .. } => Some(actor),
            Self::Run(_) => None,
        }
    }

    pub fn member(&self) -> Option<&Member> {
        self.actor().map(|actor| &actor.member)
    }

    pub(super) fn author(&self) -> Author {
        Author { kind: self.kind().into(), name: Some(self.name().to_owned()) }
    }

    pub(super) fn holder(&self) -> Holder {
        let token = match self {
            Self::Member { actor, .. } => actor.token.clone(),
            Self::Run(_) => None,
        };
        Holder { author: self.author(), member: self.member().map(|member| member.id.clone()), token }
    }

    /// The caller as they are now, with their present role and sites.
    pub(super) fn authenticate_again(&self, tx: &Tx) -> Result<Self> {
        let Self::Member { credential, .. } = self else { return Ok(self.clone()) };
        Ok(Self::Member { actor: credentials::identify(tx, credential)?.0, credential: credential.clone() })
    }

    /// To a member of other sites the conversation does not exist, so their call is not even recorded.
    pub(super) fn require_site(&self, conversation: &Standing) -> Result<()> {
        self.member().map_or(Ok(()), |member| conversation.require_site(member))
    }

    pub(super) fn must_join(&self, conversation: &Standing) -> bool {
        self.member().is_some_and(|member| !conversation.joined.contains(&member.id))
    }

    /// Two of the rules guard the visitor's browser, which a call `on_server` does not touch.
    pub(super) fn authorize(&self, conversation: &Standing, on_server: bool) -> Result<(), Failure> {
        let not_allowed = |reason: &str| Err(Failure::refused(CallErrorCode::NotAllowed, reason));
        if conversation.status == ConversationStatus::Resolved {
            return not_allowed("The conversation is resolved.");
        }
        if conversation.superseded && !on_server {
            return not_allowed("The visitor has a newer conversation, and would not see this call.");
        }
        if self.must_join(conversation) {
            return not_allowed("Join the conversation before running a function in it.");
        }
        if matches!(self, Self::Run(_)) && !conversation.joined.is_empty() {
            return Err(Interruption::Cancelled.before_release());
        }
        if conversation.calls_allowed_until < Timestamp::now() && !on_server {
            return not_allowed(
                "The visitor has not written in this conversation for 24 hours. They must write first.",
            );
        }
        Ok(())
    }
}
