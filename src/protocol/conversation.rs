use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{
    Attachment, Call, CallerKind, ConversationId, EntryDelivery, Grant, GrantEnd, GrantId, IncomingMail, MemberId,
    MemberSummary, Priority, Rating, RatingAbout, RatingId, RunId, SiteKey, Timestamp, Via, Visitor, VisitorId,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Conversation {
    pub id: ConversationId,
    pub site: SiteKey,
    pub channel: Channel,
    /// Of the mail that began it.
    #[schema(required)]
    pub subject: Option<String>,
    pub status: ConversationStatus,
    #[schema(required)]
    pub snoozed_until: Option<Timestamp>,
    /// Who is to answer. The first member to join becomes it, unless there is one.
    #[schema(required)]
    pub assignee: Option<MemberSummary>,
    /// Their names, in alphabetical order. The visitor never sees these, nor the priority.
    pub tags: Vec<String>,
    pub priority: Priority,
    /// Whether the site's flow is answering, so that no member needs to.
    pub with_ai: bool,
    /// A test of the site's draft flow. No list includes it.
    pub is_test: bool,
    /// The visitor now sees another conversation. A reply here is refused, unless it is `merged`.
    pub superseded: bool,
    /// Signing in merged it into another. A reply here is sent to the one that the visitor sees.
    pub merged: bool,
    pub visitor: Visitor,
    /// Whether the visitor has a page connected that this conversation can reach.
    pub online: bool,
    /// In which the visitor has written.
    #[serde(skip)]
    pub browsers: Vec<VisitorId>,
    /// The members who have joined.
    pub members: Vec<MemberSummary>,
    /// Who may see and use the visitor's page now.
    pub grants: Vec<Grant>,
    /// The start of the latest message.
    #[schema(required)]
    pub preview: Option<Preview>,
    /// The start of the visitor's latest message, while they wait for an answer although someone wrote after it.
    #[schema(required)]
    pub question: Option<String>,
    /// In the results of a search: the newest message or note that matches. In the view `mentions`: the latest note that
    /// names me.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Found>,
    /// How many notes and messages of the visitor's I have not read. Zero once it is resolved.
    pub unread: i64,
    /// A note that I have not read names me. Left out otherwise.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mentioned: bool,
    /// Since when an answer is due: the visitor wrote last, a flow handed them to a person, or a snooze ended.
    #[schema(required)]
    pub waiting_since: Option<Timestamp>,
    /// Grows whenever an entry is added or changes.
    pub revision: i64,
    pub created_at: Timestamp,
    pub last_activity_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConversationStatus {
    Open,
    Snoozed,
    Resolved,
}

/// How a conversation reaches its visitor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Widget,
    /// Through `POST /sites/{key}/runs`.
    Api,
    Email,
    Telegram,
}

impl Channel {
    /// Whether replies have to be taken to the visitor, who does not come to read them.
    pub fn is_carried(self) -> bool {
        matches!(self, Self::Email | Self::Telegram)
    }
}

impl ConversationStatus {
    pub const ALL: [Self; 3] = [Self::Open, Self::Snoozed, Self::Resolved];
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Found {
    pub seq: i64,
    pub author: Author,
    /// The stretch of its text around the match.
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub author: Author,
    pub text: String,
    /// Its delivery has failed. Left out otherwise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undelivered: bool,
}

/// One item in a thread, as members see it.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Entry {
    /// Orders the thread, and never changes.
    pub seq: i64,
    /// The conversation's revision when this entry last changed.
    pub revision: i64,
    pub kind: EntryKind,
    pub author: Author,
    /// Who wrote it, if the author is `member` or `api`. Null too in an entry from release 0.1 whose author cannot be told.
    #[schema(required)]
    pub member: Option<MemberId>,
    /// Set if a visitor's message came by mail or through a mail's link. Nobody has checked who wrote it.
    #[schema(required)]
    pub via: Option<Via>,
    /// The text of a message or note. It is Markdown when the author is `ai` or `flow`, and plain text otherwise.
    #[schema(required)]
    pub text: Option<String>,
    /// The colleagues whom a note names with `@`. Left out if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<Mention>,
    /// Answers that the visitor may press instead of typing.
    pub buttons: Vec<String>,
    /// With these, a message's text may be empty.
    pub attachments: Vec<Attachment>,
    /// If it came by mail.
    #[schema(required)]
    pub mail: Option<Box<IncomingMail>>,
    #[schema(required)]
    pub call: Option<Call>,
    #[schema(required)]
    pub event: Option<Event>,
    /// The flow run that wrote it.
    #[schema(required)]
    pub run: Option<RunId>,
    /// The id that its sender chose, so that a retry makes one entry.
    #[schema(required)]
    pub client_id: Option<String>,
    /// Null unless it is a message, or has a `rating`, that goes to the visitor by mail or a chat app.
    #[schema(required)]
    pub delivery: Option<EntryDelivery>,
    /// On an AI agent's answer, or a resolving, after which the visitor was asked whether they were helped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<Rating>,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Mention {
    pub member: MemberId,
    /// As it stands in the note, with its `@`.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Message,
    Call,
    Note,
    Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Author {
    pub kind: AuthorKind,
    /// The display name. Null for the visitor and the system.
    #[schema(required)]
    pub name: Option<String>,
}

impl Author {
    pub const VISITOR: Self = Self { kind: AuthorKind::Visitor, name: None };
    pub const SYSTEM: Self = Self { kind: AuthorKind::System, name: None };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuthorKind {
    Visitor,
    Member,
    Api,
    Ai,
    Flow,
    System,
}

impl From<CallerKind> for AuthorKind {
    fn from(caller: CallerKind) -> Self {
        match caller {
            CallerKind::Member => Self::Member,
            CallerKind::Api => Self::Api,
            CallerKind::Ai => Self::Ai,
            CallerKind::Flow => Self::Flow,
        }
    }
}

/// Who asked for a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HandoffCause {
    /// An AI agent, with its handoff tool.
    Ai,
    /// A handoff node.
    Flow,
    /// The flow failed, or was cut short.
    Failure,
    /// The visitor, after saying that an answer had not helped.
    Visitor,
}

/// Something that the entry's author did, other than write or call.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The visitor opened the chat, and the site's flow speaks first. Members only.
    Started,
    Joined,
    Left,
    Resolved,
    /// A member reopened it without writing, or undid their resolving, or the visitor asked for a person. Members only.
    Reopened,
    /// `to` is the assignee's name, or null for nobody. Members only.
    Assigned {
        to: Option<String>,
    },
    /// Members only.
    Snoozed {
        until: Timestamp,
    },
    /// With the names that the tags had then. Members only.
    TagsChanged {
        added: Vec<String>,
        removed: Vec<String>,
    },
    /// Members only.
    PriorityChanged {
        priority: Priority,
    },
    /// A snooze ended. Members only.
    Woke,
    /// The flow passed the conversation to a person. Members only.
    HandedOff {
        reason: String,
    },
    /// The flow wanted a person when none was available, and carries on. Members only.
    HandoffPostponed {
        reason: String,
    },
    /// The visitor allowed the author to see and use their page.
    GrantStarted {
        grant: GrantId,
    },
    /// The author may do so no longer.
    GrantEnded {
        grant: GrantId,
        reason: GrantEnd,
    },
    /// The visitor said whether they were helped. A later one with the same `rating` replaces it. Members only.
    Rated {
        rating: RatingId,
        /// The `seq` of the answer, or of the resolving.
        entry: i64,
        about: RatingAbout,
        helped: bool,
        comment: Option<String>,
    },
    /// The page's `event:send`. Members only.
    Page {
        name: String,
        data: Value,
    },
}

impl Event {
    /// Such an event sorts the conversation for the team, and is no step in it.
    pub fn is_triage(&self) -> bool {
        matches!(self, Self::TagsChanged { .. } | Self::PriorityChanged { .. })
    }
}
