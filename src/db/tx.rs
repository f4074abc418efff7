//! A transaction and its rows, the same on either database.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
};

use super::{Column, Lock, Param, RowWrite, Stored};
use crate::{
    broker::{Audience, Notice, Topic},
    error::{Error, Result},
    protocol::{Subject, ToConsole},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

pub(super) trait Driver {
    fn dialect(&self) -> Dialect;
    fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<()>;
    fn count_changes(&self, sql: &str, params: &[&dyn Param]) -> Result<usize>;
    fn execute_script(&self, sql: &str) -> Result<()>;
    fn query(&self, sql: &str, params: &[&dyn Param], visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()>;
    fn lock(&self, lock: Lock) -> Result<()>;
    fn write_row(&self, write: RowWrite, params: &[&dyn Param]) -> Result<()> {
        self.execute(&write.sql(), params)
    }
    fn merge_row_writes(&self) {}
}

pub(super) trait Columns {
    /// None if there is no such column, or it holds a type that Pagehand does not store.
    fn stored(&self, column: &str) -> Option<Stored<'_>>;
}

/// One transaction. Statements number their parameters, as in `?1`, and name the columns that they read: PostgreSQL
/// fails a prepared statement whose columns have changed.
pub struct Tx<'a> {
    pub(super) driver: &'a dyn Driver,
    pub(super) notices: RefCell<Vec<(Topic, Notice)>>,
}

impl<'a> Tx<'a> {
    pub(super) fn new(driver: &'a dyn Driver) -> Self {
        Self { driver, notices: RefCell::default() }
    }

    /// A panic in one piece of work must not take the connection with it.
    pub(super) fn run<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| Err(Error::internal("database work panicked")))
    }

    pub fn dialect(&self) -> Dialect {
        self.driver.dialect()
    }

    /// Holds it until the write ends. It does nothing in a read.
    pub fn lock(&self, lock: Lock) -> Result<()> {
        self.driver.lock(lock)
    }

    /// Costs no round trip of its own, so its failure may show only at a later statement or at the commit.
    pub fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<()> {
        self.driver.execute(sql, params)
    }

    /// The same, for a statement that many writes of a batch make.
    pub fn write_row(&self, write: RowWrite, params: &[&dyn Param]) -> Result<()> {
        self.driver.write_row(write, params)
    }

    /// From here on, PostgreSQL holds each [`write_row`](Self::write_row) back until the commit, and makes one statement
    /// of those that are alike. So no row may be written twice that way, or be needed by another statement.
    pub fn merge_row_writes(&self) {
        self.driver.merge_row_writes();
    }

    /// Executes it at once, and returns how many rows changed.
    pub fn count_changes(&self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        self.driver.count_changes(sql, params)
    }

    pub fn all<T>(&self, sql: &str, params: &[&dyn Param], read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.driver.query(sql, params, &mut |row| read(row).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// For more rows than are worth keeping.
    pub fn each(&self, sql: &str, params: &[&dyn Param], mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        self.driver.query(sql, params, &mut visit)
    }

    pub fn optional<T>(&self, sql: &str, params: &[&dyn Param], read: impl Fn(&Row) -> Result<T>) -> Result<Option<T>> {
        let mut item = None;
        self.driver.query(sql, params, &mut |row| read(row).map(|read| item = Some(read)))?;
        Ok(item)
    }

    pub fn one<T>(&self, sql: &str, params: &[&dyn Param], read: impl Fn(&Row) -> Result<T>) -> Result<T> {
        self.optional(sql, params, read)?.ok_or_else(|| Error::internal(format_args!("no row for: {sql}")))
    }

    pub fn exists(&self, sql: &str, params: &[&dyn Param]) -> Result<bool> {
        Ok(self.optional(sql, params, |_| Ok(()))?.is_some())
    }

    /// Publishes once the transaction is durable, and not at all if it fails.
    pub fn publish(&self, topic: Topic, notice: Notice) {
        self.notices.borrow_mut().push((topic, notice));
    }

    /// Tells consoles, after the commit, to read something again. `id` names the one thing that changed, if there is one.
    pub fn announce(&self, to: Audience, subject: Subject, id: Option<&str>) {
        self.publish(Topic::Team, Notice::updated(to, subject, id));
    }

    /// The same for any other frame.
    pub fn tell(&self, to: Audience, frame: ToConsole) {
        self.publish(Topic::Team, Notice::Console { to, frame });
    }
}

pub struct Row<'a>(pub(super) &'a dyn Columns);

impl Row<'_> {
    pub fn get<T: Column>(&self, column: &str) -> Result<T> {
        self.0.stored(column).and_then(T::load).ok_or_else(|| unreadable(column))
    }

    /// Reads JSON text. SQL's null reads as JSON's, so `T` may be an `Option`.
    pub fn json<T: serde::de::DeserializeOwned>(&self, column: &str) -> Result<T> {
        let value = match self.0.stored(column) {
            Some(Stored::Text(text)) => serde_json::from_str(&text).ok(),
            Some(Stored::Null) => serde_json::from_str("null").ok(),
            _ => None,
        };
        value.ok_or_else(|| unreadable(column))
    }
}

fn unreadable(column: &str) -> Error {
    Error::internal(format_args!("unreadable value in column {column}"))
}
