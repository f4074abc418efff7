//! Flows: graphs that answer a site's visitors.
//!
//! The thread is the queue. Each conversation has a cursor into it (`queue`), and one worker at a time takes the
//! visitor's next entry and runs the flow on it (`worker`, `execute`). Everything that a run writes goes through its
//! `context`, which checks in the same transaction that no member has taken over. Every message that the flow takes gets
//! an answer or a person (`ending`).

mod browser;
mod caps;
mod choosing;
mod citations;
mod context;
mod cursor;
mod ending;
mod engine;
mod execute;
pub mod from_calls;
mod graph;
pub mod headless;
mod history;
mod instructions;
mod live;
mod nodes;
mod numbers;
mod outgoing;
mod pictures;
mod problems;
mod queue;
mod rating;
mod rehearsal;
mod rehearsing;
mod review;
pub mod runs;
mod secrets;
mod service;
mod template;
pub mod testing;
mod unanswered;
mod validate;
mod variables;
pub mod versions;
mod voice;
mod wiring;
mod worker;

pub use caps::Caps;
pub use engine::Resources;
pub use graph::SCHEMA;
pub use instructions::today;
pub use nodes::SEARCH_TOOL;
pub use pictures::Pictures;
pub use queue::has_answered_all;
pub use rating::rate;
pub use rehearsal::{Happening, has_all};
pub use rehearsing::Rehearsed;
pub use review::findings;
pub use secrets::{FlowSecret, FlowSecrets};
pub use service::Flows;
pub use template::Source;
