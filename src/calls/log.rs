//! The audit log. A call is written once as it begins, and its first final status is its last.

use std::{sync::Arc, time::Duration};

use super::{
    action,
    outcome::{Failure, Interruption},
};
use crate::{
    accounts::member_rows,
    conversations::{self, Head, call_entries::CallEntry},
    db::{Json, Lock, Param, Row, RowWrite, Tx},
    error::Result,
    jobs::lease,
    protocol::*,
};

pub const MASKED: &str = "[masked]";
const ERASED: &str = "[erased]";
const ERASED_AT_ONCE: i64 = 32;
const ENTRY_IF_PENDING: &str = "SELECT CASE WHEN status = 'pending' THEN entry_seq END FROM calls WHERE id = ?2";

/// A call as it is kept, with what is sensitive taken out.
pub fn masked(call: &Call) -> Call {
    let mut call = call.clone();
    call.arguments = Arc::new(MASKED.into());
    action::mask(&mut call);
    if call.status == CallStatus::Ok {
        call.result = Arc::new(MASKED.into());
    }
    // These can quote the arguments or the result. Every other message is the server's own.
    use CallErrorCode::{HandlerThrew, InvalidArguments, RequestFailed, ResultNotSerializable};
    if let Some(error) = &mut call.error
        && matches!(error.code, HandlerThrew | InvalidArguments | RequestFailed | ResultNotSerializable)
    {
        (error.message, error.fields) = (MASKED.into(), Vec::new());
    }
    call
}

/// What is stored with a call, but is no part of its record.
pub(super) struct Filing<'a> {
    pub author: Author,
    /// The one that follows it to its end.
    pub server: &'a ServerId,
    pub timeout: Duration,
    pub page: Option<&'a PageId>,
    /// To the visitor.
    pub shown: bool,
    pub released: bool,
    pub idempotency_key: Option<&'a str>,
}

pub(super) fn insert(tx: &Tx, thread: &Head, call: &Call, filing: Filing) -> Result<CallEntry> {
    let Filing { author, server, timeout, page, shown, released, idempotency_key } = filing;
    let entry = CallEntry::append(tx, thread, call, author, shown)?;
    tx.write_row(
        RowWrite::Insert {
            table: "calls",
            columns:
                "id, site_key, conversation_id, entry_seq, visitor_id, user_id, name, arguments, caller, member_id,
                      token_id, run_id, flow_version, idempotency_key, page_url, status, error, created_at, duration_ms,
                      server_id, page_id, approval, timeout_ms, confirm, released, flow_is_draft, action, quotes_page,
                      on_server",
            values:
                "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22,
                     ?23, ?24, ?25, ?26, ?27, ?28, ?29",
        },
        &[
            &call.id,
            &call.site,
            &call.conversation,
            &entry.seq,
            &call.visitor,
            &call.user,
            &call.name,
            &Json(&call.arguments),
            &call.caller,
            &call.member.as_ref().map(|member| &member.id),
            &call.token,
            &call.run,
            &call.flow_version.map(Edition::number),
            &idempotency_key,
            &call.page_url,
            &call.status,
            &call.error.as_ref().map(Json),
            &call.created_at,
            &call.duration_ms,
            server,
            &page,
            &call.approval.as_ref().map(Json),
            &(timeout.as_millis() as i64),
            &call.confirm,
            &released,
            &call.flow_version.is_some_and(Edition::is_draft),
            &call.action.as_ref().map(Json),
            &call.action.is_some(),
            &call.on_server,
        ],
    )?;
    Ok(entry)
}

// Columns for a query that has `conversations` as `c`, the page as `?2`, the member as `?3` and their key as `?4`.
pub(super) const PENDING_FOR_VISITOR: &str =
    ", (SELECT COUNT(*) FROM calls WHERE status = 'pending' AND visitor_id = c.visitor_id) AS pending";
pub(super) const PENDING_ON_PAGE: &str =
    ", (SELECT COUNT(*) FROM calls WHERE status = 'pending' AND visitor_id = c.visitor_id AND page_id = ?2) AS pending";
pub(super) const WITH_SAME_KEY: &str =
    ", (SELECT id FROM calls WHERE member_id = ?3 AND idempotency_key = ?4) AS with_same_key";

/// The other calls that bear on whether a new one is recorded, as those columns give them.
pub(super) struct Neighbours {
    pub pending: usize,
    pub with_same_key: Option<CallId>,
}

impl Neighbours {
    pub fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { pending: row.get::<i64>("pending")? as usize, with_same_key: row.get("with_same_key")? })
    }
}

