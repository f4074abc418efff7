//! Puts made-up details in the place of a visitor's. Each has the same stand-in everywhere, so a message that gave an
//! address still fits the call that took it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Details, Kind, labels, replace, text_of};
use crate::calls::log::MASKED;

const NAMES: [&str; 8] = ["Alex", "Morgan", "Sam", "Taylor", "Robin", "Casey", "Jamie", "Quinn"];

pub struct Disguise<'a> {
    details: &'a Details,
    /// By the original in lower case.
    stand_ins: BTreeMap<Kind, BTreeMap<String, String>>,
}

impl<'a> Disguise<'a> {
    pub fn new(details: &'a Details) -> Self {
        Self { details, stand_ins: BTreeMap::new() }
    }

    /// The kinds of detail that it has replaced so far.
    pub fn replaced(&self) -> Vec<Kind> {
        self.stand_ins.keys().copied().collect()
    }

    pub fn text(&mut self, text: &str) -> String {
        replace(text, self.details.find(text), |original, kind| self.stand_in(original, kind))
    }

    /// For arguments and results.
    pub fn json(&mut self, json: &Value) -> Value {
        self.under("", None, json)
    }

    /// For what the site says of its user, where `name` is theirs.
    pub fn attributes(&mut self, attributes: Map<String, Value>) -> Map<String, Value> {
        self.under("user", None, &attributes.into()).as_object().cloned().unwrap_or_default()
    }

    /// For a text that is a detail as a whole.
    pub fn detail(&mut self, text: &str, kind: Kind) -> String {
        text_of(&self.under("", Some(kind), &text.into())).unwrap_or_default()
    }

    fn under(&mut self, key: &str, kind: Option<Kind>, json: &Value) -> Value {
        let mut json = json.clone();
        labels::each_value(&mut json, key, kind, &mut |value, kind| {
            let Some(original) = text_of(value).filter(|text| !text.is_empty()) else { return };
            let mut text = self.text(&original);
            if let Some(kind) = kind.filter(|_| text == original) {
                text = self.stand_in(&original, kind);
            }
            if text != original {
                *value = text.parse().ok().filter(|_| value.is_number()).map_or_else(|| text.into(), Value::Number);
            }
        });
        self.keys(json)
    }

    fn keys(&mut self, json: Value) -> Value {
        match json {
            Value::Array(items) => items.into_iter().map(|item| self.keys(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(key, field)| (self.text(&key), self.keys(field))).collect()
            }
            other => other,
        }
    }

    /// For what the site wrote, such as a description. There, a phone number is the site's own.
    pub fn known_in(&mut self, text: &str) -> String {
        replace(text, self.details.find_known(text), |original, kind| self.stand_in(original, kind))
    }

    /// A schema's values can be a visitor's, as when it lists their addresses, and perhaps not this visitor's.
    pub fn schema(&mut self, schema: &Value) -> Value {
        match schema {
            Value::String(text) => self.known_in(text).into(),
            Value::Array(items) => items.iter().map(|item| self.schema(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(key, part)| (key.clone(), self.keyword(key, part))).collect(),
            other => other.clone(),
        }
    }

    fn keyword(&mut self, key: &str, part: &Value) -> Value {
        match key {
            // Under `properties`, any of these may be a parameter's name.
            _ if part.is_object() => self.schema(part),
            "enum" | "const" | "default" | "examples" => self.json(part),
            "type" | "format" | "required" | "$ref" => part.clone(),
            _ => self.schema(part),
        }
    }

    fn stand_in(&mut self, original: &str, kind: Kind) -> String {
        if kind == Kind::Name && original.contains(' ') {
            return original.split_whitespace().map(|part| self.stand_in(part, kind)).collect::<Vec<_>>().join(" ");
        }
        let given = self.stand_ins.entry(kind).or_default();
        let count = given.len();
        let make_up = || match kind {
            Kind::Name => NAMES[count % NAMES.len()].to_owned(),
            Kind::Email => format!("visitor{}@example.com", count + 1),
            Kind::Secret => MASKED.to_owned(),
            Kind::Address if original.split(' ').count() > 2 => format!("{} Example Street", count + 1),
            Kind::Phone | Kind::Address | Kind::Number | Kind::Other => of_same_shape(original, count),
        };
        given.entry(original.to_lowercase()).or_insert_with(make_up).clone()
    }
}

/// A schema that took the original is likely to take this too.
fn of_same_shape(original: &str, count: usize) -> String {
    let mut digits = ('1'..='9').cycle().skip(count);
    let made_up = |c: char| match c {
        _ if c.is_numeric() => digits.next().unwrap_or('1'),
        _ if c.is_uppercase() => 'X',
        _ if c.is_alphabetic() => 'x',
        _ => c,
    };
    original.chars().map(made_up).collect()
}
