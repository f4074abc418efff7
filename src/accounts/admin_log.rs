//! Who changed a setting, the team or a credential, and who exported or erased. Write to it in the change's transaction.
//! Open consoles are told of every entry, so a change that is logged needs no announcement of its own.

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{actor::Actor, member_rows};
use crate::{
    broker::Audience,
    db::{Conditions, Json, Tx},
    error::Result,
    protocol::{AdminEventId, List, MemberSummary, SiteKey, Subject, Timestamp, TokenId},
};

/// The beginnings of the actions on a site that change nothing which its members can read.
const FOR_ADMINS: &[&str] = &[
    "assignment.",
    "budget.",
    "calls.",
    "identity_secret.",
    "mail.",
    "resolving.",
    "retention.",
    "visitor.exported",
    "webhook.",
];

#[derive(Debug, Serialize, ToSchema)]
pub struct AdminEvent {
    pub id: AdminEventId,
    /// Null for the command line, and for the server itself.
    #[schema(required)]
    pub member: Option<MemberSummary>,
    #[schema(required)]
    pub token: Option<TokenId>,
    /// What was done, as in `member.updated`.
    pub action: String,
    /// To what, and how.
    pub details: Value,
    pub created_at: Timestamp,
}

/// `actor` is None on the command line. `details` must hold no secret, and nothing that a visitor wrote.
pub fn record(tx: &Tx, actor: Option<&Actor>, action: &str, details: impl Serialize) -> Result<()> {
    let (member, token) = (actor.map(|actor| &actor.member.id), actor.and_then(|actor| actor.token.as_ref()));
    let details = json!(details);
    announce(tx, actor, action, &details);
    tx.execute(
        "INSERT INTO admin_events (id, member_id, token_id, action, details, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        &[&AdminEventId::generate(), &member, &token, &action, &Json(details), &Timestamp::now()],
    )
}

fn announce(tx: &Tx, actor: Option<&Actor>, action: &str, details: &Value) {
    let audience = match details["site"].as_str().or(details["key"].as_str()).map(SiteKey::from) {
        Some(site) if !FOR_ADMINS.iter().any(|start| action.starts_with(start)) => Audience::Site(site),
        None if action.starts_with("member.") => Audience::Team,
        site => Audience::Admins(site),
    };
    // A member has things of their own too, such as tokens.
    if let Some(Actor { member, .. }) = actor
        && !audience.includes(member)
    {
        tx.announce(Audience::Member(member.id.clone()), Subject::Settings, None);
    }
    tx.announce(audience, Subject::Settings, None);
}

/// Newest first.
pub fn list(tx: &Tx, cursor: Option<String>, limit: usize) -> Result<List<AdminEvent>> {
    let mut conditions = Conditions::default();
    conditions.require_if_some("e.id < ?", &cursor);
    let sql = format!(
        "SELECT e.id, e.member_id, e.token_id, e.action, e.details, e.created_at,
             m.name AS member_name, m.email AS member_email
         FROM admin_events e LEFT JOIN members m ON m.id = e.member_id {} ORDER BY e.id DESC LIMIT {}",
        conditions.sql(),
        limit + 1
    );
    let events = tx.all(&sql, &conditions.params, |row| {
        Ok(AdminEvent {
            id: row.get("id")?,
            member: member_rows::read_optional_summary(row)?,
            token: row.get("token_id")?,
            action: row.get("action")?,
            details: row.json("details")?,
            created_at: row.get("created_at")?,
        })
    })?;
    Ok(List::cut(events, limit, |last| last.id.to_string()))
}
