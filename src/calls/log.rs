//! The audit log. A call is written once as it begins, and its first final status is its last.

use std::{sync::Arc, time::Duration};

use super::outcome::Failure;
use crate::{
    accounts::members,
    conversations::call_entries,
    db::{Json, Row, Tx},
    error::Result,
    protocol::*,
};

pub const MASKED: &str = "[masked]";
const ERASED: &str = "[erased]";
const ABANDONED: &str = "WHERE c.status = 'pending' AND c.node_id NOT IN (SELECT node_id FROM leases)";

/// A call as it is kept, with what is sensitive taken out.
pub fn masked(call: &Call) -> Call {
    let mut call = call.clone();
    call.arguments = Arc::new(MASKED.into());
    if call.status == CallStatus::Ok {
        call.result = Arc::new(MASKED.into());
    }
    // These can quote the arguments or the result. Every other message is the server's own.
    use CallErrorCode::{HandlerThrew, InvalidArguments, ResultNotSerializable};
    if let Some(error) = &mut call.error
        && matches!(error.code, HandlerThrew | InvalidArguments | ResultNotSerializable)
    {
        (error.message, error.fields) = (MASKED.into(), Vec::new());
    }
    call
}

/// What is stored with a call, but is no part of its record.
pub(super) struct Filing<'a> {
    pub author: Author,
    /// The node that owns it.
    pub node: &'a NodeId,
    pub timeout: Duration,
    pub page: Option<&'a PageId>,
    pub reaches_page: bool,
    pub idempotency_key: Option<&'a str>,
}

/// Returns the `seq` of the call's entry in the thread.
pub(super) fn insert(tx: &Tx, call: &Call, filing: Filing) -> Result<i64> {
    let Filing { author, node, timeout, page, reaches_page, idempotency_key } = filing;
    let seq = call_entries::append(tx, call, author, reaches_page)?;
    tx.execute(
        "INSERT INTO calls (id, site_key, conversation_id, entry_seq, visitor_id, user_id, name, arguments, caller,
                            member_id, token_id, run_id, flow_version, idempotency_key, page_url, status, error,
                            created_at, duration_ms, node_id, page_id, approval, timeout_ms, confirm)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20,
                 ?21, ?22, ?23, ?24)",
        &[
            &call.id,
            &call.site,
            &call.conversation,
            &seq,
            &call.visitor,
            &call.user,
            &call.name,
            &Json(&call.arguments),
            &call.caller,
            &call.member.as_ref().map(|member| &member.id),
            &call.token,
            &call.run,
            &call.flow_version,
            &idempotency_key,
            &call.page_url,
            &call.status,
            &call.error.as_ref().map(Json),
            &call.created_at,
            &call.duration_ms,
            node,
            &page,
            &call.approval.as_ref().map(Json),
            &(timeout.as_millis() as i64),
            &call.confirm,
        ],
    )?;
    Ok(seq)
}

/// Stores how far a pending call has come. False if it already had a final status, which then stays.
pub(super) fn update(tx: &Tx, call: &Call, seq: i64, reaches_page: bool) -> Result<bool> {
    let changed = tx.execute(
        "UPDATE calls SET status = ?2, result = ?3, error = ?4, duration_ms = ?5, consented_at = ?6, approval = ?7
         WHERE id = ?1 AND status = 'pending'",
        &[
            &call.id,
            &call.status,
            &Json(&call.result),
            &call.error.as_ref().map(Json),
            &call.duration_ms,
            &call.consented_at,
            &call.approval.as_ref().map(Json),
        ],
    )? > 0;
    if changed {
        call_entries::revise(tx, call, seq, reaches_page)?;
    }
    Ok(changed)
}

pub fn any_abandoned(tx: &Tx) -> Result<bool> {
    tx.exists(&format!("SELECT 1 FROM calls c {ABANDONED} LIMIT 1"), &[])
}

