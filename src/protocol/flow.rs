use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Call, CallId, ConversationId, MemberSummary, RunId, SiteKey, Timestamp};

/// A site's flow as it is being edited. It may be invalid.
#[derive(Debug, Serialize, ToSchema)]
pub struct FlowDraft {
    #[schema(value_type = HashMap<String, Value>)]
    pub flow: Value,
    /// Grows with every change. 0 until the first.
    pub revision: i64,
    #[serde(flatten)]
    pub findings: FlowFindings,
    /// The version that answers visitors.
    #[schema(required)]
    pub published_version: Option<i64>,
    /// Whether the draft is the same as that version.
    pub is_published: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FlowFindings {
    /// What would keep it from being published.
    pub problems: Vec<FlowProblem>,
    /// What can run, but probably not as its author meant.
    pub warnings: Vec<FlowProblem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct FlowProblem {
    /// The node's id. Null when the problem is with the flow as a whole.
    #[schema(required)]
    pub node: Option<String>,
    /// The setting at fault.
    #[schema(required)]
    pub field: Option<String>,
    pub message: String,
}

impl fmt::Display for FlowProblem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.node {
            Some(node) => write!(out, "Node `{node}`: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FlowVersion {
    pub version: i64,
    /// Null when it was published from the command line.
    #[schema(required)]
    pub published_by: Option<MemberSummary>,
    pub published_at: Timestamp,
}

/// Which of a site's flows a run takes. The API gives it as one number, which is below zero for a draft.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "i64")]
pub enum Edition {
    Published { version: i64 },
    Draft { revision: i64 },
}

impl Edition {
    pub fn new(number: i64, is_draft: bool) -> Self {
        if is_draft { Self::Draft { revision: number } } else { Self::Published { version: number } }
    }

    pub fn number(self) -> i64 {
        let (Self::Published { version: number } | Self::Draft { revision: number }) = self;
        number
    }

    pub fn is_draft(self) -> bool {
        matches!(self, Self::Draft { .. })
    }
}

impl From<Edition> for i64 {
    fn from(edition: Edition) -> Self {
        if edition.is_draft() { -edition.number() } else { edition.number() }
    }
}

impl From<i64> for Edition {
    fn from(number: i64) -> Self {
        Self::new(number.saturating_abs(), number < 0)
    }
}

/// One execution of a flow.
#[derive(Debug, Serialize, ToSchema)]
pub struct Run {
    pub id: RunId,
    pub site: SiteKey,
    pub conversation: ConversationId,
    /// Below zero in a test: the draft of that revision, which can be read like any version.
    #[schema(value_type = i64)]
    pub flow_version: Edition,
    /// Whether it ran the draft.
    pub is_test: bool,
    pub status: RunStatus,
    /// The start of the first message that it took from the visitor. Null if it took none, as a greeting does.
    #[schema(required)]
    pub question: Option<String>,
    /// Set if it left the visitor without an answer, which a `completed` run can. Never `bad_rating`.
    #[schema(required)]
    pub unanswered: Option<UnansweredCause>,
    /// Why it failed, in words for the operator.
    #[schema(required)]
    pub error: Option<String>,
    /// How many of its calls ended with any status but `ok`.
    pub failed_calls: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub created_at: Timestamp,
    #[schema(required)]
    pub ended_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    /// At an `ask` node, for the visitor's answer.
    Waiting,
    Completed,
    HandedOff,
    /// The visitor was told, and the conversation went to a person.
    Failed,
    /// A member joined, the conversation was resolved, the flow was unpublished, or a newer run took its place.
    Stopped,
    /// The server stopped after the run had begun to act.
    Interrupted,
}

/// What shows that a question was not answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnansweredCause {
    /// The AI agent searched the articles, and found none.
    EmptySearch,
    /// The AI agent said that it does not know.
    DidNotKnow,
    /// The flow or its AI agent asked for a person.
    Handoff,
    /// The visitor said that the AI agent's answer did not help.
    BadRating,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Trace {
    #[serde(flatten)]
    pub run: Run,
    /// The nodes that have ended, in order.
    pub steps: Vec<TraceStep>,
    /// The run's calls, oldest first.
    pub calls: Vec<Call>,
}

/// One visit to a node. `input` and `output` are `[masked]` where they would show a sensitive function's data.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TraceStep {
    /// Empty if the run could not begin.
    pub node: String,
    #[serde(rename = "type")]
    pub node_type: String,
    pub started_at: Timestamp,
    pub duration_ms: i64,
    /// The node's settings with their templates filled in.
    pub input: Value,
    pub output: Value,
    /// The named port by which the run left.
    #[schema(required)]
    pub port: Option<String>,
    /// Why the run failed here.
    #[schema(required)]
    pub error: Option<String>,
    /// The `seq` of each message that it wrote.
    pub messages: Vec<i64>,
    pub calls: Vec<CallId>,
    /// Those of its calls whose handler got `{}` in place of their arguments, since the function has no `parameters`.
    #[serde(default)]
    #[schema(required)]
    pub arguments_dropped: Vec<CallId>,
    /// The titles of the articles that its searches found.
    pub sources: Vec<String>,
    /// What shows that it left the visitor without an answer.
    #[serde(default)]
    #[schema(required)]
    pub unanswered: Vec<UnansweredCause>,
    pub model_requests: Vec<ModelRequest>,
}

impl TraceStep {
    pub fn begin(node: &str, node_type: &str) -> Self {
        Self {
            node: node.to_owned(),
            node_type: node_type.to_owned(),
            started_at: Timestamp::now(),
            duration_ms: 0,
            input: Value::Null,
            output: Value::Null,
            port: None,
            error: None,
            messages: Vec::new(),
            calls: Vec::new(),
            arguments_dropped: Vec::new(),
            sources: Vec::new(),
            unanswered: Vec::new(),
            model_requests: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ModelRequest {
    /// The model that was asked, as `PROVIDER:NAME`. Null in a run that an earlier release made.
    #[schema(required)]
    pub model: Option<String>,
    /// Null for the server's default.
    #[schema(required)]
    pub connection: Option<super::ModelId>,
    pub started_at: Timestamp,
    pub duration_ms: i64,
    /// The tools on offer, under the names that the model saw.
    pub offered: Vec<String>,
    /// The names that it called.
    pub called: Vec<String>,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// By the model's prices at that time. Null if it had none, or if the provider counted no tokens.
    #[schema(required)]
    pub cost: Option<f64>,
    #[schema(required)]
    pub error: Option<String>,
}
