//! The one thread that writes. It commits whatever has queued as a single transaction, so many writes share one fsync.

use std::{sync::mpsc as std_mpsc, thread};

use rusqlite::Connection;
use tokio::{
    sync::{mpsc, oneshot},
    task::yield_now,
};

use super::{Checkpoints, Handle};
use crate::{
    broker::{Broker, Notice, Topic},
    db::{Tx, tx::Driver},
    error::{Error, Result},
};

const LARGEST_BATCH: usize = 256;
/// A yield may come back before every ready task has run, so one that brings no job does not end a batch.
const IDLE_YIELDS: u32 = 3;

/// What is undone when a job fails after it has changed something.
#[derive(Clone, Copy, PartialEq)]
pub enum Undo {
    /// It has a savepoint, which costs a copy of each page that it changes.
    OnlyItself,
    WholeBatch,
}

struct Job {
    undo: Undo,
    work: Work,
}

/// Returns whether it succeeded, and how to answer once the commit's outcome is known.
type Work = Box<dyn FnOnce(Result<&Tx>) -> (bool, Answer) + Send>;
type Answer = Box<dyn FnOnce(Result<()>) + Send>;
/// None ends the thread.
type Batch = Option<(Vec<Job>, oneshot::Sender<Commit>)>;

struct Commit {
    state: Result<()>,
    notices: Vec<(Topic, Notice)>,
    answers: Vec<Answer>,
}

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    batches: std_mpsc::Sender<Batch>,
    thread: Option<thread::JoinHandle<()>>,
}

impl Writer {
    pub fn start(connection: Connection, mut checkpoints: Checkpoints, broker: Broker) -> Self {
        let ((jobs, queue), (batches, to_commit)) = (mpsc::channel(4096), std_mpsc::channel::<Batch>());
        let thread = thread::spawn(move || {
            while let Ok(Some((jobs, reply))) = to_commit.recv() {
                let _ = reply.send(commit_together(Handle(&connection), jobs));
                checkpoints.after_commit(&connection);
            }
            // The last connection to close folds the log into the file.
            drop(checkpoints);
        });
        tokio::spawn(dispatch(queue, batches.clone(), broker));
        Self { jobs, batches, thread: Some(thread) }
    }

    pub async fn write<T: Send + 'static>(
        &self,
        undo: Undo,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, outcome) = oneshot::channel();
        let work: Work = Box::new(move |tx| {
            let result = tx.and_then(|tx| tx.attempt(work));
            (result.is_ok(), Box::new(move |commit| drop(reply.send(commit.and(result)))))
        });
        self.jobs.send(Job { undo, work }).await.map_err(Error::internal)?;
        outcome.await.map_err(Error::internal)?
    }
}

/// Waits for the connection to close.
impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.batches.send(None);
        if let Some(thread) = self.thread.take().filter(|thread| thread.thread().id() != thread::current().id()) {
            let _ = thread.join();
        }
    }
}

/// Crosses between the threads once for each batch. Woken for each job, they would keep interrupting each other.
async fn dispatch(mut queue: mpsc::Receiver<Job>, batches: std_mpsc::Sender<Batch>, broker: Broker) {
    while let Some(first) = queue.recv().await {
        let (mut jobs, mut idle_yields) = (vec![first], 0);
        // A commit costs as much as several jobs, so the tasks that are ready to run get to add theirs.
        while jobs.len() < LARGEST_BATCH && idle_yields < IDLE_YIELDS {
            yield_now().await;
            idle_yields += 1;
            if !queue.is_empty() {
                let room = LARGEST_BATCH - jobs.len();
                queue.recv_many(&mut jobs, room).await;
                idle_yields = 0;
            }
        }
        let (reply, committed) = oneshot::channel();
        let _ = batches.send(Some((jobs, reply)));
        let Ok(Commit { state, notices, answers }) = committed.await else { return };
        if state.is_ok() {
            notices.into_iter().for_each(|(topic, notice)| broker.publish(&topic, notice));
        }
        answers.into_iter().for_each(|answer| answer(state.clone()));
    }
}

fn commit_together(connection: Handle, jobs: Vec<Job>) -> Commit {
    let run = |sql| connection.execute(sql, &[]).map(drop);
    let (mut answers, mut notices) = (Vec::new(), Vec::new());
    let mut state = run("BEGIN IMMEDIATE");
    for Job { undo, work } in jobs {
        let on_savepoint = |sql| if undo == Undo::OnlyItself { run(sql) } else { Ok(()) };
        let (tx, changes_before) = (Tx::new(&connection), connection.0.total_changes());
        state = state.and_then(|()| on_savepoint("SAVEPOINT job"));
        let (succeeded, answer) = work(state.clone().map(|()| &tx));
        answers.push(answer);
        let has_spoiled = undo == Undo::WholeBatch && connection.0.total_changes() != changes_before;
        if succeeded {
            notices.append(&mut tx.notices.borrow_mut());
        } else if state.is_ok() && (has_spoiled || connection.0.is_autocommit()) {
            // On a full disk SQLite itself may undo the whole transaction, earlier jobs included.
            state = Err(Error::database_unavailable("a failed write undid its transaction"));
        } else {
            state = state.and_then(|()| on_savepoint("ROLLBACK TO job"));
        }
        state = state.and_then(|()| on_savepoint("RELEASE job"));
    }
    state = state.and_then(|()| run("COMMIT"));
    connection.roll_back();
    Commit { state, notices, answers }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_failed_job_is_undone_and_no_other_is_told_a_lie() {
        for (undo, changes_first, neighbour_kept) in
            [(Undo::OnlyItself, true, true), (Undo::WholeBatch, false, true), (Undo::WholeBatch, true, false)]
        {
            let file = tempfile::NamedTempFile::new().unwrap();
            let connection = Connection::open(file.path()).unwrap();
            connection.execute_batch("CREATE TABLE t (n BIGINT)").unwrap();
            let writer = Writer::start(connection, Checkpoints::new(file.path()).unwrap(), Broker::default());
            let neighbour = writer.write(undo, |tx| tx.execute("INSERT INTO t VALUES (1)", &[]));
            let failing = writer.write(undo, move |tx| {
                tx.execute("INSERT INTO t SELECT 2 WHERE ?1 = 1", &[&changes_first])?;
                Err::<(), _>(Error::invalid("No."))
            });
            let (neighbour, failing) = tokio::join!(neighbour, failing);
            assert_eq!((neighbour.is_ok(), failing.is_ok()), (neighbour_kept, false));
            let rows =
                writer.write(undo, |tx| tx.all("SELECT n FROM t", &[], |row| row.get::<i64>("n"))).await.unwrap();
            assert_eq!(rows, if neighbour_kept { vec![1] } else { Vec::new() });
        }
    }
}
