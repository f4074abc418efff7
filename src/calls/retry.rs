//! A request whose idempotency key was used before gets the first request's call.

use std::time::Duration;

use tokio::time::timeout;

use super::{log, ongoing::Ongoing, request::Finished};
use crate::{
    broker::Topic,
    error::{Error, Kind, Result},
    protocol::{Call, CallStatus},
};

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Unless the caller is detached, it waits for that call to end.
pub async fn answer_with(
    Ongoing { calls, request, call: retry, .. }: Ongoing,
    earlier: Box<Call>,
    is_detached: bool,
) -> Result<Finished> {
    let sensitive = *earlier.arguments == log::MASKED;
    if (&earlier.conversation, &earlier.name) != (&retry.conversation, &retry.name)
        || !(sensitive || earlier.arguments == retry.arguments)
    {
        return Err(key_reused());
    }
    let (mut changes, mut call) = (calls.broker.subscribe(Topic::Conversation(retry.conversation)), *earlier);
    loop {
        call = calls.db.look_up(move |tx| log::get(tx, &call.id)).await?;
        if is_detached || call.status != CallStatus::Pending {
            if let Some(caller) = request.caller.actor()
                && let Some(held) = calls.held_for(caller, &call).await
            {
                // The log could not tell, as it has no sensitive arguments.
                if held.arguments != retry.arguments {
                    return Err(key_reused());
                }
                (call.result, call.error) = (held.result, held.error);
            }
            return Ok(Finished { call, sensitive, arguments_dropped: false });
        }
        let changed = calls.stopped.run_until_cancelled(timeout(LOOK_EVERY, changes.next())).await;
        drop(changed.ok_or_else(Error::shutting_down)?);
    }
}

fn key_reused() -> Error {
    Error::new(Kind::Conflict, "idempotency_key_reused", "This idempotency key was already used for a different call.")
}
