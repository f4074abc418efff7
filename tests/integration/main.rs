//! Drives the real binary over real sockets. One test binary keeps the build short.
//!
//! With `PAGEHAND_TEST_DATABASE=postgres`, the servers use PostgreSQL instead of SQLite.

mod support;

mod access;
mod accounts;
mod acting;
mod alerts;
mod assignment;
mod attachments;
mod bad_input;
mod calls;
mod checklist;
mod cluster;
mod conversations;
mod erasure;
mod flows;
mod follow_up;
mod grants;
mod identity;
mod inbox;
mod isolation;
mod knowledge;
mod layout;
mod live;
mod mail_in;
mod mailboxes;
mod manual;
mod mentions;
mod operations;
mod outside;
mod page_help;
mod passages;
mod policy;
mod pressure;
mod privacy;
mod reports;
mod resolving;
mod saved_views;
mod scopes;
mod search;
mod secrets;
mod shares;
mod sources;
mod suggestions;
mod tags;
mod telegram;
mod upgrades;
mod views;
mod waiting_calls;
mod webhooks;
