//! Copies the write-ahead log into the database's file while writes go on.
//!
//! SQLite starts the log anew only once all of it is copied, so the writer has to stop for the last stretch. Another
//! thread copies all that comes before, in passes that each have less to do.

use std::{
    fs::File,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rusqlite::Connection;

use super::{connect, failure};
use crate::error::{Error, Result};

/// A long log lets a checkpoint write a busy page once for many changes.
const LOG_PAGES: i64 = 16_000;
const LAST_STRETCH_PAGES: i64 = 400;
const SYNC_EVERY: Duration = Duration::from_millis(1);
const EMPTYING_WAIT: Duration = Duration::from_secs(5);
const DURABLE: &str = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";

pub struct Checkpoints {
    path: PathBuf,
    /// Never closed, since closing any descriptor of the database would release SQLite's locks on it.
    file: Option<&'static File>,
    pass: Option<JoinHandle<()>>,
    /// What the latest pass set out to copy.
    behind: i64,
}

struct Log {
    is_busy: bool,
    pages: i64,
    copied: i64,
}

impl Checkpoints {
    pub fn new(path: &Path) -> Result<Self> {
        // Elsewhere a sync of ours could take the news of a failed write away from SQLite's own.
        let file = cfg!(target_os = "linux").then(|| File::open(path)).transpose().map_err(Error::internal)?;
        Ok(Self {
            path: path.to_owned(),
            file: file.map(|file| &*Box::leak(file.into())),
            pass: None,
            behind: i64::MAX,
        })
    }

    /// A failure is logged, and leaves the log to the next try.
    pub fn after_commit(&mut self, writer: &Connection) {
        if self.pass.as_ref().is_some_and(|pass| !pass.is_finished()) {
            return;
        }
        let Ok(Log { pages: pages @ LOG_PAGES.., copied, .. }) = checkpoint(writer, "NOOP") else { return };
        let behind = pages - copied;
        // Where passes do not gain on the writer, it must stop for all that is left, or the log would grow for good.
        if behind < LAST_STRETCH_PAGES || behind >= self.behind {
            self.behind = i64::MAX;
            let _ = checkpoint(writer, "PASSIVE");
        } else {
            self.behind = behind;
            let (path, file) = (self.path.clone(), self.file);
            self.pass = Some(thread::spawn(move || pass(path, file)));
        }
    }
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        let _ = self.pass.take().map(JoinHandle::join);
    }
}

/// SQLite syncs the file only after the last stretch, which would leave the writer to wait for every pass. Syncing
/// as the copy goes also keeps short the queue at the disk that a commit has to join.
fn pass(path: PathBuf, file: Option<&File>) {
    let copying = thread::spawn(move || {
        // On Linux this lowers the one thread, which then mostly runs while the writer waits for the disk.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        let _ = connect(&path, DURABLE).and_then(|connection| checkpoint(&connection, "PASSIVE"));
    });
    let mut is_copied = false;
    while !is_copied {
        thread::sleep(SYNC_EVERY);
        is_copied = copying.is_finished();
        let _ = file.map(File::sync_data);
    }
}

/// Gives up on a reader that outlasts the wait, such as a backup.
pub fn empty_log(path: &Path) -> Result<()> {
    let (connection, began) = (connect(path, DURABLE)?, Instant::now());
    // SQLite waits for readers and writers by itself, but not for another checkpoint.
    while checkpoint(&connection, "TRUNCATE")?.is_busy && began.elapsed() < EMPTYING_WAIT {
        thread::sleep(SYNC_EVERY);
    }
    Ok(())
}

fn checkpoint(connection: &Connection, mode: &str) -> Result<Log> {
    let read = |row: &rusqlite::Row| Ok(Log { is_busy: row.get(0)?, pages: row.get(1)?, copied: row.get(2)? });
    connection.query_one(&format!("PRAGMA wal_checkpoint({mode})"), [], read).map_err(failure)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        broker::Broker,
        db::{DatabaseUrl, Db},
    };

    const MEGABYTE: i64 = 1 << 20;
    /// A page, and its header in the log.
    const FRAME_BYTES: i64 = 4096 + 24;

    async fn open(folder: &Path) -> Db {
        let db = Db::open(&DatabaseUrl::Sqlite(folder.join("test.db")), Broker::default()).await.unwrap();
        db.write(|tx| tx.execute("CREATE TABLE IF NOT EXISTS t (filler BLOB)", &[])).await.unwrap();
        db
    }

    async fn add_megabyte(db: &Db) {
        db.write(|tx| tx.execute("INSERT INTO t VALUES (zeroblob(?1))", &[&MEGABYTE])).await.unwrap();
    }

    async fn megabytes(db: &Db) -> i64 {
        db.read(|tx| tx.one("SELECT COUNT(*) AS n FROM t", &[], |row| row.get("n"))).await.unwrap()
    }

    fn log_bytes(folder: &Path) -> Option<i64> {
        folder.join("test.db-wal").metadata().ok().map(|file| file.len() as i64)
    }

    #[tokio::test]
    async fn the_log_starts_anew_under_writes_that_never_pause() {
        let folder = tempfile::tempdir().unwrap();
        let (db, mut written) = (open(folder.path()).await, 0);
        while log_bytes(folder.path()) >= Some(written * MEGABYTE) {
            assert!(written < 2_000, "the log never started anew");
            add_megabyte(&db).await;
            written += 1;
        }
        assert_eq!(megabytes(&db).await, written);
    }

    #[tokio::test]
    async fn scrubbing_and_closing_wait_for_a_pass_that_is_under_way() {
        let folder = tempfile::tempdir().unwrap();
        let db = open(folder.path()).await;
        let begin_a_pass = async || {
            while log_bytes(folder.path()) < Some(LOG_PAGES * FRAME_BYTES) {
                add_megabyte(&db).await;
            }
        };
        begin_a_pass().await;
        db.scrub().await.unwrap();
        assert_eq!(log_bytes(folder.path()), Some(0));

        begin_a_pass().await;
        let written = megabytes(&db).await;
        drop(db);
        assert_eq!(log_bytes(folder.path()), None);
        assert_eq!(megabytes(&open(folder.path()).await).await, written);
    }
}
