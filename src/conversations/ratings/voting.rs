//! A visitor's answer. It neither reopens a conversation nor makes it wait for anyone.

use super::store::{self, Asked};
use crate::{
    accounts::visitors,
    broker::{Notice, Topic},
    conversations::{
        answering,
        entries::{Content, NewEntry},
        responder::{FlowMeanwhile, Responder},
        standing::Standing,
    },
    db::Tx,
    error::{Error, Result},
    protocol::{Author, Entry, Event, Rating, RatingAbout, RatingId, Timestamp, Vote, limits},
    shares::stored_bytes,
};

pub struct Voted {
    pub rating: Rating,
    /// The AI agent's answer, if a person is now to take over from it.
    pub pass_on: Option<Entry>,
}

/// `pay` is told how many bytes a change will store, and may refuse them.
pub fn record(
    tx: &Tx,
    conversation: &Standing,
    id: &RatingId,
    Vote { helped, comment, wants_person }: Vote,
    pay: impl FnOnce(u64) -> Result<()>,
) -> Result<Voted> {
    visitors::require_unblocked(tx, &conversation.reach.visitor)?;
    let Asked { rating: before, entry, comment: earlier } = store::get(tx, &conversation.id, id)?;
    let comment = comment.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).or(earlier.clone());
    if comment.as_ref().is_some_and(|text| text.chars().count() > limits::COMMENT_CHARS) {
        return Err(Error::too_large(format!("A comment may have at most {} characters.", limits::COMMENT_CHARS)));
    }
    let ai_failed = before.about == RatingAbout::Ai && !helped;
    if wants_person && !ai_failed {
        return Err(Error::invalid("`wants_person` goes only with an AI agent's answer that did not help."));
    }
    let lacks_person = ai_failed
        && !conversation.superseded
        && matches!(conversation.responder, Responder::Flow | Responder::Nobody(FlowMeanwhile::MayResume));

    if before.helped != Some(helped) || comment != earlier {
        pay(stored_bytes(comment.as_deref().unwrap_or_default()))?;
        tx.execute(
            "UPDATE ratings SET helped = ?2, comment = ?3, rated_at = COALESCE(rated_at, ?4) WHERE id = ?1",
            &[id, &helped, &comment, &Timestamp::now()],
        )?;
        let event = Event::Rated {
            rating: id.clone(),
            entry: entry.seq,
            about: before.about,
            helped,
            comment: comment.clone(),
        };
        answering::record(tx, &conversation.id, NewEntry::new(Author::VISITOR, Content::Event(event)))?;
        // The flow's cursor has to pass each of the visitor's entries.
        tx.publish(Topic::Turns, Notice::Turn(conversation.id.clone()));
    }
    let offers_person = lacks_person && !wants_person;
    let rating = Rating { helped: Some(helped), has_comment: comment.is_some(), offers_person, ..before.clone() };
    if rating != before {
        store::show(tx, &conversation.id, entry.seq, Some(&rating))?;
    }
    Ok(Voted { rating, pass_on: (lacks_person && wants_person).then_some(entry) })
}
