//! The address or token from which each visitor last spoke today. The run that answers them may begin later, on any
//! server, and takes from that party's share.

use serde_json::{Value, json};

use super::{
    daily::{coded, today},
    party::{Claimant, Party},
};
use crate::{
    db::{Json, Tx},
    error::Result,
    protocol::VisitorId,
};

pub fn note(tx: &Tx, visitor: &VisitorId, source: &impl Claimant) -> Result<()> {
    tx.execute(
        "INSERT INTO share_sources (visitor_id, day, parties) VALUES (?1, ?2, ?3)
         ON CONFLICT (visitor_id) DO UPDATE SET day = ?2, parties = ?3
         WHERE share_sources.day <> ?2 OR share_sources.parties <> ?3",
        &[visitor, &today(), &Json(coded(tx, source)?)],
    )
}

pub fn is_noted_today(tx: &Tx, visitor: &VisitorId) -> Result<bool> {
    tx.exists("SELECT 1 FROM share_sources WHERE visitor_id = ?1 AND day = ?2", &[visitor, &today()])
}

/// Empty for the visitor of a test that an admin plays in the console.
pub fn of(tx: &Tx, visitor: &VisitorId) -> Result<Vec<Party>> {
    let sql = "SELECT parties FROM share_sources WHERE visitor_id = ?1";
    tx.optional(sql, &[visitor], |row| row.json("parties")).map(Option::unwrap_or_default)
}

/// All that shares keep about a visitor. Deleting the visitor deletes it.
pub fn export(tx: &Tx, visitor: &VisitorId) -> Result<Value> {
    let counts = tx.all("SELECT day, share, used FROM share_counts WHERE visitor_id = ?1", &[visitor], |row| {
        let (day, share, used) = (row.get::<i64>("day")?, row.get::<String>("share")?, row.get::<i64>("used")?);
        Ok(json!({"day": day, "share": share, "used": used}))
    })?;
    Ok(json!({"source": of(tx, visitor)?, "counts": counts}))
}
