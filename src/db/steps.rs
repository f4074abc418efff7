//! Work that is too long for one write.

use std::time::{Duration, Instant};

use super::{Db, Engine, Lock, Tx};
use crate::error::Result;

/// How long one step may keep SQLite's writer, give or take its last piece.
const STEP: Duration = Duration::from_millis(4);

#[derive(Clone, Copy, PartialEq)]
pub enum Left {
    More,
    Nothing,
}

impl Left {
    /// Goes on to the next part of the work once this one is done.
    pub fn or_else(self, next: impl FnOnce() -> Result<Self>) -> Result<Self> {
        if self == Self::More { Ok(self) } else { next() }
    }
}

impl Db {
    /// Calls `piece` until nothing is left, in many short writes. Each piece must be small, take its own locks, and leave
    /// the data in a state from which the work can go on after a crash.
    pub async fn write_in_steps(&self, mut piece: impl FnMut(&Tx) -> Result<Left> + Send + 'static) -> Result<()> {
        // On PostgreSQL, pieces that shared a transaction would take their locks in no order.
        let budget = if matches!(*self.engine, Engine::Sqlite(_)) { STEP } else { Duration::ZERO };
        loop {
            let step = move |tx: &Tx| {
                let began = Instant::now();
                while piece(tx)? == Left::More {
                    if began.elapsed() >= budget {
                        return Ok(Some(piece));
                    }
                }
                Ok(None)
            };
            let (_turn, began) = (self.step.lock().await, Instant::now());
            let Some(unfinished) = self.write(Lock::Nothing, step).await? else { return Ok(()) };
            piece = unfinished;
            // All long work together leaves half of the time to everyone else.
            tokio::time::sleep(began.elapsed()).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc,
    };

    use tokio::{sync::Notify, task::JoinSet};

    use super::*;
    use crate::{broker::Broker, db::DatabaseUrl};

    async fn open(folder: &tempfile::TempDir) -> Db {
        Db::open(&DatabaseUrl::Sqlite(folder.path().join("test.db")), Broker::default()).await.unwrap()
    }

    #[tokio::test]
    async fn another_write_gets_in_between_the_steps() {
        let folder = tempfile::tempdir().unwrap();
        let (db, begun, other_has_run) =
            (open(&folder).await, Arc::new(Notify::new()), Arc::new(AtomicBool::new(false)));
        let (notify, has_run, began) = (begun.clone(), other_has_run.clone(), Instant::now());
        let until_the_other_has_run = db.write_in_steps(move |_| {
            notify.notify_one();
            assert!(began.elapsed() < Duration::from_secs(60));
            Ok(if has_run.load(SeqCst) { Left::Nothing } else { Left::More })
        });
        let other = async {
            begun.notified().await;
            db.write(Lock::Nothing, |_| Ok(())).await.map(|()| other_has_run.store(true, SeqCst))
        };
        tokio::try_join!(until_the_other_has_run, other).unwrap();
    }

    #[tokio::test]
    async fn searches_that_do_not_end_leave_the_readers_free() {
        let folder = tempfile::tempdir().unwrap();
        let (db, mut searches, mut holds) = (open(&folder).await, JoinSet::new(), Vec::new());
        for _ in 0..20 {
            let (db, (hold, released)) = (db.clone(), mpsc::channel::<()>());
            searches.spawn(async move { db.search(move |_| Ok(released.recv().is_err())).await.unwrap() });
            holds.push(hold);
        }
        tokio::task::yield_now().await;
        tokio::time::timeout(Duration::from_secs(60), db.read(|_| Ok(()))).await.unwrap().unwrap();
        drop(holds);
        assert_eq!(searches.join_all().await, [true; 20]);
    }
}
