//! Who may see and use the visitor's page. A grant starts and ends together with the event that says so.
//!
//! The tab in which it was given keeps its id, and runs nothing that needs it unless a call names that id.

use std::time::Duration;

use super::{
    entries::{self, Content, NewEntry},
    holder::Holder,
    refusals::{self, Refusal},
    revision::announce,
    standing::standing,
};
use crate::{
    db::{Db, Json, Lock, Param, Row, Tx},
    error::Result,
    jobs::Job,
    protocol::*,
};

const IDLE: Duration = Duration::from_mins(15);
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// A page makes its ids up, so one could be in use any number of times.
const ENDED_AT_ONCE: usize = 200;

/// Oldest first.
pub fn list(tx: &Tx, conversation: &ConversationId) -> Result<Vec<Grant>> {
    let sql = "SELECT id, author, member_id, token_id, page_id, started_at FROM grants
               WHERE conversation_id = ?1 AND used_at IS NOT NULL ORDER BY started_at";
    tx.all(sql, &[conversation], |row| {
        Ok(Grant {
            id: row.get("id")?,
            holder: row.json("author")?,
            member: row.get("member_id")?,
            token: row.get("token_id")?,
            page: row.get("page_id")?,
            started_at: row.get("started_at")?,
        })
    })
}

pub fn held_by(tx: &Tx, conversation: &ConversationId, holder: &Holder) -> Result<Option<GrantId>> {
    let sql = "SELECT id FROM grants WHERE conversation_id = ?1 AND holder = ?2 AND used_at > ?3";
    tx.optional(sql, &[conversation, &holder.key(), &(Timestamp::now() - IDLE)], |row| row.get("id"))
}

/// Its idle minutes begin again.
pub fn note_use(tx: &Tx, conversation: &ConversationId, holder: &Holder) -> Result<()> {
    let sql = "UPDATE grants SET used_at = ?3 WHERE conversation_id = ?1 AND holder = ?2 AND used_at IS NOT NULL";
    tx.execute(sql, &[conversation, &holder.key(), &Timestamp::now()])
}

/// Under the conversation's lock. Calls that shared a prompt each come here, and only the first starts the grant.
/// False if it has ended since.
pub fn start(tx: &Tx, conversation: &ConversationId, holder: &Holder, id: &GrantId, page: &PageKey) -> Result<bool> {
    let sql = "SELECT id, used_at FROM grants WHERE conversation_id = ?1 AND holder = ?2";
    let read = |row: &Row| Ok((row.get::<GrantId>("id")?, row.get::<Option<Timestamp>>("used_at")?));
    if let Some((earlier, used_at)) = tx.optional(sql, &[conversation, &holder.key()], read)? {
        if earlier == *id {
            return Ok(used_at.is_some());
        }
        let is_idle = used_at.is_some_and(|used_at| used_at + IDLE <= Timestamp::now());
        end(tx, conversation, if is_idle { GrantEnd::Idle } else { GrantEnd::Moved }, |grant| grant.id == earlier)?;
        tx.execute("DELETE FROM grants WHERE conversation_id = ?1 AND holder = ?2", &[conversation, &holder.key()])?;
    }
    refusals::lift(tx, conversation, holder)?;
    let Holder { author, member, token } = holder;
    tx.execute(
        "INSERT INTO grants (conversation_id, holder, id, author, member_id, token_id, browser_id, page_id, started_at,
                             used_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9)",
        &[conversation, &holder.key(), id, &Json(author), member, token, &page.browser, &page.id, &Timestamp::now()],
    )?;
    record(tx, conversation, holder, Event::GrantStarted { grant: id.clone() }).map(|()| true)
}

/// A page says that its tab has the grant. False if that has ended.
pub fn pass_to(tx: &Tx, page: &PageKey, id: &GrantId) -> Result<bool> {
    let Some(conversation) = having(tx, "id = ?1", &[id])?.pop() else { return Ok(false) };
    let conversation = standing(tx, &conversation)?;
    let sql = "UPDATE grants SET page_id = ?3 WHERE conversation_id = ?1 AND id = ?2 AND used_at IS NOT NULL";
    let is_live =
        conversation.reach.visitor == page.visitor && tx.count_changes(sql, &[&conversation.id, id, &page.id])? > 0;
    if is_live {
        announce(tx, conversation.site, &conversation.id);
    }
    Ok(is_live)
}

