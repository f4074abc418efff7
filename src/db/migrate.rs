//! Brings the tables up to this release's format. A database's format is the number of migrations that it has had.
//!
//! Each engine runs [`format`] and [`apply`] in one transaction, so a migration that fails changes nothing.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use minijinja::{Environment, UndefinedBehavior, context};
use sha2::{Digest, Sha256};

use super::{Dialect, Tx};
use crate::error::{Error, Result};

const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// Ids and cursors rely on text sorting by its bytes, whatever the database's locale is.
const POSTGRES_TEXT: &str = "TEXT COLLATE \"C\"";

#[derive(Clone)]
pub enum Migration {
    /// The tables of format 1, from the three `0001` files.
    Initial,
    /// SQL with Jinja's syntax: `{{ text }}` is the type of a text column, and `sqlite` says which database this is.
    Template(&'static str),
}

pub const MIGRATIONS: &[Migration] = &[
    Migration::Initial,
    Migration::Template(include_str!("../../migrations/0002_episodes.sql")),
    Migration::Template(concat!(
        include_str!("../../migrations/0003_shares.sql"),
        include_str!("../../migrations/0003_search.sql"),
        include_str!("../../migrations/0003_erasure.sql"),
        include_str!("../../migrations/0003_receipts.sql"),
        include_str!("../../migrations/0003_access.sql"),
        include_str!("../../migrations/0003_catalogue.sql"),
        include_str!("../../migrations/0003_flows.sql"),
        include_str!("../../migrations/0003_grants.sql"),
        include_str!("../../migrations/0003_threads.sql"),
        include_str!("../../migrations/0003_actions.sql"),
        include_str!("../../migrations/0003_console.sql"),
        include_str!("../../migrations/0003_undo.sql"),
    )),
    Migration::Template(concat!(
        include_str!("../../migrations/0004_secrets.sql"),
        include_str!("../../migrations/0004_channels.sql"),
        include_str!("../../migrations/0004_inbound_mail.sql"),
        include_str!("../../migrations/0004_mailboxes.sql"),
        include_str!("../../migrations/0004_follow_up.sql"),
        include_str!("../../migrations/0004_models.sql"),
        include_str!("../../migrations/0004_sources.sql"),
        include_str!("../../migrations/0004_passages.sql"),
        include_str!("../../migrations/0004_tools.sql"),
        include_str!("../../migrations/0004_setup.sql"),
    )),
    Migration::Template(concat!(
        include_str!("../../migrations/0005_spending.sql"),
        include_str!("../../migrations/0005_ratings.sql"),
        include_str!("../../migrations/0005_reports.sql"),
        include_str!("../../migrations/0005_unanswered.sql"),
        include_str!("../../migrations/0005_scenarios.sql"),
    )),
    Migration::Template(concat!(
        include_str!("../../migrations/0006_sign_in.sql"),
        include_str!("../../migrations/0006_sso.sql"),
        include_str!("../../migrations/0006_alerts.sql"),
        include_str!("../../migrations/0006_push.sql"),
        include_str!("../../migrations/0006_triage.sql"),
        include_str!("../../migrations/0006_inbox.sql"),
        include_str!("../../migrations/0006_assignment.sql"),
    )),
];

impl Migration {
    fn script(&self, dialect: Dialect) -> Result<String> {
        let initial = include_str!("../../migrations/0001_initial.sql");
        Ok(match (self, dialect) {
            (Self::Initial, Dialect::Sqlite) => [initial, include_str!("../../migrations/0001_search.sqlite.sql")]
                .concat()
                .replace("/* WITHOUT ROWID */", "WITHOUT ROWID"),
            (Self::Initial, Dialect::Postgres) => [initial, include_str!("../../migrations/0001_search.postgres.sql")]
                .concat()
                .replace(" TEXT", &format!(" {POSTGRES_TEXT}")),
            (Self::Template(source), _) => {
                let (mut templates, sqlite) = (Environment::new(), dialect == Dialect::Sqlite);
                templates.set_undefined_behavior(UndefinedBehavior::Strict);
                let text = if sqlite { "TEXT" } else { POSTGRES_TEXT };
                templates.render_str(source, context! { sqlite, text }).map_err(Error::internal)?
            }
        })
    }

    /// The same whichever line endings the checkout had.
    fn checksum(&self, dialect: Dialect) -> Result<String> {
        Ok(URL_SAFE_NO_PAD.encode(Sha256::digest(self.script(dialect)?.replace('\r', ""))))
    }
}

/// Fails unless the migrations that the database has had are the first of `known`.
pub fn format(tx: &Tx, known: &[Migration]) -> Result<usize> {
    tx.driver.execute_script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")?;
    let format = tx.one("SELECT COUNT(*) AS n FROM migrations", &[], |row| row.get::<i64>("n"))? as usize;
    // Format 1 kept no checksums.
    if format <= 1 {
        return Ok(format);
    }
    let applied = tx.all("SELECT checksum, applied_by FROM migrations ORDER BY version", &[], |row| {
        Ok((row.get::<Option<String>>("checksum")?, row.get::<Option<String>>("applied_by")?.unwrap_or_default()))
    })?;
    if format > known.len() {
        let (newer, most) = (&applied[format - 1].1, known.len());
        return Err(Error::invalid(format!(
            "The database has format {format}, from Pagehand {newer}, but this is Pagehand {RELEASE}, which knows \
             only formats up to {most}. Use a newer Pagehand, or restore the backup from before the upgrade."
        )));
    }
    for (number, ((checksum, by), migration)) in (1..).zip(applied.into_iter().zip(known)) {
        if checksum != Some(migration.checksum(tx.dialect())?) {
            return Err(Error::invalid(format!(
                "Migration {number} in this Pagehand is not the one that Pagehand {by} applied to the database. Use \
                 the build that applied it, or restore the backup from before it."
            )));
        }
    }
    Ok(format)
}

pub fn apply(tx: &Tx, known: &[Migration], format: usize) -> Result<()> {
    for (number, migration) in (1..).zip(known).skip(format) {
        tx.driver.execute_script(&migration.script(tx.dialect())?).map_err(|error| failed(number, &error))?;
    }
    for (number, migration) in (1_i64..).zip(known) {
        tx.execute(
            "INSERT INTO migrations (version, checksum, applied_by) VALUES (?1, ?2, ?3) ON CONFLICT (version)
             DO UPDATE SET checksum = ?2, applied_by = COALESCE(migrations.applied_by, ?3)",
            &[&number, &migration.checksum(tx.dialect())?, &RELEASE],
        )?;
    }
    Ok(())
}

pub fn failed(number: usize, error: &Error) -> Error {
    Error::invalid(format!("Migration {number} failed, so the database is as it was: {}.", error.for_operator()))
}

pub fn in_use(format: usize, known: &[Migration]) -> Error {
    Error::invalid(format!(
        "An older Pagehand server is using the database, which has format {format}. This is Pagehand {RELEASE}, which \
         needs format {}. Stop every server before you upgrade, or run this command with their binary.",
        known.len()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_adapts_only_what_asks_for_it() {
        let migration = Migration::Template("CREATE TABLE t (a {{ text }}); SELECT CAST(1 AS TEXT), ' TEXT'");
        let script = migration.script(Dialect::Postgres).unwrap();
        assert_eq!(script, "CREATE TABLE t (a TEXT COLLATE \"C\"); SELECT CAST(1 AS TEXT), ' TEXT'");
    }
}
