//! Details that are known by their shape, whoever they belong to.

use std::{ops::Range, sync::LazyLock};

use fancy_regex::Regex;

use super::Kind;
use crate::search::phrases::is_inside_word;

/// What a match must pass too.
type Check = fn(&str) -> bool;

/// Where a pattern has a group, only that is the detail. None of them needs backtracking.
const SHAPES: [(Kind, &str, Check); 10] = [
    // Also as it stands in a URL.
    (Kind::Email, r"[A-Za-z0-9._%+'À-ɏ-]+(?:@|%40)[A-Za-z0-9À-ɏ-]+(?:\.[A-Za-z0-9À-ɏ-]+)*\.[A-Za-z]{2,}", |_| {
        true
    }),
    (Kind::Number, r"[2-6](?:[ -]?[0-9]){14,15}", has_check_digit),
    (Kind::Number, r"[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[0-9]{1,3})?", |text| digits(text).count() >= 12),
    (Kind::Phone, r"(?:\+|\(?0)[0-9 ()/-]{7,20}[0-9]|\(?[0-9]{3}\)?[ .-][0-9]{3}[.-][0-9]{4}", |text| {
        (9..=15).contains(&digits(text).count())
    }),
    (Kind::Secret, r"eyJ[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+", |_| true),
    (Kind::Secret, r"(?:token|key|secret|signature|session|password)=([A-Za-z0-9._~%+/-]+)", |_| true),
    // "My password is wrong" gives nothing away.
    (Kind::Secret, r"(?i:password|passcode|pin|cvv|cvc|otp)(?: is:? |: ?| )([!-~]+)", |text| {
        text.len() >= 3 && digits(text).next().is_some()
    }),
    (
        Kind::Address,
        r"[0-9]{1,5}[a-z]? (?:[A-Z][a-z]+ ){1,3}(?:Street|St|Road|Rd|Lane|Ln|Avenue|Ave|Drive|Way|Boulevard|Blvd|Court|Place)",
        |_| true,
    ),
    (Kind::Address, r"[A-ZÄÖÜ][a-zäöüß]+(?:straße|strasse|str\.|weg|gasse|platz) [0-9]{1,4}[a-z]?", |_| true),
    (Kind::Name, r"[Mm]y name is ([A-ZÀ-Þ][a-zß-ɏ]+(?:[ -][A-ZÀ-Þ][a-zß-ɏ]+){0,2})", |_| true),
];

static COMPILED: LazyLock<Vec<Regex>> =
    LazyLock::new(|| SHAPES.iter().map(|(_, pattern, _)| Regex::new(pattern).expect("our own pattern")).collect());

/// In no order, and perhaps overlapping.
pub fn find(text: &str) -> Vec<(Range<usize>, Kind)> {
    let mut found = Vec::new();
    for ((kind, _, check), pattern) in SHAPES.iter().zip(COMPILED.iter()) {
        for groups in pattern.captures_iter(text).flatten() {
            let Some(whole) = groups.get(0).map(|whole| whole.range()) else { continue };
            let detail = groups.get(1).map_or(whole.clone(), |group| group.range());
            let stands_alone = !is_inside_word(text, whole.start) && !is_inside_word(text, whole.end);
            if stands_alone && check(&text[detail.clone()]) {
                found.push((detail, *kind));
            }
        }
    }
    found
}

fn digits(text: &str) -> impl DoubleEndedIterator<Item = u32> {
    text.chars().filter_map(|c| c.to_digit(10))
}

/// Luhn's, as a card's number has it.
fn has_check_digit(text: &str) -> bool {
    let weighed = |(place, digit): (usize, u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit };
    digits(text).rev().enumerate().map(weighed).sum::<u32>().is_multiple_of(10)
}
