//! Makes one conversation of two, when signing in shows that both are one visitor's.

use super::{
    answering, copies,
    current::Current,
    entries::{self, After, Content, NewEntry},
    episodes,
    indexing::index_names,
    reply_address,
    standing::standing,
    tagging, team,
};
use crate::{
    accounts::{Actor, members},
    broker::{Notice, Topic},
    db::{Json, Tx},
    error::Result,
    protocol::{Author, AuthorKind, ConversationId, EntryKind, Event, VisitorId, limits},
};

/// Of a longer conversation, only the end is copied, so that signing in stays one small write.
const MOST_REVISIONS: i64 = 200;

/// `into` gets what was said in `from`, its members and its wait for an answer. `from` is resolved.
pub(super) fn merge(tx: &Tx, from: &Current, into: &Current) -> Result<()> {
    let source = standing(tx, &from.id)?;
    let is_written = from.is_written(tx)?;
    copy_entries(tx, from, into, is_written)?;
    if is_written {
        answering::inherit_wait(tx, &into.id, &source)?;
        note(tx, &into.id, format!("The visitor signed in. What was said before that is copied from {}.", from.id))?;
        let others = into.browsers.iter().filter(|browser| !from.browsers.contains(browser));
        let browsers: Vec<&VisitorId> = from.browsers.iter().chain(others).take(limits::PAGES_PER_VISITOR).collect();
        tx.execute(
            "UPDATE conversations SET browsers = ?2, calls_allowed_until = ?3,
                 preview = (SELECT preview FROM conversations WHERE id = ?4)
             WHERE id = ?1",
            &[
                &into.id,
                &Json(browsers),
                &source.calls_allowed_until.max(standing(tx, &into.id)?.calls_allowed_until),
                &from.id,
            ],
        )?;
    }
    for member in &source.joined {
        let actor = Actor { member: members::get(tx, member)?, token: None };
        team::join_or_reopen(tx, &standing(tx, &into.id)?, &actor)?;
    }
    tagging::inherit(tx, &standing(tx, &into.id)?, &from.id)?;
    episodes::fold(tx, &from.id, &into.id)?;
    reply_address::hand_over(tx, &from.id, &into.id)?;
    [from, into].iter().try_for_each(|either| index_names(tx, &either.id, &source.reach.visitor))?;

    tx.execute("UPDATE conversations SET merged = 1 WHERE id = ?1", &[&from.id])?;
    note(tx, &from.id, format!("The visitor signed in, and goes on in {}. A reply here is sent there.", into.id))?;
    team::resolve_as_system(tx, &standing(tx, &from.id)?)?;
    tx.publish(Topic::Turns, Notice::Turn(into.id.clone()));
    tx.publish(Topic::Visitor(source.reach.visitor), Notice::OutlookChanged);
    Ok(())
}

/// Without `is_written`, its messages are only a flow's greeting, and are left out.
fn copy_entries(tx: &Tx, from: &Current, into: &Current, is_written: bool) -> Result<()> {
    let (start, mut all_are_read) = ((from.revision - MOST_REVISIONS).max(0), !into.has_unread(tx)?);
    for stored in entries::list(tx, &from.id, After::Seq(start), MOST_REVISIONS as usize)? {
        let entry = &stored.entry;
        let is_wanted = match entry.kind {
            EntryKind::Message => is_written,
            EntryKind::Note => true,
            EntryKind::Event | EntryKind::Call => matches!(entry.event, Some(Event::Page { .. })),
        };
        // A page that missed the answer to a message sends it again, also after signing in.
        let client_id = entry.client_id.as_deref().filter(|_| entry.author.kind == AuthorKind::Visitor);
        let sent_again = client_id.map(|id| entries::find_sent(tx, &into.id, AuthorKind::Visitor, id));
        if !is_wanted || sent_again.transpose()?.flatten().is_some() {
            continue;
        }
        let copy = copies::add(tx, &into.id, &from.id, entry, client_id)?;
        if let Some((seq, copy_seq)) = stored.visitor_seq.zip(copy.visitor_seq) {
            all_are_read &= seq <= from.read_seq || entry.author.kind == AuthorKind::Visitor;
            if all_are_read {
                tx.execute("UPDATE conversations SET visitor_read_seq = ?2 WHERE id = ?1", &[&into.id, &copy_seq])?;
            }
        }
    }
    tx.execute("UPDATE attachments SET conversation_id = ?2 WHERE conversation_id = ?1", &[&from.id, &into.id])
}

fn note(tx: &Tx, conversation: &ConversationId, text: String) -> Result<()> {
    answering::record(tx, conversation, NewEntry::new(Author::SYSTEM, Content::Note(text))).map(drop)
}
