//! The broker seam: tells live subscribers that something happened.
//!
//! Notices on one topic arrive in order and at most once. One that finds a subscriber's queue full is lost, and the
//! subscriber is told so, to catch up from the database. A slow reader therefore costs bounded memory.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::protocol::{ConversationId, Cursor, Rejection, SiteKey, ToConsole, ToPage, VisitorEntry, VisitorId};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Topic {
    /// Heard by the visitor's pages, and by whatever waits on that visitor.
    Visitor(VisitorId),
    /// Heard by the outbox's workers.
    Deliveries,
    /// Heard by every console.
    Team,
    /// Heard by whatever waits on this conversation.
    Conversation(ConversationId),
}

#[derive(Debug)]
pub enum Notice {
    /// On a visitor's topic: an entry that they may see is new or changed.
    Entry { cursor: Cursor, entry: Box<VisitorEntry> },
    /// On a visitor's topic: a passing frame for all their pages.
    Page(ToPage),
    /// On a visitor's topic: one of their pages connected.
    Arrived,
    /// On a visitor's topic: the pages of this browser must disconnect, because its token no longer works.
    Revoked { browser: VisitorId, code: Rejection },
    /// On the team's topic: a frame for the members who have this site.
    Console { site: SiteKey, frame: ToConsole },
    /// On the team's topic: someone's session, role or sites changed.
    AccessChanged,
    /// On a conversation's topic: it or its entries changed. On a worker's: there is work.
    Changed,
    /// Stands in for the notices that this subscriber missed.
    Lost,
}

#[derive(Clone, Default)]
pub struct Broker(Arc<Mutex<HashMap<Topic, Vec<Subscriber>>>>);

struct Subscriber {
    queue: mpsc::Sender<Arc<Notice>>,
    lost: Arc<AtomicBool>,
}

impl Broker {
    pub fn publish(&self, topic: &Topic, notice: Notice) {
        let topics = self.0.lock();
        let Some(subscribers) = topics.get(topic) else { return };
        let notice = Arc::new(notice);
        for subscriber in subscribers {
            if subscriber.queue.try_send(notice.clone()).is_err() {
                subscriber.lost.store(true, Ordering::Relaxed);
            }
        }
    }

    pub fn tell_team(&self, site: &SiteKey, frame: ToConsole) {
        self.publish(&Topic::Team, Notice::Console { site: site.clone(), frame });
    }

    pub fn subscribe(&self, topic: Topic) -> Subscription {
        let capacity = if topic == Topic::Team { 1024 } else { 64 };
        let (sender, queue) = mpsc::channel(capacity);
        let lost = Arc::new(AtomicBool::new(false));
        let subscriber = Subscriber { queue: sender, lost: lost.clone() };
        self.0.lock().entry(topic.clone()).or_insert_with(|| Vec::with_capacity(1)).push(subscriber);
        Subscription { broker: self.clone(), topic, queue, lost }
    }
}

pub struct Subscription {
    broker: Broker,
    topic: Topic,
    queue: mpsc::Receiver<Arc<Notice>>,
    lost: Arc<AtomicBool>,
}

impl Subscription {
    /// Safe to cancel.
    pub async fn next(&mut self) -> Arc<Notice> {
        if self.lost.swap(false, Ordering::Relaxed) {
            return Arc::new(Notice::Lost);
        }
        self.queue.recv().await.expect("the broker keeps the sender while the subscription lives")
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut topics = self.broker.0.lock();
        let Some(subscribers) = topics.get_mut(&self.topic) else { return };
        subscribers.retain(|subscriber| !Arc::ptr_eq(&subscriber.lost, &self.lost));
        if subscribers.is_empty() {
            topics.remove(&self.topic);
        }
    }
}
