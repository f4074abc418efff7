//! An advisory lock on a connection of its own. A server without NATS holds it alone, and those with NATS share it.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use postgres::error::SqlState;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::{
    SERVER_LOCK,
    connection::{self, Connection, Connector},
};
use crate::error::{Error, Result};

const CHECK_EVERY: Duration = Duration::from_secs(1);

/// It is held until the value is dropped, and taken again whenever PostgreSQL has restarted.
pub async fn lock(url: &str, shared: bool, lost: CancellationToken) -> Result<mpsc::Sender<()>> {
    let connector = Connector::new(url)?;
    let ((reply, taken), (held, released)) = (oneshot::channel(), mpsc::channel());
    thread::spawn(move || {
        let mut holder = match take(&connector, shared) {
            Ok(holder) => holder,
            Err(cause) => return drop(reply.send(Err(cause))),
        };
        drop(reply.send(Ok(())));
        while released.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
            if holder.run("SELECT 1").is_err() {
                match take(&connector, shared) {
                    Ok(again) => holder = again,
                    Err(cause) if is_taken(&cause) => return lost.cancel(),
                    Err(_) => {}
                }
            }
        }
    });
    match taken.await.map_err(Error::internal)? {
        Ok(()) => Ok(held),
        Err(cause) if is_taken(&cause) => Err(Error::invalid(
            "Another Pagehand server is using this database. To run several, give every one of them the same --nats.",
        )),
        Err(cause) => Err(connection::cannot_open(cause)),
    }
}

/// Waits a moment, for PostgreSQL to notice that a server which was killed has gone.
fn take(connector: &Connector, shared: bool) -> Result<Connection, postgres::Error> {
    let connection = connector.connect()?;
    let function = if shared { "pg_advisory_lock_shared" } else { "pg_advisory_lock" };
    let sql = format!(
        "SET lock_timeout = '3s'; SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2;
         SELECT {function}({SERVER_LOCK}, 0)"
    );
    connection.run(&sql).map(|()| connection)
}

fn is_taken(cause: &postgres::Error) -> bool {
    cause.code() == Some(&SqlState::LOCK_NOT_AVAILABLE)
}
