//! Runs a job whenever this server has it.

use std::{convert::Infallible, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::time::{Instant, sleep, timeout};

use super::{
    job::{self, Job},
    lease::Lease,
};
use crate::{
    broker::{Broker, Topic},
    db::{Db, Lock},
    error::Error,
    protocol::Timestamp,
};

/// A lease that ends is announced, so this only covers a notice that was lost.
const ASK_AGAIN: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub async fn run(job: Job, db: Db, broker: Broker, lease: Arc<Lease>) -> Infallible {
    let mut changes = broker.subscribe(Topic::Servers);
    loop {
        lease.until_certain().await;
        let (name, server) = (job.name, lease.server.clone());
        match db.write(Lock::Nothing, move |tx| job::take(tx, name, &server)).await {
            Ok(true) => tokio::select! {
                biased;
                () = lease.until_in_doubt() => {}
                never = keep_running(&job, &db) => match never {},
            },
            Ok(false) => drop(timeout(ASK_AGAIN, changes.next()).await),
            Err(_) => sleep(FIRST_PAUSE).await,
        }
    }
}

async fn keep_running(job: &Job, db: &Db) -> Infallible {
    let (name, mut pause) = (job.name, FIRST_PAUSE);
    loop {
        let began = Instant::now();
        let round = AssertUnwindSafe((job.round)()).catch_unwind().await;
        let Err(error) = round.unwrap_or_else(|_| Err(Error::internal("the job panicked"))) else {
            pause = FIRST_PAUSE;
            sleep(job.pause).await;
            continue;
        };
        tracing::warn!(job = name, cause = error.for_operator(), "a job failed, and will start again");
        metrics::counter!("pagehand_job_failures_total", "job" => name).increment(1);
        if began.elapsed() > LONGEST_PAUSE {
            pause = FIRST_PAUSE;
        }
        let (cause, at) = (Arc::<str>::from(error.for_operator()), Timestamp::now());
        let note = || {
            let cause = cause.clone();
            db.write(Lock::Nothing, move |tx| job::note_failure(tx, name, &cause, at))
        };
        // Every job needs the database, so none loses by waiting here until it takes a write.
        while note().await.is_err() {
            sleep(FIRST_PAUSE).await;
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
