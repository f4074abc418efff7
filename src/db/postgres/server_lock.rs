//! An advisory lock on a connection of its own. Servers with NATS share it. A server without, or a migration, holds it
//! alone.

use std::time::Duration;

use tokio::time::sleep;
use tokio_postgres::error::SqlState;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Postgres,
    connection::{Connection, Connector},
    errors,
};
use crate::{
    db::{Tx, migrate::MIGRATIONS},
    error::{Error, Result},
};

const SERVER_LOCK: i32 = 0x7068_0003;
const RETRY_PAUSE: Duration = Duration::from_millis(500);

impl Postgres {
    /// It is held until the value is dropped, and taken again whenever its connection breaks.
    pub async fn lock_for_server(&self, shared: bool, lost: CancellationToken) -> Result<AbortOnDropHandle<()>> {
        let connector = self.pool.manager().clone();
        let mut holder = take(&connector, shared).await.map_err(errors::cannot_open)?.ok_or_else(|| {
            Error::invalid(
                "Another Pagehand server is using this database. To run several, give every one of them the same --nats.",
            )
        })?;
        Ok(AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                holder.closed.cancelled().await;
                match take(&connector, shared).await {
                    Ok(Some(again)) => holder = again,
                    Ok(None) => return lost.cancel(),
                    Err(_) => sleep(RETRY_PAUSE).await,
                }
            }
        })))
    }
}

/// None if the database belongs to another server, or to a newer release. Waits a moment, for PostgreSQL to notice that
/// a server which was killed has gone.
async fn take(connector: &Connector, shared: bool) -> Result<Option<Connection>, tokio_postgres::Error> {
    let connection = connector.connect().await?;
    let function = if shared { "pg_advisory_lock_shared" } else { "pg_advisory_lock" };
    let sql = format!(
        "SET lock_timeout = '3s'; SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2;
         SELECT {function}({SERVER_LOCK}, 0)"
    );
    match connection.client.batch_execute(&sql).await {
        Err(cause) if cause.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => return Ok(None),
        taken => taken?,
    }
    let format: i64 = connection.client.query_one("SELECT COUNT(*) FROM migrations", &[]).await?.try_get(0)?;
    Ok((format as usize == MIGRATIONS.len()).then_some(connection))
}

/// Until the transaction ends. False if one is running.
pub fn keep_servers_out(tx: &Tx) -> Result<bool> {
    tx.exists(&format!("SELECT 1 WHERE pg_try_advisory_xact_lock({SERVER_LOCK}, 0)"), &[])
}
