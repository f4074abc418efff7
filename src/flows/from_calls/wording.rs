//! What the new nodes say. It is made from the names of functions, arguments and elements, and never from a message.

use std::ops::Range;

use serde_json::Value;

use super::{
    names::Names,
    sources::{Field, Sources, fields, is_particular},
    steps::Step,
    values::{Slot, Use},
};
use crate::{
    protocol::{AuthorKind, Entry, EntryKind, limits},
    redaction::{Details, text_of, words_of_label},
    search::phrases::Folded,
};

pub const TITLE_CHARS: usize = 100;
const MOST_BUTTONS: usize = 12;
const MOST_WORDS: usize = 3;
const MOST_FACTS: usize = 6;
/// Too many messages have these.
const COMMON: &str = "apply change check click close continue edit fill field find from list look next open page save show \
    submit that this update view what with your";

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

/// A template that gives just this text.
pub fn literal(text: &str) -> String {
    let is_tag = ["{{", "{%", "{#"].iter().any(|opening| text.contains(opening)) || text.ends_with('{');
    if is_tag { text.replace('{', "{{ '{' }}") } else { text.to_owned() }
}

fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// After the last step that changes something, which is what the others lead up to.
pub fn title(steps: &[Step]) -> String {
    let named = steps.iter().filter(|step| !step.topic.is_empty());
    let topic = named.max_by_key(|step| !step.only_reads).map(|step| words_of_label(&step.topic).join(" "));
    limits::cut(&capitalised(&topic.unwrap_or_default()), TITLE_CHARS)
}

/// Those in the steps' names that the visitor used too, or else those of the title.
pub fn words(steps: &[Step], sources: &Sources) -> String {
    let is_telling = |word: &String| word.len() > 3 && COMMON.split(' ').all(|common| common != word);
    let was_said = |word: &String| {
        let word = Folded::new(word);
        sources.said().iter().any(|said| said.find_beginning(&word).next().is_some())
    };
    let of_title: Vec<_> = words_of_label(&title(steps)).into_iter().filter(is_telling).collect();
    let of_steps = steps.iter().flat_map(|step| words_of_label(&step.topic)).filter(is_telling);
    // Any one of them starts the flow, so the fewer the better.
    let said_of_title: Vec<_> = of_title.iter().filter(|word| was_said(word)).cloned().collect();
    let mut words = [said_of_title, of_steps.filter(was_said).collect(), of_title]
        .into_iter()
        .find(|all| !all.is_empty())
        .unwrap_or_default();
    words.sort();
    words.dedup();
    words.truncate(MOST_WORDS);
    words.join(", ")
}

/// It has the fields of the results that the member went on to tell the visitor. If they told none, and the last step
/// only looks something up, it has what that found.
pub fn closing(steps: &[Step], sources: &Sources, thread: &[Entry]) -> String {
    let facts_of = |step: &Step| {
        let all = step.variable.as_ref().map_or(Vec::new(), |variable| fields(variable, &step.result, sources.details));
        all.into_iter().filter(|field| !field.is_in_list)
    };
    let mut facts: Vec<Field> = Vec::new();
    for step in steps.iter().rev() {
        let later = thread.iter().skip_while(|entry| entry.call.as_ref().is_none_or(|call| call.id != step.call));
        let replies =
            later.filter(|entry| entry.kind == EntryKind::Message && entry.author.kind != AuthorKind::Visitor);
        let told =
            Folded::new(&replies.filter_map(|entry| entry.text.as_deref()).take(3).collect::<Vec<_>>().join("\n"));
        for fact in facts_of(step) {
            let was_told = text_of(&fact.value).is_some_and(|text| text.len() > 1 && told.has(&Folded::new(&text)));
            if was_told && facts.iter().all(|later| later.key != fact.key) {
                facts.push(fact);
            }
        }
    }
    let looked_up = steps.last().filter(|last| last.only_reads && !last.is_on_page);
    if facts.is_empty() {
        facts.extend(looked_up.into_iter().flat_map(facts_of));
    }
    let line = |fact: &Field| match words_of_label(&fact.key).join(" ") {
        label if label.is_empty() => format!("\n- {{{{ {} }}}}", fact.expression),
        label => format!("\n- {}: {{{{ {} }}}}", capitalised(&label), fact.expression),
    };
    let lines: String = facts.iter().take(MOST_FACTS).map(line).collect();
    match steps.iter().all(|step| step.only_reads) {
        _ if lines.is_empty() => "That is done. Write again if you need anything else.".to_owned(),
        true => format!("This is what I found:\n{lines}"),
        false => format!("That is done.\n{lines}"),
    }
}
