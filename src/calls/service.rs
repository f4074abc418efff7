//! What all of a server's calls share.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::held::HeldOutcomes;
use crate::{
    broker::Broker,
    conversations::Batches,
    db::Db,
    error::Result,
    pages::Pages,
    protocol::{Action, CallId, ServerId},
};

/// How long a shutdown waits for handlers that are running.
const DRAIN: Duration = Duration::from_secs(3);

/// A call's arguments, and what it touches.
type Unmasked = (Arc<Value>, Option<Action>);

pub struct Calls {
    pub(super) db: Db,
    pub(super) batches: Batches,
    pub(super) broker: Broker,
    pub(super) pages: Pages,
    pub(super) server: ServerId,
    /// Of the calls that wait for approval. An approver must see them, even where the database must not.
    pub(super) unmasked: Mutex<HashMap<CallId, Unmasked>>,
    pub(super) outcomes: HeldOutcomes,
    pub(super) tasks: TaskTracker,
    pub(super) stopped: CancellationToken,
}

impl Calls {
    pub async fn start(db: Db, broker: Broker, pages: Pages, server: ServerId) -> Result<Arc<Self>> {
        let (unmasked, outcomes, tasks, stopped) = Default::default();
        let batches = Batches::start(db.clone());
        let calls = Arc::new(Self { db, batches, broker, pages, server, unmasked, outcomes, tasks, stopped });
        if let Some(cluster) = calls.broker.cluster() {
            let here = calls.clone();
            cluster.answer("arguments", move |call: CallId| here.unmasked.lock().get(&call).cloned()).await?;
            let outcomes = calls.outcomes.clone();
            cluster.answer("outcome", move |call: CallId| outcomes.get(&call)).await?;
        }
        Ok(calls)
    }

    /// From the server that has the call.
    pub(super) async fn unmasked(&self, call: &CallId) -> Option<Unmasked> {
        let here = self.unmasked.lock().get(call).cloned();
        match (here, self.broker.cluster()) {
            (None, Some(cluster)) => {
                cluster.ask_others::<Option<_>>("arguments", call).await.into_iter().flatten().next()
            }
            (here, _) => here,
        }
    }

    /// Refuses new calls, gives running ones a moment, and ends the rest as `server_restarted`.
    pub async fn shut_down(&self) {
        self.tasks.close();
        let _ = tokio::time::timeout(DRAIN, self.tasks.wait()).await;
        self.stopped.cancel();
        self.tasks.wait().await;
    }
}
