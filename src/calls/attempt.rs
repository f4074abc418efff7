//! One call, from its request to its final status.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::oneshot,
    time::{Instant, sleep, timeout},
};

use super::{
    CallRequest, Calls, Finished,
    admission::{Admitted, Applicant},
    log,
    outcome::{Failure, Outcome},
};
use crate::{
    broker::Topic,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Call, CallStatus},
    telemetry,
};

const STORE_RETRY: Duration = Duration::from_secs(1);

type Reply = Option<oneshot::Sender<Result<Finished>>>;

pub(super) struct Attempt {
    pub calls: Arc<Calls>,
    pub request: Arc<CallRequest>,
    /// In full, even if it is sensitive.
    pub call: Call,
    /// Whether the visitor sees it.
    pub reached_page: bool,
    pub began: Instant,
    pub sensitive: bool,
}

pub(super) async fn run(applicant: Arc<Applicant>, reply: oneshot::Sender<Result<Finished>>) {
    let mut reply = Some(reply);
    let result = follow(&applicant, &mut reply).await;
    if let Some(reply) = reply {
        let _ = reply.send(result);
    }
}

/// What is rare is boxed, which keeps its state out of every call's task.
async fn follow(applicant: &Arc<Applicant>, reply: &mut Reply) -> Result<Finished> {
    match applicant.admit().await {
        Ok(Admitted::Pending { mut attempt, mut binding, seq }) => {
            let outcome = attempt.deliver(&mut binding, seq).await;
            attempt.conclude(outcome);
            attempt.store_outcome(seq, reply).await?;
            Ok(attempt.finished())
        }
        Ok(Admitted::Refused { attempt, must_join: true }) => {
            let message = attempt.call.error.map(|error| error.message).unwrap_or_default();
            Err(Error::new(Kind::Forbidden, "not_joined", message))
        }
        Ok(Admitted::Refused { attempt, .. }) => Ok(attempt.finished()),
        Ok(Admitted::Earlier(earlier)) => Box::pin(await_earlier(applicant, *earlier)).await,
        Err(error) if error.kind == Kind::Unavailable => {
            if let Some(reply) = reply.take() {
                let _ = reply.send(Err(error.clone()));
            }
            Box::pin(withdraw(applicant)).await;
            Err(error)
        }
        Err(error) => Err(error),
    }
}

/// A call whose commit went unanswered is never sent, and must not stay pending.
async fn withdraw(Applicant { calls, recorded, .. }: &Applicant) {
    let Some((visitor, id)) = recorded.get() else { return };
    while calls.stopped.run_until_cancelled(sleep(STORE_RETRY)).await.is_some() {
        let id = id.clone();
        let end = move |tx: &Tx| {
            log::find(tx, &id)?.map(|(call, seq)| log::end(tx, call, seq, Failure::cancelled_unsent())).transpose()
        };
        if calls.db.write_for(&visitor.0, end).await.is_ok() {
            break;
        }
    }
}

async fn await_earlier(Applicant { calls, request, oversize, .. }: &Applicant, earlier: Call) -> Result<Finished> {
    let sensitive = *earlier.arguments == log::MASKED;
    let same_arguments = match oversize {
        Some(_) => earlier.arguments.is_null(),
        None => earlier.arguments == request.arguments,
    };
    if (&earlier.conversation, &earlier.name) != (&request.conversation, &request.name)
        || !(sensitive || same_arguments)
    {
        let message = "This idempotency key was already used for a different call.";
        return Err(Error::new(Kind::Conflict, "idempotency_key_reused", message));
    }
    let ended = calls.watch(&earlier, |call| call.status != CallStatus::Pending);
    let call = calls.stopped.run_until_cancelled(ended).await.ok_or_else(Error::shutting_down)??;
    Ok(Finished { call, sensitive })
}

impl Attempt {
    pub(super) fn conclude(&mut self, outcome: Outcome) {
        let call = &mut self.call;
        call.duration_ms = Some(self.began.elapsed().as_millis() as i64);
        match outcome {
            Ok(result) => (call.status, call.result) = (CallStatus::Ok, result.into()),
            Err(failure) => (call.status, call.error) = (failure.status, Some(failure.error)),
        }
    }

    /// Keeps trying while the database is unavailable, but tells the caller after the first failure.
    async fn store_outcome(&mut self, seq: i64, reply: &mut Reply) -> Result<()> {
        loop {
            let (stored, reached_page) = (self.stored(), self.reached_page);
            let store = move |tx: &Tx| {
                (!log::update(tx, &stored, seq, reached_page)?)
                    .then(|| log::get(tx, &stored.id).map(Box::new))
                    .transpose()
            };
            match self.calls.db.write_checked_for(&self.call.visitor.0, store).await {
                Ok(None) => return Ok(()),
                Ok(Some(first)) => {
                    self.call = *first;
                    return Ok(());
                }
                Err(error) if error.kind != Kind::Unavailable || self.calls.stopped.is_cancelled() => {
                    return Err(error);
                }
                Err(error) => {
                    let id = &self.call.id;
                    let message = format!(
                        "The database is unavailable, so the outcome of {id} cannot be told yet. The handler may have run."
                    );
                    if let Some(reply) = reply.take() {
                        let _ = reply.send(Err(Error { message, ..error }));
                    }
                    Box::pin(sleep(STORE_RETRY)).await;
                }
            }
        }
    }

    pub(super) fn stored(&self) -> Call {
        if self.sensitive { log::masked(&self.call) } else { self.call.clone() }
    }

    fn finished(self) -> Finished {
        let Call { id, conversation, caller, status, duration_ms, .. } = &self.call;
        tracing::debug!(call = %id, %conversation, ?caller, ?status, duration_ms, "call ended");
        telemetry::count_call(&self.call);
        Finished { call: self.call, sensitive: self.sensitive }
    }
}

impl Calls {
    /// The stored call, once it is `ready`.
    pub(super) async fn watch(&self, call: &Call, ready: fn(&Call) -> bool) -> Result<Call> {
        let mut changes = self.broker.subscribe(Topic::Conversation(call.conversation.clone()));
        loop {
            let id = call.id.clone();
            let call = self.db.read(move |tx| log::get(tx, &id)).await?;
            if ready(&call) {
                return Ok(call);
            }
            let _ = timeout(STORE_RETRY, changes.next()).await;
        }
    }
}
