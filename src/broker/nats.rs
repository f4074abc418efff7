//! The other servers, reached through plain NATS, which stores nothing.

use std::{
    collections::HashMap,
    str::FromStr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use async_nats::{Client, ConnectOptions, Event, ServerAddr, connection::State};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures_util::StreamExt;
use parking_lot::Mutex;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

use super::{Broker, Notice, Topic, questions::Answerer};
use crate::{
    error::{Error, Result},
    protocol::ServerId,
};

/// A server that has died is known at once, since nobody listens for it. This is for one that has stalled.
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
    pub server: ServerId,
    pub(super) client: Client,
    /// Keeps apart installations that share a NATS.
    pub(super) prefix: String,
    pub(super) others: Mutex<Arc<[ServerId]>>,
    /// One queue keeps a subscription ahead of the request whose answer it is for.
    pub(super) commands: mpsc::UnboundedSender<Command>,
    pub(super) topic_answerer: OnceLock<Answerer>,
}

pub(super) enum Command {
    Publish { subject: String, payload: Vec<u8>, reply_to: Option<String> },
    Subscribe(String, Topic),
    Unsubscribe(Topic),
    Confirm(oneshot::Sender<()>),
}

impl Broker {
    /// Call it before anything subscribes.
    pub async fn join_cluster(&self, urls: &[NatsUrl], installation: &str, server: &ServerId) -> Result<()> {
        let broker = self.clone();
        let on_event = move |event| {
            broker.heed(event);
            async {}
        };
        let options = ConnectOptions::new()
            .name(server)
            .no_echo()
            .request_timeout(Some(ANSWER_WAIT))
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|attempts| Duration::from_millis(100 * attempts.min(10) as u64))
            .event_callback(on_event);
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options = match urls.first().map(|NatsUrl(first)| (first.username(), first.password())) {
            Some((Some(user), Some(password))) => options.user_and_password(decoded(user), decoded(password)),
            Some((Some(token), None)) => options.token(decoded(token)),
            _ => options,
        };
        let addresses: Vec<_> = urls.iter().map(|NatsUrl(address)| address.clone()).collect();
        let client =
            options.connect(addresses).await.map_err(|cause| Error::invalid(format!("Cannot reach NATS: {cause}.")))?;
        let (commands, queue) = mpsc::unbounded_channel();
        tokio::spawn(self.clone().pump(client.clone(), queue));
        let prefix = format!("pagehand.{installation}");
        let (others, topic_answerer) = Default::default();
        let cluster = Cluster { server: server.clone(), client, prefix, others, commands, topic_answerer };
        self.0.cluster.set(cluster).map_err(|_| Error::internal("joined a cluster twice"))
    }

    /// Says here that one has gone, since the notice that it sent as it went may have been lost.
    pub fn set_other_servers(&self, servers: Vec<ServerId>) {
        let Some(cluster) = self.cluster() else { return };
        let before = std::mem::replace(&mut *cluster.others.lock(), servers.as_slice().into());
        if before.iter().any(|server| !servers.contains(server)) {
            self.deliver_here(&Topic::Servers, Notice::ServersChanged);
        }
    }

    fn heed(&self, event: Event) {
        match event {
            Event::Connected => {
                tracing::info!("connected to NATS");
                self.report_loss();
                // The other servers may have been connected all along, and have missed what this one announced.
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
                Command::Publish { subject, payload, reply_to } => {
                    let sent = match reply_to {
                        Some(reply_to) => client.publish_with_reply(subject, reply_to, payload.into()).await,
                        None => client.publish(subject, payload.into()).await,
                    };
                    if let Err(cause) = sent {
                        tracing::warn!(%cause, "a notice was not sent to the other servers");
                    }
                }
                Command::Subscribe(subject, topic) => {
                    let Ok(subscriber) = client.subscribe(subject).await else { continue };
                    let listener = tokio::spawn(self.clone().listen(topic.clone(), subscriber));
                    listeners.insert(topic, AbortOnDropHandle::new(listener));
                }
                Command::Unsubscribe(topic) => drop(listeners.remove(&topic)),
                Command::Confirm(sent) => drop(sent.send(())),
            }
        }
    }

    async fn listen(self, topic: Topic, mut subscriber: async_nats::Subscriber) {
        // The subscriber went on without waiting for NATS. A page's topic speaks only when asked, which comes later.
        if !matches!(topic, Topic::Page(_)) {
            self.deliver_here(&topic, Notice::Lost);
        }
        while let Some(message) = subscriber.next().await {
            self.hear(&topic, message);
        }
    }

    fn hear(&self, topic: &Topic, message: async_nats::Message) {
        match (message.reply, self.cluster()) {
            // During an upgrade, a newer server may say things that this one cannot read.
            (None, _) => self.deliver_here(topic, serde_json::from_slice(&message.payload).unwrap_or(Notice::Lost)),
            (Some(asker), Some(cluster)) if let Some(answer) = cluster.topic_answerer.get() => {
                let (subject, payload) = (asker.to_string(), answer(&message.payload));
                let _ = cluster.commands.send(Command::Publish { subject, payload, reply_to: None });
            }
            (Some(_), _) => {}
        }
    }
}

impl Cluster {
    pub fn connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    pub(super) fn publish(&self, topic: &Topic, notice: &Notice) {
        self.send(topic, notice, None);
    }

    /// Drops the message while NATS is away, rather than queue it without bound.
    pub(super) fn send(&self, topic: &Topic, message: &impl Serialize, reply_to: Option<String>) {
        if self.connected()
            && let Ok(payload) = serde_json::to_vec(message)
        {
            let _ = self.commands.send(Command::Publish { subject: self.subject(topic), payload, reply_to });
        }
    }

    pub(super) fn subscribe(&self, topic: &Topic) {
        let _ = self.commands.send(Command::Subscribe(self.subject(topic), topic.clone()));
    }

    pub(super) fn unsubscribe(&self, topic: &Topic) {
        let _ = self.commands.send(Command::Unsubscribe(topic.clone()));
    }

    /// Hashed, since a page chooses its id, and could otherwise write wildcards into a subject.
    pub(super) fn subject(&self, topic: &Topic) -> String {
        let hash = Sha256::digest(serde_json::to_vec(topic).unwrap_or_default());
        format!("{}.{}", self.prefix, URL_SAFE_NO_PAD.encode(&hash[..18]))
    }
}
