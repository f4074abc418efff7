//! The episodes that began in a period, and what became of each.

use std::time::Duration;

use super::{
    selection::Selected,
    verdicts::{Verdict, Verdicts},
};
use crate::{
    conversations::tags,
    db::{Conditions, Row, Tx},
    error::Result,
    protocol::{Channel, ConversationId, HandoffCause, MemberId, Priority, Timestamp},
};

/// A visitor who has been silent for this long after an answer has left.
const LEFT_AFTER: Duration = Duration::from_mins(30);

/// Every episode has exactly one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    HandedOff,
    TeamOnly,
    AiConfirmed,
    AiUnhelpful,
    Ongoing,
    AiAssumed,
    FlowOnly,
}

pub(super) struct Episode {
    pub conversation: ConversationId,
    pub first_seq: i64,
    pub began_at: Timestamp,
    pub channel: Channel,
    pub priority: Priority,
    /// With spaces between them. Some may have been removed since.
    pub tag_ids: Option<String>,
    /// Who replied first.
    pub member: Option<MemberId>,
    pub outcome: Outcome,
    pub handoff: Option<(HandoffCause, String)>,
    pub first_reply_ms: Option<i64>,
    pub resolution_ms: Option<i64>,
    /// A person was needed, and none has replied.
    pub is_unreplied: bool,
}

pub(super) fn each(
    tx: &Tx,
    selected: &Selected,
    verdicts: &Verdicts,
    mut visit: impl FnMut(Episode) -> Result<()>,
) -> Result<()> {
    let Selected { site, period, member, channel, tag, priority, now } = selected;
    let mut conditions = Conditions::default();
    conditions.require("site_key = ? AND began_at >= ? AND began_at < ?", &[site, &period.from, &period.to]);
    conditions.require_if_some("person_replied_by = ?", member);
    conditions.require_if_some("channel = ?", channel);
    conditions.require_if_some("priority = ?", priority);
    conditions.require_if_some(&tags::is_on("episodes.conversation_id"), tag);
    let sql = format!(
        "SELECT conversation_id, first_seq, began_at, channel, person_needed_at, person_replied_at, person_replied_by,
             resolved_at, handoff_cause, handoff_reason, answered_at, ai_answered, priority, tag_ids
         FROM episodes {}",
        conditions.sql()
    );
    tx.each(&sql, &conditions.params, |row| visit(read(row, verdicts, *now)?))
}

fn read(row: &Row, verdicts: &Verdicts, now: Timestamp) -> Result<Episode> {
    let key: (ConversationId, i64) = (row.get("conversation_id")?, row.get("first_seq")?);
    let began_at: Timestamp = row.get("began_at")?;
    let time = |column| row.get::<Option<Timestamp>>(column);
    let (needed_at, replied_at) = (time("person_needed_at")?, time("person_replied_at")?);
    let resolved_at = time("resolved_at")?;
    let cause: Option<HandoffCause> = row.get("handoff_cause")?;
    let verdict = verdicts.get(&key);

    let outcome = if cause.is_some() {
        Outcome::HandedOff
    } else if needed_at.is_some() || replied_at.is_some() {
        Outcome::TeamOnly
    } else if let Some(Verdict::Rated { helped, .. }) = verdict {
        if *helped { Outcome::AiConfirmed } else { Outcome::AiUnhelpful }
    } else if resolved_at.is_none() && time("answered_at")?.unwrap_or(began_at) + LEFT_AFTER > now {
        Outcome::Ongoing
    } else if verdict.is_some() {
        Outcome::AiUnhelpful
    } else if row.get("ai_answered")? {
        Outcome::AiAssumed
    } else {
        Outcome::FlowOnly
    };
    Ok(Episode {
        conversation: key.0,
        first_seq: key.1,
        began_at,
        channel: row.get("channel")?,
        priority: row.get("priority")?,
        tag_ids: row.get("tag_ids")?,
        member: row.get("person_replied_by")?,
        outcome,
        handoff: cause.map(|cause| row.get("handoff_reason").map(|reason| (cause, reason))).transpose()?,
        // A person who wrote before anyone waited for them has not replied in no time.
        first_reply_ms: needed_at.zip(replied_at).map(|(needed, replied)| replied.0 - needed.0).filter(|ms| *ms >= 0),
        resolution_ms: resolved_at.map(|resolved| (resolved.0 - began_at.0).max(0)),
        is_unreplied: needed_at.is_some() && replied_at.is_none(),
    })
}
