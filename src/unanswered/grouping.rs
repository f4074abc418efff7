//! Puts like questions together.
//!
//! A question joins the group whose first question it is most like, so a chain of small differences cannot lead a group
//! from one subject to another.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use crate::knowledge::Likeness;

/// More than half, so that "cancel my order" and "track my order" stay apart.
const ALIKE_BY_WORDS: f64 = 0.51;
const ALIKE_BY_MEANING: f32 = 0.7;
/// In a short list, a word that several questions have is their subject, and not a common word.
const IMAGINED_QUESTIONS: usize = 100;

type Terms = BTreeSet<String>;

/// Returns places in `questions`. A group's first is its most typical: of the commonest wording, the earliest in the list.
pub fn by_words(questions: &[Terms]) -> Vec<Vec<usize>> {
    let mut same = BTreeMap::<&Terms, Vec<usize>>::new();
    for (place, terms) in questions.iter().enumerate() {
        same.entry(terms).or_default().push(place);
    }
    let mut uses = BTreeMap::<&str, usize>::new();
    for term in same.keys().copied().flatten() {
        *uses.entry(term).or_default() += 1;
    }
    let all = (same.len() + IMAGINED_QUESTIONS) as f64;
    let weight = |term: &str| (1.0 + all / uses[term] as f64).ln().powi(2);

    let mut wordings: Vec<_> = same.into_iter().collect();
    wordings.sort_by_key(|(terms, places)| (Reverse(places.len()), terms.len()));
    // Each group with the weight of its first question, and for each term the groups whose first question has it.
    let mut groups: Vec<(f64, Vec<usize>)> = Vec::new();
    let mut having = BTreeMap::<&str, Vec<usize>>::new();
    for (terms, places) in wordings {
        let (mut own, mut shared) = (0.0, vec![0.0; groups.len()]);
        for term in terms {
            let weight = weight(term);
            own += weight;
            having.get(term.as_str()).into_iter().flatten().for_each(|group| shared[*group] += weight);
        }
        let cosines = shared.iter().zip(&groups).map(|(shared, (its, _))| shared / f64::sqrt(own * its));
        let alike = cosines.enumerate().filter(|(_, cosine)| *cosine >= ALIKE_BY_WORDS);
        match alike.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((group, _)) => groups[group].1.extend(places),
            None => {
                terms.iter().for_each(|term| having.entry(term).or_default().push(groups.len()));
                groups.push((own, places));
            }
        }
    }
    groups.into_iter().map(|(_, places)| places).collect()
}

/// `likeness` is that of the first questions of `groups`.
pub fn by_meaning<T>(groups: Vec<Vec<T>>, likeness: &Likeness) -> Vec<Vec<T>> {
    let mut merged: Vec<(usize, Vec<T>)> = Vec::new();
    for (place, group) in groups.into_iter().enumerate() {
        let closeness = merged.iter_mut().map(|(first, into)| (likeness.between(*first, place), into));
        match closeness.filter(|(closeness, _)| *closeness >= ALIKE_BY_MEANING).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, into)) => into.extend(group),
            None => merged.push((place, group)),
        }
    }
    merged.into_iter().map(|(_, group)| group).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unanswered::subject::Subject;

    #[test]
    fn questions_are_together_when_they_share_their_subject_and_not_only_their_form() {
        let expected: &[&[&str]] = &[
            &["Do you ship to Norway?", "shipping to norway??", "Hello, how much is shipping to Norway?"],
            &["Do you ship to Japan?"],
            &["Please cancel order 1042", "I want to cancel my order A-77, ada@example.com"],
            &["How do I track my order?"],
            &["Is gift wrapping available?", "Can you gift wrap it for a birthday?"],
            &["Can I talk to a human?", "agent please", "Ich möchte mit einem Menschen sprechen"],
            &["Ist die Tasse spülmaschinenfest?", "Darf die Tasse in die Spülmaschine?"],
            &["返品できますか", "返品はできますか？"],
            &["What can you do?"],
            &["Who are you?"],
        ];
        let texts = expected.concat();
        let terms: Vec<_> = texts.iter().map(|text| Subject::of(text).into_terms(text)).collect();
        let groups = by_words(&terms).into_iter().map(|group| group.into_iter().map(|place| texts[place]).collect());
        let expected = expected.iter().map(|group| group.iter().copied().collect());
        assert_eq!(BTreeSet::<BTreeSet<_>>::from_iter(groups), BTreeSet::from_iter(expected));
    }
}
