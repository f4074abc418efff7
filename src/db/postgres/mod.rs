//! PostgreSQL. A few threads each own a connection, and take work from one queue.
//!
//! Writes take advisory locks that make them behave as on SQLite, so no feature has to reason about isolation levels:
//! a plain write excludes all others, and a write for one owner excludes plain ones and that owner's.

mod connection;
mod server_lock;

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use connection::{Connection, Connector};
use parking_lot::Mutex;
pub use server_lock::lock;
use sha2::{Digest, Sha256};
use tokio::sync::{mpsc, oneshot};

use super::{Tx, tx::Driver};
use crate::{
    broker::Broker,
    error::{Error, Kind, Result},
};

const CONNECTIONS: usize = 12;
/// Work that has queued for longer is refused, so an outage builds no backlog.
const QUEUE_WAIT: Duration = Duration::from_secs(10);
/// A connection that has answered this recently is taken to work. PostgreSQL needs longer to restart.
const FRESH: Duration = Duration::from_millis(50);
/// The first half of each advisory lock's key, which keeps ours apart from other programs'.
const WRITE_LOCK: i32 = 0x7068_0001;
const OWNER_LOCK: i32 = 0x7068_0002;
const SERVER_LOCK: i32 = 0x7068_0003;

pub enum Access {
    /// Outside a transaction.
    LookUp,
    Read,
    Write,
    WriteFor(i32),
    /// The exception: it takes no lock, and has a connection of its own.
    WriteAside,
}

impl Access {
    pub fn write_for(owner: &str) -> Self {
        let [a, b, c, d, ..] = Sha256::digest(owner).0;
        Self::WriteFor(i32::from_be_bytes([a & 0x7f, b, c, d]))
    }

    fn begin(&self) -> String {
        const WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
        match self {
            Self::LookUp => String::new(),
            Self::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".into(),
            Self::WriteAside => WRITE.into(),
            Self::Write => format!("{WRITE}; SELECT pg_advisory_xact_lock({WRITE_LOCK}, 0)"),
            Self::WriteFor(owner) => format!(
                "{WRITE}; SELECT pg_advisory_xact_lock_shared({WRITE_LOCK}, 0);
                 SELECT pg_advisory_xact_lock({OWNER_LOCK}, {owner})"
            ),
        }
    }
}

type Job = Box<dyn FnOnce(&mut Worker) + Send>;

pub struct Postgres {
    jobs: mpsc::Sender<Job>,
    aside: mpsc::Sender<Job>,
}

impl Postgres {
    pub async fn open(url: &str, broker: Broker) -> Result<Self> {
        let connector = Connector::new(url)?;
        let probe = connector.clone();
        tokio::task::spawn_blocking(move || probe.connect().map(drop))
            .await
            .map_err(Error::internal)?
            .map_err(connection::cannot_open)?;
        Ok(Self {
            jobs: start_workers(CONNECTIONS, &connector, &broker),
            aside: start_workers(1, &connector.impatient(), &broker),
        })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let queue = if matches!(access, Access::WriteAside) { &self.aside } else { &self.jobs };
        let (queued_at, (reply, outcome)) = (Instant::now(), oneshot::channel());
        let job: Job = Box::new(move |worker| {
            let result = match queued_at.elapsed() < QUEUE_WAIT {
                true => worker.transact(&access, work),
                false => Err(Error::database_unavailable("no connection became free")),
            };
            drop(reply.send(result));
        });
        queue.send(job).await.map_err(Error::internal)?;
        outcome.await.map_err(Error::internal)?
    }
}

fn start_workers(count: usize, connector: &Connector, broker: &Broker) -> mpsc::Sender<Job> {
    let (jobs, queue) = mpsc::channel::<Job>(4096);
    let queue = Arc::new(Mutex::new(queue));
    for _ in 0..count {
        let (queue, connector, broker) = (queue.clone(), connector.clone(), broker.clone());
        thread::spawn(move || {
            let mut worker = Worker { connector, broker, connection: None };
            let next = || queue.lock().blocking_recv();
            while let Some(job) = next() {
                job(&mut worker);
            }
        });
    }
    jobs
}

struct Worker {
    connector: Connector,
    broker: Broker,
    /// With when it last answered.
    connection: Option<(Connection, Instant)>,
}

impl Worker {
    fn transact<T>(&mut self, access: &Access, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        // A connection that fails to begin or end a transaction is dropped on the way out.
        let connection = self.begin(access)?;
        let tx = Tx::new(&connection);
        let result = tx.attempt(work);
        match (access, &result) {
            (Access::LookUp, Err(error)) if error.kind == Kind::Unavailable => return result,
            (Access::LookUp, _) => {}
            (_, Ok(_)) => connection.execute_script("COMMIT")?,
            (_, Err(_)) => connection.execute_script("ROLLBACK")?,
        }
        if result.is_ok() {
            tx.notices.take().into_iter().for_each(|(topic, notice)| self.broker.publish(&topic, notice));
        }
        self.connection = Some((connection, Instant::now()));
        result
    }

    /// A connection from before a restart shows itself only when it is used.
    fn begin(&mut self, access: &Access) -> Result<Connection> {
        let begin = access.begin();
        if let Some((connection, answered_at)) = self.connection.take() {
            if matches!(access, Access::LookUp) && answered_at.elapsed() < FRESH {
                return Ok(connection);
            }
            match connection.run(&begin) {
                Ok(()) => return Ok(connection),
                Err(cause) if !connection::is_lost(&cause) => return Err(connection::failure(cause)),
                Err(_) => {}
            }
        }
        let connection = self.connector.connect().map_err(connection::unreachable)?;
        connection.execute_script(&begin).map(|()| connection)
    }
}
