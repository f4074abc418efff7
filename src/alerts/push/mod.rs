//! Web Push: RFC 8030 for the request, RFC 8291 for its encryption and RFC 8292 for its signature.
//!
//! A push is tried until its service takes it or its need is over. One that was under way when its server died is sent
//! again, with the same id.

mod encryption;
mod pusher;
pub mod queue;
mod sending;
mod vapid;

pub use pusher::{Pusher, check_subscription};
pub use sending::job;
pub use vapid::public_key;
