//! The types of node. Each file holds one type's settings, whose comments are its help in the editor, and what it does.

mod ai_agent;
mod ask;
mod common;
mod condition;
mod extension;
mod handoff;
mod handoff_tool;
mod http_request;
mod http_tool;
mod knowledge;
mod send_message;
mod start;
mod triage;
mod widget_function;
mod widget_tools;

pub use common::{ERROR, Exit, OK};
pub use extension::Extension;
pub use knowledge::SEARCH_TOOL;
use schemars::JsonSchema;
use serde::Deserialize;
pub use start::{Trigger, WORDS_CHARS};

use super::{
    context::{Context, Stop},
    template::Source,
};

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Settings {
    Start(start::Start),
    SendMessage(send_message::SendMessage),
    Ask(ask::Ask),
    Condition(condition::Condition),
    HttpRequest(http_request::HttpRequest),
    WidgetFunction(widget_function::WidgetFunction),
    AiAgent(ai_agent::AiAgent),
    Handoff(handoff::Handoff),
    Triage(triage::Triage),
    WidgetTools(widget_tools::WidgetTools),
    HandoffTool(handoff_tool::HandoffTool),
    Knowledge(knowledge::Knowledge),
    HttpTool(http_tool::HttpTool),
}

impl Settings {
    pub fn as_extension(&self) -> Option<Extension<'_>> {
        match self {
            Self::WidgetTools(node) => Some(Extension::WidgetTools(node)),
            Self::HandoffTool(node) => Some(Extension::HandoffTool(node)),
            Self::Knowledge(node) => Some(Extension::Knowledge(node)),
            Self::HttpTool(node) => Some(Extension::HttpTool(node)),
            _ => None,
        }
    }

    pub fn is_extension(&self) -> bool {
        self.as_extension().is_some()
    }

    /// The ports that an edge may leave by. `None` is an edge without one.
    pub fn ports(&self) -> Vec<Option<&str>> {
        match self {
            Self::Start(_) | Self::SendMessage(_) | Self::AiAgent(_) | Self::Triage(_) => vec![None],
            Self::Ask(ask) => ask.buttons.iter().map(|button| Some(button.as_str())).chain([None]).collect(),
            Self::Condition(_) => vec![Some("true"), Some("false")],
            Self::HttpRequest(_) | Self::WidgetFunction(_) => vec![Some(OK), Some(ERROR)],
            Self::Handoff(_) => vec![Some(handoff::UNAVAILABLE)],
            Self::WidgetTools(_) | Self::HandoffTool(_) | Self::Knowledge(_) | Self::HttpTool(_) => Vec::new(),
        }
    }

    pub fn is_error_port(&self, port: Option<&str>) -> bool {
        matches!(self, Self::HttpRequest(_) | Self::WidgetFunction(_)) && port == Some(ERROR)
    }

    /// Whether a run that leaves it owes the visitor an answer.
    pub fn takes_a_message(&self) -> bool {
        matches!(self, Self::Ask(_) | Self::Start(start::Start { on: Trigger::Message, .. }))
    }

    /// Whether a run that leaves it has answered.
    pub fn answers(&self) -> bool {
        matches!(self, Self::SendMessage(_) | Self::AiAgent(_))
    }

    /// Every setting that can read variables. Masking relies on this list being complete.
    pub fn sources(&self) -> Vec<(&'static str, Source<'_>)> {
        match self {
            Self::Start(_) | Self::Triage(_) | Self::WidgetTools(_) | Self::HandoffTool(_) | Self::Knowledge(_) => {
                Vec::new()
            }
            Self::SendMessage(node) => vec![("text", Source::Text(&node.text))],
            Self::Ask(node) => vec![("text", Source::Text(&node.text))],
            Self::Condition(node) => vec![("if", Source::Expression(&node.expression))],
            Self::HttpRequest(node) => node.request().sources(),
            Self::HttpTool(node) => node.request().sources(),
            Self::WidgetFunction(node) => vec![("arguments", Source::Json(&node.arguments))],
            Self::AiAgent(node) => vec![("instructions", Source::Text(&node.instructions))],
            Self::Handoff(node) => {
                let text = node.text.as_deref().unwrap_or_default();
                vec![("text", Source::Text(text)), ("reason", Source::Text(&node.reason))]
            }
        }
    }

    /// Reports, by setting, what the schema cannot express.
    pub fn check(&self, problem: &mut impl FnMut(&str, String)) {
        match self {
            Self::Start(node) => node.check(problem),
            Self::Ask(node) => node.check(problem),
            Self::Triage(node) => node.check(problem),
            Self::HttpRequest(node) => node.request().check(problem),
            Self::HttpTool(node) => node.check(problem),
            _ => {}
        }
    }

    /// `resumed` is true for the node at which the run was waiting.
    pub async fn run(
        &self,
        context: &mut Context<'_>,
        extensions: Vec<Extension<'_>>,
        resumed: bool,
    ) -> Result<Exit, Stop> {
        match self {
            Self::Start(node) => Ok(node.run(context)),
            Self::SendMessage(node) => node.run(context).await,
            Self::Ask(node) if resumed => node.take_answer(context).await,
            Self::Ask(node) => node.run(context).await,
            Self::Condition(node) => node.run(context),
            Self::HttpRequest(node) => node.run(context).await,
            Self::WidgetFunction(node) => node.run(context).await,
            Self::AiAgent(node) => node.run(context, extensions).await,
            Self::Handoff(node) => node.run(context).await,
            Self::Triage(node) => node.run(context).await,
            Self::WidgetTools(_) | Self::HandoffTool(_) | Self::Knowledge(_) | Self::HttpTool(_) => {
                unreachable!("no edge of a valid flow leads to an extension")
            }
        }
    }
}
