//! What a site's models use and cost, and the budget that stops them.
//!
//! Every request to a chat model for a site is in the ledger, even one whose reply was discarded. A cost that cannot be
//! known is null, never zero.

mod asking;
pub mod budget;
mod ledger;

pub use self::{
    asking::ask,
    ledger::{Purpose, Spender, Spent, record},
};