/// Ends the pending calls of nodes that have gone. Returns how many there were.
pub fn end_abandoned(tx: &Tx) -> Result<usize> {
    let abandoned = tx.all(&select(ABANDONED), &[], read_with_seq)?;
    let count = abandoned.len();
    abandoned.into_iter().try_for_each(|(call, seq)| end(tx, call, seq, Failure::server_restarted()))?;
    Ok(count)
}

/// For a call that nothing follows any more.
pub(super) fn end(tx: &Tx, call: Call, seq: i64, Failure { status, error }: Failure) -> Result<()> {
    let shown = call_entries::shown_to_visitor(tx, &call.conversation, seq)?;
    update(tx, &Call { status, error: Some(error), ..call }, seq, shown).map(drop)
}

/// Keeps who ran what, when and how it ended, and nothing that could tell of the visitor.
pub fn erase(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    let sql =
        "SELECT id, status, error FROM calls WHERE id IN (SELECT call_id FROM entries WHERE conversation_id = ?1)";
    let read = |row: &Row| Ok((row.get::<CallId>("id")?, row.get("status")?, row.json::<Option<CallError>>("error")?));
    for (id, mut status, mut error) in tx.all(sql, &[conversation], read)? {
        if status == CallStatus::Pending {
            let cancelled = Failure::cancelled();
            (status, error) = (cancelled.status, Some(cancelled.error));
        }
        let error = error.map(|error| Json(CallError { code: error.code, message: ERASED.into(), fields: Vec::new() }));
        tx.execute(
            "UPDATE calls SET status = ?2, arguments = ?3, result = ?4, error = ?5, user_id = NULL, page_url = NULL,
                 page_id = NULL, idempotency_key = NULL, erased = 1
             WHERE id = ?1",
            &[&id, &status, &Json(ERASED), &(status == CallStatus::Ok).then_some(Json(ERASED)), &error],
        )?;
    }
    Ok(())
}

pub fn get(tx: &Tx, id: &CallId) -> Result<Call> {
    tx.one(&select("WHERE c.id = ?1"), &[id], read)
}

/// The call, and the `seq` of its entry.
pub(super) fn find(tx: &Tx, id: &CallId) -> Result<Option<(Call, i64)>> {
    tx.optional(&select("WHERE c.id = ?1"), &[id], read_with_seq)
}

pub fn is_pending(tx: &Tx, visitor: &VisitorId, id: &CallId) -> Result<bool> {
    tx.exists("SELECT 1 FROM calls WHERE id = ?1 AND visitor_id = ?2 AND status = 'pending'", &[id, visitor])
}

pub(super) fn count_pending(tx: &Tx, visitor: &VisitorId, page: &PageId) -> Result<usize> {
    let sql = "SELECT COUNT(*) AS n FROM calls WHERE status = 'pending' AND visitor_id = ?1 AND page_id = ?2";
    Ok(tx.one(sql, &[visitor, page], |row| row.get::<i64>("n"))? as usize)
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
        "SELECT c.*, m.name AS member_name, m.email AS member_email
         FROM calls c LEFT JOIN members m ON m.id = c.member_id {rest}"
    )
}

fn read_with_seq(row: &Row) -> Result<(Call, i64)> {
    Ok((read(row)?, row.get("entry_seq")?))
}

pub(super) fn read(row: &Row) -> Result<Call> {
    Ok(Call {
        id: row.get("id")?,
        site: row.get("site_key")?,
        conversation: row.get("conversation_id")?,
        visitor: row.get("visitor_id")?,
        user: row.get("user_id")?,
        name: row.get("name")?,
        arguments: row.json("arguments")?,
        caller: row.get("caller")?,
        member: members::read_optional_summary(row)?,
        token: row.get("token_id")?,
        run: row.get("run_id")?,
        flow_version: row.get("flow_version")?,
        page_url: row.get("page_url")?,
        approval: row.json("approval")?,
        confirm: row.get("confirm")?,
        consented_at: row.get("consented_at")?,
        status: row.get("status")?,
        result: row.json("result")?,
        error: row.json("error")?,
        created_at: row.get("created_at")?,
        duration_ms: row.get("duration_ms")?,
    })
}
