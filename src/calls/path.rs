//! A call from its request to its final status. Every caller comes this way, on either database.

use std::sync::Arc;

use super::{
    ongoing::{Binding, Ongoing},
    outcome::Outcome,
    request::{CallRequest, Finished},
    retry,
    service::Calls,
    stages::{approval, bind, consent, end, record, record::Recorded, send},
};
use crate::error::{Error, Result};

impl Calls {
    /// Whatever the page does is a status, not an error. An error means that the request was malformed, that a member
    /// has not joined, or that the database is unavailable.
    pub async fn call(self: &Arc<Self>, request: CallRequest) -> Result<Finished> {
        request.check()?;
        if self.tasks.is_closed() {
            return Err(Error::shutting_down());
        }
        // In a task of its own, it reaches a final status even when its caller stops listening.
        self.tasks.spawn(follow(self.clone(), request)).await.map_err(Error::internal)?
    }
}

async fn follow(calls: Arc<Calls>, request: CallRequest) -> Result<Finished> {
    let (mut ongoing, bound) = bind::to_page(calls, request).await?;
    let mut binding = match record::in_log(&mut ongoing, bound).await? {
        Recorded::Pending(binding) => binding,
        Recorded::Refused => return Ok(ongoing.finish()),
        Recorded::Earlier(call) => return Box::pin(retry::await_earlier(ongoing, call)).await,
    };
    let outcome = deliver(&mut ongoing, &mut binding).await;
    end::with(ongoing, outcome).await
}

/// What is rare is boxed, which keeps its state out of every call's task.
async fn deliver(ongoing: &mut Ongoing, binding: &mut Binding) -> Outcome {
    if ongoing.call.approval.is_some() {
        Box::pin(approval::wait(ongoing, binding)).await?;
    }
    if ongoing.call.confirm {
        Box::pin(consent::ask(ongoing, binding)).await?;
    }
    send::to_page(ongoing, binding).await
}
