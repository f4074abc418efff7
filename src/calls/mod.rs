//! The one call path, the policies that apply to it, and the audit log that it writes. Start reading at `path.rs`.
//!
//! A call is on disk before it is sent, and its outcome is on disk before anyone hears of it. Whether it was released to
//! a page is on disk too, so a call that was not is `refused`, whatever ends it.

pub mod abandoned;
mod action;
mod arguments;
mod caller;
pub mod decisions;
mod detached;
pub mod export;
mod held;
pub mod listing;
pub mod log;
mod offer;
mod ongoing;
mod outcome;
pub mod outlines;
mod path;
pub mod policy;
mod rehearsal;
mod request;
mod retry;
mod server_tool;
mod service;
mod stages;
pub mod threads;

pub use action::{is_page_help, name_in as name_in_outline};
pub use arguments::check as check_arguments;
pub use caller::{Caller, RunCaller};
pub use offer::known_functions;
pub use outcome::{Failure, Outcome};
pub use rehearsal::StandInPage;
pub use request::{CallRequest, Finished, Target};
pub use server_tool::{Handler, ServerTool};
pub use service::Calls;
pub use stages::approval::APPROVAL_WAIT;
