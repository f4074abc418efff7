//! Stage 6: writes the outcome. The first final status that is committed stays, and only then is the caller told.

use std::time::Duration;

use tokio::time::sleep;

use crate::{
    calls::{
        log::{self, Progress},
        ongoing::Ongoing,
        outcome::Outcome,
        request::Finished,
    },
    db::{Lock, Tx},
    error::{Error, Kind, Result},
};

const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub async fn with(mut ongoing: Ongoing, outcome: Outcome) -> Result<Finished> {
    ongoing.conclude(outcome);
    match write(&mut ongoing).await {
        Ok(()) => Ok(ongoing.finish()),
        Err(error) if error.kind == Kind::Unavailable => {
            let id = &ongoing.call.id;
            let message = format!(
                "The database is unavailable, so the outcome of {id} cannot be told yet. The handler may have run."
            );
            when_the_database_is_back(ongoing);
            Err(Error { message, ..error })
        }
        Err(error) => Err(error),
    }
}

/// Keeps trying after the caller has gone. If the server stops first, the call is ended as abandoned.
pub fn when_the_database_is_back(mut ongoing: Ongoing) {
    let calls = ongoing.calls.clone();
    calls.tasks.clone().spawn(async move {
        while calls.stopped.run_until_cancelled(sleep(RETRY_PAUSE)).await.is_some() {
            match write(&mut ongoing).await {
                Ok(()) => return drop(ongoing.finish()),
                Err(error) if error.kind == Kind::Unavailable => {}
                Err(_) => return,
            }
        }
    });
}

async fn write(ongoing: &mut Ongoing) -> Result<()> {
    // Every change to a call changes its conversation. So if that is as stage 2 left it, the call is still pending.
    if let Some(entry) = ongoing.entry.take() {
        let (seen, ended) = (entry.head.clone(), ongoing.for_log());
        let write = move |tx: &Tx| log::update_pending(tx, &ended, entry, Progress::Unchanged);
        if ongoing.calls.batches.write_if_unchanged(seen, write).await?.is_some() {
            return Ok(());
        }
    }
    Box::pin(look_again_and_write(ongoing)).await
}

async fn look_again_and_write(ongoing: &mut Ongoing) -> Result<()> {
    let ended = ongoing.for_log();
    let write = move |tx: &Tx| {
        let is_first = log::update(tx, &ended, Progress::Unchanged)?;
        // An approver may have decided in the last moment. There is no record if its commit failed.
        let stored = if !is_first || ended.approval.is_some() { log::find(tx, &ended.id)? } else { None };
        Ok((is_first, stored.map(Box::new)))
    };
    match ongoing.calls.db.write(Lock::conversation(&ongoing.call.conversation), write).await? {
        (false, Some(stored)) => ongoing.call = *stored,
        (true, Some(stored)) => ongoing.call.approval = stored.approval,
        (_, None) => {}
    }
    Ok(())
}
