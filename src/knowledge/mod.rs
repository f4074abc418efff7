//! A site's articles, which members and the AI agent answer from.

mod admissions;
mod citing;
mod embedded;
mod embedding;
pub mod extract;
mod file;
mod finder;
mod index;
mod likeness;
mod passages;
pub mod sources;
mod vectors;

pub use admissions::admits_no_answer;
pub use citing::{cited, cited_by_words};
pub use embedded::{VectorProgress, progress as vector_progress};
pub use embedding::job as vector_job;
pub use finder::{Finder, Passage};
pub use likeness::{Likeness, subject_words};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use utoipa::ToSchema;

use crate::{
    accounts::{Actor, admin_log},
    db::{Left, Row, Tx},
    error::{Error, Kind, Result, required_text},
    protocol::{ArticleId, SiteKey, SourceId, Timestamp},
};

pub const TITLE_CHARS: usize = 200;
const URL_CHARS: usize = 2_000;
const TEXT_CHARS: usize = 100_000;
const ARTICLES_PER_SITE: usize = 2_000;

const SUMMARY: &str = "id, title, url, file_name, updated_at,
    (SELECT source_id FROM source_pages WHERE article_id = articles.id) AS source_id";

#[derive(Clone, Serialize, ToSchema)]
pub struct ArticleSummary {
    pub id: ArticleId,
    pub title: String,
    /// Where visitors can read it.
    #[schema(required)]
    pub url: Option<String>,
    /// The file that it was uploaded from.
    #[schema(required)]
    file_name: Option<String>,
    /// The source that it was read from, and that replaces it when its page changes.
    #[schema(required)]
    source: Option<SourceId>,
    updated_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct Article {
    #[serde(flatten)]
    summary: ArticleSummary,
    text: String,
}

impl Article {
    pub fn content(self) -> ArticleContent {
        ArticleContent { title: self.summary.title, text: self.text, url: self.summary.url }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ArticleContent {
    title: String,
    /// Markdown or plain text.
    text: String,
    /// Where visitors can read it, if anywhere.
    url: Option<String>,
}

/// An article that is read and checked, which is too slow to do inside a write.
pub struct Prepared {
    content: ArticleContent,
    file_name: Option<String>,
}

impl Prepared {
    pub fn new(content: ArticleContent) -> Result<Self> {
        let title = required_text("article's title", &content.title, TITLE_CHARS)?;
        let text = required_text("article's text", &file::tidy(&content.text), TEXT_CHARS)?;
        let url = content.url.filter(|url| !url.trim().is_empty()).map(|url| web_address("link", &url));
        let url = url.transpose()?.map(String::from);
        Ok(Self { content: ArticleContent { title, text, url }, file_name: None })
    }

    /// The same, on a thread that may be kept busy.
    pub async fn aside(content: ArticleContent) -> Result<Self> {
        tokio::task::spawn_blocking(|| Self::new(content)).await.map_err(Error::internal)?
    }

    pub async fn from_file(name: &str, bytes: &[u8]) -> Result<Self> {
        let name = required_text("file's name", name, TITLE_CHARS)?;
        let prepared = Self::aside(file::read(&name, bytes).await?).await?;
        Ok(Self { file_name: Some(name), ..prepared })
    }
}

fn web_address(what: &str, text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.filter(|url| url.as_str().len() <= URL_CHARS).ok_or_else(|| {
        Error::invalid(format!(
            "The {what} must begin with https:// or http://, and have at most {URL_CHARS} characters."
        ))
    })
}

pub fn list(tx: &Tx, site: &SiteKey) -> Result<Vec<ArticleSummary>> {
    tx.all(&format!("SELECT {SUMMARY} FROM articles WHERE site_key = ?1 ORDER BY id"), &[site], read_summary)
}

pub fn has_articles(tx: &Tx, site: &SiteKey) -> Result<bool> {
    tx.exists("SELECT 1 FROM articles WHERE site_key = ?1 LIMIT 1", &[site])
}

pub fn get(tx: &Tx, site: &SiteKey, id: &ArticleId) -> Result<Article> {
    let read = |row: &Row| Ok(Article { summary: read_summary(row)?, text: row.get("text")? });
    tx.optional(&format!("SELECT {SUMMARY}, text FROM articles WHERE site_key = ?1 AND id = ?2"), &[site, id], read)?
        .ok_or_else(|| Error::not_found("article"))
}

pub fn create(tx: &Tx, by: &Actor, site: &SiteKey, article: Prepared) -> Result<Article> {
    if is_full(tx, site)? {
        return Err(Error::invalid(format!("A site may have at most {ARTICLES_PER_SITE} articles.")));
    }
    logged(tx, by, "article.added", site, store(tx, site, &ArticleId::generate(), article)?)
}

fn is_full(tx: &Tx, site: &SiteKey) -> Result<bool> {
    let count = "SELECT COUNT(id) AS articles FROM articles WHERE site_key = ?1";
    Ok(tx.one(count, &[site], |row| row.get::<i64>("articles"))? as usize >= ARTICLES_PER_SITE)
}

/// What to do if an article came from a file of the same name. It may be that file again, or another folder's `index.md`.
#[derive(Clone, Copy)]
pub enum Namesake {
    Refuse,
    Replace,
    Keep,
}

pub fn upload(tx: &Tx, by: &Actor, site: &SiteKey, mut article: Prepared, namesake: Namesake) -> Result<Article> {
    let mut earlier = list(tx, site)?;
    earlier.retain(|earlier| earlier.file_name == article.file_name);
    let has_its_title = |earlier: &ArticleSummary| earlier.title == article.content.title;
    if earlier.iter().any(has_its_title) {
        earlier.retain(has_its_title);
    }
    let refuse = |message: String| Err(Error::new(Kind::Conflict, "file_exists", message));
    match (namesake, &*earlier) {
        (_, []) => create(tx, by, site, article),
        (Namesake::Refuse, [first, ..]) => {
            refuse(format!("The article {:?} came from a file with this name.", first.title))
        }
        (Namesake::Replace, [only]) => {
            article.content.url = article.content.url.or(only.url.clone());
            update(tx, by, site, &only.id, article)
        }
        (Namesake::Replace, _) => {
            refuse("Several articles came from files with this name. Delete the one to replace, and keep both.".into())
        }
        (Namesake::Keep, _) => {
            for twin in earlier.iter().filter(|earlier| has_its_title(earlier)) {
                let twin = get(tx, site, &twin.id)?;
                if twin.text == article.content.text {
                    return Ok(twin);
                }
            }
            create(tx, by, site, article)
        }
    }
}

pub fn update(tx: &Tx, by: &Actor, site: &SiteKey, id: &ArticleId, article: Prepared) -> Result<Article> {
    get(tx, site, id)?;
    logged(tx, by, "article.updated", site, store(tx, site, id, article)?)
}

pub fn delete(tx: &Tx, by: &Actor, site: &SiteKey, id: &ArticleId) -> Result<()> {
    logged(tx, by, "article.removed", site, get(tx, site, id)?)?;
    remove(tx, id)
}

fn logged(tx: &Tx, by: &Actor, action: &str, site: &SiteKey, article: Article) -> Result<Article> {
    let ArticleSummary { id, title, .. } = &article.summary;
    admin_log::record(tx, Some(by), action, json!({"site": site, "id": id, "name": title})).map(|()| article)
}

fn remove(tx: &Tx, id: &ArticleId) -> Result<()> {
    index::remove(tx, id)?;
    tx.execute("DELETE FROM articles WHERE id = ?1", &[id])
}

/// Deletes one of a site's articles or sources.
pub fn delete_some(tx: &Tx, site: &SiteKey) -> Result<Left> {
    match tx.optional("SELECT id FROM articles WHERE site_key = ?1 LIMIT 1", &[site], |row| row.get("id"))? {
        Some(id) => remove(tx, &id).map(|()| Left::More),
        None => sources::delete_some(tx, site),
    }
}

fn store(tx: &Tx, site: &SiteKey, id: &ArticleId, article: Prepared) -> Result<Article> {
    let ArticleContent { title, text, url } = &article.content;
    tx.execute(
        "INSERT INTO articles (id, site_key, title, url, file_name, updated_at, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT (id) DO UPDATE
         SET title = excluded.title, url = excluded.url, updated_at = excluded.updated_at, text = excluded.text",
        &[id, site, title, url, &article.file_name, &Timestamp::now(), text],
    )?;
    index::note_saved(tx, site, id)?;
    get(tx, site, id)
}

fn read_summary(row: &Row) -> Result<ArticleSummary> {
    Ok(ArticleSummary {
        id: row.get("id")?,
        title: row.get("title")?,
        url: row.get("url")?,
        file_name: row.get("file_name")?,
        source: row.get("source_id")?,
        updated_at: row.get("updated_at")?,
    })
}
