//! Stage 2: writes the call to the log and the thread, as `pending` or as `refused`. The same transaction checks the
//! caller once more, so nobody can leave or resolve in between.

use super::end;
use crate::{
    calls::{
        log::{self, Filing, Neighbours},
        ongoing::{Binding, Ongoing},
        outcome::{Failure, Interruption},
    },
    conversations::standing_with,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    pages::catalogue,
    protocol::{Call, CallStatus, PageId, limits},
};

pub enum Recorded {
    Pending(Binding),
    Refused,
    /// An earlier request had the same idempotency key, so nothing was written.
    Earlier(Box<Call>),
}

enum Written {
    New { ongoing: Box<Ongoing>, must_join: bool },
    Earlier(Box<Call>),
}

pub async fn in_log(ongoing: &mut Ongoing, binding: Result<Binding, Failure>) -> Result<Recorded> {
    let page = binding.as_ref().map(|binding| binding.line.page.id.clone()).map_err(Failure::clone);
    let (lock, unwritten) = (Lock::conversation(&ongoing.call.conversation), Box::new(ongoing.clone()));
    match ongoing.calls.db.write(lock, move |tx| write(tx, unwritten, page)).await {
        Ok(Written::Earlier(call)) => Ok(Recorded::Earlier(call)),
        Ok(Written::New { ongoing: refused, must_join: true }) => {
            let message = refused.call.error.map(|error| error.message).unwrap_or_default();
            Err(Error::new(Kind::Forbidden, "not_joined", message))
        }
        Ok(Written::New { ongoing: written, .. }) => {
            *ongoing = *written;
            let binding = binding.ok().filter(|_| ongoing.call.status == CallStatus::Pending);
            Ok(binding.map_or(Recorded::Refused, Recorded::Pending))
        }
        Err(error) => {
            // The commit may have succeeded though its answer was lost. The call is never sent, and must not stay pending.
            if error.kind == Kind::Unavailable {
                ongoing.conclude(Err(Interruption::Cancelled.before_release()));
                end::when_the_database_is_back(ongoing.clone());
            }
            Err(error)
        }
    }
}

fn write(tx: &Tx, mut ongoing: Box<Ongoing>, page: Result<PageId, Failure>) -> Result<Written> {
    let request = ongoing.request.clone();
    let (caller, key) = (&request.caller, request.idempotency_key.as_deref());
    let member = caller.member().map(|member| &member.id);
    let (conversation, neighbours) = standing_with(
        tx,
        &request.conversation,
        Neighbours::COLUMNS,
        &[&page.as_ref().ok(), &member, &key],
        Neighbours::from_row,
    )?;
    if let Some(earlier) = neighbours.with_same_key {
        return log::get(tx, &earlier).map(Box::new).map(Written::Earlier);
    }

    let has_room = neighbours.pending_on_page < limits::PENDING_CALLS_PER_PAGE;
    let page =
        caller.authorize(&conversation).and(page).and_then(|page| has_room.then_some(page).ok_or_else(Failure::busy));
    if let Err(refusal) = &page {
        ongoing.conclude(Err(refusal.clone()));
        (ongoing.call.approval, ongoing.call.confirm) = (None, false);
        ongoing.sensitive = ongoing.sensitive || catalogue::ever_sensitive(tx, &conversation.site, &request.name)?;
    }
    let must_join = caller.must_join(&conversation);
    let filing = Filing {
        author: caller.author(),
        server: &ongoing.calls.server,
        timeout: request.timeout,
        page: page.as_ref().ok(),
        shown: page.is_ok() && ongoing.call.approval.is_none(),
        released: page.is_ok() && !ongoing.waits_for_a_person(),
        // After a 403 the member joins, and may then try again with the same key.
        idempotency_key: key.filter(|_| !must_join),
    };
    log::insert(tx, conversation.head, &ongoing.for_log(), filing)?;
    Ok(Written::New { ongoing, must_join })
}
