//! A row for each request, and a sum for each month.

use jiff::tz::TimeZone;
use serde::Serialize;

use crate::{
    broker::Audience,
    db::Tx,
    error::{Error, Result},
    models::chat::Tokens,
    protocol::{ConversationId, MemberId, SiteKey, Subject, Timestamp, wire_name},
};

const NANO: f64 = 1e9;
/// A server can claim any number of tokens, and sums must not overflow.
const MOST_TOKENS: i64 = 100_000_000;
const MOST_COST: f64 = 1e5;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The AI agent answered a visitor.
    Answer,
    /// An admin tried a flow.
    Test,
    Scenario,
    Suggestion,
    /// A model drafted one.
    Article,
}

#[derive(Clone)]
pub struct Spender {
    pub site: SiteKey,
    pub purpose: Purpose,
    pub conversation: Option<ConversationId>,
    pub member: Option<MemberId>,
}

/// One request.
pub struct Spent {
    pub at: Timestamp,
    pub model: Option<String>,
    pub tokens: Tokens,
    pub cost: Option<f64>,
    pub failed: bool,
}

impl Spent {
    /// A request that failed before the provider counted anything is not billed.
    pub(super) fn is_billed(&self) -> bool {
        !self.failed || self.tokens.input + self.tokens.output > 0
    }
}

pub fn record(tx: &Tx, spender: &Spender, spent: &Spent) -> Result<()> {
    if !spent.is_billed() {
        return Ok(());
    }
    tx.announce(Audience::Admins(Some(spender.site.clone())), Subject::Spending, None);
    let cost = spent.cost.map(|cost| (cost.clamp(0.0, MOST_COST) * NANO).round() as i64);
    tx.execute(
        "INSERT INTO spending (site_key, at, id, purpose, conversation_id, member_id, model, input_tokens, output_tokens,
                               cost_nano)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        &[
            &spender.site,
            &spent.at,
            &uuid::Uuid::now_v7().simple().to_string(),
            &wire_name(&spender.purpose),
            &spender.conversation,
            &spender.member,
            &spent.model,
            &spent.tokens.input.clamp(0, MOST_TOKENS),
            &spent.tokens.output.clamp(0, MOST_TOKENS),
            &cost,
        ],
    )?;
    tx.execute(
        "INSERT INTO monthly_spending (site_key, month, cost_nano, unpriced) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (site_key, month) DO UPDATE SET
             cost_nano = monthly_spending.cost_nano + excluded.cost_nano,
             unpriced = monthly_spending.unpriced + excluded.unpriced",
        &[&spender.site, &month_of(spent.at)?, &cost.unwrap_or(0), &cost.is_none()],
    )
}

#[derive(Default)]
pub struct Month {
    /// Of the requests whose cost is known.
    pub cost: f64,
    pub unpriced: i64,
}

pub(super) fn this_month(tx: &Tx, site: &SiteKey) -> Result<Month> {
    let sql = "SELECT cost_nano, unpriced FROM monthly_spending WHERE site_key = ?1 AND month = ?2";
    let found = tx.optional(sql, &[site, &month_of(Timestamp::now())?], |row| {
        Ok(Month { cost: row.get::<i64>("cost_nano")? as f64 / NANO, unpriced: row.get("unpriced")? })
    });
    found.map(Option::unwrap_or_default)
}

fn month_of(time: Timestamp) -> Result<String> {
    let time = jiff::Timestamp::from_millisecond(time.0).map_err(Error::internal)?;
    Ok(TimeZone::UTC.to_datetime(time).strftime("%Y-%m").to_string())
}
