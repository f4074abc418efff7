//! One call, from its request to its final status.

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use tokio::{
    sync::oneshot,
    time::{Instant, sleep, timeout},
};

use super::{
    CallRequest, Caller, Calls, Finished, Target, arguments,
    log::{self, Filing},
    outcome::{Failure, Outcome},
    policy::Rules,
};
use crate::{
    broker::Topic,
    conversations::{self, Standing},
    db::Tx,
    error::{Error, Kind, Result},
    pages::{Function, Line, catalogue},
    protocol::{Approval, Call, CallErrorCode as Code, CallId, CallStatus, PageId, Timestamp, limits},
    telemetry,
};

const STORE_RETRY: Duration = Duration::from_secs(1);

type Reply = Option<oneshot::Sender<Result<Finished>>>;

pub(super) struct Attempt {
    pub calls: Calls,
    pub request: Arc<CallRequest>,
    /// In full, even if it is sensitive.
    pub call: Call,
    /// Whether the visitor sees it.
    pub reached_page: bool,
    began: Instant,
    sensitive: bool,
}

/// The page and the manifest that a call is bound to. It is never rerouted.
pub(super) struct Binding {
    pub line: Line,
    pub declared: Arc<Function>,
    /// With the site's policy applied.
    pub function: Arc<Function>,
    pub version: u32,
    page: PageId,
}

enum Recorded {
    Pending {
        seq: i64,
    },
    Refused {
        call: Box<Call>,
        sensitive: bool,
    },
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

    async fn follow(calls: Calls, request: Arc<CallRequest>, reply: &mut Reply) -> Result<Finished> {
        let asked = request.clone();
        let read = move |tx: &Tx| {
            let conversation = standing(tx, &asked)?;
            Ok((Rules::read(tx, &conversation.site, &asked.name)?, earlier_call(tx, &asked)?, conversation))
        };
        let (rules, earlier, conversation) = calls.db.look_up(read).await?;
        let mut attempt = Self::new(calls, request, &conversation, rules.sensitive());
        if let Some(earlier) = earlier {
            return attempt.await_earlier(earlier).await;
        }
        let binding = attempt.bind(&conversation, &rules).await;
        let page = binding.as_ref().map(|binding| binding.page.clone()).map_err(Failure::clone);
        let recorded = match attempt.record(page).await {
            Err(error) if error.kind == Kind::Unavailable => return Box::pin(attempt.withdraw(error, reply)).await,
            recorded => recorded?,
        };
        let (seq, mut binding) = match (recorded, binding) {
            (Recorded::Pending { seq }, Ok(binding)) => (seq, binding),
            (Recorded::Pending { .. }, Err(_)) => unreachable!("a call without a page is recorded as refused"),
            (Recorded::Earlier(earlier), _) => return attempt.await_earlier(*earlier).await,
            (Recorded::Refused { call, .. }, _) if attempt.request.caller.must_join(&conversation) => {
                let message = call.error.map(|error| error.message).unwrap_or_default();
                return Err(Error::new(Kind::Forbidden, "not_joined", message));
            }
            (Recorded::Refused { call, sensitive }, _) => {
                return Ok(Self { call: *call, sensitive, ..attempt }.finished());
            }
        };
        let outcome = attempt.deliver(&mut binding, seq).await;
        conclude(&mut attempt.call, outcome, attempt.began);
        attempt.store_outcome(seq, reply).await?;
        Ok(attempt.finished())
    }

