use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::common::Exit;
use crate::{
    flows::{
        context::{Context, Stop},
        template::Place,
        voice::Phrase,
    },
    protocol::{AuthorKind, UnansweredCause},
};

pub const UNAVAILABLE: &str = "unavailable";

/// Passes the conversation to a person. The flow is silent until a member has joined and left, or resolved it. If
/// nobody is available and the `unavailable` port has an edge, the team is told and the run carries on there.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handoff {
    /// What the visitor reads: a Markdown template. Without it, a sentence in their language. Empty says nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 10_000), with = "String")]
    pub text: Option<String>,
    /// Why, for the team only: a template.
    #[serde(default = "default_reason")]
    #[schemars(length(max = 1_000))]
    pub reason: String,
}

fn default_reason() -> String {
    "The flow asked for a person.".into()
}

impl Handoff {
    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let text = match &self.text {
            Some(text) => context.render("text", text, Place::Markdown)?,
            None => context.voice.phrase(Phrase::Handoff),
        };
        let reason = context.render("reason", &self.reason, Place::Plain)?;
        context.step.input = json!({ "text": text, "reason": reason });
        context.step.unanswered.push(UnansweredCause::Handoff);
        if context.node.ports.contains(&Some(UNAVAILABLE))
            && let Some(team) = context.postpone_handoff(&reason).await?
        {
            context.output(Some("team"), json!(team));
            return Ok(Exit::Port(UNAVAILABLE.into()));
        }
        context.say(AuthorKind::Flow, &text, &[]).await?;
        Err(Stop::HandOff(reason))
    }
}
