//! The console's socket, `/api/v1/live`. It says what changed; the console then reads that through the API.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Alert, Author, ConversationId, MemberSummary, SiteKey};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromConsole {
    /// The member is typing a reply. Send it at most every 2 seconds.
    Typing {
        conversation: ConversationId,
    },
    /// The member has this conversation on their screen, or no longer has. Repeat it every 20 seconds while they do,
    /// and when another member begins to look.
    Looking {
        conversation: ConversationId,
        looking: bool,
    },
    Pong,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToConsole {
    /// The first frame, and sent again whenever frames may have been lost: read everything anew.
    Resync,
    /// The conversation is new, or it or its entries changed.
    Changed { conversation: ConversationId },
    /// The visitor's pages or functions changed.
    Presence { conversation: ConversationId },
    /// Something other than a conversation changed.
    Updated {
        subject: Subject,
        /// Null if it belongs to no one site.
        #[schema(required)]
        site: Option<SiteKey>,
        /// The one run, visitor or destination of deliveries that it concerns, if there is one.
        #[schema(required)]
        id: Option<String>,
    },
    /// The conversation or the visitor with this id was erased: drop whatever was kept about it.
    Erased { id: String },
    /// Show it for 5 seconds, or until that author's next message.
    Typing { conversation: ConversationId, author: Author },
    /// Holds for 45 seconds, unless it is repeated.
    Looking { conversation: ConversationId, member: MemberSummary, looking: bool },
    /// All of the reply that the AI agent has written so far. Empty text withdraws it. A token hears every
    /// conversation's, and a console that of its latest `looking`.
    Partial { conversation: ConversationId, author: Author, text: String },
    /// Something wants this member. Each of their sockets gets it.
    Alert {
        alert: Box<Alert>,
        /// Whether their devices are to get a push for it too.
        pushed: bool,
    },
    /// Sent every 20 seconds. Answer with `pong`.
    Ping,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Whatever the admin log records, and that log itself.
    Settings,
    /// That a session has begun, or a token has been used.
    Credentials,
    /// A flow's draft.
    Flow,
    /// A run or its trace.
    Runs,
    /// The questions that a site's AI agent could not answer.
    Unanswered,
    /// A run of a site's scenarios, or its results.
    Scenarios,
    /// What a site's pages have been seen to declare.
    Functions,
    /// A site's sources, and the articles that come from them.
    Sources,
    /// A site's list of tags.
    Tags,
    /// The member's own.
    SavedViews,
    /// A visitor's details.
    Visitors,
    /// Those of a webhook, or of mail.
    Deliveries,
    /// Whether a site's bots and mailboxes work.
    Channels,
    /// How far a site's embedding model has come with its articles.
    Vectors,
    /// What a site's models have cost.
    Spending,
    /// The member's own devices.
    Alerts,
    /// Which members are available, on a site that assigns in turn.
    Availability,
    Jobs,
    Warnings,
}
