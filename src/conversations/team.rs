//! What members do in a conversation.

use super::{
    answering, attachments,
    attention::{self, Reason},
    copies, current,
    entries::{self, Content, NewEntry},
    inbox,
    ratings::asking,
    reply_address, saved_views,
    standing::{Standing, standing},
};
use crate::{
    accounts::Actor,
    broker::{Notice, Topic},
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Author, ConversationId, ConversationStatus, Entry, EntryKind, Event, Member},
};

pub fn join(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    if conversation.status == ConversationStatus::Resolved {
        return Err(Error::new(Kind::Conflict, "resolved", "This conversation is resolved. Reply to reopen it."));
    }
    join_or_reopen(tx, conversation, actor)
}

pub(super) fn join_or_reopen(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    let (id, member) = (&conversation.id, &actor.member.id);
    if !conversation.joined.contains(member) {
        tx.execute("INSERT INTO joins (conversation_id, member_id) VALUES (?1, ?2)", &[id, member])?;
        record(tx, id, actor, Event::Joined)?;
        // They took it themselves, even if it was once theirs in turn.
        let sql = "UPDATE conversations SET assignee_id = ?2, given_to = NULL WHERE id = ?1 AND assignee_id IS NULL";
        tx.execute(sql, &[id, member])?;
    }
    Ok(())
}

pub fn leave(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    let sql = "DELETE FROM joins WHERE conversation_id = ?1 AND member_id = ?2";
    if tx.count_changes(sql, &[&conversation.id, &actor.member.id])? > 0 {
        // An assignee who leaves passes it to someone who stays, if anyone does, and is not given it back during this wait.
        tx.execute(
            "UPDATE conversations SET assignee_id = (SELECT MIN(member_id) FROM joins WHERE conversation_id = ?1),
                 given_to = ?2, given_at = COALESCE(waiting_since, 0)
             WHERE id = ?1 AND assignee_id = ?2",
            &[&conversation.id, &actor.member.id],
        )?;
        record(tx, &conversation.id, actor, Event::Left)?;
    }
    Ok(())
}

/// Takes a member who was removed, or lost sites, out of the conversations and the saved views that they can no longer open.
pub fn leave_unreachable(tx: &Tx, member: &Member, removed: bool) -> Result<()> {
    if removed {
        attachments::discard_unsent(tx, &member.id.0)?;
    }
    saved_views::delete_unreachable(tx, member, removed)?;
    let joined = tx.all(
        "SELECT conversation_id AS id FROM joins WHERE member_id = ?1
         UNION SELECT id FROM conversations WHERE assignee_id = ?1 AND status IN ('open', 'snoozed') ORDER BY id",
        &[&member.id],
        |row| row.get::<ConversationId>("id"),
    )?;
    let actor = Actor { member: member.clone(), token: None };
    for id in joined {
        let conversation = standing(tx, &id)?;
        if removed || !member.has_site(&conversation.site) {
            leave(tx, &conversation, &actor)?;
            let sql = "UPDATE conversations SET assignee_id = NULL WHERE id = ?1 AND assignee_id = ?2";
            if tx.count_changes(sql, &[&id, &member.id])? > 0 && conversation.waiting_since.is_some() {
                attention::wait(tx, &conversation, Reason::WaitBegan, None)?;
            }
        }
    }
    Ok(())
}

/// Ends every join. The visitor may be asked whether they were helped.
pub fn resolve(tx: &Tx, conversation: &Standing, actor: &Actor) -> Result<()> {
    let event = NewEntry::by_member(actor, Content::Event(Event::Resolved));
    resolve_with(tx, conversation, || asking::record_resolving(tx, &conversation.id, event))
}

pub(super) fn resolve_as_system(tx: &Tx, conversation: &Standing) -> Result<()> {
    let event = NewEntry::new(Author::SYSTEM, Content::Event(Event::Resolved));
    resolve_with(tx, conversation, || answering::record(tx, &conversation.id, event))
}

fn resolve_with(tx: &Tx, conversation: &Standing, record: impl FnOnce() -> Result<Entry>) -> Result<()> {
    if conversation.status != ConversationStatus::Resolved {
        tx.execute("DELETE FROM joins WHERE conversation_id = ?1", &[&conversation.id])?;
        tx.publish(Topic::Turns, Notice::Turn(conversation.id.clone()));
        record()?;
    }
    Ok(())
}

/// A message reopens and joins the conversation. A note does neither.
pub fn write(
    tx: &Tx,
    mut conversation: Standing,
    actor: &Actor,
    content: Content,
    client_id: Option<String>,
) -> Result<Entry> {
    let author = actor.author();
    if let Some(client_id) = &client_id
        && let Some(earlier) = entries::find_sent(tx, &conversation.id, author.kind, client_id)?
    {
        let is_same = earlier.author.name == author.name
            && match &content {
                Content::Note(text) => earlier.kind == EntryKind::Note && earlier.text.as_ref() == Some(text),
                Content::Message { text, .. } => {
                    earlier.kind == EntryKind::Message && earlier.text.as_ref() == Some(text)
                }
                Content::Event(_) => false,
            };
        let message = "This key was already used for a different message in this conversation.";
        return if is_same { Ok(earlier) } else { Err(Error::new(Kind::Conflict, "idempotency_key_reused", message)) };
    }
    if matches!(content, Content::Message { .. }) {
        // Someone who has answered an old chat's mail gets the reply by mail.
        if conversation.superseded && !reply_address::wrote_last(tx, &conversation.id)? {
            return pass_on(tx, &conversation.id, actor, content, client_id);
        }
        if !conversation.joined.contains(&actor.member.id) {
            join_or_reopen(tx, &conversation, actor)?;
            conversation = standing(tx, &conversation.id)?;
        }
        reply_address::note_reply(tx, &conversation)?;
    }
    let entry = answering::record_in(tx, &conversation, NewEntry { client_id, ..NewEntry::by_member(actor, content) })?;
    inbox::mark_read(tx, &actor.member.id, &conversation.id, entry.seq)?;
    Ok(entry)
}

/// A reply in a conversation that was merged goes to the one that the visitor sees, and shows in both.
fn pass_on(tx: &Tx, from: &ConversationId, actor: &Actor, reply: Content, client_id: Option<String>) -> Result<Entry> {
    let Some(current) = current::in_place_of(tx, from)? else {
        let message = "The visitor has a newer conversation, and would not see this. Reply in that one.";
        return Err(Error::new(Kind::Conflict, "superseded", message));
    };
    let sent = write(tx, standing(tx, &current)?, actor, reply, None)?;
    let copy = copies::add(tx, from, &current, &sent, client_id.as_deref())?.entry;
    inbox::mark_read(tx, &actor.member.id, from, copy.seq).map(|()| copy)
}

fn record(tx: &Tx, conversation: &ConversationId, actor: &Actor, event: Event) -> Result<()> {
    tx.publish(Topic::Turns, Notice::Turn(conversation.clone()));
    answering::record(tx, conversation, NewEntry::by_member(actor, Content::Event(event))).map(drop)
}
