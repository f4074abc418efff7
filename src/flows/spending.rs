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

/// Counts one request, or says which cap forbids it. Checking and counting are one statement, so servers cannot race.
pub(super) fn count_request(tx: &Tx, caps: Caps, site: &SiteKey, visitor: &VisitorId) -> Result<Result<(), String>> {
    let today = Timestamp::now().0 / DAY_MS;
    tx.execute("DELETE FROM model_usage WHERE day < ?1", &[&today])?;
    for (kind, spender, cap) in [("visitor", &*visitor.0, caps.per_visitor), ("site", &*site.0, caps.per_site)] {
        let counted = tx.count_changes(
            "INSERT INTO model_usage (day, spender, requests) SELECT ?1, ?2, 1 WHERE ?3 > 0
             ON CONFLICT (day, spender) DO UPDATE SET requests = model_usage.requests + 1 WHERE model_usage.requests < ?3",
            &[&today, &spender, &i64::from(cap)],
        )?;
        if counted == 0 {
            return Ok(Err(format!(
                "This {kind} has had its {cap} model requests for today (--model-requests-per-{kind})."
            )));
        }
    }
    Ok(Ok(()))
}
