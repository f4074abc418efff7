//! The widget's socket, `/socket`: JSON text frames, of which the page's first is `hello`.
//!
//! Whatever the site's code produced (schemas, results, data) travels as JSON text inside a string. A value that is
//! too deep or too large then fails alone, and the frame around it still parses.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{
    Answer, Attachment, AttachmentId, Author, Call, CallErrorCode, CallId, CallStatus, CallerKind, ConversationId,
    EntryKind, Event, GrantEnd, GrantId, Inquiry, Outlook, PageId, Rating, RatingId, SiteKey, Timestamp, Vote, Words,
};

pub const PROTOCOL_VERSION: u32 = 1;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromPage {
    Hello(Box<Hello>),
    /// Replaces all of the page's functions.
    Declare(Declarations),
    /// The URL, title or language changed within the document.
    Location(Location),
    /// The page gained the focus, and becomes the active one.
    Focus,
    /// The chat is open: sent when it opens, and after `welcome` while it is. A flow that speaks first starts now.
    Open,
    /// Answered by `accepted`, or by a `problem` with this `client_id`. Resend it after a reconnect until then.
    Message {
        client_id: String,
        text: String,
        /// Files from `POST /widget/attachments`.
        #[serde(default)]
        attachments: Vec<AttachmentId>,
    },
    /// Asks for a `pass`.
    Pass,
    /// Where to mail unread replies, or null for nowhere. Answered by `outlook`, or by the problem `email_refused`.
    Email {
        address: Option<String>,
        language: String,
        origin: String,
    },
    /// Answers an entry's `rating`. Resend it until the entry shows it.
    Rate {
        rating: RatingId,
        vote: Vote,
    },
    /// `event:send`, answered like `message`. `data` is JSON text.
    Event {
        client_id: String,
        name: String,
        data: String,
    },
    /// `user:data`, as the JSON text of an object.
    UserData {
        data: String,
    },
    /// The visitor is typing. Send it at most every 2 seconds.
    Typing,
    /// The visitor has seen the thread up to this `seq`.
    Read {
        seq: i64,
    },
    /// The visitor's answer to `confirm`. Resend it if the same `confirm` comes again.
    Consent {
        call: CallId,
        allowed: bool,
    },
    /// Answers the `inquiry` of that round. Resend it if the same `inquiry` comes again.
    Answer {
        call: CallId,
        round: u8,
        answer: Answer,
    },
    /// This page's tab has the grant, or with `end` gives it up. Send it after each `welcome` until told that it is not live.
    Grant {
        id: GrantId,
        /// `stopped`, `signed_out` or `idle`.
        end: Option<GrantEnd>,
    },
    /// Resend it after a reconnect, and if the same `call` comes again, until `settled` names the call.
    Result {
        call: CallId,
        outcome: PageOutcome,
    },
    /// Answers `ping` with a fresh stamp.
    Pong {
        stamp: u32,
    },
    /// Another document has begun to load in this tab. Callers wait for it instead of using this page or another tab.
    Leaving,
    /// This page id is gone for good: its unanswered calls end as `page_closed`.
    Bye,
    /// `session:reset`: like `bye`, and the token stops working. The browser's other pages get `forgotten`.
    Reset,
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Hello {
    pub version: u32,
    pub site: SiteKey,
    /// From an earlier `welcome`. Without a token that the server knows, the visitor is new.
    pub token: Option<String>,
    /// The JWT of `user:token`.
    pub user_token: Option<String>,
    /// Any text that stands for the JWT's subject. Send it also once the JWT was refused and is left out: each claim
    /// has an anonymous thread of its own in this browser, which passes only to a user who brings the same claim.
    pub claim: Option<String>,
    /// This page was welcomed before with this user, so nobody is signing in. What the browser's other pages have
    /// written anonymously since then may be someone else's, and stays theirs.
    #[serde(default)]
    pub resumes: bool,
    /// The secret of a "Test on my page" link: this page talks to the site's draft flow, as a visitor of its own.
    pub test: Option<String>,
    /// Random, at most 64 characters, and kept in the page's memory only.
    pub page: PageId,
    pub location: Location,
    /// How long ago the page last had the focus: 0 if it has it now, null if it never did.
    pub focused_ms_ago: Option<u32>,
    /// A number under which the page has noted its own clocks, just now. Deadlines are offsets from a stamp.
    pub stamp: u32,
    /// From the latest `entries`.
    pub cursor: Option<Cursor>,
    pub declarations: Declarations,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Location {
    pub url: String,
    pub title: String,
    /// The tag of the language that the chat is shown in. A flow's default texts follow it.
    pub language: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Cursor {
    pub conversation: ConversationId,
    /// Counts only the changes that the visitor may see.
    pub revision: i64,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Declarations {
    /// Grows whenever a manifest is added, changed or removed. A `call` names the version it was checked against.
    pub version: u32,
    pub functions: Vec<Declaration>,
    /// What the page itself refused to declare, for the site's doctor. The server reads the first 32.
    #[serde(default)]
    pub dropped: Vec<Dropped>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Declaration {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// JSON text of what the page gave as `parameters`.
    pub parameters: Option<String>,
    pub callers: Vec<CallerKind>,
    #[serde(default)]
    pub read_only: bool,
    #[serde(default)]
    pub sensitive: bool,
    #[serde(default)]
    pub confirm: bool,
    #[serde(default)]
    pub ready_made: bool,
    #[serde(default)]
    pub grant: bool,
    /// Whether the handler looks as if it reads its first argument, for the site's doctor.
    #[serde(default)]
    pub takes_argument: bool,
}

/// A declaration that broke a rule or a limit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Dropped {
    pub name: String,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PageOutcome {
    /// `json` is the JSON text of the value.
    Returned {
        json: String,
    },
    Threw {
        message: String,
    },
    TooLarge {
        bytes: u64,
    },
    NotSerializable {
        message: String,
    },
    /// The handler did not run: the function is gone, or its manifest changed after the call's `version`.
    Withdrawn,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToPage {
    /// `token` is present when the page must store a new one. With no `conversation`, the page empties its thread, which
    /// any `entries` then begin anew.
    Welcome { token: Option<String>, conversation: Option<ConversationId> },
    /// The server closes the socket next. Without `retry_in_ms`, the same `hello` would fail again.
    Rejected { code: Rejection, message: String, retry_in_ms: Option<u64> },
    /// Entries that are new or changed since the last cursor, with none left out: the server fills gaps. A cursor
    /// in another conversation means that a new one has begun.
    Entries { cursor: Cursor, entries: Vec<VisitorEntry> },
    /// The visitor has seen the thread up to this `seq`, in some tab. Sent before the first `entries` too.
    Read { conversation: ConversationId, seq: i64 },
    /// Sent after `open`, and again whenever it changes.
    Outlook { outlook: Outlook },
    /// The bearer token for `/widget/attachments`. It lasts 2 minutes.
    Pass { pass: String },
    /// The `message` or `event` is stored.
    Accepted { client_id: String },
    /// Show it for 5 seconds, or until that author's next message.
    Typing { author: Author },
    /// A call of this flow or AI agent waits for a member's approval. Shown like `typing`, and repeated while it waits.
    AwaitingApproval { author: Author },
    /// All of the reply that the AI agent has written so far. Empty text withdraws it, as its next message does.
    Partial { author: Author, text: String },
    /// Ask the visitor. If they allow it, a `call` with the same id follows.
    Confirm(Invocation),
    /// Before a ready-made function runs. Reply with `answer`.
    Inquiry { call: Invocation, inquiry: Inquiry },
    /// Answers `grant`.
    Grant { id: GrantId, live: bool },
    /// The grant's holder is watching. If they have called `share_page` under it, open `/widget/view` with the ticket,
    /// unless that is open. Repeated every 2 seconds.
    View { grant: GrantId, ticket: String },
    /// Run the handler, unless this id was seen before or the deadline has passed.
    Call(Invocation),
    /// The call has its final status: abort its signal, close its prompt, and stop resending its result.
    Settled { call: CallId },
    /// The server dropped these declarations: warn in the browser console.
    Dropped { functions: Vec<Dropped> },
    /// A frame was refused, and the socket stays open. With `retry_in_ms`, send it again after that long.
    Problem { code: String, message: String, client_id: Option<String>, retry_in_ms: Option<u64> },
    /// Sent every 20 seconds. Answer with `pong`.
    Ping,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    BadHello,
    UnknownSite,
    OriginNotAllowed,
    RateLimited,
    Unavailable,
    UserTokenExpired,
    UserTokenInvalid,
    TestLinkExpired,
    /// The support team has blocked this visitor.
    Blocked,
    /// Another tab reset the session, or the visitor was erased: forget them here too.
    Forgotten,
    /// Another tab signed the visitor in, which replaced the token: read the stored one and connect again.
    TokenReplaced,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Invocation {
    pub id: CallId,
    pub name: String,
    #[schema(value_type = Value)]
    pub arguments: Arc<Value>,
    pub caller: CallerKind,
    pub caller_name: String,
    /// The caller's, if the function is ready-made and they have one. It may be another tab's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grant: Option<GrantId>,
    /// The version of the declarations that the arguments were checked against.
    pub version: u32,
    /// The deadline is `expires_in_ms` after the page took this stamp: its latest, or the one before.
    pub stamp: u32,
    pub expires_in_ms: u64,
}

/// One item in a thread, as the visitor sees it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct VisitorEntry {
    /// The visitor's own count, in which private entries leave no gap.
    pub seq: i64,
    pub kind: EntryKind,
    pub author: Author,
    /// Markdown when the author is `ai` or `flow`, and plain text otherwise.
    pub text: Option<String>,
    /// Answers to offer while this is the latest message. Pressing one sends its text as a message.
    pub buttons: Vec<String>,
    pub attachments: Vec<Attachment>,
    pub call: Option<VisitorCall>,
    pub event: Option<Event>,
    /// Ask the visitor whether they were helped. The entry comes again when it changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rating: Option<Rating>,
    /// Only on the visitor's own messages.
    pub client_id: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct VisitorCall {
    pub id: CallId,
    pub name: String,
    #[schema(value_type = Value)]
    pub arguments: Arc<Value>,
    /// For a ready-made function, what it touches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<Words>,
    pub status: CallStatus,
    /// It is pending because the visitor has yet to allow it, perhaps in another tab.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_consent: bool,
    /// Without the page's outline.
    #[schema(value_type = Value)]
    pub result: Arc<Value>,
    pub error_code: Option<CallErrorCode>,
    pub error_message: Option<String>,
}

impl From<&Call> for VisitorCall {
    fn from(call: &Call) -> Self {
        Self {
            id: call.id.clone(),
            name: call.name.clone(),
            arguments: call.arguments.clone(),
            words: call.words(),
            status: call.status,
            awaits_consent: call.status == CallStatus::Pending && call.confirm && call.consented_at.is_none(),
            result: call.result_without_outline(),
            error_code: call.error.as_ref().map(|error| error.code),
            error_message: call.error.as_ref().map(|error| error.message.clone()),
        }
    }
}
