//! The ratings that were given in a period.

use super::selection::Selected;
use crate::{
    db::Tx,
    error::Result,
    protocol::{Channel, ConversationId, MemberId, Timestamp},
};

pub(super) struct Rating {
    pub conversation: ConversationId,
    pub seq: i64,
    pub at: Timestamp,
    pub channel: Channel,
    pub is_about_ai: bool,
    pub member: Option<MemberId>,
    pub helped: bool,
    pub comment: Option<String>,
}

pub(super) fn each(tx: &Tx, selected: &Selected, mut visit: impl FnMut(Rating)) -> Result<()> {
    let mut conditions = selected.conditions();
    conditions.require("t.rated_at >= ? AND t.rated_at < ?", &[&selected.period.from, &selected.period.to]);
    let sql = format!(
        "SELECT t.conversation_id, t.seq, t.rated_at, c.channel, t.about, t.member_id, t.helped, t.comment
         FROM ratings t JOIN conversations c ON c.id = t.conversation_id {} AND c.is_test = 0",
        conditions.sql()
    );
    tx.each(&sql, &conditions.params, |row| {
        visit(Rating {
            conversation: row.get("conversation_id")?,
            seq: row.get("seq")?,
            at: row.get("rated_at")?,
            channel: row.get("channel")?,
            is_about_ai: row.get::<String>("about")? == "ai",
            member: row.get("member_id")?,
            helped: row.get("helped")?,
            comment: row.get("comment")?,
        });
        Ok(())
    })
}
