//! Drives the real binary over real sockets. One test binary keeps the build short.

mod support;

mod calls;
mod flows;
mod inbox;
mod knowledge;
mod operations;
mod policy;
mod scopes;
mod search;
mod webhooks;
