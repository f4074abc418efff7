use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::common::Exit;
use crate::{
    flows::{
        context::{Context, Stop},
        template::Place,
    },
    protocol::AuthorKind,
};

/// Writes a message to the visitor, and goes on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendMessage {
    /// A Markdown template.
    #[schemars(length(min = 1, max = 10_000))]
    pub text: String,
}

impl SendMessage {
    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let text = context.render("text", &self.text, Place::Markdown)?;
        context.step.input = json!({ "text": text });
        context.say(AuthorKind::Flow, &text, &[]).await?;
        Ok(Exit::Next)
    }
}
