//! Each server holds a lease in the database on the calls and runs that name it. Once the lease is gone, they have
//! been abandoned.
//!
//! In a cluster a lease lapses by PostgreSQL's clock, so the nodes neither watch each other nor have to agree.

use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval};

use crate::{
    app::App,
    broker::{Notice, Topic},
    calls,
    db::Tx,
    error::Result,
    protocol::NodeId,
};

const RENEW_EVERY: Duration = Duration::from_secs(1);
const TERM_MS: i64 = 8_000;
/// A longer wait between two renewals may have been the database's own outage, in which nobody could renew.
const OUTAGE_MS: i64 = TERM_MS / 2;

pub async fn take(app: &App) -> Result<()> {
    let (node, alone) = (app.node.clone(), app.broker.cluster().is_none());
    let take = move |tx: &Tx| {
        if alone {
            // It holds the database's lock, so any other lease is a dead server's, and nobody can end its own.
            tx.execute("DELETE FROM leases", &[])?;
            tx.execute("INSERT INTO leases (node_id, renewed_at, steady_since) VALUES (?1, 0, 0)", &[&node])?;
        } else {
            renew(tx, &node)?;
        }
        settle(tx)
    };
    app.db.write(take).await?;
    find_other_nodes(app).await
}

/// Returns at once on a server that runs alone.
pub async fn keep(app: App) {
    if app.broker.cluster().is_none() {
        return;
    }
    let mut changes = app.broker.subscribe(Topic::Nodes);
    let mut renewals = interval(RENEW_EVERY);
    renewals.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        // A failure is logged, and the next renewal tries again.
        tokio::select! {
            _ = renewals.tick() => drop(renew_and_end_lapsed(&app).await),
            _ = changes.next() => {}
        }
        let _ = find_other_nodes(&app).await;
    }
}

/// If this fails, the lease lapses, or the next start ends it.
pub async fn give_up(app: &App) {
    let node = app.node.clone();
    let _ = app.db.write(move |tx| end(tx, &node)).await;
}

async fn renew_and_end_lapsed(app: &App) -> Result<()> {
    let node = app.node.clone();
    let has_lapsed = move |tx: &Tx| renew(tx, &node).and_then(|()| Ok(!lapsed(tx, &node)?.is_empty()));
    if !app.db.write_for(&app.node.0, has_lapsed).await? {
        return Ok(());
    }
    let node = app.node.clone();
    let end_lapsed = move |tx: &Tx| {
        lapsed(tx, &node)?.iter().try_for_each(|other| {
            tracing::warn!(node = %other, "another node's lease has lapsed");
            end(tx, other)
        })
    };
    app.db.write(end_lapsed).await
}

/// A node whose lease had lapsed gets a new one this way too.
fn renew(tx: &Tx, node: &NodeId) -> Result<()> {
    tx.execute(
        "INSERT INTO leases (node_id, renewed_at, steady_since)
         SELECT ?1, ms, ms FROM CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT) ms
         ON CONFLICT (node_id) DO UPDATE SET renewed_at = excluded.renewed_at, steady_since =
             CASE WHEN excluded.renewed_at - leases.renewed_at > ?2 THEN excluded.renewed_at ELSE leases.steady_since END",
        &[node, &OUTAGE_MS],
    )
    .map(drop)
}

/// Only time in which `witness` kept renewing counts against a lease, so an outage of the database ends none.
fn lapsed(tx: &Tx, witness: &NodeId) -> Result<Vec<NodeId>> {
    tx.all(
        "SELECT other.node_id FROM leases other JOIN leases witness ON witness.node_id = ?1
         WHERE witness.renewed_at - GREATEST(other.renewed_at, witness.steady_since) > ?2",
        &[witness, &TERM_MS],
        |row| row.get("node_id"),
    )
}

fn end(tx: &Tx, node: &NodeId) -> Result<()> {
    tx.execute("DELETE FROM leases WHERE node_id = ?1", &[node])?;
    settle(tx)
}

/// After the leases have changed. Flows hear of it, and recover the runs.
fn settle(tx: &Tx) -> Result<()> {
    let ended = calls::log::end_abandoned(tx)?;
    if ended > 0 {
        tracing::warn!(ended, "ended the calls that a stopped server left pending");
    }
    tx.publish(Topic::Nodes, Notice::NodesChanged);
    Ok(())
}

async fn find_other_nodes(app: &App) -> Result<()> {
    let Some(cluster) = app.broker.cluster() else { return Ok(()) };
    let holders = |tx: &Tx| tx.all("SELECT node_id FROM leases", &[], |row| row.get("node_id"));
    cluster.set_nodes(app.db.look_up(holders).await?);
    Ok(())
}
