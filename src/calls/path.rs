//! A call from its request to its final status. Every caller comes this way, on either database.

use std::sync::Arc;

use tokio::{sync::oneshot, task::JoinHandle};

use super::{
    ongoing::{Binding, Destination, Ongoing},
    outcome::Outcome,
    request::{CallRequest, Finished},
    retry,
    server_tool::Handler,
    service::Calls,
    stages::{approval, bind, consent, end, inquiry, record, record::Recorded, send},
};
use crate::{
    error::{Error, Result},
    pages::Function,
    protocol::Call,
};

impl Calls {
    /// Whatever the page does is a status, not an error. An error means that the request was malformed, that a member
    /// has not joined, or that the database is unavailable.
    pub async fn call(self: &Arc<Self>, request: CallRequest) -> Result<Finished> {
        self.spawn(request, None)?.await.map_err(Error::internal)?
    }

    /// The same, but it returns as soon as the call is on record, most often as `pending`.
    pub async fn call_detached(self: &Arc<Self>, request: CallRequest) -> Result<Call> {
        let (recorded, pending) = oneshot::channel();
        let task = self.spawn(request, Some(recorded))?;
        match pending.await {
            Ok(call) => Ok(call),
            Err(_) => Ok(task.await.map_err(Error::internal)??.call),
        }
    }

    /// In a task of its own, a call reaches a final status even when its caller stops listening.
    fn spawn(self: &Arc<Self>, request: CallRequest, detach: Detach) -> Result<JoinHandle<Result<Finished>>> {
        request.check()?;
        if self.tasks.is_closed() {
            return Err(Error::shutting_down());
        }
        Ok(self.tasks.spawn(follow(self.clone(), request, detach)))
    }
}

/// Gets the pending call, for a caller who does not wait for its end.
type Detach = Option<oneshot::Sender<Call>>;

async fn follow(calls: Arc<Calls>, request: CallRequest, detach: Detach) -> Result<Finished> {
    let is_detached = detach.is_some();
    let (mut ongoing, bound) = bind::to_destination(calls, request).await?;
    let mut destination = match record::in_log(&mut ongoing, bound).await? {
        Recorded::Pending(destination) => destination,
        Recorded::Refused => return Ok(ongoing.finish()),
        Recorded::Earlier(call) => return Box::pin(retry::answer_with(ongoing, call, is_detached)).await,
    };
    if let Some(caller) = detach {
        drop(caller.send(ongoing.call.clone()));
    }
    let outcome = match &mut destination {
        Destination::Page(binding) => deliver(&mut ongoing, binding).await,
        Destination::Server(function, handler) => Box::pin(run_here(&mut ongoing, function, handler)).await,
    };
    // Before the write, which is what sends the caller looking for it.
    if ongoing.sensitive && (is_detached || ongoing.request.idempotency_key.is_some()) {
        ongoing.conclude(outcome.clone());
        ongoing.calls.outcomes.hold(ongoing.call.clone());
    }
    end::with(ongoing, outcome).await
}

/// What is rare is boxed, which keeps its state out of every call's task.
async fn deliver(ongoing: &mut Ongoing, binding: &mut Binding) -> Outcome {
    if ongoing.call.approval.is_some() {
        Box::pin(approval::wait(ongoing, &binding.declared, Some(&mut binding.line))).await?;
    }
    if ongoing.ready_made {
        Box::pin(inquiry::ask(ongoing, binding)).await?;
    } else if ongoing.call.confirm {
        Box::pin(consent::ask(ongoing, binding)).await?;
    }
    send::to_page(ongoing, binding).await
}

async fn run_here(ongoing: &mut Ongoing, function: &Arc<Function>, handler: &Handler) -> Outcome {
    if ongoing.call.approval.is_some() {
        approval::wait(ongoing, function, None).await?;
    }
    send::from_server(ongoing, function, handler).await
}
