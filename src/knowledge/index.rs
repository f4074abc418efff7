//! Finds the passages that best answer a question, by BM25.
//!
//! A question has words that its answer lacks, so any word is enough here, and the rare ones count most. Passages are
//! of similar length, so their length is left out of the score.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use utoipa::ToSchema;

use super::{ArticleSummary, passages::Part, read_summary};
use crate::{
    db::Tx,
    error::Result,
    protocol::{ArticleId, SiteKey, limits},
    search::words,
};

/// A word is also kept under its first letters, which joins "shipping" to "ships" in any language.
const STEM_CHARS: usize = 4;
/// How many times a word counts when it stands in the title or the heading.
const HEADING_WEIGHT: i64 = 3;
/// BM25's k1: how soon repeating a word stops adding to the score.
const SATURATION: f64 = 1.2;

#[derive(Serialize, ToSchema)]
pub struct Passage {
    pub article: ArticleSummary,
    /// The heading that it stands under. May be empty.
    pub heading: String,
    pub text: String,
}

pub struct Indexed {
    part: Part,
    counts: BTreeMap<String, i64>,
}

impl Indexed {
    pub fn new(title: &str, part: Part) -> Self {
        let mut counts = BTreeMap::new();
        for (text, weight) in [(title, HEADING_WEIGHT), (&part.heading, HEADING_WEIGHT), (&part.text, 1)] {
            for term in with_stems(words::of_text(text)) {
                *counts.entry(term).or_default() += weight;
            }
        }
        Self { part, counts }
    }
}

fn with_stems(mut words: Vec<String>) -> Vec<String> {
    let stemmed =
        words.iter().filter(|word| word.chars().count() > STEM_CHARS && word.chars().all(char::is_alphabetic));
    let stems: Vec<String> = stemmed.map(|word| word.chars().take(STEM_CHARS).collect()).collect();
    words.extend(stems);
    words
}

pub fn add(tx: &Tx, site: &SiteKey, article: &ArticleId, passages: &[Indexed]) -> Result<()> {
    for (position, Indexed { part, counts }) in (0_i64..).zip(passages) {
        tx.execute(
            "INSERT INTO passages (article_id, position, heading, text) VALUES (?1, ?2, ?3, ?4)",
            &[article, &position, &part.heading, &part.text],
        )?;
        for (term, count) in counts {
            tx.execute(
                "INSERT INTO passage_terms (site_key, term, article_id, position, weight) VALUES (?1, ?2, ?3, ?4, ?5)",
                &[site, term, article, &position, count],
            )?;
        }
    }
    Ok(())
}

pub fn remove(tx: &Tx, article: &ArticleId) -> Result<()> {
    tx.execute("DELETE FROM passage_terms WHERE article_id = ?1", &[article])?;
    tx.execute("DELETE FROM passages WHERE article_id = ?1", &[article])
}

/// The best first.
pub fn search(tx: &Tx, site: &SiteKey, question: &str, limit: usize) -> Result<Vec<Passage>> {
    let sql = "SELECT COUNT(*) AS total FROM passages p JOIN articles a ON a.id = p.article_id WHERE a.site_key = ?1";
    let total = tx.one(sql, &[site], |row| row.get::<i64>("total"))? as f64;
    let mut scores: HashMap<(ArticleId, i64), f64> = HashMap::new();
    for term in words::distinct(with_stems(words::of_query(&limits::cut(question, limits::QUERY_CHARS)))) {
        let holders = tx.all(
            "SELECT article_id, position, weight FROM passage_terms WHERE site_key = ?1 AND term = ?2",
            &[site, &term],
            |row| Ok(((row.get("article_id")?, row.get("position")?), row.get::<i64>("weight")? as f64)),
        )?;
        let held = holders.len() as f64;
        let rarity = (1.0 + (total - held + 0.5) / (held + 0.5)).ln();
        for (passage, weight) in holders {
            *scores.entry(passage).or_default() += rarity * weight / (weight + SATURATION);
        }
    }
    let mut ranked: Vec<_> = scores.into_iter().collect();
    ranked.sort_by(|(a, a_score), (b, b_score)| b_score.total_cmp(a_score).then_with(|| a.cmp(b)));
    let read = |((article, position), _): &((ArticleId, i64), f64)| {
        tx.one(
            "SELECT a.id, a.title, a.url, a.file_name, a.updated_at, p.heading, p.text
             FROM passages p JOIN articles a ON a.id = p.article_id WHERE p.article_id = ?1 AND p.position = ?2",
            &[article, position],
            |row| Ok(Passage { article: read_summary(row)?, heading: row.get("heading")?, text: row.get("text")? }),
        )
    };
    ranked.iter().take(limit).map(read).collect()
}
