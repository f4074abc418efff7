//! Whose a conversation is, and when it is due. The visitor sees none of this.

use std::time::Duration;

use super::{
    answering,
    entries::{Content, NewEntry},
    standing::Standing,
};
use crate::{
    accounts::{Actor, members},
    db::{Db, Lock, Tx},
    error::{Error, Kind, Result},
    jobs::Job,
    protocol::{Author, ConversationId, ConversationStatus, Event, MemberId, Timestamp},
};

const LONGEST_SNOOZE: Duration = Duration::from_hours(366 * 24);
const WAKE_CHECK: Duration = Duration::from_secs(2);

/// Under the team's lock, so that the member is not removed meanwhile. Assigning does not join: it neither stops the flow
/// nor allows calls.
pub fn assign(tx: &Tx, conversation: &Standing, actor: &Actor, to: Option<&MemberId>) -> Result<()> {
    let assignee = to.map(|id| members::get(tx, id)).transpose()?;
    if let Some(member) = assignee.as_ref().filter(|member| !member.has_site(&conversation.site)) {
        return Err(Error::invalid(format!("{} does not have this conversation's site.", member.name)));
    }
    // What is assigned by hand never goes back to the queue. What is passed on is not given back during this wait.
    let sql = "UPDATE conversations SET assignee_id = ?2, given_at = COALESCE(waiting_since, 0),
                   given_to = CASE WHEN COALESCE(?2, '') = '' THEN assignee_id END
               WHERE id = ?1 AND COALESCE(assignee_id, '') <> COALESCE(?2, '')";
    if tx.count_changes(sql, &[&conversation.id, &to])? > 0 {
        record(tx, conversation, actor, Event::Assigned { to: assignee.map(|member| member.name) })?;
    }
    Ok(())
}

pub fn snooze(tx: &Tx, conversation: &Standing, actor: &Actor, until: Timestamp) -> Result<()> {
    if conversation.status == ConversationStatus::Resolved {
        return Err(Error::new(Kind::Conflict, "resolved", "This conversation is resolved, so it cannot be snoozed."));
    }
    let now = Timestamp::now();
    if until <= now || until > now + LONGEST_SNOOZE {
        return Err(Error::invalid("A snooze must end in the future, and within a year."));
    }
    record(tx, conversation, actor, Event::Snoozed { until })
}

/// Opens a snoozed conversation, which then waits for a person.
pub fn wake(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    if conversation.status == ConversationStatus::Snoozed {
        record(tx, conversation, actor, Event::Woke)
    } else {
        Ok(())
    }
}

/// Wakes conversations as their time comes.
pub fn job(db: Db) -> Job {
    const DUE: &str = "SELECT id FROM conversations WHERE snoozed_until <= ?1";
    let wake = |tx: &Tx, id: ConversationId| {
        if tx.exists(&format!("{DUE} AND id = ?2"), &[&Timestamp::now(), &id])? {
            answering::record(tx, &id, NewEntry::new(Author::SYSTEM, Content::Event(Event::Woke)))?;
        }
        Ok(())
    };
    Job::new("snoozes", WAKE_CHECK, db, move |db| async move {
        let due = |tx: &Tx| tx.all(&format!("{DUE} LIMIT 200"), &[&Timestamp::now()], |row| row.get("id"));
        for id in db.look_up(due).await? {
            db.write(Lock::conversation(&id), move |tx| wake(tx, id)).await?;
        }
        Ok(())
    })
}

fn record(tx: &Tx, conversation: &Standing, actor: &Actor, event: Event) -> Result<()> {
    answering::record_in(tx, conversation, NewEntry::by_member(actor, Content::Event(event))).map(drop)
}
