//! Flows: graphs that answer a site's visitors.
//!
//! The thread is the queue. Each conversation has a cursor into it (`queue`), and one worker at a time takes the
//! visitor's next entry and runs the flow on it (`worker`, `execute`). Everything that a run writes goes through its
//! `context`, which checks in the same transaction that no member has taken over.

mod browser;
mod context;
mod escape;
mod execute;
mod graph;
pub mod headless;
mod history;
mod nodes;
mod queue;
pub mod runs;
mod spending;
mod template;
pub mod testing;
mod validate;
mod variables;
pub mod versions;
mod wiring;
mod worker;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

pub use graph::SCHEMA;
use parking_lot::Mutex;
pub use spending::Caps;
use tokio::sync::watch;
use tokio_util::task::TaskTracker;

use self::{nodes::Trigger, queue::Claimant, versions::Library, worker::Wake};
use crate::{
    agent::Model,
    broker::Broker,
    calls::Calls,
    conversations::{
        entries::Content,
        visitor::{self, Current, Speaker},
    },
    db::{Db, Tx},
    error::Result,
    outbound::Outbound,
    pages::Pages,
    protocol::{ConversationId, Event, FlowProblem, NodeId},
};

/// What the operator gives flows.
pub struct Resources {
    pub model: Option<Model>,
    pub caps: Caps,
    pub secrets: BTreeMap<String, String>,
    pub outbound: Outbound,
}

pub struct Flows {
    pub resources: Resources,
    db: Db,
    broker: Broker,
    pages: Pages,
    calls: Arc<Calls>,
    claimant: Claimant,
    /// The conversations that have a worker, each with the way to tell it that something happened.
    workers: Mutex<HashMap<ConversationId, watch::Sender<Wake>>>,
    /// What a shutdown waits for: the workers, and the requests that await their replies.
    busy: TaskTracker,
}

impl Flows {
    /// Nothing runs until [`Flows::work`] does.
    pub fn new(
        resources: Resources,
        db: Db,
        broker: Broker,
        pages: Pages,
        calls: Arc<Calls>,
        node: NodeId,
    ) -> Arc<Self> {
        let claimant = Claimant { node, is_alone: broker.cluster().is_none(), library: Library::default() };
        Arc::new(Self {
            resources,
            db,
            broker,
            pages,
            calls,
            claimant,
            workers: Mutex::default(),
            busy: TaskTracker::new(),
        })
    }

    /// The visitor has opened the chat. If the site's flow speaks first, that starts their conversation.
    pub async fn greet(&self, speaker: Speaker) -> Result<()> {
        let (library, asked) = (self.claimant.library.clone(), speaker.clone());
        let speaks_first = move |tx: &Tx| {
            let current = visitor::current(tx, &asked.visitor)?;
            let flow = library.current(tx, &asked.site, current.as_ref().is_some_and(|current| current.is_test))?;
            Ok(is_unbegun(current)
                && flow.is_some_and(|(_, flow)| flow.start(Trigger::ConversationStarted, None).is_some()))
        };
        if !self.db.read(speaks_first).await? {
            return Ok(());
        }
        self.db
            .write(move |tx| {
                if is_unbegun(visitor::current(tx, &speaker.visitor)?) {
                    visitor::act(tx, &speaker, Content::Event(Event::Started), None)?;
                }
                Ok(())
            })
            .await
    }
}

fn is_unbegun(current: Option<Current>) -> bool {
    current.is_none_or(|current| current.over || current.revision == 0)
}

/// All that keeps `flow` from being published.
pub fn problems(flow: &serde_json::Value) -> Vec<FlowProblem> {
    validate::parse(flow).err().unwrap_or_default()
}
