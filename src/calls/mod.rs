//! The one call path: authorise, look up, validate, record, deliver, await, record.
//!
//! A call is on disk before it is sent, and its outcome is on disk before anyone hears of it. It runs in a task of its
//! own, so it reaches a final status even when its caller stops listening.

mod admission;
pub mod approvals;
mod arguments;
mod attempt;
mod caller;
mod delivery;
pub mod export;
pub mod listing;
pub mod log;
mod outcome;
pub mod policy;

use std::{sync::Arc, time::Duration};

use admission::Applicant;
pub use caller::{Caller, RunCaller};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    broker::Broker,
    conversations::Standing,
    db::{Db, Tx},
    error::{Error, Result},
    pages::Pages,
    protocol::{Call, CallId, CallerKind, ConversationId, Manifest, Member, NodeId, PageId, limits},
};

const IDEMPOTENCY_KEY_CHARS: usize = 255;
/// How long a shutdown waits for handlers that are running.
const DRAIN: Duration = Duration::from_secs(3);

pub struct Calls {
    db: Db,
    broker: Broker,
    pages: Pages,
    node: NodeId,
    unmasked: approvals::Unmasked,
    tasks: TaskTracker,
    stopped: CancellationToken,
}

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
    pub async fn start(db: Db, broker: Broker, pages: Pages, node: NodeId) -> Result<Arc<Self>> {
        let unmasked = approvals::Unmasked::default();
        if let Some(cluster) = broker.cluster() {
            let unmasked = unmasked.clone();
            cluster.answer("arguments", move |call: CallId| unmasked.get(&call)).await?;
        }
        Ok(Arc::new(Self {
            db,
            broker,
            pages,
            node,
            unmasked,
            tasks: TaskTracker::new(),
            stopped: CancellationToken::new(),
        }))
    }

    /// The active page's functions, with the site's policy applied. None without a page; waits while the visitor is
    /// between two.
    pub async fn functions(&self, conversation: &Standing) -> Result<Option<Vec<Manifest>>> {
        self.functions_for(conversation, None).await
    }

    /// The same, where a function that is kept for other members has neither `member` nor `api` among its callers.
    pub async fn functions_for(
        &self,
        conversation: &Standing,
        member: Option<&Member>,
    ) -> Result<Option<Vec<Manifest>>> {
        let Some((_, functions)) = self.pages.find(&conversation.reach, None).await else { return Ok(None) };
        let (site, member) = (conversation.site.clone(), member.map(|member| member.id.clone()));
        let offer = move |tx: &Tx| {
            let mut offered = Vec::new();
            for declared in &functions.list {
                let rules = policy::Rules::read(tx, &site, &declared.manifest.name)?;
                let Ok(mut manifest) = rules.apply(declared).map(|function| function.full_manifest()) else {
                    continue;
                };
                if member.as_ref().is_some_and(|member| !rules.allows_member(member)) {
                    manifest.callers.retain(|caller| matches!(caller, CallerKind::Ai | CallerKind::Flow));
                }
                offered.push(manifest);
            }
            Ok(Some(offered))
        };
        self.db.read(offer).await
    }

    /// Whatever the page does is a status, not an error. An error means that the request was malformed, that a member
    /// has not joined, or that the database is unavailable.
    pub async fn call(self: &Arc<Self>, request: CallRequest) -> Result<Finished> {
        request.check()?;
        if self.tasks.is_closed() {
            return Err(Error::shutting_down());
        }
        let (reply, finished) = oneshot::channel();
        self.tasks.spawn(attempt::run(Applicant::new(self.clone(), request), reply));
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
        check_name(&self.name)?;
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

fn check_name(name: &str) -> Result<()> {
    match (1..=limits::FUNCTION_NAME_CHARS).contains(&name.chars().count()) {
        true => Ok(()),
        false => Err(Error::invalid(format!("A function's name has 1 to {} characters.", limits::FUNCTION_NAME_CHARS))),
    }
}
