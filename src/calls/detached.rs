//! How a caller who did not wait for a call reads it later.

use super::{held::Held, listing, log, service::Calls};
use crate::{
    accounts::Actor,
    db::Tx,
    error::{Error, Result},
    protocol::{Call, CallId, CallStatus},
};

impl Calls {
    /// As the log has it, but its own caller also gets an outcome that is still held. A token reads only its own calls.
    pub async fn get(&self, reader: Actor, id: CallId) -> Result<Call> {
        let find = move |tx: &Tx| {
            tx.optional(&log::select(&format!("WHERE c.id = ?1 AND {}", listing::is_shown())), &[&id], log::read)
        };
        let may_read =
            |call: &Call| reader.member.has_site(&call.site) && (reader.token.is_none() || reader.token == call.token);
        let call = self.db.look_up(find).await?.filter(may_read).ok_or_else(|| Error::not_found("call"))?;
        Ok(self.with_held_outcome(call, Some(&reader)).await)
    }

    pub(super) async fn with_held_outcome(&self, mut call: Call, reader: Option<&Actor>) -> Call {
        let caller = call.member.as_ref().map(|member| (&member.id, &call.token));
        // An erased call is no longer masked. The status differs if something else ended the call first.
        if reader.is_some_and(|reader| caller == Some((&reader.member.id, &reader.token)))
            && *call.arguments == log::MASKED
            && call.status != CallStatus::Pending
            && let Some((status, result, error)) = self.held_outcome(&call.id).await
            && status == call.status
        {
            (call.result, call.error) = (result, error);
        }
        call
    }

    async fn held_outcome(&self, call: &CallId) -> Option<Held> {
        match (self.outcomes.get(call), self.broker.cluster()) {
            (None, Some(cluster)) => {
                cluster.ask_others::<Option<_>>("outcome", call).await.into_iter().flatten().next()
            }
            (here, _) => here,
        }
    }
}
