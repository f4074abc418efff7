//! A server's lease on the calls, runs and jobs that name it. Once the lease is gone, they have been abandoned.
//!
//! In a cluster a lease lapses by PostgreSQL's clock and ends in a transaction, so the servers have nothing to agree on.
//! A server that runs alone holds the database's lock, and has no need to renew.

use std::{convert::Infallible, future::pending, sync::Arc, time::Duration};

use tokio::{
    sync::watch,
    time::{Instant, sleep_until, timeout},
};

use super::nats_check::{NatsCheck, Peer};
use crate::{
    broker::{Broker, Notice, Topic},
    db::{Db, Lock, Tx},
    error::{Error, Kind, Result},
    protocol::ServerId,
};

/// A subquery for the servers that have one.
pub const HOLDERS: &str = "SELECT server_id FROM leases";

const RENEW_EVERY: Duration = Duration::from_secs(2);
const TERM_MS: i64 = 8_000;
/// This long after its last renewal a server stops its jobs, which is before another could take them.
const CERTAIN_FOR: Duration = Duration::from_secs(7);
/// A longer wait between two renewals may have been the database's own outage, in which nobody could renew.
const OUTAGE_MS: i64 = TERM_MS / 2;

pub struct Lease {
    pub server: ServerId,
    db: Db,
    broker: Broker,
    latest: watch::Sender<Renewal>,
    nats: NatsCheck,
}

#[derive(Clone)]
struct Renewal {
    began: Instant,
    /// By PostgreSQL's clock.
    renewed_at: i64,
    others: Vec<Peer>,
}

impl Lease {
    pub async fn take(db: &Db, broker: Broker, server: ServerId) -> Result<Arc<Self>> {
        let latest = watch::Sender::new(Renewal { began: Instant::now(), renewed_at: 0, others: Vec::new() });
        let nats = NatsCheck::start(&broker, &server).await?;
        let lease = Self { server, db: db.with_own_connection()?, broker, latest, nats };
        if lease.is_alone() {
            let server = lease.server.clone();
            let take = move |tx: &Tx| {
                tx.execute("DELETE FROM leases", &[])?;
                tx.execute("INSERT INTO leases (server_id, renewed_at, steady_since) VALUES (?1, 0, 0)", &[&server])
            };
            lease.db.write(Lock::Nothing, take).await?;
        } else {
            lease.renew().await?;
            lease.broker.publish(&Topic::Servers, Notice::ServersChanged);
            lease.check_nats().await;
        }
        Ok(Arc::new(lease))
    }

    pub async fn keep(self: Arc<Self>) -> Infallible {
        if self.is_alone() {
            return pending().await;
        }
        let renewing = async {
            let mut changes = self.broker.subscribe(Topic::Servers);
            loop {
                let _ = timeout(RENEW_EVERY, changes.next()).await;
                // A failure is logged, and the next round tries again.
                let _ = self.renew().await;
            }
        };
        let checking = async {
            let mut renewals = self.latest.subscribe();
            loop {
                let _ = renewals.changed().await;
                self.check_nats().await;
            }
        };
        tokio::select! {
            never = renewing => never,
            never = checking => never,
        }
    }

    /// If this fails, the lease lapses, or the next start ends it.
    pub async fn give_up(&self) {
        let server = self.server.clone();
        let end = move |tx: &Tx| {
            tx.publish(Topic::Servers, Notice::ServersChanged);
            tx.execute("DELETE FROM leases WHERE server_id = ?1", &[&server])
        };
        let _ = self.db.write(Lock::Nothing, end).await;
    }

    /// Says why this server cannot work with the others, if it cannot.
    pub fn check(&self) -> Result<()> {
        let reason = match self.broker.cluster() {
            None => return Ok(()),
            Some(_) if !self.is_certain() => "This server cannot renew its lease in PostgreSQL.",
            Some(cluster) if !cluster.connected() => "NATS is unavailable.",
            Some(_) if self.nats.is_apart() => {
                "The other servers do not answer on this one's NATS. Give all the same --nats."
            }
            Some(_) => return Ok(()),
        };
        Err(Error::new(Kind::Unavailable, "unavailable", reason))
    }

