//! Asking other servers for what only their memory holds.

use std::sync::Arc;

use async_nats::RequestErrorKind;
use futures_util::{StreamExt, future::join_all};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::oneshot;

use super::{
    Topic,
    nats::{Cluster, Command},
};
use crate::{
    error::{Error, Result},
    protocol::ServerId,
};

pub enum Silence {
    /// NATS knows of nobody who listens, as when a server has died.
    Nobody,
    /// A server has stalled, or NATS is away.
    NoAnswer,
}

pub(super) type Answerer = Box<dyn Fn(&[u8]) -> Vec<u8> + Send + Sync>;

impl Cluster {
    /// Those that have a lease.
    pub fn other_servers(&self) -> Arc<[ServerId]> {
        self.others.lock().clone()
    }

    /// Asks every other server, and returns the answers that came.
    pub async fn ask_others<A: DeserializeOwned>(&self, matter: &str, question: &impl Serialize) -> Vec<A> {
        let others = self.other_servers();
        join_all(others.iter().map(|server| self.ask(server, matter, question))).await.into_iter().flatten().collect()
    }

    pub async fn ask<A: DeserializeOwned>(
        &self,
        server: &ServerId,
        matter: &str,
        question: &impl Serialize,
    ) -> Result<A, Silence> {
        self.request(format!("{}.{server}.{matter}", self.prefix), question).await
    }

    /// Every other server that listens to `topic` hears the question. Returns the first answer.
    pub async fn ask_topic<A: DeserializeOwned>(&self, topic: &Topic, question: &impl Serialize) -> Result<A, Silence> {
        self.request(self.subject(topic), question).await
    }

    /// The same, for a question whose answer is not wanted.
    pub fn tell_topic(&self, topic: &Topic, question: &impl Serialize) {
        self.send(topic, question, Some(format!("{}.unwanted", self.prefix)));
    }

    /// Returns once what this server has subscribed to and told is ahead of whatever it asks next.
    pub async fn send_subscriptions(&self) {
        let (sent, has_sent) = oneshot::channel();
        let _ = self.commands.send(Command::Confirm(sent));
        let _ = has_sent.await;
    }

    /// Answers the other servers' questions on `matter` from now on.
    pub async fn answer<Q: DeserializeOwned, A: Serialize>(
        &self,
        matter: &str,
        answer: impl Fn(Q) -> A + Send + Sync + 'static,
    ) -> Result<()> {
        let subject = format!("{}.{}.{matter}", self.prefix, self.server);
        let mut questions = self.client.subscribe(subject).await.map_err(Error::internal)?;
        let (client, answer) = (self.client.clone(), in_json(answer));
        tokio::spawn(async move {
            while let Some(message) = questions.next().await {
                if let Some(asker) = message.reply {
                    let _ = client.publish(asker, answer(&message.payload).into()).await;
                }
            }
        });
        Ok(())
    }

    /// Answers the questions on whichever topics this server listens to. There is one such function.
    pub fn answer_on_topics<Q: DeserializeOwned, A: Serialize>(&self, answer: impl Fn(Q) -> A + Send + Sync + 'static) {
        self.topic_answerer.get_or_init(|| in_json(answer));
    }

    async fn request<A: DeserializeOwned>(&self, subject: String, question: &impl Serialize) -> Result<A, Silence> {
        let question = serde_json::to_vec(question).ok().filter(|_| self.connected()).ok_or(Silence::NoAnswer)?;
        match self.client.request(subject, question.into()).await {
            Ok(answer) => serde_json::from_slice(&answer.payload).map_err(|_| Silence::NoAnswer),
            Err(error) if error.kind() == RequestErrorKind::NoResponders => Err(Silence::Nobody),
            Err(_) => Err(Silence::NoAnswer),
        }
    }
}

fn in_json<Q: DeserializeOwned, A: Serialize>(answer: impl Fn(Q) -> A + Send + Sync + 'static) -> Answerer {
    Box::new(move |asked| {
        serde_json::from_slice(asked).and_then(|asked| serde_json::to_vec(&answer(asked))).unwrap_or_default()
    })
}
