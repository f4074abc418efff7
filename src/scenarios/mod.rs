//! Scenarios: saved conversations, with what the flow must and must not do in them.

mod content;
mod store;

pub use store::{create, delete, get, list, update};
