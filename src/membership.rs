//! Keeps this node among the live ones, and ends the calls of those that are not.

use tokio::time::{MissedTickBehavior, interval};

use crate::{
    app::App,
    broker::Topic,
    calls,
    db::Tx,
    error::Result,
    nodes::{self, Silences},
    protocol::NodeId,
};

pub async fn enter(app: &App) -> Result<()> {
    let (node, alone) = (app.node.clone(), app.broker.cluster().is_none());
    app.db.write(move |tx| nodes::enter(tx, &node, alone).and_then(|()| end_abandoned_calls(tx))).await?;
    look_around(app).await.map(drop)
}

/// Returns at once on a server that runs alone.
pub async fn keep(app: App) {
    if app.broker.cluster().is_none() {
        return;
    }
    let mut changes = app.broker.subscribe(Topic::Nodes);
    let mut silences = Silences::default();
    let mut beats = interval(nodes::BEAT);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let kept = tokio::select! {
            _ = beats.tick() => beat(&app, &mut silences).await,
            _ = changes.next() => look_around(&app).await.map(drop),
        };
        if kept.is_err() {
            // The others may take a moment longer to reach the database again.
            silences = Silences::default();
        }
    }
}

pub async fn leave(app: &App) {
    // If this fails, the others or the next start will find this node silent.
    let _ = remove(app, app.node.clone()).await;
}

async fn beat(app: &App, silences: &mut Silences) -> Result<()> {
    let node = app.node.clone();
    app.db.write_for(&app.node.0, move |tx| nodes::beat(tx, &node)).await?;
    for dead in silences.observe(&look_around(app).await?) {
        tracing::warn!(node = %dead, "another node has gone silent");
        remove(app, dead).await?;
    }
    Ok(())
}

async fn look_around(app: &App) -> Result<Vec<(NodeId, i64)>> {
    let nodes = app.db.read(nodes::list).await?;
    if let Some(cluster) = app.broker.cluster() {
        cluster.set_nodes(nodes.iter().map(|(node, _)| node.clone()));
    }
    Ok(nodes)
}

async fn remove(app: &App, node: NodeId) -> Result<()> {
    app.db.write(move |tx| nodes::remove(tx, &node).and_then(|()| end_abandoned_calls(tx))).await
}

fn end_abandoned_calls(tx: &Tx) -> Result<()> {
    let ended = calls::log::end_abandoned(tx)?;
    if ended > 0 {
        tracing::warn!(ended, "ended the calls that a stopped server left pending");
    }
    Ok(())
}
