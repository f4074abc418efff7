//! What decides who may do what in a conversation.

use super::{responder::Responder, revision::Head};
use crate::{
    db::{Lock, Param, Row, Tx},
    error::{Error, Result},
    pages::Reach,
    protocol::{Channel, ConversationId, ConversationStatus, Member, MemberId, SiteKey, Timestamp},
};

#[derive(Debug, Clone)]
pub struct Standing {
    pub id: ConversationId,
    pub site: SiteKey,
    pub channel: Channel,
    pub status: ConversationStatus,
    pub responder: Responder,
    pub waiting_since: Option<Timestamp>,
    pub reach: Reach,
    /// The visitor's verified user id.
    pub user: Option<String>,
    pub calls_allowed_until: Timestamp,
    pub joined: Vec<MemberId>,
    pub assignee: Option<MemberId>,
    /// Whether the visitor has moved on to another conversation, and no longer sees this one.
    pub superseded: bool,
    pub is_test: bool,
    /// Whether a flow is there to answer: the site's published one, or in a test its draft.
    pub has_flow: bool,
    pub head: Head,
    /// Then it is about to be erased, and no member can open it.
    site_is_deleted: bool,
}

impl Standing {
    pub fn require_site(&self, member: &Member) -> Result<()> {
        if member.has_site(&self.site) && !self.site_is_deleted {
            Ok(())
        } else {
            Err(Error::not_found("conversation"))
        }
    }
}

/// In a write, this locks the conversation.
pub fn standing(tx: &Tx, id: &ConversationId) -> Result<Standing> {
    Ok(standing_with(tx, id, "", &[], |_| Ok(()))?.0)
}

/// The conversation, if it is on one of the member's sites.
pub fn standing_for(tx: &Tx, member: &Member, id: &ConversationId) -> Result<Standing> {
    let conversation = standing(tx, id)?;
    conversation.require_site(member).map(|()| conversation)
}

/// Reads `more` columns in the same round trip. Each begins with a comma, and may refer to the conversation as `c`, to
/// its site as `s`, and to `params` from `?2` on.
pub fn standing_with<T>(
    tx: &Tx,
    id: &ConversationId,
    more: &str,
    params: &[&dyn Param],
    read_more: impl Fn(&Row) -> Result<T>,
) -> Result<(Standing, T)> {
    tx.lock(Lock::conversation(id))?;
    let sql = format!(
        "SELECT {}, c.channel, c.status, c.responder, c.waiting_since, c.browsers, c.calls_allowed_until,
             c.assignee_id, s.flow_since, s.deleted, (SELECT user_id FROM visitors WHERE id = c.visitor_id) AS user_id,
             (SELECT string_agg(member_id, ' ') FROM joins WHERE conversation_id = ?1) AS joined {more}
         FROM {} WHERE c.id = ?1",
        Head::COLUMNS,
        Head::TABLES
    );
    let found = tx.optional(&sql, &[&[id as &dyn Param], params].concat(), |row| Ok((read(row)?, read_more(row)?)))?;
    found.ok_or_else(|| Error::not_found("conversation"))
}

fn read(row: &Row) -> Result<Standing> {
    let head = Head::read(row)?;
    let joined = row.get::<Option<String>>("joined")?.unwrap_or_default();
    Ok(Standing {
        id: head.conversation.clone(),
        site: head.site.clone(),
        channel: row.get("channel")?,
        status: row.get("status")?,
        responder: row.get("responder")?,
        waiting_since: row.get("waiting_since")?,
        reach: Reach { visitor: head.visitor.clone(), browsers: row.json("browsers")? },
        user: row.get("user_id")?,
        calls_allowed_until: row.get("calls_allowed_until")?,
        joined: joined.split_whitespace().map(MemberId::from).collect(),
        assignee: row.get("assignee_id")?,
        superseded: head.superseded,
        is_test: head.is_test,
        has_flow: head.is_test || row.get::<Option<Timestamp>>("flow_since")?.is_some(),
        head,
        site_is_deleted: row.get("deleted")?,
    })
}
