//! Daily caps on model requests, so that nobody can run up the operator's bill. Days are UTC.

use crate::{
    db::Tx,
    error::Result,
    protocol::{SiteKey, Timestamp, VisitorId},
};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Copy)]
pub struct Caps {
    pub per_visitor: u32,
    pub per_site: u32,
}

/// Counts one request, or says which cap forbids it.
pub(super) fn count_request(tx: &Tx, caps: Caps, site: &SiteKey, visitor: &VisitorId) -> Result<Result<(), String>> {
    let today = Timestamp::now().0 / DAY_MS;
    tx.execute("DELETE FROM model_usage WHERE day < ?1", &[&today])?;
    let spenders = [("visitor", &*visitor.0, caps.per_visitor), ("site", &*site.0, caps.per_site)];
    for (kind, spender, cap) in spenders {
        let sql = "SELECT requests FROM model_usage WHERE day = ?1 AND spender = ?2";
        if tx.optional(sql, &[&today, &spender], |row| row.get("requests"))?.unwrap_or(0) >= i64::from(cap) {
            return Ok(Err(format!(
                "This {kind} has had its {cap} model requests for today (--model-requests-per-{kind})."
            )));
        }
    }
    for (_, spender, _) in spenders {
        tx.execute(
            "INSERT INTO model_usage (day, spender, requests) VALUES (?1, ?2, 1)
             ON CONFLICT (day, spender) DO UPDATE SET requests = model_usage.requests + 1",
            &[&today, &spender],
        )?;
    }
    Ok(Ok(()))
}
