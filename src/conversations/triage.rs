//! Whose a conversation is, and when it is due. The visitor sees none of this.

use std::{convert::Infallible, time::Duration};

use super::{
    Standing, announce,
    entries::{self, Content, NewEntry},
};
use crate::{
    accounts::{credentials::Actor, members},
    broker::{Notice, Topic},
    db::{Db, Tx},
    error::{Error, Kind, Result},
    protocol::{Author, ConversationId, ConversationStatus, Event, MemberId, Timestamp},
};

const LONGEST_SNOOZE: Duration = Duration::from_hours(366 * 24);
const WAKE_CHECK: Duration = Duration::from_secs(2);

/// Assigning does not join: it neither stops the flow nor allows calls.
pub fn assign(tx: &Tx, conversation: &Standing, actor: &Actor, to: Option<&MemberId>) -> Result<()> {
    let assignee = to.map(|id| members::get(tx, id)).transpose()?;
    if let Some(member) = assignee.as_ref().filter(|member| !member.has_site(&conversation.site)) {
        return Err(Error::invalid(format!("{} does not have this conversation's site.", member.name)));
    }
    let sql =
        "UPDATE conversations SET assignee_id = ?2 WHERE id = ?1 AND COALESCE(assignee_id, '') <> COALESCE(?2, '')";
    if tx.execute(sql, &[&conversation.id, &to])? > 0 {
        record(tx, &conversation.id, actor.author(), Event::Assigned { to: assignee.map(|member| member.name) })?;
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
    let sql = "UPDATE conversations SET status = 'snoozed', snoozed_until = ?2 WHERE id = ?1";
    tx.execute(sql, &[&conversation.id, &until])?;
    record(tx, &conversation.id, actor.author(), Event::Snoozed { until })
}

/// Opens a snoozed conversation, which then waits for a person.
pub fn wake(tx: &Tx, id: &ConversationId, author: Author) -> Result<()> {
    let sql = "UPDATE conversations SET status = 'open', snoozed_until = NULL, with_ai = 0
               WHERE id = ?1 AND status = 'snoozed'";
    if tx.execute(sql, &[id])? > 0 {
        record(tx, id, author, Event::Woke)?;
    }
    Ok(())
}

/// Wakes conversations as their time comes, until it is dropped.
pub async fn wake_when_due(db: &Db) -> Infallible {
    fn due(tx: &Tx) -> Result<Vec<ConversationId>> {
        let sql = "SELECT id FROM conversations WHERE snoozed_until <= ?1 LIMIT 200";
        tx.all(sql, &[&Timestamp::now()], |row| row.get("id"))
    }
    loop {
        // A failure is logged where it happens, and the next round tries again.
        if db.read(due).await.is_ok_and(|due| !due.is_empty()) {
            let _ = db.write(|tx| due(tx)?.iter().try_for_each(|id| wake(tx, id, Author::SYSTEM))).await;
        }
        tokio::time::sleep(WAKE_CHECK).await;
    }
}

/// For when the site's flow has done all that it will.
pub fn pass_to_team_if_waiting(tx: &Tx, conversation: &Standing) -> Result<()> {
    let sql = "UPDATE conversations SET with_ai = 0 WHERE id = ?1 AND with_ai = 1 AND waiting_since IS NOT NULL";
    if tx.execute(sql, &[&conversation.id])? > 0 {
        announce(tx, conversation.site.clone(), &conversation.id);
        tx.publish(Topic::Visitor(conversation.reach.visitor.clone()), Notice::OutlookChanged);
    }
    Ok(())
}

fn record(tx: &Tx, id: &ConversationId, author: Author, event: Event) -> Result<()> {
    entries::append(tx, id, NewEntry::new(author, Content::Event(event))).map(drop)
}
