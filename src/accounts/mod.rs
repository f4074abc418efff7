//! Sites, members and visitors, and how each proves who they are.

pub mod admin_log;
pub mod availability;
pub mod credentials;
pub mod grants;
mod hours;
pub mod identity;
pub mod members;
pub mod origins;
pub mod passes;
pub mod password_links;
pub mod passwords;
pub mod secret;
pub mod sites;
pub mod visitors;
