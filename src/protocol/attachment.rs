use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AttachmentId;

/// A file that was sent with a message.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    pub id: AttachmentId,
    /// As its sender named it, without a path or invisible characters.
    pub name: String,
    /// Read from the file's first bytes: a PNG, JPEG, GIF or WebP image, or else `application/octet-stream`.
    pub media_type: String,
    pub bytes: i64,
}
