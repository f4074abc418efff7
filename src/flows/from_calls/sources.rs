//! Where the member can have got a value: from who the visitor is, from what they wrote, or from an earlier result.

use std::ops::Range;

use serde_json::{Value, json};

use crate::{
    accounts::visitors,
    conversations::Standing,
    db::Tx,
    error::Result,
    protocol::{AuthorKind, Entry},
    redaction::{Details, text_of, words_of_label},
    search::phrases::Folded,
};

/// A string or a number that a template can read.
#[derive(Clone)]
pub struct Field {
    pub expression: String,
    pub key: String,
    pub value: Value,
    pub is_in_list: bool,
}

pub enum Origin {
    Visitor(Field),
    Result(Field),
    Said,
}

/// As they stood at one place in the thread.
pub struct Sources<'a> {
    pub details: &'a Details,
    verified: Vec<Field>,
    unverified: Vec<Field>,
    /// Of the steps so far, oldest first.
    results: Vec<Field>,
    said: Vec<Folded>,
    /// All that any call has returned, outlines too.
    shown: Vec<Folded>,
}

impl<'a> Sources<'a> {
    pub fn new(tx: &Tx, conversation: &Standing, details: &'a Details) -> Result<Self> {
        let visitor = visitors::get(tx, &conversation.reach.visitor)?;
        Ok(Self {
            details,
            verified: fields("visitor.user", &json!(visitor.user), details),
            unverified: fields("visitor.unverified", &visitor.unverified.into(), details),
            results: Vec::new(),
            said: Vec::new(),
            shown: Vec::new(),
        })
    }

    /// Moves on past the entry.
    pub fn pass(&mut self, entry: &Entry) {
        match (&entry.call, &entry.text) {
            (Some(call), _) => {
                self.shown.push(Folded::new(&call.outline().map_or(call.result.to_string(), Into::into)))
            }
            (_, Some(text)) if entry.author.kind == AuthorKind::Visitor => self.said.push(Folded::new(text)),
            _ => {}
        }
    }

    pub fn add_result(&mut self, variable: &str, result: &Value) {
        self.results.extend(fields(variable, result, self.details));
    }

    pub fn said(&self) -> &[Folded] {
        &self.said
    }

    pub fn was_said(&self, text: &str) -> bool {
        let text = Folded::new(text.trim());
        self.said.iter().any(|said| said.has(&text))
    }

    /// Whether it may be the visitor's story in the member's words, as the reason for a refund often is.
    pub fn is_retold(&self, text: &str) -> bool {
        let words = words_of_label(text);
        text.contains(' ') && words.iter().filter(|word| word.len() > 4).take(50).any(|word| self.was_said(word))
    }

    pub fn was_shown(&self, text: &str) -> bool {
        let text = Folded::new(text);
        self.shown.iter().any(|shown| shown.has(&text))
    }

    /// `label` is what the call that took the value calls it.
    pub fn origin(&self, text: &str, label: &str) -> Option<Origin> {
        let (folded, label) = (Folded::new(text.trim()), words_of_label(label));
        let is_named_so = |field: &Field| words_of_label(&field.key).last() == label.last();
        // A quantity of 1 is not the 1 of some other count.
        let is_telling = text.trim().chars().count() >= 3;
        let best = |fields: &[Field], is_in_list: bool| {
            let equal = fields.iter().filter(|field| {
                field.is_in_list == is_in_list
                    && text_of(&field.value).is_some_and(|own| Folded::new(own.trim()).as_str() == folded.as_str())
                    && (is_telling || (!is_in_list && is_named_so(field)))
            });
            equal.filter(|_| !folded.as_str().is_empty()).max_by_key(|field| is_named_so(field)).cloned()
        };
        // Which item of a list was meant is the visitor's to say, if they did.
        best(&self.verified, false)
            .map(Origin::Visitor)
            .or_else(|| best(&self.results, false).map(Origin::Result))
            .or_else(|| self.was_said(text).then_some(Origin::Said))
            .or_else(|| best(&self.unverified, false).map(Origin::Visitor))
            .or_else(|| best(&self.results, true).map(Origin::Result))
    }
}

/// The words with a digit in them, such as `A-1042`, which is how most records are named.
pub fn codes(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_';
    for (end, gap) in text.match_indices(is_gap).chain([(text.len(), "")]) {
        found.extend(text[start..end].contains(|c: char| c.is_ascii_digit()).then_some(start..end));
        start = end + gap.len();
    }
    found
}

/// Whether a key or a label may name one of this visitor's things. `line1` does not.
pub fn is_particular(name: &str, details: &Details) -> bool {
    name.chars().filter(char::is_ascii_digit).count() > 1 || details.are_in(name)
}

/// All that `expression` holds, but for what stands under a key that is itself about the visitor.
pub fn fields(expression: &str, value: &Value, details: &Details) -> Vec<Field> {
    let top = Field { expression: expression.into(), key: String::new(), value: value.clone(), is_in_list: false };
    let (mut found, mut pending) = (Vec::new(), vec![top]);
    while let Some(Field { expression, key, value, is_in_list }) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items.into_iter().enumerate().rev().map(|(place, value)| Field {
                expression: format!("{expression}[{place}]"),
                key: key.clone(),
                value,
                is_in_list: true,
            })),
            Value::Object(object) => {
                let is_plain = |key: &str| key.chars().all(|c| c.is_alphanumeric() || " -_".contains(c));
                for (key, value) in
                    object.into_iter().rev().filter(|(key, _)| is_plain(key) && !is_particular(key, details))
                {
                    let is_name = key.starts_with(|c: char| c.is_ascii_alphabetic())
                        && key.is_ascii()
                        && !key.contains([' ', '-']);
                    let expression =
                        if is_name { format!("{expression}.{key}") } else { format!("{expression}[\"{key}\"]") };
                    pending.push(Field { expression, key, value, is_in_list });
                }
            }
            Value::String(_) | Value::Number(_) => found.push(Field { expression, key, value, is_in_list }),
            Value::Null | Value::Bool(_) => {}
        }
    }
    found
}
