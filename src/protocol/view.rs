//! The two sockets of a live view: the page's, `/widget/view`, and the member's, `/api/v1/conversations/{id}/view`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A piece of a batch, which is a JSON array of rrweb events. The server never reads it, and the page may forge it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ViewPart {
    pub text: String,
    /// The batch is whole with this part.
    pub last: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromRecorder {
    /// The first frame, with the ticket of a `view` frame on the page's own socket. Wait for `passed`.
    Hello {
        ticket: String,
    },
    Part(ViewPart),
    Pong,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToRecorder {
    /// So many of this socket's parts have gone to the member. It is the first frame, with none.
    Passed { parts: u64 },
    /// Answer with `pong`.
    Ping,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromWatcher {
    Pong,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToWatcher {
    /// No page is sending: drop any half of a batch. The next batch begins with a snapshot.
    Waiting,
    Part(ViewPart),
    /// The caller has no grant in this conversation, or no longer has. The socket closes.
    Ended,
    /// Too many views are open. The socket closes.
    Refused {
        message: String,
    },
    /// Answer with `pong`.
    Ping,
}
