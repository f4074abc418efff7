//! SQLite in WAL mode with `synchronous=FULL`: one writer, and readers beside it.

mod checkpoints;
mod space;
mod upgrade;
mod writer;

use std::{
    fs::{File, OpenOptions},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use checkpoints::Checkpoints;
use parking_lot::Mutex;
use rusqlite::{CachedStatement, Connection, ErrorCode, types::ValueRef};
use space::Space;
use tokio::{
    sync::Semaphore,
    task::spawn_blocking,
    time::{sleep, timeout},
};
use writer::Writer;

use super::{
    Dialect, Lock, Param, Row, Stored, Tx,
    migrate::Migration,
    tx::{Columns, Driver},
};
use crate::{
    broker::Broker,
    error::{Error, Result},
};

const READERS: usize = 4 + super::SEARCHES;
const EMPTYING_WAIT: Duration = Duration::from_secs(5);
const EMPTYING_PAUSE: Duration = Duration::from_millis(100);

/// `secure_delete` overwrites what is erased. The cache is small, as most commits walk all of it.
const WRITER: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;
    PRAGMA cache_size = -8000; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 128000000";
const READER: &str = "PRAGMA query_only = ON";

pub struct Sqlite {
    pub path: PathBuf,
    /// For the async threads, which never wait for one: there are as many as have read at once.
    own_readers: Mutex<Vec<Connection>>,
    readers: Arc<Mutex<Vec<Connection>>>,
    idle_readers: Arc<Semaphore>,
    pub space: Space,
    // Declared last, since the last connection to close folds the write-ahead log into the main file.
    pub writer: Writer,
}

impl Sqlite {
    pub fn open(path: &Path, known: &[Migration], broker: Broker) -> Result<Self> {
        create_if_missing(path)?;
        let space = Space::open(path).map_err(|cause| cannot_open(path, cause))?;
        let writer = connect(path, WRITER)?;
        upgrade::upgrade(Handle(&writer), path, known)?;
        let readers = (0..READERS).map(|_| connect(path, READER)).collect::<Result<_>>()?;

        Ok(Self {
            path: path.to_owned(),
            own_readers: Mutex::default(),
            readers: Arc::new(Mutex::new(readers)),
            idle_readers: Arc::new(Semaphore::new(READERS)),
            writer: Writer::start(writer, Checkpoints::new(path, &space), space.clone(), broker),
            space,
        })
    }

    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let permit = self.idle_readers.clone().acquire_owned().await.map_err(Error::internal)?;
        let readers = self.readers.clone();
        let read = move || {
            let connection = readers.lock().pop().expect("a permit stands for an idle reader");
            let result = Handle(&connection).read(work);
            readers.lock().push(connection);
            drop(permit);
            result
        };
        spawn_blocking(read).await.map_err(Error::internal)?
    }

    /// Each commit empties the cache of every connection but the writer's, so under many writes that one reads faster.
    pub fn read_here<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        if let Some(writer) = self.writer.connection_between_commits() {
            return Handle(&writer).look_up(work);
        }
        let idle = self.own_readers.lock().pop();
        let connection = idle.map_or_else(|| connect(&self.path, READER).map_err(Error::database_unavailable), Ok)?;
        let result = Handle(&connection).look_up(work);
        self.own_readers.lock().push(connection);
        result
    }

    /// Writes a page, and asks for the room in which the database would next grow.
    pub async fn check_writable(&self) -> Result<()> {
        let space = self.space.clone();
        let probe = move |tx: &Tx| {
            tx.driver.execute_script("PRAGMA user_version = 0")?;
            space.require_margin()?;
            space.claim(space::needed(tx)? + space::GROWTH_BYTES)
        };
        self.writer.write(probe).await
    }

    /// Behind a long reader, such as a backup, it returns early and goes on by itself.
    pub async fn empty_log(&self) -> Result<()> {
        let path = self.path.clone();
        let emptying = tokio::spawn(async move {
            loop {
                let path = path.clone();
                if spawn_blocking(move || checkpoints::empty_log(&path)).await.map_err(Error::internal)?? {
                    return Ok(());
                }
                sleep(EMPTYING_PAUSE).await;
            }
        });
        timeout(EMPTYING_WAIT, emptying).await.map_or(Ok(()), |emptied| emptied.map_err(Error::internal)?)
    }
}

pub fn connect(path: &Path, setup: &str) -> Result<Connection> {
    let connect = || {
        let connection = Connection::open(path)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        connection.set_prepared_statement_cache_capacity(256);
        connection.execute_batch(setup).map(|()| connection)
    };
    connect().map_err(|cause: rusqlite::Error| cannot_open(path, cause))
}

#[derive(Clone, Copy)]
pub struct Handle<'a>(pub &'a Connection);

impl<'a> Handle<'a> {
    fn read<T>(self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let result = self.execute("BEGIN", &[]).and_then(|()| Tx::new(&self).run(work));
        self.roll_back();
        result
    }

    fn look_up<T>(self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let changes = self.0.total_changes();
        let result = Tx::new(&self).run(work);
        debug_assert_eq!(self.0.total_changes(), changes, "a look-up has written");
        result
    }

    fn roll_back(self) {
        if !self.0.is_autocommit() {
            // A failure is logged, and the next transaction's failure to begin leads here again.
            let _ = self.execute("ROLLBACK", &[]);
        }
    }