/// Knowing its id is enough, because a page whose user has signed out speaks for another visitor by now.
pub fn give_up(tx: &Tx, id: &GrantId, reason: GrantEnd) -> Result<()> {
    having(tx, "id = ?1", &[id])?.iter().try_for_each(|found| end(tx, found, reason, |grant| grant.id == *id))
}

pub fn end_in_browser(tx: &Tx, browser: &VisitorId) -> Result<()> {
    end_where(tx, GrantEnd::SignedOut, "browser_id = ?1", browser)
}

/// Ends those that cannot outlast what this entry tells of.
pub(super) fn follow(tx: &Tx, conversation: &ConversationId, entry: &Entry) -> Result<()> {
    match entry.event {
        Some(Event::Resolved) => end(tx, conversation, GrantEnd::Resolved, |_| true),
        Some(Event::Left) => end(tx, conversation, GrantEnd::Left, |grant| grant.member == entry.member),
        Some(Event::Joined | Event::HandedOff { .. }) => end_flows(tx, conversation),
        _ => Ok(()),
    }
}

pub(super) fn end_flows(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    end(tx, conversation, GrantEnd::HandedOff, |grant| grant.member.is_none())
}

/// Ends those that are idle, or whose token is gone.
pub fn job(db: Db) -> Job {
    const HAS_NO_TOKEN: &str = "token_id IS NOT NULL AND NOT EXISTS
        (SELECT 1 FROM tokens t WHERE t.id = token_id AND (t.expires_at IS NULL OR t.expires_at > ?1))";
    Job::new("grants", LOOK_EVERY, db, |db| async move {
        let now = Timestamp::now();
        for (reason, condition, time) in
            [(GrantEnd::Idle, "used_at <= ?1", now - IDLE), (GrantEnd::TokenRevoked, HAS_NO_TOKEN, now)]
        {
            if !db.look_up(move |tx| having(tx, condition, &[&time])).await?.is_empty() {
                db.write(Lock::Nothing, move |tx| end_where(tx, reason, condition, &time)).await?;
            }
        }
        Ok(())
    })
}

/// The conversations that have such a live grant, in the order in which to lock them.
fn having(tx: &Tx, condition: &str, params: &[&dyn Param]) -> Result<Vec<ConversationId>> {
    let sql =
        format!("SELECT conversation_id FROM grants WHERE used_at IS NOT NULL AND {condition} LIMIT {ENDED_AT_ONCE}");
    // Sorted here: an ORDER BY would tempt the planner away from the small index of live grants.
    let mut found = tx.all(&sql, params, |row| row.get::<ConversationId>("conversation_id"))?;
    found.sort();
    found.dedup();
    Ok(found)
}

fn end_where(tx: &Tx, reason: GrantEnd, condition: &str, param: &dyn Param) -> Result<()> {
    let sql = format!("SELECT id FROM grants WHERE {condition} AND conversation_id = ?2");
    for conversation in having(tx, condition, &[param])? {
        tx.lock(Lock::conversation(&conversation))?;
        let due = tx.all(&sql, &[param, &conversation], |row| row.get::<GrantId>("id"))?;
        end(tx, &conversation, reason, |grant| due.contains(&grant.id))?;
    }
    Ok(())
}

fn end(tx: &Tx, conversation: &ConversationId, reason: GrantEnd, is_due: impl Fn(&Grant) -> bool) -> Result<()> {
    tx.lock(Lock::conversation(conversation))?;
    for grant in list(tx, conversation)?.into_iter().filter(is_due) {
        let (event, holder) = (Event::GrantEnded { grant: grant.id.clone(), reason }, Holder::from(grant));
        let sql = "UPDATE grants SET used_at = NULL WHERE conversation_id = ?1 AND holder = ?2";
        tx.execute(sql, &[conversation, &holder.key()])?;
        record(tx, conversation, &holder, event)?;
        if reason == GrantEnd::Stopped {
            refusals::note(tx, conversation, &holder, Refusal::OfPage)?;
        }
    }
    Ok(())
}

fn record(tx: &Tx, conversation: &ConversationId, holder: &Holder, event: Event) -> Result<()> {
    let entry =
        NewEntry { member: holder.member.clone(), ..NewEntry::new(holder.author.clone(), Content::Event(event)) };
    entries::append(tx, &standing(tx, conversation)?, entry).map(drop)
}
