//! Each server holds a lease in the database on the calls and runs that name it. Once the lease is gone, they have
//! been abandoned.
//!
//! In a cluster a lease lapses by PostgreSQL's clock and ends in a transaction, so the nodes have nothing to agree on.

use std::time::Duration;

use tokio::time::{sleep, timeout};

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
const NOW: &str = "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT) AS now_ms";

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
        end(tx, &[])
    };
    app.db.write(take).await?;
    find_other_nodes(app).await
}

/// Returns at once on a server that runs alone.
pub async fn keep(app: App) {
    if app.broker.cluster().is_none() {
        return;
    }
    // A failure is logged, and the next round tries again.
    let renewing = async {
        loop {
            sleep(RENEW_EVERY).await;
            let node = app.node.clone();
            let _ = app.db.write_aside(move |tx| renew(tx, &node)).await;
        }
    };
    let tidying = async {
        let mut changes = app.broker.subscribe(Topic::Nodes);
        loop {
            let _ = timeout(RENEW_EVERY, changes.next()).await;
            let _ = end_lapsed(&app).await;
            let _ = find_other_nodes(&app).await;
        }
    };
    tokio::join!(renewing, tidying);
}

/// If this fails, the lease lapses, or the next start ends it.
pub async fn give_up(app: &App) {
    let node = app.node.clone();
    let _ = app.db.write(move |tx| end(tx, &[node])).await;
}

async fn end_lapsed(app: &App) -> Result<()> {
    let node = app.node.clone();
    // A node that was frozen may record a call before it has renewed. Only runs pay for checking first.
    let is_due = move |tx: &Tx| Ok(!lapsed(tx, &node)?.is_empty() || calls::log::any_abandoned(tx)?);
    if !app.db.look_up(is_due).await? {
        return Ok(());
    }
    let node = app.node.clone();
    let end_lapsed = move |tx: &Tx| {
        let lapsed = lapsed(tx, &node)?;
        lapsed.iter().for_each(|other| tracing::warn!(node = %other, "another node's lease has lapsed"));
        end(tx, &lapsed)
    };
    app.db.write(end_lapsed).await
}

/// A node whose lease had lapsed gets a new one this way too.
fn renew(tx: &Tx, node: &NodeId) -> Result<()> {
    let sql = format!(
        "INSERT INTO leases (node_id, renewed_at, steady_since) SELECT ?1, now_ms, now_ms FROM {NOW}
         ON CONFLICT (node_id) DO UPDATE SET renewed_at = excluded.renewed_at, steady_since = CASE
             WHEN excluded.renewed_at - leases.renewed_at BETWEEN 0 AND ?2 THEN leases.steady_since
             ELSE excluded.renewed_at END"
    );
    tx.execute(&sql, &[node, &OUTAGE_MS]).map(drop)
}

/// None unless `node` has been renewing its own for a whole term, so neither an outage of the database nor a step of
/// its clock ends a live node's lease.
fn lapsed(tx: &Tx, node: &NodeId) -> Result<Vec<NodeId>> {
    let sql = format!(
        "SELECT other.node_id FROM leases own, leases other, {NOW}
         WHERE own.node_id = ?1 AND now_ms - own.renewed_at BETWEEN 0 AND ?2 AND own.renewed_at - own.steady_since > ?3
         AND ABS(own.renewed_at - other.renewed_at) > ?3"
    );
    tx.all(&sql, &[node, &OUTAGE_MS, &TERM_MS], |row| row.get("node_id"))
}

/// Also ends the calls of every node that has no lease. Flows hear of it, and recover the runs.
fn end(tx: &Tx, nodes: &[NodeId]) -> Result<()> {
    for node in nodes {
        tx.execute("DELETE FROM leases WHERE node_id = ?1", &[node])?;
    }
    let ended = calls::log::end_abandoned(tx)?;
    if ended > 0 {
        tracing::warn!(ended, "ended the calls that a stopped server left pending");
    }
    tx.publish(Topic::Nodes, Notice::NodesChanged);
    Ok(())
}

async fn find_other_nodes(app: &App) -> Result<()> {
    let holders = |tx: &Tx| tx.all("SELECT node_id FROM leases", &[], |row| row.get("node_id"));
    app.db.look_up(holders).await.map(|nodes| app.broker.set_nodes(nodes))
}
