//! Sites, members and visitors, and how each proves who they are.

pub mod admin_log;
pub mod credentials;
pub mod identity;
pub mod members;
pub mod origins;
pub mod passwords;
pub mod secret;
pub mod sites;
pub mod visitors;
