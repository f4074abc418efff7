//! Copies the write-ahead log into the database's file while writes go on.
//!
//! SQLite starts the log anew only once all of it is copied, so the writer has to stop for the last stretch. Another
//! thread copies all that comes before, in passes that each have less to do.

use std::{
    fmt::Display,
    fs::File,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::Duration,
};

use rusqlite::{Connection, ffi::SQLITE_IOERR_FSYNC};

use super::{Space, connect, failure};
use crate::error::Result;

/// A long log lets a checkpoint write a busy page once for many changes.
const LOG_PAGES: i64 = 16_000;
/// Past this, the writer waits for a pass that is getting too little of the machine.
const LONGEST_LOG_PAGES: i64 = 4 * LOG_PAGES;
const LAST_STRETCH_PAGES: i64 = 400;
/// How far the log grows between tries while a reader, such as a backup, still needs it.
const RETRY_PAGES: i64 = 1_000;
const SYNC_EVERY: Duration = Duration::from_millis(1);
/// How long emptying the log may hold up the writer while it waits for readers.
const READERS_WAIT: Duration = Duration::from_millis(20);
const DURABLE: &str = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";

pub struct Checkpoints {
    path: PathBuf,
    file: Option<&'static File>,
    pass: Option<JoinHandle<()>>,
    /// What the latest pass over this log set out to copy.
    behind: i64,
    due_at_pages: i64,
}

struct Log {
    is_busy: bool,
    pages: i64,
    copied: i64,
}

impl Checkpoints {
    pub fn new(path: &Path, space: &Space) -> Self {
        // Elsewhere a sound disk may refuse a sync, which would stop the server.
        let file = cfg!(target_os = "linux").then(|| space.file());
        Self { path: path.to_owned(), file, pass: None, behind: i64::MAX, due_at_pages: LOG_PAGES }
    }

    /// The disk may be full, and the log may be what fills it.
    pub fn after_refusal(&mut self) {
        self.await_pass();
        let _ = empty_log(&self.path);
    }

    /// A checkpoint that fails leaves the log to the next try.
    pub fn after_commit(&mut self, writer: &Connection) {
        let Ok(Log { pages, copied, .. }) = checkpoint(writer, "NOOP") else { return };
        if pages < LOG_PAGES {
            (self.behind, self.due_at_pages) = (i64::MAX, LOG_PAGES);
        }
        if self.pass.as_ref().is_some_and(|pass| !pass.is_finished()) {
            if pages > LONGEST_LOG_PAGES {
                self.await_pass();
            }
        } else if pages >= self.due_at_pages {
            // Where passes do not gain on the writer, it must stop for all that is left.
            let (path, file, behind) = (self.path.clone(), self.file, pages - copied);
            let is_worth_a_pass = (LAST_STRETCH_PAGES..self.behind).contains(&behind);
            self.pass = is_worth_a_pass.then(|| spawn(move || pass(path, file))).flatten();
            self.behind = behind;
            if self.pass.is_none() {
                let _ = checkpoint(writer, "PASSIVE");
                (self.behind, self.due_at_pages) = (i64::MAX, pages + RETRY_PAGES);
            }
        }
    }

    fn await_pass(&mut self) {
        let _ = self.pass.take().map(JoinHandle::join);
    }
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        self.await_pass();
    }
}

/// SQLite syncs the file only after the last stretch, which would leave the writer to wait for every pass. Syncing
/// as the copy goes also keeps short the queue at the disk that a commit has to join.
fn pass(path: PathBuf, file: Option<&File>) {
    let copying = spawn(move || {
        // On Linux this lowers the one thread, which then mostly runs while the writer waits for the disk.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        let _ = connect(&path, DURABLE).and_then(|connection| checkpoint(&connection, "PASSIVE"));
    });
    let mut is_copied = false;
    while !is_copied {
        thread::sleep(SYNC_EVERY);
        is_copied = copying.as_ref().is_none_or(JoinHandle::is_finished);
        if let Some(Err(cause)) = file.map(File::sync_data) {
            stop_before_the_log_is_lost(cause);
        }
    }
}

/// None if the system has no thread to give.
fn spawn(work: impl FnOnce() + Send + 'static) -> Option<JoinHandle<()>> {
    thread::Builder::new().spawn(work).ok()
}

/// False if a reader or another checkpoint is in the way.
pub fn empty_log(path: &Path) -> Result<bool> {
    let connection = connect(path, DURABLE)?;
    connection.busy_timeout(READERS_WAIT).map_err(failure)?;
    // Truncating holds up the writer for as long as it waits for readers, so it is not tried while one lags.
    let Log { is_busy, pages, copied } = checkpoint(&connection, "PASSIVE")?;
    Ok(!is_busy && copied == pages && !checkpoint(&connection, "TRUNCATE")?.is_busy)
}

fn checkpoint(connection: &Connection, mode: &str) -> Result<Log> {
    let read = |row: &rusqlite::Row| Ok(Log { is_busy: row.get(0)?, pages: row.get(1)?, copied: row.get(2)? });
    connection.query_one(&format!("PRAGMA wal_checkpoint({mode})"), [], read).map_err(|cause| {
        if cause.sqlite_error().is_some_and(|error| error.extended_code.get() == SQLITE_IOERR_FSYNC) {
            stop_before_the_log_is_lost(&cause);
        }
        failure(cause)
    })
}

/// The system may have dropped the pages that it could not write, yet SQLite counts them as copied, and a later sync
/// would succeed. The next start copies the whole log again.
fn stop_before_the_log_is_lost(cause: impl Display) -> ! {
    tracing::error!(%cause, "Stopping, because the disk failed to sync the database. Its -wal file holds the latest data.");
    std::process::abort()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        broker::Broker,
        db::{DatabaseUrl, Db, Lock},
    };

    const MEGABYTE: i64 = 1 << 20;
    /// A page, and its header in the log.
    const FRAME_BYTES: i64 = 4096 + 24;

    async fn open(folder: &Path) -> Db {
        let db = Db::open(&DatabaseUrl::Sqlite(folder.join("test.db")), Broker::default()).await.unwrap();
        db.write(Lock::Nothing, |tx| tx.execute("CREATE TABLE IF NOT EXISTS t (filler BLOB)", &[])).await.unwrap();
        db
    }

    async fn add_megabyte(db: &Db) {
        db.write(Lock::Nothing, |tx| tx.execute("INSERT INTO t VALUES (zeroblob(?1))", &[&MEGABYTE])).await.unwrap();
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
    async fn a_scrub_that_a_reader_holds_up_goes_on_once_it_has_left() {
        let folder = tempfile::tempdir().unwrap();
        let db = open(folder.path()).await;
        let reader = connect(&folder.path().join("test.db"), "BEGIN; SELECT COUNT(*) FROM t").unwrap();
        add_megabyte(&db).await;
        db.scrub().await.unwrap();
        assert!(log_bytes(folder.path()) > Some(MEGABYTE));

        drop(reader);
        let mut looks = tokio::time::interval(Duration::from_millis(20));
        let emptied = async {
            while log_bytes(folder.path()) != Some(0) {
                looks.tick().await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), emptied).await.unwrap();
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
