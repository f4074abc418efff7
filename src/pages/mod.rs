//! The pages that are connected to this server, and their functions. All of it lives in memory only.
//!
//! The registry holds pages weakly. A page stays in it while its socket's task or one of its pending calls holds it.

mod functions;
mod page;
mod schema;

use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

pub use functions::{Function, Functions};
pub use page::{LivePage, Outbox, Reply, Request, Slot, Step};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};

use crate::{
    broker::{Broker, Notice, Topic},
    error::{Error, Kind, Result},
    protocol::{PageId, VisitorId, limits},
};

/// How long a visitor whose page has left is waited for.
pub const GRACE: Duration = Duration::from_secs(3);
/// How long a page that has begun to load another is given to do so. The load may have been cancelled.
const NAVIGATION_WAIT: Duration = Duration::from_secs(5);

/// The pages that a conversation may reach: the visitor's, in the browsers that were used in it.
#[derive(Debug, Clone)]
pub struct Reach {
    pub visitor: VisitorId,
    pub browsers: Vec<VisitorId>,
}

#[derive(Clone)]
pub struct Pages {
    by_visitor: Arc<Mutex<HashMap<VisitorId, Vec<Weak<LivePage>>>>>,
    broker: Broker,
}

impl Pages {
    pub fn new(broker: Broker) -> Self {
        Self { by_visitor: Arc::default(), broker }
    }

    /// Finds the page that is coming back, or adds it. Ids are the page's own choice, so they count per browser.
    pub fn enter(&self, visitor: &VisitorId, browser: &VisitorId, id: PageId) -> Result<Arc<LivePage>> {
        // Outlives the lock, since dropping a page takes it.
        let known: Vec<_>;
        let mut by_visitor = self.by_visitor.lock();
        let pages = by_visitor.entry(visitor.clone()).or_insert_with(|| Vec::with_capacity(1));
        known = pages.iter().filter_map(Weak::upgrade).collect();
        if let Some(page) =
            known.iter().find(|page| page.id == id && page.browser == *browser && !page.state.lock().closed)
        {
            return Ok(page.clone());
        }
        if known.iter().filter(|page| page.state.lock().connected()).count() >= limits::PAGES_PER_VISITOR {
            let message = format!("A visitor may have {} pages connected at once.", limits::PAGES_PER_VISITOR);
            return Err(Error::new(Kind::RateLimited { retry_in: Duration::from_secs(30) }, "too_many_pages", message));
        }
        let page = Arc::new(LivePage {
            id,
            visitor: visitor.clone(),
            browser: browser.clone(),
            registry: self.clone(),
            state: Mutex::new(page::State::new()),
        });
        pages.push(Arc::downgrade(&page));
        Ok(page)
    }

    /// The connected pages, starting with the active one.
    pub fn connected(&self, reach: &Reach) -> Vec<Arc<LivePage>> {
        let mut pages = self.within(reach);
        pages.retain(|page| page.state.lock().connected());
        pages
    }

    /// The page that a call binds to: the named one, or else the active one. Waits while the visitor is between pages.
    pub async fn find(&self, reach: &Reach, named: Option<&PageId>) -> Option<Arc<LivePage>> {
        let mut arrivals = None;
        // A page could otherwise keep a caller waiting by leaving again and again.
        let latest = Instant::now() + NAVIGATION_WAIT + GRACE;
        loop {
            let (page, wait_until) = self.choose(reach, named);
            let Some(until) = wait_until.map(|until| until.min(latest)).filter(|until| *until > Instant::now()) else {
                return page;
            };
            match &mut arrivals {
                // Look once more after subscribing, for a page that arrived in between.
                None => arrivals = Some(self.broker.subscribe(Topic::Visitor(reach.visitor.clone()))),
                Some(arrivals) => drop(timeout_at(until, arrivals.next()).await),
            }
        }
    }

    /// The best page for now, and until when a better one may come.
    fn choose(&self, reach: &Reach, named: Option<&PageId>) -> (Option<Arc<LivePage>>, Option<Instant>) {
        let mut pages = self.within(reach);
        pages.retain(|page| named.is_none_or(|id| page.id == *id && !page.state.lock().closed));
        let Some(best) = pages.iter().find(|page| page.state.lock().connected()) else {
            return (None, pages.iter().filter_map(|page| page.state.lock().left_at).max().map(|left| left + GRACE));
        };
        let (leaving_since, left_at) = {
            let last_focused = pages[0].state.lock();
            (last_focused.leaving_since.filter(|_| named.is_none()), last_focused.left_at)
        };
        let Some(since) = leaving_since else { return (Some(best.clone()), None) };
        let arrived = |page: &&Arc<LivePage>| {
            let state = page.state.lock();
            state.connected() && state.connected_at > since
        };
        match pages.iter().find(arrived) {
            Some(successor) => (Some(successor.clone()), None),
            None => (Some(best.clone()), Some(left_at.map_or(since + NAVIGATION_WAIT, |left| left + GRACE))),
        }
    }

    /// Last focused first, those that have just left included.
    fn within(&self, reach: &Reach) -> Vec<Arc<LivePage>> {
        let mut pages = self.of_visitor(&reach.visitor);
        pages.retain(|page| reach.browsers.contains(&page.browser));
        pages.sort_by_cached_key(|page| {
            let state = page.state.lock();
            Reverse((state.focused_at, state.connected_at))
        });
        pages
    }

    fn of_visitor(&self, visitor: &VisitorId) -> Vec<Arc<LivePage>> {
        self.by_visitor.lock().get(visitor).into_iter().flatten().filter_map(Weak::upgrade).collect()
    }

    fn announce(&self, visitor: &VisitorId) {
        self.broker.publish(&Topic::Visitor(visitor.clone()), Notice::Arrived);
    }

    fn forget_dropped(&self, visitor: &VisitorId) {
        let mut by_visitor = self.by_visitor.lock();
        let Some(pages) = by_visitor.get_mut(visitor) else { return };
        pages.retain(|page| page.strong_count() > 0);
        if pages.is_empty() {
            by_visitor.remove(visitor);
        }
    }
}
