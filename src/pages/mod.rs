//! The pages that are connected, and their functions. They live only in the memory of the node that holds their socket,
//! and the other nodes ask it.

pub mod catalogue;
mod functions;
mod line;
mod live;
mod presence;
mod schema;

use std::{
    slice,
    sync::Arc,
    time::{Duration, SystemTime},
};

use foldhash::HashMap;
use functions::Hash;
pub use functions::{Function, Functions};
pub use line::{Closed, Line};
pub use live::LivePage;
use parking_lot::Mutex;
pub use presence::{GRACE, Presence};
use presence::{Holder, NAVIGATION_WAIT};
use tokio::time::timeout;

use crate::{
    broker::{Broker, Topic},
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
    fn includes(&self, page: &PageKey) -> bool {
        page.visitor == self.visitor && self.browsers.contains(&page.browser)
    }
}

type Entry = Arc<Mutex<Presence>>;

#[derive(Clone)]
pub struct Pages {
    /// An entry for each socket, kept for [`GRACE`] after it has gone.
    by_visitor: Arc<Mutex<HashMap<VisitorId, Vec<Entry>>>>,
    broker: Broker,
}

impl Pages {
    pub async fn start(broker: Broker) -> Result<Self> {
        let pages = Self { by_visitor: Arc::default(), broker };
        if let Some(cluster) = pages.broker.cluster() {
            let here = pages.clone();
            cluster.answer("pages", move |visitors: Vec<VisitorId>| here.held_here(&visitors)).await?;
            let here = pages.clone();
            cluster.answer("online", move |visitors: Vec<VisitorId>| here.connected_here(&visitors)).await?;
            cluster.answer("manifests", |hash: Hash| Some(Functions::known(&hash)?.manifests())).await?;
        }
        Ok(pages)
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
            let answers = cluster.ask_others::<Vec<PageKey>>("online", &visitors).await;
            pages.extend(answers.into_iter().flat_map(|(_, pages)| pages));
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
                (Some(_), None) => arrivals = Some(self.broker.subscribe(Topic::Visitor(reach.visitor.clone()))),
                (Some(wait), Some(arrivals)) => drop(timeout(wait, arrivals.next()).await),
            }
        }
    }

    /// Fails if the visitor has too many other pages connected to this node.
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
            Holder::Node(node) => match Functions::known(&page.functions_hash) {
                Some(functions) => Some(functions),
                None => {
                    let ask =
                        self.broker.cluster()?.ask::<Option<Vec<Manifest>>>(node, "manifests", &page.functions_hash);
                    Functions::copy(page.functions_hash, Box::pin(ask).await??).await
                }
            },
        }
    }

    async fn has_closed(&self, key: &PageKey) -> bool {
        let reach = Reach { visitor: key.visitor.clone(), browsers: vec![key.browser.clone()] };
        self.within(&reach).await.iter().any(|page| page.key == *key && page.closed)
    }

    /// Ranked, those that have just left included.
    async fn within(&self, reach: &Reach) -> Vec<Presence> {
        let visitors = slice::from_ref(&reach.visitor);
        let mut pages = self.held_here(visitors);
        if let Some(cluster) = self.broker.cluster() {
            for (node, held) in Box::pin(cluster.ask_others::<Vec<Presence>>("pages", &visitors)).await {
                pages.extend(held.into_iter().map(|page| Presence { holder: Holder::Node(node.clone()), ..page }));
            }
        }
        pages.retain(|page| reach.includes(&page.key));
        presence::rank(&mut pages);
        pages
    }

    fn held_here(&self, visitors: &[VisitorId]) -> Vec<Presence> {
        let by_visitor = self.by_visitor.lock();
        visitors
            .iter()
            .filter_map(|visitor| by_visitor.get(visitor))
            .flatten()
            .map(|page| page.lock().clone())
            .collect()
    }

    fn connected_here(&self, visitors: &[VisitorId]) -> Vec<PageKey> {
        self.held_here(visitors).into_iter().filter(Presence::connected).map(|page| page.key).collect()
    }

    fn add(&self, visitor: &VisitorId, entry: &Entry) {
        let mut by_visitor = self.by_visitor.lock();
        let entries = by_visitor.entry(visitor.clone()).or_insert_with(|| Vec::with_capacity(1));
        if !entries.iter().any(|known| Arc::ptr_eq(known, entry)) {
            entries.push(entry.clone());
        }
    }

    fn remove(&self, visitor: &VisitorId, entry: &Entry) {
        let mut by_visitor = self.by_visitor.lock();
        let Some(entries) = by_visitor.get_mut(visitor) else { return };
        entries.retain(|known| !Arc::ptr_eq(known, entry));
        if entries.is_empty() {
            by_visitor.remove(visitor);
        }
    }
}
