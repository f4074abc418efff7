//! Migrates a SQLite file, after backing it up.

use std::{fs, path::Path};

use super::{Handle, lock};
use crate::{
    db::{
        Tx, backup,
        migrate::{self, Migration},
        tx::Driver,
    },
    error::{Error, Result},
};

/// Foreign keys are off meanwhile, and checked at the end. Otherwise dropping a table in order to rebuild it would fail,
/// or delete the rows that refer to it.
pub fn upgrade(connection: Handle, path: &Path, known: &[Migration]) -> Result<()> {
    connection.execute_script("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE")?;
    let upgraded = back_up_and_migrate(&Tx::new(&connection), path, known);
    connection.roll_back();
    upgraded.and_then(|()| connection.execute_script("PRAGMA foreign_keys = ON"))
}

fn back_up_and_migrate(tx: &Tx, path: &Path, known: &[Migration]) -> Result<()> {
    let format = migrate::format(tx, known)?;
    if format == known.len() {
        return Ok(());
    }
    if format == 0 {
        return migrate_and_commit(tx, known, format);
    }
    // A server that starts from now on waits for this transaction, and then sees the new format.
    lock(path).map_err(|_| migrate::in_use(format, known))?;
    let copy = path.with_added_extension(format!("format-{format}.backup"));
    backup::replace(path, &copy)?;
    migrate_and_commit(tx, known, format).inspect_err(|_| drop(fs::remove_file(&copy)))?;
    tracing::warn!(
        "Migrated the database from format {format} to {}. {} holds it as it was. Erasure does not reach that copy, so \
         delete it once you will not go back.",
        known.len(),
        copy.display()
    );
    if format == 1 {
        rewrite(tx);
    }
    Ok(())
}

/// A file that release 0.1 made as a backup holds stray copies of rows, which no erasure reaches. This also gives back the
/// room of that release's large indexes. The data is whole either way, so a failure stops nothing.
fn rewrite(tx: &Tx) {
    let rewritten = tx.driver.execute_script("PRAGMA temp_store = FILE; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    if let Err(error) = rewritten.and(tx.driver.execute_script("PRAGMA temp_store = MEMORY")) {
        tracing::warn!(
            "Could not rewrite the file: {}. Run VACUUM on it while the server is stopped.",
            error.for_operator()
        );
    }
}

fn migrate_and_commit(tx: &Tx, known: &[Migration], format: usize) -> Result<()> {
    migrate::apply(tx, known, format)?;
    let orphaned = "SELECT \"table\" FROM pragma_foreign_key_check LIMIT 1";
    if let Some(table) = tx.optional(orphaned, &[], |row| row.get::<String>("table"))? {
        let cause = Error::invalid(format!("rows of the table {table} refer to rows that are missing"));
        return Err(migrate::failed(known.len(), &cause));
    }
    tx.driver.execute_script("COMMIT").map_err(|error| migrate::failed(known.len(), &error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::{migrate::MIGRATIONS, sqlite::connect};

    const ROWS: &str = "INSERT INTO sites (key, name, origins, appearance, identity_secret) VALUES ('s', '', '', '', '');
        INSERT INTO webhooks (id, site_key, url, events, enabled, secret, created_at) VALUES ('w', 's', '', '', 1, '', 0);
        INSERT INTO policies (site_key, name, policy) VALUES ('s', 'f', '')";

    /// Gives a site a webhook, which would be deleted with it, and a policy, which would keep it from being deleted.
    /// Then migrates by `next`, and counts what is left of the three.
    fn rows_after(next: &'static str) -> (Result<()>, i64) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        let connection = connect(&path, "PRAGMA journal_mode = WAL").unwrap();
        upgrade(Handle(&connection), &path, MIGRATIONS).unwrap();
        connection.execute_batch(ROWS).unwrap();
        let upgraded = upgrade(Handle(&connection), &path, &[MIGRATIONS, &[Migration::Template(next)]].concat());
        let backup = path.with_added_extension(format!("format-{}.backup", MIGRATIONS.len()));
        assert_eq!(backup.exists(), upgraded.is_ok());
        let count = "SELECT (SELECT COUNT(*) FROM sites) + (SELECT COUNT(*) FROM webhooks) + COUNT(*) FROM policies";
        (upgraded, connection.query_one(count, [], |row| row.get(0)).unwrap())
    }

    #[test]
    fn a_table_can_be_rebuilt_under_the_rows_that_refer_to_it() {
        let (upgraded, rows) = rows_after(
            "CREATE TABLE new_sites (key TEXT PRIMARY KEY); INSERT INTO new_sites SELECT key FROM sites;
             DROP TABLE sites; ALTER TABLE new_sites RENAME TO sites",
        );
        assert_eq!((upgraded.unwrap(), rows), ((), 3));
    }

    #[test]
    fn a_migration_that_fails_or_orphans_rows_changes_nothing() {
        for (next, cause) in
            [("DELETE FROM policies; SELECT nothing_here", "nothing_here"), ("DELETE FROM sites", "are missing")]
        {
            let (upgraded, rows) = rows_after(next);
            let said = upgraded.unwrap_err().message;
            assert!(said.contains("is as it was") && said.contains(cause), "{said}");
            assert_eq!(rows, 3);
        }
    }
}
