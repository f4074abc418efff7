//! The database seam. Features write plain, portable SQL against [`Tx`]; only `sqlite.rs` knows the driver.
//!
//! Work is a synchronous closure that runs on a database thread, so a transaction of ten statements costs one
//! hand-over, not ten, and can never be held across an `await`.

pub mod backup;
mod migrate;
mod sqlite;
mod value;

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

pub use sqlite::{Row, ServerLock};
pub use value::{Column, Json, Param};

use crate::{
    broker::{Broker, Notice, Topic},
    error::{Error, Result},
    protocol::VisitorId,
};

#[derive(Debug, Clone)]
pub struct DatabaseUrl(PathBuf);

impl DatabaseUrl {
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl FromStr for DatabaseUrl {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        match url.strip_prefix("sqlite:").map(|path| path.strip_prefix("//").unwrap_or(path)) {
            Some("" | ":memory:") => Err("name a file, as in sqlite:pagehand.db"),
            Some(path) => Ok(Self(path.into())),
            None => Err("only SQLite is supported, as in sqlite:pagehand.db"),
        }
    }
}

#[derive(Clone)]
pub struct Db(Arc<sqlite::Sqlite>);

impl Db {
    /// Creates the database if it is missing, and brings its tables up to date.
    pub async fn open(url: &DatabaseUrl, broker: Broker) -> Result<Self> {
        let db = Self(Arc::new(sqlite::Sqlite::open(url.path(), broker)?));
        db.write(migrate::run).await?;
        Ok(db)
    }

    /// Runs `work` on one consistent snapshot, which holds every write that has returned.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        self.0.read(work).await
    }

    /// Runs `work` alone and atomically, and returns once its changes are on disk. An error undoes them.
    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<T> {
        self.0.write(work).await
    }

    /// Like [`Self::write`], for work that touches only this visitor's conversations and calls. It may run beside such
    /// work for other visitors.
    pub async fn write_for<T: Send + 'static>(
        &self,
        _visitor: &VisitorId,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.0.write(work).await
    }
}

/// One transaction. Statements number their parameters: `?1`, `?2`.
pub struct Tx<'a> {
    connection: sqlite::Handle<'a>,
    notices: RefCell<Vec<(Topic, Notice)>>,
}

impl Tx<'_> {
    /// Returns how many rows changed.
    pub fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<usize> {
        self.connection.execute(sql, params)
    }

    pub fn all<T>(&self, sql: &str, params: &[&dyn Param], read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.connection.query(sql, params, &mut |row| read(row).map(|item| items.push(item)))?;
        Ok(items)
    }

    pub fn optional<T>(&self, sql: &str, params: &[&dyn Param], read: impl Fn(&Row) -> Result<T>) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.pop())
    }

    pub fn one<T>(&self, sql: &str, params: &[&dyn Param], read: impl Fn(&Row) -> Result<T>) -> Result<T> {
        self.optional(sql, params, read)?.ok_or_else(|| Error::internal(format_args!("no row for: {sql}")))
    }

    pub fn exists(&self, sql: &str, params: &[&dyn Param]) -> Result<bool> {
        Ok(self.optional(sql, params, |_| Ok(()))?.is_some())
    }

    /// Publishes once the transaction is durable, in commit order, and not at all if it fails.
    pub fn publish(&self, topic: Topic, notice: Notice) {
        self.notices.borrow_mut().push((topic, notice));
    }
}

/// A `WHERE` clause made of the filters that are in use, so that the planner can choose an index for them.
#[derive(Default)]
pub struct Conditions<'a> {
    clauses: Vec<String>,
    pub params: Vec<&'a dyn Param>,
}

impl<'a> Conditions<'a> {
    /// Each `?` in `clause` takes the next of `params`.
    pub fn require(&mut self, clause: &str, params: &[&'a dyn Param]) {
        let mut parts = clause.split('?');
        let mut numbered = parts.next().unwrap_or_default().to_owned();
        for (part, param) in parts.zip(params) {
            self.params.push(*param);
            numbered += &format!("?{}{part}", self.params.len());
        }
        self.clauses.push(numbered);
    }

    pub fn require_if_some(&mut self, clause: &str, param: &'a Option<impl Param>) {
        if let Some(param) = param {
            self.require(clause, &[param]);
        }
    }

    pub fn require_one_of(&mut self, column: &str, values: &'a [impl Param]) {
        let params: Vec<_> = values.iter().map(|value| value as &dyn Param).collect();
        // NULL matches nothing, and keeps an empty list valid SQL.
        self.require(&format!("{column} IN ({}NULL)", "?, ".repeat(values.len())), &params);
    }

    pub fn sql(&self) -> String {
        if self.clauses.is_empty() { String::new() } else { format!("WHERE {}", self.clauses.join(" AND ")) }
    }
}
