//! A call's end of a page. It works through the broker, so the page may be on any server, and may come back on another.
//!
//! The broker may lose anything, so a request is repeated until it is answered. That is safe: a page runs each call id
//! once, and its own id lives in its memory only, so a reloaded tab is never the same page.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use tokio::time::timeout;

use super::{Pages, Presence, Reach, presence::NAVIGATION_WAIT};
use crate::{
    broker::{Notice, Subscription, Topic},
    protocol::{CallId, PageKey, PageReply, PageRequest, Step},
};

const ASK_AGAIN: Duration = Duration::from_secs(2);

/// The page is gone for good.
pub struct Closed;

/// Dropping it tells a page that was asked something that the call is settled.
pub struct Line {
    pub page: PageKey,
    pages: Pages,
    opened_at: SystemTime,
    heard: Subscription,
    asked: Option<CallId>,
}

impl Line {
    pub fn open(pages: &Pages, page: PageKey) -> Self {
        let heard = pages.broker.subscribe(Topic::Page(page.clone().into()));
        Self { page, pages: pages.clone(), opened_at: SystemTime::now(), heard, asked: None }
    }

    /// Waits for as long as it takes: the caller owns the deadline.
    pub async fn ask(&mut self, request: PageRequest) -> Result<PageReply, Closed> {
        self.asked = Some(request.call.clone());
        loop {
            self.tell(Notice::Ask { page: self.page.clone(), request: Box::new(request.clone()) });
            while let Some(notice) = self.hear(request.step == Step::Run).await? {
                match &*notice {
                    Notice::Reply { call, reply } if *call == request.call && reply.answers(&request.step) => {
                        return Ok(reply.clone());
                    }
                    Notice::Arrived { .. } => break,
                    _ => {}
                }
            }
        }
    }

    /// Returns once the visitor has left the page.
    pub async fn left(&mut self) {
        while self.hear(false).await.is_ok() {}
    }

    /// Whether the page is connected, or comes back within a moment.
    pub async fn is_up(&mut self) -> bool {
        let comes_back = async {
            while !self.browsers_pages().await.iter().any(|page| page.key == self.page && page.connected()) {
                self.hear(false).await?;
            }
            Ok::<_, Closed>(())
        };
        matches!(timeout(NAVIGATION_WAIT, comes_back).await, Ok(Ok(())))
    }

    /// None after a silence, in which a notice may have been lost.
    async fn hear(&mut self, awaits_result: bool) -> Result<Option<Arc<Notice>>, Closed> {
        match timeout(ASK_AGAIN, self.heard.next()).await {
            Ok(notice) if matches!(*notice, Notice::Closed) => Err(Closed),
            Ok(notice) => Ok(Some(notice)),
            Err(_) if Box::pin(self.is_gone(awaits_result)).await => Err(Closed),
            Err(_) => Ok(None),
        }
    }

    /// A goodbye can be lost, so a page also counts as gone once it has no socket and its browser has loaded another.
    /// That is a guess, and not worth a result that the page may yet bring.
    async fn is_gone(&self, awaits_result: bool) -> bool {
        let pages = self.browsers_pages().await;
        let has_successor = pages.iter().any(|page| page.connected() && page.connected_at > self.opened_at);
        match pages.iter().find(|page| page.key == self.page) {
            Some(page) if page.closed => true,
            Some(page) if page.connected() || page.leaving_since.is_none() => false,
            _ => has_successor && !awaits_result,
        }
    }

    async fn browsers_pages(&self) -> Vec<Presence> {
        self.pages.within(&Reach::of_browser(&self.page)).await
    }

    fn tell(&self, notice: Notice) {
        self.pages.broker.publish(&Topic::Visitor(self.page.visitor.clone()), notice);
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if let Some(call) = self.asked.take() {
            self.tell(Notice::Settled { page: self.page.clone(), call });
        }
    }
}
