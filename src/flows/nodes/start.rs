use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::common::Exit;
use crate::{flows::context::Context, search::phrases::Folded};

pub const WORDS_CHARS: usize = 500;

/// Begins a run. A flow may have one for each trigger, and more that take the messages with certain words.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// What begins the run: the chat being opened for the first time, a visitor's message, or the page's `event:send`.
    pub on: Trigger,
    /// For `page_event`: the event's name. Without one, every event that no other start names.
    #[schemars(length(min = 1))]
    pub event: Option<String>,
    /// For `message`: words or phrases, with commas between. It then takes only the messages that have one of them, and
    /// takes those before a start that has no words does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = WORDS_CHARS), pattern(r"[^\s,]"), with = "String")]
    pub words: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    ConversationStarted,
    Message,
    PageEvent,
}

impl Start {
    pub fn check(&self, problem: &mut impl FnMut(&str, String)) {
        if self.event.is_some() && self.on != Trigger::PageEvent {
            problem("event", "`event` applies only when `on` is `page_event`.".into());
        }
        if self.words.is_some() && self.on != Trigger::Message {
            problem("words", "`words` applies only when `on` is `message`.".into());
        }
    }

    /// The beginning of a word is enough, so `receipt` is in "receipts".
    pub fn has_word_in(&self, message: &Folded) -> bool {
        let mut words = self.words.iter().flat_map(|words| words.split([',', '，', '、', '،']));
        words.any(|word| message.find_beginning(&Folded::new(word.trim())).next().is_some())
    }

    pub fn run(&self, context: &mut Context) -> Exit {
        let values = context.variables.values();
        context.step.output = json!({ "message": values.get("message"), "event": values.get("event") });
        Exit::Next
    }
}
