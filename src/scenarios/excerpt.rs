//! The part of a real conversation that becomes a scenario.

use std::collections::BTreeSet;

use super::content::MESSAGES;
use crate::{
    db::Tx,
    error::{Error, Result},
    flows::runs,
    protocol::{AuthorKind, Call, Entry, EntryKind, Event, Member, Trace, TraceStep},
};

pub struct Excerpt<'a> {
    /// The whole episode. What a person's calls returned later in it may be what a better flow will need.
    episode: &'a [Entry],
    /// From the first message that is kept to the last answer that it got.
    pub entries: &'a [Entry],
    pub traces: Vec<Trace>,
}

fn is_from_visitor(entry: &Entry) -> bool {
    let has_text = entry.text.as_ref().is_some_and(|text| !text.trim().is_empty());
    entry.kind == EntryKind::Message && entry.author.kind == AuthorKind::Visitor && has_text
}

impl<'a> Excerpt<'a> {
    /// The episode that has the visitor's `message`, as far as the answer to that. Without one, their last episode.
    pub fn of(tx: &Tx, admin: &Member, thread: &'a [Entry], message: Option<i64>) -> Result<Self> {
        let is_meant = |entry: &Entry| is_from_visitor(entry) && message.is_none_or(|seq| entry.seq == seq);
        let mut episodes = thread.split_inclusive(|entry| matches!(entry.event, Some(Event::Resolved)));
        let episode = episodes.rfind(|episode| episode.iter().any(is_meant)).ok_or_else(|| match message {
            Some(_) => Error::not_found("message from the visitor among the conversation's latest entries"),
            None => Error::invalid("The visitor has written no text, so there is nothing to ask the flow."),
        })?;
        let mut places: Vec<_> = (0..episode.len()).filter(|place| is_from_visitor(&episode[*place])).collect();
        let next_after = |last: usize| (last + 1..episode.len()).find(|place| is_from_visitor(&episode[*place]));
        // The flow does not answer what is written after a handoff.
        let handoff = episode.iter().position(|entry| matches!(entry.event, Some(Event::HandedOff { .. })));
        let handoff = handoff.filter(|handoff| *handoff > places[0]).unwrap_or(episode.len());
        match message.and_then(|seq| episode.iter().position(|entry| entry.seq == seq)) {
            Some(meant) if meant > handoff => places = vec![meant],
            Some(meant) => {
                places.retain(|place| *place <= meant);
                places.drain(..places.len().saturating_sub(MESSAGES));
            }
            None => {
                places.retain(|place| *place < handoff);
                places.truncate(MESSAGES);
            }
        }
        let entries = &episode[places[0]..next_after(places[places.len() - 1]).unwrap_or(episode.len())];
        let of_entry = |entry: &'a Entry| entry.run.as_ref().or(entry.call.as_ref().and_then(|call| call.run.as_ref()));
        let ids: BTreeSet<_> = entries.iter().filter_map(of_entry).collect();
        let traces = ids.into_iter().map(|id| runs::trace(tx, admin, id)).collect::<Result<_>>()?;
        Ok(Self { episode, entries, traces })
    }

    pub fn messages(&self) -> impl Iterator<Item = &'a str> {
        self.entries.iter().filter(|entry| is_from_visitor(entry)).filter_map(|entry| entry.text.as_deref())
    }

    /// How many more the visitor wrote in the episode.
    pub fn messages_left_out(&self) -> usize {
        self.episode.iter().filter(|entry| is_from_visitor(entry)).count() - self.messages().count()
    }

    /// What the flow and its AI agents wrote.
    pub fn answers(&self) -> impl Iterator<Item = &'a str> {
        let is_answer = |entry: &&Entry| matches!(entry.author.kind, AuthorKind::Ai | AuthorKind::Flow);
        self.entries.iter().filter(is_answer).filter_map(|entry| entry.text.as_deref())
    }

    pub fn recorded_calls(&self) -> impl Iterator<Item = &'a Call> {
        self.episode.iter().filter_map(|entry| entry.call.as_ref())
    }

    pub fn steps(&self) -> impl Iterator<Item = &TraceStep> {
        self.traces.iter().flat_map(|trace| &trace.steps)
    }

    pub fn has_event(&self, is_wanted: impl Fn(&Event) -> bool) -> bool {
        self.entries.iter().filter_map(|entry| entry.event.as_ref()).any(is_wanted)
    }
}
