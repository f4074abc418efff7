//! Pagehand's server. The modules stand in import order: each uses only those below it.
//! `docs/architecture.md` follows one call through them.

pub mod cli;

mod server;

mod leases;

mod http;
mod mcp;
mod socket;

mod app;
mod config;
mod throttle;

mod deliveries;
mod doctor;
mod privacy;

mod flows;

mod agent;

mod files;
mod outlook;
mod threads;

mod calls;

mod conversations;
mod knowledge;

mod search;

mod pages;

mod languages;

mod accounts;

mod broker;
mod db;
mod error;
mod outbound;
mod protocol;
mod telemetry;