    pub(super) async fn until_certain(&self) {
        let mut renewals = self.latest.subscribe();
        while !self.is_certain() {
            let _ = renewals.changed().await;
        }
    }

    pub(super) async fn until_in_doubt(&self) {
        if self.is_alone() {
            return pending().await;
        }
        while self.is_certain() {
            let doubt_at = self.latest.borrow().began + CERTAIN_FOR;
            sleep_until(doubt_at).await;
        }
    }

    fn is_alone(&self) -> bool {
        self.broker.cluster().is_none()
    }

    fn is_certain(&self) -> bool {
        self.is_alone() || self.latest.borrow().began.elapsed() < CERTAIN_FOR
    }

    async fn renew(&self) -> Result<()> {
        let (began, server) = (Instant::now(), self.server.clone());
        let on_nats = self.broker.cluster().is_some_and(|cluster| cluster.connected());
        let (renewed_at, others) = self.db.write(Lock::Nothing, move |tx| renew(tx, &server, on_nats)).await?;
        self.broker.set_other_servers(others.iter().map(|other| other.server.clone()).collect());
        self.latest.send_replace(Renewal { began, renewed_at, others });
        Ok(())
    }

    async fn check_nats(&self) {
        let Renewal { renewed_at, others, .. } = self.latest.borrow().clone();
        self.nats.compare(renewed_at, &others).await;
    }
}

pub fn is_held(tx: &Tx, server: &ServerId) -> Result<bool> {
    tx.exists("SELECT 1 FROM leases WHERE server_id = ?1", &[server])
}

/// Also gives a new lease to a server whose own had lapsed, and ends those of others that have. Returns PostgreSQL's
/// time, and the other servers.
fn renew(tx: &Tx, server: &ServerId, on_nats: bool) -> Result<(i64, Vec<Peer>)> {
    let (now, steady_since): (i64, i64) = tx.one(
        "INSERT INTO leases (server_id, on_nats, renewed_at, steady_since)
         SELECT ?1, ?2, now_ms, now_ms FROM CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT) AS now_ms
         ON CONFLICT (server_id) DO UPDATE SET on_nats = ?2, renewed_at = excluded.renewed_at, steady_since = CASE
             WHEN excluded.renewed_at - leases.renewed_at BETWEEN 0 AND ?3 THEN leases.steady_since
             ELSE excluded.renewed_at END
         RETURNING renewed_at, steady_since",
        &[server, &on_nats, &OUTAGE_MS],
        |row| Ok((row.get("renewed_at")?, row.get("steady_since")?)),
    )?;
    let others =
        tx.all("SELECT server_id, renewed_at, on_nats FROM leases WHERE server_id <> ?1", &[server], |row| {
            Ok(Peer { server: row.get("server_id")?, renewed_at: row.get("renewed_at")?, on_nats: row.get("on_nats")? })
        })?;
    // Only a server that has renewed for a whole term judges the others, so neither an outage of the database nor a step
    // of its clock ends a live server's lease.
    let has_lapsed = |other: &Peer| now - steady_since > TERM_MS && (now - other.renewed_at).abs() > TERM_MS;
    let (lapsed, live): (Vec<_>, _) = others.into_iter().partition(has_lapsed);
    for Peer { server, renewed_at, .. } in &lapsed {
        tracing::warn!(%server, "another server's lease has lapsed");
        tx.execute("DELETE FROM leases WHERE server_id = ?1 AND renewed_at = ?2", &[server, renewed_at])?;
        tx.publish(Topic::Servers, Notice::ServersChanged);
    }
    Ok((now, live))
}
