use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    agent::{Tool, ToolId},
    flows::{
        context::{Context, Stop},
        voice::Phrase,
    },
    protocol::{AuthorKind, UnansweredCause},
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
    /// What the visitor reads, in Markdown. Without it, a sentence in their language. Empty says nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 10_000), with = "String")]
    text: Option<String>,
    /// When nobody is available, tell the team, and let the AI agent carry on instead of falling silent.
    #[serde(default)]
    carry_on_when_unavailable: bool,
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

    /// Returns only if the AI agent is to carry on.
    pub async fn call(&self, context: &mut Context<'_>, arguments: &Value) -> Result<String, Stop> {
        let reason = arguments["reason"].as_str().unwrap_or("The AI agent asked for a person.");
        context.step.unanswered = vec![UnansweredCause::Handoff];
        if self.carry_on_when_unavailable
            && let Some(team) = context.postpone_handoff(reason).await?
        {
            let back = team.back_at.map(|time| format!(" They are back at {time}.")).unwrap_or_default();
            return Ok(format!(
                "Nobody on the team is available now.{back} They have been told, and will answer here. Tell the \
                 visitor so, and help as far as you can."
            ));
        }
        let text = self.text.clone().unwrap_or_else(|| context.voice.phrase(Phrase::Handoff));
        context.say(AuthorKind::Flow, &text, &[]).await?;
        Err(Stop::HandOff(reason.to_owned()))
    }
}
