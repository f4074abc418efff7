//! A call's way into the log: authorise, look up, validate, record.
//!
//! On SQLite all four happen in one transaction, unless the call has to wait for a page or a slow schema. It then waits
//! outside, and a second transaction authorises it again and records it. On PostgreSQL it always begins outside, to
//! learn whose rows to lock.

use std::sync::{Arc, OnceLock};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::{runtime::Handle, task::yield_now, time::Instant};

use super::{
    CallRequest, Caller, Calls, Target, arguments,
    attempt::Attempt,
    log::{self, Filing},
    outcome::Failure,
    policy::Rules,
};
use crate::{
    conversations::{self, Standing},
    db::Tx,
    error::Result,
    pages::{Function, Line, catalogue},
    protocol::{Approval, Call, CallErrorCode as Code, CallId, CallStatus, PageId, Timestamp, VisitorId, limits},
};

/// The page and the manifest that a call is bound to. It is never rerouted.
pub(super) struct Binding {
    pub line: Line,
    pub declared: Arc<Function>,
    /// With the site's policy applied.
    pub function: Arc<Function>,
    pub version: u32,
    page: PageId,
}

pub(super) enum Admitted {
    Pending {
        attempt: Box<Attempt>,
        binding: Binding,
        seq: i64,
    },
    Refused {
        attempt: Box<Attempt>,
        must_join: bool,
    },
    /// An earlier request had the same idempotency key.
    Earlier(Box<Call>),
}

type Bound = (Box<Attempt>, Result<Binding, Failure>);

enum Progress {
    Admitted(Admitted),
    Waiting(BoxFuture<'static, Bound>),
}

/// A request that has no record yet.
pub(super) struct Applicant {
    pub calls: Arc<Calls>,
    pub request: Arc<CallRequest>,
    /// Which limit the arguments pass, if any.
    pub oversize: Option<String>,
    began: Instant,
    /// Set before the commit, which may succeed though its answer is lost.
    pub recorded: OnceLock<(VisitorId, CallId)>,
}

impl Applicant {
    pub(super) fn new(calls: Arc<Calls>, request: CallRequest) -> Arc<Self> {
        let oversize = arguments::oversize(&request.arguments);
        Arc::new(Self { calls, request: Arc::new(request), oversize, began: Instant::now(), recorded: OnceLock::new() })
    }

    pub(super) async fn admit(self: &Arc<Self>) -> Result<Admitted> {
        let applicant = self.clone();
        let look = move |tx: &Tx| {
            let conversation = standing(tx, &applicant.request)?;
            applicant.earlier(tx)?.map_or_else(|| applicant.bind(tx, conversation).map(Progress::Waiting), Ok)
        };
        let db = &self.calls.db;
        let mut progress = if db.writes_by_owner() { db.look_up(look).await? } else { self.write(None).await? };
        loop {
            match progress {
                Progress::Admitted(admitted) => return Ok(admitted),
                Progress::Waiting(binding) => progress = self.write(Some(binding.await)).await?,
            }
        }
    }

    async fn write(self: &Arc<Self>, bound: Option<Bound>) -> Result<Progress> {
        let owner = bound.as_ref().map(|(attempt, _)| attempt.call.visitor.0.clone()).unwrap_or_default();
        let (applicant, runtime) = (self.clone(), Handle::current());
        self.calls.db.write_checked_for(&owner, move |tx| applicant.advance(tx, bound, &runtime)).await
    }

    fn earlier(&self, tx: &Tx) -> Result<Option<Progress>> {
        let Some((member, key)) = self.request.caller.member().zip(self.request.idempotency_key.as_ref()) else {
            return Ok(None);
        };
        Ok(log::find_by_key(tx, &member.id, key)?.map(|call| Progress::Admitted(Admitted::Earlier(Box::new(call)))))
    }

    fn advance(&self, tx: &Tx, bound: Option<Bound>, runtime: &Handle) -> Result<Progress> {
        let conversation = standing(tx, &self.request)?;
        if let Some(earlier) = self.earlier(tx)? {
            return Ok(earlier);
        }
        let (attempt, binding) = match bound {
            Some(bound) => bound,
            None => {
                let mut binding = self.bind(tx, conversation.clone())?;
                let _timers = runtime.enter();
                let Some(bound) = binding.as_mut().now_or_never() else { return Ok(Progress::Waiting(binding)) };
                bound
            }
        };
        let binding = attempt.request.caller.authorize(&conversation).and(binding);
        self.recorded.get_or_init(|| (attempt.call.visitor.clone(), attempt.call.id.clone()));
        attempt.record(tx, &conversation, binding).map(Progress::Admitted)
    }

