//! What the site's model does for a member who asks: a reply and the next call, a summary, a translation.
//!
//! Nothing here sends, runs or stores anything, apart from what the requests cost. What is drafted for the visitor is
//! made without notes, and the log has no masked value to give.

mod helper;
mod next_step;
mod proposals;
mod summary;
mod transcript;
mod translation;

pub use self::{
    helper::{Helper, SuggestionSettings, is_available},
    next_step::{Suggestion, suggest},
    summary::summarise,
    translation::{Original, Translation, translate},
};
