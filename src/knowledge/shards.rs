//! How an article's terms are stored: packed into a few rows of text, so that the index is about as large as the article,
//! and is written or deleted at once.
//!
//! An article with `n` shards, a power of two, numbers them from `n` to `2n - 1`. A term's hash says which one holds it.
//! So a search knows, for every `n`, which rows to read, and reads one for each term and article at most.

use std::{collections::BTreeMap, fmt::Write};

/// At most, on average. Rows of this size fill the database's pages well.
const SHARD_BYTES: usize = 1_024;
const MOST_SHARDS: u32 = 1_024;

/// Where a term stands in an article.
#[derive(Debug, Default, PartialEq)]
pub struct Postings {
    /// What the title adds to its weight in every passage.
    pub everywhere: u32,
    /// Positions of passages, rising, each with its weight there.
    pub passages: Vec<(usize, u32)>,
}

/// Each shard's number and text. A term reads ` parcel:3,0,7*2`: 3 everywhere, 1 in passage 0, and 2 in passage 7.
pub fn pack(terms: &BTreeMap<String, Postings>) -> BTreeMap<i64, String> {
    let records: Vec<_> = terms.iter().map(|(term, postings)| (term, record(term, postings))).collect();
    let bytes: usize = records.iter().map(|(_, record)| record.len()).sum();
    let count = (bytes.div_ceil(SHARD_BYTES).next_power_of_two() as u32).min(MOST_SHARDS);
    let mut texts = vec![String::new(); count as usize];
    for (term, record) in records {
        texts[(hash(term) % count) as usize] += &record;
    }
    (i64::from(count)..).zip(texts).collect()
}

fn record(term: &str, Postings { everywhere, passages }: &Postings) -> String {
    let mut record = format!(" {term}:");
    if *everywhere > 0 {
        record += &everywhere.to_string();
    }
    for (position, weight) in passages {
        let _ = if *weight == 1 { write!(record, ",{position}") } else { write!(record, ",{position}*{weight}") };
    }
    record
}

/// The shard that would hold the term, for each number of shards that an article may have.
pub fn numbers(term: &str) -> impl Iterator<Item = i64> {
    let hash = hash(term);
    (0..=MOST_SHARDS.ilog2()).map(move |power| i64::from((1 << power) + hash % (1 << power)))
}

pub fn find(shard: &str, term: &str) -> Option<Postings> {
    let mut fields = shard.split_once(&format!(" {term}:"))?.1.split(' ').next()?.split(',');
    let everywhere = fields.next()?.parse().unwrap_or(0);
    let passage = |field: &str| {
        let (position, weight) = field.split_once('*').unwrap_or((field, "1"));
        Some((position.parse().ok()?, weight.parse().ok()?))
    };
    Some(Postings { everywhere, passages: fields.map(passage).collect::<Option<_>>()? })
}

/// FNV-1a, which no release of Rust or of a library can change under what is stored.
fn hash(term: &str) -> u32 {
    term.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)) >> 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_term_is_in_the_shard_that_a_search_reads() {
        for count in [1, 100, 20_000] {
            let postings = |n: u32| Postings { everywhere: n % 2 * 3, passages: vec![(0, 1), (n as usize + 1, n + 1)] };
            let terms = (0..count).map(|n| (format!("wörd{n}"), postings(n))).collect();
            let shards = pack(&terms);
            for (term, postings) in terms {
                let read: Vec<_> = numbers(&term).filter_map(|number| shards.get(&number)).collect();
                assert_eq!((read.len(), find(read[0], &term)), (1, Some(postings)));
            }
            assert!(shards.values().all(|shard| find(shard, "wörd").is_none() && find(shard, "örd0").is_none()));
        }
    }
}
