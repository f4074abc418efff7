//! A site's tags, and which conversations have them. `tagging` puts them on and takes them off.
//!
//! A conversation refers to a tag by its id, so a new name is one write. Everyone else names a tag, in any case.

use icu_normalizer::ComposingNormalizerBorrowed;
use serde::Deserialize;

use crate::{
    broker::Audience,
    db::{Conditions, Param, Row, Stored, Tx},
    error::{Error, Result, required_text},
    protocol::{ConversationId, Member, Role, SiteKey, Subject, Tag, TagId},
};

pub const NAME_CHARS: usize = 50;
pub const PER_CONVERSATION: usize = 20;
const PER_SITE: i64 = 500;
/// Up to this many, a tag's conversations are quicker to sort than to come across in a list of all.
const FEW: usize = 2_000;

/// A tag's name as it is compared.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "String")]
pub struct Folded(String);

impl Folded {
    pub fn new(name: &str) -> Self {
        Self(tidy(&name.to_lowercase()))
    }
}

impl From<String> for Folded {
    fn from(name: String) -> Self {
        Self::new(&name)
    }
}

impl Param for Folded {
    fn store(&self) -> Stored<'_> {
        self.0.store()
    }
}

fn tidy(name: &str) -> String {
    let spaced = name.split_whitespace().collect::<Vec<_>>().join(" ");
    ComposingNormalizerBorrowed::new_nfc().normalize(&spaced).into_owned()
}

/// The name as it is stored. It has no comma, so that a list of tags can be typed and read.
pub fn checked_name(name: &str) -> Result<String> {
    let name = required_text("tag's name", &tidy(name), NAME_CHARS)?;
    if name.chars().any(|character| character == ',' || character.is_control()) {
        return Err(Error::invalid("A tag's name cannot have a comma or a control character."));
    }
    Ok(name)
}

fn read(row: &Row) -> Result<Tag> {
    Ok(Tag { id: row.get("id")?, site: row.get("site_key")?, name: row.get("name")? })
}

/// Those of the member's sites, oldest first.
pub fn list(tx: &Tx, member: &Member, site: &Option<SiteKey>) -> Result<Vec<Tag>> {
    let mut conditions = Conditions::default();
    conditions.require("site_key NOT IN (SELECT key FROM sites WHERE deleted = 1)", &[]);
    if member.role != Role::Admin {
        conditions.require_one_of("site_key", &member.sites);
    }
    conditions.require_if_some("site_key = ?", site);
    tx.all(&format!("SELECT id, site_key, name FROM tags {} ORDER BY id", conditions.sql()), &conditions.params, read)
}

/// By name.
pub fn of_site(tx: &Tx, site: &SiteKey) -> Result<Vec<Tag>> {
    tx.all("SELECT id, site_key, name FROM tags WHERE site_key = ?1 ORDER BY folded", &[site], read)
}

/// By name.
pub(super) fn of_conversation(tx: &Tx, id: &ConversationId) -> Result<Vec<Tag>> {
    let sql = "SELECT g.id, g.site_key, g.name FROM conversation_tags l JOIN tags g ON g.id = l.tag_id
               WHERE l.conversation_id = ?1 ORDER BY g.folded";
    tx.all(sql, &[id], read)
}

pub fn names_on(tx: &Tx, id: &ConversationId) -> Result<Vec<String>> {
    Ok(of_conversation(tx, id)?.into_iter().map(|tag| tag.name).collect())
}

pub(super) fn get(tx: &Tx, site: &SiteKey, id: &TagId) -> Result<Tag> {
    let sql = "SELECT id, site_key, name FROM tags WHERE site_key = ?1 AND id = ?2";
    tx.optional(sql, &[site, id], read)?.ok_or_else(|| Error::not_found("tag"))
}

pub(super) fn find(tx: &Tx, site: &SiteKey, name: &str) -> Result<Option<Tag>> {
    let sql = "SELECT id, site_key, name FROM tags WHERE folded = ?1 AND site_key = ?2";
    tx.optional(sql, &[&Folded::new(name), site], read)
}

/// None if it is new, and the site has no room for it. `name` has been checked.
pub(super) fn find_or_create(tx: &Tx, site: &SiteKey, name: &str) -> Result<Option<Tag>> {
    if let Some(tag) = find(tx, site, name)? {
        return Ok(Some(tag));
    }
    // Another conversation may be given the same new tag at this moment.
    tx.execute(
        "INSERT INTO tags (id, site_key, name, folded) SELECT ?1, ?2, ?3, ?4
         WHERE (SELECT COUNT(*) FROM tags WHERE site_key = ?2) < ?5 ON CONFLICT DO NOTHING",
        &[&TagId::generate(), site, &name, &Folded::new(name), &PER_SITE],
    )?;
    tx.announce(Audience::site(site), Subject::Tags, None);
    find(tx, site, name)
}

pub(super) fn site_is_full() -> Error {
    Error::invalid(format!("A site may have at most {PER_SITE} tags. An admin can remove some."))
}

/// A condition that takes a [`Folded`]: the conversation whose id is in `column` has that tag.
pub fn is_on(column: &str) -> String {
    format!(
        "EXISTS (SELECT 1 FROM conversation_tags l JOIN tags g ON g.id = l.tag_id
                 WHERE l.conversation_id = {column} AND g.folded = ?)"
    )
}

/// Stands before `conversations c` in a `FROM`, with [`IS_HOLDER`] among the conditions. SQLite keeps this order of tables.
pub(super) const BY_WAY_OF_TAG: &str = "tags wanted CROSS JOIN conversation_tags held CROSS JOIN";
/// Takes a [`Folded`].
pub(super) const IS_HOLDER: &str = "wanted.folded = ? AND held.tag_id = wanted.id AND c.id = held.conversation_id";

pub(super) fn is_rare(tx: &Tx, name: &Folded) -> Result<bool> {
    let sql = format!(
        "SELECT 1 FROM tags g JOIN conversation_tags l ON l.tag_id = g.id WHERE g.folded = ?1 LIMIT 1 OFFSET {FEW}"
    );
    Ok(!tx.exists(&sql, &[name])?)
}
