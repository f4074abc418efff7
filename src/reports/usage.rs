//! What a period used: functions, tokens and money. The database sums these, since there are many to a conversation.

use std::ops::AddAssign;

use serde::Serialize;
use utoipa::ToSchema;

use super::{period::Day, selection::Selected};
use crate::{
    db::{Conditions, Row, Tx},
    error::Result,
    protocol::{CallId, Timestamp},
};

pub(super) const FAILED: &str = "t.status NOT IN ('ok', 'pending')";
/// PostgreSQL's sums are of a wider type.
pub(super) const SUMS: &str = "COUNT(*) AS requests, COUNT(t.cost_nano) AS priced,
    CAST(COALESCE(SUM(t.input_tokens), 0) AS BIGINT) AS input_tokens,
    CAST(COALESCE(SUM(t.output_tokens), 0) AS BIGINT) AS output_tokens,
    CAST(COALESCE(SUM(t.cost_nano), 0) AS BIGINT) AS cost_nano";

#[derive(Serialize, ToSchema)]
#[schema(as = ReportFunction)]
pub struct Function {
    pub name: String,
    pub calls: i64,
    /// Those that ended with any status but `ok`.
    pub failed: i64,
    pub by_ai: i64,
    pub by_flow: i64,
    /// In the console or by a token.
    pub by_people: i64,
}

/// The audit log has no index by time, but its ids sort by age.
pub(super) fn call_ids(selected: &Selected) -> [CallId; 2] {
    [selected.period.from, selected.period.to].map(CallId::first_at)
}

pub(super) fn call_conditions<'a>(selected: &'a Selected, [from, to]: &'a [CallId; 2]) -> Conditions<'a> {
    let mut conditions = selected.conditions();
    conditions.require("t.id >= ? AND t.id < ? AND t.erased = 0", &[from, to]);
    conditions.require("t.conversation_id NOT IN (SELECT id FROM conversations WHERE is_test = 1)", &[]);
    conditions
}

/// All of them, and those that failed.
pub(super) fn calls(tx: &Tx, selected: &Selected) -> Result<(i64, i64)> {
    let ids = call_ids(selected);
    let conditions = call_conditions(selected, &ids);
    let sql = format!(
        "SELECT COUNT(*) AS calls, COUNT(*) FILTER (WHERE {FAILED}) AS failed FROM calls t {}",
        conditions.sql()
    );
    tx.one(&sql, &conditions.params, |row| Ok((row.get("calls")?, row.get("failed")?)))
}

/// The most called first.
pub(super) fn functions(tx: &Tx, selected: &Selected) -> Result<Vec<Function>> {
    let ids = call_ids(selected);
    let conditions = call_conditions(selected, &ids);
    let sql = format!(
        "SELECT t.name, COUNT(*) AS calls, COUNT(*) FILTER (WHERE {FAILED}) AS failed,
             COUNT(*) FILTER (WHERE t.caller = 'ai') AS by_ai, COUNT(*) FILTER (WHERE t.caller = 'flow') AS by_flow
         FROM calls t {} GROUP BY t.name ORDER BY 2 DESC, 1",
        conditions.sql()
    );
    tx.all(&sql, &conditions.params, |row| {
        let (calls, by_ai, by_flow): (i64, i64, i64) = (row.get("calls")?, row.get("by_ai")?, row.get("by_flow")?);
        let by_people = calls - by_ai - by_flow;
        Ok(Function { name: row.get("name")?, calls, failed: row.get("failed")?, by_ai, by_flow, by_people })
    })
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportSpent)]
pub struct Spent {
    pub model_requests: i64,
    pub tokens: Tokens,
    /// In the currency of the models' prices. Null unless there were requests, and all of them had a price.
    #[schema(required)]
    pub cost: Option<f64>,
    /// Of the requests that had a price. Null if none had.
    #[schema(required)]
    pub known_cost: Option<f64>,
    pub unpriced_requests: i64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReportTokens)]
pub struct Tokens {
    pub input: i64,
    pub output: i64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    requests: i64,
    priced: i64,
    input_tokens: i64,
    output_tokens: i64,
    cost_nano: i64,
}

impl Sums {
    /// From a row that has [`SUMS`].
    pub fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            requests: row.get("requests")?,
            priced: row.get("priced")?,
            input_tokens: row.get("input_tokens")?,
            output_tokens: row.get("output_tokens")?,
            cost_nano: row.get("cost_nano")?,
        })
    }

    pub fn tokens(&self) -> i64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn finish(self) -> Spent {
        let known_cost = (self.priced > 0).then_some(self.cost_nano as f64 / 1e9);
        Spent {
            model_requests: self.requests,
            tokens: Tokens { input: self.input_tokens, output: self.output_tokens },
            cost: known_cost.filter(|_| self.priced == self.requests),
            known_cost,
            unpriced_requests: self.requests - self.priced,
        }
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, more: Self) {
        self.requests += more.requests;
        self.priced += more.priced;
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cost_nano = self.cost_nano.saturating_add(more.cost_nano);
    }
}

pub(super) fn spending_conditions<'a>(
    selected: &'a Selected,
    from: &'a Timestamp,
    to: &'a Timestamp,
) -> Conditions<'a> {
    let mut conditions = selected.conditions();
    conditions.require("t.at >= ? AND t.at < ? AND t.purpose NOT IN ('test', 'scenario')", &[from, to]);
    conditions
}

/// A query to a day, since SQL does not know where the days of a time zone begin.
pub(super) fn spending(tx: &Tx, selected: &Selected, day: &Day) -> Result<Sums> {
    let conditions = spending_conditions(selected, &day.from, &day.to);
    tx.one(&format!("SELECT {SUMS} FROM spending t {}", conditions.sql()), &conditions.params, Sums::read)
}

/// A purpose, and the model that served it.
pub(super) type Use = (String, Option<String>);

pub(super) fn spending_by_use(tx: &Tx, selected: &Selected, day: &Day) -> Result<Vec<(Use, Sums)>> {
    let conditions = spending_conditions(selected, &day.from, &day.to);
    let sql =
        format!("SELECT t.purpose, t.model, {SUMS} FROM spending t {} GROUP BY t.purpose, t.model", conditions.sql());
    tx.all(&sql, &conditions.params, |row| Ok(((row.get("purpose")?, row.get("model")?), Sums::read(row)?)))
}
