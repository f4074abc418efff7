//! Drives the real binary over real sockets. One test binary keeps the build short.

mod support;

mod calls;
mod inbox;
mod knowledge;
mod search;
mod policy;
mod flows;
mod operations;
mod scopes;
mod webhooks;
