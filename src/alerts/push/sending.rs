//! Sends what is due, each lane by itself. The job runs on one server, so it alone knows what is under way.

use std::{collections::HashMap, time::Duration};

use tokio::{
    task::{self, JoinSet},
    time::sleep,
};

use super::{
    pusher::{Outcome, Pusher},
    queue::{self, Lane, Push},
};
use crate::{
    accounts::{
        alert_choices, members,
        push_devices::{self, Device},
        sign_in_rules,
    },
    alerts::{
        occasion::{self, Occasion},
        words::{self, MOST_AT_ONCE},
    },
    broker::{Broker, Topic},
    db::{Db, Lock, Tx},
    error::{Error, Result},
    jobs::Job,
    protocol::{Alert, Timestamp, wire_name},
    shares::{Allowance, Party, PartyKind, Rate},
};

/// Only covers a notice that was lost.
const LOOK_AGAIN: Duration = Duration::from_secs(60);
const LANES_AT_ONCE: usize = 128;
/// A lane may send so many in a row. After that it sends one in `PACE`, which sums up what has gathered.
const BURST: u32 = 10;
const PACE: Duration = Duration::from_secs(15);
/// Of a flood, the latest so many are looked at, and their summary stands for the rest.
const MOST_COUNTED: usize = 200;
const LONGEST_BACK_OFF: Duration = Duration::from_mins(10);

pub fn job(pusher: Pusher, db: Db, broker: Broker) -> Job {
    Job::new("pushes", Duration::ZERO, (pusher, db, broker), |(pusher, db, broker)| async move {
        let allowance = Allowance { subject: Some(BURST.into()), ..Allowance::new("pushes", |_| String::new()) };
        let pace = Rate::new(PACE * BURST, allowance);
        let mut sender = Sender { pusher, db, pace, tasks: JoinSet::new(), under_way: HashMap::new() };
        let failure = sender.keep_sending(&broker).await;
        // Cut off, they might be sent twice.
        while sender.tasks.join_next().await.is_some() {}
        failure
    })
}

struct Sender {
    pusher: Pusher,
    db: Db,
    pace: Rate,
    /// Each returns how many requests it made.
    tasks: JoinSet<Result<usize>>,
    under_way: HashMap<task::Id, Lane>,
}

impl Sender {
    async fn keep_sending(&mut self, broker: &Broker) -> Result<()> {
        let mut queued = broker.subscribe(Topic::Pushes);
        loop {
            queued.take_arrived();
            let wait = self.start_what_is_due().await?;
            tokio::select! {
                Some(ended) = self.tasks.join_next_with_id() => {
                    let (task, requests) = ended.map_err(Error::internal)?;
                    self.end(task, requests?);
                }
                _ = queued.next() => {}
                () = sleep(wait) => self.pace.forget_idle(),
            }
        }
    }

    /// Returns how long to wait before looking again.
    async fn start_what_is_due(&mut self) -> Result<Duration> {
        let mut lanes = self.db.read(queue::lanes).await?;
        lanes.retain(|(lane, _)| self.under_way.values().all(|busy| busy != lane));
        lanes.sort_by_key(|(lane, due_at)| (lane.kind, *due_at));
        let mut wait = LOOK_AGAIN;
        for (lane, due_at) in lanes {
            if self.tasks.len() == LANES_AT_ONCE {
                break;
            }
            let due_in = time_until(due_at);
            if !due_in.is_zero() {
                wait = wait.min(due_in);
            } else if let Err(too_soon) = self.pace.check(&party(&lane)) {
                wait = wait.min(too_soon.retry_in_ms().map_or(PACE, Duration::from_millis));
            } else {
                let task = self.tasks.spawn(send_lane(self.pusher.clone(), self.db.clone(), lane.clone()));
                self.under_way.insert(task.id(), lane);
            }
        }
        Ok(wait)
    }

    /// Its start was counted as one request.
    fn end(&mut self, task: task::Id, requests: usize) {
        if let Some(lane) = self.under_way.remove(&task) {
            self.pace.give_back(&party(&lane), 1);
            self.pace.owe(&party(&lane), requests as u64);
        }
    }
}

