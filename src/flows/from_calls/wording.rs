//! The title, the words and the last message. They are made from the names of functions, fields and elements, and
//! never from a message.

use super::{
    questions::capitalised,
    sources::{Field, Sources, fields},
    steps::Step,
};
use crate::{
    protocol::{AuthorKind, Entry, EntryKind, limits},
    redaction::{text_of, words_of_label},
    search::phrases::Folded,
};

pub const TITLE_CHARS: usize = 100;
const MOST_WORDS: usize = 3;
const MOST_FACTS: usize = 6;
/// Too many messages have these.
const COMMON: &str = "apply change check click close continue edit fill field find from list look next open page save show \
    submit that this update view what with your";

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
