//! Resolves the conversations that have been idle for longer than their site allows.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use utoipa::ToSchema;

use crate::{
    accounts::sites,
    broker::{Broker, Topic},
    calls,
    conversations::idle,
    db::{Db, Left, Lock, Tx},
    error::{Error, Result},
    flows::runs,
    jobs::Job,
    protocol::{ConversationId, SiteKey, Timestamp},
};

const SHORTEST_MINUTES: u32 = 5;
const LONGEST_MINUTES: u32 = 365 * 24 * 60;
/// What a member leaves on Friday evening is still open on Monday morning.
const USUAL_MINUTES: u32 = 3 * 24 * 60;
const LOOK_EVERY: Duration = Duration::from_secs(60);
/// Of one site. Years of old conversations then reach its webhooks at a steady pace, and hold up no other site.
const RESOLVED_PER_LOOK: i64 = 1_000;

/// When a site's idle conversations resolve themselves.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteResolving {
    /// How long after its last activity an open conversation is resolved, unless its visitor waits. Null for never.
    #[schema(required, minimum = 5, maximum = 525600)]
    idle_minutes: Option<u32>,
}

impl Default for SiteResolving {
    fn default() -> Self {
        Self { idle_minutes: Some(USUAL_MINUTES) }
    }
}

impl sites::Setting for SiteResolving {
    const NAME: &'static str = "resolving";

    fn check(&self) -> Result<()> {
        match self.idle_minutes.is_none_or(|minutes| (SHORTEST_MINUTES..=LONGEST_MINUTES).contains(&minutes)) {
            true => Ok(()),
            false => Err(Error::invalid(format!("The idle time must be from {SHORTEST_MINUTES} minutes to 365 days."))),
        }
    }
}

pub fn job(db: Db, broker: Broker) -> Job {
    Job::new("idle_conversations", Duration::ZERO, (db, broker), |(db, broker)| async move {
        let mut changes = broker.subscribe(Topic::Sites);
        loop {
            for site in db.read(sites::list).await? {
                sweep(&db, site.key).await?;
            }
            let _ = timeout(LOOK_EVERY, changes.next()).await;
            changes.take_arrived();
        }
    })
}

async fn sweep(db: &Db, site: SiteKey) -> Result<()> {
    let key = site.clone();
    let list = move |tx: &Tx| match cutoff(tx, &key)? {
        Some(cutoff) => idle::list(tx, &key, cutoff, RESOLVED_PER_LOOK),
        None => Ok(Vec::new()),
    };
    let due = db.read(list).await?;
    if due.is_empty() {
        return Ok(());
    }
    let mut due = due.into_iter();
    // The setting is read for each, so that turning it off stops this at once.
    db.write_in_steps(move |tx| match due.next().zip(cutoff(tx, &site)?) {
        Some((conversation, cutoff)) => resolve(tx, &conversation, cutoff).map(|()| Left::More),
        None => Ok(Left::Nothing),
    })
    .await
}

fn cutoff(tx: &Tx, site: &SiteKey) -> Result<Option<Timestamp>> {
    let minutes = sites::setting::<SiteResolving>(tx, site)?.idle_minutes;
    Ok(minutes.map(|minutes| Timestamp::now() - Duration::from_mins(minutes.into())))
}

/// Resolving would cut a call or a run short. A run that only waits for the visitor's answer does end here.
fn resolve(tx: &Tx, id: &ConversationId, cutoff: Timestamp) -> Result<()> {
    tx.lock(Lock::conversation(id))?;
    if calls::log::any_pending(tx, id)? || runs::any_running(tx, id)? { Ok(()) } else { idle::resolve(tx, id, cutoff) }
}
