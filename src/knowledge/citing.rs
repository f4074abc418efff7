//! Which of the articles that a model was shown its answer draws on.

use std::collections::BTreeSet;

use super::{ArticleSummary, Passage, admissions, index::is_function_word};
use crate::search::words;

const MOST_CITED: usize = 3;
/// A further article must account for this many of the answer's words that those before it lack.
const WORDS_OF_ITS_OWN: usize = 4;

/// The one that shares most words with the answer comes first. An answer in another language may share none, and is then
/// put down to the first that was `found`, unless it admits that it has no answer.
pub fn cited<'a>(answer: &str, found: &'a [Passage]) -> Vec<&'a ArticleSummary> {
    // "I could not find the fee for Norway" shares words with an article only because the question did.
    let rest = admissions::rest_of(answer);
    let mut unexplained: BTreeSet<_> = words::of_query(rest.as_deref().unwrap_or(answer)).into_iter().collect();
    unexplained.retain(|word| !is_function_word(word));
    let mut articles: Vec<(&ArticleSummary, BTreeSet<String>)> = Vec::new();
    for Passage { article, heading, text } in found {
        let words = [&article.title, heading, text].into_iter().flat_map(|text| words::of_text(text));
        match articles.iter_mut().find(|(known, _)| known.id == article.id) {
            Some((_, all)) => all.extend(words),
            None => articles.push((article, words.collect())),
        }
    }
    let mut cited = Vec::new();
    while cited.len() < MOST_CITED {
        let explained = |words: &BTreeSet<String>| words.intersection(&unexplained).count();
        let best = articles.iter().rev().max_by_key(|(_, words)| explained(words));
        let needs_no_words = cited.is_empty() && rest.is_none();
        let best = best.filter(|(_, words)| needs_no_words || explained(words) >= WORDS_OF_ITS_OWN);
        let Some((article, words)) = best else { break };
        unexplained.retain(|word| !words.contains(word));
        cited.push(*article);
    }
    cited
}

/// For passages that the model did not ask for, and so may have had no use for: "One moment, please" draws on none.
pub fn cited_by_words<'a>(answer: &str, found: &'a [Passage]) -> Vec<&'a ArticleSummary> {
    const SHARED_WORDS: usize = 2;
    const SHORTEST_TRANSLATED_ANSWER: usize = 12;
    let own: BTreeSet<_> = words::of_query(answer).into_iter().collect();
    let mut articles = cited(answer, found);
    articles.retain(|article| {
        let passages = found.iter().filter(|passage| passage.article.id == article.id);
        let texts = passages.flat_map(|passage| [&article.title, &passage.heading, &passage.text]);
        let theirs: BTreeSet<_> = texts.flat_map(|text| words::of_text(text)).collect();
        let (common, telling): (Vec<_>, Vec<_>) = own.intersection(&theirs).partition(|word| is_function_word(word));
        let is_translated = common.len() < SHARED_WORDS && own.len() >= SHORTEST_TRANSLATED_ANSWER;
        telling.len() >= SHARED_WORDS || is_translated
    });
    articles
}
