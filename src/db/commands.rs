//! How servers learn what a command has changed. It runs in a process of its own, whose notices reach nobody. So its
//! writes are counted, and each server watches the count.

use std::{convert::Infallible, time::Duration};

use super::{Db, Tx};
use crate::{
    broker::{Broker, Notice, Topic},
    error::Result,
};

const LOOK_EVERY: Duration = Duration::from_secs(2);

/// Comes last in its write, so that the row's lock is never held while waiting for another.
pub(super) fn count_write(tx: &Tx) -> Result<()> {
    let sql = "INSERT INTO command_writes (id, total) VALUES (1, 1)
               ON CONFLICT (id) DO UPDATE SET total = command_writes.total + 1";
    tx.execute(sql, &[])
}

/// Has this server's consoles read everything anew after each such write.
pub async fn watch(db: Db, broker: Broker) -> Infallible {
    let read =
        |tx: &Tx| tx.optional("SELECT total FROM command_writes WHERE id = 1", &[], |row| row.get::<i64>("total"));
    let mut seen = None;
    loop {
        // A failure has been logged, and the next look makes up for it.
        if let Ok(total) = db.look_up(read).await
            && total != seen
        {
            seen = total;
            broker.deliver_here(&Topic::Team, Notice::Lost);
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
