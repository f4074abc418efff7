//! What a member is told, in their consoles and by Web Push.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ConversationId, DeviceId, MemberId, SiteKey, Timestamp};

/// The content of an `alert` frame, and the whole of a push.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Alert {
    /// The same in every tab and on every device, and when a push is sent again.
    pub id: String,
    pub kind: AlertKind,
    /// It takes the place of an earlier alert with the same tag.
    pub tag: String,
    pub title: String,
    pub body: String,
    /// The console's screen that a press opens.
    pub path: String,
    /// Whom it is for.
    pub member: MemberId,
    /// Null for a test.
    #[schema(required)]
    pub site: Option<SiteKey>,
    /// Null for a test, and for a summary.
    #[schema(required)]
    pub conversation: Option<ConversationId>,
    /// Above 1, it is a summary of so many alerts.
    pub count: usize,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    Approval,
    Mention,
    Assignment,
    Reply,
    Waiting,
    Test,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
pub struct AlertChoices {
    /// A visitor waits for a person in a conversation that is assigned to nobody. Not while I am away.
    pub waiting: bool,
    /// A visitor waits in a conversation that is assigned to me, or that I have joined.
    pub reply: bool,
    /// A conversation is assigned to me.
    pub assignment: bool,
    /// A note names me.
    pub mention: bool,
    /// A call waits for my approval.
    pub approval: bool,
    /// Pushes say who wrote what. Otherwise they give only their kind and their site.
    pub preview: bool,
    /// I count as available with my console closed, as long as `waiting` is on and one of my devices works.
    pub available_by_push: bool,
}

/// A browser that takes pushes.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct AlertDevice {
    pub id: DeviceId,
    pub name: String,
    /// Whether it belongs to the session that asks.
    pub current: bool,
    pub created_at: Timestamp,
    /// When its push service last accepted a push.
    #[schema(required)]
    pub sent_at: Option<Timestamp>,
    /// Why the latest push failed, if it did.
    #[schema(required)]
    pub error: Option<String>,
}
