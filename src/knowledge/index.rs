//! Finds the passages that best answer a question, by BM25.
//!
//! A question has words that its answer lacks, so any word is enough here, and the rare ones count most. Passages are
//! of similar length, so their length is left out of the score.
//!
//! Passages are not stored: they are cut from the article again when they are found. A release that cuts them or their
//! terms in another way empties `article_shards` in its migration, and the job builds it anew.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Article, ArticleSummary, get,
    passages::{self, Part},
    shards::{self, Postings},
};
use crate::{
    db::{Db, Lock, Tx},
    error::{Error, Result},
    jobs::Job,
    protocol::{ArticleId, SiteKey, limits},
    search::words,
};

/// A word is also kept under its first letters, which joins "shipping" to "ships" in any language.
const STEM_CHARS: usize = 4;
/// How many times a word counts when it stands in the title or the heading.
const HEADING_WEIGHT: u32 = 3;
/// BM25's k1: how soon repeating a word stops adding to the score.
const SATURATION: f64 = 1.2;
const UNINDEXED: &str = "FROM articles a WHERE NOT EXISTS (SELECT 1 FROM article_shards WHERE article_id = a.id)";
/// How many of the articles that the job has not reached yet a search indexes for itself.
const UNINDEXED_PER_SEARCH: i64 = 20;
/// Only a migration leaves articles to the job.
const LOOK_EVERY: Duration = Duration::from_hours(1);

#[derive(Serialize, ToSchema)]
pub struct Passage {
    pub article: ArticleSummary,
    /// The heading that it stands under. May be empty.
    pub heading: String,
    pub text: String,
}

/// One article's index, or the shards of it that a search needs.
#[derive(Default)]
pub struct Index {
    passages: usize,
    shards: BTreeMap<i64, String>,
}

impl Index {
    /// Too slow to call inside a write.
    pub fn new(title: &str, text: &str) -> Self {
        let parts = passages::cut(text);
        let mut terms: BTreeMap<String, Postings> = BTreeMap::new();
        for term in with_stems(words::of_text(title)) {
            terms.entry(term).or_default().everywhere += HEADING_WEIGHT;
        }
        for (position, Part { heading, above, text }) in parts.iter().enumerate() {
            for (text, weight) in [(heading, HEADING_WEIGHT), (above, 1), (text, 1)] {
                for term in with_stems(words::of_text(text)) {
                    let passages = &mut terms.entry(term).or_default().passages;
                    match passages.last_mut() {
                        Some((last, sum)) if *last == position => *sum += weight,
                        _ => passages.push((position, weight)),
                    }
                }
            }
        }
        Self { passages: parts.len(), shards: shards::pack(&terms) }
    }

    /// The positions of the passages that have the term, each with its weight there.
    fn holders(&self, term: &str) -> Vec<(usize, u32)> {
        let shard = shards::numbers(term).find_map(|number| self.shards.get(&number));
        let Postings { everywhere, passages } = shard.and_then(|shard| shards::find(shard, term)).unwrap_or_default();
        if everywhere == 0 {
            return passages;
        }
        let mut all: Vec<_> = (0..self.passages).map(|position| (position, everywhere)).collect();
        passages.into_iter().for_each(|(position, weight)| all[position].1 += weight);
        all
    }
}

fn with_stems(mut words: Vec<String>) -> Vec<String> {
    let stemmed =
        words.iter().filter(|word| word.chars().count() > STEM_CHARS && word.chars().all(char::is_alphabetic));
    let stems: Vec<String> = stemmed.map(|word| word.chars().take(STEM_CHARS).collect()).collect();
    words.extend(stems);
    words
}

pub fn add(tx: &Tx, site: &SiteKey, article: &ArticleId, index: &Index) -> Result<()> {
    index.shards.iter().try_for_each(|(number, terms)| {
        tx.execute(
            "INSERT INTO article_shards (article_id, shard, site_key, passages, terms) VALUES (?1, ?2, ?3, ?4, ?5)",
            &[article, number, site, &(index.passages as i64), terms],
        )
    })
}

pub fn remove(tx: &Tx, article: &ArticleId) -> Result<()> {
    tx.execute("DELETE FROM article_shards WHERE article_id = ?1", &[article])
}