    fn bind(self, sql: &str, params: &[&dyn Param]) -> Result<CachedStatement<'a>> {
        let mut statement = self.0.prepare_cached(sql).map_err(failure)?;
        debug_assert_eq!(statement.parameter_count(), params.len(), "parameters of: {sql}");
        for (index, param) in params.iter().enumerate() {
            let stored = param.store();
            let value = match &stored {
                Stored::Null => ValueRef::Null,
                Stored::Integer(number) => ValueRef::Integer(*number),
                Stored::Text(text) => ValueRef::Text(text.as_bytes()),
            };
            statement.raw_bind_parameter(index + 1, value).map_err(failure)?;
        }
        Ok(statement)
    }
}

impl Driver for Handle<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<()> {
        self.count_changes(sql, params).map(drop)
    }

    fn count_changes(&self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        self.bind(sql, params)?.raw_execute().map_err(failure)
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.0.execute_batch(sql).map_err(failure)
    }

    fn query(&self, sql: &str, params: &[&dyn Param], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = self.bind(sql, params)?;
        let mut rows = statement.raw_query();
        let mut names = None;
        while let Some(row) = rows.next().map_err(failure)? {
            let names: &Vec<_> = names.get_or_insert_with(|| row.as_ref().column_names().map(str::to_owned).collect());
            visit(&Row(&NamedRow { row, names }))?;
        }
        Ok(())
    }

    /// Every write runs alone.
    fn lock(&self, _: Lock) -> Result<()> {
        Ok(())
    }
}

/// rusqlite would ask SQLite for the names again for each column that is read.
struct NamedRow<'a> {
    row: &'a rusqlite::Row<'a>,
    names: &'a [String],
}

impl Columns for NamedRow<'_> {
    fn stored(&self, column: &str) -> Option<Stored<'_>> {
        match self.row.get_ref(self.names.iter().position(|name| name == column)?).ok()? {
            ValueRef::Null => Some(Stored::Null),
            ValueRef::Integer(number) => Some(Stored::Integer(number)),
            ValueRef::Text(bytes) => Some(Stored::Text(String::from_utf8_lossy(bytes))),
            ValueRef::Real(_) | ValueRef::Blob(_) => None,
        }
    }
}

fn failure(cause: rusqlite::Error) -> Error {
    use ErrorCode::*;
    match cause.sqlite_error_code() {
        Some(DiskFull | SystemIoFailure | DatabaseBusy | DatabaseLocked | CannotOpen | ReadOnly) => {
            Error::database_unavailable(cause)
        }
        _ => Error::internal(cause),
    }
}

/// It is held until the file is closed.
pub fn lock(path: &Path) -> Result<File> {
    create_if_missing(path)?;
    // A file of its own, because closing any descriptor of the database would release SQLite's locks on it.
    let mut name = path.canonicalize().map_err(|cause| cannot_open(path, cause))?.into_os_string();
    name.push(".lock");
    let file = open_private(name.as_ref()).map_err(|cause| cannot_open(path, cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(std::fs::TryLockError::WouldBlock) => Err(cannot_open(path, "another Pagehand server is using it")),
        Err(cause) => Err(cannot_open(path, cause)),
    }
}

fn create_if_missing(path: &Path) -> Result<()> {
    if path.exists() { Ok(()) } else { open_private(path).map(drop).map_err(|cause| cannot_open(path, cause)) }
}

/// The database holds conversations and secrets, so only its owner may read it.
pub(super) fn open_private(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

fn cannot_open(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("Cannot open the database {}: {cause}.", path.display()))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use tokio::sync::oneshot;

    use super::*;
    use crate::db::{DatabaseUrl, Db};

    #[tokio::test]
    async fn a_look_up_soon_after_a_commit_borrows_the_writers_connection() {
        let folder = tempfile::tempdir().unwrap();
        let db = Db::open(&DatabaseUrl::Sqlite(folder.path().join("test.db")), Broker::default()).await.unwrap();
        // A busy machine may let the moment pass.
        for _ in 0..1_000 {
            db.write(Lock::Nothing, |tx| tx.execute("PRAGMA user_version = 0", &[])).await.unwrap();
            let is_reader = db.look_up(|tx| tx.one("PRAGMA query_only", &[], |row| row.get::<bool>("query_only")));
            if !is_reader.await.unwrap() {
                return;
            }
        }
        panic!("every look-up took a reader");
    }

    #[tokio::test]
    async fn a_look_up_sees_every_commit_and_neither_sees_nor_waits_for_a_write_under_way() {
        let folder = tempfile::tempdir().unwrap();
        let db = Db::open(&DatabaseUrl::Sqlite(folder.path().join("test.db")), Broker::default()).await.unwrap();
        let read = || db.look_up(|tx| tx.one("SELECT n FROM t", &[], |row| row.get::<i64>("n")));
        db.write(Lock::Nothing, |tx| tx.execute("CREATE TABLE t AS SELECT 1 AS n", &[])).await.unwrap();
        assert_eq!(read().await.unwrap(), 1);

        let ((change, changed), (go_on, may_go_on)) = (oneshot::channel(), mpsc::channel());
        let write = db.write(Lock::Nothing, move |tx| {
            tx.execute("UPDATE t SET n = 2", &[])?;
            change.send(()).unwrap();
            may_go_on.recv().map_err(Error::internal)
        });
        let read_meanwhile = async {
            changed.await.unwrap();
            let seen = read().await.unwrap();
            go_on.send(()).unwrap();
            seen
        };
        let (written, seen) = tokio::join!(write, read_meanwhile);
        assert_eq!((written.is_ok(), seen, read().await.unwrap()), (true, 1, 2));
    }
}
