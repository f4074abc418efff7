//! Sites, members and visitors, and how each proves who they are.

pub mod access;
mod actor;
pub mod admin_log;
pub mod alert_choices;
pub mod availability;
pub mod channels;
pub mod contacts;
pub mod credentials;
pub mod devices;
pub mod gate;
mod hours;
pub mod identity;
pub mod member_rows;
pub mod members;
pub mod origins;
pub mod passes;
pub mod password_links;
pub mod passwords;
pub mod push_devices;
pub mod receipts;
pub mod secret;
pub mod sessions;
pub mod sign_in_rules;
pub mod sites;
pub mod sso_accounts;
pub mod tokens;
pub mod totp;
pub mod visitors;

pub use actor::Actor;
