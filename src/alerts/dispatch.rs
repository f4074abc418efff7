//! From needs to alerts. One write removes a need, tells the consoles and queues the pushes, so a crash loses none.

use std::{collections::BTreeMap, time::Duration};

use futures_util::{StreamExt, stream};
use tokio::time::{sleep, timeout};

use super::{
    occasion::Occasion,
    push::queue::{self, Lane, NewPush},
    words::{self, MOST_AT_ONCE},
};
use crate::{
    accounts::{alert_choices, availability, members, push_devices},
    broker::{Audience, Broker, Topic},
    conversations::attention::{self, Need, Reason},
    db::{Db, Lock, Tx},
    error::Result,
    jobs::Job,
    protocol::{Alert, AlertChoices, AlertKind, DeviceId, Member, SiteKey, Timestamp, ToConsole},
};

/// Long enough for a site to assign a new conversation in turn, so that the rest of the team is not disturbed.
const GATHER_FOR: Duration = Duration::from_millis(500);
/// Only covers a notice that was lost.
const LOOK_AGAIN: Duration = Duration::from_secs(60);
/// Of one site in one round, so that a flood holds no other site up.
const NEEDS_AT_ONCE: usize = 200;
const SITES_AT_ONCE: usize = 2;
/// A colleague who assigns a selection does so one by one. Its assignee hears once they pause.
const ASSIGNING_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_ASSIGNING: Duration = Duration::from_secs(10);
/// A visitor who types line after line buzzes a phone once.
const WRITING_PAUSE: Duration = Duration::from_mins(1);
/// A member at their console may have the thread on their screen, and then needs no push.
const READING_TIME: Duration = Duration::from_secs(2);

pub fn job(db: Db, broker: Broker) -> Job {
    Job::new("alerts", Duration::ZERO, (db, broker), |(db, broker)| async move {
        let mut recorded = broker.subscribe(Topic::Needs);
        loop {
            recorded.take_arrived();
            let sites = db.read(attention::sites).await?;
            if sites.is_empty() {
                let _ = timeout(LOOK_AGAIN, recorded.next()).await;
            }
            let rounds = stream::iter(sites).map(|site| round(&db, site)).buffer_unordered(SITES_AT_ONCE);
            let mut is_behind = false;
            for was_full in rounds.collect::<Vec<_>>().await {
                is_behind |= was_full?;
            }
            if !is_behind {
                sleep(GATHER_FOR).await;
            }
        }
    })
}

#[derive(Default)]
struct Decisions {
    needs: Vec<Need>,
    /// Each with whether it is pushed too.
    frames: Vec<(Alert, bool)>,
    pushes: Vec<NewPush>,
}

/// True if the site may have more.
async fn round(db: &Db, site: SiteKey) -> Result<bool> {
    // All the reading is done apart from the write, which chat may be waiting behind.
    let Decisions { needs, frames, pushes } = db.read(move |tx| decide(tx, &site)).await?;
    let taken = needs.len();
    let carry_out = move |tx: &Tx| {
        for (alert, pushed) in frames {
            tx.tell(Audience::Member(alert.member.clone()), ToConsole::Alert { alert: alert.into(), pushed });
        }
        queue::add(tx, &pushes)?;
        needs.iter().try_for_each(|need| attention::remove(tx, need))
    };
    if taken > 0 {
        db.write(Lock::Nothing, carry_out).await?;
    }
    Ok(taken == NEEDS_AT_ONCE)
}

fn decide(tx: &Tx, site: &SiteKey) -> Result<Decisions> {
    let mut needs = attention::first(tx, site, NEEDS_AT_ONCE)?;
    if needs.len() < NEEDS_AT_ONCE {
        needs = ripe(&needs, Timestamp::now());
    }
    let mut occasions = Vec::new();
    for need in &needs {
        let Some(occasion) = Occasion::of(tx, need)? else { continue };
        let is_follow_up = need.reason == Reason::WroteAgain && attention::follows_within(tx, need, WRITING_PAUSE)?;
        occasions.push((occasion, !is_follow_up));
    }
    let mut decisions = Decisions { needs, ..Default::default() };
    if occasions.is_empty() {
        return Ok(decisions);
    }
    let (devices, present) = (push_devices::all(tx)?, availability::at_console(tx)?);
    for member in members::list(tx)?.into_iter().filter(|member| member.has_site(site)) {
        let listener = Listener {
            choices: alert_choices::get(tx, &member.id)?,
            devices: devices.iter().filter(|(owner, _)| *owner == member.id).map(|(_, id)| id.clone()).collect(),
            push_at: Timestamp::now() + if present.contains(&member.id) { READING_TIME } else { Duration::ZERO },
            member,
        };
        listener.hear(&occasions, &mut decisions);
    }
    Ok(decisions)
}

