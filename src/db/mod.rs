//! The database seam. Features write plain SQL that both databases take against [`Tx`]; only `sqlite/` and
//! `postgres/` know a driver.
//!
//! Work is a synchronous closure that runs on a database thread, so a transaction of ten statements costs one
//! hand-over, not ten, and can never be held across an `await`.

pub mod backup;
mod conditions;
pub mod copy;
mod location;
mod lock;
mod migrate;
mod postgres;
mod sqlite;
mod tx;
mod value;

use std::sync::Arc;

pub use conditions::Conditions;
pub use location::DatabaseUrl;
pub use lock::Lock;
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

#[derive(Clone)]
pub struct Db(Arc<Engine>);

enum Engine {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl Db {
    /// Creates the tables, or migrates them unless a server is using them. A SQLite file is created if it is missing.
    pub async fn open(url: &DatabaseUrl, broker: Broker) -> Result<Self> {
        Ok(Self(Arc::new(match url {
            DatabaseUrl::Sqlite(path) => Engine::Sqlite(Sqlite::open(path, MIGRATIONS, broker)?),
            DatabaseUrl::Postgres(url) => Engine::Postgres(Postgres::open(url, MIGRATIONS, broker).await?),
        })))
    }

    /// Runs `work` on one consistent snapshot, which holds every write that has returned.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.read(work).await,
            Engine::Postgres(postgres) => postgres.run(Mode::Read, work).await,
        }
    }

    /// Reads a few rows through an index, perhaps not all from one snapshot. SQLite does so sooner than a thread can
    /// be woken, and PostgreSQL without a transaction.
    pub async fn look_up<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.read_here(work),
            Engine::Postgres(postgres) => postgres.run(Mode::LookUp, work).await,
        }
    }

    /// Runs `work` atomically while it holds `lock`, and returns once its changes are on disk. An error from `work`
    /// undoes them. After an unavailable database, it is unknown whether they were kept.
    pub async fn write<T: Send + 'static>(
        &self,
        lock: Lock,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.writer.write(work).await,
            Engine::Postgres(postgres) => postgres.run(Mode::Write, |tx| tx.lock(lock).and_then(|()| work(tx))).await,
        }
    }

    /// The same database, for small work that must not wait behind a busy server's connections.
    pub fn with_own_connection(&self) -> Result<Self> {
        Ok(match &*self.0 {
            Engine::Sqlite(_) => self.clone(),
            Engine::Postgres(postgres) => Self(Arc::new(Engine::Postgres(postgres.with_own_connection()?))),
        })
    }

    /// Drops the copies of deleted rows that SQLite's write-ahead log still holds. PostgreSQL vacuums by itself.
    pub async fn scrub(&self) -> Result<()> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.empty_log().await,
            Engine::Postgres(_) => Ok(()),
        }
    }

    /// Keeps out migrations, and any other server unless both are `clustered`.
    pub async fn lock_for_server(&self, clustered: bool) -> Result<ServerLock> {
        let lost = CancellationToken::new();
        let held: Box<dyn Send + Sync> = match &*self.0 {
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

/// Held until it is dropped.
pub struct ServerLock {
    /// Fires if another server or a migration got in while PostgreSQL was out of reach.
    pub lost: CancellationToken,
    _held: Box<dyn Send + Sync>,
}