fn party(Lane { device, site, kind }: &Lane) -> Party {
    Party::new(PartyKind::Subject, format!("{device} {site} {}", wire_name(kind)))
}

fn time_until(time: Timestamp) -> Duration {
    Duration::from_millis((time.0 - Timestamp::now().0).max(0) as u64)
}

/// One request, and the pushes that it stands for.
struct Parcel {
    device: Device,
    alert: Alert,
    pushes: Vec<Push>,
}

async fn send_lane(pusher: Pusher, db: Db, lane: Lane) -> Result<usize> {
    let id = lane.device.clone();
    let (parcels, over) = db.read(move |tx| pack(tx, &lane)).await?;
    let requests = parcels.len();
    for parcel in parcels {
        let expiry = parcel.pushes.iter().map(|push| occasion::expiry(&push.need)).max();
        let outcome = pusher.send(&parcel.device, &parcel.alert, expiry.map(time_until).unwrap_or_default()).await?;
        db.write(Lock::Nothing, move |tx| settle(tx, &parcel, &outcome)).await?;
    }
    if !over.is_empty() {
        db.write(Lock::Nothing, move |tx| over.iter().try_for_each(|push| queue::remove(tx, &id, push))).await?;
    }
    Ok(requests)
}

/// What is to be sent, and the pushes that are no longer wanted.
fn pack(tx: &Tx, lane: &Lane) -> Result<(Vec<Parcel>, Vec<Push>)> {
    let mut over = queue::due(tx, lane)?;
    let Some(device) = push_devices::find(tx, &lane.device)? else { return Ok((Vec::new(), over)) };
    let (member, choices) = (members::get(tx, &device.member)?, alert_choices::get(tx, &device.member)?);
    // Until they have a required second factor, the console would not show them the words either.
    let has_preview = choices.preview && (member.has_totp || !sign_in_rules::get(tx)?.totp_required);
    let (mut parcels, mut site_name) = (Vec::new(), String::new());
    for push in over.split_off(over.len().saturating_sub(MOST_COUNTED)) {
        let occasion = Occasion::of(tx, &push.need)?;
        let Some((kind, occasion)) = occasion.and_then(|it| Some((it.kind_for(&member, &choices)?, it))) else {
            over.push(push);
            continue;
        };
        let alert = words::alert(&occasion, kind, &member.id);
        site_name = occasion.site_name;
        let alert = if has_preview { alert } else { words::without_preview(alert, &site_name) };
        parcels.push(Parcel { device: device.clone(), alert, pushes: vec![push] });
    }
    if let [.., latest] = &parcels[..]
        && parcels.len() > MOST_AT_ONCE
    {
        let alert = words::summary(latest.alert.clone(), parcels.len(), &site_name);
        parcels = vec![Parcel { device, alert, pushes: parcels.into_iter().flat_map(|one| one.pushes).collect() }];
    }
    Ok((parcels, over))
}

fn settle(tx: &Tx, Parcel { device, pushes, .. }: &Parcel, outcome: &Outcome) -> Result<()> {
    outcome.note(tx, device)?;
    let Outcome::TryAgain { not_before, .. } = outcome else {
        return pushes.iter().try_for_each(|push| queue::remove(tx, &device.id, push));
    };
    // One time for all, so that a summary comes back as one.
    let wait = back_off(pushes.iter().map(|push| push.attempts).min().unwrap_or_default()).max(*not_before);
    let due_at = Timestamp::now() + wait;
    pushes.iter().try_for_each(|push| queue::postpone(tx, &device.id, push, due_at))
}

/// The jitter keeps pushes that failed together from returning together.
fn back_off(earlier_failures: i64) -> Duration {
    let wait = Duration::from_secs(2 << earlier_failures.clamp(0, 16));
    wait.min(LONGEST_BACK_OFF).mul_f64(rand::random_range(0.8..1.2))
}
