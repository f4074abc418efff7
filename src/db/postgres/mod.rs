//! PostgreSQL, through a pool of connections. Work runs on a thread that may block, and waits there for each answer.

mod connection;
mod errors;
mod merged;
mod server_lock;
mod tls;
mod transaction;
mod values;

use std::time::Duration;

use connection::{Connection, Connector};
use deadpool::{
    Runtime,
    managed::{Object, Pool, PoolError, QueueMode},
};
use tokio::task::spawn_blocking;
pub use transaction::Mode;
use transaction::Transaction;

use super::{
    Tx,
    migrate::{self, Migration},
};
use crate::{
    broker::Broker,
    error::{Error, Result},
};

const CONNECTIONS: usize = 12;
/// Work that has waited longer for a connection is refused, so an outage builds no backlog.
const CONNECTION_WAIT: Duration = Duration::from_secs(10);
/// Every release takes this advisory lock before it reads the database's format.
const FORMAT_LOCK: i32 = 0x7068_0001;

pub struct Postgres {
    pool: Pool<Connector>,
    broker: Broker,
}

impl Postgres {
    pub async fn open(url: &str, known: &'static [Migration], broker: Broker) -> Result<Self> {
        let postgres = Self::new(Connector::new(url)?, CONNECTIONS, broker)?;
        drop(postgres.connection(errors::cannot_open).await?);
        postgres.run(Mode::Write, move |tx| upgrade(tx, known)).await.map(|()| postgres)
    }

    pub fn with_own_connection(&self) -> Result<Self> {
        Self::new(self.pool.manager().clone().impatient(), 1, self.broker.clone())
    }

    fn new(connector: Connector, connections: usize, broker: Broker) -> Result<Self> {
        // The connection that was used last has its statements prepared, and its process still warm.
        let pool = Pool::builder(connector).max_size(connections).queue_mode(QueueMode::Lifo).runtime(Runtime::Tokio1);
        let pool = pool.wait_timeout(Some(CONNECTION_WAIT)).create_timeout(Some(CONNECTION_WAIT)).build();
        Ok(Self { pool: pool.map_err(Error::internal)?, broker })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        mode: Mode,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (connection, broker) = (self.connection(errors::unreachable).await?, self.broker.clone());
        spawn_blocking(move || transact(&connection, mode, &broker, work)).await.map_err(Error::internal)?
    }

    async fn connection(&self, describe: fn(tokio_postgres::Error) -> Error) -> Result<Object<Connector>> {
        Box::pin(self.pool.get()).await.map_err(|cause| match cause {
            PoolError::Backend(cause) => describe(cause),
            cause => Error::database_unavailable(cause),
        })
    }
}

fn transact<T>(connection: &Connection, mode: Mode, broker: &Broker, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    let transaction = Transaction::begin(connection, mode)?;
    let tx = Tx::new(&transaction);
    let result = tx.run(work).and_then(|done| transaction.commit().map(|()| done));
    if result.is_ok() {
        tx.notices.take().into_iter().for_each(|(topic, notice)| broker.publish(&topic, notice));
    } else if transaction.roll_back().is_err() {
        connection.closed.cancel();
    }
    result
}

/// Servers that start together wait here for the first, however long it migrates.
fn upgrade(tx: &Tx, known: &[Migration]) -> Result<()> {
    tx.driver.execute_script(&format!("SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({FORMAT_LOCK}, 0)"))?;
    let format = migrate::format(tx, known)?;
    if format == known.len() {
        return Ok(());
    }
    if !server_lock::keep_servers_out(tx)? {
        return Err(migrate::in_use(format, known));
    }
    tx.driver.execute_script("SET LOCAL enable_seqscan = on")?;
    migrate::apply(tx, known, format)?;
    if format > 0 {
        tracing::warn!("Migrated the database from format {format} to {}.", known.len());
    }
    Ok(())
}
