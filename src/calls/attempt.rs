//! One call, from its request to its final status.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::{
    sync::oneshot,
    time::{Instant, sleep, sleep_until, timeout},
};

use super::{
    CallRequest, Caller, Calls, Finished, Target, log,
    outcome::{self, Failure, Outcome},
};
use crate::{
    broker::Topic,
    conversations::{self, Standing},
    db::Tx,
    error::{Error, Kind, Result},
    pages::{Function, Reply, Request, Slot, Step},
    protocol::{Call, CallErrorCode as Code, CallId, CallStatus, FieldError, Timestamp, limits, wire_name},
};

const CONFIRMATION_WAIT: Duration = Duration::from_secs(60);
const STORE_RETRY: Duration = Duration::from_secs(1);

pub(super) struct Attempt {
    calls: Calls,
    request: Arc<CallRequest>,
    call: Call,
    began: Instant,
    sensitive: bool,
}

/// The page and the manifest that a call is bound to. It is never rerouted.
struct Binding {
    slot: Slot,
    function: Arc<Function>,
    version: u32,
}

enum Recorded {
    Pending {
        seq: i64,
    },
    Refused(Failure),
    /// An earlier request had the same idempotency key.
    Earlier(Box<Call>),
}

impl Attempt {
    pub(super) async fn run(calls: Calls, request: CallRequest, reply: oneshot::Sender<Result<Finished>>) {
        let mut reply = Some(reply);
        let result = Self::follow(calls, Arc::new(request), &mut reply).await;
        if let Some(reply) = reply {
            let _ = reply.send(result);
        }
    }

    async fn follow(
        calls: Calls,
        request: Arc<CallRequest>,
        reply: &mut Option<oneshot::Sender<Result<Finished>>>,
    ) -> Result<Finished> {
        let asked = request.clone();
        let (conversation, earlier) =
            calls.db.read(move |tx| Ok((standing(tx, &asked)?, earlier_call(tx, &asked)?))).await?;
        let mut attempt = Self::new(calls, request, &conversation);
        if let Some(earlier) = earlier {
            return attempt.await_earlier(earlier).await;
        }
        let binding = attempt.bind(&conversation).await;
        let (seq, mut binding) = match (attempt.record(binding.as_ref().err().cloned()).await?, binding) {
            (Recorded::Earlier(earlier), _) => return attempt.await_earlier(*earlier).await,
            (Recorded::Pending { seq }, Ok(binding)) => (seq, binding),
            (Recorded::Refused(failure), _) | (_, Err(failure)) => {
                if failure.error.code == Code::NotAllowed && attempt.request.caller.must_join(&conversation) {
                    return Err(Error::new(Kind::Forbidden, "not_joined", failure.error.message));
                }
                attempt.conclude(Err(failure));
                return Ok(attempt.finished());
            }
        };
        let outcome = attempt.deliver(&mut binding, seq).await;
        binding.slot.stop_asking();
        attempt.conclude(outcome);
        attempt.store_outcome(seq, reply).await?;
        Ok(attempt.finished())
    }

    fn new(calls: Calls, request: Arc<CallRequest>, conversation: &Standing) -> Self {
        let (actor, run) = match &request.caller {
            Caller::Member(actor) => (Some(actor), None),
            Caller::Run(run) => (None, Some(run)),
        };
        let call = Call {
            id: CallId::generate(),
            site: conversation.site.clone(),
            conversation: conversation.id.clone(),
            visitor: conversation.reach.visitor.clone(),
            user: conversation.user.clone(),
            name: request.name.clone(),
            arguments: if oversize(&request.arguments).is_some() { Value::Null } else { request.arguments.clone() },
            caller: request.caller.kind(),
            member: actor.map(|actor| actor.member.summary()),
            token: actor.and_then(|actor| actor.token.clone()),
            run: run.map(|run| run.run.clone()),
            flow_version: run.and_then(|run| run.flow_version),
            page_url: None,
            consented_at: None,
            status: CallStatus::Pending,
            result: Value::Null,
            error: None,
            created_at: Timestamp::now(),
            duration_ms: None,
        };
        Self { calls, request, call, began: Instant::now(), sensitive: false }
    }

