//! Taking work from a queue in batches, where a batch costs little more than one piece.

use std::time::Duration;

use tokio::{sync::mpsc::Receiver, task::yield_now, time::timeout};

const LARGEST_BATCH: usize = 256;
/// A yield may come back before every ready task has run, so one that brings nothing does not end a batch.
const IDLE_YIELDS: u32 = 3;
const PATIENCE: Duration = Duration::from_millis(500);

/// Waits for one piece, and lets the tasks that are ready to run add theirs. It never waits for a second one. None once
/// the queue has closed.
pub async fn gather<T>(queue: &mut Receiver<T>) -> Option<Vec<T>> {
    let (mut batch, mut idle_yields) = (vec![queue.recv().await?], 0);
    while batch.len() < LARGEST_BATCH && idle_yields < IDLE_YIELDS {
        yield_now().await;
        idle_yields += 1;
        if !queue.is_empty() {
            let room = LARGEST_BATCH - batch.len();
            queue.recv_many(&mut batch, room).await;
            idle_yields = 0;
        }
    }
    Some(batch)
}

/// The next batch grows while this one is awaited. One that is stuck, on a lock or a dead connection, is left to finish
/// by itself, so that it holds up no others for long.
pub async fn await_unless_stuck(batch: impl Future<Output = ()> + Send + 'static) {
    let _ = timeout(PATIENCE, tokio::spawn(batch)).await;
}
