//! The demo's sample history: made-up conversations, so that the reports have something to show at once.
//!
//! Each has a visitor of its own, whose name says that it is a sample. No budget counts its costs, and removing it leaves
//! none of it in any figure.

mod playing;
mod story;

use jiff::{Span, tz::TimeZone};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use self::{playing::LONGEST_STORY, story::Story};
use crate::{
    accounts::{Actor, admin_log, sites},
    db::{Db, Left, Lock, Tx},
    error::{Error, Result},
    privacy::removal,
    protocol::{SiteKey, Timestamp, VisitorId},
};

/// So that the last 30 days have 30 before them.
const DAYS: i64 = 63;
/// Each stands for its share of a day's conversations.
const HOURS: [i8; 20] = [8, 9, 10, 10, 11, 11, 11, 12, 12, 13, 14, 15, 16, 17, 18, 19, 19, 20, 20, 22];

#[derive(Serialize, ToSchema)]
pub struct SampleHistory {
    /// How many of the site's conversations are made up. Only `pagehand demo` makes any.
    conversations: i64,
}

/// For a site with a published flow and no webhook. Its hours are in UTC.
pub fn add(tx: &Tx, site: &SiteKey, admin: &Actor) -> Result<()> {
    let stories: Vec<Story> = serde_json::from_str(include_str!("stories.json")).map_err(Error::internal)?;
    let stories: Vec<_> = stories.iter().flat_map(|story| std::iter::repeat_n(story, story.weight)).collect();
    let (mut dice, today) = (StdRng::seed_from_u64(1), TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date());
    for days_ago in (0..DAYS).rev() {
        let day = today - Span::new().days(days_ago);
        let is_weekend = day.weekday().to_monday_one_offset() > 5;
        // The shop is growing.
        let usual = (if is_weekend { 3 } else { 5 }) + (DAYS - days_ago) / 20;
        for _ in 0..dice.random_range(usual - 2..=usual + 2) {
            let time = day.at(HOURS[dice.random_range(0..HOURS.len())], dice.random_range(0..60), 0, 0);
            let at = Timestamp(TimeZone::UTC.to_timestamp(time).map_err(Error::internal)?.as_millisecond());
            if at + LONGEST_STORY < Timestamp::now() {
                stories[dice.random_range(0..stories.len())].tell(tx, site, admin, at, &mut dice)?;
            }
        }
    }
    Ok(())
}

pub fn describe(tx: &Tx, site: &SiteKey) -> Result<SampleHistory> {
    let sql = "SELECT COUNT(*) AS conversations FROM sample_visitors WHERE site_key = ?1";
    tx.one(sql, &[site], |row| Ok(SampleHistory { conversations: row.get("conversations")? }))
}

/// Erasure keeps a call's record and what was spent, but these never happened.
pub async fn remove(db: &Db, admin: Actor, site: SiteKey) -> Result<()> {
    let key = site.clone();
    db.write_in_steps(move |tx| {
        let sql = "SELECT visitor_id FROM sample_visitors WHERE site_key = ?1 LIMIT 1";
        let next: Option<VisitorId> = tx.optional(sql, &[&key], |row| row.get("visitor_id"))?;
        let Some(visitor) = next else { return Ok(Left::Nothing) };
        tx.lock(Lock::visitor(&visitor))?;
        for conversation in removal::visitor(tx, &visitor)? {
            playing::remove_calls(tx, &conversation)?;
        }
        Ok(Left::More)
    })
    .await?;
    let log = move |tx: &Tx| {
        playing::remove_spending(tx, &sites::get(tx, &site)?.key)?;
        admin_log::record(tx, Some(&admin), "sample_history.removed", json!({"site": site}))
    };
    db.write(Lock::Nothing, log).await
}
