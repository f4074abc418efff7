//! The model loop: ask the model, run the tools that it calls, and ask again until it answers.
//!
//! It knows nothing of flows, pages or storage, which it reaches through a [`Host`]. Every call in a request is
//! followed by its result, and only model requests are ever retried, never a tool.

mod chat_calls;
mod failure;
mod history;
mod model;
mod names;
mod provider;
mod schema;
mod settings;
mod toolbox;

use std::time::{Duration, Instant};

use genai::chat::{ChatMessage, ChatRequest, ToolCall, ToolResponse};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use self::{
    failure::Failure,
    history::Turn,
    model::{Model, Tokens},
    names::ToolNames,
    provider::{ModelName, Provider},
    schema::simplify,
    settings::ModelSettings,
};
use self::{
    model::{Reply, Request},
    toolbox::Toolbox,
};

const RETRIES: u32 = 2;
const CALLS_PER_STEP: usize = 16;
const CUT_OFF: &str =
    "[Your reply was cut off at the output limit, so none of its calls ran. Try again, and write less.]";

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

/// One request to the model, as it ended.
pub struct Exchange<'a> {
    /// The tools' names, as the model saw them.
    pub offered: Vec<String>,
    pub duration: Duration,
    /// The names that it called, and what it cost.
    pub outcome: Result<(Vec<String>, Tokens), &'a Failure>,
}

/// The loop's surroundings. An `Err` from any method ends the loop at once.
pub trait Host: Send {
    type Stop: From<Failure> + Send;

    /// Called before each step.
    fn offer(&mut self) -> impl Future<Output = Result<Offer, Self::Stop>> + Send;
    /// Called before each request, retries included.
    fn admit(&mut self) -> impl Future<Output = Result<(), Self::Stop>> + Send;
    /// All of the text of this request so far. Empty text withdraws it.
    fn partial(&mut self, text: &str);
    fn record(&mut self, exchange: Exchange);
    /// Text for the visitor: the answer, or what the model wrote before its calls.
    fn say(&mut self, text: &str) -> impl Future<Output = Result<(), Self::Stop>> + Send;
    /// Returns what the model reads, whether the tool worked or not. The tool may be one that was never offered.
    fn call(&mut self, tool: ToolId, arguments: Value) -> impl Future<Output = Result<String, Self::Stop>> + Send;
}

pub struct Agent<'a> {
    pub model: &'a Model,
    pub max_steps: u32,
    pub max_output_tokens: u32,
    pub history_chars: usize,
    /// Abandons the request in flight.
    pub cancel: &'a CancellationToken,
}

impl Agent<'_> {
    /// Answers the last turn, which must be the visitor's. Returns the last thing that the model said.
    pub async fn answer<H: Host>(&self, turns: Vec<Turn>, host: &mut H) -> Result<String, H::Stop> {
        let provider = self.model.provider();
        let turns = history::trim(turns, self.history_chars);
        let mut toolbox = Toolbox::new(provider);
        let mut steps: Vec<ChatMessage> = Vec::new();
        let mut previous: Option<Offer> = None;
        let mut offer_changed = false;
        let mut said = String::new();

        for _ in 0..self.max_steps {
            let offer = host.offer().await?;
            offer_changed |= previous.is_some_and(|previous| previous != offer);
            let tools = toolbox.offer(&offer.tools);
            let mut messages = history::messages(&turns, toolbox.names(), provider);
            messages.extend(steps.iter().cloned());
            if tools.is_empty() && provider.refuses_calls_without_tools() {
                messages = history::without_calls(messages);
            }
            let mut chat = ChatRequest::new(messages).with_system(&offer.instructions);
            chat.tools = Some(tools).filter(|tools| !tools.is_empty());
            previous = Some(offer);

            let request = Request { chat, max_output_tokens: self.max_output_tokens, offer_changed };
            let mut reply = self.ask(&request, host).await?;
            if !reply.text.is_empty() {
                host.say(&reply.text).await?;
                said.clone_from(&reply.text);
            }
            if reply.calls.is_empty() {
                return if said.is_empty() { Err(Failure::empty_answer(reply.truncated).into()) } else { Ok(said) };
            }
            if reply.truncated {
                let written = if reply.text.is_empty() { "…" } else { &reply.text };
                steps.extend([ChatMessage::assistant(written), ChatMessage::user(CUT_OFF)]);
                continue;
            }

            let mut results = Vec::new();
            for (index, call) in reply.calls.iter_mut().enumerate() {
                let result = match runnable_arguments(call, index) {
                    Ok(arguments) => {
                        let (tool, arguments) = toolbox.resolve(&call.fn_name, arguments);
                        host.call(tool, arguments).await?
                    }
                    Err(reason) => format!("Error: {reason} The function did not run."),
                };
                call.fn_name = toolbox.names().replayable(&call.fn_name);
                results.push(ToolResponse::from_tool_call(call, result));
            }
            steps.extend([reply.into_message(), results.into()]);
        }
        Err(Failure::out_of_steps(self.max_steps).into())
    }

    async fn ask<H: Host>(&self, request: &Request, host: &mut H) -> Result<Reply, H::Stop> {
        let mut retries = 0;
        loop {
            host.admit().await?;
            let began = Instant::now();
            let streaming = self.model.stream(request, |text| host.partial(text));
            let outcome = self.cancel.run_until_cancelled(streaming).await.unwrap_or_else(|| Err(Failure::cancelled()));
            host.record(Exchange {
                offered: request.chat.tools.iter().flatten().map(|tool| tool.name.as_str().to_owned()).collect(),
                duration: began.elapsed(),
                outcome: outcome
                    .as_ref()
                    .map(|reply| (reply.calls.iter().map(|call| call.fn_name.clone()).collect(), reply.tokens)),
            });
            let failure = match outcome {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            host.partial("");
            let Some(pause) = failure.pause_before_retry(retries).filter(|_| retries < RETRIES) else {
                return Err(failure.into());
            };
            self.cancel.run_until_cancelled(tokio::time::sleep(pause)).await.ok_or_else(Failure::cancelled)?;
            retries += 1;
        }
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
