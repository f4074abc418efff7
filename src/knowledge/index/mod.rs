//! A site's articles, held in a server's memory to be searched.
//!
//! The database has only each article's version and vectors. An index compares those versions with its own before every
//! search, so it is never stale, whichever server saved an article and whatever notices were lost.

mod by_words;
mod function_words;
mod lexicon;
mod ranking;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    time::{Duration, Instant},
};

use self::{
    function_words::Languages,
    lexicon::{Lexicon, WordId},
};
pub use self::{
    function_words::{is_function_word, languages_of, likeliest},
    ranking::Meaning,
};
use super::{Article, get, passages, vectors::Vector};
use crate::{
    broker::{Notice, Topic},
    db::{Left, Tx},
    error::Result,
    protocol::{ArticleId, SiteKey},
    search::words,
};

/// How long one read goes on loading articles, before other searches get their turn.
const STEP: Duration = Duration::from_millis(25);
/// An index starts afresh when the passages that have gone outnumber those that it has by this many.
const MOST_GAPS: usize = 1_000;

/// Call it in the write that saves the article.
pub fn note_saved(tx: &Tx, site: &SiteKey, article: &ArticleId) -> Result<()> {
    note_change(tx, site);
    tx.execute(
        "INSERT INTO article_versions (article_id, site_key, version) VALUES (?1, ?2, 1) ON CONFLICT (article_id)
         DO UPDATE SET version = article_versions.version + 1, model = NULL, vectors = NULL",
        &[article, site],
    )
}

pub fn remove(tx: &Tx, article: &ArticleId) -> Result<()> {
    let sql = "SELECT site_key FROM article_versions WHERE article_id = ?1";
    if let Some(site) = tx.optional(sql, &[article], |row| row.get("site_key"))? {
        note_change(tx, &site);
    }
    tx.execute("DELETE FROM article_versions WHERE article_id = ?1", &[article])
}

pub fn note_change(tx: &Tx, site: &SiteKey) {
    tx.publish(Topic::Articles, Notice::Articles(site.clone()));
}

pub fn sites_with_articles(tx: &Tx) -> Result<Vec<SiteKey>> {
    tx.all("SELECT DISTINCT site_key FROM article_versions", &[], |row| row.get("site_key"))
}

#[derive(Default)]
pub struct Index {
    articles: BTreeMap<ArticleId, Indexed>,
    lexicon: Lexicon,
}

struct Indexed {
    version: i64,
    /// Their numbers in the lexicon.
    passages: Range<usize>,
    words: Vec<WordId>,
    language: Languages,
    /// Whose vectors these are.
    model: Option<String>,
    /// One for each of its first passages.
    vectors: Vec<Vector>,
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.articles.is_empty()
    }

    /// Brings it nearer to what `tx` sees, with the vectors of `model` and of no other.
    pub fn catch_up(&mut self, tx: &Tx, site: &SiteKey, model: Option<&str>) -> Result<Left> {
        let sql = "SELECT article_id, version, model FROM article_versions WHERE site_key = ?1";
        let stored: Vec<(ArticleId, i64, Option<String>)> =
            tx.all(sql, &[site], |row| Ok((row.get("article_id")?, row.get("version")?, row.get("model")?)))?;
        let current: BTreeSet<_> = stored.iter().map(|(id, version, _)| (id, *version)).collect();
        for (_, gone) in self.articles.extract_if(.., |id, article| !current.contains(&(id, article.version))) {
            self.lexicon.remove(gone.passages, &gone.words);
        }
        if self.lexicon.numbers() > 2 * self.lexicon.passages() + MOST_GAPS {
            *self = Self::default();
        }

        let began = Instant::now();
        for (id, version, read_by) in stored {
            let read_by = read_by.filter(|read_by| Some(&**read_by) == model);
            if self.articles.get(&id).is_some_and(|article| article.model == read_by) {
                continue;
            }
            let vectors = if read_by.is_some() { read_vectors(tx, &id)? } else { Vec::new() };
            let article = match self.articles.remove(&id) {
                Some(article) => article,
                None => self.add(&get(tx, site, &id)?, version),
            };
            self.articles.insert(id, Indexed { model: read_by, vectors, ..article });
            if began.elapsed() > STEP {
                return Ok(Left::More);
            }
        }
        Ok(Left::Nothing)
    }

    fn add(&mut self, Article { summary, text }: &Article, version: i64) -> Indexed {
        let (first, mut all) = (self.lexicon.numbers(), Vec::new());
        for (position, part) in passages::cut(text).iter().enumerate() {
            let title = if position < passages::MOST_IN_FULL { &summary.title } else { "" };
            all.extend(self.lexicon.add([words::of_text(&part.label(title)), words::of_text(&part.text)]));
        }
        let language = function_words::likeliest(all.iter().map(|word| self.lexicon.word(*word).function_word_in));
        all.sort_unstable();
        all.dedup();
        all.shrink_to_fit();
        let passages = first..self.lexicon.numbers();
        Indexed { version, passages, words: all, language, model: None, vectors: Vec::new() }
    }
}

fn read_vectors(tx: &Tx, article: &ArticleId) -> Result<Vec<Vector>> {
    let sql = "SELECT vectors FROM article_versions WHERE article_id = ?1";
    Ok(tx.one(sql, &[article], |row| row.json::<Option<_>>("vectors"))?.unwrap_or_default())
}
