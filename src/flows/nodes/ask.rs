use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::common::{Exit, VARIABLE_NAME};
use crate::{
    flows::{
        context::{Context, Stop},
        numbers,
        template::Place,
        voice::Phrase,
    },
    protocol::AuthorKind,
};

/// A visitor who cannot answer this many times in a row needs a person.
const MOST_MISSES: u64 = 3;
/// These are kept among the run's variables, under names that no template can read. The question is kept as it was asked,
/// since what it was made from may have changed.
const QUESTION: &str = "open question";
const MISSES: &str = "misses in a row";

/// Asks a question, and waits for the visitor to type an answer or press a button.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// A Markdown template.
    #[schemars(length(min = 1, max = 10_000))]
    pub text: String,
    /// Answers to offer. Each is also a port. Any other answer leaves by the edge that has no port. If there is none, the
    /// question is asked again.
    #[serde(default)]
    #[schemars(length(max = 12), inner(length(min = 1, max = 80)))]
    pub buttons: Vec<String>,
    /// What the visitor must send, unless they press a button. Otherwise the question is asked again. `anything` also takes
    /// a file with no text.
    #[serde(default)]
    #[schemars(extend("default" = "text"))]
    expect: Expect,
    /// The variable that gets the answer.
    #[schemars(pattern(VARIABLE_NAME))]
    save_as: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Expect {
    #[default]
    Text,
    Number,
    Anything,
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
        context.variables.set(QUESTION, text.into(), false);
        Ok(Exit::Wait)
    }

    /// Whether it only offers buttons, and the message is none of them.
    pub fn is_menu_without(&self, message: &str) -> bool {
        let is_pressed = self.buttons.iter().any(|button| comparable(button) == comparable(message));
        !self.buttons.is_empty() && self.save_as.is_none() && !is_pressed
    }

    pub fn saves_text(&self) -> bool {
        self.expect != Expect::Number
    }

    pub async fn take_answer(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let misses = context.variables.values().get(MISSES).and_then(Value::as_u64).unwrap_or_default() + 1;
        match self.read_answer(context) {
            Ok((answer, exit)) => {
                context.variables.set(MISSES, 0.into(), false);
                context.output(self.save_as.as_deref(), answer);
                Ok(exit)
            }
            Err(_) if misses >= MOST_MISSES => Err(Stop::Failed(format!(
                "The visitor gave {MOST_MISSES} answers in a row that the question does not take."
            ))),
            Err(hint) => {
                context.variables.set(MISSES, misses.into(), false);
                context.say(AuthorKind::Flow, &context.voice.phrase(hint), &[]).await?;
                let question = context.variables.values().get(QUESTION).and_then(Value::as_str).map(str::to_owned);
                let question = question.map_or_else(|| context.render("text", &self.text, Place::Markdown), Ok)?;
                context.say(AuthorKind::Flow, &question, &self.buttons).await.map(|()| Exit::Wait)
            }
        }
    }

    /// The error is what to tell the visitor before asking again.
    fn read_answer(&self, context: &Context) -> Result<(Value, Exit), Phrase> {
        let typed = context.variables.values().get("message").and_then(Value::as_str).unwrap_or_default().trim();
        let as_number = |text| numbers::read(text).filter(|_| self.expect == Expect::Number);
        if let Some(button) = self.buttons.iter().find(|button| comparable(button) == comparable(typed)) {
            let has_edge = context.node.ports.contains(&Some(button));
            let answer = as_number(button).map_or_else(|| button.clone().into(), Value::Number);
            return Ok((answer, if has_edge { Exit::Port(button.clone()) } else { Exit::Next }));
        }
        let answer = match self.expect {
            _ if !self.buttons.is_empty() && !context.node.ports.contains(&None) => return Err(Phrase::ChooseAnAnswer),
            Expect::Number => as_number(typed).ok_or(Phrase::GiveANumber)?.into(),
            Expect::Text if typed.is_empty() => return Err(Phrase::TypeAnAnswer),
            Expect::Text | Expect::Anything => typed.into(),
        };
        Ok((answer, Exit::Next))
    }
}