/// How much further a call has come towards its page.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Unchanged,
    /// The visitor sees it.
    Shown,
    /// They see it and are being asked, so it is not released, even if it was recorded so.
    Asking,
    /// They see it, and the page may be told to run it.
    Released,
}

/// Stores a pending call's consent or outcome. False if it already had a final status, which then stays.
pub(super) fn update(tx: &Tx, call: &Call, progress: Progress) -> Result<bool> {
    let Some(entry) = CallEntry::find(tx, call, ENTRY_IF_PENDING)? else { return Ok(false) };
    update_pending(tx, call, entry, progress).map(|()| true)
}

/// The same without reading anything, for a call that is known to be pending.
pub(super) fn update_pending(tx: &Tx, call: &Call, entry: CallEntry, progress: Progress) -> Result<()> {
    entry.revise(tx, call, progress != Progress::Unchanged && !call.on_server)?;
    tx.write_row(
        RowWrite::Update {
            table: "calls",
            set: "status = ?2, result = ?3, error = ?4, duration_ms = ?5, consented_at = ?6,
                  released = (released | ?7) & ?8, confirm = ?9, action = ?10",
            key: "id = ?1",
        },
        &[
            &call.id,
            &call.status,
            &Json(&call.result),
            &call.error.as_ref().map(Json),
            &call.duration_ms,
            &call.consented_at,
            &(progress == Progress::Released),
            &(progress != Progress::Asking),
            &call.confirm,
            &call.action.as_ref().map(Json),
        ],
    )
}

pub(super) fn store_approval(tx: &Tx, call: &Call) -> Result<()> {
    tx.execute("UPDATE calls SET approval = ?2 WHERE id = ?1", &[&call.id, &Json(&call.approval)])?;
    update(tx, call, Progress::Unchanged).map(drop)
}

/// Ends a pending call from outside its own task.
pub(super) fn interrupt(tx: &Tx, id: &CallId, interruption: Interruption) -> Result<()> {
    let Some(Locked { call, released }) = lock(tx, id)? else { return Ok(()) };
    let Failure { status, error } = interruption.of_call(released);
    update(tx, &Call { status, error: Some(error), ..call }, Progress::Unchanged).map(drop)
}

/// The pending calls of servers that have no lease.
pub(super) fn abandoned(tx: &Tx) -> Result<Vec<CallId>> {
    let sql = format!("SELECT id FROM calls WHERE status = 'pending' AND server_id NOT IN ({})", lease::HOLDERS);
    tx.all(&sql, &[], |row| row.get("id"))
}

/// Cancels and erases the calls that an erased conversation still had under way.
pub fn erase_pending(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    // The expression keeps the planner to the small index of pending calls.
    erase(tx, "status = 'pending' AND conversation_id || '' = ?1", &[conversation]).map(drop)
}

/// Erases the conversation's next few calls. Returns the last of them, if any was left.
pub fn erase_some(tx: &Tx, conversation: &ConversationId, after: &CallId) -> Result<Option<CallId>> {
    let last =
        erase(tx, "conversation_id = ?1 AND id > ?2 ORDER BY id LIMIT ?3", &[conversation, after, &ERASED_AT_ONCE])?;
    if let Some(last) = &last {
        // They were left out of the audit log until now.
        conversations::announce(tx, get(tx, last)?.site, conversation);
    }
    Ok(last)
}

/// Deletes a site's calls from the next stretch of the log, which has no index by site. Returns the stretch's end.
pub fn delete_some(tx: &Tx, site: &SiteKey, after: &CallId) -> Result<Option<CallId>> {
    let sql = "SELECT id FROM calls WHERE id > ?1 ORDER BY id LIMIT ?2";
    let last = tx.all(sql, &[after, &(8 * ERASED_AT_ONCE)], |row| row.get::<CallId>("id"))?.pop();
    let Some(last) = last else { return Ok(None) };
    tx.execute("DELETE FROM calls WHERE id > ?1 AND id <= ?2 AND site_key = ?3", &[after, &last, site])?;
    Ok(Some(last))
}

/// Keeps who ran what, when and how it ended, and nothing that could tell of the visitor. Returns the last call's id.
fn erase(tx: &Tx, which: &str, params: &[&dyn Param]) -> Result<Option<CallId>> {
    let sql = format!("SELECT id, status, error, released FROM calls WHERE {which}");
    let mut last = None;
    let read = |row: &Row| {
        Ok((
            row.get::<CallId>("id")?,
            row.get("status")?,
            row.json::<Option<CallError>>("error")?,
            row.get("released")?,
        ))
    };
    for (id, mut status, mut error, released) in tx.all(&sql, params, read)? {
        if status == CallStatus::Pending {
            let cancelled = Interruption::Cancelled.of_call(released);
            (status, error) = (cancelled.status, Some(cancelled.error));
        }
        let error = error.map(|error| Json(CallError { code: error.code, message: ERASED.into(), fields: Vec::new() }));
        tx.execute(
            "UPDATE calls SET status = ?2, arguments = ?3, result = ?4, error = ?5, user_id = NULL, page_url = NULL,
                 page_id = NULL, idempotency_key = NULL, action = NULL, quotes_page = 0, erased = 1
             WHERE id = ?1",
            &[&id, &status, &Json(ERASED), &(status == CallStatus::Ok).then_some(Json(ERASED)), &error],
        )?;
        last = Some(id);
    }
    Ok(last)
}

