//! The next thing to do for a site's queue.

use std::time::Duration;

use super::{rotation, setting::SiteAssignment};
use crate::{
    accounts::{availability, members, sites},
    conversations::queue,
    db::Tx,
    error::Result,
    protocol::{ConversationId, Member, SiteKey, Timestamp},
};

/// After an outage every member looks gone, until their console has found the server again.
const TIME_TO_RECONNECT: Duration = Duration::from_secs(60);

pub(super) enum Step {
    TakeBack(ConversationId, Member),
    Give(ConversationId, Member),
}

/// Taking back comes first, so that those visitors keep their place. `started` is when this server took up the job.
pub(super) fn next(tx: &Tx, site: &SiteKey, started: Timestamp) -> Result<Option<Step>> {
    let setting: SiteAssignment = sites::setting(tx, site)?;
    if !setting.in_turn {
        return Ok(None);
    }
    let available = availability::members_of(tx, site)?;
    for given in queue::unanswered(tx, site)? {
        if available.iter().all(|member| member.id != given.to) && !members::is_removed(tx, &given.to)? {
            let member = members::get(tx, &given.to)?;
            let may_be_reconnecting = given.at < started && Timestamp::now() < started + TIME_TO_RECONNECT;
            if member.away || !may_be_reconnecting {
                return Ok(Some(Step::TakeBack(given.conversation, member)));
            }
        }
    }
    if availability::closed_until(tx, site)?.is_some() {
        return Ok(None);
    }
    for member in rotation::in_order(tx, site, available)? {
        if let Some(conversation) = queue::first_for(tx, site, &member.id)?
            && queue::count_assigned(tx, site, &member.id)? < i64::from(setting.load_of(&member.id))
        {
            return Ok(Some(Step::Give(conversation, member)));
        }
    }
    Ok(None)
}

/// Under the team's lock.
pub(super) fn take_next(tx: &Tx, site: &SiteKey, started: Timestamp) -> Result<()> {
    match next(tx, site, started)? {
        Some(Step::TakeBack(conversation, member)) => queue::take_back(tx, &conversation, member),
        Some(Step::Give(conversation, member)) => match queue::give(tx, &conversation, &member)? {
            true => rotation::send_to_back(tx, site, &member.id),
            false => Ok(()),
        },
        None => Ok(()),
    }
}
