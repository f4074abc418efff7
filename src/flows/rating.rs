//! Takes a visitor's rating, and hands off if they accept the person that "No" offers.

use super::{
    runs,
    voice::{Phrase, Texts, Voice},
};
use crate::{
    broker::{Notice, Topic},
    conversations::{
        Standing, answering,
        entries::{Content, NewEntry},
        episodes,
        ratings::voting::{self, Voted},
    },
    db::Tx,
    error::Result,
    protocol::{Author, AuthorKind, ConversationStatus, Entry, Event, HandoffCause, Rating, RatingId, Vote},
};

const REASON: &str = "The visitor said that the answer did not help, and asked for a person.";

/// For a door that has checked whose conversation it is. `pay` is told how many bytes will be stored, and may refuse.
pub fn rate(
    tx: &Tx,
    conversation: &Standing,
    id: &RatingId,
    vote: Vote,
    pay: impl FnOnce(u64) -> Result<()>,
) -> Result<Rating> {
    let Voted { rating, pass_on } = voting::record(tx, conversation, id, vote, pay)?;
    pass_on.map_or(Ok(()), |answer| hand_off(tx, conversation, answer)).map(|()| rating)
}

fn hand_off(tx: &Tx, Standing { id, site, status, .. }: &Standing, answer: Entry) -> Result<()> {
    let voice = Voice::of(tx, site, id, Texts { display_name: answer.author.name, ..Texts::default() })?;
    let record = |author, content| answering::record(tx, id, NewEntry::new(author, content));
    match status {
        ConversationStatus::Open => {}
        ConversationStatus::Snoozed => drop(record(Author::SYSTEM, Content::Event(Event::Woke))?),
        ConversationStatus::Resolved => drop(record(Author::VISITOR, Content::Event(Event::Reopened))?),
    }
    record(voice.author(AuthorKind::Flow), Content::text(voice.phrase(Phrase::Handoff)))?;
    episodes::note_handoff(tx, id, HandoffCause::Visitor, REASON)?;
    record(voice.author(AuthorKind::Flow), Content::Event(Event::HandedOff { reason: REASON.into() }))?;
    // A run that is answering a later message ends here.
    tx.publish(Topic::Turns, Notice::Turn(id.clone()));
    runs::stop_unfinished(tx, id)
}
