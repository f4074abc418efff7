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
            let began = Instant::now();
            let Some(unfinished) = self.write(Lock::Nothing, step).await? else { return Ok(()) };
            piece = unfinished;
            // Leaves half of the time to everyone else.
            tokio::time::sleep(began.elapsed()).await;
        }
    }
}
