use std::time::Duration;

use futures_util::{FutureExt, future::BoxFuture};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    broker::Audience,
    db::Tx,
    error::Result,
    protocol::{ServerId, Subject, Timestamp, limits},
};

pub struct Job {
    pub(super) name: &'static str,
    /// From the end of one round to the start of the next.
    pub(super) pause: Duration,
    pub(super) round: Box<dyn Fn() -> BoxFuture<'static, Result<()>> + Send + Sync>,
}

impl Job {
    /// Each round gets its own copy of `needs`. It may do a batch of work and return, or go on until it fails.
    pub fn new<N: Clone + Send + Sync + 'static, R: Future<Output = Result<()>> + Send + 'static>(
        name: &'static str,
        pause: Duration,
        needs: N,
        round: impl Fn(N) -> R + Send + Sync + 'static,
    ) -> Self {
        Self { name, pause, round: Box::new(move || round(needs.clone()).boxed()) }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Job)]
pub struct JobState {
    name: String,
    /// Where it runs. Null while no server has it.
    #[schema(required)]
    server: Option<ServerId>,
    /// Why it last failed. It was started again after that.
    #[schema(required)]
    last_error: Option<String>,
    #[schema(required)]
    failed_at: Option<Timestamp>,
}

/// Leaves out a job that no server wants and that never failed, such as mail's after it was turned off.
pub fn list(tx: &Tx) -> Result<Vec<JobState>> {
    let sql = "SELECT name, server_id, last_error, failed_at FROM jobs
               WHERE server_id IS NOT NULL OR last_error IS NOT NULL ORDER BY name";
    tx.all(sql, &[], |row| {
        Ok(JobState {
            name: row.get("name")?,
            server: row.get("server_id")?,
            last_error: row.get("last_error")?,
            failed_at: row.get("failed_at")?,
        })
    })
}

/// False if another server has it. A job is freed when its server's lease is deleted.
pub(super) fn take(tx: &Tx, name: &str, server: &ServerId) -> Result<bool> {
    let sql = "INSERT INTO jobs (name, server_id) VALUES (?1, ?2)
               ON CONFLICT (name) DO UPDATE SET server_id = ?2 WHERE jobs.server_id IS NULL OR jobs.server_id = ?2";
    let is_taken = tx.count_changes(sql, &[&name, server])? > 0;
    if is_taken {
        announce(tx);
    }
    Ok(is_taken)
}

fn announce(tx: &Tx) {
    tx.announce(Audience::Admins(None), Subject::Jobs, None);
}

pub(super) fn note_failure(tx: &Tx, name: &str, cause: &str, at: Timestamp) -> Result<()> {
    announce(tx);
    let cause = limits::cut(cause, limits::ERROR_MESSAGE_CHARS);
    tx.execute("UPDATE jobs SET last_error = ?2, failed_at = ?3 WHERE name = ?1", &[&name, &cause, &at])
}
