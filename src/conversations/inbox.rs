//! A conversation as members see it.

use super::{entries, grants, mentions, responder::Responder, tags};
use crate::{
    accounts::{member_rows, visitors},
    db::Tx,
    error::{Error, Result},
    pages::{Pages, Reach},
    protocol::*,
};

pub fn get(tx: &Tx, id: &ConversationId) -> Result<Conversation> {
    let sql = format!(
        "SELECT c.site_key, c.channel, c.status, c.snoozed_until, c.assignee_id, c.responder, c.is_test, c.browsers,
             c.priority, c.subject, c.superseded, c.merged, c.preview, c.waiting_since, c.revision, c.created_at, c.last_activity_at, {}, {}
         FROM conversations c JOIN visitors v ON v.id = c.visitor_id
         LEFT JOIN members m ON m.id = c.assignee_id WHERE c.id = ?1",
        visitors::COLUMNS,
        member_rows::SUMMARY_COLUMNS,
    );
    let conversation = tx.optional(&sql, &[id], |row| {
        let assigned = row.get::<Option<MemberId>>("assignee_id")?.is_some();
        Ok(Conversation {
            members: joined(tx, id)?,
            grants: grants::list(tx, id)?,
            id: id.clone(),
            site: row.get("site_key")?,
            channel: row.get("channel")?,
            subject: row.get("subject")?,
            status: row.get("status")?,
            snoozed_until: row.get("snoozed_until")?,
            assignee: assigned.then(|| member_rows::read_summary(row)).transpose()?,
            tags: tags::names_on(tx, id)?,
            priority: row.get("priority")?,
            with_ai: row.get::<Responder>("responder")? == Responder::Flow,
            is_test: row.get("is_test")?,
            superseded: row.get("superseded")?,
            merged: row.get("merged")?,
            visitor: visitors::read(row)?,
            online: false,
            browsers: row.json("browsers")?,
            preview: row.json("preview")?,
            question: None,
            found: None,
            unread: 0,
            mentioned: false,
            waiting_since: row.get("waiting_since")?,
            revision: row.get("revision")?,
            created_at: row.get("created_at")?,
            last_activity_at: row.get("last_activity_at")?,
        })
    })?;
    let mut conversation = conversation.ok_or_else(|| Error::not_found("conversation"))?;
    let is_covered = conversation.preview.as_ref().is_some_and(|latest| latest.author.kind != AuthorKind::Visitor);
    if conversation.waiting_since.is_some() && is_covered {
        conversation.question = entries::latest_of_visitor(tx, id)?.as_ref().map(entries::preview_text);
    }
    Ok(conversation)
}

/// With what the member has not read yet.
pub fn get_for(tx: &Tx, member: &MemberId, id: &ConversationId) -> Result<Conversation> {
    let mut conversation = Conversation { mentioned: mentions::is_unread(tx, member, id)?, ..get(tx, id)? };
    if conversation.status != ConversationStatus::Resolved {
        conversation.unread = tx.one(
            "SELECT COUNT(*) AS unread FROM entries
             WHERE conversation_id = ?1 AND (kind = 'note' OR (kind = 'message' AND author_kind = 'visitor'))
             AND seq > COALESCE((SELECT seq FROM member_reads WHERE conversation_id = ?1 AND member_id = ?2), 0)",
            &[id, member],
            |row| row.get("unread"),
        )?;
    }
    Ok(conversation)
}

/// Fills in `online`, which the database does not know.
pub async fn with_presence(pages: &Pages, conversations: &mut [Conversation]) {
    let reach = |one: &Conversation| Reach { visitor: one.visitor.id.clone(), browsers: one.browsers.clone() };
    let online = pages.online(&conversations.iter().map(reach).collect::<Vec<_>>()).await;
    conversations.iter_mut().zip(online).for_each(|(conversation, online)| conversation.online = online);
}

pub async fn present(pages: &Pages, mut conversation: Conversation) -> Conversation {
    with_presence(pages, std::slice::from_mut(&mut conversation)).await;
    conversation
}

/// The mark never moves back, nor past the end of the thread.
pub fn mark_read(tx: &Tx, member: &MemberId, id: &ConversationId, seq: i64) -> Result<()> {
    let end = tx.one("SELECT revision FROM conversations WHERE id = ?1", &[id], |row| row.get("revision"))?;
    mentions::mark_read(tx, member, id, seq)?;
    tx.execute(
        "INSERT INTO member_reads (conversation_id, member_id, seq) VALUES (?1, ?2, ?3)
         ON CONFLICT (conversation_id, member_id) DO UPDATE SET seq = excluded.seq WHERE member_reads.seq < excluded.seq",
        &[id, member, &seq.min(end)],
    )
}

fn joined(tx: &Tx, id: &ConversationId) -> Result<Vec<MemberSummary>> {
    let sql = format!(
        "SELECT {} FROM joins j JOIN members m ON m.id = j.member_id WHERE j.conversation_id = ?1 ORDER BY m.name",
        member_rows::SUMMARY_COLUMNS
    );
    tx.all(&sql, &[id], member_rows::read_summary)
}
