//! Gives each conversation with something to answer one worker on this server. Among servers, the first to claim wins.
//!
//! Notices only make workers look sooner. What there is to do is always read from the database.

use std::{convert::Infallible, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{Flows, execute::execute, queue, runs::Checkpoint, versions};
use crate::{
    broker::{Notice, Topic},
    conversations,
    db::Tx,
    error::{Error, Result},
    protocol::ConversationId,
};

/// How long work from before a restart waits for the visitor's page to reconnect.
const RECONNECT_WAIT: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
/// How long a shutdown waits for runs. It leaves room for the rest in the 30 s that Kubernetes allows.
const DRAIN: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wake {
    ForTurn,
    /// Of this server or another, so the visitor's page may be reconnecting.
    AfterRestart,
}

impl Flows {
    /// Answers visitors until it is dropped. Runs that it leaves unfinished are recovered once this server has gone.
    pub async fn work(self: Arc<Self>) -> Infallible {
        let (mut turns, mut nodes) = (self.broker.subscribe(Topic::Turns), self.broker.subscribe(Topic::Nodes));
        let mut tasks = JoinSet::new();
        let mut notice = Arc::new(Notice::NodesChanged);
        loop {
            match &*notice {
                Notice::Turn(id) => self.wake(&mut tasks, id.clone(), Wake::ForTurn),
                other => {
                    let wake = if matches!(other, Notice::NodesChanged) { Wake::AfterRestart } else { Wake::ForTurn };
                    self.unfinished().await.into_iter().for_each(|id| self.wake(&mut tasks, id, wake));
                }
            }
            while tasks.try_join_next().is_some() {}
            notice = tokio::select! {
                notice = turns.next() => notice,
                notice = nodes.next() => notice,
            };
        }
    }

    /// Leaves new turns to the other servers or the next start, and waits a while for the runs that are going.
    pub async fn drain(&self) {
        self.busy.close();
        if !self.busy.is_empty() {
            tracing::info!("waiting for runs to finish; press Ctrl-C again to stop now");
        }
        if timeout(DRAIN, self.busy.wait()).await.is_err() {
            tracing::warn!("stopped waiting for runs");
        }
    }

    pub fn is_draining(&self) -> bool {
        self.busy.is_closed()
    }

    async fn unfinished(&self) -> Vec<ConversationId> {
        loop {
            match self.db.read(queue::unfinished).await {
                Ok(conversations) => return conversations,
                Err(_) => sleep(RETRY_PAUSE).await,
            }
        }
    }

    fn wake(self: &Arc<Self>, tasks: &mut JoinSet<()>, id: ConversationId, wake: Wake) {
        let mut workers = self.workers.lock();
        if let Some(worker) = workers.get(&id) {
            worker.send_replace(wake);
            return;
        }
        let (sender, wakes) = watch::channel(wake);
        workers.insert(id.clone(), sender);
        tasks.spawn(Worker { flows: self.clone(), id, wakes }.work(wake));
    }
}

struct Worker {
    flows: Arc<Flows>,
    id: ConversationId,
    wakes: watch::Receiver<Wake>,
}

impl Worker {
    async fn work(mut self, wake: Wake) {
        if wake == Wake::AfterRestart {
            let _ = timeout(RECONNECT_WAIT, self.wait_for_page()).await;
        }
        let _busy = self.flows.busy.token();
        let (mut has_run, mut failed_before) = (false, false);
        while !self.flows.is_draining() {
            self.wakes.mark_unchanged();
            let turn = AssertUnwindSafe(self.take_turn()).catch_unwind().await;
            match turn.unwrap_or_else(|_| Err(Error::internal("a run panicked"))) {
                Ok(true) => (has_run, failed_before) = (true, false),
                // The next claim recovers the run. Only an unavailable database is worth more than one try.
                Err(error) if error.retry_in_ms().is_some() || !failed_before => {
                    failed_before = true;
                    sleep(RETRY_PAUSE).await;
                }
                Ok(false) | Err(_) if self.retire() => return,
                Ok(false) | Err(_) => {}
            }
        }
        if has_run {
            // In place of the next claim, which would take what the visitor wrote meanwhile and say that the run is over.
            self.flows.broker.publish(&Topic::Turns, Notice::Turn(self.id.clone()));
            self.flows.broker.publish(&Topic::Conversation(self.id), Notice::Changed);
        }
    }

    /// False if it was woken since it last looked.
    fn retire(&self) -> bool {
        let mut workers = self.flows.workers.lock();
        !self.wakes.has_changed().unwrap_or(false) && workers.remove(&self.id).is_some()
    }

    /// False if there was nothing to do.
    async fn take_turn(&mut self) -> Result<bool> {
        let (flows, id) = (self.flows.clone(), self.id.clone());
        let visitor_if_answered = move |tx: &Tx| {
            let conversation = conversations::standing(tx, &id)?;
            Ok((conversation.is_test || versions::published(tx, &conversation.site)?.is_some())
                .then_some(conversation.reach.visitor))
        };
        // A site without a flow pays no write for it.
        let Some(visitor) = flows.db.look_up(visitor_if_answered).await? else { return Ok(false) };
        let (claimant, id) = (flows.claimant.clone(), self.id.clone());
        let Some(claim) = flows.db.write_for(&visitor.0, move |tx| queue::claim(tx, &claimant, &id)).await? else {
            return Ok(false);
        };
        let cancel = CancellationToken::new();
        tokio::select! {
            never = self.cancel_on_takeover(claim.run.clone(), &cancel) => match never {},
            done = execute(&flows, claim, &cancel) => done.map(|()| true),
        }
    }

    async fn cancel_on_takeover(&mut self, run: Checkpoint, cancel: &CancellationToken) -> Infallible {
        while self.wakes.changed().await.is_ok() {
            let run = run.clone();
            if let Ok(false) = self.flows.db.read(move |tx| queue::may_go_on(tx, &run)).await {
                cancel.cancel();
            }
        }
        std::future::pending().await
    }

    /// Also ends when the conversation moves on without one.
    async fn wait_for_page(&mut self) -> Result<()> {
        let id = self.id.clone();
        let reach = self.flows.db.read(move |tx| conversations::standing(tx, &id)).await?.reach;
        let mut arrivals = self.flows.broker.subscribe(Topic::Visitor(reach.visitor.clone()));
        while self.flows.pages.connected(&reach).await.is_empty() {
            tokio::select! {
                _ = arrivals.next() => {}
                _ = self.wakes.wait_for(|wake| *wake == Wake::ForTurn) => break,
            }
        }
        Ok(())
    }
}
