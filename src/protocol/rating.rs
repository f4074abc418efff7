use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::RatingId;

/// The question whether the visitor was helped, and their answer so far. It has no comment's text, which may have been
/// written by someone other than the chat's browser.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rating {
    pub id: RatingId,
    pub about: RatingAbout,
    /// Null until they answer.
    #[schema(required)]
    pub helped: Option<bool>,
    pub has_comment: bool,
    /// The AI agent did not help, and no person has been asked for. Offer one, and send `wants_person` if they accept.
    pub offers_person: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RatingAbout {
    /// An AI agent's answer.
    Ai,
    /// An episode in which a person replied, and which a member has resolved.
    Team,
}

/// A visitor's answer. It replaces their earlier one, and the same again changes nothing.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Vote {
    pub helped: bool,
    /// Without one, an earlier comment stays.
    #[schema(max_length = 2000)]
    pub comment: Option<String>,
    /// Passes the conversation to a person. Only with an AI agent's answer that did not help.
    #[serde(default)]
    pub wants_person: bool,
}
