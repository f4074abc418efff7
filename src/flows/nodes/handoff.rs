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

pub const UNAVAILABLE: &str = "unavailable";

/// Passes the conversation to a person. The flow is silent until a member has joined and left, or resolved it. If
/// nobody is available and the `unavailable` port has an edge, the team is told and the run carries on there.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handoff {
    /// What the visitor reads: a Markdown template. Leave it empty to say nothing.
    #[serde(default = "default_text")]
    #[schemars(length(max = 10_000))]
    pub text: String,
    /// Why, for the team only: a template.
    #[serde(default = "default_reason")]
    #[schemars(length(max = 1_000))]
    pub reason: String,
}

pub fn default_text() -> String {
    "I have asked a member of our team to take over.".into()
}

fn default_reason() -> String {
    "The flow asked for a person.".into()
}

impl Handoff {
    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let text = context.render("text", &self.text, Place::Markdown)?;
        let reason = context.render("reason", &self.reason, Place::Plain)?;
        context.step.input = json!({ "text": text, "reason": reason });
        if context.node.ports.contains(&UNAVAILABLE)
            && let Some(team) = context.postpone_handoff(&reason).await?
        {
            context.output(Some("team"), json!(team));
            return Ok(Exit::Port(UNAVAILABLE.into()));
        }
        context.say(AuthorKind::Flow, &text, &[]).await?;
        Err(Stop::HandOff(reason))
    }
}
