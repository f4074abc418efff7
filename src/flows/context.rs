//! What a node can do while it runs.

use std::{collections::HashSet, mem, sync::Arc};

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    engine::Engine,
    live::Live,
    rehearsal::{Happening, Rehearsal},
    runs::{self, Checkpoint},
    template::{self, Place},
    variables::Variables,
    voice::Voice,
};
use crate::{
    accounts::availability,
    calls::{CallRequest, Caller, Finished, RunCaller, Target, log::MASKED},
    conversations::{entries::Content, episodes},
    db::{Lock, Tx},
    error::{Error, Result},
    models::Failure,
    protocol::{
        Author, AuthorKind, Availability, Call, CallErrorCode, CallerKind, Event, HandoffCause, LEFT_OUT, Manifest,
        Timestamp, TraceStep, limits,
    },
};

const REASON_CHARS: usize = 1_000;

/// Why a run goes no further.
pub enum Stop {
    /// A member joined or resolved the conversation, or the flow was unpublished.
    TakenOver,
    /// With the reason, for the team.
    HandOff(String),
    /// With the cause, in words for the operator.
    Failed(String),
    /// The database failed, so nothing more can be said or recorded.
    Storage(Error),
}

impl Stop {
    pub fn in_setting(field: &'static str) -> impl Fn(String) -> Self {
        move |cause| Self::Failed(format!("`{field}` could not be filled in: {cause}."))
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Storage(error)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.to_string())
    }
}

pub struct Context<'a> {
    pub engine: &'a Engine,
    pub voice: &'a Voice,
    pub live: &'a Live<'a>,
    /// Set if the run plays a scenario. It then takes the place of the thread, the page and all backends.
    pub rehearsal: Option<Arc<Rehearsal>>,
    pub run: Checkpoint,
    /// Fires when a member takes over.
    pub cancel: &'a CancellationToken,
    pub variables: Variables,
    pub browser: Browser,
    pub node: Station<'a>,
    /// The trace of the current node.
    pub step: TraceStep,
    /// Whether the current node has seen a sensitive function's data. All that it gives is then sensitive too.
    pub sensitive: bool,
    /// Whether the current node reads a variable that quotes the visitor's page. Its trace then has no input.
    pub reads_page: bool,
    /// Whether the run has written to the visitor since it last took one of their entries.
    pub has_spoken: bool,
    /// Finished steps, which ride along with the run's next write.
    pub unsaved: Vec<TraceStep>,
}

/// What a run needs to know of the node at which it stands.
pub struct Station<'a> {
    pub id: &'a str,
    pub node_type: &'a str,
    /// The variables that its templates read.
    pub reads: &'a HashSet<String>,
    /// Those of its ports that have an edge.
    pub ports: Vec<Option<&'a str>>,
}

/// What a run remembers of the visitor's page.
#[derive(Default)]
pub struct Browser {
    /// Set by the first `no_page` or `timeout`, so that the visitor is kept waiting only once.
    pub given_up: Option<CallErrorCode>,
    pub last_seen: Option<SeenPage>,
    /// Whether the run's last call may have made the browser load another page.
    pub may_be_loading: bool,
}

pub struct SeenPage {
    pub url: String,
    pub functions: Vec<Manifest>,
}

impl<'a> Context<'a> {
    pub fn enter(&mut self, node: Station<'a>) {
        self.sensitive = self.variables.any_sensitive(node.reads);
        self.reads_page = self.variables.any_quotes_page(node.reads);
        (self.step, self.node) = (TraceStep::begin(node.id, node.node_type), node);
    }

    pub fn leave(&mut self, port: Option<String>) {
        let mut step = TraceStep { port, ..self.step.clone() };
        step.duration_ms = Timestamp::now().0 - step.started_at.0;
        if self.reads_page && !step.input.is_null() {
            step.input = LEFT_OUT.into();
        }
        for value in [&mut step.input, &mut step.output] {
            if self.sensitive && !value.is_null() {
                *value = MASKED.into();
            } else if limits::too_deep(value) {
                *value = "[too deeply nested to keep]".into();
            }
        }
        for request in step.model_requests.iter_mut().filter(|_| self.sensitive) {
            request.error = request.error.take().map(|_| MASKED.into());
        }
        self.unsaved.push(step);
    }

    pub fn render(&self, field: &'static str, source: &str, place: Place) -> Result<String, Stop> {
        template::render(source, place, self.variables.values()).map_err(Stop::in_setting(field))
    }

    pub fn output(&mut self, save_as: Option<&str>, value: Value) {
        if let Some(name) = save_as {
            self.variables.set(name, value.clone(), self.sensitive);
        }
        self.step.output = value;
    }

    /// For a node that leaves by its `error` port.
    pub fn output_error(&mut self, code: &str, message: &str) {
        let error = json!({ "code": code, "message": message });
        self.variables.set("error", error.clone(), self.sensitive);
        self.step.output["error"] = error;
    }

