//! Plays a scenario's messages to a flow. The nodes are the real ones. What `choosing` and `ending` do in the database
//! for a real conversation is done here in memory.

use std::sync::Arc;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{
    choosing::NO_START,
    ending::Ending,
    execute::{self, Cue, Walked},
    graph::Flow,
    nodes::Trigger,
    rehearsal::{Happening, Rehearsal},
    runs::{self, Checkpoint, NO_NODE},
    service::Flows,
    template::Values,
    variables::Variables,
    voice::{Phrase, Voice},
};
use crate::{
    accounts::sites,
    db::{Lock, Tx},
    error::Result,
    protocol::{
        CallStatus, Channel, ConversationId, Edition, Run, RunId, RunStatus, ScenarioContent, Site, Timestamp, Trace,
        TraceStep, limits,
    },
    spending::{self, Spender},
};

pub struct Rehearsed {
    pub thread: Vec<Happening>,
    pub traces: Vec<Trace>,
    /// What the scenario could not stand in for, in words for its author.
    pub notes: Vec<String>,
}

struct Play<'a> {
    flows: &'a Flows,
    flow: Arc<Flow>,
    edition: Edition,
    site: Site,
    voice: Voice,
    /// There is no such conversation.
    conversation: ConversationId,
    rehearsal: Arc<Rehearsal>,
    spender: Spender,
    cancel: &'a CancellationToken,
    traces: Vec<Trace>,
    /// The run that waits at an `ask` node.
    waiting: Option<Checkpoint>,
}

impl Flows {
    /// It asks the site's model, records what that cost, and reads its articles and policies. It touches nothing else.
    pub async fn rehearse(
        &self,
        edition: Edition,
        scenario: ScenarioContent,
        spender: Spender,
        cancel: &CancellationToken,
    ) -> Result<Rehearsed> {
        let (library, key) = (self.taker.library.clone(), spender.site.clone());
        let prepare = move |tx: &Tx| {
            let (site, flow) = (sites::get(tx, &key)?, library.get(tx, &key, edition)?);
            let voice = Voice::in_language(tx, &key, scenario.visitor.language.as_deref(), flow.texts.clone())?;
            Ok((Arc::new(Rehearsal::new(&site, scenario)?), site, flow, voice))
        };
        let (rehearsal, site, flow, voice) = self.engine.db.read(prepare).await?;
        let (conversation, traces) = (ConversationId::generate(), Vec::new());
        let mut play = Play {
            flows: self,
            flow,
            edition,
            site,
            voice,
            conversation,
            rehearsal,
            spender,
            cancel,
            traces,
            waiting: None,
        };
        play.converse().await?;
        Ok(Rehearsed { thread: play.rehearsal.thread(), notes: play.rehearsal.notes(), traces: play.traces })
    }
}

