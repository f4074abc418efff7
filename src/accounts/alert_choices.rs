//! What each member wants to be alerted of.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::Result,
    protocol::{AlertChoices, MemberId},
};

const DEFAULTS: AlertChoices = AlertChoices {
    waiting: true,
    reply: true,
    assignment: true,
    mention: true,
    approval: true,
    preview: true,
    available_by_push: false,
};

/// The members who are willing to count as available with their console closed, and would hear of a visitor.
pub(super) const AVAILABLE_BY_PUSH: &str =
    "SELECT member_id FROM alert_choices WHERE available_by_push = 1 AND waiting = 1";

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AlertChoiceChanges {
    waiting: Option<bool>,
    reply: Option<bool>,
    assignment: Option<bool>,
    mention: Option<bool>,
    approval: Option<bool>,
    preview: Option<bool>,
    available_by_push: Option<bool>,
}

pub fn get(tx: &Tx, member: &MemberId) -> Result<AlertChoices> {
    let sql = "SELECT waiting, reply, assignment, mention, approval, preview, available_by_push
               FROM alert_choices WHERE member_id = ?1";
    let chosen = tx.optional(sql, &[member], |row| {
        Ok(AlertChoices {
            waiting: row.get("waiting")?,
            reply: row.get("reply")?,
            assignment: row.get("assignment")?,
            mention: row.get("mention")?,
            approval: row.get("approval")?,
            preview: row.get("preview")?,
            available_by_push: row.get("available_by_push")?,
        })
    })?;
    Ok(chosen.unwrap_or(DEFAULTS))
}

/// Under the team's lock.
pub fn change(tx: &Tx, member: &MemberId, changes: AlertChoiceChanges) -> Result<()> {
    let before = get(tx, member)?;
    // Their other consoles read it anew, and so does whatever follows who is available.
    tx.publish(Topic::Team, Notice::AccessChanged);
    tx.execute(
        "INSERT INTO alert_choices (member_id, waiting, reply, assignment, mention, approval, preview, available_by_push)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
         ON CONFLICT (member_id) DO UPDATE
         SET waiting = ?2, reply = ?3, assignment = ?4, mention = ?5, approval = ?6, preview = ?7, available_by_push = ?8",
        &[
            member,
            &changes.waiting.unwrap_or(before.waiting),
            &changes.reply.unwrap_or(before.reply),
            &changes.assignment.unwrap_or(before.assignment),
            &changes.mention.unwrap_or(before.mention),
            &changes.approval.unwrap_or(before.approval),
            &changes.preview.unwrap_or(before.preview),
            &changes.available_by_push.unwrap_or(before.available_by_push),
        ],
    )
}
