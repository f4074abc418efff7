//! The types of node. Each file holds one type's settings, whose comments are its help in the editor, and what it does.

mod ai_agent;
mod ask;
mod condition;
mod handoff;
mod handoff_tool;
mod http_request;
mod knowledge;
mod send_message;
mod start;
mod widget_function;
mod widget_tools;

use schemars::JsonSchema;
use serde::Deserialize;
pub use start::Trigger;

use super::{
    context::{Context, Stop},
    template::Source,
};

const OK: &str = "ok";
const ERROR: &str = "error";
const VARIABLE_NAME: &str = "^[A-Za-z_][A-Za-z0-9_]{0,63}$";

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
    WidgetTools(widget_tools::WidgetTools),
    HandoffTool(handoff_tool::HandoffTool),
    Knowledge(knowledge::Knowledge),
}

/// How a run leaves a node.
pub enum Exit {
    /// By the edge that has no port.
    Next,
    Port(String),
    /// Not yet: the visitor's next message resumes the run here.
    Wait,
}

impl Settings {
    /// An extension is no step of a run. It gives an AI agent tools.
    pub fn is_extension(&self) -> bool {
        matches!(self, Self::WidgetTools(_) | Self::HandoffTool(_) | Self::Knowledge(_))
    }

    /// The ports that an edge may leave by. `None` is an edge without one.
    pub fn ports(&self) -> Vec<Option<&str>> {
        match self {
            Self::Start(_) | Self::SendMessage(_) | Self::AiAgent(_) => vec![None],
            Self::Ask(ask) => ask.buttons.iter().map(|button| Some(button.as_str())).chain([None]).collect(),
            Self::Condition(_) => vec![Some("true"), Some("false")],
            Self::HttpRequest(_) | Self::WidgetFunction(_) => vec![Some(OK), Some(ERROR)],
            Self::Handoff(_) => vec![Some(handoff::UNAVAILABLE)],
            Self::WidgetTools(_) | Self::HandoffTool(_) | Self::Knowledge(_) => Vec::new(),
        }
    }

    /// Every setting that can read variables. Masking relies on this list being complete.
    pub fn sources(&self) -> Vec<(&'static str, Source<'_>)> {
        match self {
            Self::Start(_) | Self::WidgetTools(_) | Self::HandoffTool(_) | Self::Knowledge(_) => Vec::new(),
            Self::SendMessage(node) => vec![("text", Source::Text(&node.text))],
            Self::Ask(node) => vec![("text", Source::Text(&node.text))],
            Self::Condition(node) => vec![("if", Source::Expression(&node.expression))],
            Self::HttpRequest(node) => node.sources(),
            Self::WidgetFunction(node) => vec![("arguments", Source::Json(&node.arguments))],
            Self::AiAgent(node) => vec![("instructions", Source::Text(&node.instructions))],
            Self::Handoff(node) => vec![("text", Source::Text(&node.text)), ("reason", Source::Text(&node.reason))],
        }
    }

    /// Reports, by setting, what the schema cannot express.
    pub fn check(&self, problem: &mut impl FnMut(&str, String)) {
        match self {
            Self::Start(node) => node.check(problem),
            Self::Ask(node) => node.check(problem),
            Self::HttpRequest(node) => node.check(problem),
            _ => {}
        }
    }

    /// `resumed` is true for the node at which the run was waiting.
    pub async fn run(&self, context: &mut Context<'_>, resumed: bool) -> Result<Exit, Stop> {
        match self {
            Self::Start(node) => Ok(node.run(context)),
            Self::SendMessage(node) => node.run(context).await,
            Self::Ask(node) if resumed => Ok(node.take_answer(context)),
            Self::Ask(node) => node.run(context).await,
            Self::Condition(node) => node.run(context),
            Self::HttpRequest(node) => node.run(context).await,
            Self::WidgetFunction(node) => node.run(context).await,
            Self::AiAgent(node) => node.run(context).await,
            Self::Handoff(node) => node.run(context).await,
            Self::WidgetTools(_) | Self::HandoffTool(_) | Self::Knowledge(_) => {
                unreachable!("no edge of a valid flow leads to an extension")
            }
        }
    }
}

fn default_timeout_s() -> u64 {
    30
}
