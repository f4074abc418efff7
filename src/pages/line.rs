//! A call's end of a page. It works through the broker, so the page may be on any node, and may come back on another.
//!
//! The broker may lose anything, so a request is repeated until it is answered. That is safe: a page runs each call id
//! once, and its own id lives in its memory only, so a reloaded tab is never the same page.

use std::time::Duration;

use tokio::time::timeout;

use super::Pages;
use crate::{
    broker::{Notice, Subscription, Topic},
    protocol::{CallId, PageKey, PageReply, PageRequest},
};

const ASK_AGAIN: Duration = Duration::from_secs(2);

/// The page said goodbye.
pub struct Closed;

/// Dropping it tells a page that was asked something that the call is settled.
pub struct Line {
    pages: Pages,
    page: PageKey,
    heard: Subscription,
    asked: Option<CallId>,
}

impl Line {
    pub fn open(pages: &Pages, page: PageKey) -> Self {
        Self { pages: pages.clone(), heard: pages.broker.subscribe(Topic::Page(page.clone())), page, asked: None }
    }

    /// Waits for as long as it takes: the caller owns the deadline.
    pub async fn ask(&mut self, request: PageRequest) -> Result<PageReply, Closed> {
        self.asked = Some(request.call.clone());
        loop {
            self.tell(Notice::Ask { page: self.page.clone(), request: Box::new(request.clone()) });
            while let Some(notice) = self.hear().await? {
                match &*notice {
                    Notice::Reply { call, reply } if *call == request.call && reply.answers(request.step) => {
                        return Ok(reply.clone());
                    }
                    Notice::Arrived { .. } => break,
                    _ => {}
                }
            }
        }
    }

    pub async fn closed(&mut self) -> Closed {
        loop {
            if let Err(closed) = self.hear().await {
                return closed;
            }
        }
    }

    /// None after a silence, in which a notice may have been lost.
    async fn hear(&mut self) -> Result<Option<std::sync::Arc<Notice>>, Closed> {
        match timeout(ASK_AGAIN, self.heard.next()).await {
            Ok(notice) if matches!(*notice, Notice::Closed) => Err(Closed),
            Ok(notice) => Ok(Some(notice)),
            Err(_) if Box::pin(self.pages.has_closed(&self.page)).await => Err(Closed),
            Err(_) => Ok(None),
        }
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
