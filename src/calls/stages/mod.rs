//! The stages of a call, in the order in which `path.rs` takes them.

pub mod bind;

pub mod record;

pub mod approval;

pub mod consent;
pub mod inquiry;

pub mod send;

pub mod end;

mod waiting;
