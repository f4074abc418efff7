//! Finds a phrase in one text, in any letter case, and says where.

use std::ops::Range;

/// A text in lower case, in which every character is where it was.
pub struct Folded(String);

impl Folded {
    pub fn new(text: &str) -> Self {
        let lower = |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
        Self(text.chars().map(lower).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Where it stands as whole words.
    pub fn find<'a>(&'a self, phrase: &'a Self) -> impl Iterator<Item = Range<usize>> + 'a {
        self.find_beginning(phrase).filter(|found| !is_inside_word(&self.0, found.end))
    }

    pub fn has(&self, phrase: &Self) -> bool {
        self.find(phrase).next().is_some()
    }

    /// Where a word begins with it.
    pub fn find_beginning<'a>(&'a self, phrase: &'a Self) -> impl Iterator<Item = Range<usize>> + 'a {
        let text = if phrase.0.is_empty() { None } else { Some(&self.0) };
        let found = text.into_iter().flat_map(|text| text.match_indices(phrase.as_str()));
        found.filter(|(start, _)| !is_inside_word(&self.0, *start)).map(|(start, found)| start..start + found.len())
    }
}

pub fn is_inside_word(text: &str, at: usize) -> bool {
    // The scripts from Thai on that have no capitals, such as Japanese, put no spaces around a word.
    let joins = |c: char| c.is_alphanumeric() && (c < '\u{e00}' || c.is_lowercase() || c.is_uppercase());
    text[..at].chars().next_back().is_some_and(joins) && text[at..].chars().next().is_some_and(joins)
}
