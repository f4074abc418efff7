//! Ends the pending calls of servers that have gone.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::{log, outcome::Interruption};
use crate::{
    broker::{Broker, Topic},
    db::{Db, Lock},
    error::Result,
    jobs::Job,
};

/// A server that was frozen may record a call before it has a lease again, and nothing announces that.
const LOOK_EVERY: Duration = Duration::from_secs(5);
const AT_ONCE: usize = 8;

pub fn job(db: Db, broker: Broker) -> Job {
    Job::new("abandoned_calls", Duration::ZERO, (db, broker), |(db, broker)| async move {
        let mut changes = broker.subscribe(Topic::Servers);
        loop {
            end_all(&db).await?;
            let _ = timeout(LOOK_EVERY, changes.next()).await;
        }
    })
}

pub async fn end_all(db: &Db) -> Result<()> {
    let abandoned = db.look_up(log::abandoned).await?;
    if !abandoned.is_empty() {
        tracing::warn!(calls = abandoned.len(), "ending the calls that a stopped server left pending");
    }
    let end = |id| db.write(Lock::Nothing, move |tx| log::interrupt(tx, &id, Interruption::ServerStopped));
    stream::iter(abandoned).map(Ok).try_for_each_concurrent(AT_ONCE, end).await
}
