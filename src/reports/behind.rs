//! The conversations behind one of a report's numbers.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    episodes::{self, Episode, Outcome},
    ratings,
    selection::Selected,
    usage::{self, FAILED, SUMS, Spent, Sums},
    verdicts,
};
use crate::{
    conversations::inbox,
    db::Tx,
    error::{Error, Result},
    protocol::{Conversation, ConversationId, HandoffCause, List, Timestamp, limits},
};

const QUESTION_CHARS: usize = 200;

/// The newest come first, except for the two times, the calls and the spending: there it is the highest.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ReportFigure)]
pub enum Figure {
    #[default]
    Conversations,
    Resolved,
    HandedOff,
    TeamOnly,
    AiConfirmed,
    AiAssumed,
    AiUnhelpful,
    FlowOnly,
    Ongoing,
    Unreplied,
    FirstReply,
    Resolution,
    Ratings,
    AiRatings,
    TeamRatings,
    Calls,
    FailedCalls,
    Spending,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Narrowing {
    /// `conversations` by default.
    #[param(inline)]
    figure: Option<Figure>,
    /// Of the episode's beginning, with Monday as 0.
    #[param(maximum = 6)]
    weekday: Option<usize>,
    #[param(maximum = 23)]
    hour: Option<usize>,
    /// Of a handoff.
    cause: Option<HandoffCause>,
    /// Of a handoff, word for word.
    reason: Option<String>,
    /// Of a rating.
    helped: Option<bool>,
    /// Of a call.
    function: Option<String>,
    /// Of a call: `ai`, `flow` or `people`.
    #[param(inline)]
    by: Option<By>,
    /// Of a model request.
    purpose: Option<String>,
    /// Of a model request. Empty where it was not recorded.
    model: Option<String>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum By {
    Ai,
    Flow,
    People,
}

/// An episode, a rating, or a conversation's calls or model requests.
#[derive(Serialize, ToSchema)]
#[schema(as = ReportItem)]
pub struct Counted {
    pub conversation: Conversation,
    /// The beginning of what the visitor first wrote in the episode.
    #[schema(required)]
    question: Option<String>,
    #[serde(flatten)]
    detail: Detail,
}

/// Each figure gives the fields that it is about.
#[derive(Serialize, ToSchema)]
#[schema(as = ReportItemDetail)]
struct Detail {
    /// When the episode began, the rating was given, or the first call or request was made.
    at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    /// Of the handoff.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    helped: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spent: Option<Box<Spent>>,
}

impl Detail {
    fn at(at: Timestamp) -> Self {
        Self { at, seconds: None, reason: None, helped: None, comment: None, calls: None, spent: None }
    }
}

/// What the list is sorted by, from the highest down. The `seq` tells a conversation's episodes or ratings apart.
type Place = (i64, i64, ConversationId);
type Found = Vec<(Place, Detail)>;

pub(super) fn list(
    tx: &Tx,
    selected: &Selected,
    narrowing: &Narrowing,
    cursor: Option<String>,
    limit: usize,
) -> Result<List<Counted>> {
    let after = cursor.map(|cursor| parse_cursor(&cursor).ok_or_else(Error::bad_cursor)).transpose()?;
    let figure = narrowing.figure.unwrap_or_default();
    let mut found = match figure {
        Figure::Ratings | Figure::AiRatings | Figure::TeamRatings => rated(tx, selected, figure, narrowing)?,
        Figure::Calls | Figure::FailedCalls => calling(tx, selected, figure, narrowing)?,
        Figure::Spending => spending(tx, selected, narrowing)?,
        _ => begun(tx, selected, figure, narrowing)?,
    };
    found.retain(|(place, _)| after.as_ref().is_none_or(|after| place < after));
    found.sort_unstable_by(|(one, _), (other, _)| other.cmp(one));
    let List { items, next_cursor } = List::cut(found, limit, |((rank, seq, id), _)| format!("{rank}.{seq}.{id}"));
    let items = items.into_iter().map(|((_, seq, id), detail)| {
        Ok(Counted { conversation: inbox::get(tx, &id)?, question: question(tx, &id, seq)?, detail })
    });
    Ok(List { items: items.collect::<Result<_>>()?, next_cursor })
}

/// Of the episode that holds `seq`, or else of the first.
fn question(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<Option<String>> {
    let sql = "SELECT text FROM entries WHERE conversation_id = ?1 AND kind = 'message' AND author_kind = 'visitor'
               AND seq >= COALESCE((SELECT MAX(first_seq) FROM episodes WHERE conversation_id = ?1 AND first_seq <= ?2), 0)
               ORDER BY seq LIMIT 1";
    let text = tx.optional(sql, &[conversation, &seq], |row| row.get::<String>("text"))?;
    Ok(text.map(|text| limits::cut(&text, QUESTION_CHARS)))
}

fn parse_cursor(cursor: &str) -> Option<Place> {
    let mut parts = cursor.splitn(3, '.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?.into()))
}

fn begun(tx: &Tx, selected: &Selected, figure: Figure, narrowing: &Narrowing) -> Result<Found> {
    let mut found = Found::new();
    let verdicts = verdicts::read(tx, &selected.site, selected.period.from)?;
    episodes::each(tx, selected, &verdicts, |episode| {
        let (weekday, hour) = selected.period.hour_of(episode.began_at)?;
        let handoff = episode.handoff.as_ref();
        let is_wanted = counts_for(figure, &episode)
            && narrowing.weekday.is_none_or(|wanted| wanted == weekday)
            && narrowing.hour.is_none_or(|wanted| wanted == hour)
            && narrowing.cause.is_none_or(|wanted| handoff.is_some_and(|(cause, _)| *cause == wanted))
            && narrowing.reason.as_ref().is_none_or(|wanted| handoff.is_some_and(|(_, reason)| reason == wanted));
        if is_wanted {
            let ms = match figure {
                Figure::FirstReply => episode.first_reply_ms,
                Figure::Resolution => episode.resolution_ms,
                _ => None,
            };
            let (seconds, reason) = (ms.map(|ms| ms as f64 / 1000.0), episode.handoff.map(|(_, reason)| reason));
            let place = (ms.unwrap_or(episode.began_at.0), episode.first_seq, episode.conversation);
            found.push((place, Detail { seconds, reason, ..Detail::at(episode.began_at) }));
        }
        Ok(())
    })?;
    Ok(found)
}

fn counts_for(figure: Figure, episode: &Episode) -> bool {
    match figure {
        Figure::Resolved | Figure::Resolution => episode.resolution_ms.is_some(),
        Figure::FirstReply => episode.first_reply_ms.is_some(),
        Figure::Unreplied => episode.is_unreplied,
        Figure::HandedOff => episode.outcome == Outcome::HandedOff,
        Figure::TeamOnly => episode.outcome == Outcome::TeamOnly,
        Figure::AiConfirmed => episode.outcome == Outcome::AiConfirmed,
        Figure::AiAssumed => episode.outcome == Outcome::AiAssumed,
        Figure::AiUnhelpful => episode.outcome == Outcome::AiUnhelpful,
        Figure::FlowOnly => episode.outcome == Outcome::FlowOnly,
        Figure::Ongoing => episode.outcome == Outcome::Ongoing,
        _ => true,
    }
}

fn rated(tx: &Tx, selected: &Selected, figure: Figure, narrowing: &Narrowing) -> Result<Found> {
    let mut found = Found::new();
    ratings::each(tx, selected, false, |rating| {
        let is_of_figure = figure == Figure::Ratings || rating.is_about_ai == (figure == Figure::AiRatings);
        if is_of_figure && narrowing.helped.is_none_or(|helped| helped == rating.helped) {
            let detail = Detail { helped: Some(rating.helped), comment: rating.comment, ..Detail::at(rating.at) };
            found.push(((rating.at.0, rating.seq, rating.conversation), detail));
        }
    })?;
    Ok(found)
}

/// Calls and spending outlive their conversation.
const STILL_THERE: &str = "HAVING EXISTS (SELECT 1 FROM conversations WHERE id = t.conversation_id)";

fn calling(tx: &Tx, selected: &Selected, figure: Figure, narrowing: &Narrowing) -> Result<Found> {
    let ids = usage::call_ids(selected);
    let mut conditions = usage::call_conditions(selected, &ids);
    conditions.require_if_some("t.name = ?", &narrowing.function);
    if figure == Figure::FailedCalls {
        conditions.require(FAILED, &[]);
    }
    match narrowing.by {
        Some(By::Ai) => conditions.require("t.caller = 'ai'", &[]),
        Some(By::Flow) => conditions.require("t.caller = 'flow'", &[]),
        Some(By::People) => conditions.require("t.caller NOT IN ('ai', 'flow')", &[]),
        None => {}
    }
    let sql = format!(
        "SELECT t.conversation_id, COUNT(*) AS calls, MIN(t.created_at) AS first_at
         FROM calls t {} GROUP BY t.conversation_id {STILL_THERE}",
        conditions.sql()
    );
    tx.all(&sql, &conditions.params, |row| {
        let calls = row.get("calls")?;
        Ok(((calls, 0, row.get("conversation_id")?), Detail { calls: Some(calls), ..Detail::at(row.get("first_at")?) }))
    })
}

fn spending(tx: &Tx, selected: &Selected, narrowing: &Narrowing) -> Result<Found> {
    let mut conditions = usage::spending_conditions(selected, &selected.period.from, &selected.period.to);
    conditions.require_if_some("t.purpose = ?", &narrowing.purpose);
    conditions.require_if_some("COALESCE(t.model, '') = ?", &narrowing.model);
    let sql = format!(
        "SELECT t.conversation_id, MIN(t.at) AS first_at, {SUMS}
         FROM spending t {} GROUP BY t.conversation_id {STILL_THERE}",
        conditions.sql()
    );
    tx.all(&sql, &conditions.params, |row| {
        let sums = Sums::read(row)?;
        let detail = Detail { spent: Some(Box::new(sums.finish())), ..Detail::at(row.get("first_at")?) };
        Ok(((sums.tokens(), 0, row.get("conversation_id")?), detail))
    })
}