/// Leaves for a later round what may yet be joined by more.
fn ripe(needs: &[Need], now: Timestamp) -> Vec<Need> {
    let is_by_hand = |need: &Need| need.reason == Reason::Assignment && need.by.is_some();
    let goes_on = |need: &Need| {
        let times = needs.iter().filter(|other| is_by_hand(other) && other.member == need.member);
        let times = times.map(|other| other.created_at);
        times.clone().any(|at| at + ASSIGNING_PAUSE > now) && times.clone().all(|at| at + LONGEST_ASSIGNING > now)
    };
    let is_fresh = |need: &Need| {
        needs.iter().filter(|other| other.conversation == need.conversation).all(|it| it.created_at + GATHER_FOR > now)
    };
    let must_wait = |need: &Need| match need.reason {
        Reason::WaitBegan | Reason::WroteAgain => is_fresh(need),
        Reason::Assignment => is_fresh(need) || (is_by_hand(need) && goes_on(need)),
        Reason::Mention | Reason::Approval => false,
    };
    needs.iter().filter(|need| !must_wait(need)).cloned().collect()
}

struct Listener {
    member: Member,
    choices: AlertChoices,
    devices: Vec<DeviceId>,
    push_at: Timestamp,
}

struct News<'a> {
    occasion: &'a Occasion,
    kind: AlertKind,
    is_pushed: bool,
}

impl Listener {
    /// `occasions` are the oldest first, each with whether it is worth a push.
    fn hear(&self, occasions: &[(Occasion, bool)], decisions: &mut Decisions) {
        let mut by_tag: BTreeMap<String, News> = BTreeMap::new();
        for (occasion, is_pushed) in occasions {
            let Some(kind) = occasion.kind_for(&self.member, &self.choices) else { continue };
            let news = by_tag.entry(occasion.tag()).or_insert(News { occasion, kind, is_pushed: false });
            news.is_pushed |= *is_pushed && !self.devices.is_empty();
            // An assignment says all that a wait does, and more.
            if news.kind != AlertKind::Assignment {
                (news.occasion, news.kind) = (occasion, kind);
            }
        }
        let mut by_kind: BTreeMap<AlertKind, Vec<News>> = BTreeMap::new();
        by_tag.into_values().for_each(|news| by_kind.entry(news.kind).or_default().push(news));
        for mut all in by_kind.into_values() {
            all.sort_by_key(|news| news.occasion.need.created_at);
            decisions.frames.extend(self.frames(&all));
            decisions.pushes.extend(all.iter().filter(|news| news.is_pushed).flat_map(|news| self.pushes(news)));
        }
    }

    fn frames(&self, all: &[News]) -> Vec<(Alert, bool)> {
        let alert = |news: &News| words::alert(news.occasion, news.kind, &self.member.id);
        match all {
            [.., latest] if all.len() > MOST_AT_ONCE => {
                let summary = words::summary(alert(latest), all.len(), &latest.occasion.site_name);
                vec![(summary, all.iter().any(|news| news.is_pushed))]
            }
            _ => all.iter().map(|news| (alert(news), news.is_pushed)).collect(),
        }
    }

    fn pushes(&self, News { occasion, kind, .. }: &News) -> Vec<NewPush> {
        let push = |device: &DeviceId| NewPush {
            lane: Lane { device: device.clone(), site: occasion.need.site.clone(), kind: *kind },
            tag: occasion.tag(),
            need: occasion.need.clone(),
            due_at: if *kind == AlertKind::Approval { Timestamp::now() } else { self.push_at },
        };
        self.devices.iter().map(push).collect()
    }
}
