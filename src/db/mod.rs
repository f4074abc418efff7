//! The database seam. Features write plain SQL that both databases take against [`Tx`]; only `sqlite/` and
//! `postgres/` know a driver.
//!
//! Work is a synchronous closure that runs on a database thread, so a transaction of ten statements costs one
//! hand-over, not ten, and can never be held across an `await`.

pub mod backup;
mod conditions;
pub mod copy;
mod location;
mod migrate;
mod postgres;
mod sqlite;
mod tx;
mod value;

use std::sync::Arc;

pub use conditions::Conditions;
pub use location::DatabaseUrl;
use tokio_util::sync::CancellationToken;
pub use tx::{Dialect, Row, Tx};
pub use value::{Column, Json, Param};

use self::{
    postgres::{Access, Postgres},
    sqlite::{Sqlite, Undo},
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
    /// Creates the tables, or brings them up to date. A SQLite file is created if it is missing.
    pub async fn open(url: &DatabaseUrl, broker: Broker) -> Result<Self> {
        let db = Self(Arc::new(match url {
            DatabaseUrl::Sqlite(path) => Engine::Sqlite(Sqlite::open(path, broker)?),
            DatabaseUrl::Postgres(url) => Engine::Postgres(Postgres::open(url, broker).await?),
        }));
        db.write(migrate::run).await?;
        Ok(db)
    }

    /// Runs `work` on one consistent snapshot, which holds every write that has returned.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.read(work).await,
            Engine::Postgres(postgres) => postgres.run(Access::Read, work).await,
        }
    }

    /// Reads a few rows by their keys, perhaps not all from one snapshot. SQLite does so sooner than a thread can be
    /// woken, and PostgreSQL without the two round trips of a transaction.
    pub async fn look_up<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.read_here(work),
            Engine::Postgres(postgres) => postgres.run(Access::LookUp, work).await,
        }
    }

    /// Runs `work` alone and atomically, and returns once its changes are on disk. An error from `work` undoes them.
    /// After an unavailable database, it is unknown whether they were kept.
    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.writer.write(Undo::OnlyItself, work).await,
            Engine::Postgres(postgres) => postgres.run(Access::Write, work).await,
        }
    }

    /// Like [`Self::write`], for work that touches only the rows of one owner, such as a visitor's conversations and
    /// calls. On PostgreSQL it runs beside such work for other owners.
    pub async fn write_for<T: Send + 'static>(
        &self,
        owner: &str,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.writer.write(Undo::OnlyItself, work).await,
            Engine::Postgres(postgres) => postgres.run(Access::write_for(owner), work).await,
        }
    }

    /// Like [`Self::write_for`], and cheaper, for work that refuses only before it has changed anything. A later failure
    /// may make other writes fail as unavailable, so no input must be able to cause one.
    pub async fn write_checked_for<T: Send + 'static>(
        &self,
        owner: &str,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.writer.write(Undo::WholeBatch, work).await,
            Engine::Postgres(_) => self.write_for(owner, work).await,
        }
    }

    /// For a small write that must not wait behind a busy server's other work. On PostgreSQL it excludes no other.
    pub async fn write_aside(&self, work: impl FnOnce(&Tx) -> Result<()> + Send + 'static) -> Result<()> {
        match &*self.0 {
            Engine::Sqlite(_) => self.write(work).await,
            Engine::Postgres(postgres) => postgres.run(Access::WriteAside, work).await,
        }
    }

    /// If not, every write runs alone, and any name will do as its owner.
    pub fn writes_by_owner(&self) -> bool {
        matches!(*self.0, Engine::Postgres(_))
    }

    /// Drops the copies of deleted rows that SQLite's write-ahead log still holds. PostgreSQL vacuums by itself.
    pub async fn scrub(&self) -> Result<()> {
        match &*self.0 {
            Engine::Sqlite(sqlite) => sqlite.empty_log().await,
            Engine::Postgres(_) => Ok(()),
        }
    }
}

/// Keeps out a second server that would end this one's calls and miss its events.
pub struct ServerLock {
    /// Fires if such a server got in while PostgreSQL was restarting.
    pub lost: CancellationToken,
    _held: Box<dyn Send + Sync>,
}

impl ServerLock {
    /// Servers that are `clustered` share it.
    pub async fn acquire(url: &DatabaseUrl, clustered: bool) -> Result<Self> {
        let lost = CancellationToken::new();
        let held: Box<dyn Send + Sync> = match url {
            DatabaseUrl::Sqlite(_) if clustered => {
                return Err(Error::invalid("--nats needs a database that the nodes share: --database postgres://…"));
            }
            DatabaseUrl::Sqlite(path) => Box::new(sqlite::lock(path)?),
            DatabaseUrl::Postgres(url) => Box::new(postgres::lock(url, clustered, lost.clone()).await?),
        };
        Ok(Self { lost, _held: held })
    }
}
