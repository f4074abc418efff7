//! The full-text index of conversations and visitors.
//!
//! A document is one message, one note, or a visitor's names. Its words are cut in Rust, so every database finds the
//! same, and no character that a person types reaches a database's query syntax.
//!
//! Each word is indexed once, and its beginnings are not. SQLite finds a beginning by reading through all the documents
//! that have it. So there the index is divided into volumes by the documents' ids, and a search reads the newest volumes
//! only until it has enough. That also keeps short the lists from which a deleted document's words must be removed.

pub mod phrases;
pub mod words;

use crate::{
    db::{Conditions, Dialect, Left, Row, Tx},
    error::{Error, Result},
    protocol::{ConversationId, VisitorId, limits},
};

/// From this length on, a word also finds the words that begin with it.
const BEGINNING_CHARS: usize = 3;
/// The same for a word with a digit: order 1001 is not order 10012, but a tracking number is found by its start.
const NUMBER_BEGINNING_CHARS: usize = 5;
/// As in the triggers of `migrations/0003_search.sql`.
const DOCUMENTS_PER_VOLUME: i64 = 65_536;
/// Marks the documents of visitors. No text has it among its words.
const VISITOR_MARK: &str = "§";
const REMOVED_DOCUMENTS_AT_ONCE: usize = 16;
/// SQLite takes each word out of its index by itself.
const REMOVED_BYTES_AT_ONCE: usize = 1_000;
const EXCERPT_CHARS: usize = 140;
const EXCERPT_STEP_CHARS: usize = 20;

/// What a person typed. A document matches if it has every word. The longest comes first.
pub struct Query(Vec<String>);

pub struct Document {
    /// Grows with every document that is added.
    pub id: i64,
    /// The id of its conversation, or of the visitor.
    pub subject: String,
    /// The entry that it stands for, if any.
    pub seq: Option<i64>,
}

impl Document {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self { id: row.get("id")?, subject: row.get("subject")?, seq: row.get("seq")? })
    }
}

impl Query {
    pub fn new(text: &str) -> Result<Self> {
        check_length(text)?;
        let mut words = words::of_query(text);
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        Ok(Self(words))
    }

    /// Finds visitors, and no conversations.
    pub fn for_visitors(text: &str) -> Result<Self> {
        let Self(mut words) = Self::new(text)?;
        words.extend((!words.is_empty()).then(|| VISITOR_MARK.to_owned()));
        Ok(Self(words))
    }

    /// The newest matching documents with an id below `before`.
    pub fn documents(&self, tx: &Tx, before: i64, limit: usize) -> Result<Vec<Document>> {
        match tx.dialect() {
            _ if self.0.is_empty() => Ok(Vec::new()),
            Dialect::Sqlite => self.documents_by_volume(tx, before, limit),
            Dialect::Postgres => {
                let term = |word: &String| format!("'{word}'{}", if is_beginning(word) { ":*" } else { "" });
                tx.all(
                    "SELECT id, subject, seq FROM search_documents
                     WHERE array_to_tsvector(string_to_array(words, ' ')) @@ CAST(?1 AS tsquery) AND id < ?2
                     ORDER BY id DESC LIMIT ?3",
                    &[&self.0.iter().map(term).collect::<Vec<_>>().join(" & "), &before, &(limit as i64)],
                    Document::read,
                )
            }
        }
    }

    fn documents_by_volume(&self, tx: &Tx, before: i64, limit: usize) -> Result<Vec<Document>> {
        let newest = "SELECT COALESCE(MAX(id), 0) AS id FROM search_documents WHERE id < ?1";
        let last_volume = tx.one(newest, &[&before], |row| row.get::<i64>("id"))? / DOCUMENTS_PER_VOLUME;
        let mut documents = Vec::new();
        for volume in (0..=last_volume).rev() {
            let term = |word: &String| format!("\"{volume}x{word}\"{}", if is_beginning(word) { "*" } else { "" });
            let terms: Vec<_> = self.0.iter().map(term).collect();
            // The longest word is likely the rarest, and where it is missing the others need not be read.
            if terms.len() > 1 && !tx.exists("SELECT 1 FROM search_index(?1) LIMIT 1", &[&terms[0]])? {
                continue;
            }
            documents.extend(tx.all(
                "SELECT d.id, d.subject, d.seq FROM search_index i JOIN search_documents d ON d.id = i.rowid
                 WHERE search_index MATCH ?1 AND i.rowid < ?2 ORDER BY i.rowid DESC LIMIT ?3",
                &[&terms.join(" "), &before, &((limit - documents.len()) as i64)],
                Document::read,
            )?);
            if documents.len() == limit {
                break;
            }
        }
        Ok(documents)
    }

    /// Whether the conversation has a matching document with an id of `from` or above.
    pub fn matches_from(&self, tx: &Tx, conversation: &ConversationId, from: i64) -> Result<bool> {
        let sql = "SELECT words FROM search_documents WHERE subject = ?1 AND id >= ?2";
        let documents = tx.all(sql, &[conversation, &from], |row| row.get::<String>("words"))?;
        Ok(documents.iter().any(|words| self.0.iter().all(|asked| words.split(' ').any(|word| finds(asked, word)))))
    }

