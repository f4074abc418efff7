//! The one place where a conversation's status, its responder and its episode change. Each changes together with the
//! entry that gives the reason.

use super::{
    attention::{self, Reason},
    entries::{self, NewEntry},
    episodes::{self, Milestone},
    grants,
    responder::{FlowMeanwhile, Happening, Responder, State},
    revision::announce,
    standing::{Standing, standing},
};
use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::Result,
    protocol::{AuthorKind, ConversationId, ConversationStatus, Entry, EntryKind, Event, Timestamp},
};

/// Adds an entry to the thread, with all that follows from it.
pub fn record(tx: &Tx, id: &ConversationId, new: NewEntry) -> Result<Entry> {
    record_in(tx, &standing(tx, id)?, new)
}

/// The same, for a conversation that was read in this write, and has had no entry or join since.
pub(super) fn record_in(tx: &Tx, conversation: &Standing, new: NewEntry) -> Result<Entry> {
    let entry = entries::append(tx, conversation, new)?;
    if let Some(happening) = happening(conversation, &entry) {
        change(tx, conversation, happening, Some(&entry))?;
    }
    if matches!(entry.event, Some(Event::Assigned { .. })) {
        attention::assignment(tx, conversation, &entry)?;
    }
    grants::follow(tx, &conversation.id, &entry)?;
    Ok(entry)
}

/// Leaves to the team a conversation that the flow had. The thread shows nothing of it.
pub fn withdraw_flow(tx: &Tx, id: &ConversationId) -> Result<()> {
    let conversation = standing(tx, id)?;
    announce(tx, conversation.site.clone(), id);
    change(tx, &conversation, Happening::FlowWithdrew, None)?;
    grants::end_flows(tx, id)
}

/// Takes back a resolving: the conversation stands as it did before, in the same episode.
pub(super) fn restore(
    tx: &Tx,
    conversation: &Standing,
    event: NewEntry,
    State { status, responder, .. }: State,
    waiting_since: Option<Timestamp>,
    snoozed_until: Option<Timestamp>,
) -> Result<()> {
    entries::append(tx, conversation, event)?;
    tx.execute(
        "UPDATE conversations SET status = ?2, responder = ?3, waiting_since = ?4, snoozed_until = ?5 WHERE id = ?1",
        &[&conversation.id, &status, &responder, &waiting_since, &snoozed_until],
    )?;
    tx.publish(Topic::Visitor(conversation.reach.visitor.clone()), Notice::OutlookChanged);
    episodes::resume(tx, &conversation.id)
}

/// If the visitor was owed an answer in `merged`, or promised a person, they now are in `id`.
pub(super) fn inherit_wait(tx: &Tx, id: &ConversationId, merged: &Standing) -> Result<()> {
    if merged.waiting_since.is_none() {
        return Ok(());
    }
    let conversation = standing(tx, id)?;
    change(tx, &conversation, visitor_wrote(&conversation), None)?;
    let promise = match (merged.responder, conversation.responder) {
        (_, Responder::Members { .. } | Responder::Nobody(FlowMeanwhile::IsSilent)) => return Ok(()),
        (Responder::Nobody(FlowMeanwhile::IsSilent), _) => Happening::HandedOff,
        (Responder::Nobody(FlowMeanwhile::FillsIn), _) => Happening::HandoffPostponed,
        _ => return Ok(()),
    };
    change(tx, &standing(tx, id)?, promise, None)
}

fn visitor_wrote(conversation: &Standing) -> Happening {
    Happening::VisitorWrote { has_flow: conversation.has_flow, is_assigned: conversation.assignee.is_some() }
}