/// Indexes the articles that have no index, one to a write.
pub fn job(db: Db) -> Job {
    Job::new("article_index", LOOK_EVERY, db, |db| async move {
        let all = |tx: &Tx| {
            let sql = format!("SELECT site_key, id {UNINDEXED}");
            tx.all(&sql, &[], |row| Ok((row.get("site_key")?, row.get("id")?)))
        };
        for (site, id) in db.search(all).await? {
            index_later(&db, site, id).await?;
        }
        Ok(())
    })
}

async fn index_later(db: &Db, site: SiteKey, id: ArticleId) -> Result<()> {
    // An article that is saved meanwhile gets its index then, and one that is deleted needs none.
    let is_due = |tx: &Tx, id: &ArticleId| tx.exists(&format!("SELECT 1 {UNINDEXED} AND id = ?1"), &[id]);
    let (key, article) = (site.clone(), id.clone());
    let build = move |tx: &Tx| is_due(tx, &article)?.then(|| index_of(tx, &key, &article)).transpose();
    let Some(index) = db.search(build).await? else { return Ok(()) };
    db.write(Lock::site(&site), move |tx| if is_due(tx, &id)? { add(tx, &site, &id, &index) } else { Ok(()) }).await
}

fn index_of(tx: &Tx, site: &SiteKey, id: &ArticleId) -> Result<Index> {
    get(tx, site, id).map(|Article { summary, text }| Index::new(&summary.title, &text))
}

/// The best first, and the older of two that are equally good. Only the beginning of a long question counts.
pub fn search(tx: &Tx, site: &SiteKey, question: &str, limit: usize) -> Result<Vec<Passage>> {
    let terms = words::distinct(with_stems(words::of_query(&limits::cut(question, limits::QUERY_CHARS))));
    let (ids, indexes): (Vec<_>, Vec<_>) = read_indexes(tx, site, &terms)?.into_iter().unzip();
    let total = indexes.iter().map(|index| index.passages).sum::<usize>() as f64;
    let mut scores: Vec<_> = indexes.iter().map(|index| vec![0.0; index.passages]).collect();
    for term in &terms {
        let holders: Vec<_> = indexes.iter().map(|index| index.holders(term)).collect();
        let held = holders.iter().map(Vec::len).sum::<usize>() as f64;
        let rarity = (1.0 + (total - held + 0.5) / (held + 0.5)).ln();
        for (scores, holders) in scores.iter_mut().zip(holders) {
            for (position, weight) in holders {
                scores[position] += rarity * f64::from(weight) / (f64::from(weight) + SATURATION);
            }
        }
    }
    let mut ranked: Vec<(f64, &ArticleId, usize)> = Vec::new();
    for (id, scores) in ids.iter().zip(scores) {
        let found = scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0);
        ranked.extend(found.map(|(position, score)| (score, id, position)));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(limit).map(|(_, id, position)| passage(tx, site, id, position)).collect()
}

/// Of each of the site's articles, the shards that would hold `terms`.
fn read_indexes(tx: &Tx, site: &SiteKey, terms: &[String]) -> Result<BTreeMap<ArticleId, Index>> {
    let numbers: BTreeSet<i64> = terms.iter().flat_map(|term| shards::numbers(term)).collect();
    let mut indexes: BTreeMap<ArticleId, Index> = BTreeMap::new();
    for number in numbers {
        let rows = tx.all(
            "SELECT article_id, passages, terms FROM article_shards WHERE site_key = ?1 AND shard = ?2",
            &[site, &number],
            |row| Ok((row.get("article_id")?, row.get::<i64>("passages")?, row.get("terms")?)),
        )?;
        for (article, passages, shard) in rows {
            let index = indexes.entry(article).or_default();
            index.passages = passages as usize;
            index.shards.insert(number, shard);
        }
    }
    let unindexed = format!("SELECT id {UNINDEXED} AND site_key = ?1 LIMIT ?2");
    for id in tx.all(&unindexed, &[site, &UNINDEXED_PER_SEARCH], |row| row.get("id"))? {
        let index = index_of(tx, site, &id)?;
        indexes.insert(id, index);
    }
    Ok(indexes)
}

fn passage(tx: &Tx, site: &SiteKey, id: &ArticleId, position: usize) -> Result<Passage> {
    let Article { summary, text } = get(tx, site, id)?;
    let part = passages::cut(&text).into_iter().nth(position);
    let Part { heading, text, .. } =
        part.ok_or_else(|| Error::internal("an article's index names a passage that it lacks"))?;
    Ok(Passage { article: summary, heading, text })
}
