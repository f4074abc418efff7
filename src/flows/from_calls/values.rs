//! What takes the place of each value in a call. In doubt, the next visitor is asked: a question too many is soon
//! deleted, while a value that was kept would be one visitor's, used for all.

use std::{mem, ops::Range};

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::{
    names::Names,
    questions::{self, Question},
    slot::{Slot, Use},
    sources::{Field, Origin, Sources, codes},
};
use crate::{
    flows::template::literal,
    protocol::limits,
    redaction::{kind_of_label, text_of, words_of_label},
};

/// A value under a label that ends so is about one visitor, wherever the member found it.
const OWN: &str = "id ids uuid number no nr ref reference order account invoice booking ticket tracking date amount \
    name country region";
/// A visitor who mentions the checkout has not chosen which page to open.
const PLACES: [&str; 4] = ["page", "section", "tab", "view"];
const MOST_PARTS: usize = 5;

#[derive(Serialize, ToSchema)]
pub struct PlannedValue {
    /// For `ask` and `keep`.
    id: String,
    label: String,
    /// What the member gave. Null if that was never stored.
    #[schema(required)]
    was: Option<String>,
    source: Source,
    /// The question if it is `asked`, and otherwise the template.
    becomes: String,
    can_keep: bool,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ValueSource)]
enum Source {
    Asked,
    /// An earlier call's.
    Result,
    /// Who the site says that they are.
    Visitor,
    Fixed,
    /// Some of it is fixed, and the rest comes from those others or is left out.
    Partly,
}

pub struct Values<'a> {
    pub sources: Sources<'a>,
    pub names: Names,
    pub questions: Vec<Question>,
    ask: &'a [String],
    keep: &'a [String],
    /// These two are about the current call.
    planned: Vec<PlannedValue>,
    warnings: Vec<String>,
}

