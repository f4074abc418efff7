//! Stage 2: writes the call to the log and the thread, as `pending` or as `refused`. If the conversation has changed
//! since stage 1, the transaction checks the caller again, so nobody can leave or resolve in between.

use super::{bind::Bound, end};
use crate::{
    calls::{
        log::{self, Filing, Neighbours},
        ongoing::{Destination, Ongoing},
        outcome::{Failure, Interruption},
        request::CallRequest,
    },
    conversations::{
        Standing, attention, grants,
        refusals::{self, Refusal},
        standing_with,
    },
    db::{Lock, Param, Tx},
    error::{Error, Kind, Result},
    pages::catalogue,
    protocol::{Call, CallStatus, PageId, limits},
};

pub enum Recorded {
    Pending(Destination),
    Refused,
    /// An earlier request had the same idempotency key, so nothing was written.
    Earlier(Box<Call>),
}

enum Written {
    New { ongoing: Box<Ongoing>, must_join: bool },
    Earlier(Box<Call>),
}

pub async fn in_log(ongoing: &mut Ongoing, Bound { destination, conversation }: Bound) -> Result<Recorded> {
    let page = destination.as_ref().map_err(Failure::clone).map(|destination| match destination {
        Destination::Page(binding) => Some(binding.line.page.id.clone()),
        Destination::Server(..) => None,
    });
    match write(ongoing, conversation, page).await {
        Ok(Written::Earlier(call)) => Ok(Recorded::Earlier(call)),
        Ok(Written::New { ongoing: refused, must_join: true }) => {
            let message = refused.call.error.map(|error| error.message).unwrap_or_default();
            Err(Error::new(Kind::Forbidden, "not_joined", message))
        }
        Ok(Written::New { ongoing: written, .. }) => {
            *ongoing = *written;
            let destination = destination.ok().filter(|_| ongoing.call.status == CallStatus::Pending);
            Ok(destination.map_or(Recorded::Refused, Recorded::Pending))
        }
        // The commit may have succeeded though its answer was lost. The call is never sent, and must not stay pending.
        Err(error) if error.kind == Kind::Unavailable => {
            ongoing.conclude(Err(Interruption::Cancelled.before_release()));
            end::when_the_database_is_back(ongoing.clone());
            Err(error)
        }
        // The log refuses a key that a call in another conversation has taken since stage 1.
        Err(error) => {
            let (Some(member), Some(key)) = (ongoing.call.member.clone(), ongoing.request.idempotency_key.clone())
            else {
                return Err(error);
            };
            let earlier = ongoing.calls.db.look_up(move |tx| log::find_by_key(tx, &member.id, &key)).await?;
            earlier.map(Box::new).map(Recorded::Earlier).ok_or(error)
        }
    }
}

/// The page that the call goes to, if it goes to one, or why it is refused.
type Page = Result<Option<PageId>, Failure>;

async fn write(ongoing: &Ongoing, seen: Option<Standing>, page: Page) -> Result<Written> {
    // A refusal and a ready-made function each need another read, for which a whole batch would wait.
    if let Some(seen) = seen.filter(|_| page.is_ok() && !ongoing.ready_made) {
        let (head, unwritten, page) = (seen.head.clone(), Box::new(ongoing.clone()), page.clone());
        let write = move |tx: &Tx| insert(tx, unwritten, &seen, page);
        if let Some(written) = ongoing.calls.batches.write_if_unchanged(head, write).await? {
            return Ok(written);
        }
    }
    let (lock, unwritten) = (Lock::conversation(&ongoing.call.conversation), Box::new(ongoing.clone()));
    ongoing.calls.db.write(lock, move |tx| look_again_and_insert(tx, unwritten, page)).await
}

fn look_again_and_insert(tx: &Tx, ongoing: Box<Ongoing>, page: Page) -> Result<Written> {
    let CallRequest { conversation, caller, idempotency_key, .. } = &*ongoing.request;
    let params: [&dyn Param; 3] =
        [&page.clone().ok().flatten(), &caller.member().map(|member| &member.id), idempotency_key];
    let more = [log::PENDING_ON_PAGE, log::WITH_SAME_KEY].concat();
    let (conversation, neighbours) = standing_with(tx, conversation, &more, &params, Neighbours::from_row)?;
    if let Some(earlier) = neighbours.with_same_key {
        return log::get(tx, &earlier).map(Box::new).map(Written::Earlier);
    }
    let has_room = neighbours.pending < limits::PENDING_CALLS_PER_PAGE;
    let page = page.and_then(|page| has_room.then_some(page).ok_or_else(Failure::busy));
    insert(tx, ongoing, &conversation, page)
}

fn insert(tx: &Tx, mut ongoing: Box<Ongoing>, conversation: &Standing, page: Page) -> Result<Written> {
    let CallRequest { caller, name, timeout, idempotency_key, .. } = &*ongoing.request.clone();
    let mut page = caller.authorize(conversation, ongoing.call.on_server).and(page);
    let holder = (ongoing.ready_made && page.is_ok()).then(|| caller.holder());
    if let Some(holder) = &holder {
        ongoing.grant = grants::held_by(tx, &conversation.id, holder)?;
        if refusals::standing_for(tx, &conversation.id, holder)? == Some(Refusal::OfPage) {
            page = Err(Failure::after(Refusal::OfPage));
        }
    }
    if let Err(refusal) = &page {
        ongoing.conclude(Err(refusal.clone()));
        (ongoing.call.approval, ongoing.call.confirm) = (None, false);
        ongoing.sensitive = ongoing.sensitive || catalogue::ever_sensitive(tx, &conversation.site, name)?;
    }
    let must_join = caller.must_join(conversation);
    let filing = Filing {
        author: caller.author(),
        server: &ongoing.calls.server,
        timeout: *timeout,
        page: page.as_ref().ok().and_then(Option::as_ref),
        shown: matches!(page, Ok(Some(_))) && ongoing.call.approval.is_none(),
        released: page.is_ok() && !ongoing.waits_for_a_person(),
        // After a 403 the member joins, and may then try again with the same key.
        idempotency_key: idempotency_key.as_deref().filter(|_| !must_join),
    };
    let entry = log::insert(tx, &conversation.head, &ongoing.for_log(), filing)?;
    if ongoing.call.approval.is_some() {
        attention::approval(tx, conversation, entry.seq)?;
    }
    if let Some(holder) = holder.filter(|_| ongoing.grant.is_some()) {
        grants::note_use(tx, &conversation.id, &holder)?;
    }
    ongoing.entry = Some(entry);
    Ok(Written::New { ongoing, must_join })
}
