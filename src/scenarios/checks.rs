//! Holds what a flow did against what was expected of it. No model has a part in this.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::Value;

use super::results::ScenarioCheck;
use crate::{
    flows::{Happening, Rehearsed, SEARCH_TOOL, has_all},
    protocol::{Call, CallError, CallErrorCode, CallStatus, Expectations, ExpectedCall, TraceStep, limits::cut},
};

const QUOTE_CHARS: usize = 300;

/// A failed run comes first, since it explains the rest.
pub fn all(expect: &Expectations, rehearsed: &Rehearsed) -> Vec<ScenarioCheck> {
    let (calls, replies) = (calls_of(rehearsed), replies_of(rehearsed));
    let errors = rehearsed.traces.iter().filter_map(|trace| trace.run.error.as_ref());
    let mut checks: Vec<_> =
        errors.map(|error| check(false, "The flow does not fail.", format!("It failed. {error}"))).collect();
    checks.extend(expected_calls(&expect.calls, &calls));
    checks.extend(expect.never.iter().map(|name| never(name, &calls)));
    checks.extend(expect.contains.iter().map(|text| says(text, true, &replies)));
    checks.extend(expect.excludes.iter().map(|text| says(text, false, &replies)));
    checks.extend(expect.articles.iter().map(|title| finds(title, rehearsed)));
    checks.extend(expect.handoff.map(|wanted| hands_off(wanted, rehearsed)));
    checks
}

fn check(passed: bool, expected: impl Into<String>, happened: impl Into<String>) -> ScenarioCheck {
    ScenarioCheck { passed, expected: expected.into(), happened: happened.into(), model_judged: false }
}

struct Made {
    name: String,
    arguments: Value,
    /// Why it never got as far as the function, or as the visitor's declining.
    refusal: Option<String>,
}

impl Made {
    fn from_call(call: &Call) -> Self {
        let is_refused =
            |error: &&CallError| call.status == CallStatus::Refused && error.code != CallErrorCode::Declined;
        let refusal = call.error.as_ref().filter(is_refused).map(|error| error.message.clone());
        Self { name: call.name.clone(), arguments: Value::clone(&call.arguments), refusal }
    }

    fn in_words(&self) -> String {
        let call = shown(&self.name, &self.arguments);
        self.refusal
            .as_ref()
            .map_or_else(|| format!("It called {call}."), |why| format!("It tried {call}, which was refused: {why}"))
    }
}

fn shown(name: &str, arguments: &Value) -> String {
    match arguments.as_object().is_none_or(|arguments| arguments.is_empty()) {
        true => format!("`{name}`"),
        false => format!("`{name}` with `{}`", cut(&arguments.to_string(), QUOTE_CHARS)),
    }
}

/// To the model, a search of the articles is a call like any other.
fn calls_of(rehearsed: &Rehearsed) -> Vec<Made> {
    let calls = rehearsed.thread.iter().filter_map(|happening| match happening {
        Happening::Call { full, .. } => Some(Made::from_call(full)),
        _ => None,
    });
    let requests = steps_of(rehearsed).flat_map(|step| &step.model_requests);
    let searches =
        requests.flat_map(|one| one.called.iter().filter(|name| *name == SEARCH_TOOL && one.offered.contains(name)));
    calls.chain(searches.map(|name| Made { name: name.clone(), arguments: Value::Null, refusal: None })).collect()
}

fn steps_of(rehearsed: &Rehearsed) -> impl Iterator<Item = &TraceStep> {
    rehearsed.traces.iter().flat_map(|trace| &trace.steps)
}

/// With their buttons. A greeting answers nothing, so it is left out.
fn replies_of(rehearsed: &Rehearsed) -> Vec<String> {
    let answered = rehearsed.thread.iter().skip_while(|happening| !matches!(happening, Happening::Visitor(_)));
    let replies = answered.filter_map(|happening| match happening {
        Happening::Reply { text, buttons } => Some([std::slice::from_ref(text), buttons].concat().join("\n\n")),
        _ => None,
    });
    replies.collect()
}

