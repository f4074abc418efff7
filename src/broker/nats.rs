//! The other nodes, reached through plain NATS, which stores nothing.

use std::{collections::HashMap, str::FromStr, sync::Arc, time::Duration};

use async_nats::{Client, ConnectOptions, Event, ServerAddr, connection::State};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures_util::{StreamExt, future::join_all};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{Broker, Notice, Topic};
use crate::{
    error::{Error, Result},
    protocol::NodeId,
};

/// A node that has died is known at once, since nobody listens for it. This is for one that has stalled.
const ANSWER_WAIT: Duration = Duration::from_secs(2);

/// Has no `Debug`, since it may hold a password.
#[derive(Clone)]
pub struct NatsUrl(ServerAddr);

impl FromStr for NatsUrl {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        url.parse().map(Self).map_err(|_| "give a URL such as nats://127.0.0.1:4222")
    }
}

pub struct Cluster {
    client: Client,
    /// Keeps apart installations that share a NATS.
    prefix: String,
    node: NodeId,
    others: Mutex<Arc<[NodeId]>>,
    /// One queue keeps a subscription ahead of the request whose answer it is for.
    commands: mpsc::UnboundedSender<Command>,
}

enum Command {
    Publish(String, Vec<u8>),
    Subscribe(String, Topic),
    Unsubscribe(Topic),
}

impl Broker {
    /// Call it before anything subscribes.
    pub async fn join_cluster(&self, servers: &[NatsUrl], installation: &str, node: &NodeId) -> Result<()> {
        let broker = self.clone();
        let on_event = move |event| {
            broker.heed(event);
            async {}
        };
        let options = ConnectOptions::new()
            .name(node)
            .no_echo()
            .request_timeout(Some(ANSWER_WAIT))
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|attempts| Duration::from_millis(100 * attempts.min(10) as u64))
            .event_callback(on_event);
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options = match servers.first().map(|NatsUrl(first)| (first.username(), first.password())) {
            Some((Some(user), Some(password))) => options.user_and_password(decoded(user), decoded(password)),
            Some((Some(token), None)) => options.token(decoded(token)),
            _ => options,
        };
        let addresses: Vec<_> = servers.iter().map(|NatsUrl(address)| address.clone()).collect();
        let client =
            options.connect(addresses).await.map_err(|cause| Error::invalid(format!("Cannot reach NATS: {cause}.")))?;
        let (commands, queue) = mpsc::unbounded_channel();
        tokio::spawn(self.clone().pump(client.clone(), queue));
        let prefix = format!("pagehand.{installation}");
        let cluster = Cluster { client, prefix, node: node.clone(), others: Default::default(), commands };
        self.0.cluster.set(cluster).map_err(|_| Error::internal("joined a cluster twice"))
    }

    /// Says here that one has gone, since the notice that it sent as it went may have been lost.
    pub fn set_nodes(&self, mut nodes: Vec<NodeId>) {
        let Some(cluster) = self.cluster() else { return };
        nodes.retain(|node| *node != cluster.node);
        let before = std::mem::replace(&mut *cluster.others.lock(), nodes.as_slice().into());
        if before.iter().any(|node| !nodes.contains(node)) {
            self.deliver(&Topic::Nodes, Notice::NodesChanged);
        }
    }

    fn heed(&self, event: Event) {
        match event {
            Event::Connected => {
                tracing::info!("connected to NATS");
                self.report_loss();
                // The other nodes may have been connected all along, and have missed what this one announced.
                self.publish(&Topic::Team, Notice::Lost);
            }
            Event::SlowConsumer(_) => self.report_loss(),
            event => tracing::warn!(%event, "NATS"),
        }
    }

    async fn pump(self, client: Client, mut queue: mpsc::UnboundedReceiver<Command>) {
        let mut listeners = HashMap::new();
        while let Some(command) = queue.recv().await {
            match command {
                Command::Publish(subject, payload) => {
                    if let Err(cause) = client.publish(subject, payload.into()).await {
                        tracing::warn!(%cause, "a notice was not sent to the other nodes");
                    }
                }
                Command::Subscribe(subject, topic) => {
                    let Ok(subscriber) = client.subscribe(subject).await else { continue };
                    let listener = tokio::spawn(self.clone().listen(topic.clone(), subscriber));
                    listeners.insert(topic, AbortOnDropHandle::new(listener));
                }
                Command::Unsubscribe(topic) => drop(listeners.remove(&topic)),
            }
        }
    }

    async fn listen(self, topic: Topic, mut subscriber: async_nats::Subscriber) {
        // The subscriber went on without waiting for NATS. A page's topic speaks only when asked, which comes later.
        if !matches!(topic, Topic::Page(_)) {
            self.deliver(&topic, Notice::Lost);
        }
        while let Some(message) = subscriber.next().await {
            // During an upgrade, a newer node may say things that this one cannot read.
            self.deliver(&topic, serde_json::from_slice(&message.payload).unwrap_or(Notice::Lost));
        }
    }
}

impl Cluster {
    pub fn connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Asks every other node, and returns the answers that came.
    pub async fn ask_others<A: DeserializeOwned>(&self, matter: &str, question: &impl Serialize) -> Vec<(NodeId, A)> {
        let others = self.others.lock().clone();
        let ask = async |node: &NodeId| Some((node.clone(), self.ask(node, matter, question).await?));
        join_all(others.iter().map(ask)).await.into_iter().flatten().collect()
    }

    pub async fn ask<A: DeserializeOwned>(&self, node: &NodeId, matter: &str, question: &impl Serialize) -> Option<A> {
        let question = serde_json::to_vec(question).ok().filter(|_| self.connected())?;
        let answer = self.client.request(format!("{}.{node}.{matter}", self.prefix), question.into()).await.ok()?;
        serde_json::from_slice(&answer.payload).ok()
    }

    /// Answers the other nodes' questions on `matter` from now on, out of this node's memory.
    pub async fn answer<Q: DeserializeOwned, A: Serialize>(
        &self,
        matter: &str,
        answer: impl Fn(Q) -> A + Send + 'static,
    ) -> Result<()> {
        let subject = format!("{}.{}.{matter}", self.prefix, self.node);
        let (client, mut questions) =
            (self.client.clone(), self.client.subscribe(subject).await.map_err(Error::internal)?);
        tokio::spawn(async move {
            while let Some(message) = questions.next().await {
                let payload =
                    serde_json::from_slice(&message.payload).and_then(|asked| serde_json::to_vec(&answer(asked)));
                if let Some(asker) = message.reply {
                    let _ = client.publish(asker, payload.unwrap_or_default().into()).await;
                }
            }
        });
        Ok(())
    }

    /// Drops the notice while NATS is away, rather than queue it without bound.
    pub(super) fn publish(&self, topic: &Topic, notice: &Notice) {
        if self.connected()
            && let Ok(payload) = serde_json::to_vec(notice)
        {
            let _ = self.commands.send(Command::Publish(self.subject(topic), payload));
        }
    }

    pub(super) fn subscribe(&self, topic: &Topic) {
        let _ = self.commands.send(Command::Subscribe(self.subject(topic), topic.clone()));
    }

    pub(super) fn unsubscribe(&self, topic: &Topic) {
        let _ = self.commands.send(Command::Unsubscribe(topic.clone()));
    }

    /// Hashed, since a page chooses its id, and could otherwise write wildcards into a subject.
    fn subject(&self, topic: &Topic) -> String {
        let hash = Sha256::digest(serde_json::to_vec(topic).unwrap_or_default());
        format!("{}.{}", self.prefix, URL_SAFE_NO_PAD.encode(&hash[..18]))
    }
}
