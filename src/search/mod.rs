//! The full-text index of conversations.
//!
//! A document is one message, one note, or who the visitor is. Its words are cut in Rust, so every database finds the
//! same, and no character that a person types reaches a database's query syntax.

pub mod words;

use std::ops::RangeInclusive;

use crate::{
    db::{Dialect, Tx},
    error::{Error, Result},
    protocol::{ConversationId, limits},
};

/// A word of this many letters also finds the words that begin with it. The index keeps exactly these beginnings,
/// since any other would cost a walk through every document that has it.
const BEGINNING_CHARS: RangeInclusive<usize> = 3..=12;
const EXCERPT_CHARS: usize = 140;
const EXCERPT_STEP_CHARS: usize = 20;

/// What a person typed. A document matches if it has every word.
pub struct Query(Vec<String>);

pub struct Document {
    /// Grows with every document that is added.
    pub id: i64,
    pub conversation: ConversationId,
    /// The entry that it stands for, if any.
    pub seq: Option<i64>,
}

impl Query {
    pub fn new(text: &str) -> Result<Self> {
        if text.chars().count() > limits::QUERY_CHARS {
            return Err(Error::invalid(format!("A search may have at most {} characters.", limits::QUERY_CHARS)));
        }
        Ok(Self(words::of_query(text)))
    }

    /// The newest matching documents with an id below `before`.
    pub fn documents(&self, tx: &Tx, before: i64, limit: usize) -> Result<Vec<Document>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let spell = |quote: char, beginning: &str, and: &str| {
            let term =
                |word: &String| format!("{quote}{word}{quote}{}", if is_beginning(word) { beginning } else { "" });
            self.0.iter().map(term).collect::<Vec<_>>().join(and)
        };
        let (sql, terms) = match tx.dialect() {
            Dialect::Sqlite => (
                "SELECT d.id, d.conversation_id, d.seq FROM search_index i JOIN search_documents d ON d.id = i.rowid
                 WHERE search_index MATCH ?1 AND i.rowid < ?2 ORDER BY i.rowid DESC LIMIT ?3",
                spell('"', "*", " "),
            ),
            Dialect::Postgres => (
                "SELECT id, conversation_id, seq FROM search_documents
                 WHERE array_to_tsvector(string_to_array(words, ' ')) @@ CAST(?1 AS tsquery) AND id < ?2
                 ORDER BY id DESC LIMIT ?3",
                spell('\'', ":*", " & "),
            ),
        };
        tx.all(sql, &[&terms, &before, &(limit as i64)], |row| {
            Ok(Document { id: row.get("id")?, conversation: row.get("conversation_id")?, seq: row.get("seq")? })
        })
    }

    /// Whether the conversation has a matching document with an id of `from` or above.
    pub fn matches_from(&self, tx: &Tx, conversation: &ConversationId, from: i64) -> Result<bool> {
        let sql = "SELECT words FROM search_documents WHERE conversation_id = ?1 AND id >= ?2";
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

/// A word with a digit in it is exact: order 1001 is not order 10012.
fn is_beginning(word: &str) -> bool {
    BEGINNING_CHARS.contains(&word.chars().count()) && word.chars().all(char::is_alphabetic)
}

fn finds(asked: &str, word: &str) -> bool {
    word == asked || (word.starts_with(asked) && is_beginning(asked))
}

pub fn add(tx: &Tx, conversation: &ConversationId, seq: Option<i64>, text: &str) -> Result<()> {
    tx.execute(
        "INSERT INTO search_documents (conversation_id, seq, words) VALUES (?1, ?2, ?3)",
        &[conversation, &seq, &words::distinct(words::of_text(text)).join(" ")],
    )
}
