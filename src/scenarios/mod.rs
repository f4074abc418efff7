//! Scenarios: saved conversations, with what the flow must and must not do in them.

mod content;
pub mod copies;
mod excerpt;
pub mod proposal;
mod recording;
mod sheet;
mod store;
pub mod transfer;

pub use store::{create, delete, get, list, update};
