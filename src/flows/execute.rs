//! Takes a run from node to node.

use std::{future::pending, sync::Arc};

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    choosing::Work,
    context::{Browser, Context, Stop},
    ending::{self, Ending},
    engine::Engine,
    graph::{Flow, Node},
    live::Live,
    nodes::{Exit, Settings, Trigger},
    rehearsal::Rehearsal,
    runs::{self, Checkpoint},
    template::{Source, Use},
    variables::Variables,
    voice::Voice,
};
use crate::{
    accounts::{sites, visitors},
    calls::log::MASKED,
    conversations,
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{Channel, Entry, EntryKind, Event, LEFT_OUT, OUTLINE_FIELDS, Site, TraceStep, Visitor},
};

/// What sets a run off, or lets it go on.
pub struct Cue {
    pub variables: Variables,
    /// Otherwise it is an event.
    pub is_message: bool,
    pub rehearsal: Option<Arc<Rehearsal>>,
}

/// A run that has come to its end, or to a question.
pub struct Walked {
    pub run: Checkpoint,
    /// Those not yet saved.
    pub steps: Vec<TraceStep>,
    pub ending: Ending,
}

pub async fn execute(engine: &Engine, work: Work, cancel: &CancellationToken) -> Result<()> {
    let Work { run, flow, input } = work;
    let is_message = input.kind == EntryKind::Message;
    let (variables, voice) = prepare(engine, &run, &flow, input).await?;
    let cue = Cue { variables, is_message, rehearsal: None };
    let Walked { run, steps, ending } = perform(engine, run, &flow, &voice, cue, cancel).await?;
    let lock = Lock::conversation(&run.conversation);
    let finish = move |tx: &Tx| match runs::is_held(tx, &run)? {
        true => ending::record(tx, &run, &voice, steps, ending),
        false => runs::add_steps(tx, &run, &steps),
    };
    engine.db.write(lock, finish).await
}

pub async fn perform(
    engine: &Engine,
    run: Checkpoint,
    flow: &Flow,
    voice: &Voice,
    Cue { variables, is_message, rehearsal }: Cue,
    cancel: &CancellationToken,
) -> Result<Walked> {
    let node = flow.node(&run.node).ok_or_else(|| Error::internal("a run stands at a node that its flow lacks"))?;
    // A message that sets off the greeting gets a run of its own afterwards.
    let greets = matches!(&node.settings, Settings::Start(start) if start.on == Trigger::ConversationStarted);
    let was_asked = is_message && !greets;
    let live = Live::new(rehearsal.is_none().then_some(&engine.broker), voice, &run);
    let mut context = Context {
        engine,
        voice,
        rehearsal,
        live: &live,
        run,
        cancel,
        variables,
        browser: Browser::default(),
        node: flow.station(node),
        step: TraceStep::begin(&node.id, &node.node_type),
        sensitive: false,
        reads_page: false,
        has_spoken: false,
        unsaved: Vec::new(),
    };
    let walked = tokio::select! {
        walked = walk(&mut context, flow, node, was_asked) => walked,
        never = async { if was_asked { live.tell_of_delays().await } else { pending().await } } => match never {},
    };
    live.moved_on();
    let ending = match walked {
        Ok(ending) => ending,
        Err(Stop::Storage(error)) => return Err(error),
        Err(Stop::TakenOver) => Ending::Stopped,
        Err(Stop::Failed(_)) if cancel.is_cancelled() => Ending::Stopped,
        Err(Stop::HandOff(reason)) => {
            Ending::HandedOff { cause: context.handoff_cause(), reason: context.reason_to_store(&reason) }
        }
        Err(Stop::Failed(cause)) => Ending::Failed { cause },
    };
    let run =
        Checkpoint { node: context.node.id.to_owned(), variables: context.variables.for_storage(), ..context.run };
    Ok(Walked { run, steps: context.unsaved, ending })
}

