//! Conversations as members see them.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    accounts::{members, visitors},
    db::{Conditions, Tx},
    error::{Error, Result},
    pages::{Pages, Reach},
    protocol::*,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    pub status: Option<ConversationStatus>,
    pub site: Option<SiteKey>,
}

pub fn get(tx: &Tx, pages: &Pages, id: &ConversationId) -> Result<Conversation> {
    let mut conditions = Conditions::default();
    conditions.require("c.id = ?", &[id]);
    select(tx, pages, &conditions, 1)?.pop().ok_or_else(|| Error::not_found("conversation"))
}

/// Latest activity first.
pub fn list(
    tx: &Tx,
    pages: &Pages,
    member: &Member,
    filter: &Filter,
    cursor: Option<&str>,
    limit: usize,
) -> Result<List<Conversation>> {
    let cursor = cursor.map(|cursor| parse_cursor(cursor).ok_or_else(Error::bad_cursor)).transpose()?;
    let mut conditions = Conditions::default();
    if member.role != Role::Admin {
        conditions.require_one_of("c.site_key", &member.sites);
    }
    conditions.require_if_some("c.status = ?", &filter.status);
    conditions.require_if_some("c.site_key = ?", &filter.site);
    if let Some((time, id)) = &cursor {
        conditions.require("(c.last_activity_at, c.id) < (?, ?)", &[time, id]);
    }
    let items = select(tx, pages, &conditions, limit + 1)?;
    Ok(List::cut(items, limit, |last| format!("{}.{}", last.last_activity_at.0, last.id)))
}

fn parse_cursor(cursor: &str) -> Option<(Timestamp, ConversationId)> {
    let (time, id) = cursor.split_once('.')?;
    Some((Timestamp(time.parse().ok()?), id.into()))
}

fn select(tx: &Tx, pages: &Pages, conditions: &Conditions, limit: usize) -> Result<Vec<Conversation>> {
    let sql = format!(
        "SELECT c.*, {} FROM conversations c JOIN visitors v ON v.id = c.visitor_id {}
         ORDER BY c.last_activity_at DESC, c.id DESC LIMIT {limit}",
        visitors::COLUMNS,
        conditions.sql()
    );
    tx.all(&sql, &conditions.params, |row| {
        let id = row.get("id")?;
        let reach = Reach { visitor: row.get("visitor_id")?, browsers: row.json("browsers")? };
        Ok(Conversation {
            members: joined(tx, &id)?,
            id,
            site: row.get("site_key")?,
            status: row.get("status")?,
            visitor: visitors::read(row)?,
            online: !pages.connected(&reach).is_empty(),
            preview: row.json("preview")?,
            waiting_since: row.get("waiting_since")?,
            revision: row.get("revision")?,
            created_at: row.get("created_at")?,
            last_activity_at: row.get("last_activity_at")?,
        })
    })
}

fn joined(tx: &Tx, id: &ConversationId) -> Result<Vec<MemberSummary>> {
    let sql = format!(
        "SELECT {} FROM joins j JOIN members m ON m.id = j.member_id WHERE j.conversation_id = ?1 ORDER BY m.name",
        members::SUMMARY_COLUMNS
    );
    tx.all(&sql, &[id], members::read_summary)
}