    fn new(calls: Calls, request: Arc<CallRequest>, conversation: &Standing, sensitive: bool) -> Self {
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
            arguments: Arc::new(if arguments::oversize(&request.arguments).is_some() {
                Value::Null
            } else {
                request.arguments.clone()
            }),
            caller: request.caller.kind(),
            member: actor.map(|actor| actor.member.summary()),
            token: actor.and_then(|actor| actor.token.clone()),
            run: run.map(|run| run.run.clone()),
            flow_version: run.and_then(|run| run.flow_version),
            page_url: None,
            approval: None,
            consented_at: None,
            status: CallStatus::Pending,
            result: Arc::default(),
            error: None,
            created_at: Timestamp::now(),
            duration_ms: None,
        };
        let sensitive = sensitive || request.sensitive;
        Self { calls, request, call, reached_page: false, began: Instant::now(), sensitive }
    }

    /// Authorises, looks up and validates.
    async fn bind(&mut self, conversation: &Standing, rules: &Rules) -> Result<Binding, Failure> {
        let request = self.request.clone();
        request.caller.authorize(conversation)?;
        let named = match &request.target {
            Target::ActivePage => None,
            Target::Page(id) => Some(id),
            Target::Nowhere => return Err(Failure::no_page()),
        };
        let (page, functions) = tokio::select! {
            biased;
            () = request.cancel.cancelled() => return Err(Failure::cancelled_unsent()),
            page = self.calls.pages.find(&conversation.reach, named) => page.ok_or_else(Failure::no_page)?,
        };
        let line = Line::open(&self.calls.pages, page.key.clone());
        self.call.page_url = Some(page.url.to_string());

        let declared = functions.get(&request.name).cloned().ok_or_else(|| {
            Failure::refused(
                Code::UnknownFunction,
                format!("The page has not declared a function named {:?}.", request.name),
            )
        })?;
        self.sensitive |= declared.manifest.sensitive;
        let function = rules.admit(&declared, &request.caller)?;
        arguments::validate(&function, &request.arguments).await?;

        self.call.approval =
            rules.approvers_for(&request.caller).map(|approvers| Approval { approvers, decision: None });
        self.reached_page = self.call.approval.is_none();
        Ok(Binding { line, declared, function, version: page.version, page: page.key.id })
    }

    /// Authorises again inside the transaction, since someone may have joined, left or resolved meanwhile.
    async fn record(&self, page: Result<PageId, Failure>) -> Result<Recorded> {
        let (request, mut call, node) = (self.request.clone(), self.call.clone(), self.calls.node.clone());
        let Self { mut sensitive, began, reached_page, .. } = *self;
        let record = move |tx: &Tx| {
            if let Some(earlier) = earlier_call(tx, &request)? {
                return Ok(Recorded::Earlier(Box::new(earlier)));
            }
            let conversation = standing(tx, &request)?;
            let page = match request.caller.authorize(&conversation).and(page) {
                Ok(page) if log::count_pending(tx, &call.visitor, &page)? >= limits::PENDING_CALLS_PER_PAGE => {
                    Err(Failure::busy())
                }
                page => page,
            };
            if let Err(refusal) = &page {
                conclude(&mut call, Err(refusal.clone()), began);
                call.approval = None;
                sensitive = sensitive || catalogue::ever_sensitive(tx, &call.site, &call.name)?;
            }
            let filing = Filing {
                author: request.caller.author(),
                node: &node,
                timeout: request.timeout,
                page: page.as_ref().ok(),
                reaches_page: reached_page && page.is_ok(),
                // After a 403 the member joins, and may then try again with the same key.
                idempotency_key: request
                    .idempotency_key
                    .as_deref()
                    .filter(|_| !request.caller.must_join(&conversation)),
            };
            let seq = log::insert(tx, sensitive.then(|| log::masked(&call)).as_ref().unwrap_or(&call), filing)?;
            Ok(if page.is_ok() {
                Recorded::Pending { seq }
            } else {
                Recorded::Refused { call: Box::new(call), sensitive }
            })
        };
        self.calls.db.write_checked_for(&self.call.visitor.0, record).await
    }

    /// A commit can succeed though its answer is lost. The call is never sent then, and must not stay pending.
    async fn withdraw(mut self, error: Error, reply: &mut Reply) -> Result<Finished> {
        if let Some(reply) = reply.take() {
            let _ = reply.send(Err(error.clone()));
        }
        conclude(&mut self.call, Err(Failure::cancelled_unsent()), self.began);
        while self.calls.stopped.run_until_cancelled(sleep(STORE_RETRY)).await.is_some() {
            let (stored, shown) = (self.stored(), self.reached_page);
            let end = move |tx: &Tx| {
                log::find(tx, &stored.id)?.map(|(_, seq)| log::update(tx, &stored, seq, shown)).transpose()
            };
            if self.calls.db.write_for(&self.call.visitor.0, end).await.is_ok() {
                break;
            }
        }
        Err(error)
    }

    /// Keeps trying while the database is unavailable, but tells the caller after the first failure.
    async fn store_outcome(&mut self, seq: i64, reply: &mut Reply) -> Result<()> {
        loop {
            let (stored, reached_page) = (self.stored(), self.reached_page);
            let store = move |tx: &Tx| {
                (!log::update(tx, &stored, seq, reached_page)?).then(|| log::get(tx, &stored.id)).transpose()
            };
            match self.calls.db.write_checked_for(&self.call.visitor.0, store).await {
                Ok(None) => return Ok(()),
                Ok(Some(first)) => {
                    self.call = first;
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
                    sleep(STORE_RETRY).await;
                }
            }
        }
    }

    async fn await_earlier(self, earlier: Call) -> Result<Finished> {
        let sensitive = *earlier.arguments == log::MASKED;
        let same = (&earlier.conversation, &earlier.name) == (&self.call.conversation, &self.call.name)
            && (sensitive || earlier.arguments == self.call.arguments);
        if !same {
            let message = "This idempotency key was already used for a different call.";
            return Err(Error::new(Kind::Conflict, "idempotency_key_reused", message));
        }
        let ended = self.calls.watch(&earlier, |call| call.status != CallStatus::Pending);
        let call = self.calls.stopped.run_until_cancelled(ended).await.ok_or_else(Error::shutting_down)??;
        Ok(Finished { call, sensitive })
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

fn conclude(call: &mut Call, outcome: Outcome, began: Instant) {
    call.duration_ms = Some(began.elapsed().as_millis() as i64);
    match outcome {
        Ok(result) => (call.status, call.result) = (CallStatus::Ok, result.into()),
        Err(failure) => (call.status, call.error) = (failure.status, Some(failure.error)),
    }
}

pub(super) fn standing(tx: &Tx, request: &CallRequest) -> Result<Standing> {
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
