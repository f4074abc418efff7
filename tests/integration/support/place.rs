use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use tempfile::TempDir;
use tokio::process::Command;

use super::{
    PATIENCE,
    services::{Postgres, run_sql},
};

pub const SQLITE: &str = "sqlite:pagehand.db";

pub(super) static POSTGRES: LazyLock<Postgres> = LazyLock::new(Postgres::start);
pub(super) static TESTS_POSTGRES: LazyLock<bool> =
    LazyLock::new(|| std::env::var("PAGEHAND_TEST_DATABASE").is_ok_and(|kind| kind == "postgres"));

/// The URL of an empty one, of the kind that this run tests.
pub fn new_database() -> String {
    if *TESTS_POSTGRES { POSTGRES.create_database() } else { SQLITE.into() }
}

/// Where an installation keeps its data.
pub struct Place {
    pub folder: Arc<TempDir>,
    pub database: String,
}

impl Place {
    pub fn is_postgres(&self) -> bool {
        self.database != SQLITE
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The binary, with none of the developer's own settings. Past a limit on file sizes, its writes fail as on a full disk.
    pub fn command(&self) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"trap "" XFSZ; exec "$0" "$@""#, env!("CARGO_BIN_EXE_pagehand")]);
        command.env_clear().env("PAGEHAND_DATABASE", &self.database).current_dir(self.folder.path()).kill_on_drop(true);
        // Nothing can listen on port 0, so only a test that names its own Bot API reaches one.
        command.env("PAGEHAND_TELEGRAM_URL", "http://127.0.0.1:0");
        command
    }

    pub fn sql(&self, statements: &str) {
        match self.is_postgres() {
            true => drop(run_sql(&self.database, statements)),
            false => self.sqlite().execute_batch(statements).unwrap(),
        }
    }

    /// The first column of every row, which must be text.
    pub fn select(&self, query: &str) -> Vec<String> {
        if self.is_postgres() {
            return run_sql(&self.database, query);
        }
        self.sqlite().prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    /// Another program's connection to PostgreSQL, which can keep a transaction open.
    pub async fn connect(&self) -> tokio_postgres::Client {
        let (client, connection) = tokio_postgres::connect(&self.database, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(connection);
        client
    }

    pub async fn await_a_wait_for_a_lock(&self) {
        let waits = || !self.select("SELECT locktype FROM pg_locks WHERE NOT granted").is_empty();
        super::eventually("a statement waits for a lock", async || waits().then_some(())).await;
    }

    fn sqlite(&self) -> rusqlite::Connection {
        let connection = rusqlite::Connection::open(self.file("pagehand.db")).unwrap();
        connection.busy_timeout(PATIENCE).unwrap();
        connection
    }
}
