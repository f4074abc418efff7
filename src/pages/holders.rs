//! Finds a visitor's pages in a cluster, without asking the servers that hold none.
//!
//! A server that holds one listens to the visitor's topic, so NATS knows whom to ask. The first to answer also names the
//! other holders, since each tells the rest when it comes and goes. One that cannot be sure says so, and then all are asked.

use std::sync::Arc;

use foldhash::HashMap;
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::presence::{Holder, Presence};
use crate::{
    broker::{Cluster, Silence, Topic},
    error::Result,
    protocol::{ServerId, VisitorId},
};

pub type Entry = Arc<Mutex<Presence>>;

/// The visitors whose sockets this server holds.
#[derive(Clone, Default)]
pub struct Holdings(Arc<Mutex<HashMap<VisitorId, Holding>>>);

#[derive(Default)]
struct Holding {
    /// One for each socket, kept for a moment after it has gone.
    entries: Box<[Entry]>,
    /// None, which is the usual and costs least, once it is known that there are no others.
    others: Option<Box<Others>>,
}

#[derive(Default)]
struct Others {
    servers: Vec<ServerId>,
    are_all: bool,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Pages(VisitorId),
    Came(VisitorId, ServerId),
    Went(VisitorId, ServerId),
}

#[derive(Serialize, Deserialize)]
struct Answer {
    server: ServerId,
    pages: Vec<Presence>,
    /// None unless it knows them all.
    other_holders: Option<Vec<ServerId>>,
}

impl Holdings {
    pub async fn answer_questions(&self, cluster: &Cluster) -> Result<()> {
        let (holdings, server) = (self.clone(), cluster.server.clone());
        let answer = move |question| holdings.answer(&server, question);
        cluster.answer_on_topics(answer.clone());
        cluster.answer("pages", answer).await
    }

    pub fn here(&self, visitor: &VisitorId) -> Vec<Presence> {
        let holdings = self.0.lock();
        holdings.get(visitor).iter().flat_map(|holding| &holding.entries).map(|page| page.lock().clone()).collect()
    }

    pub fn change_each(&self, visitor: &VisitorId, change: impl Fn(&mut Presence)) {
        self.0
            .lock()
            .get(visitor)
            .iter()
            .flat_map(|holding| &holding.entries)
            .for_each(|page| change(&mut page.lock()));
    }

    pub fn visitors(&self) -> Vec<VisitorId> {
        self.0.lock().keys().cloned().collect()
    }

    pub async fn elsewhere(&self, cluster: &Cluster, visitor: &VisitorId) -> Vec<Presence> {
        let answers = match self.other_holders(visitor) {
            Some(servers) => ask_each(cluster, visitor, &servers).await,
            None => ask_holders(cluster, visitor, Question::Pages(visitor.clone())).await,
        };
        let held = |Answer { server, pages, .. }| {
            pages.into_iter().map(move |page| Presence { holder: Holder::Server(server.clone()), ..page })
        };
        answers.into_iter().flatten().flat_map(held).collect()
    }

    /// This server must already listen to the visitor's topic.
    pub async fn add(&self, cluster: Option<&Cluster>, visitor: &VisitorId, entry: &Entry) {
        {
            let mut holdings = self.0.lock();
            let new = || Holding { others: cluster.map(|_| Box::default()), ..Holding::default() };
            let holding = holdings.entry(visitor.clone()).or_insert_with(new);
            holding.entries = holding.entries.iter().chain([entry]).cloned().collect();
        }
        if let Some(cluster) = cluster.filter(|_| self.other_holders(visitor).is_none()) {
            Box::pin(self.introduce(cluster, visitor)).await;
        }
    }

    pub fn remove(&self, cluster: Option<&Cluster>, visitor: &VisitorId, entry: &Entry) {
        let mut holdings = self.0.lock();
        let Some(holding) = holdings.get_mut(visitor) else { return };
        holding.entries = holding.entries.iter().filter(|known| !Arc::ptr_eq(known, entry)).cloned().collect();
        if holding.entries.is_empty()
            && let Some(Holding { others: Some(_), .. }) = holdings.remove(visitor)
            && let Some(cluster) = cluster
        {
            cluster
                .tell_topic(&Topic::Visitor(visitor.clone()), &Question::Went(visitor.clone(), cluster.server.clone()));
        }
    }

    /// For when this server may have missed who came.
    pub fn doubt_all(&self) {
        self.0.lock().values_mut().for_each(|holding| holding.others.get_or_insert_default().are_all = false);
    }

    /// Tells the visitor's other holders of this one, and learns who they are.
    pub async fn introduce(&self, cluster: &Cluster, visitor: &VisitorId) {
        // Of two servers that come at once, each then listens before it speaks, so at least one hears the other.
        cluster.send_subscriptions().await;
        let answers = ask_holders(cluster, visitor, Question::Came(visitor.clone(), cluster.server.clone())).await;
        self.change_others(visitor, |others| {
            others.are_all = !answers.iter().any(|answer| matches!(answer, Err(Silence::NoAnswer)));
            others
                .servers
                .extend(answers.into_iter().flatten().filter(|one| !one.pages.is_empty()).map(|one| one.server));
        });
    }

    fn answer(&self, server: &ServerId, question: Question) -> Answer {
        let (Question::Pages(visitor) | Question::Came(visitor, _) | Question::Went(visitor, _)) = &question;
        match &question {
            Question::Pages(_) => {}
            Question::Came(_, other) => self.change_others(visitor, |others| others.servers.push(other.clone())),
            Question::Went(_, other) => self.change_others(visitor, |others| others.servers.retain(|one| one != other)),
        }
        Answer { server: server.clone(), pages: self.here(visitor), other_holders: self.other_holders(visitor) }
    }

    fn other_holders(&self, visitor: &VisitorId) -> Option<Vec<ServerId>> {
        match &self.0.lock().get(visitor)?.others {
            None => Some(Vec::new()),
            Some(others) => others.are_all.then(|| others.servers.clone()),
        }
    }

    fn change_others(&self, visitor: &VisitorId, change: impl FnOnce(&mut Others)) {
        let mut holdings = self.0.lock();
        let Some(holding) = holdings.get_mut(visitor) else { return };
        let mut others =
            holding.others.take().unwrap_or_else(|| Box::new(Others { servers: Vec::new(), are_all: true }));
        change(&mut others);
        others.servers.sort();
        others.servers.dedup();
        holding.others = Some(others).filter(|others| !(others.are_all && others.servers.is_empty()));
    }
}

async fn ask_holders(cluster: &Cluster, visitor: &VisitorId, question: Question) -> Vec<Result<Answer, Silence>> {
    let first = cluster.ask_topic::<Answer>(&Topic::Visitor(visitor.clone()), &question).await;
    let Ok(Answer { server, other_holders, .. }) = &first else { return vec![first] };
    let mut rest = other_holders.clone().unwrap_or_else(|| cluster.other_servers().to_vec());
    rest.retain(|other| other != server && *other != cluster.server);
    [first].into_iter().chain(ask_each(cluster, visitor, &rest).await).collect()
}

async fn ask_each(cluster: &Cluster, visitor: &VisitorId, servers: &[ServerId]) -> Vec<Result<Answer, Silence>> {
    let question = Question::Pages(visitor.clone());
    join_all(servers.iter().map(|server| cluster.ask(server, "pages", &question))).await
}
