//! Taking work from a queue in batches, where a batch costs little more than one piece.

use std::{panic::AssertUnwindSafe, time::Duration};

use futures_util::FutureExt;
use tokio::{sync::mpsc::Receiver, task::yield_now, time::timeout};

const LARGEST_BATCH: usize = 256;
/// A yield may come back before every ready task has run, so one that brings nothing does not end a batch.
const IDLE_YIELDS: u32 = 3;
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Gathering<T> {
    queue: Receiver<T>,
    /// Whether the last batch had more than one piece.
    is_busy: bool,
}

impl<T> Gathering<T> {
    pub fn new(queue: Receiver<T>) -> Self {
        Self { queue, is_busy: false }
    }

    /// Waits for one piece, and never for a second. When it is busy, it lets the tasks that are ready to run add theirs.
    /// None once the queue has closed.
    pub async fn next(&mut self) -> Option<Vec<T>> {
        let (mut batch, mut idle_yields) = (Vec::new(), 0);
        self.queue.recv_many(&mut batch, LARGEST_BATCH).await;
        while self.is_busy && batch.len() < LARGEST_BATCH && idle_yields < IDLE_YIELDS {
            yield_now().await;
            idle_yields += 1;
            if !self.queue.is_empty() {
                let room = LARGEST_BATCH - batch.len();
                self.queue.recv_many(&mut batch, room).await;
                idle_yields = 0;
            }
        }
        self.is_busy = batch.len() > 1;
        (!batch.is_empty()).then_some(batch)
    }
}

/// The next batch grows while this one is awaited. One that is stuck, on a lock or a dead connection, is left to finish
/// by itself, so that it holds up no others for long. One that panics fails alone.
pub async fn await_unless_stuck(batch: impl Future<Output = ()> + Send + 'static) {
    let mut batch = Box::pin(AssertUnwindSafe(batch).catch_unwind());
    if timeout(PATIENCE, &mut batch).await.is_err() {
        tokio::spawn(batch);
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn a_batch_that_panics_or_is_stuck_lets_the_next_one_go() {
        await_unless_stuck(async { panic!("in a batch") }).await;

        let ((free, freed), (finish, finished)) = (oneshot::channel(), oneshot::channel());
        await_unless_stuck(async { finish.send(freed.await).unwrap() }).await;
        free.send("late").unwrap();
        assert_eq!(finished.await, Ok(Ok("late")));
    }
}