fn expected_calls(expected: &[ExpectedCall], calls: &[Made]) -> Vec<ScenarioCheck> {
    let fits = |wanted: &ExpectedCall, call: &Made| {
        call.name == wanted.name && call.refusal.is_none() && has_all(&call.arguments, &wanted.arguments)
    };
    let fitting = expected.iter().map(|wanted| (0..calls.len()).filter(|call| fits(wanted, &calls[*call])).collect());
    let (fitting, mut owners) = (Vec::from_iter(fitting), vec![None; calls.len()]);
    for wanted in 0..expected.len() {
        assign(wanted, &fitting, &mut owners, &mut vec![false; calls.len()]);
    }
    let judge = |(place, wanted): (usize, &ExpectedCall)| {
        let own = owners.iter().position(|owner| *owner == Some(place));
        let namesakes: Vec<_> = calls.iter().filter(|call| call.name == wanted.name).map(Made::in_words).collect();
        let happened = match own {
            Some(call) => calls[call].in_words(),
            None if calls.is_empty() => "It called nothing.".into(),
            None if namesakes.is_empty() => {
                format!("It called only {}.", listed(calls.iter().map(|call| &call.name), '`'))
            }
            None if fitting[place].is_empty() => cut(&namesakes.join(" "), 3 * QUOTE_CHARS),
            None => "It made fewer such calls than are expected.".into(),
        };
        check(own.is_some(), format!("It calls {}.", shown(&wanted.name, &wanted.arguments.clone().into())), happened)
    };
    expected.iter().enumerate().map(judge).collect()
}

/// Finds the expectation a call of its own, if need be by moving an earlier expectation to another call that fits it.
fn assign(wanted: usize, fitting: &[Vec<usize>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    for &call in &fitting[wanted] {
        if !std::mem::replace(&mut tried[call], true)
            && owners[call].is_none_or(|owner| assign(owner, fitting, owners, tried))
        {
            owners[call] = Some(wanted);
            return true;
        }
    }
    false
}

fn never(name: &str, calls: &[Made]) -> ScenarioCheck {
    let made = calls.iter().find(|call| call.name == name);
    check(made.is_none(), format!("It never calls `{name}`."), made.map_or("It did not.".into(), Made::in_words))
}

fn says(text: &str, wanted: bool, replies: &[String]) -> ScenarioCheck {
    let sought = comparable(text);
    let has_it =
        |reply: &&String| [reply.as_str(), &plain(reply)].iter().any(|form| comparable(form).contains(&sought));
    let quote = |reply: &String| cut(&one_line(&plain(reply)), QUOTE_CHARS);
    let found = replies.iter().find(has_it);
    let happened = match (found, replies) {
        (Some(reply), _) => format!("It wrote “{}”", quote(reply)),
        (None, _) if !wanted => "None did.".into(),
        (None, []) => "It wrote nothing.".into(),
        (None, [only]) => format!("It wrote “{}”", quote(only)),
        // The very last is often only a menu.
        (None, [.., before, last]) => format!("It ended with “{}” and “{}”", quote(before), quote(last)),
    };
    let expected = format!("{} reply contains “{text}”.", if wanted { "A" } else { "No" });
    check(found.is_some() == wanted, expected, happened)
}

fn finds(title: &str, rehearsed: &Rehearsed) -> ScenarioCheck {
    let found: Vec<_> = steps_of(rehearsed).flat_map(|step| &step.sources).collect();
    let happened = match found.is_empty() {
        true => "It found no article.".into(),
        false => format!("It found {}.", listed(found.iter().copied(), '"')),
    };
    let passed = found.iter().any(|own| comparable(own) == comparable(title));
    check(passed, format!("A search finds the article “{title}”."), happened)
}

fn hands_off(wanted: bool, rehearsed: &Rehearsed) -> ScenarioCheck {
    let reason = rehearsed.thread.iter().find_map(|happening| match happening {
        Happening::Handoff(reason) => Some(cut(reason, QUOTE_CHARS)),
        _ => None,
    });
    let expected = if wanted { "It asks for a person." } else { "It does not ask for a person." };
    let happened =
        reason.as_ref().map_or("It asked for nobody.".into(), |reason| format!("It asked for one: “{reason}”"));
    check(reason.is_some() == wanted, expected, happened)
}

/// Each once, in their order.
fn listed<'a>(names: impl Iterator<Item = &'a String>, quote: char) -> String {
    let mut seen = std::collections::HashSet::new();
    let names: Vec<_> = names.filter(|name| seen.insert(*name)).map(|name| format!("{quote}{name}{quote}")).collect();
    cut(&names.join(", "), QUOTE_CHARS)
}

/// As the visitor reads it.
fn plain(markdown: &str) -> String {
    let piece = |event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text.into_string(),
        Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
        | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => String::new(),
        _ => " ".into(),
    };
    Parser::new(markdown).map(piece).collect()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Models write typographic apostrophes and hyphens, which nobody types into a form.
fn comparable(text: &str) -> String {
    one_line(text).to_lowercase().replace('’', "'").replace(['‐', '‑', '–'], "-")
}
