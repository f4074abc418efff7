use super::Tx;
use crate::error::{Error, Result};

const MIGRATIONS: &[&str] = &[concat!(
    include_str!("../../migrations/0001_initial.sql"),
    include_str!("../../migrations/0001_search.sqlite.sql")
)];

pub fn run(tx: &Tx) -> Result<()> {
    tx.execute("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)", &[])?;
    let applied: i64 = tx.one("SELECT COUNT(*) AS applied FROM migrations", &[], |row| row.get("applied"))?;
    let Some(missing) = MIGRATIONS.get(applied as usize..) else {
        return Err(Error::invalid(format!(
            "The database has format {applied}, but this Pagehand knows only formats up to {}. Use a newer Pagehand.",
            MIGRATIONS.len()
        )));
    };
    for (version, script) in (applied + 1..).zip(missing) {
        tx.connection.execute_script(script)?;
        tx.execute("INSERT INTO migrations (version) VALUES (?1)", &[&version])?;
    }
    Ok(())
}
