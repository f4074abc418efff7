//! Access ends when its source does, and every change of settings is in the admin log.

mod admin_log;
mod edits;
mod pages;
mod second_factor;
mod sessions;
mod sso;
mod tokens;
