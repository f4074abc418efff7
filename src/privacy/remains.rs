//! How an erasure ends: what `removal` has left behind is deleted a small piece at a time, and then leaves SQLite's log.
//!
//! A table that can hold many rows about a conversation or a visitor, and any table about a site, belongs in a list here.

use std::time::Duration;

use super::removal::{self, CONVERSATION, SITE, VISITOR, WEBHOOK};
use crate::{
    accounts::visitors,
    calls,
    db::{Db, Left, Lock, Tx},
    error::{Error, Result},
    jobs::Job,
    knowledge,
    protocol::{CallId, ConversationId, SiteKey},
    search,
};

const LOOK_EVERY: Duration = Duration::from_secs(2);
/// A row may be as large as a message, a trace's step or a flow.
const ROWS_AT_ONCE: usize = 32;

/// The rows of `table` for which `condition` holds, with the subject as `?1`.
struct Rows {
    table: &'static str,
    key: &'static str,
    condition: &'static str,
}

const fn rows(table: &'static str, key: &'static str, condition: &'static str) -> Rows {
    Rows { table, key, condition }
}

const OF_CONVERSATION: &[Rows] = &[
    rows("deliveries", "id", "conversation_id = ?1"),
    rows("unanswered", "conversation_id, seq, cause", "conversation_id = ?1"),
    rows("dismissed_questions", "conversation_id, seq", "conversation_id = ?1"),
    rows("entries", "conversation_id, seq", "conversation_id = ?1"),
];
const OF_RUN: &[Rows] = &[rows("run_steps", "run_id, position", "run_id = ?1"), rows("runs", "id", "id = ?1")];
const OF_VISITOR: &[Rows] = &[rows("deliveries", "id", "visitor_id = ?1")];
const OF_WEBHOOK: &[Rows] = &[rows("deliveries", "id", "destination = ?1")];
const OF_SITE: &[Rows] = &[
    rows("mailings", "secret_hash", "site_key = ?1"),
    rows("unsubscribed", "site_key, mailbox", "site_key = ?1"),
    rows("scenarios", "id", "site_key = ?1"),
    rows("scenario_runs", "id", "site_key = ?1"),
    rows("flow_versions", "site_key, version", "site_key = ?1"),
    rows("tested_drafts", "site_key, revision", "site_key = ?1"),
    rows("flow_drafts", "site_key", "site_key = ?1"),
    rows("embedding_states", "site_key", "site_key = ?1"),
    rows("canned_replies", "id", "site_key = ?1"),
    rows("tags", "id", "site_key = ?1"),
    rows("saved_views", "id", "site_key = ?1"),
    rows("seen_functions", "site_key, name", "site_key = ?1"),
    rows("installed_sites", "site_key", "site_key = ?1"),
    rows("refused_origins", "site_key, origin", "site_key = ?1"),
    rows("spending", "site_key, at, id", "site_key = ?1"),
    rows("monthly_spending", "site_key, month", "site_key = ?1"),
    rows("rotation", "site_key, member_id", "site_key = ?1"),
    rows("policies", "site_key, name", "site_key = ?1"),
    rows("weekly_reports", "site_key, member_id", "site_key = ?1"),
    rows("site_settings", "site_key, name", "site_key = ?1"),
    rows("sites", "key", "key = ?1"),
];

pub fn job(db: Db) -> Job {
    Job::new("erasure", Duration::ZERO, db, |db| async move {
        // This comes first, so that it also makes up for a crash after an erasure's last write.
        db.scrub().await?;
        while !db.look_up(|tx| tx.exists("SELECT 1 FROM erasures LIMIT 1", &[])).await? {
            tokio::time::sleep(LOOK_EVERY).await;
        }
        db.write_in_steps(|tx| match next_subject(tx)? {
            Some(subject) => delete_some(tx, &subject).map(|_| Left::More),
            None => Ok(Left::Nothing),
        })
        .await
    })
}

