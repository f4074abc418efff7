//! Changes a conversation's tags and priority. Each change is an event in its thread, which the visitor does not get.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    answering,
    entries::{Content, NewEntry},
    episodes, indexing,
    standing::Standing,
    tags::{self, Folded, PER_CONVERSATION},
};
use crate::{
    db::Tx,
    error::{Error, Result},
    protocol::{Author, ConversationId, Event, Priority},
};

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TagChanges {
    /// A name that the site does not have yet becomes one of its tags.
    #[serde(default)]
    #[schema(max_items = 20)]
    pub add: Vec<String>,
    #[serde(default)]
    #[schema(max_items = 20)]
    pub remove: Vec<String>,
}

/// Makes the thread's entry, with its author.
pub trait By: FnOnce(Content) -> NewEntry {}
impl<T: FnOnce(Content) -> NewEntry> By for T {}

/// Leaves its other tags as they are, so two who tag it at once both succeed. Fails if there is no room for all.
pub fn change(tx: &Tx, conversation: &Standing, changes: &TagChanges, by: impl By) -> Result<()> {
    match change_what_fits(tx, conversation, changes, by)? {
        Some(no_room) => Err(no_room),
        None => Ok(()),
    }
}

/// Gives it these tags and no others.
pub fn replace(tx: &Tx, conversation: &Standing, names: Vec<String>, by: impl By) -> Result<()> {
    let wanted: BTreeSet<_> = names.iter().map(|name| Folded::new(name)).collect();
    let mut remove = tags::names_on(tx, &conversation.id)?;
    remove.retain(|name| !wanted.contains(&Folded::new(name)));
    change(tx, conversation, &TagChanges { add: names, remove }, by)
}

/// For where a limit must not cost the visitor anything. Returns why a tag was left out, if one was.
pub fn change_what_fits(tx: &Tx, conversation: &Standing, changes: &TagChanges, by: impl By) -> Result<Option<Error>> {
    let Standing { id, site, .. } = conversation;
    let (mut add, remove) = changes.checked()?;
    let (leaving, staying): (Vec<_>, Vec<_>) =
        tags::of_conversation(tx, id)?.into_iter().partition(|tag| remove.contains(&Folded::new(&tag.name)));
    for tag in &staying {
        add.remove(&Folded::new(&tag.name));
    }
    for tag in &leaving {
        tx.execute("DELETE FROM conversation_tags WHERE conversation_id = ?1 AND tag_id = ?2", &[id, &tag.id])?;
    }
    let (mut added, mut no_room) = (Vec::new(), None);
    // In the order of their names, so that two writes which create the same tags do not wait for each other.
    for name in add.values() {
        if staying.len() + added.len() >= PER_CONVERSATION {
            no_room = Some(too_many());
        } else if let Some(tag) = tags::find_or_create(tx, site, name)? {
            tx.execute("INSERT INTO conversation_tags (conversation_id, tag_id) VALUES (?1, ?2)", &[id, &tag.id])?;
            added.push(tag.name);
        } else {
            no_room = Some(tags::site_is_full());
        }
    }
    if !added.is_empty() || !leaving.is_empty() {
        let removed = leaving.into_iter().map(|tag| tag.name).collect();
        indexing::index_names(tx, id, &conversation.reach.visitor)?;
        record(tx, id, by(Content::Event(Event::TagsChanged { added, removed })))?;
    }
    Ok(no_room)
}

impl TagChanges {
    /// The names to add, each as it was first spelt, and those to remove.
    pub fn checked(&self) -> Result<(BTreeMap<Folded, String>, BTreeSet<Folded>)> {
        if self.add.len().max(self.remove.len()) > PER_CONVERSATION {
            return Err(too_many());
        }
        let remove: BTreeSet<_> = self.remove.iter().map(|name| Folded::new(name)).collect();
        let mut add = BTreeMap::new();
        for name in &self.add {
            let (name, folded) = (tags::checked_name(name)?, Folded::new(name));
            if remove.contains(&folded) {
                return Err(Error::invalid(format!("The tag {name:?} cannot be both added and removed.")));
            }
            add.entry(folded).or_insert(name);
        }
        Ok((add, remove))
    }
}

fn too_many() -> Error {
    Error::invalid(format!("A conversation may have at most {PER_CONVERSATION} tags."))
}

pub fn priority(tx: &Tx, id: &ConversationId) -> Result<Priority> {
    tx.one("SELECT priority FROM conversations WHERE id = ?1", &[id], |row| row.get("priority"))
}

pub fn set_priority(tx: &Tx, conversation: &Standing, priority: Priority, by: impl By) -> Result<()> {
    let sql = "UPDATE conversations SET priority = ?2 WHERE id = ?1 AND priority <> ?2";
    if tx.count_changes(sql, &[&conversation.id, &priority])? > 0 {
        record(tx, &conversation.id, by(Content::Event(Event::PriorityChanged { priority })))?;
    }
    Ok(())
}

/// When two conversations are merged: `into` gets the tags of `from`, and the higher of the priorities that were set.
pub(super) fn inherit(tx: &Tx, into: &Standing, from: &ConversationId) -> Result<()> {
    let by = |content| NewEntry::new(Author::SYSTEM, content);
    change_what_fits(tx, into, &TagChanges { add: tags::names_on(tx, from)?, remove: Vec::new() }, by)?;
    let both = [priority(tx, from)?, priority(tx, &into.id)?];
    match both.into_iter().filter(|priority| *priority != Priority::Normal).max() {
        Some(higher) => set_priority(tx, into, higher, by),
        None => Ok(()),
    }
}

fn record(tx: &Tx, id: &ConversationId, event: NewEntry) -> Result<()> {
    episodes::copy_triage(tx, id)?;
    answering::record(tx, id, event).map(drop)
}
