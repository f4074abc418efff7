//! A scenario that was saved from a conversation is its visitor's data too.

use super::store;
use crate::{
    db::Tx,
    error::Result,
    protocol::{ConversationId, Scenario},
};

pub fn of(tx: &Tx, conversation: &ConversationId) -> Result<Vec<Scenario>> {
    let sql = "SELECT site_key, id FROM scenarios WHERE conversation_id = ?1 ORDER BY id";
    let found = tx.all(sql, &[conversation], |row| Ok((row.get("site_key")?, row.get("id")?)))?;
    found.iter().map(|(site, id)| store::get(tx, site, id)).collect()
}

/// Under the conversation's lock. Their results go with them.
pub fn erase(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    tx.execute("DELETE FROM scenarios WHERE conversation_id = ?1", &[conversation])
}
