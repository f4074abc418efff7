//! Lets a search for a visitor's names find them and their conversations, also after the names have changed.
//! A conversation's tags count among its names.

use std::time::Duration;

use super::{current, entries, revision::announce, tags};
use crate::{
    accounts::visitors,
    broker::Audience,
    db::{Db, Left, Lock, Tx},
    error::Result,
    jobs::Job,
    protocol::{ConversationId, Subject, TagId, Visitor, VisitorId, limits},
    search::{self, words},
};

/// A visitor's older conversations are left to the job.
const CONVERSATIONS_AT_ONCE: usize = 10;
const MOST_NAMES: usize = 10;
/// A page can change its names at any time, and SQLite takes each old word out of its index by itself.
const MOST_WORDS: usize = 40;
const NAME_CHARS: usize = 200;
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// In `search_backlog`, the `seq` of a document that holds names.
const NAMES: i64 = 0;

/// For when their details may have changed.
pub fn index_visitor(tx: &Tx, id: &VisitorId) -> Result<()> {
    if !search::describe_visitor(tx, id, &names(&visitors::get(tx, id)?))? {
        return Ok(());
    }
    let Some(site) = visitors::site(tx, id)? else { return Ok(()) };
    tx.announce(Audience::site(&site), Subject::Visitors, Some(&id.0));
    for (age, conversation) in current::all_of(tx, id)?.iter().rev().enumerate() {
        if age < CONVERSATIONS_AT_ONCE {
            index_names(tx, conversation, id)?;
            announce(tx, site.clone(), conversation);
        } else {
            index_names_later(tx, conversation)?;
        }
    }
    Ok(())
}

pub(super) fn index_names_later(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    let sql = "INSERT INTO search_backlog (subject, seq) VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    tx.execute(sql, &[conversation, &NAMES])
}

/// The same for all the conversations that have a tag.
pub(super) fn index_holders_later(tx: &Tx, tag: &TagId) -> Result<()> {
    let sql = "INSERT INTO search_backlog (subject, seq)
               SELECT conversation_id, ?2 FROM conversation_tags WHERE tag_id = ?1 ON CONFLICT DO NOTHING";
    tx.execute(sql, &[tag, &NAMES])
}

/// For when a conversation has become the visitor's, or its reply address or its tags have changed.
pub(super) fn index_names(tx: &Tx, conversation: &ConversationId, visitor: &VisitorId) -> Result<()> {
    let visitor = visitors::get(tx, visitor)?;
    let sql = "SELECT address FROM reply_addresses WHERE conversation_id = ?1";
    let address = tx.optional(sql, &[conversation], |row| row.get::<String>("address"))?.unwrap_or_default();
    let sql = "SELECT subject FROM conversations WHERE id = ?1";
    let subject = tx.one(sql, &[conversation], |row| row.get::<Option<String>>("subject"))?.unwrap_or_default();
    let tags = tags::names_on(tx, conversation)?.join(" ");
    search::set(tx, conversation, None, &format!("{} {} {address} {subject} {tags}", names(&visitor), visitor.label))
}

/// What the site signed, their contact, and those values of `user:data` whose keys are like `name`, `last_name` or `email`.
fn names(Visitor { user, contact, unverified, .. }: &Visitor) -> String {
    let verified = user.iter().flat_map(|user| [Some(&*user.id), user.name.as_deref(), user.email.as_deref()]);
    let is_name = |key: &str| ["name", "mail"].iter().any(|part| key.to_lowercase().contains(part));
    let unverified = unverified.iter().filter(|(key, _)| is_name(key)).map(|(_, value)| value.as_str());
    let contact = contact.iter().flat_map(|contact| [contact.name.as_deref(), Some(&*contact.address)]);
    let names = verified.chain(contact).chain(unverified).flatten().take(MOST_NAMES);
    names
        .flat_map(|name| words::of_query(&limits::cut(name, NAME_CHARS)))
        .take(MOST_WORDS)
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn job(db: Db) -> Job {
    Job::new("conversation_index", LOOK_EVERY, db, |db| async move {
        match db.look_up(next_in_backlog).await? {
            Some(_) => db.write_in_steps(index_next).await,
            None => Ok(()),
        }
    })
}

fn next_in_backlog(tx: &Tx) -> Result<Option<(String, i64)>> {
    tx.optional("SELECT subject, seq FROM search_backlog LIMIT 1", &[], |row| {
        Ok((row.get("subject")?, row.get("seq")?))
    })
}

/// The subject is a conversation or a visitor, or was erased meanwhile.
fn index_next(tx: &Tx) -> Result<Left> {
    let Some((subject, seq)) = next_in_backlog(tx)? else { return Ok(Left::Nothing) };
    let conversation = ConversationId::from(&*subject);
    let read_owner = || {
        let sql = "SELECT visitor_id FROM conversations WHERE id = ?1";
        tx.optional(sql, &[&conversation], |row| row.get::<VisitorId>("visitor_id"))
    };
    let visitor = read_owner()?.unwrap_or_else(|| VisitorId::from(&*subject));
    tx.lock(Lock::visitor(&visitor))?;
    match read_owner()? {
        Some(owner) if seq == NAMES => index_names(tx, &conversation, &owner)?,
        Some(_) => {
            let entry = entries::get(tx, &conversation, seq)?.entry;
            search::set(tx, &conversation, Some(seq), &entries::searched_text(&entry))?;
        }
        None if visitors::site(tx, &visitor)?.is_some() => index_visitor(tx, &visitor)?,
        None => {}
    }
    tx.execute("DELETE FROM search_backlog WHERE subject = ?1 AND seq = ?2", &[&subject, &seq]).map(|()| Left::More)
}
