//! What a visitor's message is about.

use std::collections::BTreeSet;

use crate::{knowledge::subject_words, search::words};

/// Joins "ship", "ships" and "shipping" in any language, and with no dictionary.
const STEM_CHARS: usize = 4;
/// Bounds the work of comparing long messages.
const MOST_STEMS: usize = 40;

const A_PERSON: &str = "person people human humans agent operator representative somebody staff member team support \
    mensch menschen mitarbeiter mitarbeiterin persona humano agente personne humain conseiller pessoa atendente \
    человек человеком оператор оператора оператором";
/// What is said around a request, and adds nothing to it.
const FILLER: &str = "talk speak chat connect transfer real live actual now help sure yeah let give put through \
    possible available offer wondering question customer service sprechen reden echten hablar parler falar поговорить";

pub enum Subject {
    /// With the stems of its words.
    Topic(BTreeSet<String>),
    /// "Can I talk to a human?"
    APerson,
    /// "Yes, please."
    Nothing,
}

impl Subject {
    pub fn of(text: &str) -> Self {
        let is_in = |list: &str, word: &String| list.split(' ').any(|listed| listed == word);
        // Addresses and order numbers differ between visitors who ask the same.
        let is_detail = |part: &str| part.contains('@') || part.contains("://");
        let text = text.split_whitespace().filter(|part| !is_detail(part)).collect::<Vec<_>>().join(" ");
        let mut words = subject_words(&text);
        words.retain(|word| !word.contains(char::is_numeric) && !is_in(FILLER, word));
        // Japanese writes its grammar in hiragana, so a pair of characters with one in it mostly spans two words.
        let is_grammar = |word: &String| word.contains(|character| ('ぁ'..='ゖ').contains(&character));
        if !words.iter().all(is_grammar) {
            words.retain(|word| !is_grammar(word));
        }
        match words.iter().all(|word| is_in(A_PERSON, word)) {
            true if words.is_empty() => Self::Nothing,
            true => Self::APerson,
            false => {
                Self::Topic(words.iter().take(MOST_STEMS).map(|word| word.chars().take(STEM_CHARS).collect()).collect())
            }
        }
    }

    /// What it is compared by. Those that are not stems have a space in them, so they match only their own kind.
    pub fn into_terms(self, text: &str) -> BTreeSet<String> {
        match self {
            Self::Topic(stems) => stems,
            Self::APerson => ["a person".to_owned()].into(),
            Self::Nothing => [format!(" {}", words::of_query(text).join(" "))].into(),
        }
    }
}