/// Does the job's work for these subjects now, for someone who waits for it.
pub(super) async fn delete(db: &Db, mut subjects: Vec<String>) -> Result<()> {
    let piece = move |tx: &Tx| {
        let Some(subject) = subjects.last() else { return Ok(Left::Nothing) };
        if delete_some(tx, subject)? == Left::Nothing {
            subjects.pop();
        }
        Ok(Left::More)
    };
    db.write_in_steps(piece).await?;
    db.scrub().await
}

/// A site comes last, since the remains of its conversations refer to it.
fn next_subject(tx: &Tx) -> Result<Option<String>> {
    let first = |sql| tx.optional(sql, &[&SITE], |row| row.get("subject"));
    match first("SELECT subject FROM erasures WHERE kind <> ?1 LIMIT 1")? {
        None => first("SELECT subject FROM erasures WHERE kind = ?1 LIMIT 1"),
        subject => Ok(subject),
    }
}

fn delete_some(tx: &Tx, subject: &str) -> Result<Left> {
    // Updating the row locks it, so a request and the job take turns.
    let sql = "UPDATE erasures SET kind = kind WHERE subject = ?1 RETURNING kind, last_call";
    let found = tx.optional(sql, &[&subject], |row| Ok((row.get::<String>("kind")?, row.get("last_call")?)))?;
    let Some((kind, last_call)) = found else { return Ok(Left::Nothing) };
    let left = match &*kind {
        CONVERSATION => of_conversation(tx, &subject.into(), &last_call)?,
        VISITOR => delete_rows(tx, OF_VISITOR, subject)?.or_else(|| search::remove_some(tx, subject))?,
        WEBHOOK => delete_rows(tx, OF_WEBHOOK, subject)?,
        SITE => of_site(tx, &subject.into(), &last_call)?,
        _ => return Err(Error::internal(format_args!("an erasure of the unknown kind {kind}"))),
    };
    if left == Left::Nothing {
        tx.execute("DELETE FROM erasures WHERE subject = ?1", &[&subject])?;
    }
    Ok(left)
}

fn of_conversation(tx: &Tx, id: &ConversationId, last_call: &CallId) -> Result<Left> {
    let sql = "SELECT id FROM runs WHERE conversation_id = ?1 LIMIT 1";
    if let Some(run) = tx.optional(sql, &[id], |row| row.get::<String>("id"))? {
        return delete_rows(tx, OF_RUN, &run).map(|_| Left::More);
    }
    note_progress(tx, &id.0, calls::log::erase_some(tx, id, last_call)?)?
        .or_else(|| delete_rows(tx, OF_CONVERSATION, &id.0))?
        .or_else(|| search::remove_some(tx, &id.0))
}

fn of_site(tx: &Tx, key: &SiteKey, last_call: &CallId) -> Result<Left> {
    if let Some(visitor) = visitors::any_of(tx, key)? {
        tx.lock(Lock::visitor(&visitor))?;
        return removal::visitor(tx, &visitor).map(|_| Left::More);
    }
    knowledge::delete_some(tx, key)?
        .or_else(|| note_progress(tx, &key.0, calls::log::delete_some(tx, key, last_call)?))?
        .or_else(|| delete_rows(tx, OF_SITE, &key.0))
}

/// `last_call` is how far a piece came in the audit log, if it found anything to do there.
fn note_progress(tx: &Tx, subject: &str, last_call: Option<CallId>) -> Result<Left> {
    let Some(call) = last_call else { return Ok(Left::Nothing) };
    tx.execute("UPDATE erasures SET last_call = ?2 WHERE subject = ?1", &[&subject, &call]).map(|()| Left::More)
}

/// Empties one table before it begins on the next.
fn delete_rows(tx: &Tx, lists: &[Rows], subject: &str) -> Result<Left> {
    for Rows { table, key, condition } in lists {
        let some = format!("SELECT {key} FROM {table} WHERE {condition} LIMIT {ROWS_AT_ONCE}");
        if tx.count_changes(&format!("DELETE FROM {table} WHERE ({key}) IN ({some})"), &[&subject])? == ROWS_AT_ONCE {
            return Ok(Left::More);
        }
    }
    Ok(Left::Nothing)
}
