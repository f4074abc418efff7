//! The one thread that writes. It commits whatever has queued as a single transaction, so many writes share one fsync.

use std::{
    sync::{Arc, mpsc as std_mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use rusqlite::Connection;
use tokio::sync::{mpsc, oneshot};

use super::{Checkpoints, Handle, Space, space};
use crate::{
    broker::{Broker, Notice, Topic},
    db::{Gathering, Tx, tx::Driver},
    error::{Error, Kind, Result},
};

/// Look-ups borrow the connection for this long after a commit. Between rarer commits the readers' caches stay warm, and
/// reading here would only fill the writer's larger one.
const BUSY_FOR: Duration = Duration::from_millis(50);

/// Returns how it failed, if it did, and how to answer once the commit's outcome is known.
type Job = Box<dyn FnOnce(Result<&Tx>) -> (Option<Kind>, Answer) + Send>;
type Answer = Box<dyn FnOnce(Result<()>) + Send>;
/// None ends the thread.
type Batch = Option<(Vec<Job>, oneshot::Sender<Commit>)>;

struct Commit {
    state: Result<()>,
    /// Whether the database was unavailable to any of its jobs.
    was_refused: bool,
    notices: Vec<(Topic, Notice)>,
    answers: Vec<Answer>,
}

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    batches: std_mpsc::Sender<Batch>,
    thread: Option<thread::JoinHandle<()>>,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    connection: Connection,
    committed_at: Instant,
}

impl Writer {
    pub fn start(connection: Connection, mut checkpoints: Checkpoints, space: Space, broker: Broker) -> Self {
        let ((jobs, queue), (batches, to_commit)) = (mpsc::channel(4096), std_mpsc::channel::<Batch>());
        let shared = Arc::new(Mutex::new(Shared { connection, committed_at: Instant::now() }));
        let for_thread = shared.clone();
        let thread = thread::spawn(move || {
            while let Ok(Some((jobs, reply))) = to_commit.recv() {
                let mut held = for_thread.lock();
                let commit = commit_together(Handle(&held.connection), &space, jobs);
                held.committed_at = Instant::now();
                drop(held);
                if commit.was_refused {
                    checkpoints.after_refusal();
                }
                let _ = reply.send(commit);
                checkpoints.after_commit(&for_thread.lock().connection);
            }
            // The last connection to close folds the log into the file.
            drop(checkpoints);
        });
        tokio::spawn(dispatch(Gathering::new(queue), batches.clone(), broker));
        Self { jobs, batches, thread: Some(thread), shared }
    }

    /// For a brief read, which sees only what is committed, and which the next write waits for. None while a write is
    /// under way, and while writes are rare.
    pub fn connection_between_commits(&self) -> Option<MappedMutexGuard<'_, Connection>> {
        let held = self.shared.try_lock()?;
        let is_between = held.connection.is_autocommit() && held.committed_at.elapsed() < BUSY_FOR;
        is_between.then(|| MutexGuard::map(held, |held| &mut held.connection))
    }

    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        let (reply, outcome) = oneshot::channel();
        let job: Job = Box::new(move |tx| {
            let result = tx.and_then(|tx| tx.run(work));
            (
                result.as_ref().err().map(|error| error.kind),
                Box::new(move |commit| drop(reply.send(commit.and(result)))),
            )
        });
        self.jobs.send(job).await.map_err(Error::internal)?;
        outcome.await.map_err(Error::internal)?
    }
}

/// Waits for the last commit and checkpoint.
impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.batches.send(None);
        if let Some(thread) = self.thread.take().filter(|thread| thread.thread().id() != thread::current().id()) {
            let _ = thread.join();
        }
    }
}

/// Crosses between the threads once for each batch. Woken for each job, they would keep interrupting each other.
async fn dispatch(mut queue: Gathering<Job>, batches: std_mpsc::Sender<Batch>, broker: Broker) {
    while let Some(jobs) = queue.next().await {
        let (reply, committed) = oneshot::channel();
        let _ = batches.send(Some((jobs, reply)));
        let Ok(Commit { state, notices, answers, .. }) = committed.await else { return };
        if state.is_ok() {
            notices.into_iter().for_each(|(topic, notice)| broker.publish(&topic, notice));
        }
        answers.into_iter().for_each(|answer| answer(state.clone()));
    }
}

/// A job that fails is undone alone. A savepoint copies each page that is changed, so the first job, which is often the
/// only one, does without.
fn commit_together(connection: Handle, space: &Space, jobs: Vec<Job>) -> Commit {
    let run = |sql| connection.execute(sql, &[]);
    let (mut answers, mut notices, mut was_refused) = (Vec::new(), Vec::new(), false);
    let mut state = run("BEGIN IMMEDIATE");
    for job in jobs {
        let (tx, is_first) = (Tx::new(&connection), answers.is_empty());
        let savepoint = |sql| if is_first { Ok(()) } else { run(sql) };
        state = state.and_then(|()| savepoint("SAVEPOINT job"));
        let (failure, answer) = job(state.clone().map(|()| &tx));
        answers.push(answer);
        was_refused |= failure == Some(Kind::Unavailable);
        if state.is_ok() && connection.0.is_autocommit() {
            // On a full disk SQLite itself may undo the whole transaction, earlier jobs included.
            state = Err(Error::database_unavailable("a failed write undid its transaction"));
        } else if failure.is_none() {
            notices.append(&mut tx.notices.borrow_mut());
        } else if is_first {
            state = state.and_then(|()| run("ROLLBACK")).and_then(|()| run("BEGIN IMMEDIATE"));
        } else {
            state = state.and_then(|()| run("ROLLBACK TO job"));
        }
        state = state.and_then(|()| savepoint("RELEASE job"));
    }
    // The search index holds its pages back until a savepoint or the commit, and they too need their place.
    state = state.and_then(|()| run("SAVEPOINT flushed"));
    state = state.and_then(|()| space.claim(space::needed(&Tx::new(&connection))?)).and_then(|()| run("COMMIT"));
    connection.roll_back();
    Commit { was_refused: was_refused || state.is_err(), state, notices, answers }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn a_failed_job_is_undone_and_its_neighbours_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        let connection = Connection::open(&path).unwrap();
        connection.execute_batch("CREATE TABLE t (n BIGINT)").unwrap();
        let space = Space::open(&path).unwrap();
        let checkpoints = Checkpoints::new(&path, &space);
        let writer = Writer::start(connection, checkpoints, space, Broker::default());
        let insert = |n: i64, result: Result<()>| {
            writer.write(move |tx| tx.execute("INSERT INTO t VALUES (?1)", &[&n]).and(result))
        };
        let (kept, failing) = (|n| insert(n, Ok(())), |n| insert(n, Err(Error::invalid("No."))));
        let results = join_all([failing(1), kept(2), failing(3), kept(4)]).await;
        let errors: Vec<_> = results.into_iter().map(|result| result.err().map(|error| error.message)).collect();
        assert_eq!(errors, [Some("No.".into()), None, Some("No.".into()), None]);
        let rows = writer.write(|tx| tx.all("SELECT n FROM t", &[], |row| row.get::<i64>("n"))).await.unwrap();
        assert_eq!(rows, [2, 4]);
    }
}
