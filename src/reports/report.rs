//! Counts a period, and the one before it.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    episodes,
    figures::{Figures, Tally},
    ratings,
    selection::Selected,
    usage::{self, Function, Spent, Sums, Use},
    verdicts::{self, Verdicts},
};
use crate::{
    accounts::members,
    conversations::tags,
    db::Tx,
    error::Result,
    protocol::{Channel, HandoffCause, MemberId, MemberSummary, Priority, Timestamp, wire_name},
};

const MOST_REASONS: usize = 5;
const MOST_FUNCTIONS: usize = 200;

#[derive(Serialize, ToSchema)]
pub struct Report {
    pub time_zone: String,
    #[serde(flatten)]
    pub period: Stretch,
    /// As many days, or as long a time, just before.
    pub previous: Stretch,
    /// How many conversations began in each hour of the clock: 7 rows from Monday on, of 24 hours each.
    #[schema(value_type = Vec<Vec<u64>>)]
    pub hours: [[u64; 24]; 7],
    /// The busiest first, as in the lists below. A conversation counts for the member who replied first.
    pub members: Vec<OfMember>,
    pub channels: Vec<OfChannel>,
    /// A conversation counts for each tag that it has now.
    pub tags: Vec<OfTag>,
    /// The highest first. A conversation counts for the one that it has now.
    pub priorities: Vec<OfPriority>,
    pub handoffs: Vec<Handoffs>,
    /// At most 200.
    pub functions: Vec<Function>,
    pub spending: Vec<Spending>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportPeriod)]
pub struct Stretch {
    pub from: Timestamp,
    /// The first moment after it.
    pub to: Timestamp,
    pub totals: Totals,
    pub days: Vec<OfDay>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportTotals)]
pub struct Totals {
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    pub spent: Spent,
    pub calls: i64,
    pub failed_calls: i64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportDay)]
pub struct OfDay {
    #[schema(format = Date)]
    pub date: String,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    pub spent: Spent,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportMember)]
pub struct OfMember {
    pub member: MemberSummary,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportChannel)]
pub struct OfChannel {
    pub channel: Channel,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportTag)]
pub struct OfTag {
    /// Its name.
    pub tag: String,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportPriority)]
pub struct OfPriority {
    pub priority: Priority,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportHandoffs)]
pub struct Handoffs {
    pub cause: HandoffCause,
    pub conversations: u64,
    /// The five most frequent, word for word.
    pub reasons: Vec<Reason>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportReason)]
pub struct Reason {
    pub text: String,
    pub conversations: u64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportSpending)]
pub struct Spending {
    /// `answer`, `suggestion` or `article`.
    pub purpose: String,
    /// Null where it was not recorded.
    #[schema(required)]
    pub model: Option<String>,
    #[serde(flatten)]
    pub spent: Spent,
}

/// A period in every way but by day.
#[derive(Default)]
struct Parts {
    hours: [[u64; 24]; 7],
    members: BTreeMap<MemberId, Tally>,
    channels: BTreeMap<&'static str, (Channel, Tally)>,
    /// By id, for each of the site's tags.
    tags: HashMap<Arc<str>, Tally>,
    priorities: BTreeMap<Priority, Tally>,
    handoffs: BTreeMap<HandoffCause, BTreeMap<String, u64>>,
    functions: Vec<Function>,
    spending: BTreeMap<Use, Sums>,
}

impl Parts {
    fn tallies(&mut self, channel: Channel, member: Option<&MemberId>) -> impl Iterator<Item = &mut Tally> {
        let (_, of_channel) = self.channels.entry(wire_name(&channel)).or_insert_with(|| (channel, Tally::default()));
        let of_member = member.map(|id| self.members.entry(id.clone()).or_default());
        of_member.into_iter().chain([of_channel])
    }

    fn add_by_triage(&mut self, priority: Priority, tag_ids: Option<&str>, add: impl Fn(&mut Tally)) {
        add(self.priorities.entry(priority).or_default());
        for id in tag_ids.into_iter().flat_map(|ids| ids.split(' ')) {
            if let Some(tally) = self.tags.get_mut(id) {
                add(tally);
            }
        }
    }

    /// Returns their sum.
    fn add_spending(&mut self, uses: Vec<(Use, Sums)>) -> Sums {
        let mut sum = Sums::default();
        for (used, sums) in uses {
            *self.spending.entry(used).or_default() += sums;
            sum += sums;
        }
        sum
    }
}

