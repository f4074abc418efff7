//! A saved conversation, with what the flow must and must not do in it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{CallerKind, Channel, ConversationId, Manifest, ScenarioId, Timestamp};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Scenario {
    pub id: ScenarioId,
    pub name: String,
    /// The conversation that it is a copy of.
    #[schema(required)]
    pub conversation: Option<ConversationId>,
    pub messages: Vec<String>,
    pub functions: Vec<ScenarioFunction>,
    pub requests: Vec<ScenarioRequest>,
    pub visitor: ScenarioVisitor,
    pub team_away: bool,
    pub expect: Expectations,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScenarioContent {
    pub name: String,
    /// The conversation that it is a copy of, with which it is erased. A change of the scenario keeps the one that it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<ConversationId>,
    /// What the visitor writes. Each is sent when the flow has answered the one before.
    pub messages: Vec<String>,
    /// What the visitor's page declares and answers. One with the name of an `http_tool` answers for that tool.
    #[serde(default)]
    pub functions: Vec<ScenarioFunction>,
    /// The answers to the flow's HTTP requests. None is ever sent.
    #[serde(default)]
    pub requests: Vec<ScenarioRequest>,
    #[serde(default)]
    pub visitor: ScenarioVisitor,
    /// Whether a handoff finds nobody available. The real team and its hours play no part.
    #[serde(default)]
    pub team_away: bool,
    #[serde(default)]
    pub expect: Expectations,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScenarioFunction {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// An object schema. Without it, the function takes no arguments.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub parameters: Option<Value>,
    /// Without it, all.
    pub callers: Option<Vec<CallerKind>>,
    /// Its data is masked in the trace, and forgotten where a real run would forget it.
    #[serde(default)]
    pub sensitive: bool,
    /// It is one of Pagehand's own, such as `read_page`.
    #[serde(default)]
    pub ready_made: bool,
    /// A call takes the first of these that fits its arguments and has not been given yet, or else the last that fits.
    #[serde(default)]
    pub answers: Vec<ScenarioAnswer>,
    /// What it returns when none of `answers` fits.
    #[serde(default)]
    pub result: Value,
    /// What it throws instead.
    pub error: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScenarioAnswer {
    /// It fits a call that has these arguments, and perhaps more.
    #[schema(value_type = HashMap<String, Value>)]
    pub arguments: Map<String, Value>,
    pub result: Value,
    /// What the function throws instead.
    pub error: Option<String>,
    /// The visitor declines, so the function does not run.
    pub declined: bool,
}

/// A request takes the first of these that fits it and has not been given yet, or else the last that fits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScenarioRequest {
    /// Without it, any.
    pub method: Option<String>,
    /// It fits a request whose URL begins with this. A secret stands there as in a trace.
    pub url: String,
    /// Without it, 200.
    #[schema(minimum = 200, maximum = 599)]
    pub status: Option<u16>,
    pub body: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScenarioVisitor {
    /// Without it, `widget`. No other has a page.
    pub channel: Option<Channel>,
    /// A tag such as `de`: the language of the flow's default texts.
    pub language: Option<String>,
    /// Who the site has verified that they are. Without it, they are not signed in.
    pub user: Option<ScenarioUser>,
    /// What their page has said of them with `user:data`.
    #[schema(value_type = HashMap<String, Value>)]
    pub unverified: Map<String, Value>,
    /// Without it, the site's first origin.
    pub page_url: Option<String>,
    pub page_title: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScenarioUser {
    pub id: String,
    pub name: Option<String>,
    pub email: Option<String>,
    #[serde(default)]
    #[schema(value_type = HashMap<String, Value>)]
    pub data: Map<String, Value>,
}

/// All of them must hold over the whole conversation, and no run may fail. Text is compared without case or formatting.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expectations {
    /// Each needs a call of its own, in any order.
    pub calls: Vec<ExpectedCall>,
    /// Functions that the flow must not even try.
    pub never: Vec<String>,
    /// Each must be in one of the flow's messages.
    pub contains: Vec<String>,
    /// None may be in any of them.
    pub excludes: Vec<String>,
    /// The titles of articles that a search must find.
    pub articles: Vec<String>,
    /// Whether the flow must ask for a person, or must not. Without it, either will do.
    pub handoff: Option<bool>,
    /// Sentences about the conversation, which the site's model must judge to be true.
    pub judged: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectedCall {
    pub name: String,
    /// The call must have these, and may have more.
    #[serde(default)]
    #[schema(value_type = HashMap<String, Value>)]
    pub arguments: Map<String, Value>,
}

impl Scenario {
    pub fn new(id: ScenarioId, content: ScenarioContent, updated_at: Timestamp) -> Self {
        let ScenarioContent { name, conversation, messages, functions, requests, visitor, team_away, expect } = content;
        Self { id, name, conversation, messages, functions, requests, visitor, team_away, expect, updated_at }
    }

    pub fn content(self) -> ScenarioContent {
        let Self { name, conversation, messages, functions, requests, visitor, team_away, expect, .. } = self;
        ScenarioContent { name, conversation, messages, functions, requests, visitor, team_away, expect }
    }
}

impl ScenarioFunction {
    /// Nobody is asked in a scenario: unless an answer says otherwise, the visitor allows every call.
    pub fn manifest(&self) -> Manifest {
        let all = || vec![CallerKind::Member, CallerKind::Api, CallerKind::Ai, CallerKind::Flow];
        Manifest {
            name: self.name.clone(),
            description: self.description.clone(),
            parameters: self.parameters.clone(),
            callers: self.callers.clone().unwrap_or_else(all),
            read_only: false,
            sensitive: self.sensitive,
            confirm: false,
            ready_made: self.ready_made,
            grant: false,
        }
    }
}
