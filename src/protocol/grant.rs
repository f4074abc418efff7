//! The visitor's say over the ready-made functions: grants, and what a call asks the page before it runs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Author, GrantId, MemberId, PageId, Timestamp, TokenId};

/// A visitor's leave for one member, one token or the conversation's flow to see and use their page.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Grant {
    pub id: GrantId,
    /// As the visitor was told.
    pub holder: Author,
    /// Null for the flow.
    #[schema(required)]
    pub member: Option<MemberId>,
    /// Null for the flow, and for a member in the console.
    #[schema(required)]
    pub token: Option<TokenId>,
    /// The latest page of the tab in which it was given.
    pub page: PageId,
    pub started_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GrantEnd {
    /// The visitor pressed Stop.
    Stopped,
    /// The member left the conversation, or lost its site.
    Left,
    /// Or it expired.
    TokenRevoked,
    /// The flow no longer answers.
    HandedOff,
    Resolved,
    /// The session was reset, or the page now has another user.
    SignedOut,
    Idle,
    /// The visitor gave its holder a new one, in another tab.
    Moved,
}

/// Only the page knows whether a ready-made function has something to ask the visitor, and it asks that itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Inquiry {
    /// Counts the inquiries of one call, so that no answer is taken for a later one's.
    pub round: u8,
    pub about: About,
    /// The same for all the calls that can share a grant, and so a prompt.
    pub holder: String,
    /// The site's policy has the visitor confirm this call.
    pub must_ask: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum About {
    /// What must the visitor be asked? Answered at once, with `needs_…`.
    Needs,
    /// Ask them for a grant. Answered with `granted`.
    Grant,
    /// Ask them about this one action. Answered with `allowed`.
    Question,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    NeedsNothing,
    NeedsGrant,
    NeedsQuestion,
    /// The page makes up the id, of at most 64 characters. Calls that shared a prompt get the same.
    Granted {
        grant: GrantId,
    },
    Allowed,
    Declined,
    Stopped,
    /// The script that would ask could not be loaded.
    Unavailable,
}
