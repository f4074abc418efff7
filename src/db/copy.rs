//! Moves a SQLite installation to PostgreSQL in one transaction, which commits only once the copy reads back the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    DatabaseUrl, Db, Lock, Param, Row, Stored, Tx,
    sqlite::{self, Handle},
};
use crate::{
    broker::Broker,
    error::{Error, Result},
};

const ROWS_AT_ONCE: usize = 200;

/// Servers' leases and jobs stay behind, and the search index builds itself.
const TABLES: &str = "SELECT name FROM sqlite_schema WHERE type = 'table'
    AND name NOT IN ('migrations', 'leases', 'jobs') AND name NOT LIKE 'search_index%' AND name NOT LIKE 'sqlite%'";
const FOREIGN_KEYS: &str =
    "SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS dropping,
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS adding
    FROM pg_constraint WHERE contype = 'f' AND conrelid = CAST(?1 AS regclass)";

/// Returns how many rows were copied.
pub async fn to_postgres(from: &DatabaseUrl, to: &DatabaseUrl) -> Result<u64> {
    let (DatabaseUrl::Sqlite(path), DatabaseUrl::Postgres(_)) = (from, to) else {
        return Err(Error::invalid("The copy goes --from sqlite:FILE --to postgres://…"));
    };
    from.require_existing()?;
    let _source_has_no_server = Db::open(from, Broker::default()).await?.lock_for_server(false).await?;
    let target = Db::open(to, Broker::default()).await?;
    let _target_has_no_server = target.lock_for_server(false).await?;
    let source = sqlite::connect(path, "PRAGMA query_only = ON; BEGIN")?;
    let copy = move |target: &Tx| {
        // A slow upload counts as idle, and every table is read whole.
        target
            .driver
            .execute_script("SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL enable_seqscan = on")?;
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
        let copy_all = || tables.iter().map(|table| copy_table(&source, target, table)).sum::<Result<u64>>();
        let rows = without_foreign_keys(target, &tables, copy_all)?;
        let restart = "SELECT setval(pg_get_serial_sequence('search_documents', 'id'), MAX(id)) FROM search_documents";
        target.execute(restart, &[])?;
        // The planner would otherwise take every table for a small one until autovacuum comes by.
        target.driver.execute_script(&format!("ANALYZE {}", tables.join(", "))).map(|()| rows)
    };
    target.write(Lock::Nothing, copy).await
}

/// Rows may then come in any order. Putting the keys back checks them all.
fn without_foreign_keys<T>(target: &Tx, tables: &[String], work: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut keys: Vec<(String, String)> = Vec::new();
    for table in tables {
        keys.extend(target.all(FOREIGN_KEYS, &[table], |row| Ok((row.get("dropping")?, row.get("adding")?)))?);
    }
    keys.iter().try_for_each(|(dropping, _)| target.driver.execute_script(dropping))?;
    let done = work()?;
    keys.iter().try_for_each(|(_, adding)| target.driver.execute_script(adding)).map(|()| done)
}

fn copy_table(source: &Tx, target: &Tx, table: &str) -> Result<u64> {
    let columns: Vec<String> =
        source.all("SELECT name FROM pragma_table_info(?1)", &[&table], |row| row.get("name"))?;
    let (mut written, mut batch) = (Fingerprint::default(), Vec::new());
    let select = format!("SELECT {} FROM {table}", columns.join(", "));
    source.driver.query(&select, &[], &mut |row| {
        batch.extend(written.add(row, &columns)?);
        if batch.len() == columns.len() * ROWS_AT_ONCE {
            insert(target, table, &columns, &std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    insert(target, table, &columns, &batch)?;

    let mut read = Fingerprint::default();
    target.driver.execute_script(&format!("DECLARE {table}_copy CURSOR FOR {select}"))?;
    loop {
        let before = read.rows;
        let fetch = format!("FETCH {ROWS_AT_ONCE} FROM {table}_copy");
        target.driver.query(&fetch, &[], &mut |row| read.add(row, &columns).map(drop))?;
        if read.rows == before {
            break;
        }
    }
    target.driver.execute_script(&format!("CLOSE {table}_copy"))?;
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
    target.execute(&sql, &values.iter().map(|value| value as &dyn Param).collect::<Vec<_>>())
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