impl<'a> Values<'a> {
    pub fn new(sources: Sources<'a>, names: Names, ask: &'a [String], keep: &'a [String]) -> Self {
        Self { sources, names, questions: Vec::new(), ask, keep, planned: Vec::new(), warnings: Vec::new() }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn take_report(&mut self) -> (Vec<PlannedValue>, Vec<String>) {
        (mem::take(&mut self.planned), mem::take(&mut self.warnings))
    }

    /// `value` is None if it was never stored.
    pub fn template(&mut self, slot: Slot, value: Option<&Value>) -> Value {
        let was = value.map(|value| text_of(value).unwrap_or_else(|| value.to_string()));
        let can_keep = !slot.is_sensitive && was.as_ref().is_some_and(|text| !self.sources.details.are_in(text));
        let is_number =
            value.map_or(["number", "integer"].iter().any(|it| slot.schema["type"] == *it), Value::is_number);
        let found = match value.zip(was.as_deref()) {
            Some((Value::Null | Value::Bool(_), _)) => return value.cloned().unwrap_or_default(),
            Some((value, _)) if can_keep && self.keep.contains(&slot.id) => Some((Source::Fixed, fixed(value))),
            Some((value, text)) if !self.ask.contains(&slot.id) => self.find(&slot, value, text),
            _ => None,
        };
        let (source, template, becomes) = match found {
            Some((source, template)) => (source, template.clone(), text_of(&template).unwrap_or_default()),
            None => {
                let (expression, question) = self.answer(&slot, was.as_deref(), is_number);
                (Source::Asked, format!("{{{{ {expression} }}}}").into(), question)
            }
        };
        // The call's summary has said as much.
        if slot.how == Use::Name
            && matches!(source, Source::Fixed)
            && !self.keep.contains(&slot.id)
            && slot.label != "note"
        {
            return template;
        }
        let (label, was) = (slot.label.to_owned(), was.map(|text| limits::cut(&text, 200)));
        self.planned.push(PlannedValue { id: slot.id, label, was, source, becomes, can_keep });
        template
    }

    /// None if it has to be asked for.
    fn find(&mut self, slot: &Slot, value: &Value, text: &str) -> Option<(Source, Value)> {
        let last_word = words_of_label(slot.label).pop().unwrap_or_default();
        let is_option = questions::options(slot.schema, self.sources.details).iter().any(|option| option == text);
        if text.is_empty() || (is_option && PLACES.contains(&&*last_word)) {
            return Some((Source::Fixed, fixed(value)));
        }
        if matches!(slot.how, Use::Argument | Use::Choice) {
            let (source, field) = match self.sources.origin(text, slot.label) {
                Some(Origin::Visitor(field)) => (Source::Visitor, field),
                Some(Origin::Result(field)) => (Source::Result, field),
                Some(Origin::Said) => return None,
                None if slot.is_sensitive || self.question_for(text).is_some() => return None,
                None if is_option => return Some((Source::Fixed, fixed(value))),
                None if kind_of_label(slot.label).is_some() || OWN.split(' ').any(|own| own == last_word) => {
                    return None;
                }
                None => return self.in_parts(slot, value, text),
            };
            let conversion = match (field.value.is_number(), value.is_number()) {
                (true, false) => " | string",
                (false, true) if value.is_f64() => " | float",
                (false, true) => " | int",
                _ => "",
            };
            return Some((source, format!("{{{{ {}{conversion} }}}}", self.read(field)).into()));
        }
        self.in_parts(slot, value, text)
    }

    /// For a text that may have the visitor's things among other words, as `/orders/A1042` does.
    fn in_parts(&mut self, slot: &Slot, value: &Value, text: &str) -> Option<(Source, Value)> {
        let is_on_page = slot.how != Use::Argument;
        let mut parts = self.varying_parts(text, slot.how)?;
        parts.retain(|(range, origin)| {
            let part = &text[range.clone()];
            origin.is_some() || is_on_page || self.sources.details.are_in(part) || self.sources.was_shown(part)
        });
        if parts.is_empty() {
            return (is_on_page || !self.sources.is_retold(text)).then(|| (Source::Fixed, fixed(value)));
        }
        if slot.how != Use::Path && parts.iter().any(|(_, origin)| origin.is_none()) {
            let rest = longest_rest(text, parts.iter().map(|(range, _)| range)).filter(|_| slot.how == Use::Name)?;
            self.warn(format!(
                "It looks for \"{rest}\", and hands off if several things on the page have those words."
            ));
            return Some((Source::Partly, literal(rest).into()));
        }
        let (mut template, mut done) = (String::new(), 0);
        for (range, origin) in parts {
            let (before, part) = (&text[done..range.start], &text[range.clone()]);
            let expression = match origin {
                Some(Origin::Visitor(field) | Origin::Result(field)) => self.read(field),
                Some(Origin::Said) | None => {
                    let label = questions::label_after(before);
                    let slot =
                        Slot { id: String::new(), label: &label, schema: &Value::Null, how: Use::Argument, ..*slot };
                    self.answer(&slot, Some(part), false).0
                }
            };
            let filter = match slot.how {
                _ if range.len() == text.len() => " | string",
                Use::Path => " | urlencode",
                _ => "",
            };
            template += &format!("{}{{{{ {expression}{filter} }}}}", literal(before));
            done = range.end;
        }
        Some((Source::Partly, (template + &literal(&text[done..])).into()))
    }

    /// The details in it, the answers to earlier questions, and its codes. None if there are too many.
    fn varying_parts(&self, text: &str, how: Use) -> Option<Vec<(Range<usize>, Option<Origin>)>> {
        let mut ranges: Vec<_> = self.sources.details.find(text).into_iter().map(|(range, _)| range).collect();
        let answers =
            self.questions.iter().flat_map(|question| question.places_in(text)).filter(|_| how == Use::Argument);
        // "Address line 2" is the same for all, and "Cart (2)" and `/orders/2` are not.
        let varies = |code: &Range<usize>| {
            let digits = text[code.clone()].bytes().filter(u8::is_ascii_digit).count();
            match how {
                Use::Argument => digits > 1 && code.len() >= 3,
                _ => digits > 1 || (code.len() == 1 && text[..code.start].ends_with(['(', '/'])),
            }
        };
        for range in answers.chain(codes(text).into_iter().filter(varies)) {
            if ranges.iter().all(|other| other.end <= range.start || range.end <= other.start) {
                ranges.push(range);
            }
            if ranges.len() > MOST_PARTS {
                return None;
            }
        }
        ranges.sort_by_key(|range| range.start);
        let origin = |part: &str| {
            let asked = || self.question_for(part).map(|_| Origin::Said);
            self.sources.origin(part, "").or_else(asked).filter(|_| part.len() >= 3)
        };
        Some(ranges.into_iter().map(|range| (range.clone(), origin(&text[range]))).collect())
    }

    fn read(&mut self, field: Field) -> String {
        if field.is_in_list {
            self.warn(format!(
                "{} is a place in a list, where another visitor may have something else.",
                field.expression
            ));
        } else if field.expression.starts_with("visitor.user") {
            self.warn("It needs a visitor who is signed in.");
        }
        field.expression
    }

    /// Two short values, such as two quantities of 1, are equal only by chance.
    fn question_for(&self, text: &str) -> Option<&Question> {
        self.questions.iter().find(|question| question.places_in(text).first() == Some(&(0..text.len())))
    }

    /// The expression that holds the visitor's answer, and the question. One value is asked for once.
    fn answer(&mut self, slot: &Slot, was: Option<&str>, is_number: bool) -> (String, String) {
        if let Some(asked) = was.and_then(|text| self.question_for(text)) {
            let conversion = match (asked.is_number, is_number) {
                (true, false) => " | string",
                (false, true) => " | int",
                _ => "",
            };
            return (format!("{}{conversion}", asked.variable), asked.text.clone());
        }
        let question = Question::new(slot, was, is_number, self.sources.details, &mut self.names);
        let answer = (question.variable.clone(), question.text.clone());
        self.questions.push(question);
        answer
    }
}

fn fixed(value: &Value) -> Value {
    value.as_str().map_or_else(|| value.clone(), |text| literal(text).into())
}

/// The longest stretch between the parts, if it is long enough to find an element by.
fn longest_rest<'t, 'p>(text: &'t str, parts: impl Iterator<Item = &'p Range<usize>>) -> Option<&'t str> {
    let (mut stretches, mut done) = (Vec::new(), 0);
    for part in parts {
        stretches.push(&text[done..part.start]);
        done = part.end;
    }
    stretches.push(&text[done..]);
    let trimmed = stretches.into_iter().map(|stretch| stretch.trim_matches(|c: char| !c.is_alphanumeric()));
    trimmed.max_by_key(|stretch| stretch.len()).filter(|stretch| stretch.len() >= 3)
}
