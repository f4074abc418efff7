//! Takes a site's scenarios through its draft, on the server that was asked to. Each attempt is stored as it ends, so any
//! server can show the progress.

use std::{panic::AssertUnwindSafe, pin::pin, sync::Arc};

use futures_util::{FutureExt, StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::{
    attempt, attempts,
    results::{ScenarioAttempt, ScenarioProgress, ScenarioRunStatus},
    runs, store,
};
use crate::{
    accounts::Actor,
    db::{Db, Lock, Tx},
    error::{Error, Kind, Result},
    flows::{Flows, versions},
    protocol::{Edition, ScenarioId, ScenarioRunId, ServerId, SiteKey, Trace},
    spending::{Purpose, Spender},
};

const REPEATS: u32 = 20;
const AT_ONCE: u32 = 8;
const ATTEMPTS: usize = 2_000;

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunScenarios {
    /// Without it, all of the site's.
    scenarios: Option<Vec<ScenarioId>>,
    /// How many times to run each. Without it, once.
    #[schema(minimum = 1, maximum = 20)]
    repeat: Option<u32>,
    /// Whether to run them on the published version too, if there is one.
    with_live: bool,
    /// How many attempts to make side by side. Without it, one.
    #[schema(minimum = 1, maximum = 8)]
    at_once: Option<u32>,
    /// With false, the answer comes at once, while the run goes on.
    pub wait: Option<bool>,
}

/// A run that is on record, and has yet to be carried out.
pub struct Plan {
    pub id: ScenarioRunId,
    spender: Spender,
    /// Each with its flow and its number.
    attempts: Vec<(ScenarioId, Edition, u32)>,
    at_once: usize,
}

/// Under the site's lock. The run keeps the draft as it is now. Fails if that is invalid.
pub fn begin(tx: &Tx, by: &Actor, site: &SiteKey, server: &ServerId, wanted: RunScenarios) -> Result<Plan> {
    let (repeat, at_once) = (within("repeat", wanted.repeat, REPEATS)?, within("at_once", wanted.at_once, AT_ONCE)?);
    let mut scenarios = store::ids(tx, site)?;
    if let Some(chosen) = &wanted.scenarios {
        if chosen.iter().any(|id| scenarios.binary_search(id).is_err()) {
            return Err(Error::not_found("scenario"));
        }
        scenarios.retain(|id| chosen.contains(id));
    }
    let draft = versions::draft_to_try(tx, site)?;
    let live = versions::published(tx, site)?.filter(|_| wanted.with_live);
    let editions: Vec<_> = [draft].into_iter().chain(live.map(|version| Edition::Published { version })).collect();
    let mut attempts = Vec::new();
    for scenario in scenarios {
        for number in 1..=repeat {
            attempts.extend(editions.iter().map(|edition| (scenario.clone(), *edition, number)));
        }
    }
    if attempts.len() > ATTEMPTS {
        let message = format!("That would take {} attempts, and one run may make {ATTEMPTS}.", attempts.len());
        return Err(Error::invalid(format!("{message} Choose fewer scenarios or repeats.")));
    }
    let outline = runs::Outline { of_all: wanted.scenarios.is_none(), draft, live, total: attempts.len() };
    let (purpose, member) = (Purpose::Scenario, Some(by.member.id.clone()));
    Ok(Plan {
        id: runs::insert(tx, site, server, outline)?,
        spender: Spender { site: site.clone(), purpose, conversation: None, member },
        attempts,
        at_once: at_once as usize,
    })
}

fn within(name: &str, given: Option<u32>, most: u32) -> Result<u32> {
    let refuse = || Error::invalid(format!("{name} must be between 1 and {most}."));
    Some(given.unwrap_or(1)).filter(|count| (1..=most).contains(count)).ok_or_else(refuse)
}

impl Plan {
    /// Returns when the run is over, however it ended. `closing` fires when the server stops.
    pub async fn carry_out(self, db: Db, flows: Arc<Flows>, closing: CancellationToken) -> Result<()> {
        let outcome = AssertUnwindSafe(self.attempt_all(&db, &flows, &closing.child_token())).catch_unwind().await;
        let (status, error) = match outcome.unwrap_or_else(|_| Err(Error::internal("a scenario panicked"))) {
            Ok(()) if !closing.is_cancelled() => (ScenarioRunStatus::Done, None),
            Ok(()) => (ScenarioRunStatus::Interrupted, None),
            Err(error) => (ScenarioRunStatus::Interrupted, Some(error.message)),
        };
        let (site, id) = (self.spender.site, self.id);
        db.write(Lock::Nothing, move |tx| runs::end(tx, &site, &id, status, error.as_deref())).await
    }

    /// Attempts that are cut short are still awaited, so that what they spent is recorded.
    async fn attempt_all(&self, db: &Db, flows: &Flows, cancel: &CancellationToken) -> Result<()> {
        let places = stream::iter(0..self.attempts.len()).take_until(cancel.cancelled());
        let mut ended = pin!(places.map(|place| self.attempt(db, flows, place, cancel)).buffer_unordered(self.at_once));
        let (mut progress, mut trouble) = (ScenarioProgress::default(), Ok(()));
        while let Some(made) = ended.next().await {
            if cancel.is_cancelled() {
                continue;
            }
            match async { self.record(db, &mut progress, made?).await }.await {
                Ok(true) => {}
                stopped => {
                    trouble = stopped.map(drop);
                    cancel.cancel();
                }
            }
        }
        trouble
    }

    /// None if the scenario has been deleted.
    async fn attempt(&self, db: &Db, flows: &Flows, place: usize, cancel: &CancellationToken) -> Result<Option<Made>> {
        let (id, edition, number) = self.attempts[place].clone();
        let site = self.spender.site.clone();
        let scenario = match db.read(move |tx| store::get(tx, &site, &id)).await {
            Err(error) if error.kind == Kind::NotFound => return Ok(None),
            found => found?,
        };
        let id = scenario.id.clone();
        let (attempt, traces) =
            attempt::make((db, flows), &self.spender, (edition, number), scenario.content(), cancel).await?;
        Ok(Some((id, attempt, traces)))
    }

    /// False if the run has been stopped.
    async fn record(&self, db: &Db, progress: &mut ScenarioProgress, made: Option<Made>) -> Result<bool> {
        progress.done += 1;
        if let Some((_, attempt, _)) = &made {
            progress.failed += u32::from(!attempt.passed && !attempt.is_live);
            progress.usage.add(attempt.usage);
        }
        let (site, id, progress) = (self.spender.site.clone(), self.id.clone(), progress.clone());
        let write = move |tx: &Tx| {
            let goes_on = runs::advance(tx, &site, &id, &progress)?;
            if let Some((scenario, attempt, traces)) = made {
                attempts::insert(tx, &id, &scenario, &attempt, &traces)?;
            }
            Ok(goes_on)
        };
        db.write(Lock::Nothing, write).await
    }
}

type Made = (ScenarioId, ScenarioAttempt, Vec<Trace>);
