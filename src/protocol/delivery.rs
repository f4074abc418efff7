use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{ConversationId, DeliveryId, Entry, Priority, SiteKey, Timestamp, Visitor, WebhookId};

/// Something that the server sends to another system, and how that has gone so far.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Delivery {
    pub id: DeliveryId,
    #[serde(skip)]
    pub destination: String,
    pub payload: Value,
    pub status: DeliveryStatus,
    pub attempts: i64,
    /// What the latest try came to.
    #[schema(required)]
    pub outcome: Option<String>,
    /// The latest 30, oldest first. Those from before a resend stay.
    pub tries: Vec<DeliveryTry>,
    /// When it is next tried. Null unless it is pending.
    #[schema(required)]
    pub due_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct DeliveryTry {
    pub ended_at: Timestamp,
    pub outcome: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    Failed,
}

/// An address that is told what happens on a site.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Webhook {
    pub id: WebhookId,
    pub site: SiteKey,
    pub url: String,
    pub events: Vec<WebhookEvent>,
    /// An answer of 410 turns it off.
    pub enabled: bool,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub enum WebhookEvent {
    #[serde(rename = "conversation.created")]
    ConversationCreated,
    #[serde(rename = "conversation.joined")]
    ConversationJoined,
    #[serde(rename = "conversation.left")]
    ConversationLeft,
    #[serde(rename = "conversation.handed_off")]
    ConversationHandedOff,
    #[serde(rename = "conversation.resolved")]
    ConversationResolved,
    #[serde(rename = "conversation.rated")]
    ConversationRated,
    #[serde(rename = "conversation.tags_changed")]
    ConversationTagsChanged,
    #[serde(rename = "conversation.priority_changed")]
    ConversationPriorityChanged,
    #[serde(rename = "message.created")]
    MessageCreated,
    #[serde(rename = "call.ended")]
    CallEnded,
}

/// The body of a webhook's request.
#[derive(Serialize, ToSchema)]
pub struct WebhookPayload<'a> {
    pub r#type: WebhookEvent,
    /// When it happened.
    pub timestamp: Timestamp,
    pub data: WebhookData<'a>,
}

#[derive(Serialize, ToSchema)]
pub struct WebhookData<'a> {
    pub site: &'a SiteKey,
    pub conversation: &'a ConversationId,
    pub visitor: &'a Visitor,
    /// The conversation's, like `priority`, as they were a moment after the event.
    pub tags: &'a [String],
    pub priority: Priority,
    /// The entry that the event is about. For `conversation.created`, the first one.
    pub entry: &'a Entry,
}