    /// Does `work` only if no member has taken over, in one transaction with that check.
    pub async fn write<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Tx, &Checkpoint) -> Result<T> + Send + 'static,
    ) -> Result<T, Stop> {
        if self.rehearsal.is_some() {
            return Err(Error::internal("a scenario tried to write to a conversation").into());
        }
        let (run, steps) = (self.run.clone(), mem::take(&mut self.unsaved));
        let done = self.engine.db.write(Lock::conversation(&self.run.conversation), move |tx| {
            runs::add_steps(tx, &run, &steps)?;
            runs::may_go_on(tx, &run)?.then(|| work(tx, &run)).transpose()
        });
        done.await?.ok_or(Stop::TakenOver)
    }

    /// Comes before anything that must not happen twice. From here on, a restart does not run the flow again.
    pub async fn begin_acting(&mut self) -> Result<(), Stop> {
        match self.rehearsal {
            Some(_) => Ok(()),
            None => self.write(|tx, run| runs::mark_unrepeatable(tx, &run.id)).await,
        }
    }

    pub fn caller(&self, kind: CallerKind, allowed_functions: &[String]) -> Caller {
        let (name, run, edition) = (self.voice.name(), self.run.id.clone(), self.run.edition);
        Caller::Run(RunCaller { kind, name, run, edition, allowed_functions: allowed_functions.to_vec() })
    }

    /// Returns the call in full. If it is sensitive, so is the current node from then on.
    pub async fn make_call(&mut self, request: CallRequest) -> Result<Call, Stop> {
        self.begin_acting().await?;
        // The visitor sees no call that stays on the server, so they are told of a delay as they would be of the model's.
        let is_unseen = matches!(&request.target, Target::Server(tool) if tool.approvers.is_none());
        let Finished { call, sensitive, arguments_dropped } = match &self.rehearsal {
            Some(rehearsal) => Box::pin(rehearsal.call(&self.engine.calls, request)).await?,
            None if is_unseen => self.engine.calls.call(request).await?,
            None => self.live.during_call(self.engine.calls.call(request)).await?,
        };
        self.step.arguments_dropped.extend(arguments_dropped.then(|| call.id.clone()));
        self.sensitive |= sensitive;
        self.step.calls.push(call.id.clone());
        match call.error.as_ref().is_some_and(|error| error.code == CallErrorCode::Cancelled) {
            true => Err(Stop::TakenOver),
            false => Ok(call),
        }
    }

    /// Says nothing if `text` is blank.
    pub async fn say(&mut self, author: AuthorKind, text: &str, buttons: &[String]) -> Result<(), Stop> {
        self.send(author, text, buttons, runs::append).await
    }

    /// The same for the text that ends an AI agent's answer.
    pub async fn answer(&mut self, text: &str) -> Result<(), Stop> {
        self.send(AuthorKind::Ai, text, &[], runs::append_answer).await
    }

    async fn send(
        &mut self,
        author: AuthorKind,
        text: &str,
        buttons: &[String],
        append: fn(&Tx, &Checkpoint, Author, Content) -> Result<i64>,
    ) -> Result<(), Stop> {
        if !text.trim().is_empty() {
            let author = self.voice.author(author);
            let (text, buttons) = (limits::cut(text, limits::MESSAGE_CHARS), buttons.to_vec());
            let seq = match &self.rehearsal {
                Some(rehearsal) => rehearsal.add(Happening::Reply { text, buttons }),
                None => {
                    let message = Content::Message { text, buttons, attachments: Vec::new() };
                    self.write(move |tx, run| append(tx, run, author, message)).await?
                }
            };
            self.step.messages.push(seq);
            self.has_spoken = true;
            self.live.moved_on();
        }
        Ok(())
    }

    pub fn reason_to_store(&self, reason: &str) -> String {
        if self.sensitive { MASKED.into() } else { limits::cut(reason, REASON_CHARS) }
    }

    /// Of a handoff at this node. Only a handoff node and an AI agent ask for one.
    pub fn handoff_cause(&self) -> HandoffCause {
        if self.step.node_type == "handoff" { HandoffCause::Flow } else { HandoffCause::Ai }
    }

    /// If nobody on the team can answer now, tells them that the visitor wants one of them, and says when they are back.
    pub async fn postpone_handoff(&mut self, reason: &str) -> Result<Option<Availability>, Stop> {
        let (author, reason) = (self.voice.author(AuthorKind::Flow), self.reason_to_store(reason));
        if let Some(rehearsal) = &self.rehearsal {
            return Ok(rehearsal.postpone_handoff(reason));
        }
        let cause = self.handoff_cause();
        self.write(move |tx, run| {
            let team = availability::of_site(tx, &run.site)?;
            if team.available {
                return Ok(None);
            }
            episodes::note_handoff(tx, &run.conversation, cause, &reason)?;
            runs::append(tx, run, author, Content::Event(Event::HandoffPostponed { reason })).map(|_| Some(team))
        })
        .await
    }
}