pub(super) fn count(tx: &Tx, selected: &Selected) -> Result<Report> {
    let before = Selected { period: selected.period.before()?, ..selected.clone() };
    let (verdicts, mut parts) = (verdicts::read(tx, &selected.site, before.period.from)?, Parts::default());
    let tags = tags::of_site(tx, &selected.site)?;
    parts.tags.extend(tags.iter().map(|tag| (tag.id.0.clone(), Tally::default())));
    let period = count_period(tx, selected, &verdicts, Some(&mut parts))?;
    let previous = count_period(tx, &before, &verdicts, None)?;
    let members = members::list(tx)?.into_iter().chain(members::list_removed(tx)?).filter_map(|member| {
        let figures = parts.members.remove(&member.id)?.finish();
        Some(OfMember { member: MemberSummary { id: member.id, name: member.name, email: member.email }, figures })
    });
    let members = most_first(members, |one| one.figures.conversations);
    let channels = parts.channels.into_values().map(|(channel, tally)| OfChannel { channel, figures: tally.finish() });
    let tags = tags.into_iter().filter_map(|tag| {
        let tally = parts.tags.remove(&tag.id.0).filter(|tally| !tally.is_empty())?;
        Some(OfTag { tag: tag.name, figures: tally.finish() })
    });
    let priorities = parts.priorities.into_iter().rev();
    let spending = most_first(parts.spending.into_iter(), |(_, sums)| sums.tokens()).into_iter();
    parts.functions.truncate(MOST_FUNCTIONS);
    Ok(Report {
        time_zone: selected.period.zone.iana_name().unwrap_or("UTC").to_owned(),
        period,
        previous,
        hours: parts.hours,
        members,
        channels: most_first(channels, |one| one.figures.conversations),
        tags: most_first(tags, |one| one.figures.conversations),
        priorities: priorities.map(|(priority, tally)| OfPriority { priority, figures: tally.finish() }).collect(),
        handoffs: most_first(parts.handoffs.into_iter().map(handoffs), |one| one.conversations),
        functions: parts.functions,
        spending: spending.map(|((purpose, model), sums)| Spending { purpose, model, spent: sums.finish() }).collect(),
    })
}

/// Without `parts`, the database groups nothing, and is twice as quick.
fn count_period(tx: &Tx, selected: &Selected, verdicts: &Verdicts, mut parts: Option<&mut Parts>) -> Result<Stretch> {
    let (period, mut total) = (&selected.period, Tally::default());
    let mut tallies: Vec<_> = period.days.iter().map(|_| Tally::default()).collect();
    episodes::each(tx, selected, verdicts, |episode| {
        total.add_episode(&episode);
        tallies[period.day_of(episode.began_at)].add_episode(&episode);
        let Some(parts) = &mut parts else { return Ok(()) };
        parts.tallies(episode.channel, episode.member.as_ref()).for_each(|tally| tally.add_episode(&episode));
        parts.add_by_triage(episode.priority, episode.tag_ids.as_deref(), |tally| tally.add_episode(&episode));
        let (weekday, hour) = period.hour_of(episode.began_at)?;
        parts.hours[weekday][hour] += 1;
        if let Some((cause, reason)) = episode.handoff {
            *parts.handoffs.entry(cause).or_default().entry(reason).or_default() += 1;
        }
        Ok(())
    })?;
    let with_tags = parts.as_ref().is_some_and(|parts| !parts.tags.is_empty());
    ratings::each(tx, selected, with_tags, |rating| {
        total.add_rating(&rating);
        tallies[period.day_of(rating.at)].add_rating(&rating);
        if let Some(parts) = &mut parts {
            parts.tallies(rating.channel, rating.member.as_ref()).for_each(|tally| tally.add_rating(&rating));
            parts.add_by_triage(rating.priority, rating.tag_ids.as_deref(), |tally| tally.add_rating(&rating));
        }
    })?;

    let (mut days, mut spent) = (Vec::new(), Sums::default());
    for (day, tally) in period.days.iter().zip(tallies) {
        let of_day = match &mut parts {
            Some(parts) => parts.add_spending(usage::spending_by_use(tx, selected, day)?),
            None => usage::spending(tx, selected, day)?,
        };
        spent += of_day;
        days.push(OfDay { date: day.date.to_string(), figures: tally.finish(), spent: of_day.finish() });
    }
    let (calls, failed_calls) = match parts {
        Some(parts) => {
            parts.functions = usage::functions(tx, selected)?;
            parts.functions.iter().fold((0, 0), |(calls, failed), one| (calls + one.calls, failed + one.failed))
        }
        None => usage::calls(tx, selected)?,
    };
    let totals = Totals { figures: total.finish(), spent: spent.finish(), calls, failed_calls };
    Ok(Stretch { from: period.from, to: period.to, totals, days })
}

fn handoffs((cause, reasons): (HandoffCause, BTreeMap<String, u64>)) -> Handoffs {
    let conversations = reasons.values().sum();
    let reasons = reasons.into_iter().map(|(text, conversations)| Reason { text, conversations });
    let mut reasons = most_first(reasons, |reason| reason.conversations);
    reasons.truncate(MOST_REASONS);
    Handoffs { cause, conversations, reasons }
}

fn most_first<T, N: Ord>(items: impl Iterator<Item = T>, amount: impl Fn(&T) -> N) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_by_key(|item| Reverse(amount(item)));
    items
}
