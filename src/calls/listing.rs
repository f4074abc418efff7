//! Filtering the audit log, a page at a time.

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::log;
use crate::{
    conversations::is_kept,
    db::{Conditions, Tx},
    error::Result,
    protocol::*,
};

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

/// A condition on `calls` as `c`. One that is being erased comes back without its payloads, unless its site has gone.
pub(super) fn is_shown() -> String {
    let is_erased = "c.erased = 1 AND c.site_key NOT IN (SELECT key FROM sites WHERE deleted = 1)";
    format!("({is_erased} OR {})", is_kept("c"))
}

/// Newest first, on the sites of `viewer`.
pub fn list(tx: &Tx, viewer: &Member, filter: &Filter, cursor: Option<CallId>, limit: usize) -> Result<List<Call>> {
    let (from, to) = (filter.from.map(CallId::first_at), filter.to.map(CallId::first_at));
    let visitor = filter.user.as_deref().map(str::trim).filter(|user| user.starts_with("vis_"));
    let mut conditions = Conditions::default();
    conditions.require(&is_shown(), &[]);
    if viewer.role != Role::Admin {
        conditions.require_one_of("c.site_key", &viewer.sites);
    }
    conditions.require_if_some("c.site_key = ?", &filter.site);
    conditions.require_if_some("c.member_id IN (SELECT id FROM members WHERE ? IN (id, email))", &filter.member);
    // A space around it was most likely pasted along, but a declared name can have one too.
    let function = filter.function.as_deref().map(|name| (name, name.trim()));
    if let Some((name, trimmed)) = &function {
        conditions.require("c.name IN (?, ?)", &[name, trimmed]);
    }
    conditions.require_if_some("c.status = ?", &filter.status);
    conditions.require_if_some("c.caller = ?", &filter.caller);
    conditions.require_if_some("c.id >= ?", &from);
    conditions.require_if_some("c.id < ?", &to);
    conditions.require_if_some("c.id < ?", &cursor);
    let newest = |conditions: Conditions| {
        let sql = log::select(&format!("{} ORDER BY c.id DESC LIMIT {}", conditions.sql(), limit + 1));
        tx.all(&sql, &conditions.params, log::read)
    };

    let mut calls = Vec::new();
    match conversations(tx, filter)? {
        None => calls = newest(conditions)?,
        // A visitor who has signed in or been erased has no conversation left, but their calls still bear their id.
        Some(none) if none.is_empty() => {
            if let Some(visitor) = &visitor {
                conditions.require("c.visitor_id = ?", &[visitor]);
                conditions.require_if_some("c.conversation_id = ?", &filter.conversation);
                calls = newest(conditions)?;
            }
        }
        // Each is read by itself, since one query for several would sort all their calls for every page.
        Some(conversations) => {
            for conversation in &conversations {
                let mut within = conditions.clone();
                within.require("c.conversation_id = ?", &[conversation]);
                calls.extend(newest(within)?);
                calls.sort_by(|a, b| b.id.cmp(&a.id));
                calls.truncate(limit + 1);
            }
        }
    }
    Ok(List::cut(calls, limit, |last| last.id.to_string()))
}

/// None unless the filter names a conversation or a user.
fn conversations(tx: &Tx, filter: &Filter) -> Result<Option<Vec<ConversationId>>> {
    let Some(user) = &filter.user else { return Ok(filter.conversation.clone().map(|id| vec![id])) };
    let (mut conditions, trimmed) = (Conditions::default(), user.trim());
    let theirs = "visitor_id IN (SELECT id FROM visitors WHERE id = ? OR user_id IN (?, ?))";
    conditions.require(theirs, &[&trimmed, user, &trimmed]);
    conditions.require_if_some("id = ?", &filter.conversation);
    let sql = format!("SELECT id FROM conversations {}", conditions.sql());
    tx.all(&sql, &conditions.params, |row| row.get("id")).map(Some)
}
