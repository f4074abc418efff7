//! Stage 3, if the site's policy or a tool on the server asks for it: waits until a member approves. The visitor does not see the call yet.

use std::{convert::Infallible, future::pending, sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use tokio::time::sleep;

use super::waiting;
use crate::{
    broker::{Notice, Topic},
    calls::{
        ongoing::Ongoing,
        outcome::{Failure, Interruption},
    },
    pages::{Function, Line},
    protocol::{Call, CallErrorCode::Declined, ToPage},
};

pub const APPROVAL_WAIT: Duration = Duration::from_secs(300);
const TELL_EVERY: Duration = Duration::from_secs(2);

/// A tool on the server has no `line` to a page.
pub async fn wait(ongoing: &mut Ongoing, declared: &Arc<Function>, line: Option<&mut Line>) -> Result<(), Failure> {
    let verdict = |call: &Call| Some(call.approval.as_ref()?.decision.as_ref()?.approved);
    let Ongoing { calls, call, .. } = &*ongoing;
    calls.unmasked.lock().insert(call.id.clone(), (call.arguments.clone(), call.action.clone()));
    let page = line.as_ref().map(|line| line.page.clone());
    let decided = tokio::select! {
        decided = waiting::until(ongoing, page, declared, |stored| verdict(stored).is_some()) => decided,
        Some(()) = OptionFuture::from(line.map(Line::left)) => Err(Interruption::PageClosed.before_release()),
        never = tell_visitor(ongoing) => match never {},
        () = sleep(APPROVAL_WAIT) => Err(Failure::refused(Declined, "Nobody approved it within 5 minutes.")),
    };
    calls.unmasked.lock().remove(&call.id);
    ongoing.call.approval = decided?.approval;
    match verdict(&ongoing.call) {
        Some(true) => Ok(()),
        _ => Err(Failure::refused(Declined, "A member of the support team declined it.")),
    }
}

/// A run's visitor is waiting for its answer, so they hear why none comes. A member's call stays the team's affair.
async fn tell_visitor(Ongoing { calls, request, call, .. }: &Ongoing) -> Infallible {
    if call.run.is_none() {
        return pending().await;
    }
    loop {
        let frame = ToPage::AwaitingApproval { author: request.caller.author() };
        calls.broker.publish(&Topic::Visitor(call.visitor.clone()), Notice::Page(frame));
        sleep(TELL_EVERY).await;
    }
}
