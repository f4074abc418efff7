use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::common::{Exit, VARIABLE_NAME};
use crate::{
    flows::{
        context::{Context, Stop},
        template::Place,
    },
    protocol::AuthorKind,
};

/// Asks a question, and waits for the visitor to type an answer or press a button.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// A Markdown template.
    #[schemars(length(min = 1, max = 10_000))]
    pub text: String,
    /// Answers to offer. Each is also a port. Any other answer leaves by the edge that has no port.
    #[serde(default)]
    #[schemars(length(max = 12), inner(length(min = 1, max = 80)))]
    pub buttons: Vec<String>,
    /// The variable that gets the answer.
    #[schemars(pattern(VARIABLE_NAME))]
    save_as: Option<String>,
}

/// Typing a button's text counts as pressing it.
fn comparable(answer: &str) -> String {
    answer.trim().to_lowercase()
}

impl Ask {
    pub fn check(&self, problem: &mut impl FnMut(&str, String)) {
        let mut seen = HashSet::from([String::new()]);
        for button in self.buttons.iter().filter(|button| !seen.insert(comparable(button))) {
            problem("buttons", format!("The button `{button}` is blank, or reads like another."));
        }
    }

    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let text = context.render("text", &self.text, Place::Markdown)?;
        context.step.input = json!({ "text": text, "buttons": self.buttons });
        if text.trim().is_empty() {
            return Err(Stop::Failed("`text` came out empty, so there is no question to ask.".into()));
        }
        context.say(AuthorKind::Flow, &text, &self.buttons).await?;
        Ok(Exit::Wait)
    }

    pub fn take_answer(&self, context: &mut Context) -> Exit {
        let typed = context.variables.values().get("message").and_then(|text| text.as_str()).unwrap_or_default();
        let button = self.buttons.iter().find(|button| comparable(button) == comparable(typed));
        let answer = button.map_or(typed.trim(), String::as_str).to_owned();
        context.output(self.save_as.as_deref(), answer.into());
        match button.filter(|button| context.node.ports.contains(&button.as_str())) {
            Some(button) => Exit::Port(button.clone()),
            None => Exit::Next,
        }
    }
}
