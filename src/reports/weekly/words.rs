//! The weekly mail's text. It has figures only, since erasing a visitor cannot reach a mailbox.

use jiff::civil::Date;
use url::form_urlencoded;

use crate::{
    deliveries::mail::{Letter, Link, Passage},
    protocol::Member,
    reports::{
        figures::{Spread, Votes},
        report::{Report, Totals},
    },
};

type Line = (&'static str, fn(&Totals) -> String);

const NOTHING: &str = "none";
const SECTIONS: &[(&str, &[Line])] = &[
    (
        "Conversations",
        &[
            ("All", |of| of.figures.conversations.to_string()),
            ("AI helped, confirmed", |of| of.figures.ai_confirmed.to_string()),
            ("AI helped, assumed", |of| of.figures.ai_assumed.to_string()),
            ("AI did not help", |of| of.figures.ai_unhelpful.to_string()),
            ("Handed off", |of| of.figures.handed_off.to_string()),
            ("Straight to the team", |of| of.figures.team_only.to_string()),
            ("No reply from a person", |of| of.figures.unreplied.to_string()),
        ],
    ),
    (
        "Median times",
        &[
            ("First reply", |of| median(&of.figures.first_reply_s)),
            ("Time to resolve", |of| median(&of.figures.resolution_s)),
        ],
    ),
    (
        "Ratings that said Yes",
        &[("Of the AI", |of| votes(&of.figures.ratings.ai)), ("Of the team", |of| votes(&of.figures.ratings.team))],
    ),
    (
        "Functions and models",
        &[
            ("Calls", |of| of.calls.to_string()),
            ("Failed calls", |of| of.failed_calls.to_string()),
            ("Tokens", |of| (of.spent.tokens.input + of.spent.tokens.output).to_string()),
            ("Cost", cost),
        ],
    ),
];

/// `page` is the address of the site's reports in the console.
pub fn letter(to: &Member, site: &str, (monday, sunday): (Date, Date), report: &Report, page: &str) -> Letter {
    let subject = format!("{site}: support from {} to {}", monday.strftime("%-d %B"), sunday.strftime("%-d %B %Y"));
    let line =
        |(name, value): &Line| format!("{name}: {} ({})", value(&report.period.totals), value(&report.previous.totals));
    let lead = format!("The week before is in brackets. Days are those of {}.", report.time_zone);
    let sections = SECTIONS.iter().map(|(heading, lines)| Passage {
        heading: Some((*heading).into()),
        text: Vec::from_iter(lines.iter().map(line)).join("\n"),
        url: None,
    });
    let passages = [Passage { heading: None, text: lead, url: None }].into_iter().chain(sections).collect();
    let query = [("from", monday.to_string()), ("to", sunday.to_string()), ("time_zone", report.time_zone.clone())];
    let url = format!("{page}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish());
    let small_print = "The report says how each number is counted. To stop these e-mails, press Mail weekly there.";
    Letter::to_member(to, subject, passages, Link { label: "Open the report".into(), url }, small_print)
}

fn median(spread: &Spread) -> String {
    match spread.median.map(|seconds| seconds.round() as u64) {
        None => NOTHING.into(),
        Some(seconds @ ..60) => format!("{seconds}s"),
        Some(seconds @ ..3_600) => format!("{}m {}s", seconds / 60, seconds % 60),
        Some(seconds @ ..86_400) => format!("{}h {}m", seconds / 3_600, seconds % 3_600 / 60),
        Some(seconds) => format!("{}d {}h", seconds / 86_400, seconds % 86_400 / 3_600),
    }
}

fn votes(Votes { helped, not_helped }: &Votes) -> String {
    match helped + not_helped {
        0 => NOTHING.into(),
        all => format!("{helped} of {all}"),
    }
}

fn cost(totals: &Totals) -> String {
    match totals.spent.cost {
        None if totals.spent.model_requests == 0 => NOTHING.into(),
        None => "unknown".into(),
        Some(cost) if cost > 0.0 && cost < 0.01 => "under 0.01".into(),
        Some(cost) => format!("{cost:.2}"),
    }
}
