//! The broker seam: tells live subscribers that something happened, on this node and, through NATS, on the others.
//!
//! Notices from one task on one topic arrive in order and at most once. Any may be lost, so none is the only record
//! of anything. A subscriber whose queue was full, or whose node was cut off, gets [`Notice::Lost`] and catches up
//! from the database. A slow reader therefore costs bounded memory.

mod nats;
mod notice;

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

pub use nats::{Cluster, NatsUrl};
pub use notice::{Notice, Topic};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::protocol::{SiteKey, ToConsole};

#[derive(Clone, Default)]
pub struct Broker(Arc<Shared>);

#[derive(Default)]
struct Shared {
    topics: Mutex<HashMap<Topic, Vec<Subscriber>>>,
    cluster: OnceLock<Cluster>,
}

struct Subscriber {
    queue: mpsc::Sender<Arc<Notice>>,
    lost: Arc<AtomicBool>,
}

impl Broker {
    /// None on a server that runs alone.
    pub fn cluster(&self) -> Option<&Cluster> {
        self.0.cluster.get()
    }

    pub fn publish(&self, topic: &Topic, notice: Notice) {
        if let Some(cluster) = self.cluster() {
            cluster.publish(topic, &notice);
        }
        self.deliver(topic, notice);
    }

    pub fn tell_team(&self, site: &SiteKey, frame: ToConsole) {
        self.publish(&Topic::Team, Notice::Console { site: site.clone(), frame });
    }

    pub fn subscribe(&self, topic: Topic) -> Subscription {
        let capacity = if matches!(topic, Topic::Team | Topic::Turns) { 1024 } else { 128 };
        let (sender, queue) = mpsc::channel(capacity);
        let lost = Arc::new(AtomicBool::new(false));
        let mut topics = self.0.topics.lock();
        let subscribers = topics.entry(topic.clone()).or_insert_with(|| {
            self.cluster().inspect(|cluster| cluster.subscribe(&topic));
            Vec::with_capacity(1)
        });
        subscribers.push(Subscriber { queue: sender, lost: lost.clone() });
        Subscription { broker: self.clone(), topic, queue, lost }
    }

    /// To this node's subscribers.
    fn deliver(&self, topic: &Topic, notice: Notice) {
        let topics = self.0.topics.lock();
        let Some(subscribers) = topics.get(topic) else { return };
        let notice = Arc::new(notice);
        for subscriber in subscribers {
            if subscriber.queue.try_send(notice.clone()).is_err() {
                subscriber.lost.store(true, Ordering::Relaxed);
            }
        }
    }

    fn report_loss(&self) {
        let topics: Vec<_> = self.0.topics.lock().keys().cloned().collect();
        topics.iter().for_each(|topic| self.deliver(topic, Notice::Lost));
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
        let mut topics = self.broker.0.topics.lock();
        let Some(subscribers) = topics.get_mut(&self.topic) else { return };
        subscribers.retain(|subscriber| !Arc::ptr_eq(&subscriber.lost, &self.lost));
        if subscribers.is_empty() {
            topics.remove(&self.topic);
            self.broker.cluster().inspect(|cluster| cluster.unsubscribe(&self.topic));
        }
    }
}