/// None for notes, page events and assignments, which change nothing here.
fn happening(conversation: &Standing, entry: &Entry) -> Option<Happening> {
    if entry.kind == EntryKind::Message {
        return Some(match entry.author.kind {
            AuthorKind::Visitor => visitor_wrote(conversation),
            AuthorKind::Member | AuthorKind::Api => Happening::PersonReplied,
            AuthorKind::Ai | AuthorKind::Flow | AuthorKind::System => Happening::FlowReplied,
        });
    }
    match entry.event.as_ref()? {
        Event::Joined => Some(Happening::Joined),
        Event::Left => conversation.joined.is_empty().then_some(Happening::LastMemberLeft),
        Event::Resolved => Some(Happening::Resolved),
        Event::Reopened => Some(Happening::Reopened),
        Event::Snoozed { .. } => Some(Happening::Snoozed),
        Event::Woke => Some(Happening::Woke),
        Event::HandedOff { .. } => Some(Happening::HandedOff),
        Event::HandoffPostponed { .. } => Some(Happening::HandoffPostponed),
        Event::Started | Event::Assigned { .. } | Event::Page { .. } => None,
        Event::TagsChanged { .. } | Event::PriorityChanged { .. } => None,
        Event::GrantStarted { .. } | Event::GrantEnded { .. } | Event::Rated { .. } => None,
    }
}

fn change(tx: &Tx, conversation: &Standing, happening: Happening, entry: Option<&Entry>) -> Result<()> {
    let Standing { id, status, responder, waiting_since, .. } = conversation;
    let before = State { status: *status, responder: *responder, waiting: waiting_since.is_some() };
    let (after, now) = (before.after(happening), entry.map_or_else(Timestamp::now, |entry| entry.created_at));

    if after != before || happening == Happening::Snoozed {
        let waiting_since = after.waiting.then(|| waiting_since.unwrap_or(now));
        let snoozed_until = entry.and_then(|entry| match entry.event {
            Some(Event::Snoozed { until }) => Some(until),
            _ => None,
        });
        tx.execute(
            "UPDATE conversations SET status = ?2, responder = ?3, waiting_since = ?4,
                 snoozed_until = CASE WHEN ?2 = 'snoozed' THEN COALESCE(?5, snoozed_until) END
             WHERE id = ?1",
            &[id, &after.status, &after.responder, &waiting_since, &snoozed_until],
        )?;
    }
    if before.status == ConversationStatus::Resolved && after.status != before.status {
        // Its last assignee may have gone home.
        tx.execute("UPDATE conversations SET assignee_id = NULL WHERE id = ?1", &[id])?;
        episodes::open(tx, id, conversation.head.revision + 1, now)?;
    }
    if (after.waiting && !before.waiting) || happening == Happening::PersonReplied {
        episodes::begin(tx, conversation, now)?;
    }
    if after.needs_person() && !before.needs_person() {
        episodes::reach(tx, id, Milestone::PersonNeeded, now)?;
    }
    if after.needs_person() {
        let is_left_to_team = matches!(happening, Happening::LastMemberLeft | Happening::HandedOff);
        if !before.needs_person() || is_left_to_team {
            attention::wait(tx, conversation, Reason::WaitBegan, entry)?;
        } else if matches!(happening, Happening::VisitorWrote { .. }) {
            attention::wait(tx, conversation, Reason::WroteAgain, entry)?;
        }
    }
    match happening {
        Happening::HandedOff => episodes::reach(tx, id, Milestone::HandedOff, now)?,
        Happening::PersonReplied => episodes::note_reply(tx, id, entry.and_then(|entry| entry.member.as_ref()), now)?,
        Happening::FlowReplied => entry.map_or(Ok(()), |answer| episodes::note_answer(tx, id, answer))?,
        Happening::Resolved => episodes::reach(tx, id, Milestone::Resolved, now)?,
        _ => {}
    }
    if (before.responder == Responder::Flow) != (after.responder == Responder::Flow)
        || before.needs_person() != after.needs_person()
    {
        tx.publish(Topic::Visitor(conversation.reach.visitor.clone()), Notice::OutlookChanged);
    }
    Ok(())
}
