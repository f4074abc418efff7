//! Assigns a site's waiting conversations to its available members in turn.
//!
//! Each assignment is decided and made in one write under the team's lock. So even two servers that both have the job
//! for a moment neither give one conversation twice nor pass a member's load.

mod job;
mod rotation;
mod setting;
mod step;

pub use job::job;
pub use rotation::{MemberLoad, loads};
pub use setting::SiteAssignment;
