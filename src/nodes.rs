//! The servers that are running, as rows in the database. Work that names a node without a row has been abandoned.
//!
//! In a cluster each node counts up its own row, and deletes one that has stood still for several of its own counts.
//! No clock is compared, and while the database is away nobody counts, so an outage makes nobody look dead.

use std::{collections::HashMap, time::Duration};

use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::Result,
    protocol::NodeId,
};

pub const BEAT: Duration = Duration::from_secs(1);
const SILENT_BEATS: u32 = 8;

/// Returns the installation's id.
pub fn installation(tx: &Tx) -> Result<String> {
    let id = uuid::Uuid::now_v7().simple().to_string();
    tx.execute("INSERT INTO installation (id) SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM installation)", &[&id])?;
    tx.one("SELECT id FROM installation", &[], |row| row.get("id"))
}

/// A server that is `alone` holds the database's lock, so any other row is a dead server's.
pub fn enter(tx: &Tx, node: &NodeId, alone: bool) -> Result<()> {
    if alone {
        tx.execute("DELETE FROM nodes", &[])?;
    }
    beat(tx, node)?;
    tx.publish(Topic::Nodes, Notice::NodesChanged);
    Ok(())
}

/// A node that was taken for dead comes back this way too.
pub fn beat(tx: &Tx, node: &NodeId) -> Result<()> {
    tx.execute(
        "INSERT INTO nodes (id, beat) VALUES (?1, 0) ON CONFLICT (id) DO UPDATE SET beat = nodes.beat + 1",
        &[node],
    )
    .map(drop)
}

pub fn remove(tx: &Tx, node: &NodeId) -> Result<()> {
    tx.execute("DELETE FROM nodes WHERE id = ?1", &[node])?;
    tx.publish(Topic::Nodes, Notice::NodesChanged);
    Ok(())
}

/// Each node's count.
pub fn list(tx: &Tx) -> Result<Vec<(NodeId, i64)>> {
    tx.all("SELECT id, beat FROM nodes", &[], |row| Ok((row.get("id")?, row.get("beat")?)))
}

/// For how many of this node's beats each count has stood still.
#[derive(Default)]
pub struct Silences(HashMap<NodeId, (i64, u32)>);

impl Silences {
    /// Call it after each of this node's own beats. Returns the nodes that are dead.
    pub fn observe(&mut self, nodes: &[(NodeId, i64)]) -> Vec<NodeId> {
        let silence = |node, beat| self.0.get(node).filter(|(last, _)| *last == beat).map_or(0, |(_, beats)| beats + 1);
        self.0 = nodes.iter().map(|(node, beat)| (node.clone(), (*beat, silence(node, *beat)))).collect();
        self.0.iter().filter(|(_, (_, beats))| *beats >= SILENT_BEATS).map(|(node, _)| node.clone()).collect()
    }
}
