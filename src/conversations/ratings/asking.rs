//! When a visitor is asked.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::store;
use crate::{
    accounts::{sites, visitors},
    conversations::{
        answering,
        entries::{Content, NewEntry},
        episodes, mail,
        responder::Responder,
        standing::{Standing, standing},
    },
    db::Tx,
    error::Result,
    protocol::{ConversationId, Entry, MemberId, Rating, RatingAbout, RatingId, Timestamp},
};

/// After a question, the visitor writes this many messages before the next one, unless they pause.
const MESSAGES_APART: i64 = 3;
const PAUSE: Duration = Duration::from_mins(30);
const SHORT_QUESTION_CHARS: usize = 200;
/// Clearing out old conversations writes to nobody.
const REPLIED_WITHIN: Duration = Duration::from_hours(7 * 24);
const VISITORS_MESSAGES: &str =
    "FROM entries WHERE conversation_id = ?1 AND seq >= ?2 AND kind = 'message' AND author_kind = 'visitor'";

/// When a site's visitors are asked whether they were helped.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteRatings {
    pub after_ai_answers: bool,
    pub after_resolving: bool,
}

impl Default for SiteRatings {
    fn default() -> Self {
        Self { after_ai_answers: true, after_resolving: true }
    }
}

impl sites::Setting for SiteRatings {
    const NAME: &'static str = "ratings";

    fn check(&self) -> Result<()> {
        Ok(())
    }
}

struct Question {
    about: RatingAbout,
    episode_seq: i64,
    member: Option<MemberId>,
}

/// Adds the message that ends an AI agent's answer, with the question if that is due.
pub fn record_answer(tx: &Tx, id: &ConversationId, answer: NewEntry) -> Result<Entry> {
    let conversation = standing(tx, id)?;
    let asks_back = matches!(&answer.content, Content::Message { text, .. } if is_short_question(text));
    let question = if asks_back { None } else { about_ai(tx, &conversation)? };
    record(tx, &conversation, answer, question)
}

/// Adds a member's resolving, with the question if that is due.
pub fn record_resolving(tx: &Tx, id: &ConversationId, resolving: NewEntry) -> Result<Entry> {
    let conversation = standing(tx, id)?;
    record(tx, &conversation, resolving, about_team(tx, &conversation)?)
}

/// For a resolving that has been undone. An answer that was already given stays.
pub fn withdraw(tx: &Tx, id: &ConversationId) -> Result<()> {
    let sql =
        "DELETE FROM ratings WHERE conversation_id = ?1 AND episode_seq = ?2 AND about = 'team' AND helped IS NULL
               RETURNING seq";
    let seq = tx.optional(sql, &[id, &episodes::open_from(tx, id)?], |row| row.get("seq"))?;
    seq.map_or(Ok(()), |seq| store::show(tx, id, seq, None))
}

/// "Which order do you mean?" is not yet an answer.
fn is_short_question(text: &str) -> bool {
    text.trim_end().ends_with(['?', '？', '؟']) && text.chars().count() <= SHORT_QUESTION_CHARS
}

fn about_ai(tx: &Tx, conversation: &Standing) -> Result<Option<Question>> {
    let Standing { id, site, responder, .. } = conversation;
    if *responder != Responder::Flow || !sites::setting::<SiteRatings>(tx, site)?.after_ai_answers {
        return Ok(None);
    }
    let Some(episode_seq) = episode_to_ask_in(tx, conversation)? else { return Ok(None) };
    let sql = "SELECT seq, asked_at FROM ratings WHERE conversation_id = ?1 AND seq >= ?2 ORDER BY seq DESC LIMIT 1";
    let latest: Option<(i64, Timestamp)> =
        tx.optional(sql, &[id, &episode_seq], |row| Ok((row.get("seq")?, row.get("asked_at")?)))?;
    let (since, needed) = match latest {
        Some((seq, asked_at)) if Timestamp::now() < asked_at + PAUSE => (seq, MESSAGES_APART),
        Some((seq, _)) => (seq, 1),
        None => (episode_seq, 1),
    };
    let sql = format!("SELECT COUNT(*) AS written {VISITORS_MESSAGES}");
    let written: i64 = tx.one(&sql, &[id, &since], |row| row.get("written"))?;
    Ok((written >= needed).then_some(Question { about: RatingAbout::Ai, episode_seq, member: None }))
}

fn about_team(tx: &Tx, conversation: &Standing) -> Result<Option<Question>> {
    let Standing { id, site, .. } = conversation;
    let Some(episode_seq) = episode_to_ask_in(tx, conversation)? else { return Ok(None) };
    let is_rated = "SELECT 1 FROM ratings WHERE conversation_id = ?1 AND seq >= ?2 AND about = 'team'";
    if !sites::setting::<SiteRatings>(tx, site)?.after_resolving
        || tx.exists(is_rated, &[id, &episode_seq])?
        || !tx.exists(&format!("SELECT 1 {VISITORS_MESSAGES} LIMIT 1"), &[id, &episode_seq])?
        // A program would answer the question by mail, which reopens the conversation.
        || mail::program_wrote_last(tx, id)?
    {
        return Ok(None);
    }
    tx.optional(
        "SELECT member_id FROM entries WHERE conversation_id = ?1 AND seq >= ?2 AND created_at > ?3
         AND kind = 'message' AND author_kind IN ('member', 'api') ORDER BY seq DESC LIMIT 1",
        &[id, &episode_seq, &(Timestamp::now() - REPLIED_WITHIN)],
        |row| Ok(Question { about: RatingAbout::Team, episode_seq, member: row.get("member_id")? }),
    )
}

fn episode_to_ask_in(tx: &Tx, conversation: &Standing) -> Result<Option<i64>> {
    if conversation.is_test || conversation.superseded || visitors::get(tx, &conversation.reach.visitor)?.blocked {
        return Ok(None);
    }
    episodes::open_from(tx, &conversation.id)
}

fn record(tx: &Tx, conversation: &Standing, new: NewEntry, question: Option<Question>) -> Result<Entry> {
    let Some(Question { about, episode_seq, member }) = question else {
        return answering::record_in(tx, conversation, new);
    };
    let id = RatingId::generate();
    let rating = Rating { id: id.clone(), about, helped: None, has_comment: false, offers_person: false };
    let entry = answering::record_in(tx, conversation, NewEntry { rating: Some(rating), ..new })?;
    tx.execute(
        "INSERT INTO ratings (id, site_key, conversation_id, episode_seq, seq, about, run_id, member_id, asked_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
        &[
            &id,
            &conversation.site,
            &conversation.id,
            &episode_seq,
            &entry.seq,
            &about,
            &entry.run,
            &member,
            &entry.created_at,
        ],
    )?;
    Ok(entry)
}
