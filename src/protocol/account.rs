use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{ConversationId, MemberId, ModelId, SiteKey, Timestamp, TokenId, VisitorId};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Site {
    pub key: SiteKey,
    pub name: String,
    /// Where the widget may run. The subdomain or the port may be `*`.
    pub origins: Vec<String>,
    pub appearance: Appearance,
    /// Only functions that an admin has pinned can be seen or called.
    pub pinned_only: bool,
    /// Whether the identity secret before the current one is still accepted.
    pub rotating_secret: bool,
    /// Its AI agent's model. Null for the server's default.
    #[schema(required)]
    pub model: Option<ModelId>,
    /// Takes over when that fails.
    #[schema(required)]
    pub fallback_model: Option<ModelId>,
    /// Finds its articles by meaning. Null for the server's default.
    #[schema(required)]
    pub embedding_model: Option<ModelId>,
}

/// How a site's widget looks. It is public.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Appearance {
    pub title: String,
    /// As `#rrggbb`.
    pub color: String,
    /// Shown above an empty thread. May be empty.
    pub greeting: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Admin,
    Member,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Member {
    pub id: MemberId,
    pub name: String,
    pub email: String,
    pub role: Role,
    /// The sites given to them. An admin has every site, whatever stands here.
    pub sites: Vec<SiteKey>,
    /// Until they have accepted their invitation, this and `has_sso` are both false.
    pub has_password: bool,
    /// They have connected an account for single sign-on.
    pub has_sso: bool,
    /// Whether they have a second factor.
    pub has_totp: bool,
    /// They have said that they cannot take chats.
    pub away: bool,
    /// Whether they are mailed when a chat stays unanswered.
    pub mail_unanswered: bool,
}

impl Member {
    pub fn has_site(&self, site: &SiteKey) -> bool {
        self.role == Role::Admin || self.sites.contains(site)
    }

    /// False while they are only invited.
    pub fn has_joined(&self) -> bool {
        self.has_password || self.has_sso
    }

    pub fn summary(&self) -> MemberSummary {
        MemberSummary { id: self.id.clone(), name: self.name.clone(), email: self.email.clone() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct MemberSummary {
    pub id: MemberId,
    pub name: String,
    pub email: String,
}

/// The first factor with which a session began.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SignInWay {
    Password,
    Link,
    Sso,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Token {
    pub id: TokenId,
    pub name: String,
    pub member: MemberSummary,
    pub scopes: Vec<Scope>,
    /// The token that made it, and with which it ends. Null if it was made in the console or on the command line.
    #[schema(required)]
    pub parent: Option<TokenId>,
    /// Null unless it is one conversation's token.
    #[schema(required)]
    pub conversation: Option<ConversationId>,
    /// Null if it works until it is revoked.
    #[schema(required)]
    pub expires_at: Option<Timestamp>,
    /// To the minute. Null if no use has been noted.
    #[schema(required)]
    pub last_used_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

/// A part of what a token's member may do. `all` is everything, settings and other tokens included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub enum Scope {
    #[serde(rename = "all")]
    All,
    #[serde(rename = "conversations:read")]
    ConversationsRead,
    #[serde(rename = "conversations:write")]
    ConversationsWrite,
    #[serde(rename = "functions:call")]
    FunctionsCall,
    #[serde(rename = "audit:read")]
    AuditRead,
    #[serde(rename = "flows:run")]
    FlowsRun,
    #[serde(rename = "mail:receive")]
    MailReceive,
    #[serde(rename = "metrics:read")]
    MetricsRead,
    #[serde(rename = "reports:read")]
    ReportsRead,
    #[serde(rename = "scenarios:run")]
    ScenariosRun,
}

impl std::str::FromStr for Scope {
    type Err = serde_json::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.into())
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Visitor {
    pub id: VisitorId,
    /// What to call them: their verified name or e-mail address, their contact's, or else a label made from the id.
    pub label: String,
    /// What the site's backend signed. Null for an anonymous visitor.
    #[schema(required)]
    pub user: Option<User>,
    /// Null unless they write by mail or a chat app.
    #[schema(required)]
    pub contact: Option<super::Contact>,
    /// What the page sent as `user:data`. The visitor can forge it.
    #[schema(value_type = HashMap<String, Value>)]
    pub unverified: Map<String, Value>,
    pub blocked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct User {
    /// The token's `sub`.
    pub id: String,
    #[schema(required)]
    pub name: Option<String>,
    #[schema(required)]
    pub email: Option<String>,
    #[schema(value_type = HashMap<String, Value>)]
    pub data: Map<String, Value>,
}
