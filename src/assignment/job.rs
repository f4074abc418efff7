//! Looks at a site's queue whenever its consoles are told of a change, so no way of changing a conversation has to know of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    future::pending,
    sync::Arc,
    time::Duration,
};

use tokio::time::{Instant, sleep, sleep_until};

use super::{setting::SiteAssignment, step};
use crate::{
    accounts::{availability, sites},
    broker::{Audience, Broker, Notice, Subscription, Topic},
    db::{Db, Lock, Tx},
    error::Result,
    jobs::Job,
    protocol::{MemberId, SiteKey, Subject, Timestamp, ToConsole},
};

/// Nothing announces that a site has opened, or that a console has stayed closed.
const LOOK_EVERY: Duration = Duration::from_secs(60);
/// All the notices of this long cost one look.
const GATHER_FOR: Duration = Duration::from_millis(200);

/// The sites that assign in turn, each with its available members.
type Teams = BTreeMap<SiteKey, BTreeSet<MemberId>>;

pub fn job(db: Db, broker: Broker) -> Job {
    Job::new("assignment", Duration::ZERO, (db, broker), |(db, broker)| async move {
        let started = Timestamp::now();
        let mut news = News { sites: broker.subscribe(Topic::Sites), team: None };
        let mut teams = Teams::new();
        loop {
            let before = std::mem::replace(&mut teams, db.read(read_teams).await?);
            for (site, _) in teams.iter().filter(|(site, members)| before.get(*site) != Some(*members)) {
                broker.publish(&Topic::Team, Notice::updated(Audience::admins(site), Subject::Availability, None));
            }
            // Where no site assigns in turn, a message costs this job nothing.
            let heard = news.team.take();
            news.team = (!teams.is_empty()).then(|| heard.unwrap_or_else(|| broker.subscribe(Topic::Team)));

            let until = Instant::now() + LOOK_EVERY;
            let mut due = Some(teams.keys().cloned().collect());
            while let Some(sites) = due {
                work_off(&db, sites, started).await?;
                due = news.changed_sites(&teams, until).await;
            }
        }
    })
}

fn read_teams(tx: &Tx) -> Result<Teams> {
    let mut teams = Teams::new();
    for site in sites::with_setting::<SiteAssignment>(tx)? {
        if sites::setting::<SiteAssignment>(tx, &site)?.in_turn {
            let members = availability::members_of(tx, &site)?.into_iter().map(|member| member.id).collect();
            teams.insert(site, members);
        }
    }
    Ok(teams)
}

/// The sites take one step each, so that a long queue holds up no other. Only a step that is due costs a write.
async fn work_off(db: &Db, mut sites: BTreeSet<SiteKey>, started: Timestamp) -> Result<()> {
    while !sites.is_empty() {
        for site in sites.clone() {
            let key = site.clone();
            if db.read(move |tx| step::next(tx, &key, started)).await?.is_some() {
                db.write(Lock::Team, move |tx| step::take_next(tx, &site, started)).await?;
            } else {
                sites.remove(&site);
            }
        }
    }
    Ok(())
}

struct News {
    sites: Subscription,
    team: Option<Subscription>,
}

impl News {
    /// Waits for a change in the conversations of `teams`. None if the teams themselves may have changed, or time is up.
    async fn changed_sites(&mut self, teams: &Teams, until: Instant) -> Option<BTreeSet<SiteKey>> {
        let first = tokio::select! {
            biased;
            () = sleep_until(until) => return None,
            _ = self.sites.next() => None,
            notice = next_of(&mut self.team) => Some(notice),
        };
        sleep(GATHER_FOR).await;
        let others = self.team.as_mut().map(Subscription::take_arrived).unwrap_or_default();
        if !self.sites.take_arrived().is_empty() {
            return None;
        }
        let mut changed = BTreeSet::new();
        for notice in others.iter().chain([&first?]) {
            match &**notice {
                Notice::Console { to: Audience::Site(site), frame: ToConsole::Changed { .. } } => {
                    changed.extend(teams.contains_key(site).then(|| site.clone()));
                }
                Notice::Console { frame: ToConsole::Updated { subject: Subject::Settings, .. }, .. }
                | Notice::AccessChanged
                | Notice::MemberArrived
                | Notice::Lost => return None,
                _ => {}
            }
        }
        Some(changed)
    }
}

async fn next_of(subscription: &mut Option<Subscription>) -> Arc<Notice> {
    match subscription {
        Some(subscription) => subscription.next().await,
        None => pending().await,
    }
}
