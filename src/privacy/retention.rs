//! Erases the conversations that have been still for longer than their site keeps them.

use std::{convert::Infallible, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    accounts::{admin_log, sites, visitors},
    conversations,
    db::{Db, Tx},
    error::{Error, Result},
    protocol::{ConversationId, SiteKey, Timestamp, VisitorId},
};

const LONGEST_DAYS: u32 = 3_650;
const LOOK_EVERY: Duration = Duration::from_mins(10);
/// Few enough that other writes do not wait long behind them.
const AT_ONCE: i64 = 20;

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Retention {
    /// How long after its last activity a conversation is erased. Null keeps it for good.
    #[schema(required, minimum = 1, maximum = 3650)]
    pub days: Option<u32>,
}

impl sites::Setting for Retention {
    const NAME: &'static str = "retention";

    fn check(&self) -> Result<()> {
        match self.days.is_none_or(|days| (1..=LONGEST_DAYS).contains(&days)) {
            true => Ok(()),
            false => Err(Error::invalid(format!("A retention period has 1 to {LONGEST_DAYS} days."))),
        }
    }
}

/// Runs until it is dropped.
pub async fn enforce(db: &Db) -> Infallible {
    loop {
        // A failure is logged where it happens, and the next round tries again.
        for site in db.read(sites::list).await.unwrap_or_default() {
            let _ = sweep(db, site.key).await;
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

async fn sweep(db: &Db, site: SiteKey) -> Result<()> {
    let mut erased = 0;
    loop {
        let key = site.clone();
        if db.read(move |tx| Ok(expired(tx, &key)?.is_empty() && silent_visitors(tx, &key)?.is_empty())).await? {
            break;
        }
        let key = site.clone();
        erased += db.write(move |tx| erase_some(tx, &key)).await?;
    }
    if erased > 0 {
        let details = json!({"site": site, "conversations": erased});
        db.write(move |tx| admin_log::record(tx, None, "retention.applied", details)).await?;
        db.scrub().await?;
    }
    Ok(())
}

fn cutoff(tx: &Tx, site: &SiteKey) -> Result<Option<Timestamp>> {
    Ok(sites::setting::<Retention>(tx, site)?.days.map(|days| Timestamp::now() - Duration::from_hours(24) * days))
}

/// Those whose details were stored long ago, though they never wrote.
fn silent_visitors(tx: &Tx, site: &SiteKey) -> Result<Vec<VisitorId>> {
    let Some(cutoff) = cutoff(tx, site)? else { return Ok(Vec::new()) };
    tx.all(
        "SELECT id FROM visitors v WHERE described_at < ?2 AND site_key = ?1 AND blocked = 0
         AND NOT EXISTS (SELECT 1 FROM conversations WHERE visitor_id = v.id) LIMIT ?3",
        &[site, &cutoff, &AT_ONCE],
        |row| row.get("id"),
    )
}

fn expired(tx: &Tx, site: &SiteKey) -> Result<Vec<(ConversationId, VisitorId)>> {
    let Some(cutoff) = cutoff(tx, site)? else { return Ok(Vec::new()) };
    tx.all(
        "SELECT id, visitor_id FROM conversations
         WHERE status IN ('open', 'snoozed', 'resolved') AND last_activity_at < ?2 AND site_key = ?1 LIMIT ?3",
        &[site, &cutoff, &AT_ONCE],
        |row| Ok((row.get("id")?, row.get("visitor_id")?)),
    )
}

/// A visitor goes with their last conversation, unless they are blocked.
fn erase_some(tx: &Tx, site: &SiteKey) -> Result<usize> {
    let expired = expired(tx, site)?;
    for (conversation, visitor) in &expired {
        super::erase_conversation(tx, conversation)?;
        if conversations::of_visitor(tx, visitor)?.is_empty() && !visitors::get(tx, visitor)?.blocked {
            super::forget_visitor(tx, visitor)?;
        }
    }
    silent_visitors(tx, site)?.iter().try_for_each(|visitor| super::forget_visitor(tx, visitor))?;
    Ok(expired.len())
}
