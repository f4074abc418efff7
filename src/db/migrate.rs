use super::{Dialect, Tx};
use crate::error::{Error, Result};

struct Migration {
    both: &'static str,
    sqlite: &'static str,
    postgres: &'static str,
}

const MIGRATIONS: &[Migration] = &[Migration {
    both: include_str!("../../migrations/0001_initial.sql"),
    sqlite: include_str!("../../migrations/0001_search.sqlite.sql"),
    postgres: include_str!("../../migrations/0001_search.postgres.sql"),
}];

pub fn run(tx: &Tx) -> Result<()> {
    tx.execute("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)", &[])?;
    let applied: i64 = tx.one("SELECT COUNT(*) AS applied FROM migrations", &[], |row| row.get("applied"))?;
    let Some(missing) = MIGRATIONS.get(applied as usize..) else {
        return Err(Error::invalid(format!(
            "The database has format {applied}, but this Pagehand knows only formats up to {}. Use a newer Pagehand.",
            MIGRATIONS.len()
        )));
    };
    for (version, Migration { both, sqlite, postgres }) in (applied + 1..).zip(missing) {
        tx.driver.execute_script(&match tx.dialect() {
            Dialect::Sqlite => format!("{both}{sqlite}").replace("/* WITHOUT ROWID */", "WITHOUT ROWID"),
            // Ids and cursors rely on text sorting by its bytes, whatever the database's locale is.
            Dialect::Postgres => format!("{both}{postgres}").replace(" TEXT", " TEXT COLLATE \"C\""),
        })?;
        tx.execute("INSERT INTO migrations (version) VALUES (?1)", &[&version])?;
    }
    Ok(())
}
