//! How far the flow has come in a conversation.

use crate::{db::Tx, error::Result, protocol::ConversationId};

#[derive(Default)]
pub struct Cursor {
    /// The visitor's entries up to here have been taken, or are not the flow's to answer.
    pub seq: i64,
    pub greeted: bool,
}

impl Cursor {
    pub fn load(tx: &Tx, conversation: &ConversationId) -> Result<Self> {
        let cursor =
            tx.optional("SELECT seq, greeted FROM flow_cursors WHERE conversation_id = ?1", &[conversation], |row| {
                Ok(Self { seq: row.get("seq")?, greeted: row.get("greeted")? })
            })?;
        Ok(cursor.unwrap_or_default())
    }

    pub fn save(&self, tx: &Tx, conversation: &ConversationId) -> Result<()> {
        tx.execute(
            "INSERT INTO flow_cursors (conversation_id, seq, greeted) VALUES (?1, ?2, ?3)
             ON CONFLICT (conversation_id)
             DO UPDATE SET seq = excluded.seq, greeted = excluded.greeted",
            &[conversation, &self.seq, &self.greeted],
        )
    }
}