    /// Authorises, looks up and validates.
    async fn bind(&mut self, conversation: &Standing) -> Result<Binding, Failure> {
        let request = self.request.clone();
        request.caller.authorize(conversation)?;
        let named = match &request.target {
            Target::ActivePage => None,
            Target::Page(id) => Some(id),
            Target::Nowhere => return Err(Failure::no_page()),
        };
        let page = tokio::select! {
            biased;
            () = request.cancel.cancelled() => return Err(Failure::cancelled_unsent()),
            page = self.calls.pages.find(&conversation.reach, named) => page.ok_or_else(Failure::no_page)?,
        };
        self.call.page_url = Some(page.describe(true).url);

        let (functions, version) = page.functions();
        let function = functions.get(&request.name).cloned().ok_or_else(|| {
            Failure::refused(
                Code::UnknownFunction,
                format!("The page has not declared a function named {:?}.", request.name),
            )
        })?;
        self.sensitive |= function.manifest.sensitive;
        if !function.manifest.callers.contains(&self.call.caller) {
            let caller = wire_name(&self.call.caller);
            return Err(Failure::refused(
                Code::NotAllowed,
                format!("This function's callers do not include \"{caller}\"."),
            ));
        }
        validate(&function, &request.arguments).await?;

        let slot = page.reserve(&self.call.id).ok_or_else(|| {
            Failure::refused(
                Code::Busy,
                format!("The page already has {} pending calls.", limits::PENDING_CALLS_PER_PAGE),
            )
        })?;
        Ok(Binding { slot, function, version })
    }

    /// Authorises again inside the transaction, since someone may have joined, left or resolved meanwhile.
    async fn record(&self, refusal: Option<Failure>) -> Result<Recorded> {
        let (request, mut call, sensitive, began) =
            (self.request.clone(), self.call.clone(), self.sensitive, self.began);
        let record = move |tx: &Tx| {
            if let Some(earlier) = earlier_call(tx, &request)? {
                return Ok(Recorded::Earlier(Box::new(earlier)));
            }
            let conversation = standing(tx, &request)?;
            let refusal = refusal.or_else(|| request.caller.authorize(&conversation).err());
            if let Some(refusal) = &refusal {
                conclude(&mut call, Err(refusal.clone()), began);
            }
            // After a 403 the member joins, and may then try again with the same key.
            let key = request.idempotency_key.as_deref().filter(|_| !request.caller.must_join(&conversation));
            let stored = if sensitive { log::masked(&call) } else { call };
            let seq = log::insert(tx, &stored, request.caller.author(), refusal.is_none(), key)?;
            Ok(refusal.map_or(Recorded::Pending { seq }, Recorded::Refused))
        };
        self.calls.db.write(record).await
    }

    async fn deliver(&mut self, binding: &mut Binding, seq: i64) -> Outcome {
        if binding.function.manifest.confirm {
            match self.ask(binding, Step::Confirm, CONFIRMATION_WAIT).await? {
                Some(Reply::Consent { allowed: true }) => self.store_consent(seq).await?,
                Some(Reply::Consent { .. }) => return Err(Failure::refused(Code::Declined, "The visitor declined.")),
                Some(Reply::Outcome(outcome)) => return outcome::from_page(outcome),
                None => return Err(Failure::refused(Code::Declined, "The visitor did not answer within 60 s.")),
            }
        }
        match self.ask(binding, Step::Run, self.request.timeout).await? {
            Some(Reply::Outcome(outcome)) => outcome::from_page(outcome),
            _ => Err(Failure::timeout(self.request.timeout)),
        }
    }

    /// None when the page has not replied in time.
    async fn ask(&self, binding: &mut Binding, step: Step, wait: Duration) -> Result<Option<Reply>, Failure> {
        let CallRequest { caller, cancel, arguments, .. } = &*self.request;
        if cancel.is_cancelled() || self.calls.stopped.is_cancelled() {
            return Err(Failure::cancelled_unsent());
        }
        let deadline = Instant::now() + wait;
        let request = Request {
            step,
            name: self.call.name.clone(),
            arguments: if binding.function.schema.is_some() { arguments.clone() } else { json!({}) },
            caller: caller.kind(),
            caller_name: caller.name().to_owned(),
            version: binding.version,
            deadline,
        };
        let reply = binding.slot.ask(request).ok_or_else(Failure::no_page)?;
        tokio::select! {
            biased;
            reply = reply => reply.map(Some).map_err(|_| Failure::page_closed()),
            () = sleep_until(deadline) => Ok(None),
            () = cancel.cancelled() => Err(if step == Step::Run { Failure::cancelled() } else { Failure::cancelled_unsent() }),
            () = self.calls.stopped.cancelled() => Err(Failure::server_restarted()),
        }
    }

    /// The consent is on disk before the handler is asked to run, and the caller must still be allowed by then.
    async fn store_consent(&mut self, seq: i64) -> Result<(), Failure> {
        self.call.consented_at = Some(Timestamp::now());
        let (request, stored) = (self.request.clone(), self.stored());
        let store = move |tx: &Tx| {
            log::update(tx, &stored, seq, true)?;
            Ok(request.caller.authorize(&conversations::standing(tx, &request.conversation)?))
        };
        self.calls.db.write(store).await.unwrap_or_else(|_| Err(Failure::cancelled_unsent()))
    }

