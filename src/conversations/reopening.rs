//! The two ways back from resolving: undoing it, which goes on with the same episode, and reopening, which begins another.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    answering,
    entries::{Content, NewEntry},
    episodes,
    ratings::asking,
    responder::{Happening, Responder, State},
    standing::{Standing, standing},
    team,
};
use crate::{
    accounts::{Actor, members, visitors},
    broker::{Notice, Topic},
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{ConversationStatus, Event, MemberId, Timestamp},
};

const UNDO_WITHIN: Duration = Duration::from_mins(10);

/// What resolving takes away.
#[derive(Serialize, Deserialize)]
struct Before {
    resolved_by: MemberId,
    responder: Responder,
    waiting_since: Option<Timestamp>,
    snoozed_until: Option<Timestamp>,
    joined: Vec<MemberId>,
}

pub fn resolve_undoably(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    let Standing { id, responder, waiting_since, joined, .. } = conversation.clone();
    let sql = "SELECT snoozed_until FROM conversations WHERE id = ?1";
    let snoozed_until = tx.one(sql, &[&id], |row| row.get("snoozed_until"))?;
    let before = Before { resolved_by: actor.member.id.clone(), responder, waiting_since, snoozed_until, joined };
    episodes::keep_for_undo(tx, &id, &before)?;
    team::resolve(tx, conversation, actor)
}

/// Under the team's lock, so that nobody whom it brings back is removed meanwhile.
pub fn undo_resolve(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    if conversation.status != ConversationStatus::Resolved {
        return Err(Error::new(Kind::Conflict, "cannot_undo", "It is no longer resolved."));
    }
    require_current(conversation)?;
    visitors::require_unblocked(tx, &conversation.reach.visitor)?;
    let id = &conversation.id;
    let Some(before) = episodes::kept_for_undo::<Before>(tx, id, Timestamp::now() - UNDO_WITHIN)?
        .filter(|before| before.resolved_by == actor.member.id)
    else {
        let message =
            "Only the member who resolved a conversation can undo that, within 10 minutes. Reopen it instead.";
        return Err(Error::new(Kind::Conflict, "cannot_undo", message));
    };
    let mut still_here = members::list(tx)?;
    still_here.retain(|member| member.has_site(&conversation.site));
    let is_here = |id: &MemberId| still_here.iter().any(|member| member.id == *id);
    let joined: Vec<_> = before.joined.iter().filter(|member| is_here(member)).collect();
    for member in &joined {
        tx.execute("INSERT INTO joins (conversation_id, member_id) VALUES (?1, ?2)", &[id, member])?;
    }
    let assignee = conversation.assignee.clone().filter(is_here);
    tx.execute("UPDATE conversations SET assignee_id = ?2 WHERE id = ?1", &[id, &assignee])?;

    let status = if before.snoozed_until.is_some() { ConversationStatus::Snoozed } else { ConversationStatus::Open };
    let mut state = State { status, responder: before.responder, waiting: before.waiting_since.is_some() };
    if joined.is_empty() && !before.joined.is_empty() {
        state = state.after(Happening::LastMemberLeft);
    }
    // Resolving stopped the flow's run. At its next turn it leaves to the team what it had not answered.
    tx.publish(Topic::Turns, Notice::Turn(id.clone()));
    answering::restore(tx, conversation, reopened(actor), state, before.waiting_since, before.snoozed_until)?;
    asking::withdraw(tx, id)
}

pub fn reopen(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    if conversation.status != ConversationStatus::Resolved {
        return Ok(());
    }
    require_current(conversation)?;
    answering::record(tx, &conversation.id, reopened(actor))?;
    team::join(tx, &standing(tx, &conversation.id)?, actor)
}

fn reopened(actor: &Actor) -> NewEntry {
    NewEntry::by_member(actor, Content::Event(Event::Reopened))
}

fn require_current(conversation: &Standing) -> Result<()> {
    let message = "The visitor has a newer conversation, and no longer sees this one.";
    if conversation.superseded { Err(Error::new(Kind::Conflict, "superseded", message)) } else { Ok(()) }
}
