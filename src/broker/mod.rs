//! The broker seam: tells live subscribers that something happened, on this server and, through NATS, on the others.
//!
//! Notices from one task on one topic arrive in order and at most once. Any may be lost, so none is the only record
//! of anything. A subscriber whose queue was full, or whose server was cut off, gets [`Notice::Lost`] and catches up
//! from the database. A slow reader therefore costs bounded memory.

mod audience;
mod nats;
mod notice;
mod questions;

use std::{
    collections::VecDeque,
    future::poll_fn,
    iter, mem,
    sync::{Arc, OnceLock},
    task::{Poll, Waker},
};

pub use audience::Audience;
use foldhash::HashMap;
pub use nats::{Cluster, NatsUrl};
pub use notice::{Notice, Topic};
use parking_lot::Mutex;
pub use questions::Silence;
use tokio::task::coop::cooperative;

use crate::protocol::{Author, ConversationId, SiteKey, ToConsole, ToPage, VisitorId};

/// Past this, a queue takes no more text.
const QUEUE_BYTES: u32 = 128 * 1024;

#[derive(Clone, Default)]
pub struct Broker(Arc<Shared>);

#[derive(Default)]
struct Shared {
    topics: Mutex<HashMap<Topic, Vec<Arc<Mutex<Queue>>>>>,
    cluster: OnceLock<Cluster>,
}

/// Smaller than a channel, and every idle visitor has one.
#[derive(Default)]
struct Queue {
    notices: VecDeque<Arc<Notice>>,
    /// The sum of their [`text_bytes`].
    bytes: u32,
    lost: bool,
    reader: Option<Waker>,
}

impl Queue {
    fn pop(&mut self) -> Option<Arc<Notice>> {
        if mem::take(&mut self.lost) {
            // Catching up brings the entries, and half an answer must not come after the whole.
            self.notices.retain(|notice| text_bytes(notice) == 0);
            self.bytes = 0;
            return Some(Arc::new(Notice::Lost));
        }
        self.notices.pop_front().inspect(|notice| self.bytes -= text_bytes(notice))
    }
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
        self.deliver_here(topic, notice);
    }

    /// For a topic that has one subscriber. If that is on this server, the others are spared the notice.
    pub fn publish_to_one(&self, topic: &Topic, notice: Notice) {
        if self.is_heard_here(topic) { self.deliver_here(topic, notice) } else { self.publish(topic, notice) }
    }

    pub fn tell_team(&self, site: &SiteKey, frame: ToConsole) {
        self.publish(&Topic::Team, Notice::Console { to: Audience::site(site), frame });
    }

    /// Of a member or the AI agent. The visitor hears of it in a page or through a bot, whichever they have.
    pub fn tell_typing(&self, site: &SiteKey, visitor: VisitorId, conversation: ConversationId, author: Author) {
        self.publish(&Topic::Visitor(visitor), Notice::Page(ToPage::Typing { author: author.clone() }));
        self.publish(&Topic::Typing(site.clone()), Notice::Typing(conversation.clone()));
        self.tell_team(site, ToConsole::Typing { conversation, author });
    }

    pub fn subscribe(&self, topic: Topic) -> Subscription {
        let queue = Arc::<Mutex<Queue>>::default();
        let mut topics = self.0.topics.lock();
        let subscribers = topics.entry(topic.clone()).or_insert_with(|| {
            self.cluster().inspect(|cluster| cluster.subscribe(&topic));
            Vec::with_capacity(1)
        });
        subscribers.push(queue.clone());
        Subscription { broker: self.clone(), topic, queue }
    }

    pub fn is_heard_here(&self, topic: &Topic) -> bool {
        self.0.topics.lock().contains_key(topic)
    }

    /// To this server's subscribers alone.
    pub fn deliver_here(&self, topic: &Topic, notice: Notice) {
        let topics = self.0.topics.lock();
        let Some(subscribers) = topics.get(topic) else { return };
        let (bytes, notice) = (text_bytes(&notice), Arc::new(notice));
        let capacity = if matches!(topic, Topic::Team | Topic::Turns | Topic::AllStreams) { 1024 } else { 128 };
        for queue in subscribers {
            let mut queue = queue.lock();
            if queue.notices.len() < capacity && (bytes == 0 || queue.bytes < QUEUE_BYTES) {
                queue.notices.push_back(notice.clone());
                queue.bytes += bytes;
            } else {
                queue.lost = true;
            }
            if let Some(reader) = queue.reader.take() {
                reader.wake();
            }
        }
    }

    fn report_loss(&self) {
        let topics: Vec<_> = self.0.topics.lock().keys().cloned().collect();
        topics.iter().for_each(|topic| self.deliver_here(topic, Notice::Lost));
    }
}

/// What a visitor can pile up for a page that does not read: their own messages, and the answers to them.
fn text_bytes(notice: &Notice) -> u32 {
    match notice {
        Notice::Entry { entry, .. } => entry.text.as_ref().map_or(0, String::len) as u32,
        Notice::Page(ToPage::Partial { text, .. }) => text.len() as u32,
        _ => 0,
    }
}

pub struct Subscription {
    pub topic: Topic,
    broker: Broker,
    queue: Arc<Mutex<Queue>>,
}

impl Subscription {
    /// Safe to cancel.
    pub async fn next(&mut self) -> Arc<Notice> {
        cooperative(poll_fn(|context| {
            let mut queue = self.queue.lock();
            let next = queue.pop();
            queue.reader = next.is_none().then(|| context.waker().clone());
            next.map_or(Poll::Pending, Poll::Ready)
        }))
        .await
    }

    /// All that has arrived, without waiting. What arrives meanwhile is left for later, so this is bounded.
    pub fn take_arrived(&mut self) -> Vec<Arc<Notice>> {
        let mut queue = self.queue.lock();
        iter::from_fn(|| queue.pop()).collect()
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut topics = self.broker.0.topics.lock();
        let Some(subscribers) = topics.get_mut(&self.topic) else { return };
        subscribers.retain(|queue| !Arc::ptr_eq(queue, &self.queue));
        if subscribers.is_empty() {
            topics.remove(&self.topic);
            self.broker.cluster().inspect(|cluster| cluster.unsubscribe(&self.topic));
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_reader_that_falls_behind_loses_long_texts_and_nothing_else() {
        let (broker, topic) = (Broker::default(), Topic::Visitor("vis".into()));
        let mut reader = broker.subscribe(topic.clone());
        let partial = || Notice::Page(ToPage::Partial { author: Author::VISITOR, text: "x".repeat(40_000) });
        (0..5).for_each(|_| broker.publish(&topic, partial()));
        broker.publish(&topic, Notice::OutlookChanged);
        let mut next = || reader.next().now_or_never();
        assert!(matches!(next().as_deref(), Some(Notice::Lost)));
        assert!(matches!(next().as_deref(), Some(Notice::OutlookChanged)));
        assert!(next().is_none());
        broker.publish(&topic, partial());
        assert!(matches!(next().as_deref(), Some(Notice::Page(_))));
    }
}
