//! Threads and their entries, who answers them, and their episodes.
//!
//! Every change takes the next revision from the conversation's row, inside its transaction, so a reader who keeps the
//! last revision that they saw can always catch up. Visitors count their own, so what is private leaves no gap.

pub mod afar;
pub mod answering;
pub mod attachments;
pub mod attention;
mod batches;
pub mod call_entries;
pub mod canned;
mod copies;
pub mod current;
pub mod delivery;
pub mod entries;
pub mod episodes;
mod erasure;
pub mod files;
pub mod grants;
mod holder;
pub mod idle;
pub mod inbox;
pub mod indexing;
pub mod intent;
pub mod journal;
pub mod listing;
pub mod mail;
mod mentions;
mod merging;
pub mod outlook;
pub mod ownership;
pub mod queue;
pub mod ratings;
pub mod reachability;
pub mod refusals;
pub mod reopening;
pub mod reply_address;
mod responder;
mod revision;
pub mod saved_views;
pub mod set_aside;
mod standing;
pub mod tag_upkeep;
pub mod tagging;
pub mod tags;
pub mod team;
pub mod triage;
pub mod visitor;

pub use batches::Batches;
pub use erasure::{is_kept, remove};
pub use holder::Holder;
pub use responder::Responder;
pub use revision::{Head, announce};
pub use standing::{Standing, standing, standing_for, standing_with};
