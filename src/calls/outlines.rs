//! An outline is a page of someone's account, so the log keeps it for seven days. Only a saved scenario also has one.

use std::time::Duration;

use super::log;
use crate::{
    db::{Db, Json, Left, Tx},
    error::Result,
    jobs::Job,
    protocol::{CallId, Timestamp},
};

const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const LOOK_EVERY: Duration = Duration::from_mins(10);

pub fn job(db: Db) -> Job {
    Job::new("outlines", LOOK_EVERY, db, |db| async move {
        if db.look_up(next_due).await?.is_some() {
            db.write_in_steps(expire_next).await?;
            db.scrub().await?;
        }
        Ok(())
    })
}

/// Its index holds only the calls that are still to be done, however long the log is.
fn next_due(tx: &Tx) -> Result<Option<CallId>> {
    let sql = "SELECT id FROM calls WHERE quotes_page = 1 AND created_at < ?1 ORDER BY created_at LIMIT 1";
    tx.optional(sql, &[&(Timestamp::now() - KEPT_FOR)], |row| row.get("id"))
}

fn expire_next(tx: &Tx) -> Result<Left> {
    let Some(id) = next_due(tx)? else { return Ok(Left::Nothing) };
    if let Some(call) = log::find(tx, &id)?.map(|call| call.without_page()) {
        // An erasure clears the mark too, and what it has just written must stay.
        tx.execute(
            "UPDATE calls SET result = ?2, error = ?3, quotes_page = 0 WHERE id = ?1 AND quotes_page = 1",
            &[&id, &Json(&call.result), &call.error.as_ref().map(Json)],
        )?;
    }
    Ok(Left::More)
}