impl Play<'_> {
    async fn converse(&mut self) -> Result<()> {
        let (flow, rehearsal) = (self.flow.clone(), self.rehearsal.clone());
        let mut greeting = flow.start(Trigger::ConversationStarted, None);
        if let Some(start) = greeting.take_if(|_| rehearsal.page.is_some()) {
            self.run(self.begin(&start.id), rehearsal.add(Happening::Opened), None).await?;
        }
        let messages = &rehearsal.scenario.messages;
        for (sent, text) in messages.iter().enumerate() {
            if self.is_over() {
                let all = messages.len();
                rehearsal
                    .note(format!("The flow fell silent after {sent} of {all} messages, so the rest were not sent."));
                break;
            }
            let seq = rehearsal.add(Happening::Visitor(text.clone()));
            // Where no chat is opened, the first message sets off the greeting.
            let greeting = greeting.take();
            if let Some(start) = greeting {
                self.run(self.begin(&start.id), seq, Some(text)).await?;
            }
            if self.waiting.take_if(|waiting| flow.interrupts(flow.node(&waiting.node), text)).is_some()
                && let Some(last) = self.traces.last_mut()
            {
                (last.run.status, last.run.ended_at) = (RunStatus::Stopped, Some(Timestamp::now()));
            } else if self.is_over() || (greeting.is_some() && self.waiting.is_some()) {
                // It does not answer a question that was asked after it.
                continue;
            }
            match self.waiting.take().or_else(|| flow.start_for_message(text).map(|start| self.begin(&start.id))) {
                Some(run) => self.run(run, seq, Some(text)).await?,
                None => {
                    let (steps, ending) =
                        (vec![TraceStep::begin(NO_NODE, "start")], Ending::Failed { cause: NO_START.into() });
                    self.end(Walked { run: self.begin(NO_NODE), steps, ending }, Timestamp::now(), Some(text));
                }
            }
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.traces.last().is_some_and(|last| !matches!(last.run.status, RunStatus::Completed | RunStatus::Waiting))
    }

    fn begin(&self, node: &str) -> Checkpoint {
        Checkpoint {
            id: RunId::generate(),
            site: self.site.key.clone(),
            conversation: self.conversation.clone(),
            visitor: self.rehearsal.visitor.id.clone(),
            edition: self.edition,
            server: self.flows.taker.server.clone(),
            node: node.to_owned(),
            input_seq: 0,
            variables: Values::default(),
        }
    }

    async fn run(&mut self, run: Checkpoint, input_seq: i64, message: Option<&String>) -> Result<()> {
        let (engine, began) = (&self.flows.engine, Timestamp::now());
        let cue = Cue {
            variables: self.variables(&run, message),
            is_message: message.is_some(),
            rehearsal: Some(self.rehearsal.clone()),
        };
        let run = Checkpoint { input_seq, ..run };
        let walked = execute::perform(engine, run, &self.flow, &self.voice, cue, self.cancel).await?;
        let spent: Vec<_> = walked.steps.iter().flat_map(|step| &step.model_requests).map(runs::spent_on).collect();
        if !spent.is_empty() {
            let spender = self.spender.clone();
            let record = move |tx: &Tx| spent.iter().try_for_each(|spent| spending::record(tx, &spender, spent));
            engine.db.write(Lock::Nothing, record).await?;
        }
        self.end(walked, began, message);
        Ok(())
    }

    fn variables(&self, run: &Checkpoint, message: Option<&String>) -> Variables {
        let Rehearsal { scenario, visitor, page, .. } = &*self.rehearsal;
        let title = scenario.visitor.page_title.as_deref().unwrap_or_default();
        let page = page.as_ref().map(|page| json!({ "url": page.url, "title": title }));
        let channel = scenario.visitor.channel.unwrap_or(Channel::Widget);
        execute::variables(run, &self.site, channel, visitor, page, message.cloned())
    }

    fn end(&mut self, Walked { run, mut steps, ending }: Walked, began: Timestamp, message: Option<&String>) {
        let (status, error) = match ending {
            Ending::Completed => (RunStatus::Completed, None),
            Ending::Waiting => (RunStatus::Waiting, None),
            Ending::Stopped | Ending::Interrupted => (RunStatus::Stopped, None),
            Ending::HandedOff { reason, .. } => {
                self.rehearsal.add(Happening::Handoff(reason));
                (RunStatus::HandedOff, None)
            }
            Ending::Failed { cause } => {
                let apology = Happening::Reply { text: self.voice.phrase(Phrase::Failure), buttons: Vec::new() };
                let seq = self.rehearsal.add(apology);
                if let Some(step) = steps.last_mut() {
                    step.messages.push(seq);
                    step.error = Some(cause.clone());
                }
                (RunStatus::Failed, Some(cause))
            }
        };
        let earlier = self.traces.pop_if(|last| last.run.id == run.id);
        let created_at = earlier.as_ref().map_or(began, |earlier| earlier.run.created_at);
        let question = earlier.as_ref().and_then(|earlier| earlier.run.question.as_ref()).or(message);
        let question = question.map(|text| limits::cut(text, limits::QUESTION_CHARS));
        let steps: Vec<_> = earlier.into_iter().flat_map(|earlier| earlier.steps).chain(steps).collect();
        let calls = self.rehearsal.thread().into_iter().filter_map(|happening| match happening {
            Happening::Call { logged, .. } if logged.run.as_ref() == Some(&run.id) => Some(*logged),
            _ => None,
        });
        let (calls, requests) = (Vec::from_iter(calls), steps.iter().flat_map(|step| &step.model_requests));
        let summary = Run {
            id: run.id.clone(),
            site: run.site.clone(),
            conversation: run.conversation.clone(),
            flow_version: run.edition,
            is_test: true,
            status,
            question,
            unanswered: steps.iter().flat_map(|step| &step.unanswered).min().copied(),
            error,
            failed_calls: calls.iter().filter(|call| call.status != CallStatus::Ok).count() as i64,
            input_tokens: requests.clone().map(|request| request.input_tokens).fold(0, i64::saturating_add),
            output_tokens: requests.map(|request| request.output_tokens).fold(0, i64::saturating_add),
            created_at,
            ended_at: (status != RunStatus::Waiting).then(Timestamp::now),
        };
        self.traces.push(Trace { run: summary, steps, calls });
        self.waiting = (status == RunStatus::Waiting).then_some(run);
    }
}
