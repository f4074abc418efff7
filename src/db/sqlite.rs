//! SQLite in WAL mode with `synchronous=FULL`.
//!
//! One thread writes. It commits whatever has queued as a single transaction, so many writes share one fsync, and gives
//! each a savepoint, so one that fails costs the others nothing.

use std::{
    fs::{File, OpenOptions},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{CachedStatement, Connection, ErrorCode, types::ValueRef};
use tokio::sync::{Semaphore, mpsc, oneshot};

use super::{
    Dialect, Param, Row, Tx,
    tx::{Columns, Driver},
    value::Stored,
};
use crate::{
    broker::{Broker, Notice, Topic},
    error::{Error, Result},
};

const READERS: usize = 4;
const LARGEST_BATCH: usize = 256;
/// `secure_delete` overwrites what is erased.
const WRITER: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;
    PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 10000";
const READER: &str = "PRAGMA query_only = ON";

/// Does the work, and returns whether to keep it and how to answer once the commit's outcome is known.
type Job = Box<dyn FnOnce(Result<&Tx>) -> (bool, Answer) + Send>;
type Answer = Box<dyn FnOnce(Result<()>) + Send>;

pub struct Sqlite {
    path: PathBuf,
    /// For the async threads, which never wait for one: there are as many as have read at once.
    own_readers: Mutex<Vec<Connection>>,
    readers: Arc<Mutex<Vec<Connection>>>,
    idle_readers: Arc<Semaphore>,
    jobs: mpsc::Sender<Job>,
    // Declared last: the thread ends when `jobs` is dropped.
    _writer: JoinOnDrop,
}

impl Sqlite {
    pub fn open(path: &Path, broker: Broker) -> Result<Self> {
        create_if_missing(path)?;
        let writer = connect(path, WRITER)?;
        let readers = (0..READERS).map(|_| connect(path, READER)).collect::<Result<_>>()?;

        let (jobs, mut queue) = mpsc::channel(4096);
        // One hand-over for each batch, since waking the async threads for each job would let them interrupt the writer.
        let (commits, mut to_announce) = mpsc::unbounded_channel::<Commit>();
        tokio::spawn(async move {
            while let Some(commit) = to_announce.recv().await {
                commit.announce(&broker);
            }
        });
        let thread = thread::spawn(move || {
            let mut batch = Vec::new();
            while queue.blocking_recv_many(&mut batch, LARGEST_BATCH) > 0 {
                let _ = commits.send(commit_together(Handle(&writer), batch.drain(..)));
            }
        });
        Ok(Self {
            path: path.to_owned(),
            own_readers: Mutex::default(),
            readers: Arc::new(Mutex::new(readers)),
            idle_readers: Arc::new(Semaphore::new(READERS)),
            jobs,
            _writer: JoinOnDrop(Some(thread)),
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
        tokio::task::spawn_blocking(read).await.map_err(Error::internal)?
    }

    pub fn read_here<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let idle = self.own_readers.lock().pop();
        let connection = idle.map_or_else(|| connect(&self.path, READER).map_err(Error::database_unavailable), Ok)?;
        let result = Handle(&connection).read(work);
        self.own_readers.lock().push(connection);
        result
    }

    pub async fn empty_log(&self) -> Result<()> {
        let path = self.path.clone();
        let checkpoint = move || connect(&path, "PRAGMA synchronous = FULL; PRAGMA wal_checkpoint(TRUNCATE)").map(drop);
        tokio::task::spawn_blocking(checkpoint).await.map_err(Error::internal)?
    }

    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (reply, outcome) = oneshot::channel();
        let job: Job = Box::new(move |tx| {
            let result = tx.and_then(|tx| tx.attempt(work));
            (result.is_ok(), Box::new(move |commit| drop(reply.send(commit.and(result)))))
        });
        self.jobs.send(job).await.map_err(Error::internal)?;
        outcome.await.map_err(Error::internal)?
    }
}

pub fn connect(path: &Path, setup: &str) -> Result<Connection> {
    let connect = || {
        let connection = Connection::open(path)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        connection.set_prepared_statement_cache_capacity(128);
        connection.execute_batch(setup).map(|()| connection)
    };
    connect().map_err(|cause: rusqlite::Error| cannot_open(path, cause))
}

struct Commit {
    state: Result<()>,
    notices: Vec<(Topic, Notice)>,
    answers: Vec<Answer>,
}

impl Commit {
    fn announce(self, broker: &Broker) {
        if self.state.is_ok() {
            self.notices.into_iter().for_each(|(topic, notice)| broker.publish(&topic, notice));
        }
        self.answers.into_iter().for_each(|answer| answer(self.state.clone()));
    }
}

fn commit_together(connection: Handle, jobs: impl Iterator<Item = Job>) -> Commit {
    let run = |sql| connection.execute(sql, &[]).map(drop);
    let (mut answers, mut notices) = (Vec::new(), Vec::new());
    let mut state = run("BEGIN IMMEDIATE");
    for job in jobs {
        let tx = Tx::new(&connection);
        state = state.and_then(|()| run("SAVEPOINT job"));
        let (keep, answer) = job(state.clone().map(|()| &tx));
        answers.push(answer);
        if keep {
            notices.append(&mut tx.notices.borrow_mut());
        } else if state.is_ok() && connection.0.is_autocommit() {
            // On a full disk SQLite may undo the whole transaction, earlier jobs included.
            state = Err(Error::database_unavailable("SQLite rolled the transaction back"));
        } else {
            state = state.and_then(|()| run("ROLLBACK TO job"));
        }
        state = state.and_then(|()| run("RELEASE job"));
    }
    state = state.and_then(|()| run("COMMIT"));
    connection.roll_back();
    Commit { state, notices, answers }
}

#[derive(Clone, Copy)]
pub struct Handle<'a>(pub &'a Connection);

impl<'a> Handle<'a> {
    fn read<T>(self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let result = self.execute("BEGIN", &[]).and_then(|_| Tx::new(&self).attempt(work));
        self.roll_back();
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

    fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        self.bind(sql, params)?.raw_execute().map_err(failure)
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.0.execute_batch(sql).map_err(failure)
    }

    fn query(&self, sql: &str, params: &[&dyn Param], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = self.bind(sql, params)?;
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next().map_err(failure)? {
            visit(&Row(row))?;
        }
        Ok(())
    }
}

impl Columns for rusqlite::Row<'_> {
    fn stored(&self, column: &str) -> Option<Stored<'_>> {
        match self.get_ref(column).ok()? {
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

pub fn require_file(path: &Path) -> Result<()> {
    if path.is_file() { Ok(()) } else { Err(Error::invalid(format!("There is no database at {}.", path.display()))) }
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

/// Lets the writer close its connection, which folds the write-ahead log into the main file.
struct JoinOnDrop(Option<thread::JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take().filter(|thread| thread.thread().id() != thread::current().id()) {
            let _ = thread.join();
        }
    }
}
