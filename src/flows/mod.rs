//! Flows: graphs that answer a site's visitors.
//!
//! The thread is the queue. Each conversation has a cursor into it (`queue`), and one worker at a time takes the
//! visitor's next entry and runs the flow on it (`worker`, `execute`). Everything that a run writes goes through its
//! `context`, which checks in the same transaction that no member has taken over.

mod browser;
mod context;
mod engine;
mod escape;
mod execute;
mod graph;
pub mod headless;
mod history;
mod nodes;
mod problems;
mod queue;
pub mod runs;
mod service;
mod spending;
mod template;
pub mod testing;
mod validate;
mod variables;
pub mod versions;
mod wiring;
mod worker;

pub use engine::Resources;
pub use graph::SCHEMA;
pub use service::Flows;
pub use spending::Caps;
pub use template::Source;
pub use validate::problems;
