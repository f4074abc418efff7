//! Old conversations, written straight into a database of this release or an earlier one.

use std::{collections::BTreeSet, path::Path};

use rusqlite::{Connection, params};

const VOCABULARY: f64 = 50_000.0;

/// Adds visitors `old_1`, `old_2` and so on, each with a long-resolved conversation of the same id.
pub fn add(folder: &Path, site: &str, visitors: usize, messages: usize, chars: usize) {
    let connection = Connection::open(folder.join("pagehand.db")).unwrap();
    let run = |sql: &str| connection.execute_batch(sql).unwrap();
    // Copying a row spares this from knowing each release's columns.
    run(&format!(
        "PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; BEGIN;
         CREATE TEMP TABLE old AS
             WITH RECURSIVE counted (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM counted WHERE n < {visitors})
             SELECT c.* FROM counted, (SELECT * FROM conversations LIMIT 1) c;
         UPDATE old SET id = 'old_' || rowid, visitor_id = 'old_' || rowid, site_key = '{site}', status = 'resolved',
             revision = {messages}, visitor_revision = {messages}, waiting_since = NULL, last_activity_at = rowid;
         INSERT INTO visitors (id, site_key) SELECT id, site_key FROM old;
         INSERT INTO conversations SELECT * FROM old;
         CREATE TEMP TABLE messages (conversation, seq, text, words)"
    ));
    let mut insert = connection.prepare("INSERT INTO messages VALUES (?1, ?2, ?3, ?4)").unwrap();
    for (visitor, seq) in (1..=visitors).flat_map(|visitor| (1..=messages as i64).map(move |seq| (visitor, seq))) {
        let text = text(chars);
        let words = Vec::from_iter(BTreeSet::from_iter(text.split(' '))).join(" ");
        insert.execute(params![format!("old_{visitor}"), seq, text, words]).unwrap();
    }
    run("INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, kind, author_kind, text,
                              created_at)
         SELECT conversation, seq, seq, seq, seq, 'message', 'visitor', text, 1 FROM messages;
         INSERT INTO search_documents SELECT NULL, conversation, seq, words FROM messages;
         COMMIT");
}

/// Made-up words of 3 to 10 letters. As in a real language, the one of rank `n` comes 1/`n` as often as the commonest.
pub fn text(chars: usize) -> String {
    let mut text = String::new();
    while text.len() < chars {
        let rank = VOCABULARY.powf(rand::random()) as u64;
        let bits = rank.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        text.extend((0..3 + (bits >> 61)).map(|place| char::from(b'a' + ((bits >> (5 * place + 8)) % 26) as u8)));
        text.push(' ');
    }
    text[..chars].trim_end().to_owned()
}
