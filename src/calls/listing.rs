//! Filtering the audit log, a page at a time.
//!
//! Every call would pay for an index by conversation, so only the calls of long or erased threads are in one. The
//! others are found through the first entries of their thread.

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::log;
use crate::{
    db::{Conditions, Tx},
    error::Result,
    protocol::*,
};

/// As in the index `calls_late_or_erased`.
const EARLY_SEQ: i64 = 200;
const OF_USER: &str = "visitor_id IN (SELECT id FROM visitors WHERE id = ? OR user_id = ?)";

#[derive(Clone, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    pub site: Option<SiteKey>,
    pub conversation: Option<ConversationId>,
    /// A member's id or e-mail address.
    pub member: Option<String>,
    /// A verified user id, or a visitor's id: the calls in that person's conversations.
    pub user: Option<String>,
    /// A declared name.
    pub function: Option<String>,
    pub status: Option<CallStatus>,
    pub caller: Option<CallerKind>,
    /// Inclusive.
    pub from: Option<Timestamp>,
    /// Exclusive.
    pub to: Option<Timestamp>,
}

/// Newest first, on the sites of `viewer`.
pub fn list(tx: &Tx, viewer: &Member, filter: &Filter, cursor: Option<CallId>, limit: usize) -> Result<List<Call>> {
    let (from, to) = (filter.from.map(CallId::first_at), filter.to.map(CallId::first_at));
    let mut conditions = Conditions::default();
    if viewer.role != Role::Admin {
        conditions.require_one_of("c.site_key", &viewer.sites);
    }
    conditions.require_if_some("c.site_key = ?", &filter.site);
    conditions.require_if_some("c.member_id IN (SELECT id FROM members WHERE ? IN (id, email))", &filter.member);
    conditions.require_if_some("c.name = ?", &filter.function);
    conditions.require_if_some("c.status = ?", &filter.status);
    conditions.require_if_some("c.caller = ?", &filter.caller);
    conditions.require_if_some("c.id >= ?", &from);
    conditions.require_if_some("c.id < ?", &to);
    conditions.require_if_some("c.id < ?", &cursor);
    let newest = |conditions: Conditions| {
        let sql = log::select(&format!("{} ORDER BY c.id DESC LIMIT {}", conditions.sql(), limit + 1));
        tx.all(&sql, &conditions.params, log::read)
    };

    let mut calls = newest(early(conditions.clone(), filter))?;
    for conversation in &indexed_conversations(tx, filter)? {
        let mut late = conditions.clone();
        late.require(
            &format!("c.conversation_id = ? AND (c.entry_seq > {EARLY_SEQ} OR c.erased = 1)"),
            &[conversation],
        );
        calls.extend(newest(late)?);
        calls.sort_by(|a, b| b.id.cmp(&a.id));
        calls.truncate(limit + 1);
    }
    Ok(List::cut(calls, limit, |last| last.id.to_string()))
}

/// Narrows to the early calls of the conversation or the user, if the filter names one.
fn early<'a>(mut conditions: Conditions<'a>, filter: &'a Filter) -> Conditions<'a> {
    let within = |threads: &str| {
        format!("c.id IN (SELECT call_id FROM entries WHERE conversation_id {threads} AND seq <= {EARLY_SEQ})")
    };
    if let Some(conversation) = &filter.conversation {
        conditions.require(&within("= ?"), &[conversation]);
    }
    if let Some(user) = &filter.user {
        conditions.require(&within(&format!("IN (SELECT id FROM conversations WHERE {OF_USER})")), &[user, user]);
    }
    conditions
}

/// Those that the filter names, and that may have calls in the index.
fn indexed_conversations(tx: &Tx, filter: &Filter) -> Result<Vec<ConversationId>> {
    let Some(user) = &filter.user else { return Ok(Vec::from_iter(filter.conversation.clone())) };
    let mut conditions = Conditions::default();
    conditions.require(&format!("{OF_USER} AND revision > {EARLY_SEQ}"), &[user, user]);
    conditions.require_if_some("id = ?", &filter.conversation);
    tx.all(&format!("SELECT id FROM conversations {}", conditions.sql()), &conditions.params, |row| row.get("id"))
}
