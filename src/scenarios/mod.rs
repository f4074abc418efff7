//! Scenarios: saved conversations, with what the flow must and must not do in them.
//!
//! Running one touches nothing real but the model. The flow plays it in memory (`flows::rehearsal`), and all that is kept
//! of that goes when the scenario does.

mod attempt;
pub mod attempts;
mod checks;
mod content;
pub mod copies;
mod excerpt;
mod judge;
pub mod proposal;
mod recording;
pub mod results;
pub mod running;
pub mod runs;
mod sheet;
mod store;
pub mod transfer;

pub use store::{create, delete, get, list, update};
