//! Keeps a full disk from becoming a dead end.
//!
//! A page gets its place in the database's file before it is committed to the log, so the log can always be copied and
//! emptied. A reserve file holds back enough to start the server with, whatever else has filled the disk.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use crate::{
    db::Tx,
    error::{Error, Result},
};

/// The database stops growing once less than this is free, which leaves it to the log.
const MARGIN_BYTES: u64 = 1 << 20;
/// With less, the log can fill the disk before it is emptied, and a write is then refused.
const PLENTY_BYTES: u64 = 128 << 20;
pub const GROWTH_BYTES: u64 = 1 << 18;
const START_BYTES: u64 = 1 << 18;
/// Whatever has filled the disk may take the room of each start too.
const RESERVE_BYTES: u64 = 8 * START_BYTES;

#[derive(Clone)]
pub struct Space {
    /// Never closed, since closing any descriptor of the database would release SQLite's locks on it.
    file: &'static File,
    reserve: PathBuf,
}

impl Space {
    /// Comes before the first connection, which needs room for files of its own.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = Box::leak(File::options().write(true).open(path)?.into());
        let space = Self { file, reserve: path.with_added_extension("reserve") };
        if space.has_free(START_BYTES) {
            space.restore_reserve();
        } else if let Ok(reserve) = File::options().write(true).open(&space.reserve) {
            reserve.set_len(reserve.metadata()?.len().saturating_sub(START_BYTES))?;
            tracing::warn!("The disk is full, so a part of {} was given up to start.", space.reserve.display());
        }
        Ok(space)
    }

    pub fn file(&self) -> &'static File {
        self.file
    }

    /// Makes the database's file at least this long.
    pub fn claim(&self, bytes: u64) -> Result<()> {
        let length = self.file.metadata().map_err(Error::database_unavailable)?.len();
        if bytes > length {
            self.require_margin()?;
            let growth = bytes.next_multiple_of(GROWTH_BYTES) - length;
            disk::allocate(self.file, length, growth).map_err(Error::database_unavailable)?;
            self.restore_reserve();
        }
        Ok(())
    }

    pub fn is_scarce(&self) -> bool {
        !self.has_free(PLENTY_BYTES)
    }

    pub fn require_margin(&self) -> Result<()> {
        if self.has_free(MARGIN_BYTES) { Ok(()) } else { Err(Error::database_unavailable("the disk is full")) }
    }

    fn has_free(&self, bytes: u64) -> bool {
        disk::free_bytes(self.file).is_none_or(|free| free >= bytes)
    }

    /// After a failure, the database's next growth tries again.
    fn restore_reserve(&self) {
        let is_whole = self.reserve.metadata().is_ok_and(|file| file.len() == RESERVE_BYTES);
        if cfg!(target_os = "linux") && !is_whole && self.has_free(2 * RESERVE_BYTES) {
            let _ = super::open_private(&self.reserve).and_then(|file| disk::allocate(&file, 0, RESERVE_BYTES));
        }
    }
}

/// How long the database's file must be to hold it as this transaction has it.
pub fn needed(tx: &Tx) -> Result<u64> {
    let pragma = |name| tx.one(&format!("PRAGMA {name}"), &[], |row| row.get::<i64>(name));
    Ok((pragma("page_count")? * pragma("page_size")?) as u64)
}

#[cfg(target_os = "linux")]
mod disk {
    use rustix::{fs, io::Errno};

    /// None where the file system does not say.
    pub fn free_bytes(file: &super::File) -> Option<u64> {
        let disk = fs::fstatvfs(file).ok().filter(|disk| disk.f_blocks > 0)?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    /// Fails only for want of room. Some file systems cannot allocate ahead, and do without.
    pub fn allocate(file: &super::File, from: u64, bytes: u64) -> std::io::Result<()> {
        match fs::fallocate(file, fs::FallocateFlags::empty(), from, bytes) {
            Err(cause @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) => Err(cause.into()),
            _ => Ok(()),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod disk {
    pub fn free_bytes(_: &super::File) -> Option<u64> {
        None
    }

    pub fn allocate(_: &super::File, _: u64, _: u64) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use crate::{
        broker::Broker,
        db::{DatabaseUrl, Db, Lock, Tx},
    };

    #[tokio::test]
    async fn the_pages_of_a_search_index_have_their_place_once_they_are_committed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        let db = Db::open(&DatabaseUrl::Sqlite(path.clone()), Broker::default()).await.unwrap();
        let words: String = (0..100_000).map(|number| format!("{number}word ")).collect();
        let add = move |tx: &Tx| {
            tx.execute("CREATE VIRTUAL TABLE words USING fts5 (text, content = '')", &[])?;
            tx.execute("INSERT INTO words VALUES (?1)", &[&words])
        };
        db.write(Lock::Nothing, add).await.unwrap();
        let sql = "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size";
        let committed: i64 = db.read(|tx| tx.one(sql, &[], |row| row.get("bytes"))).await.unwrap();
        let length = path.metadata().unwrap().len();
        assert!(length >= committed as u64, "{length} bytes for {committed}");
    }
}
