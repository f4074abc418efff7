//! How the team sorts its conversations. No type that reaches a visitor holds any of this.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{SiteKey, TagId};

// The discriminant is what the database stores.
/// How urgent a conversation is.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    Low = -1,
    #[default]
    Normal = 0,
    High = 1,
    Urgent = 2,
}

impl Priority {
    pub const HIGHEST_FIRST: [Self; 4] = [Self::Urgent, Self::High, Self::Normal, Self::Low];

    pub fn from_rank(rank: i64) -> Option<Self> {
        Self::HIGHEST_FIRST.into_iter().find(|priority| *priority as i64 == rank)
    }
}

/// A word that a site's members put on conversations.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Tag {
    pub id: TagId,
    pub site: SiteKey,
    pub name: String,
}
