//! Who calls, and whether they may call in a conversation at all.

use std::time::Duration;

use super::outcome::Failure;
use crate::{
    accounts::credentials::Actor,
    conversations::Standing,
    protocol::{Author, CallErrorCode, CallerKind, ConversationStatus, Member, RunId, Timestamp},
};

/// Nobody reaches into a visitor's session through an old thread.
const VISITOR_ACTED_WITHIN: Duration = Duration::from_hours(24);

#[derive(Debug, Clone)]
pub enum Caller {
    /// In the console, or by a token.
    Member(Actor),
    Run(RunCaller),
}

#[derive(Debug, Clone)]
pub struct RunCaller {
    /// `Ai` or `Flow`.
    pub kind: CallerKind,
    /// What the visitor sees it called.
    pub name: String,
    pub run: RunId,
    pub flow_version: Option<i64>,
    /// The declared names that it may call. Empty allows all.
    pub allowed_functions: Vec<String>,
}

impl Caller {
    pub fn kind(&self) -> CallerKind {
        match self {
            Self::Member(Actor { token: None, .. }) => CallerKind::Member,
            Self::Member(_) => CallerKind::Api,
            Self::Run(run) => run.kind,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Member(actor) => &actor.member.name,
            Self::Run(run) => &run.name,
        }
    }

    pub fn member(&self) -> Option<&Member> {
        match self {
            Self::Member(actor) => Some(&actor.member),
            Self::Run(_) => None,
        }
    }

    pub(super) fn author(&self) -> Author {
        Author { kind: self.kind().into(), name: Some(self.name().to_owned()) }
    }

    pub(super) fn must_join(&self, conversation: &Standing) -> bool {
        self.member().is_some_and(|member| !conversation.joined.contains(&member.id))
    }

    pub(super) fn authorize(&self, conversation: &Standing) -> Result<(), Failure> {
        let not_allowed = |reason: &str| Err(Failure::refused(CallErrorCode::NotAllowed, reason));
        if conversation.status == ConversationStatus::Resolved {
            return not_allowed("The conversation is resolved.");
        }
        if conversation.superseded {
            return not_allowed("The visitor has a newer conversation, and would not see this call.");
        }
        if self.must_join(conversation) {
            return not_allowed("Join the conversation before running a function in it.");
        }
        if matches!(self, Self::Run(_)) && !conversation.joined.is_empty() {
            return Err(Failure::cancelled_unsent());
        }
        if conversation.visitor_acted_at + VISITOR_ACTED_WITHIN < Timestamp::now() {
            return not_allowed(
                "The visitor has not written in this conversation for 24 hours. They must write first.",
            );
        }
        Ok(())
    }
}
