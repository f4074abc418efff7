//! Takes a run from node to node, and records how it ended.

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    context::{Browser, Context, Stop, new_step},
    engine::Engine,
    graph::{Flow, Node},
    nodes::{Exit, Settings},
    queue::Work,
    runs::{self, Checkpoint},
    variables::Variables,
};
use crate::{
    accounts::{sites, visitors},
    calls::log::MASKED,
    conversations::{self, entries::Content},
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{AuthorKind, Entry, Event, RunStatus, TraceStep},
};

enum Ending {
    Completed,
    Waiting,
    Stopped,
    HandedOff { reason: String },
    Failed { cause: String },
}

pub async fn execute(engine: &Engine, work: Work, cancel: &CancellationToken) -> Result<()> {
    let Work { run, flow, input } = work;
    let variables = variables(engine, &run, input).await?;
    let node = flow.node(&run.node).ok_or_else(|| Error::internal("a run stands at a node that its flow lacks"))?;
    let mut context = Context {
        engine,
        display_name: &flow.display_name,
        run,
        cancel,
        variables,
        browser: Browser::default(),
        node: flow.station(node),
        step: new_step(&flow.station(node)),
        sensitive: false,
        unsaved: Vec::new(),
    };
    let ending = match walk(&mut context, &flow, node).await {
        Ok(ending) => ending,
        Err(Stop::Storage(error)) => return Err(error),
        Err(Stop::TakenOver) => Ending::Stopped,
        Err(Stop::HandOff(reason)) => Ending::HandedOff { reason: context.reason_to_store(&reason) },
        Err(Stop::Failed(cause)) => Ending::Failed { cause },
    };
    let run =
        Checkpoint { node: context.node.id.to_owned(), variables: context.variables.for_storage(), ..context.run };
    let steps = context.unsaved;
    engine.db.write(Lock::conversation(&run.conversation), move |tx| finish(tx, &run, &flow, steps, ending)).await
}

/// Ends, because a valid flow has no loop without an `ask` node.
async fn walk<'a>(context: &mut Context<'a>, flow: &'a Flow, mut node: &'a Node) -> Result<Ending, Stop> {
    let mut resumed = matches!(node.settings, Settings::Ask(_));
    loop {
        let exit = node.settings.run(context, flow.extensions(&node.id), resumed).await;
        let port = if let Ok(Exit::Port(port)) = &exit { Some(port.clone()) } else { None };
        context.leave(port.clone());
        match (exit, flow.next(node, port.as_deref())) {
            // A template's error can quote the value that it failed on.
            (Err(Stop::Failed(_)), _) if context.variables.any_sensitive(&node.reads) => {
                return Err(Stop::Failed(format!("It failed on a sensitive value, so the cause is {MASKED}.")));
            }
            (Err(stop), _) => return Err(stop),
            (Ok(Exit::Wait), _) => return Ok(Ending::Waiting),
            (Ok(_), None) => return Ok(Ending::Completed),
            (Ok(_), Some(next)) => node = next,
        }
        context.enter(flow.station(node));
        resumed = false;
    }
}

async fn variables(engine: &Engine, run: &Checkpoint, input: Entry) -> Result<Variables> {
    let id = run.conversation.clone();
    let read = move |tx: &Tx| {
        let conversation = conversations::standing(tx, &id)?;
        Ok((sites::get(tx, &conversation.site)?, visitors::get(tx, &conversation.reach.visitor)?, conversation.reach))
    };
    let (site, visitor, reach) = engine.db.look_up(read).await?;
    let page = engine.pages.connected(&reach).await.first().map(|page| page.describe(true));
    let mut variables = Variables::new(run.variables.clone());
    let mut set = |name, value: Value| variables.set(name, value, false);
    set("site", json!({ "key": site.key, "name": site.name }));
    set("conversation", json!({ "id": run.conversation }));
    set("visitor", json!(visitor));
    set("page", page.map(|page| json!({ "url": page.url, "title": page.title })).into());
    set("message", input.text.unwrap_or_default().into());
    if let Some(Event::Page { name, data }) = input.event {
        set("event", json!({ "name": name, "data": data }));
    }
    Ok(variables)
}

fn finish(tx: &Tx, run: &Checkpoint, flow: &Flow, mut steps: Vec<TraceStep>, ending: Ending) -> Result<()> {
    if !runs::is_held(tx, run)? {
        return runs::add_steps(tx, run, &steps);
    }
    let taken_over = runs::latest_takeover(tx, &run.conversation, run.input_seq)?.is_some();
    let author = flow.author(AuthorKind::Flow);
    let hand_off = |reason| {
        runs::append(tx, run, author.clone(), Content::Event(Event::HandedOff { reason }))?;
        runs::stop_unfinished(tx, &run.conversation)
    };
    match if taken_over { Ending::Stopped } else { ending } {
        Ending::Completed => runs::end(tx, &run.id, RunStatus::Completed, None)?,
        Ending::Waiting => runs::wait(tx, run)?,
        Ending::Stopped => runs::end(tx, &run.id, RunStatus::Stopped, None)?,
        Ending::HandedOff { reason } => {
            runs::end(tx, &run.id, RunStatus::HandedOff, None)?;
            hand_off(reason)?;
        }
        Ending::Failed { cause } => {
            tracing::error!(site = %run.site, run = %run.id, node = run.node, "A flow failed. {cause}");
            let apology = Content::text(flow.failure_message.clone());
            let seq = runs::append(tx, run, author.clone(), apology)?;
            if let Some(step) = steps.last_mut() {
                step.messages.push(seq);
                step.error = Some(cause.clone());
            }
            runs::end(tx, &run.id, RunStatus::Failed, Some(&cause))?;
            hand_off(format!("The flow failed at `{}`. {cause}", run.node))?;
        }
    }
    runs::add_steps(tx, run, &steps)
}
