//! The one call path: authorise, look up, validate, record, deliver, await, record.
//!
//! A call is on disk before it is sent, and its outcome is on disk before anyone hears of it. It runs in a task of its
//! own, so it reaches a final status even when its caller stops listening.

mod attempt;
mod caller;
pub mod export;
pub mod log;
mod outcome;

use std::time::Duration;

use attempt::Attempt;
pub use caller::{Caller, RunCaller};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    broker::Broker,
    conversations::Standing,
    db::Db,
    error::{Error, Result},
    pages::Pages,
    protocol::{Call, ConversationId, Manifest, PageId, limits},
};

const IDEMPOTENCY_KEY_CHARS: usize = 255;
/// How long a shutdown waits for handlers that are running.
const DRAIN: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Calls {
    db: Db,
    broker: Broker,
    pages: Pages,
    tasks: TaskTracker,
    stopped: CancellationToken,
}

pub struct CallRequest {
    pub conversation: ConversationId,
    pub caller: Caller,
    /// As declared.
    pub name: String,
    pub arguments: Value,
    /// How long the handler is waited for.
    pub timeout: Duration,
    pub target: Target,
    /// A member's second request with the same key gets the first one's call.
    pub idempotency_key: Option<String>,
    pub cancel: CancellationToken,
}

pub enum Target {
    ActivePage,
    Page(PageId),
    /// Records the call as `no_page` at once, for a run that has given its page up.
    Nowhere,
}

/// A call with its final status.
pub struct Finished {
    /// In full, even if it is sensitive.
    pub call: Call,
    /// If so, store nothing of it but [`log::masked`].
    pub sensitive: bool,
}

impl Calls {
    pub fn new(db: Db, broker: Broker, pages: Pages) -> Self {
        Self { db, broker, pages, tasks: TaskTracker::new(), stopped: CancellationToken::new() }
    }

    /// What callers see of the active page's functions. None without a page; waits while the visitor is between two.
    pub async fn functions(&self, conversation: &Standing) -> Result<Option<Vec<Manifest>>> {
        let Some(page) = self.pages.find(&conversation.reach, None).await else { return Ok(None) };
        Ok(Some(page.functions().0.list.iter().map(|function| function.manifest.clone()).collect()))
    }

    /// Whatever the page does is a status, not an error. An error means that the request was malformed, that a member
    /// has not joined, or that the database is unavailable.
    pub async fn call(&self, request: CallRequest) -> Result<Finished> {
        request.check()?;
        if self.tasks.is_closed() {
            return Err(Error::shutting_down());
        }
        let (reply, finished) = oneshot::channel();
        self.tasks.spawn(Attempt::run(self.clone(), request, reply));
        finished.await.map_err(Error::internal)?
    }

    /// Refuses new calls, gives running ones a moment, and ends the rest as `server_restarted`.
    pub async fn shut_down(&self) {
        self.tasks.close();
        let _ = tokio::time::timeout(DRAIN, self.tasks.wait()).await;
        self.stopped.cancel();
        self.tasks.wait().await;
    }
}

impl CallRequest {
    fn check(&self) -> Result<()> {
        if !(1..=limits::FUNCTION_NAME_CHARS).contains(&self.name.chars().count()) {
            return Err(Error::invalid(format!(
                "A function's name has 1 to {} characters.",
                limits::FUNCTION_NAME_CHARS
            )));
        }
        if self.timeout.is_zero() || self.timeout > limits::LONGEST_HANDLER_WAIT {
            let most = limits::LONGEST_HANDLER_WAIT.as_secs();
            return Err(Error::invalid(format!("timeout_s must be above 0 and at most {most}.")));
        }
        if self.idempotency_key.as_ref().is_some_and(|key| !(1..=IDEMPOTENCY_KEY_CHARS).contains(&key.chars().count()))
        {
            return Err(Error::invalid(format!("An idempotency key has 1 to {IDEMPOTENCY_KEY_CHARS} characters.")));
        }
        Ok(())
    }
}