/// Ends, because a valid flow has no loop without an `ask` node.
async fn walk<'a>(
    context: &mut Context<'a>,
    flow: &'a Flow,
    mut node: &'a Node,
    was_asked: bool,
) -> Result<Ending, Stop> {
    let mut resumed = matches!(node.settings, Settings::Ask(_));
    loop {
        let sensitive =
            forgotten_variable(context, node).map(|name| format!("`{name}` came from a sensitive function"));
        let exit = match sensitive.or_else(|| forgotten_outline(context, node)).filter(|_| !resumed) {
            Some(cause) => Err(Stop::Failed(format!(
                "{cause}, so it was forgotten when the run waited at an ask node. Use it before the question, or call \
                 the function again."
            ))),
            None => node.settings.run(context, flow.extensions(&node.id), resumed).await,
        };
        let port = if let Ok(Exit::Port(port)) = &exit { Some(port.clone()) } else { None };
        context.leave(port.clone());
        match (exit, flow.next(node, port.as_deref())) {
            // The error of a template or a model's provider can quote the value that it failed on.
            (Err(Stop::Failed(_)), _) if context.sensitive || context.variables.any_sensitive(&node.reads) => {
                return Err(Stop::Failed(format!("It failed on a sensitive value, so the cause is {MASKED}.")));
            }
            (Err(stop), _) => return Err(stop),
            (Ok(Exit::Wait), _) => return Ok(Ending::Waiting),
            (Ok(_), None) => return Ok(end_of_path(context, node, port.as_deref(), was_asked)),
            (Ok(_), Some(next)) => node = next,
        }
        context.enter(flow.station(node));
        resumed = false;
    }
}

/// Text may show that a value is masked. Any other use of it would be a wrong result.
fn forgotten_variable<'a>(context: &Context, node: &'a Node) -> Option<&'a String> {
    let only_shows = |name: &str, source: &Source| {
        let shows = matches!(source, Source::Text(_)) && !matches!(node.settings, Settings::HttpRequest(_));
        source.uses(name).iter().all(|how| shows && *how == Use::Printed)
    };
    let mut forgotten = node.reads.iter().filter(|name| context.variables.is_forgotten(name));
    forgotten.find(|name| !node.settings.sources().iter().all(|(_, source)| only_shows(name, source)))
}

fn forgotten_outline(context: &Context, node: &Node) -> Option<String> {
    let values = context.variables.values();
    let is_left_out = |name: &String, field: &str| values.get(name).is_some_and(|value| value[field] == LEFT_OUT);
    let is_read = |name: &str, field: &str| {
        node.settings.sources().iter().any(|(_, source)| source.members_read(name).iter().any(|read| read == field))
    };
    let mut fields = node.reads.iter().flat_map(|name| OUTLINE_FIELDS.map(|field| (name, field)));
    let (name, field) = fields.find(|(name, field)| is_left_out(name, field) && is_read(name, field))?;
    Some(format!("`{name}.{field}` quoted the visitor's page"))
}

/// The run has left `node` by a port that has no edge.
fn end_of_path(context: &Context, node: &Node, port: Option<&str>, was_asked: bool) -> Ending {
    let cause = if node.settings.is_error_port(port) && (was_asked || context.has_spoken) {
        let error = &context.step.output["error"];
        let message = error["message"].as_str().filter(|_| !context.sensitive).unwrap_or(MASKED);
        format!("Its `error` port has no edge, and it failed with {}: {message}", error["code"])
    } else if was_asked && !context.has_spoken {
        let way = port.map_or("No edge leaves it".into(), |port| format!("Its `{port}` port has no edge"));
        format!("{way}, and the visitor's message had no answer yet.")
    } else {
        return Ending::Completed;
    };
    Ending::Failed { cause }
}

async fn prepare(engine: &Engine, run: &Checkpoint, flow: &Flow, input: Entry) -> Result<(Variables, Voice)> {
    let (id, texts) = (run.conversation.clone(), flow.texts.clone());
    let read = move |tx: &Tx| {
        let conversations::Standing { site, reach, channel, .. } = conversations::standing(tx, &id)?;
        let voice = Voice::of(tx, &site, &id, texts)?;
        Ok((sites::get(tx, &site)?, visitors::get(tx, &reach.visitor)?, reach, channel, voice))
    };
    let (site, visitor, reach, channel, voice) = engine.db.look_up(read).await?;
    let page = engine.pages.connected(&reach).await.first().map(|page| page.describe(true));
    let page = page.map(|page| json!({ "url": page.url, "title": page.title }));
    let mut variables = variables(run, &site, channel, &visitor, page, input.text);
    if let Some(Event::Page { name, data }) = input.event {
        variables.set("event", json!({ "name": name, "data": data }), false);
    }
    Ok((variables, voice))
}

/// The run's own, with those that the engine sets.
pub fn variables(
    run: &Checkpoint,
    site: &Site,
    channel: Channel,
    visitor: &Visitor,
    page: Option<Value>,
    message: Option<String>,
) -> Variables {
    let mut variables = Variables::new(run.variables.clone());
    let mut set = |name, value: Value| variables.set(name, value, false);
    set("site", json!({ "key": site.key, "name": site.name }));
    set("conversation", json!({ "id": run.conversation, "channel": channel }));
    set("visitor", json!(visitor));
    set("page", page.into());
    set("message", message.unwrap_or_default().into());
    variables
}
