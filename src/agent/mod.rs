//! The model loop: ask the model, run the tools that it calls, and ask again until it answers.
//!
//! It knows nothing of flows, pages or storage, which it reaches through a [`Host`]. Every call in a request is
//! followed by its result, and only model requests are ever retried, never a tool: a fallback goes on from the results
//! that the failed model had.

mod asking;
mod history;
mod names;
mod outlines;
mod schema;
mod speaker;
mod toolbox;

use std::time::Instant;

use genai::chat::{ChatMessage, ChatRequest, ToolCall, ToolResponse};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use self::{
    asking::{Asker, Exchange, Watcher},
    history::{File, Turn},
    names::ToolNames,
    outlines::{Outline, ToolResult, as_page_data},
    schema::simplify,
    toolbox::Toolbox,
};
use self::{
    outlines::Outlines,
    speaker::{Remedy, Speaker},
};
use crate::models::{Failure, Lineup, Provider, chat::Request};

const CALLS_PER_STEP: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ToolId {
    /// One of the agent's own, offered under exactly this name.
    Builtin(&'static str),
    /// A page's function, by its declared name.
    Function(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    pub id: ToolId,
    pub description: String,
    /// Any JSON Schema for an object. `None` takes no arguments.
    pub parameters: Option<Value>,
}

/// What the model is given at one step.
#[derive(Debug, Clone, PartialEq)]
pub struct Offer {
    pub instructions: String,
    pub tools: Vec<Tool>,
}

/// The loop's surroundings. An `Err` from any method ends the loop at once.
pub trait Host: Watcher {
    /// Called before each step.
    fn offer(&mut self) -> impl Future<Output = Result<Offer, Self::Stop>> + Send;
    /// What the visitor's browser says of where they are, as of the last offer. It can be forged, so the model reads it on
    /// the visitor's side.
    fn situation(&self) -> Option<String>;
    /// Text for the visitor: the answer or a part of it, or what the model wrote before its calls.
    fn say(&mut self, text: &str, ends_answer: bool) -> impl Future<Output = Result<(), Self::Stop>> + Send;
    /// Returns what the model reads, whether the tool worked or not. The tool may be one that was never offered.
    fn call(&mut self, tool: ToolId, arguments: Value) -> impl Future<Output = Result<ToolResult, Self::Stop>> + Send;
}

pub struct Agent<'a> {
    pub lineup: &'a Lineup,
    pub max_steps: u32,
    /// In its place, once the model has been given an outline of the page.
    pub max_steps_on_page: u32,
    pub max_output_tokens: u32,
    pub history_chars: usize,
    /// Abandons the request in flight.
    pub cancel: &'a CancellationToken,
}

impl Agent<'_> {
    /// Answers the last turn, which must be the visitor's. `Ok` is a whole answer, said after the last call.
    pub async fn answer<H: Host>(&self, turns: Vec<Turn>, host: &mut H) -> Result<String, H::Stop> {
        let asker = Asker { lineup: self.lineup, cancel: self.cancel };
        let mut speaker = Speaker::new(self.lineup);
        let mut turns = history::trim(turns, self.history_chars);
        let mut outlines = history::outlines(&turns, self.history_chars);
        let mut toolbox = Toolbox::new(self.lineup.providers());
        let mut steps: Vec<ChatMessage> = Vec::new();
        let mut previous: Option<Offer> = None;
        let mut past_changed = false;
        let mut situation = None;
        let (mut taken, mut max_steps) = (0, self.max_steps);

        while taken < max_steps {
            taken += 1;
            let offer = host.offer().await?;
            let has_shrunk = outlines.leave_out_old(outlines::MOST_CHARS);
            past_changed |= previous.is_some_and(|previous| previous != offer || has_shrunk);
            if let Some(news) = host.situation().filter(|now| situation.as_ref() != Some(now)) {
                history::mention(&news, &mut turns, &mut steps);
                situation = Some(news);
            }
            let tools = toolbox.offer(&offer.tools);
            let mut reply = loop {
                let provider = speaker.model.provider();
                let mut messages = history::messages(&turns, toolbox.names(), provider, speaker.shows_pictures);
                messages.extend(steps.iter().cloned());
                outlines.add_to(&mut messages);
                if tools.is_empty() && provider.refuses_calls_without_tools() {
                    messages = history::without_calls(messages);
                }
                let mut chat = ChatRequest::new(messages).with_system(&offer.instructions);
                chat.tools = Some(tools.clone()).filter(|tools| !tools.is_empty());

                let (uncorrected, began) = (chat.messages.len(), Instant::now());
                let mut request = Request { chat, max_output_tokens: self.max_output_tokens, past_changed };
                match asker.ask(&speaker, &mut request, host).await? {
                    Ok(reply) => {
                        // The reply's reasoning is bound to all that the model saw.
                        steps.extend(request.chat.messages.drain(uncorrected..));
                        break reply;
                    }
                    Err(failure) => match speaker.mend(failure, request.has_pictures(), began.elapsed())? {
                        Remedy::WithoutPictures => past_changed = true,
                        Remedy::AnotherModel => history::hand_over(&mut steps, speaker.model.provider()),
                    },
                }
            };
            previous = Some(offer);
            let mut texts = reply.texts().into_iter().peekable();
            while let Some(text) = texts.next() {
                host.say(text, reply.calls.is_empty() && texts.peek().is_none()).await?;
            }
            if reply.calls.is_empty() {
                return Ok(reply.text);
            }

            let mut results = Vec::new();
            for (index, call) in reply.calls.iter_mut().enumerate() {
                let result = match runnable_arguments(call, index) {
                    Ok(arguments) => {
                        let (tool, arguments) = toolbox.resolve(&call.fn_name, arguments);
                        host.call(tool, arguments).await?
                    }
                    Err(reason) => format!("Error: {reason} The function did not run.").into(),
                };
                call.fn_name = toolbox.names().replayable(&call.fn_name);
                results.push(ToolResponse::from_tool_call(call, result.text));
                if result.outline.is_some() {
                    max_steps = self.max_steps_on_page;
                }
                outlines.push(result.outline);
            }
            steps.extend([reply.into_message(), results.into()]);
        }
        Err(Failure::out_of_steps(max_steps).into())
    }
}

fn runnable_arguments(call: &ToolCall, index: usize) -> Result<Value, &'static str> {
    match &call.fn_arguments {
        _ if index >= CALLS_PER_STEP => Err("too many calls in one step."),
        Value::Object(_) => Ok(call.fn_arguments.clone()),
        Value::Null => Ok(json!({})),
        Value::String(text) if text.trim().is_empty() => Ok(json!({})),
        _ => Err("the arguments are not a JSON object."),
    }
}
