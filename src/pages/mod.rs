//! The pages that are connected, and their functions. They live only in the memory of the server that holds their socket,
//! and the other servers ask it.

pub mod catalogue;
mod functions;
mod holders;
pub mod installation;
mod line;
mod live;
mod presence;
mod regions;
mod schema;
mod view_hosts;

use std::{
    slice,
    sync::Arc,
    time::{Duration, SystemTime},
};

use functions::Hash;
pub use functions::{Function, Functions};
use futures_util::{StreamExt, stream};
use holders::Holdings;
pub use line::Line;
pub use live::LivePage;
pub use presence::{GRACE, Presence};
use presence::{Holder, NAVIGATION_WAIT};
pub use regions::Regions;
use tokio::time::timeout;
pub use view_hosts::ViewHosts;

use crate::{
    broker::{Broker, Notice, Topic},
    error::{Error, Kind, Result},
    protocol::{Manifest, PageId, PageKey, VisitorId, limits},
};

/// The pages that a conversation may reach: the visitor's, in the browsers that were used in it.
#[derive(Debug, Clone)]
pub struct Reach {
    pub visitor: VisitorId,
    pub browsers: Vec<VisitorId>,
}

impl Reach {
    fn of_browser(page: &PageKey) -> Self {
        Self { visitor: page.visitor.clone(), browsers: vec![page.browser.clone()] }
    }

    fn includes(&self, page: &PageKey) -> bool {
        page.visitor == self.visitor && self.browsers.contains(&page.browser)
    }
}

/// How many visitors are introduced at once after an outage of NATS.
const INTRODUCTIONS_AT_ONCE: usize = 64;

#[derive(Clone)]
pub struct Pages {
    holdings: Holdings,
    broker: Broker,
}

impl Pages {
    pub async fn start(broker: Broker) -> Result<Self> {
        let pages = Self { holdings: Holdings::default(), broker };
        if let Some(cluster) = pages.broker.cluster() {
            pages.holdings.answer_questions(cluster).await?;
            let here = pages.clone();
            cluster.answer("online", move |visitors: Vec<VisitorId>| here.connected_here(&visitors)).await?;
            cluster.answer("manifests", |hash: Hash| Some(Functions::known(&hash)?.manifests())).await?;
            tokio::spawn(pages.clone().introduce_after_losses());
        }
        Ok(pages)
    }

    async fn introduce_after_losses(self) {
        let mut notices = self.broker.subscribe(Topic::Servers);
        while let Some(cluster) = self.broker.cluster() {
            if matches!(*notices.next().await, Notice::Lost) {
                self.holdings.doubt_all();
                let introduce = async |visitor| self.holdings.introduce(cluster, &visitor).await;
                stream::iter(self.holdings.visitors()).for_each_concurrent(INTRODUCTIONS_AT_ONCE, introduce).await;
            }
        }
    }

    /// The connected pages, starting with the active one.
    pub async fn connected(&self, reach: &Reach) -> Vec<Presence> {
        self.within(reach).await.into_iter().filter(Presence::connected).collect()
    }

    /// For each of `reaches`, whether it has a page connected.
    pub async fn online(&self, reaches: &[Reach]) -> Vec<bool> {
        let visitors: Vec<_> = reaches.iter().map(|reach| reach.visitor.clone()).collect();
        let mut pages = self.connected_here(&visitors);
        if let Some(cluster) = self.broker.cluster() {
            pages.extend(cluster.ask_others::<Vec<PageKey>>("online", &visitors).await.into_iter().flatten());
        }
        reaches.iter().map(|reach| pages.iter().any(|page| reach.includes(page))).collect()
    }

    /// The page that a call binds to, which is the named one or else the active one, and its functions.
    /// Waits while the visitor is between pages.
    pub async fn find(&self, reach: &Reach, named: Option<&PageId>) -> Option<(Presence, Arc<Functions>)> {
        let mut arrivals = None;
        // A page could otherwise keep a caller waiting by leaving again and again.
        let latest = SystemTime::now() + NAVIGATION_WAIT + GRACE;
        loop {
            let (page, wait_until) = presence::choose(self.within(reach).await, named);
            let wait = wait_until.and_then(|until| until.min(latest).duration_since(SystemTime::now()).ok());
            match (wait, &mut arrivals) {
                (None, _) => {
                    let page = page?;
                    match self.functions(&page).await {
                        Some(functions) => return Some((page, functions)),
                        // The page has declared others in the moment between the two questions.
                        None if SystemTime::now() < latest => {}
                        None => return None,
                    }
                }
                // Look once more after subscribing, for a page that arrived in between.
                (Some(_), None) => arrivals = Some(self.broker.subscribe(Topic::Arrivals(reach.visitor.clone()))),
                (Some(wait), Some(arrivals)) => drop(timeout(wait, arrivals.next()).await),
            }
        }
    }

    /// Returns once there is a page to call, or after `wait`.
    pub async fn await_any(&self, reach: &Reach, wait: Duration) {
        let mut arrivals = self.broker.subscribe(Topic::Arrivals(reach.visitor.clone()));
        let arrived = async {
            while self.find(reach, None).await.is_none() {
                arrivals.next().await;
            }
        };
        let _ = timeout(wait, arrived).await;
    }

    /// Whether the page is known to have dropped the function, as a single-page app does when its route changes.
    pub async fn has_withdrawn(&self, key: &PageKey, name: &str) -> bool {
        let Some(page) = self.within(&Reach::of_browser(key)).await.into_iter().find(|page| page.key == *key) else {
            return false;
        };
        self.functions(&page).await.is_some_and(|functions| functions.get(name).is_none())
    }

    /// Fails if the visitor has too many other pages connected to this server.
    pub fn check_room(&self, key: &PageKey) -> Result<()> {
        if self.connected_here(slice::from_ref(&key.visitor)).iter().filter(|other| *other != key).count()
            < limits::PAGES_PER_VISITOR
        {
            return Ok(());
        }
        let message = format!("A visitor may have {} pages connected at once.", limits::PAGES_PER_VISITOR);
        Err(Error::new(Kind::RateLimited { retry_in: Duration::from_secs(30) }, "too_many_pages", message))
    }

    async fn functions(&self, page: &Presence) -> Option<Arc<Functions>> {
        match &page.holder {
            Holder::Here(functions) => Some(functions.clone()),
            Holder::Server(server) => match Functions::known(&page.functions_hash) {
                Some(functions) => Some(functions),
                None => {
                    let ask =
                        self.broker.cluster()?.ask::<Option<Vec<Manifest>>>(server, "manifests", &page.functions_hash);
                    Functions::copy(page.functions_hash, Box::pin(ask).await.ok()??).await
                }
            },
        }
    }

    /// Ranked, those that have just left included.
    async fn within(&self, reach: &Reach) -> Vec<Presence> {
        let mut pages = self.holdings.here(&reach.visitor);
        if let Some(cluster) = self.broker.cluster() {
            pages.extend(Box::pin(self.holdings.elsewhere(cluster, &reach.visitor)).await);
        }
        pages.retain(|page| reach.includes(&page.key));
        presence::rank(&mut pages);
        pages
    }

    /// Those who have a page on this server.
    pub fn visitors_here(&self) -> Vec<VisitorId> {
        self.holdings.visitors()
    }

    /// In the order of `visitors`.
    pub fn connected_here(&self, visitors: &[VisitorId]) -> Vec<PageKey> {
        let pages = visitors.iter().flat_map(|visitor| self.holdings.here(visitor));
        pages.filter(Presence::connected).map(|page| page.key).collect()
    }
}
