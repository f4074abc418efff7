//! Finds out whether this server is on another NATS than the rest: they renew their leases, and yet do not answer it.

use std::{
    collections::HashMap,
    mem,
    sync::atomic::{AtomicU32, Ordering},
};

use futures_util::future::join_all;
use parking_lot::Mutex;

use crate::{
    broker::{Broker, Notice, Topic},
    error::Result,
    protocol::ServerId,
};

/// More than the time between two renewals. A server that has died renews at most once after its last answer.
const ONE_RENEWAL_MS: i64 = 3_000;
const ROUNDS_TO_BE_SURE: u32 = 5;

/// Another server, as its lease shows it.
#[derive(Clone)]
pub struct Peer {
    pub server: ServerId,
    pub renewed_at: i64,
    pub on_nats: bool,
}

pub struct NatsCheck {
    broker: Broker,
    server: ServerId,
    /// By PostgreSQL's clock: when each was last heard, or last had a reason not to be.
    heard_at: Mutex<HashMap<ServerId, i64>>,
    /// Those that did not answer the last time.
    silent: Mutex<Vec<ServerId>>,
    /// For how many rounds on end.
    apart_for: AtomicU32,
}

impl NatsCheck {
    pub async fn start(broker: &Broker, server: &ServerId) -> Result<Self> {
        if let Some(cluster) = broker.cluster() {
            cluster.answer("alive", |()| ()).await?;
        }
        Ok(Self {
            broker: broker.clone(),
            server: server.clone(),
            heard_at: Mutex::default(),
            silent: Mutex::default(),
            apart_for: 0.into(),
        })
    }

    pub fn is_apart(&self) -> bool {
        self.apart_for.load(Ordering::Relaxed) > 0
    }

    pub async fn compare(&self, now: i64, peers: &[Peer]) {
        let Some(cluster) = self.broker.cluster() else { return };
        let answers = join_all(peers.iter().map(|peer| cluster.ask::<()>(&peer.server, "alive", &()))).await;
        let (mut with_us, mut elsewhere) = (vec![&self.server], Vec::new());
        let mut heard_at = self.heard_at.lock();
        heard_at.retain(|server, _| peers.iter().any(|peer| peer.server == *server));
        for (peer, answer) in peers.iter().zip(answers) {
            let heard_at = heard_at.entry(peer.server.clone()).or_default();
            if answer.is_ok() || !peer.on_nats || !cluster.connected() {
                *heard_at = now;
                with_us.extend(answer.is_ok().then_some(&peer.server));
            } else if peer.renewed_at - *heard_at > ONE_RENEWAL_MS && now - peer.renewed_at < ONE_RENEWAL_MS {
                elsewhere.push(&peer.server);
            }
        }
        let silent = peers.iter().map(|peer| peer.server.clone()).filter(|server| !with_us.contains(&server)).collect();
        // A route between two NATS servers can break and mend without either telling its clients.
        if mem::replace(&mut *self.silent.lock(), silent).iter().any(|server| with_us.contains(&server)) {
            self.broker.deliver_here(&Topic::Servers, Notice::Lost);
        }
        // The larger side is the cluster. Of two that are as large, the one with the oldest server is.
        let is_apart = (elsewhere.len(), with_us.iter().min()) > (with_us.len(), elsewhere.iter().min());
        let apart_for = if is_apart { self.apart_for.load(Ordering::Relaxed).saturating_add(1) } else { 0 };
        // For a moment, a server that has just died looks the same to the one that replaces it.
        if apart_for == ROUNDS_TO_BE_SURE {
            tracing::error!(servers = ?elsewhere, "Other servers use this database, but do not answer on this NATS.");
        }
        self.apart_for.store(apart_for, Ordering::Relaxed);
    }
}
