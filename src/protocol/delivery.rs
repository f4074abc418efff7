use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{DeliveryId, Timestamp};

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
    /// When it is next tried. Null unless it is pending.
    #[schema(required)]
    pub due_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    Failed,
}
