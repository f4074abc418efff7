//! The ratings that were given in a period.

use super::selection::Selected;
use crate::{
    db::Tx,
    error::Result,
    protocol::{Channel, ConversationId, MemberId, Priority, Timestamp},
};

pub(super) struct Rating {
    pub conversation: ConversationId,
    pub seq: i64,
    pub at: Timestamp,
    pub channel: Channel,
    pub priority: Priority,
    /// As an episode has them, if they were asked for.
    pub tag_ids: Option<String>,
    pub is_about_ai: bool,
    pub member: Option<MemberId>,
    pub helped: bool,
    pub comment: Option<String>,
}

pub(super) fn each(tx: &Tx, selected: &Selected, with_tags: bool, mut visit: impl FnMut(Rating)) -> Result<()> {
    let mut conditions = selected.conditions();
    conditions.require("t.rated_at >= ? AND t.rated_at < ?", &[&selected.period.from, &selected.period.to]);
    let tag_ids = match with_tags {
        true => "(SELECT string_agg(tag_id, ' ') FROM conversation_tags WHERE conversation_id = t.conversation_id)",
        false => "CAST(NULL AS TEXT)",
    };
    let sql = format!(
        "SELECT t.conversation_id, t.seq, t.rated_at, c.channel, t.about, t.member_id, t.helped, t.comment,
             c.priority, {tag_ids} AS tag_ids
         FROM ratings t JOIN conversations c ON c.id = t.conversation_id {} AND c.is_test = 0",
        conditions.sql()
    );
    tx.each(&sql, &conditions.params, |row| {
        visit(Rating {
            conversation: row.get("conversation_id")?,
            seq: row.get("seq")?,
            at: row.get("rated_at")?,
            channel: row.get("channel")?,
            priority: row.get("priority")?,
            tag_ids: row.get("tag_ids")?,
            is_about_ai: row.get::<String>("about")? == "ai",
            member: row.get("member_id")?,
            helped: row.get("helped")?,
            comment: row.get("comment")?,
        });
        Ok(())
    })
}
