//! SQLite in WAL mode with `synchronous=FULL`.
//!
//! One thread writes. It commits whatever has queued as a single transaction, so many writes share one fsync, and gives
//! each a savepoint, so one that fails costs the others nothing.

use std::{
    fs::{File, OpenOptions},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{CachedStatement, Connection, ErrorCode, types::ValueRef};
use tokio::sync::{Semaphore, mpsc, oneshot};

use super::{Column, Param, Tx, value::Stored};
use crate::{
    broker::Broker,
    error::{Error, Result},
};

const READERS: usize = 4;
const LARGEST_BATCH: usize = 256;

/// Does the work, and returns whether to keep it and how to answer once the commit's outcome is known.
type Job = Box<dyn FnOnce(Result<&Tx>) -> (bool, Answer) + Send>;
type Answer = Box<dyn FnOnce(Result<()>) + Send>;

pub struct Sqlite {
    readers: Arc<Mutex<Vec<Connection>>>,
    idle_readers: Arc<Semaphore>,
    jobs: mpsc::Sender<Job>,
    // Declared last: the thread ends when `jobs` is dropped.
    _writer: JoinOnDrop,
}

impl Sqlite {
    pub fn open(path: &Path, broker: Broker) -> Result<Self> {
        if !path.exists() {
            open_private(path).map_err(|cause| cannot_open(path, cause))?;
        }
        let connect = |pragmas: &str| {
            let connection = Connection::open(path)?;
            connection.busy_timeout(Duration::from_secs(5))?;
            connection.set_prepared_statement_cache_capacity(128);
            connection.execute_batch(pragmas)?;
            Ok::<_, rusqlite::Error>(connection)
        };
        let writer = connect(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
             PRAGMA temp_store = MEMORY",
        )
        .map_err(|cause| cannot_open(path, cause))?;
        let readers = (0..READERS)
            .map(|_| connect("PRAGMA query_only = ON"))
            .collect::<Result<_, _>>()
            .map_err(|cause| cannot_open(path, cause))?;

        let (jobs, mut queue) = mpsc::channel(4096);
        let thread = thread::spawn(move || {
            let mut batch = Vec::new();
            while queue.blocking_recv_many(&mut batch, LARGEST_BATCH) > 0 {
                commit_together(Handle(&writer), batch.drain(..), &broker);
            }
        });
        Ok(Self {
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
            let handle = Handle(&connection);
            let result = handle.execute("BEGIN", &[]).and_then(|_| attempt(work, &handle.tx()));
            handle.roll_back();
            readers.lock().push(connection);
            drop(permit);
            result
        };
        tokio::task::spawn_blocking(read).await.map_err(Error::internal)?
    }

    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (reply, outcome) = oneshot::channel();
        let job: Job = Box::new(move |tx| {
            let result = tx.and_then(|tx| attempt(work, tx));
            (result.is_ok(), Box::new(move |commit| drop(reply.send(commit.and(result)))))
        });
        self.jobs.send(job).await.map_err(Error::internal)?;
        outcome.await.map_err(Error::internal)?
    }
}

/// A panic in one piece of work must not take the connection with it.
fn attempt<T>(work: impl FnOnce(&Tx) -> Result<T>, tx: &Tx) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| work(tx))).unwrap_or_else(|_| Err(Error::internal("database work panicked")))
}

fn commit_together(connection: Handle, jobs: impl Iterator<Item = Job>, broker: &Broker) {
    let run = |sql| connection.execute(sql, &[]).map(drop);
    let (mut answers, mut notices) = (Vec::new(), Vec::new());
    let mut state = run("BEGIN IMMEDIATE");
    for job in jobs {
        let tx = connection.tx();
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
    match state {
        Ok(()) => notices.into_iter().for_each(|(topic, notice)| broker.publish(&topic, notice)),
        Err(_) => connection.roll_back(),
    }
    answers.into_iter().for_each(|answer| answer(state.clone()));
}

#[derive(Clone, Copy)]
pub struct Handle<'a>(&'a Connection);

impl<'a> Handle<'a> {
    fn tx(self) -> Tx<'a> {
        Tx { connection: self, notices: Default::default() }
    }

    fn roll_back(self) {
        if !self.0.is_autocommit() {
            // A failure is logged, and the next transaction's failure to begin leads here again.
            let _ = self.execute("ROLLBACK", &[]);
        }
    }

    pub fn execute(self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        self.bind(sql, params)?.raw_execute().map_err(failure)
    }

    pub fn execute_script(self, sql: &str) -> Result<()> {
        self.0.execute_batch(sql).map_err(failure)
    }

    pub fn query(self, sql: &str, params: &[&dyn Param], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = self.bind(sql, params)?;
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next().map_err(failure)? {
            visit(&Row(row))?;
        }
        Ok(())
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

pub struct Row<'a>(&'a rusqlite::Row<'a>);

impl Row<'_> {
    pub fn get<T: Column>(&self, column: &str) -> Result<T> {
        let stored = match self.0.get_ref(column).map_err(failure)? {
            ValueRef::Null => Some(Stored::Null),
            ValueRef::Integer(number) => Some(Stored::Integer(number)),
            ValueRef::Text(bytes) => Some(Stored::Text(String::from_utf8_lossy(bytes))),
            ValueRef::Real(_) | ValueRef::Blob(_) => None,
        };
        stored.and_then(T::load).ok_or_else(|| Error::internal(format_args!("unreadable value in column {column}")))
    }

    /// Reads JSON text. SQL's null reads as JSON's, so `T` may be an `Option`.
    pub fn json<T: serde::de::DeserializeOwned>(&self, column: &str) -> Result<T> {
        let text: Option<String> = self.get(column)?;
        serde_json::from_str(text.as_deref().unwrap_or("null"))
            .map_err(|_| Error::internal(format_args!("unreadable JSON in column {column}")))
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

/// Held by the one server that uses a file. A second would end the first one's calls and miss its events.
pub struct ServerLock {
    _file: File,
}

impl ServerLock {
    pub fn acquire(path: &Path) -> Result<Self> {
        // A file of its own, because closing any descriptor of the database would release SQLite's locks on it.
        let mut name = path.canonicalize().map_err(|cause| cannot_open(path, cause))?.into_os_string();
        name.push(".lock");
        let file = open_private(name.as_ref()).map_err(|cause| cannot_open(path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { _file: file }),
            Err(std::fs::TryLockError::WouldBlock) => Err(cannot_open(path, "another Pagehand server is using it")),
            Err(cause) => Err(cannot_open(path, cause)),
        }
    }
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
