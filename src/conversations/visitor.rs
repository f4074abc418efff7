//! What visitors do. A visitor never names a conversation: they are always in their current one.

use std::time::Duration;

use super::{
    REOPEN, announce,
    entries::{self, Content, NewEntry},
};
use crate::{
    accounts::visitors,
    broker::{Notice, Topic},
    db::{Json, Tx},
    error::Result,
    protocol::*,
    search,
};

/// A "thank you" soon after resolving belongs in the same thread. Later, it is a new matter.
const REOPENS_WITHIN: Duration = Duration::from_hours(24);

/// A visitor, in one of their browsers.
#[derive(Debug, Clone)]
pub struct Speaker {
    pub site: SiteKey,
    pub visitor: VisitorId,
    pub browser: VisitorId,
}

/// The conversation that the widget shows.
pub struct Current {
    pub id: ConversationId,
    pub revision: i64,
    pub visitor_revision: i64,
    pub read_seq: i64,
    /// Whether the visitor's next message starts a new conversation.
    pub over: bool,
    pub is_test: bool,
    browsers: Vec<VisitorId>,
}

/// The one that they last acted in.
pub fn current(tx: &Tx, visitor: &VisitorId) -> Result<Option<Current>> {
    let sql = "SELECT * FROM conversations WHERE visitor_id = ?1 ORDER BY visitor_acted_at DESC, id DESC LIMIT 1";
    tx.optional(sql, &[visitor], |row| {
        let resolved = row.get::<ConversationStatus>("status")? == ConversationStatus::Resolved;
        Ok(Current {
            id: row.get("id")?,
            visitor_revision: row.get("visitor_revision")?,
            revision: row.get("revision")?,
            is_test: row.get("is_test")?,
            read_seq: row.get("visitor_read_seq")?,
            over: resolved && row.get::<Timestamp>("last_activity_at")? + REOPENS_WITHIN < Timestamp::now(),
            browsers: row.json("browsers")?,
        })
    })
}

/// Adds the visitor's entry to their conversation, starting or reopening it. A retry adds nothing.
pub fn act(tx: &Tx, speaker: &Speaker, content: Content, client_id: Option<String>) -> Result<ConversationId> {
    visitors::require_unblocked(tx, &speaker.visitor)?;
    let current = current(tx, &speaker.visitor)?;
    let now = Timestamp::now();
    let (id, mut browsers) = match current.filter(|current| !current.over) {
        Some(current) => (current.id, current.browsers),
        None => (start(tx, &speaker.site, &speaker.visitor, false)?, Vec::new()),
    };
    if let Some(client_id) = &client_id
        && entries::find_sent(tx, &id, AuthorKind::Visitor, client_id)?.is_some()
    {
        return Ok(id);
    }
    browsers.retain(|browser| *browser != speaker.browser);
    browsers.insert(0, speaker.browser.clone());
    browsers.truncate(limits::PAGES_PER_VISITOR);
    // Marked as the flow's at once, so that no console rings in the moment before the flow takes it.
    tx.execute(
        "UPDATE conversations SET browsers = ?2, visitor_acted_at = ?3,
             with_ai = CASE WHEN wants_person = 1 OR EXISTS (SELECT 1 FROM joins WHERE conversation_id = ?1) THEN 0
                 ELSE (SELECT COUNT(flow_since) FROM sites WHERE key = site_key) END
         WHERE id = ?1",
        &[&id, &Json(browsers), &now],
    )?;
    // A page's event is no reason to end a snooze.
    let writes = matches!(content, Content::Message { .. });
    tx.execute(
        &format!("UPDATE conversations SET {REOPEN} WHERE id = ?1 AND (status = 'resolved' OR (status = 'snoozed' AND ?2 = 1))"),
        &[&id, &writes],
    )?;
    entries::append(tx, &id, NewEntry { client_id, ..NewEntry::new(Author::VISITOR, content) })?;
    tx.publish(Topic::Turns, Notice::Turn(id.clone()));
    Ok(id)
}

pub fn start_test(tx: &Tx, site: &SiteKey, visitor: &VisitorId) -> Result<ConversationId> {
    start(tx, site, visitor, true)
}

fn start(tx: &Tx, site: &SiteKey, visitor: &VisitorId, is_test: bool) -> Result<ConversationId> {
    let id = ConversationId::generate();
    tx.execute(
        "INSERT INTO conversations (id, site_key, visitor_id, status, browsers, is_test, created_at, last_activity_at,
                                    visitor_acted_at)
         VALUES (?1, ?2, ?3, 'open', '[]', ?4, ?5, ?5, ?5)",
        &[&id, site, visitor, &is_test, &Timestamp::now()],
    )?;
    index_visitor(tx, &id, visitor)?;
    Ok(id)
}

/// Lets a search for the visitor's name, e-mail address or user id find the conversation.
fn index_visitor(tx: &Tx, conversation: &ConversationId, id: &VisitorId) -> Result<()> {
    let Visitor { label, user, unverified, .. } = visitors::get(tx, id)?;
    let claimed = ["name", "email"].map(|key| unverified.get(key).and_then(|value| value.as_str()).map(str::to_owned));
    let verified = user.into_iter().flat_map(|user| [Some(user.id), user.name, user.email]);
    let names: Vec<String> = verified.chain(claimed).flatten().chain([label]).collect();
    search::add(tx, conversation, None, &names.join(" "))
}

pub fn mark_read(tx: &Tx, visitor: &VisitorId, seq: i64) -> Result<()> {
    let Some(current) = current(tx, visitor)? else { return Ok(()) };
    let seq = seq.min(current.visitor_revision);
    if seq > current.read_seq {
        tx.execute("UPDATE conversations SET visitor_read_seq = ?2 WHERE id = ?1", &[&current.id, &seq])?;
        tx.publish(Topic::Visitor(visitor.clone()), Notice::Page(ToPage::Read { conversation: current.id, seq }));
    }
    Ok(())
}

/// Makes a browser's anonymous conversations the user's who has signed in there. False if it had none.
pub fn claim(tx: &Tx, user: &Speaker) -> Result<bool> {
    let claimed: Vec<ConversationId> = tx.all(
        "UPDATE conversations SET visitor_id = ?2 WHERE visitor_id = ?1 RETURNING id",
        &[&user.browser, &user.visitor],
        |row| row.get("id"),
    )?;
    for id in &claimed {
        index_visitor(tx, id, &user.visitor)?;
        announce(tx, user.site.clone(), id);
    }
    Ok(!claimed.is_empty())
}
