use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Stop, handoff::default_text};
use crate::{
    agent::{Tool, ToolId},
    protocol::AuthorKind,
};

pub const ID: ToolId = ToolId::Builtin("handoff");

/// Lets an AI agent pass the conversation to a person.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HandoffTool {
    /// Tells the model when to use it.
    #[serde(default = "default_description")]
    #[schemars(length(min = 1, max = 2_000))]
    description: String,
    /// What the visitor reads, in Markdown. Leave it empty to say nothing.
    #[serde(default = "default_text")]
    #[schemars(length(max = 10_000))]
    text: String,
}

fn default_description() -> String {
    "Pass the conversation to a person on the support team. Use it when the visitor asks for one, or you cannot help."
        .into()
}

impl HandoffTool {
    pub fn tool(&self) -> Tool {
        let reason =
            json!({ "type": "string", "description": "What the visitor needs, in one sentence for the team." });
        let parameters = json!({ "type": "object", "properties": { "reason": reason }, "required": ["reason"] });
        Tool { id: ID, description: self.description.clone(), parameters: Some(parameters) }
    }

    pub async fn call(&self, context: &mut Context<'_>, arguments: &Value) -> Stop {
        let reason = arguments["reason"].as_str().unwrap_or("The AI agent asked for a person.");
        match context.say(AuthorKind::Flow, &self.text, &[]).await {
            Ok(()) => Stop::HandOff(reason.to_owned()),
            Err(stop) => stop,
        }
    }
}