    /// Keeps trying while the database is unavailable, but tells the caller after the first failure.
    async fn store_outcome(&mut self, seq: i64, reply: &mut Option<oneshot::Sender<Result<Finished>>>) -> Result<()> {
        loop {
            let stored = self.stored();
            let store =
                move |tx: &Tx| (!log::update(tx, &stored, seq, true)?).then(|| log::get(tx, &stored.id)).transpose();
            match self.calls.db.write(store).await {
                Ok(None) => return Ok(()),
                Ok(Some(first)) => {
                    self.call = first;
                    return Ok(());
                }
                Err(error) if error.kind != Kind::Unavailable || self.calls.stopped.is_cancelled() => {
                    return Err(error);
                }
                Err(error) => {
                    let message = format!(
                        "The database is unavailable, so the outcome of {} cannot be told yet. The handler may have run.",
                        self.call.id
                    );
                    if let Some(reply) = reply.take() {
                        let _ = reply.send(Err(Error { message, ..error }));
                    }
                    sleep(STORE_RETRY).await;
                }
            }
        }
    }

    async fn await_earlier(self, earlier: Call) -> Result<Finished> {
        let sensitive = earlier.arguments == log::MASKED;
        let same = (&earlier.conversation, &earlier.name) == (&self.call.conversation, &self.call.name)
            && (sensitive || earlier.arguments == self.call.arguments);
        if !same {
            let message = "This idempotency key was already used for a different call.";
            return Err(Error::new(Kind::Conflict, "idempotency_key_reused", message));
        }
        let mut changes = self.calls.broker.subscribe(Topic::Conversation(earlier.conversation));
        loop {
            let id = earlier.id.clone();
            let call = self.calls.db.read(move |tx| log::get(tx, &id)).await?;
            if call.status != CallStatus::Pending {
                return Ok(Finished { call, sensitive });
            }
            if self.calls.stopped.is_cancelled() {
                return Err(Error::shutting_down());
            }
            let _ = timeout(STORE_RETRY, changes.next()).await;
        }
    }

    fn conclude(&mut self, outcome: Outcome) {
        conclude(&mut self.call, outcome, self.began);
    }

    fn stored(&self) -> Call {
        if self.sensitive { log::masked(&self.call) } else { self.call.clone() }
    }

    fn finished(self) -> Finished {
        let Call { id, conversation, caller, status, duration_ms, .. } = &self.call;
        tracing::debug!(call = %id, %conversation, ?caller, ?status, duration_ms, "call ended");
        Finished { call: self.call, sensitive: self.sensitive }
    }
}

fn conclude(call: &mut Call, outcome: Outcome, began: Instant) {
    call.duration_ms = Some(began.elapsed().as_millis() as i64);
    match outcome {
        Ok(result) => (call.status, call.result) = (CallStatus::Ok, result),
        Err(failure) => (call.status, call.error) = (failure.status, Some(failure.error)),
    }
}

fn standing(tx: &Tx, request: &CallRequest) -> Result<Standing> {
    match request.caller.member() {
        Some(member) => conversations::standing_for(tx, member, &request.conversation),
        None => conversations::standing(tx, &request.conversation),
    }
}

fn earlier_call(tx: &Tx, request: &CallRequest) -> Result<Option<Call>> {
    match (request.caller.member(), &request.idempotency_key) {
        (Some(member), Some(key)) => log::find_by_key(tx, &member.id, key),
        _ => Ok(None),
    }
}

async fn validate(function: &Function, arguments: &Value) -> Result<(), Failure> {
    let problem =
        oversize(arguments).or_else(|| (!arguments.is_object()).then(|| "They must be a JSON object.".into()));
    let fields = match (problem, &function.schema) {
        (Some(message), _) => vec![FieldError { path: String::new(), message }],
        (None, Some(schema)) => schema.check(arguments).await,
        (None, None) => Vec::new(),
    };
    if fields.is_empty() { Ok(()) } else { Err(Failure::invalid_arguments(fields)) }
}

fn oversize(arguments: &Value) -> Option<String> {
    let bytes = arguments.to_string().len();
    if bytes > limits::ARGUMENTS_BYTES {
        return Some(format!("They have {bytes} bytes of JSON, and the limit is {}.", limits::ARGUMENTS_BYTES));
    }
    limits::too_deep(arguments).then(|| format!("They are nested more than {} levels deep.", limits::JSON_LEVELS))
}
