//! What happens to a recorded call: a member's approval, the visitor's confirmation, then the handler.

use std::time::{Duration, SystemTime};

use serde_json::json;
use tokio::time::sleep;

use super::{
    CallRequest,
    admission::{Binding, standing},
    attempt::Attempt,
    log,
    outcome::{self, Failure, Outcome},
    policy::Rules,
};
use crate::{
    db::Tx,
    pages::Closed,
    protocol::{Call, CallErrorCode as Code, CallStatus, PageReply, PageRequest, Step, Timestamp},
};

const APPROVAL_WAIT: Duration = Duration::from_secs(300);
const CONFIRMATION_WAIT: Duration = Duration::from_secs(60);

impl Attempt {
    pub(super) async fn deliver(&mut self, binding: &mut Binding, seq: i64) -> Outcome {
        if self.call.approval.is_some() {
            Box::pin(self.await_approval(binding)).await?;
            Box::pin(self.proceed(binding, seq)).await?;
        }
        if self.call.confirm {
            match self.ask(binding, Step::Confirm, CONFIRMATION_WAIT).await? {
                Some(PageReply::Consent { allowed: true }) => self.call.consented_at = Some(Timestamp::now()),
                Some(PageReply::Consent { .. }) => {
                    return Err(Failure::refused(Code::Declined, "The visitor declined."));
                }
                Some(PageReply::Outcome(outcome)) => return outcome::from_page(outcome),
                None => return Err(Failure::refused(Code::Declined, "The visitor did not answer within 60 s.")),
            }
            Box::pin(self.proceed(binding, seq)).await?;
        }
        match self.ask(binding, Step::Run, self.request.timeout).await? {
            Some(PageReply::Outcome(outcome)) => outcome::from_page(outcome),
            _ => Err(Failure::timeout(self.request.timeout)),
        }
    }

    async fn await_approval(&mut self, binding: &mut Binding) -> Result<(), Failure> {
        let decided = |call: &Call| {
            call.status != CallStatus::Pending
                || call.approval.as_ref().is_some_and(|approval| approval.decision.is_some())
        };
        let wait = async {
            tokio::select! {
                stored = self.calls.watch(&self.call, decided) => stored.map_err(|_| Failure::cancelled_unsent()),
                Closed = binding.line.closed() => Err(Failure::no_page()),
                () = sleep(APPROVAL_WAIT) => Err(Failure::refused(Code::Declined, "Nobody approved it within 5 minutes.")),
                () = self.request.cancel.cancelled() => Err(Failure::cancelled_unsent()),
                () = self.calls.stopped.cancelled() => Err(Failure::cancelled_unsent()),
            }
        };
        self.call.approval = self.calls.unmasked.during(&self.call, wait).await?.approval;
        match self.call.approval.as_ref().and_then(|approval| approval.decision.as_ref()) {
            Some(decision) if decision.approved => Ok(()),
            _ => Err(Failure::refused(Code::Declined, "A member of the support team declined it.")),
        }
    }

    /// After a wait for a person: the call must still be pending and allowed, and their yes is on disk first.
    async fn proceed(&mut self, binding: &Binding, seq: i64) -> Result<(), Failure> {
        let (request, stored, declared) = (self.request.clone(), self.stored(), binding.declared.clone());
        let proceed = move |tx: &Tx| {
            let rules = Rules::read(tx, &stored.site, &stored.name)?;
            let allowed =
                request.caller.authorize(&standing(tx, &request)?).and(rules.admit(&declared, &request.caller));
            Ok(match allowed {
                Ok(_) if log::update(tx, &stored, seq, true)? => Ok(()),
                Ok(_) => Err(Failure::cancelled_unsent()),
                Err(failure) => Err(failure),
            })
        };
        self.calls
            .db
            .write_for(&self.call.visitor.0, proceed)
            .await
            .unwrap_or_else(|_| Err(Failure::cancelled_unsent()))?;
        self.reached_page = true;
        Ok(())
    }

    /// None when the page has not replied in time.
    async fn ask(&self, binding: &mut Binding, step: Step, wait: Duration) -> Result<Option<PageReply>, Failure> {
        let CallRequest { caller, cancel, arguments, .. } = &*self.request;
        if cancel.is_cancelled() || self.calls.stopped.is_cancelled() {
            return Err(Failure::cancelled_unsent());
        }
        let request = PageRequest {
            call: self.call.id.clone(),
            step,
            name: self.call.name.clone(),
            arguments: if binding.function.schema.is_some() { arguments.clone() } else { json!({}).into() },
            caller: caller.kind(),
            caller_name: caller.name().to_owned(),
            version: binding.version,
            deadline: SystemTime::now() + wait,
        };
        // A page that was only asked to confirm cannot have run the handler.
        let cut_short = |failure| if step == Step::Run { failure } else { Failure::cancelled_unsent() };
        tokio::select! {
            biased;
            reply = binding.line.ask(request) => reply.map(Some).map_err(|Closed| Failure::page_closed()),
            () = sleep(wait) => Ok(None),
            () = cancel.cancelled() => Err(cut_short(Failure::cancelled())),
            () = self.calls.stopped.cancelled() => Err(cut_short(Failure::server_restarted())),
        }
    }
}
