//! Which server does what. Each holds a lease in the database, and its calls, runs and jobs name it.
//!
//! A job is background work with a name. It runs on one server at a time, passes to another when that one's lease ends,
//! and starts again when it fails. A server that thaws may run it for a moment beside its successor, so a job must
//! decide what is due in the transaction that does it.

mod job;
pub mod lease;
mod nats_check;
mod runner;

pub use job::{Job, JobState, list};
pub use lease::Lease;
pub use runner::run;
