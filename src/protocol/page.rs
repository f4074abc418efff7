//! What a call and a page's socket tell each other. They may be on different servers.

use std::{sync::Arc, time::SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Answer, CallId, CallerKind, GrantId, Inquiry, PageId, PageOutcome, VisitorId};

/// A page's id is its own choice, so it counts only together with what the server has verified.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PageKey {
    pub visitor: VisitorId,
    /// The browser's own anonymous visitor, who differs from `visitor` on a verified user's page.
    pub browser: VisitorId,
    pub id: PageId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PageRequest {
    pub call: CallId,
    pub step: Step,
    pub name: String,
    pub arguments: Arc<Value>,
    pub caller: CallerKind,
    pub caller_name: String,
    pub grant: Option<GrantId>,
    /// Of the page's declarations.
    pub version: u32,
    pub deadline: SystemTime,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Inquire(Inquiry),
    Confirm,
    Run,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PageReply {
    Answer { round: u8, answer: Answer },
    Consent { allowed: bool },
    Outcome(PageOutcome),
}

impl PageReply {
    pub fn answers(&self, step: &Step) -> bool {
        match self {
            Self::Outcome(PageOutcome::Withdrawn) => true,
            Self::Outcome(_) => *step == Step::Run,
            Self::Consent { .. } => *step == Step::Confirm,
            Self::Answer { round, .. } => matches!(step, Step::Inquire(asked) if asked.round == *round),
        }
    }
}
