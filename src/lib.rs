//! Pagehand's server. The modules stand in import order: each uses only those below it.
//! `docs/architecture.md` follows one call through them.

pub mod cli;

mod server;

mod http;

mod channels;
mod mcp;
mod socket;

mod app;

mod sample;

mod privacy;

mod reports;
mod scenarios;

mod alerts;
mod assignment;
mod deliveries;
mod doctor;
mod resolving;
mod suggestions;
mod unanswered;

mod flows;

mod redaction;
mod spending;

mod agent;
mod calls;

mod conversations;
mod knowledge;

mod search;

mod models;
mod pages;

mod languages;
mod mail_servers;
mod shares;
mod sso;

mod accounts;

mod jobs;
mod secrets;

mod db;

mod broker;
mod outbound;

mod error;
mod protocol;
