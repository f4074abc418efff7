//! The database seam. Features write plain SQL that both databases take against [`Tx`]; only `sqlite/` and
//! `postgres/` know a driver.
//!
//! Work is a synchronous closure that runs on a database thread, so a transaction of ten statements costs one
//! hand-over, not ten, and can never be held across an `await`.

pub mod backup;
pub mod commands;
mod conditions;
pub mod copy;
mod gathering;
mod location;
mod lock;
mod migrate;
mod postgres;
mod row_write;
mod sqlite;
mod steps;
mod tx;
mod value;

use std::{any::Any, sync::Arc};

pub use conditions::Conditions;
pub use gathering::{Gathering, await_unless_stuck};
pub use location::DatabaseUrl;
pub use lock::Lock;
pub use row_write::RowWrite;
pub use steps::Left;
use tokio::sync::{Mutex, Semaphore};
use tokio_util::sync::CancellationToken;
pub use tx::{Dialect, Row, Tx};
pub use value::{Column, Json, Param, Stored};

use self::{
    migrate::MIGRATIONS,
    postgres::{Mode, Postgres},
    sqlite::Sqlite,
};
use crate::{
    broker::Broker,
    error::{Error, Result},
};

/// How many connections long reads may take at once.
const SEARCHES: usize = 2;

#[derive(Clone)]
pub struct Db {
    engine: Arc<Engine>,
    searches: Arc<Semaphore>,
    /// Held for one step of long work, and the pause after it.
    step: Arc<Mutex<()>>,
    is_command: bool,
}

enum Engine {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl Db {
    /// Creates the tables, or migrates them unless a server is using them. A SQLite file is created if it is missing.
    pub async fn open(url: &DatabaseUrl, broker: Broker) -> Result<Self> {
        Ok(Self::new(match url {
            DatabaseUrl::Sqlite(path) => Engine::Sqlite(Sqlite::open(path, MIGRATIONS, broker)?),
            DatabaseUrl::Postgres(url) => Engine::Postgres(Postgres::open(url, MIGRATIONS, broker).await?),
        }))
    }

    /// For a command, which may work beside running servers. They notice its writes: see [`commands`].
    pub async fn open_for_command(url: &DatabaseUrl) -> Result<Self> {
        Ok(Self { is_command: true, ..Self::open(url, Broker::default()).await? })
    }

    fn new(engine: Engine) -> Self {
        let searches = Arc::new(Semaphore::new(SEARCHES));
        Self { engine: Arc::new(engine), searches, step: Arc::default(), is_command: false }
    }

    /// Runs `work` on one consistent snapshot, which holds every write that has returned.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        unbox(self.run(Way::Read, boxed(work)).await)
    }

    /// A read that may take long. These wait for each other, so that they never have the connections that chat needs.
    pub async fn search<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let turn = self.searches.clone().acquire_owned().await.map_err(Error::internal)?;
        // The work holds the turn, since it goes on even if its caller hangs up.
        self.read(move |tx| {
            let _turn = turn;
            work(tx)
        })
        .await
    }

    /// Reads a few rows through an index, perhaps not all from one snapshot. SQLite does so sooner than a thread can
    /// be woken, and PostgreSQL without a transaction.
    pub async fn look_up<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        unbox(self.run(Way::LookUp, boxed(work)).await)
    }

    /// Runs `work` atomically while it holds `lock`, and returns once its changes are on disk. An error from `work`
    /// undoes them. After an unavailable database, it is unknown whether they were kept.
    pub async fn write<T: Send + 'static>(
        &self,
        lock: Lock,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        unbox(self.run(Way::Write(lock), boxed(work)).await)
    }

    async fn run(&self, way: Way, work: Work) -> Result<Done> {
        let counts = self.is_command && matches!(way, Way::Write(_));
        let work = move |tx: &Tx| {
            let done = work(tx)?;
            if counts { commands::count_write(tx).map(|()| done) } else { Ok(done) }
        };
        match (&*self.engine, way) {
            (Engine::Sqlite(sqlite), Way::Read) => sqlite.read(work).await,
            (Engine::Sqlite(sqlite), Way::LookUp) => sqlite.read_here(work),
            (Engine::Sqlite(sqlite), Way::Write(_)) => sqlite.writer.write(work).await,
            (Engine::Postgres(postgres), Way::Read) => postgres.run(Mode::Read, work).await,
            (Engine::Postgres(postgres), Way::LookUp) => postgres.run(Mode::LookUp, work).await,
            (Engine::Postgres(postgres), Way::Write(lock)) => {
                postgres.run(Mode::Write, |tx| tx.lock(lock).and_then(|()| work(tx))).await
            }
        }
    }

    /// Fails unless the database could store a message now.
    pub async fn check_writable(&self) -> Result<()> {
        match &*self.engine {
            Engine::Sqlite(sqlite) => sqlite.check_writable().await,
            Engine::Postgres(_) => self.write(Lock::Nothing, |_| Ok(())).await,
        }
    }

    /// Whether the disk of SQLite's file is. PostgreSQL's is out of sight.
    pub fn is_disk_nearly_full(&self) -> bool {
        matches!(&*self.engine, Engine::Sqlite(sqlite) if sqlite.space.is_scarce())
    }

    /// The same database, for small work that must not wait behind a busy server's connections.
    pub fn with_own_connection(&self) -> Result<Self> {
        Ok(match &*self.engine {
            Engine::Sqlite(_) => self.clone(),
            Engine::Postgres(postgres) => Self::new(Engine::Postgres(postgres.with_own_connection()?)),
        })
    }

    /// Drops the copies of deleted rows that SQLite's write-ahead log still holds. PostgreSQL vacuums by itself.
    pub async fn scrub(&self) -> Result<()> {
        match &*self.engine {
            Engine::Sqlite(sqlite) => sqlite.empty_log().await,
            Engine::Postgres(_) => Ok(()),
        }
    }

    /// Keeps out migrations, and any other server unless both are `clustered`.
    pub async fn lock_for_server(&self, clustered: bool) -> Result<ServerLock> {
        let lost = CancellationToken::new();
        let held: Box<dyn Send + Sync> = match &*self.engine {
            Engine::Sqlite(_) if clustered => {
                return Err(Error::invalid("--nats needs a database that the servers share: --database postgres://…"));
            }
            Engine::Sqlite(sqlite) => Box::new(sqlite::lock(&sqlite.path)?),
            Engine::Postgres(postgres) => Box::new(postgres.lock_for_server(clustered, lost.clone()).await?),
        };
        // A newer release may have migrated it since it was opened.
        self.write(Lock::Nothing, |tx| migrate::format(tx, MIGRATIONS)).await?;
        Ok(ServerLock { lost, _held: held })
    }
}

enum Way {
    Read,
    LookUp,
    Write(Lock),
}

/// Boxed, so that the engines are compiled once and not for each of hundreds of closures.
type Work = Box<dyn FnOnce(&Tx) -> Result<Done> + Send>;
type Done = Box<dyn Any + Send>;

fn boxed<T: Send + 'static>(work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Work {
    Box::new(|tx| Ok(Box::new(work(tx)?)))
}

fn unbox<T: 'static>(done: Result<Done>) -> Result<T> {
    Ok(*done?.downcast().expect("the work gives what it was boxed with"))
}

/// Held until it is dropped.
pub struct ServerLock {
    /// Fires if another server or a migration got in while PostgreSQL was out of reach.
    pub lost: CancellationToken,
    _held: Box<dyn Send + Sync>,
}