pub fn get(tx: &Tx, id: &CallId) -> Result<Call> {
    tx.one(&select("WHERE c.id = ?1"), &[id], read)
}

pub(super) fn find(tx: &Tx, id: &CallId) -> Result<Option<Call>> {
    tx.optional(&select("WHERE c.id = ?1"), &[id], read)
}

/// A call that nothing else can change until the transaction ends.
pub(super) struct Locked {
    pub call: Call,
    pub released: bool,
}

pub(super) fn lock(tx: &Tx, id: &CallId) -> Result<Option<Locked>> {
    let sql = "SELECT conversation_id FROM calls WHERE id = ?1";
    let Some(conversation) = tx.optional(sql, &[id], |row| row.get("conversation_id"))? else { return Ok(None) };
    tx.lock(Lock::Conversation(conversation))?;
    tx.optional(&select("WHERE c.id = ?1"), &[id], |row| {
        Ok(Locked { call: read(row)?, released: row.get("released")? })
    })
}

pub fn any_pending(tx: &Tx, conversation: &ConversationId) -> Result<bool> {
    // The expression keeps the planner to the small index of pending calls.
    tx.exists("SELECT 1 FROM calls WHERE status = 'pending' AND conversation_id || '' = ?1 LIMIT 1", &[conversation])
}

pub fn is_pending(tx: &Tx, visitor: &VisitorId, id: &CallId) -> Result<bool> {
    tx.exists("SELECT 1 FROM calls WHERE id = ?1 AND visitor_id = ?2 AND status = 'pending'", &[id, visitor])
}

/// Oldest first.
pub(super) fn pending_with_approval(tx: &Tx) -> Result<Vec<Call>> {
    // Sorted here: an ORDER BY would tempt the planner away from the small index of pending calls.
    let mut calls = tx.all(&select("WHERE c.status = 'pending' AND c.approval IS NOT NULL"), &[], read)?;
    calls.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(calls)
}

pub fn find_by_key(tx: &Tx, member: &MemberId, idempotency_key: &str) -> Result<Option<Call>> {
    tx.optional(&select("WHERE c.member_id = ?1 AND c.idempotency_key = ?2"), &[member, &idempotency_key], read)
}

pub(super) fn select(rest: &str) -> String {
    format!(
        "SELECT c.id, c.site_key, c.conversation_id, c.visitor_id, c.user_id, c.name, c.arguments, c.caller, c.token_id,
             c.run_id, c.flow_version, c.flow_is_draft, c.page_url, c.approval, c.confirm, c.consented_at, c.released,
             c.status, c.result, c.error, c.created_at, c.duration_ms, c.member_id, c.action, c.on_server,
             m.name AS member_name, m.email AS member_email
         FROM calls c LEFT JOIN members m ON m.id = c.member_id {rest}"
    )
}

pub(super) fn read(row: &Row) -> Result<Call> {
    let is_draft = row.get("flow_is_draft")?;
    let mut call = Call {
        id: row.get("id")?,
        site: row.get("site_key")?,
        conversation: row.get("conversation_id")?,
        visitor: row.get("visitor_id")?,
        user: row.get("user_id")?,
        name: row.get("name")?,
        arguments: row.json("arguments")?,
        summary: None,
        action: None,
        caller: row.get("caller")?,
        member: member_rows::read_optional_summary(row)?,
        token: row.get("token_id")?,
        run: row.get("run_id")?,
        flow_version: row.get::<Option<i64>>("flow_version")?.map(|number| Edition::new(number, is_draft)),
        page_url: row.get("page_url")?,
        on_server: row.get("on_server")?,
        approval: row.json("approval")?,
        confirm: row.get("confirm")?,
        consented_at: row.get("consented_at")?,
        status: row.get("status")?,
        result: row.json("result")?,
        error: row.json("error")?,
        created_at: row.get("created_at")?,
        duration_ms: row.get("duration_ms")?,
    };
    action::set(&mut call, row.json("action")?);
    Ok(call)
}
