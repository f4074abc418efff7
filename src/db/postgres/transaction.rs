//! One transaction, in as few round trips as its work allows. A statement whose answer nobody needs, such as `BEGIN`,
//! a lock or an insert, waits in a queue and travels with the next one whose answer is needed, or with `COMMIT`.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    pin::pin,
    sync::Arc,
};

use futures_util::{
    FutureExt, TryStreamExt,
    future::{BoxFuture, join_all},
};
use tokio::runtime::Handle;
use tokio_postgres::{Client, Statement};

use super::{connection::Connection, errors::failure, merged::Merged, values::type_of};
use crate::{
    db::{Dialect, Lock, Param, Row, RowWrite, Stored, tx::Driver},
    error::{Error, Result},
};

/// The first half of an advisory lock's key keeps ours apart from other programs'.
const SHARED_DATA_LOCK: i32 = 0x7068_0004;
const LONGEST_QUEUE: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Outside a transaction.
    LookUp,
    Read,
    Write,
}

pub struct Transaction<'a> {
    connection: &'a Connection,
    mode: Mode,
    /// Each sends its statement when it is first polled.
    queue: RefCell<Vec<BoxFuture<'static, Result<Answer, tokio_postgres::Error>>>>,
    /// None unless row writes are being merged.
    merged: RefCell<Option<Vec<Merged>>>,
    locks: RefCell<HashSet<Lock>>,
    /// After a failed statement, PostgreSQL would answer `COMMIT` by rolling back, and call that a success.
    has_failed: Cell<bool>,
}

#[derive(Default)]
struct Answer {
    rows: Vec<tokio_postgres::Row>,
    changed: u64,
}

impl<'a> Transaction<'a> {
    /// Only on a thread that may block.
    pub fn begin(connection: &'a Connection, mode: Mode) -> Result<Self> {
        let (queue, merged, locks, has_failed) = Default::default();
        let transaction = Self { connection, mode, queue, merged, locks, has_failed };
        match mode {
            Mode::LookUp => {}
            Mode::Read => transaction.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", &[])?,
            Mode::Write => transaction.execute("BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE", &[])?,
        }
        Ok(transaction)
    }

    pub fn commit(&self) -> Result<()> {
        match self.mode {
            Mode::LookUp => Ok(()),
            _ if self.has_failed.get() => Err(Error::internal("work went on after a failed statement")),
            _ => {
                self.merged.take().into_iter().flatten().try_for_each(|merged| self.enqueue_merged(merged))?;
                self.ask("COMMIT", &[]).map(drop)
            }
        }
    }

    pub fn roll_back(&self) -> Result<()> {
        self.queue.take();
        self.execute_script("ROLLBACK")
    }

    fn enqueue(&self, sql: &str, values: Vec<Stored<'static>>) -> Result<()> {
        let key = (sql.to_owned(), values.iter().map(type_of).collect::<Vec<_>>());
        let statement = self.connection.statements.get_or_insert_with(&key, || {
            let (client, (sql, types)) = (self.connection.client.clone(), key.clone());
            self.wait(async move { client.prepare_typed(&sql.replace('?', "$"), &types).await })
        })?;
        self.queue.borrow_mut().push(run(self.connection.client.clone(), statement, values).boxed());
        Ok(())
    }

    fn enqueue_merged(&self, mut merged: Merged) -> Result<()> {
        if merged.rows.len() == 1 {
            return self.enqueue(&merged.write.sql(), merged.rows.remove(0));
        }
        let client = self.connection.client.clone();
        self.queue.borrow_mut().push(async move { merged.run(&client).await.map(|()| Answer::default()) }.boxed());
        Ok(())
    }

    fn ask(&self, sql: &str, params: &[&dyn Param]) -> Result<Answer> {
        self.enqueue(sql, stored(params)).and_then(|()| self.send_queue())
    }

    /// Returns the answer to the last statement, or the first failure.
    fn send_queue(&self) -> Result<Answer> {
        let answers = join_all(self.queue.take());
        self.wait(async move { answers.await.into_iter().try_fold(Answer::default(), |_, answer| answer) })
    }

    /// The exchange runs beside the connection's own task, so that this thread is woken once, and not for each answer.
    fn wait<T: Send + 'static>(
        &self,
        exchange: impl Future<Output = Result<T, tokio_postgres::Error>> + Send + 'static,
    ) -> Result<T> {
        let runtime = Handle::current();
        let answer = runtime.block_on(runtime.spawn(exchange)).map_err(|_| Error::shutting_down());
        answer.and_then(|answer| answer.map_err(failure)).inspect_err(|_| self.has_failed.set(true))
    }
}

fn stored(params: &[&dyn Param]) -> Vec<Stored<'static>> {
    params.iter().map(|param| param.store().into_owned()).collect()
}

async fn run(
    client: Arc<Client>,
    statement: Statement,
    values: Vec<Stored<'_>>,
) -> Result<Answer, tokio_postgres::Error> {
    let mut stream = pin!(client.query_raw(&statement, values).await?);
    let rows = stream.as_mut().try_collect().await?;
    Ok(Answer { rows, changed: stream.rows_affected().unwrap_or_default() })
}

impl Driver for Transaction<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<()> {
        self.enqueue(sql, stored(params))?;
        let is_full = self.queue.borrow().len() >= LONGEST_QUEUE;
        if is_full { self.send_queue().map(drop) } else { Ok(()) }
    }

    fn write_row(&self, write: RowWrite, params: &[&dyn Param]) -> Result<()> {
        let mut merged = self.merged.borrow_mut();
        let Some(all) = merged.as_mut() else { return self.execute(&write.sql(), params) };
        Merged::add_to(all, write, stored(params));
        Ok(())
    }

    fn merge_row_writes(&self) {
        self.merged.borrow_mut().get_or_insert_default();
    }

    fn count_changes(&self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        Ok(self.ask(sql, params)?.changed as usize)
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.send_queue()?;
        let (client, sql) = (self.connection.client.clone(), sql.to_owned());
        self.wait(async move { client.batch_execute(&sql).await })
    }

    fn query(&self, sql: &str, params: &[&dyn Param], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        self.ask(sql, params)?.rows.iter().try_for_each(|row| visit(&Row(row)))
    }

    /// Rows are locked by statements of their own, so that the next statement sees all that the last holder did.
    fn lock(&self, lock: Lock) -> Result<()> {
        if self.mode != Mode::Write || !self.locks.borrow_mut().insert(lock.clone()) {
            return Ok(());
        }
        let advisory =
            |number| self.execute(&format!("SELECT pg_advisory_xact_lock({SHARED_DATA_LOCK}, {number})"), &[]);
        let rows = |which, key: &dyn Param| self.execute(&format!("SELECT 1 FROM {which} FOR NO KEY UPDATE"), &[key]);
        match &lock {
            Lock::Nothing => Ok(()),
            Lock::Team => advisory(1),
            Lock::Site(key) => rows("sites WHERE key = ?1", key),
            Lock::Visitor(id) => rows("visitors WHERE id = ?1", id)
                .and_then(|()| rows("conversations WHERE visitor_id = ?1 ORDER BY id", id)),
            Lock::Conversation(id) => rows("conversations WHERE id = ?1", id),
        }
    }
}