    /// A stretch of `text` that begins shortly before the first word that was asked for.
    pub fn excerpt(&self, text: &str) -> String {
        let characters: Vec<char> = text.chars().collect();
        let has_word = |start: &usize| {
            let stretch: String = characters[*start..].iter().take(2 * EXCERPT_STEP_CHARS).collect();
            words::of_text(&stretch).iter().any(|word| self.0.iter().any(|asked| finds(asked, word)))
        };
        match (0..characters.len()).step_by(EXCERPT_STEP_CHARS).find(has_word) {
            None | Some(0) => limits::cut(text, EXCERPT_CHARS),
            Some(start) => limits::cut(&['…'].iter().chain(&characters[start..]).collect::<String>(), EXCERPT_CHARS),
        }
    }
}

pub fn check_length(query: &str) -> Result<()> {
    match query.chars().count() > limits::QUERY_CHARS {
        true => Err(Error::invalid(format!("A search may have at most {} characters.", limits::QUERY_CHARS))),
        false => Ok(()),
    }
}

fn is_beginning(word: &str) -> bool {
    word.chars().count() >= if word.chars().all(char::is_alphabetic) { BEGINNING_CHARS } else { NUMBER_BEGINNING_CHARS }
}

fn finds(asked: &str, word: &str) -> bool {
    word == asked || (word.starts_with(asked) && is_beginning(asked))
}

/// Adds the document of a new entry.
pub fn add(tx: &Tx, conversation: &ConversationId, seq: Option<i64>, text: &str) -> Result<()> {
    insert(tx, &conversation.0, seq, &stored_words(text))
}

/// Adds a conversation's document, or changes it. Without a `seq`, it is the one with the visitor's names.
pub fn set(tx: &Tx, conversation: &ConversationId, seq: Option<i64>, text: &str) -> Result<()> {
    replace(tx, &conversation.0, seq, &stored_words(text)).map(drop)
}

/// Sets the visitor's own document. False if it already had these names.
pub fn describe_visitor(tx: &Tx, visitor: &VisitorId, names: &str) -> Result<bool> {
    match stored_words(names) {
        words if words.is_empty() => {
            Ok(tx.count_changes("DELETE FROM search_documents WHERE subject = ?1", &[visitor])? > 0)
        }
        words => replace(tx, &visitor.0, None, &format!("{words} {VISITOR_MARK}")),
    }
}

/// Deletes a few documents of a conversation or a visitor, or a part of a long one.
pub fn remove_some(tx: &Tx, subject: &str) -> Result<Left> {
    let sql = format!("SELECT id, words FROM search_documents WHERE subject = ?1 LIMIT {REMOVED_DOCUMENTS_AT_ONCE}");
    let documents = tx.all(&sql, &[&subject], read_words)?;
    let mut allowance = if tx.dialect() == Dialect::Sqlite { REMOVED_BYTES_AT_ONCE } else { usize::MAX };
    for (id, words) in &documents {
        if let Some((space, _)) = words.match_indices(' ').find(|(at, _)| *at >= allowance) {
            tx.execute("UPDATE search_documents SET words = ?2 WHERE id = ?1", &[id, &&words[space + 1..]])?;
            return Ok(Left::More);
        }
        tx.execute("DELETE FROM search_documents WHERE id = ?1", &[id])?;
        allowance = allowance.saturating_sub(words.len());
    }
    Ok(if documents.len() == REMOVED_DOCUMENTS_AT_ONCE { Left::More } else { Left::Nothing })
}

fn read_words(row: &Row) -> Result<(i64, String)> {
    Ok((row.get("id")?, row.get("words")?))
}

fn stored_words(text: &str) -> String {
    words::distinct(words::of_text(text)).join(" ")
}

fn insert(tx: &Tx, subject: &str, seq: Option<i64>, words: &str) -> Result<()> {
    tx.execute("INSERT INTO search_documents (subject, seq, words) VALUES (?1, ?2, ?3)", &[&subject, &seq, &words])
}

/// A document keeps its id, and with it its place among the results. False if it already had these words.
fn replace(tx: &Tx, subject: &str, seq: Option<i64>, words: &str) -> Result<bool> {
    let mut conditions = Conditions::default();
    conditions.require("subject = ?", &[&subject]);
    match &seq {
        Some(seq) => conditions.require("seq = ?", &[seq]),
        None => conditions.require("seq IS NULL", &[]),
    }
    let sql = format!("SELECT id, words FROM search_documents {}", conditions.sql());
    let mut stored = tx.all(&sql, &conditions.params, read_words)?;
    if stored.is_empty() {
        return insert(tx, subject, seq, words).map(|()| true);
    }
    stored.retain(|(_, old)| old != words);
    for (id, _) in &stored {
        tx.execute("DELETE FROM search_documents WHERE id = ?1", &[id])?;
        let sql = "INSERT INTO search_documents (id, subject, seq, words) VALUES (?1, ?2, ?3, ?4)";
        tx.execute(sql, &[id, &subject, &seq, &words])?;
    }
    Ok(!stored.is_empty())
}
