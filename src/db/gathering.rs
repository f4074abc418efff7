//! Taking work from a queue in batches, where a batch costs little more than one piece.

use tokio::{sync::mpsc::Receiver, task::yield_now};

const LARGEST_BATCH: usize = 256;
/// A yield may come back before every ready task has run, so one that brings nothing does not end a batch.
const IDLE_YIELDS: u32 = 3;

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
