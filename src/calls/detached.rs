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
        Ok(match self.held_for(&reader, &call).await {
            Some(Held { result, error, .. }) => Call { result, error, ..call },
            None => call,
        })
    }

    /// None unless `reader` made the call, with the same token.
    pub(super) async fn held_for(&self, reader: &Actor, call: &Call) -> Option<Held> {
        let is_caller = call.token == reader.token && call.member.as_ref().is_some_and(|by| by.id == reader.member.id);
        // An erased call is no longer masked.
        if !is_caller || *call.arguments != log::MASKED || call.status == CallStatus::Pending {
            return None;
        }
        let held = match (self.outcomes.get(&call.id), self.broker.cluster()) {
            (None, Some(cluster)) => {
                cluster.ask_others::<Option<_>>("outcome", &call.id).await.into_iter().flatten().next()
            }
            (here, _) => here,
        };
        // The status differs if something else ended the call first.
        held.filter(|held| held.status == call.status)
    }
}
