//! What a caller asks for, and what they get.

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{caller::Caller, server_tool::ServerTool};
use crate::{
    error::{Error, Result, check_idempotency_key},
    protocol::{Call, CallErrorCode, ConversationId, PageId, limits},
};

pub struct CallRequest {
    pub conversation: ConversationId,
    pub caller: Caller,
    /// As declared.
    pub name: String,
    pub arguments: Arc<Value>,
    /// How long the handler is waited for.
    pub timeout: Duration,
    pub target: Target,
    /// Masks the record even if the page is gone, or does not call the function sensitive.
    pub sensitive: bool,
    /// A model proposed it, so the visitor confirms whatever they would for the AI agent.
    pub suggested: bool,
    /// A member's second request with the same key gets the first one's call.
    pub idempotency_key: Option<String>,
    pub cancel: CancellationToken,
}

pub enum Target {
    ActivePage,
    Page(PageId),
    /// Records the call as `no_page` at once, for a run that has given its page up after that error.
    Nowhere {
        after: CallErrorCode,
    },
    Server(ServerTool),
}

/// A call with its final status.
pub struct Finished {
    /// In full, even if it is sensitive.
    pub call: Call,
    /// If so, store nothing of it but `log::masked`.
    pub sensitive: bool,
    /// Whether its handler was to get `{}` in place of them, since the function has no `parameters`.
    pub arguments_dropped: bool,
}

impl CallRequest {
    pub(super) fn check(&self) -> Result<()> {
        check_name(&self.name)?;
        if self.timeout.is_zero() || self.timeout > limits::LONGEST_HANDLER_WAIT {
            let most = limits::LONGEST_HANDLER_WAIT.as_secs();
            return Err(Error::invalid(format!("timeout_s must be above 0 and at most {most}.")));
        }
        check_idempotency_key(self.idempotency_key.as_deref())
    }
}

pub(super) fn check_name(name: &str) -> Result<()> {
    match (1..=limits::FUNCTION_NAME_CHARS).contains(&name.chars().count()) {
        true => Ok(()),
        false => Err(Error::invalid(format!("A function's name has 1 to {} characters.", limits::FUNCTION_NAME_CHARS))),
    }
}
