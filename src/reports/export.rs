//! A report's tables as CSV files.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    figures::Figures,
    report::{Report, Stretch},
    usage::Spent,
};
use crate::{
    calls::export::{as_text, csv_file},
    error::Result,
    protocol::wire_name,
};

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ReportTable)]
pub enum Table {
    #[default]
    Days,
    /// A row for the period, and one for the period before.
    Totals,
    Hours,
    Members,
    Channels,
    Tags,
    Priorities,
    Handoffs,
    Functions,
    Spending,
}

type Columns<T> = &'static [(&'static str, fn(&T) -> String)];

const FIGURES: Columns<Figures> = &[
    ("conversations", |of| of.conversations.to_string()),
    ("resolved", |of| of.resolved.to_string()),
    ("handed_off", |of| of.handed_off.to_string()),
    ("team_only", |of| of.team_only.to_string()),
    ("ai_confirmed", |of| of.ai_confirmed.to_string()),
    ("ai_assumed", |of| of.ai_assumed.to_string()),
    ("ai_unhelpful", |of| of.ai_unhelpful.to_string()),
    ("flow_only", |of| of.flow_only.to_string()),
    ("ongoing", |of| of.ongoing.to_string()),
    ("unreplied", |of| of.unreplied.to_string()),
    ("first_reply_median_s", |of| or_blank(of.first_reply_s.median)),
    ("first_reply_p90_s", |of| or_blank(of.first_reply_s.p90)),
    ("resolution_median_s", |of| or_blank(of.resolution_s.median)),
    ("resolution_p90_s", |of| or_blank(of.resolution_s.p90)),
    ("ai_rated_helped", |of| of.ratings.ai.helped.to_string()),
    ("ai_rated_not_helped", |of| of.ratings.ai.not_helped.to_string()),
    ("team_rated_helped", |of| of.ratings.team.helped.to_string()),
    ("team_rated_not_helped", |of| of.ratings.team.not_helped.to_string()),
];

const SPENT: Columns<Spent> = &[
    ("model_requests", |of| of.model_requests.to_string()),
    ("input_tokens", |of| of.tokens.input.to_string()),
    ("output_tokens", |of| of.tokens.output.to_string()),
    ("cost", |of| if of.unpriced_requests > 0 { "unknown".into() } else { or_blank(of.cost) }),
    ("known_cost", |of| or_blank(of.known_cost)),
    ("unpriced_requests", |of| of.unpriced_requests.to_string()),
];

impl Report {
    pub fn csv(&self, table: Table) -> Result<Vec<u8>> {
        let (figures, spent) = (names(FIGURES), names(SPENT));
        let (header, rows): (Vec<&str>, Vec<Vec<String>>) = match table {
            Table::Days => {
                let days = self.period.days.iter();
                let rows = days.map(|day| {
                    [vec![day.date.clone()], cells(FIGURES, &day.figures), cells(SPENT, &day.spent)].concat()
                });
                ([vec!["date"], figures, spent].concat(), rows.collect())
            }
            Table::Totals => (
                [vec!["first_day", "last_day"], figures, spent, vec!["calls", "failed_calls"]].concat(),
                vec![totals(&self.period), totals(&self.previous)],
            ),
            Table::Hours => {
                let rows = WEEKDAYS.into_iter().zip(self.hours).flat_map(|(weekday, hours)| {
                    let hours = hours.into_iter().enumerate();
                    hours.map(move |(hour, count)| vec![weekday.to_owned(), hour.to_string(), count.to_string()])
                });
                (vec!["weekday", "hour", "conversations"], rows.collect())
            }
            Table::Members => {
                let rows = self.members.iter().map(|of| {
                    [vec![as_text(&of.member.name), as_text(&of.member.email)], cells(FIGURES, &of.figures)].concat()
                });
                ([vec!["name", "email"], figures].concat(), rows.collect())
            }
            Table::Channels => {
                let channels = self.channels.iter();
                let rows =
                    channels.map(|of| [vec![wire_name(&of.channel).into()], cells(FIGURES, &of.figures)].concat());
                ([vec!["channel"], figures].concat(), rows.collect())
            }
            Table::Tags => {
                let rows = self.tags.iter().map(|of| [vec![as_text(&of.tag)], cells(FIGURES, &of.figures)].concat());
                ([vec!["tag"], figures].concat(), rows.collect())
            }
            Table::Priorities => {
                let priorities = self.priorities.iter();
                let rows =
                    priorities.map(|of| [vec![wire_name(&of.priority).into()], cells(FIGURES, &of.figures)].concat());
                ([vec!["priority"], figures].concat(), rows.collect())
            }
            Table::Handoffs => {
                let rows = self.handoffs.iter().flat_map(|of| {
                    let others = of.conversations - of.reasons.iter().map(|reason| reason.conversations).sum::<u64>();
                    let reasons = of.reasons.iter().map(|reason| (as_text(&reason.text), reason.conversations));
                    let reasons = reasons.chain((others > 0).then(|| ("Other reasons".to_owned(), others)));
                    reasons.map(|(text, count)| vec![wire_name(&of.cause).to_owned(), text, count.to_string()])
                });
                (vec!["cause", "reason", "conversations"], rows.collect())
            }
            Table::Functions => {
                let rows = self.functions.iter().map(|of| {
                    let counts = [of.calls, of.failed, of.by_ai, of.by_flow, of.by_people].map(|n| n.to_string());
                    [as_text(&of.name)].into_iter().chain(counts).collect()
                });
                (vec!["function", "calls", "failed", "by_ai", "by_flow", "by_people"], rows.collect())
            }
            Table::Spending => {
                let rows = self.spending.iter().map(|of| {
                    let model = as_text(of.model.as_deref().unwrap_or_default());
                    [vec![of.purpose.clone(), model], cells(SPENT, &of.spent)].concat()
                });
                ([vec!["purpose", "model"], spent].concat(), rows.collect())
            }
        };
        csv_file(Some(header), rows)
    }

    pub fn file_name(&self, table: Table) -> String {
        let [first, last] = first_and_last_day(&self.period);
        format!("pagehand-{}-{first}-to-{last}.csv", wire_name(&table))
    }
}

fn first_and_last_day(period: &Stretch) -> [String; 2] {
    [period.days.first(), period.days.last()].map(|day| day.map(|day| day.date.clone()).unwrap_or_default())
}

fn totals(period: &Stretch) -> Vec<String> {
    let totals = &period.totals;
    let calls = vec![totals.calls.to_string(), totals.failed_calls.to_string()];
    [first_and_last_day(period).into(), cells(FIGURES, &totals.figures), cells(SPENT, &totals.spent), calls].concat()
}

fn names<T>(columns: Columns<T>) -> Vec<&'static str> {
    columns.iter().map(|(name, _)| *name).collect()
}

fn cells<T>(columns: Columns<T>, of: &T) -> Vec<String> {
    columns.iter().map(|(_, cell)| cell(of)).collect()
}

fn or_blank(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}
