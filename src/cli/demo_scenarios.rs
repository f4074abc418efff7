//! The scenarios that the demo comes with: one set for each of its two flows.

use serde::Deserialize;

use crate::{
    db::Tx,
    error::{Error, Result},
    protocol::{Scenario, ScenarioContent, ScenarioFunction, SiteKey},
    scenarios,
};

#[derive(Deserialize)]
struct Sets {
    /// Some of the storefront's, which every scenario has.
    functions: Vec<ScenarioFunction>,
    ai: Vec<ScenarioContent>,
    buttons: Vec<ScenarioContent>,
}

/// A demo that has changed its flow changes its set too, unless the user has touched that.
pub fn provide(tx: &Tx, site: &SiteKey, is_new: bool, has_model: bool) -> Result<()> {
    let Sets { functions, ai, buttons } =
        serde_json::from_str(include_str!("demo_scenarios.json")).map_err(Error::internal)?;
    let complete = |set: Vec<ScenarioContent>| {
        Vec::from_iter(set.into_iter().map(|scenario| ScenarioContent { functions: functions.clone(), ..scenario }))
    };
    let (wanted, other) = if has_model { (complete(ai), complete(buttons)) } else { (complete(buttons), complete(ai)) };
    let stored = scenarios::list(tx, site, None, other.len() + 1)?.items;
    if is_new || stored.iter().cloned().map(Scenario::content).eq(other) {
        stored.iter().try_for_each(|scenario| scenarios::delete(tx, None, site, &scenario.id))?;
        wanted.into_iter().try_for_each(|scenario| scenarios::create(tx, None, site, scenario).map(drop))?;
    }
    Ok(())
}
