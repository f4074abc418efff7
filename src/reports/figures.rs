//! The numbers that a report gives for the whole period, and again for each day, member, channel, tag and priority.

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    episodes::{Episode, Outcome},
    ratings::Rating,
};

/// A conversation counts once for each episode, on the day that the episode began. `handed_off`, `team_only`, the three
/// `ai_` figures, `flow_only` and `ongoing` add up to `conversations`.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = ReportFigures)]
pub struct Figures {
    pub conversations: u64,
    pub resolved: u64,
    /// The flow, or the visitor after a bad answer, asked for a person.
    pub handed_off: u64,
    /// A person was needed or replied, without a handoff.
    pub team_only: u64,
    /// No person took part, and the visitor said that the AI had helped.
    pub ai_confirmed: u64,
    /// No person took part, and the visitor left after the AI's answer without rating it.
    pub ai_assumed: u64,
    /// No person took part, and the visitor said that the AI had not helped, or left after it did not know.
    pub ai_unhelpful: u64,
    /// Neither a person nor an AI agent took part.
    pub flow_only: u64,
    /// The flow has it, and answered less than 30 minutes ago.
    pub ongoing: u64,
    /// A person was needed, and none has replied.
    pub unreplied: u64,
    /// From when a person was first needed until one replied.
    pub first_reply_s: Spread,
    /// From the first message until it was resolved.
    pub resolution_s: Spread,
    /// By the day on which they were given.
    pub ratings: Ratings,
}

/// In seconds, as a spreadsheet's `PERCENTILE` gives them. Null where nothing was measured.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = ReportSpread)]
pub struct Spread {
    #[schema(required)]
    pub median: Option<f64>,
    #[schema(required)]
    pub p90: Option<f64>,
    /// How many were measured.
    pub count: usize,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = ReportRatings)]
pub struct Ratings {
    #[serde(flatten)]
    pub all: Votes,
    pub ai: Votes,
    pub team: Votes,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = ReportVotes)]
pub struct Votes {
    pub helped: u64,
    pub not_helped: u64,
}

/// Figures that are still being counted.
#[derive(Default)]
pub(super) struct Tally {
    figures: Figures,
    first_replies_ms: Vec<i64>,
    resolutions_ms: Vec<i64>,
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        let Votes { helped, not_helped } = self.figures.ratings.all;
        self.figures.conversations + helped + not_helped == 0
    }

    pub fn add_episode(&mut self, episode: &Episode) {
        let figures = &mut self.figures;
        figures.conversations += 1;
        figures.resolved += u64::from(episode.resolution_ms.is_some());
        figures.unreplied += u64::from(episode.is_unreplied);
        *match episode.outcome {
            Outcome::HandedOff => &mut figures.handed_off,
            Outcome::TeamOnly => &mut figures.team_only,
            Outcome::AiConfirmed => &mut figures.ai_confirmed,
            Outcome::AiUnhelpful => &mut figures.ai_unhelpful,
            Outcome::Ongoing => &mut figures.ongoing,
            Outcome::AiAssumed => &mut figures.ai_assumed,
            Outcome::FlowOnly => &mut figures.flow_only,
        } += 1;
        self.first_replies_ms.extend(episode.first_reply_ms);
        self.resolutions_ms.extend(episode.resolution_ms);
    }

    pub fn add_rating(&mut self, rating: &Rating) {
        let Ratings { all, ai, team } = &mut self.figures.ratings;
        for votes in [all, if rating.is_about_ai { ai } else { team }] {
            *(if rating.helped { &mut votes.helped } else { &mut votes.not_helped }) += 1;
        }
    }

    pub fn finish(self) -> Figures {
        let (first_reply_s, resolution_s) = (spread(self.first_replies_ms), spread(self.resolutions_ms));
        Figures { first_reply_s, resolution_s, ..self.figures }
    }
}

fn spread(mut times_ms: Vec<i64>) -> Spread {
    times_ms.sort_unstable();
    let percentile = |percent: usize| {
        let place = times_ms.len().checked_sub(1)? * percent;
        let (below, above) = (times_ms[place / 100], times_ms[place.div_ceil(100)]);
        Some((below + (above - below) * (place % 100) as i64 / 100) as f64 / 1000.0)
    };
    Spread { median: percentile(50), p90: percentile(90), count: times_ms.len() }
}
