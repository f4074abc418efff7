//! Gives each conversation with something to answer one worker on this server. Among servers, the first to take it wins.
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

use super::{
    execute::execute,
    queue,
    runs::{self, Checkpoint},
    service::{Flows, Wake},
};
use crate::{
    broker::{Notice, Topic},
    conversations,
    db::Lock,
    error::{Error, Kind, Result},
    protocol::ConversationId,
};

/// How long work from before a restart waits for the visitor's page to reconnect.
const RECONNECT_WAIT: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
/// How long a shutdown waits for runs. It leaves room for the rest in the 30 s that Kubernetes allows.
const DRAIN: Duration = Duration::from_secs(20);

impl Flows {
    /// Answers visitors until it is dropped. Runs that it leaves unfinished are recovered once this server has gone.
    pub async fn work(self: Arc<Self>) -> Infallible {
        let (mut turns, mut servers) =
            (self.engine.broker.subscribe(Topic::Turns), self.engine.broker.subscribe(Topic::Servers));
        let mut tasks = JoinSet::new();
        let mut notice = Arc::new(Notice::ServersChanged);
        loop {
            match &*notice {
                Notice::Turn(id) => self.wake(&mut tasks, id.clone(), Wake::ForTurn),
                other => {
                    let wake = if matches!(other, Notice::ServersChanged) { Wake::AfterRestart } else { Wake::ForTurn };
                    self.unfinished().await.into_iter().for_each(|id| self.wake(&mut tasks, id, wake));
                }
            }
            while tasks.try_join_next().is_some() {}
            notice = tokio::select! {
                notice = turns.next() => notice,
                notice = servers.next() => notice,
            };
        }
    }

    /// Leaves them to the other servers, or the next start.
    pub fn stop_taking_turns(&self) {
        self.busy.close();
    }

    /// Waits a while for the runs that are going, and starts no more.
    pub async fn drain(&self) {
        self.stop_taking_turns();
        if !self.busy.is_empty() {
            tracing::info!("waiting for runs to finish; press Ctrl-C again to stop now");
        }
        if timeout(DRAIN, self.busy.wait()).await.is_err() {
            tracing::warn!("stopped waiting for runs");
        }
    }

    async fn unfinished(&self) -> Vec<ConversationId> {
        loop {
            match self.engine.db.read(queue::unfinished).await {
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
                // The next turn recovers the run. Only an unavailable database is worth more than one try.
                Err(error) if error.kind == Kind::Unavailable || !failed_before => {
                    failed_before |= error.kind != Kind::Unavailable;
                    sleep(RETRY_PAUSE).await;
                }
                Err(error) => {
                    // Its own failure is in the log, and leaves nothing more to try.
                    let _ = self.give_up(&error).await;
                    if self.retire() {
                        return;
                    }
                }
                Ok(false) if self.retire() => return,
                Ok(false) => {}
            }
        }
        if has_run {
            // In place of the next turn, which would take what the visitor wrote meanwhile and say that the run is over.
            self.flows.engine.broker.publish(&Topic::Turns, Notice::Turn(self.id.clone()));
            self.flows.engine.broker.publish(&Topic::Conversation(self.id), Notice::Changed);
        }
    }

    async fn give_up(&self, error: &Error) -> Result<()> {
        let (taker, id) = (self.flows.taker.clone(), self.id.clone());
        let cause = error.message.clone();
        self.flows
            .engine
            .db
            .write(Lock::conversation(&self.id), move |tx| queue::give_up(tx, &taker, &id, &cause))
            .await
    }

    /// False if it was woken since it last looked.
    fn retire(&self) -> bool {
        let mut workers = self.flows.workers.lock();
        !self.wakes.has_changed().unwrap_or(false) && workers.remove(&self.id).is_some()
    }

    /// False if there was nothing to do.
    async fn take_turn(&mut self) -> Result<bool> {
        let (flows, id) = (self.flows.clone(), self.id.clone());
        let (db, taker) = (&flows.engine.db, flows.taker.clone());
        let asked = id.clone();
        if !db.look_up(move |tx| queue::concerns_the_flow(tx, &asked)).await? {
            return Ok(false);
        }
        let take = db.write(Lock::conversation(&self.id), move |tx| queue::take_next(tx, &taker, &id));
        let Some(work) = take.await? else { return Ok(false) };
        let cancel = CancellationToken::new();
        tokio::select! {
            never = self.cancel_on_takeover(work.run.clone(), &cancel) => match never {},
            done = execute(&flows.engine, work, &cancel) => done.map(|()| true),
        }
    }

    async fn cancel_on_takeover(&mut self, run: Checkpoint, cancel: &CancellationToken) -> Infallible {
        while self.wakes.changed().await.is_ok() {
            let run = run.clone();
            if let Ok(false) = self.flows.engine.db.read(move |tx| runs::may_go_on(tx, &run)).await {
                cancel.cancel();
            }
        }
        std::future::pending().await
    }

    /// Also ends when the conversation moves on without one.
    async fn wait_for_page(&mut self) -> Result<()> {
        let id = self.id.clone();
        let reach = self.flows.engine.db.read(move |tx| conversations::standing(tx, &id)).await?.reach;
        let mut arrivals = self.flows.engine.broker.subscribe(Topic::Arrivals(reach.visitor.clone()));
        while self.flows.engine.pages.connected(&reach).await.is_empty() {
            tokio::select! {
                _ = arrivals.next() => {}
                _ = self.wakes.wait_for(|wake| *wake == Wake::ForTurn) => break,
            }
        }
        Ok(())
    }
}
