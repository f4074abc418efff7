//! How the next visitor is asked for a value.

use std::ops::Range;

use serde_json::Value;

use super::{
    names::Names,
    slot::{Slot, Use},
    sources::is_particular,
};
use crate::{
    redaction::{Details, words_of_label},
    search::phrases::Folded,
};

const MOST_BUTTONS: usize = 12;

pub struct Question {
    pub variable: String,
    pub text: String,
    pub buttons: Vec<String>,
    pub is_number: bool,
    /// This visitor's answer, if it is long enough to be known again.
    was: Option<Folded>,
}

impl Question {
    pub fn new(slot: &Slot, was: Option<&str>, is_number: bool, details: &Details, names: &mut Names) -> Self {
        let was = was.filter(|text| text.chars().count() >= 3).map(Folded::new);
        let is_general = |text: &&str| {
            !text.is_empty()
                && !is_particular(text, details)
                && was.as_ref().is_none_or(|was| !Folded::new(text).has(was))
        };
        let label = words_of_label(Some(slot.label).filter(is_general).unwrap_or("value")).join(" ");
        // A description goes on with an example, which may well be this visitor's.
        let described = ["title", "description"]
            .iter()
            .filter_map(|key| slot.schema[key].as_str()?.split([',', '.', '(', ':', ';', '?']).next());
        let is_short =
            |text: &&str| text.split(' ').count() <= 5 && text.chars().all(|c| c.is_alphabetic() || c == ' ');
        let subject =
            described.map(str::trim).filter(is_general).find(is_short).map_or(label.clone(), str::to_lowercase);
        let text = match subject.split(' ').next() {
            _ if slot.how != Use::Argument => "Which one do you mean? Type it as the page shows it.".to_owned(),
            Some("how" | "what" | "when" | "where" | "which") => format!("{}?", capitalised(&subject)),
            Some("the" | "your") => format!("What is {subject}?"),
            _ => format!("What is the {subject}?"),
        };
        let buttons = Some(options(slot.schema, details)).filter(|all| all.len() <= MOST_BUTTONS).unwrap_or_default();
        Self { variable: names.after(&label), text, buttons, is_number, was }
    }

    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        self.was.as_ref().map_or(Vec::new(), |was| Folded::new(text).find(was).collect())
    }
}

/// The schema's `enum`, unless that may be this visitor's own, as a list of their orders is.
pub fn options(schema: &Value, details: &Details) -> Vec<String> {
    let general = |option: &Value| {
        option
            .as_str()
            .filter(|text| (1..=80).contains(&text.trim().len()) && !is_particular(text, details))
            .map(str::to_owned)
    };
    schema["enum"].as_array().and_then(|all| all.iter().map(general).collect()).unwrap_or_default()
}

/// For the part of a text that comes after `before`: in `/orders/A1042`, "order number".
pub fn label_after(before: &str) -> String {
    let words = words_of_label(before);
    match words.iter().rfind(|word| word.chars().count() > 3) {
        Some(word) if word != "number" && before.ends_with('/') => format!("{} number", word.trim_end_matches('s')),
        Some(word) if ["order", "invoice", "booking", "ticket"].contains(&&**word) => format!("{word} number"),
        _ => "number".to_owned(),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
