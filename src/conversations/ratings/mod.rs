//! Asking visitors whether they were helped, and what they answer.
//!
//! A question rides on the entry that it is about, so it adds no message, and a reader that does not know of it loses
//! nothing. Each answer is also an event in the thread, for members, webhooks and exports.

pub mod asking;
mod store;
pub mod voting;

pub use store::{conversation_of, export, find_by_comment_prompt, get, set_comment_prompt};
