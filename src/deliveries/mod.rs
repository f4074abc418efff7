//! What the server sends to other systems, from one durable outbox.
//!
//! A delivery is enqueued in the transaction that gives the reason for it, so it exists if and only if that reason does.
//! It is then tried until it succeeds or its tries run out: at least once, and in no promised order.

pub mod mail;
pub mod outbox;
pub mod webhooks;
pub mod worker;
