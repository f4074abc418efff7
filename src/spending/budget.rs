//! The most that a site's models may cost in a month.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ledger;
use crate::{
    accounts::sites::{self, Setting},
    db::Tx,
    error::{Error, Kind, Result},
    protocol::SiteKey,
};

const WARN_AT: f64 = 0.8;
const MOST: f64 = 1e9;

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// For a UTC calendar month, in the currency of the models' prices. Null is no limit.
    #[schema(required, exclusive_minimum = 0, maximum = 1_000_000_000)]
    monthly: Option<f64>,
}

impl Setting for Budget {
    const NAME: &'static str = "budget";

    fn check(&self) -> Result<()> {
        match self.monthly {
            Some(amount) if amount <= 0.0 || amount > MOST => {
                Err(Error::invalid("A monthly budget must be above 0, and at most a billion. For no limit, give none."))
            }
            _ => Ok(()),
        }
    }
}

/// What a site has spent in this UTC month.
#[derive(Serialize, ToSchema)]
pub struct MonthlySpending {
    /// Of the requests whose cost is known.
    pub cost: f64,
    /// How many requests had an unknown cost, and so count for nothing in `cost`.
    pub unpriced_requests: i64,
    #[schema(required)]
    pub budget: Option<f64>,
    pub state: BudgetState,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BudgetState {
    Within,
    /// At least 80% is spent.
    RunningOut,
    /// No model is asked.
    Spent,
}

pub fn this_month(tx: &Tx, site: &SiteKey) -> Result<MonthlySpending> {
    let (budget, month) = (sites::setting::<Budget>(tx, site)?.monthly, ledger::this_month(tx, site)?);
    let state = match budget {
        Some(budget) if month.cost >= budget => BudgetState::Spent,
        Some(budget) if month.cost >= budget * WARN_AT => BudgetState::RunningOut,
        _ => BudgetState::Within,
    };
    Ok(MonthlySpending { cost: month.cost, unpriced_requests: month.unpriced, budget, state })
}

/// Why no model may be asked now, if none may. Requests that are under way still end, so a budget can be passed by them.
pub fn refusal(tx: &Tx, site: &SiteKey) -> Result<Option<Error>> {
    let message = "The site has spent its monthly budget for models. An admin can raise it under Site, Spending.";
    let is_spent = this_month(tx, site)?.state == BudgetState::Spent;
    Ok(is_spent.then(|| Error::new(Kind::Conflict, "over_budget", message)))
}
