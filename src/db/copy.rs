//! Moves a SQLite installation to PostgreSQL in one transaction, which commits only once the copy reads back the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    DatabaseUrl, Db, Param, Row, ServerLock, Tx,
    sqlite::{self, Handle},
    value::Stored,
};
use crate::{
    broker::Broker,
    error::{Error, Result},
};

const ROWS_AT_ONCE: usize = 200;

/// In the order of their creation, which puts each after those that it refers to. The search index builds itself.
const TABLES: &str = "SELECT name FROM sqlite_schema WHERE type = 'table'
    AND name NOT IN ('migrations', 'leases') AND name NOT LIKE 'search_index%' AND name NOT LIKE 'sqlite%' ORDER BY rowid";

/// Returns how many rows were copied.
pub async fn to_postgres(from: &DatabaseUrl, to: &DatabaseUrl) -> Result<u64> {
    let (DatabaseUrl::Sqlite(path), DatabaseUrl::Postgres(_)) = (from, to) else {
        return Err(Error::invalid("The copy goes --from sqlite:FILE --to postgres://…"));
    };
    from.require_existing()?;
    let _no_servers = (ServerLock::acquire(from, false).await?, ServerLock::acquire(to, false).await?);
    drop(Db::open(from, Broker::default()).await?);
    let source = sqlite::connect(path, "PRAGMA query_only = ON; BEGIN")?;
    let copy = move |target: &Tx| {
        // A slow upload counts as idle.
        target.driver.execute_script("SET LOCAL idle_in_transaction_session_timeout = 0")?;
        let source = Handle(&source);
        let source = Tx::new(&source);
        let tables: Vec<String> = source.all(TABLES, &[], |row| row.get("name"))?;
        for table in &tables {
            if target.exists(&format!("SELECT 1 FROM {table} LIMIT 1"), &[])? {
                return Err(Error::invalid(
                    "The PostgreSQL database already holds Pagehand's data. Name an empty one.",
                ));
            }
        }
        let rows = tables.iter().map(|table| copy_table(&source, target, table)).sum::<Result<u64>>()?;
        let restart = "SELECT setval(pg_get_serial_sequence('search_documents', 'id'), MAX(id)) FROM search_documents";
        target.execute(restart, &[])?;
        // The planner would otherwise take every table for a small one until autovacuum comes by.
        target.driver.execute_script(&format!("ANALYZE {}", tables.join(", "))).map(|()| rows)
    };
    Db::open(to, Broker::default()).await?.write(copy).await
}

fn copy_table(source: &Tx, target: &Tx, table: &str) -> Result<u64> {
    let columns: Vec<String> =
        source.all("SELECT name FROM pragma_table_info(?1)", &[&table], |row| row.get("name"))?;
    let (mut written, mut batch) = (Fingerprint::default(), Vec::new());
    source.driver.query(&format!("SELECT * FROM {table}"), &[], &mut |row| {
        batch.extend(written.add(row, &columns)?);
        if batch.len() == columns.len() * ROWS_AT_ONCE {
            insert(target, table, &columns, &std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    insert(target, table, &columns, &batch)?;

    let mut read = Fingerprint::default();
    target.driver.execute_script(&format!("DECLARE {table}_copy CURSOR FOR SELECT * FROM {table}"))?;
    loop {
        let before = read.rows;
        let fetch = format!("FETCH {ROWS_AT_ONCE} FROM {table}_copy");
        target.driver.query(&fetch, &[], &mut |row| read.add(row, &columns).map(drop))?;
        if read.rows == before {
            break;
        }
    }
    match read == written {
        true => Ok(read.rows),
        false => Err(Error::invalid(format!("The table {table} did not read back the same, so nothing was copied."))),
    }
}

fn insert(target: &Tx, table: &str, columns: &[String], values: &[Stored]) -> Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    let places: Vec<_> = (1..=values.len()).map(|number| format!("?{number}")).collect();
    let rows: Vec<_> = places.chunks(columns.len()).map(|row| format!("({})", row.join(", "))).collect();
    let sql = format!("INSERT INTO {table} ({}) VALUES {}", columns.join(", "), rows.join(", "));
    target.execute(&sql, &values.iter().map(|value| value as &dyn Param).collect::<Vec<_>>()).map(drop)
}

/// The same for the same rows in any order.
#[derive(Default, PartialEq)]
struct Fingerprint {
    rows: u64,
    sum: u64,
}

impl Fingerprint {
    /// Returns the row's values.
    fn add(&mut self, row: &Row, columns: &[String]) -> Result<Vec<Stored<'static>>> {
        let values = columns.iter().map(|column| row.get(column)).collect::<Result<Vec<Stored>>>()?;
        let mut hasher = DefaultHasher::new();
        values.hash(&mut hasher);
        (self.rows, self.sum) = (self.rows + 1, self.sum.wrapping_add(hasher.finish()));
        Ok(values)
    }
}