    fn bind(&self, tx: &Tx, conversation: Standing) -> Result<BoxFuture<'static, Bound>> {
        let rules = Rules::read(tx, &conversation.site, &self.request.name)?;
        let (calls, request, began) = (self.calls.clone(), self.request.clone(), self.began);
        let oversize = self.oversize.clone();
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
            arguments: if oversize.is_some() { Arc::default() } else { request.arguments.clone() },
            caller: request.caller.kind(),
            member: actor.map(|actor| actor.member.summary()),
            token: actor.and_then(|actor| actor.token.clone()),
            run: run.map(|run| run.run.clone()),
            flow_version: run.and_then(|run| run.flow_version),
            page_url: None,
            approval: None,
            confirm: false,
            consented_at: None,
            status: CallStatus::Pending,
            result: Arc::default(),
            error: None,
            created_at: Timestamp::now(),
            duration_ms: None,
        };
        let sensitive = rules.sensitive() || request.sensitive;
        let mut attempt = Box::new(Attempt { calls, request, call, reached_page: false, began, sensitive });
        Ok(Box::pin(async move {
            if rules.policy.pinned.is_some() {
                // Leaves the transaction, since reading the pin's schema would hold up every write.
                yield_now().await;
            }
            let binding = attempt.bind(&conversation, &rules, oversize).await;
            (attempt, binding)
        }))
    }
}

impl Attempt {
    async fn bind(
        &mut self,
        conversation: &Standing,
        rules: &Rules,
        oversize: Option<String>,
    ) -> Result<Binding, Failure> {
        let request = &*self.request;
        request.caller.authorize(conversation)?;
        let named = match &request.target {
            Target::ActivePage => None,
            Target::Page(id) => Some(id),
            Target::Nowhere => return Err(Failure::no_page()),
        };
        let found = request.cancel.run_until_cancelled(self.calls.pages.find(&conversation.reach, named)).await;
        let (page, functions) = found.ok_or_else(Failure::cancelled_unsent)?.ok_or_else(Failure::no_page)?;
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
        arguments::validate(&function, &request.arguments, oversize).await?;

        self.call.confirm = function.manifest.confirm;
        self.call.approval =
            rules.approvers_for(&request.caller).map(|approvers| Approval { approvers, decision: None });
        Ok(Binding { line, declared, function, version: page.version, page: page.key.id })
    }

    fn record(
        mut self: Box<Self>,
        tx: &Tx,
        conversation: &Standing,
        binding: Result<Binding, Failure>,
    ) -> Result<Admitted> {
        let binding = match binding {
            Ok(Binding { ref page, .. })
                if log::count_pending(tx, &self.call.visitor, page)? >= limits::PENDING_CALLS_PER_PAGE =>
            {
                Err(Failure::busy())
            }
            binding => binding,
        };
        match &binding {
            Ok(_) => self.reached_page = self.call.approval.is_none(),
            Err(refusal) => {
                self.conclude(Err(refusal.clone()));
                (self.call.approval, self.call.confirm) = (None, false);
                self.sensitive = self.sensitive || catalogue::ever_sensitive(tx, &self.call.site, &self.call.name)?;
            }
        }
        let must_join = self.request.caller.must_join(conversation);
        let filing = Filing {
            author: self.request.caller.author(),
            node: &self.calls.node,
            timeout: self.request.timeout,
            page: binding.as_ref().ok().map(|binding| &binding.page),
            reaches_page: self.reached_page,
            // After a 403 the member joins, and may then try again with the same key.
            idempotency_key: self.request.idempotency_key.as_deref().filter(|_| !must_join),
        };
        let seq =
            log::insert(tx, self.sensitive.then(|| log::masked(&self.call)).as_ref().unwrap_or(&self.call), filing)?;
        Ok(match binding {
            Ok(binding) => Admitted::Pending { attempt: self, binding, seq },
            Err(_) => Admitted::Refused { attempt: self, must_join },
        })
    }
}

pub(super) fn standing(tx: &Tx, request: &CallRequest) -> Result<Standing> {
    match request.caller.member() {
        Some(member) => conversations::standing_for(tx, member, &request.conversation),
        None => conversations::standing(tx, &request.conversation),
    }
}
