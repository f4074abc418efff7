//! One streamed request to the configured model.

use std::{sync::Arc, time::Duration};

use futures_util::StreamExt;
use genai::{
    ModelIden, ServiceTarget,
    chat::{
        ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, ReasoningEffort, StopReason, StreamEnd,
        ToolCall,
    },
    resolver::{AuthData, Endpoint},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{Instant, sleep_until, timeout};
use url::Url;

use super::{Failure, ModelName, Provider, chat_calls::ChatCalls};

const CONNECT_WAIT: Duration = Duration::from_secs(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const LONGEST_REPLY: Duration = Duration::from_secs(300);
const PARTIAL_INTERVAL: Duration = Duration::from_millis(50);
/// Far above any tokenizer's average. It stops a server that ignores the output limit.
const BYTES_PER_TOKEN: usize = 16;

pub struct Model {
    name: ModelName,
    key: Option<String>,
    target: ServiceTarget,
    client: genai::Client,
}

pub(super) struct Request {
    pub chat: ChatRequest,
    pub max_output_tokens: u32,
    /// The instructions or tools differ from those of an earlier step that `chat` replays.
    pub offer_changed: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Tokens {
    pub input: i64,
    pub output: i64,
}

#[derive(Default)]
pub(super) struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub truncated: bool,
    pub tokens: Tokens,
    /// Thinking and its signatures, which the provider wants back unchanged.
    reasoning: Vec<ContentPart>,
}

impl Model {
    /// Without `key`, reads the provider's usual variable. A server at `url` may need no key at all.
    pub fn new(name: ModelName, url: Option<&Url>, key: Option<String>) -> Result<Self, String> {
        let provider = name.provider;
        let base_url = provider.base_url(url)?;
        let from_environment = provider.key_variables().iter().filter_map(|variable| std::env::var(variable).ok());
        let key = key.into_iter().chain(from_environment).map(|key| key.trim().to_owned()).find(|key| !key.is_empty());
        if key.is_none() && url.is_none() {
            return Err(format!("the model {name} needs an API key. Set {}", provider.key_advice()));
        }
        // A redirect would carry the key to another host.
        let http = reqwest::Client::builder().connect_timeout(CONNECT_WAIT).redirect(reqwest::redirect::Policy::none());
        let http = http.build().map_err(|error| format!("cannot set up the model's HTTP client: {error:?}"))?;
        let client = genai::Client::builder().with_reqwest(http).build().map_err(|error| error.to_string())?;
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(base_url.as_str()),
            auth: AuthData::from_single(key.as_deref().unwrap_or("none")),
            model: ModelIden::new(provider.adapter(), name.name.clone()),
        };
        Ok(Self { name, key, target, client })
    }

    pub fn name(&self) -> &ModelName {
        &self.name
    }

    pub(super) fn provider(&self) -> Provider {
        self.name.provider
    }

    /// `on_text` gets all the text so far, at once for the first words and then at a pace that sockets can take.
    pub(super) async fn stream(&self, request: &Request, on_text: impl FnMut(&str)) -> Result<Reply, Failure> {
        let reply = timeout(LONGEST_REPLY, self.read_reply(request, on_text)).await;
        reply.unwrap_or_else(|_| Err(Failure::too_slow(LONGEST_REPLY))).map_err(|failure| match &self.key {
            Some(key) => failure.without(key),
            None => failure,
        })
    }

    async fn read_reply(&self, request: &Request, mut on_text: impl FnMut(&str)) -> Result<Reply, Failure> {
        let failed = |error| Failure::from_client(&error, &self.name);
        let mut options = self.options(request);
        let chat_calls = Arc::new(Mutex::new(ChatCalls::default()));
        if self.provider() == Provider::OpenAiCompatible {
            let chat_calls = chat_calls.clone();
            options = options.with_raw_frame_fn(move |_, frame| chat_calls.lock().read(frame.data));
        }
        let response = self.client.exec_chat_stream(self.target.clone(), request.chat.clone(), Some(&options)).await;
        let mut stream = response.map_err(failed)?.stream;

        let mut text = String::new();
        let (mut shown, mut next_partial) = (0, Instant::now());
        loop {
            let event = tokio::select! {
                biased;
                () = sleep_until(next_partial), if text.len() > shown => {
                    on_text(&text);
                    (shown, next_partial) = (text.len(), Instant::now() + PARTIAL_INTERVAL);
                    continue;
                }
                event = stream.next() => event.transpose().map_err(failed)?,
            };
            match event {
                Some(ChatStreamEvent::Chunk(chunk)) => text.push_str(&chunk.content),
                Some(ChatStreamEvent::End(end)) if self.is_complete(&end) => {
                    let mut reply = Reply::new(end);
                    if self.provider() == Provider::OpenAiCompatible {
                        reply.calls = chat_calls.lock().take();
                    }
                    return Ok(reply);
                }
                Some(ChatStreamEvent::End(_)) | None => {
                    return Err(Failure::passing("The model's reply ended early, or was not a stream of events."));
                }
                Some(_) => {}
            }
            if text.len() > request.max_output_tokens as usize * BYTES_PER_TOKEN {
                return Ok(Reply { text, truncated: true, ..Reply::default() });
            }
        }
    }

    /// For these two, the client reports an end even when the connection was merely closed.
    fn is_complete(&self, end: &StreamEnd) -> bool {
        end.captured_stop_reason.is_some() || !matches!(self.provider(), Provider::OpenAi | Provider::Gemini)
    }

    fn options(&self, request: &Request) -> ChatOptions {
        let options = ChatOptions::default()
            .with_max_tokens(request.max_output_tokens)
            .with_stream_header_timeout(LONGEST_SILENCE)
            .with_stream_read_timeout(LONGEST_SILENCE)
            .with_capture_usage(true)
            .with_capture_content(true)
            .with_capture_tool_calls(true);
        // These dialects never send a budget. Naming one keeps the client from taking the end of a name such as
        // `qwen3-max` for a reasoning effort.
        let name_as_given = ReasoningEffort::Budget(0);
        match self.provider() {
            Provider::OpenAiCompatible => {
                options.with_reasoning_effort(name_as_given).with_capture_reasoning_content(true)
            }
            // Models that do not reason refuse a request for their reasoning.
            Provider::OpenAi if self.name.name.starts_with("gpt-4") => options,
            // The client would also ask for summaries, which nobody reads and not every account may have.
            Provider::OpenAi => options
                .with_reasoning_effort(name_as_given)
                .with_capture_reasoning_content(true)
                .with_extra_body(json!({ "reasoning": {} })),
            // Claude's thinking is bound to the instructions and tools before it, and refused once a page has changed
            // them, unless Anthropic may drop it. We never ask for thinking, so a model that thought is adaptive.
            Provider::Anthropic if request.offer_changed && request.replays_reasoning() => options
                .with_capture_reasoning_content(true)
                .with_extra_headers([("anthropic-beta", "thinking-binding-controls-2026-08-01")])
                .with_extra_body(json!({
                    "thinking": { "type": "adaptive", "block_binding": { "prefix_mismatch_behavior": "drop_block" } }
                })),
            Provider::Anthropic => options.with_capture_reasoning_content(true),
            Provider::Gemini => options,
        }
    }
}

impl Request {
    fn replays_reasoning(&self) -> bool {
        let mut parts = self.chat.messages.iter().flat_map(|message| message.content.iter());
        parts.any(|part| part.is_thought_signature() || part.is_custom())
    }
}

impl Reply {
    fn new(end: StreamEnd) -> Self {
        let usage = end.captured_usage.unwrap_or_default();
        let count = |tokens: Option<i32>| tokens.unwrap_or(0).into();
        let mut reply = Self {
            truncated: matches!(end.captured_stop_reason, Some(StopReason::MaxTokens(_))),
            tokens: Tokens { input: count(usage.prompt_tokens), output: count(usage.completion_tokens) },
            ..Self::default()
        };
        for part in end.captured_content.into_iter().flatten() {
            match part {
                ContentPart::Text(text) => reply.text = text.trim().to_owned(),
                ContentPart::ToolCall(call) => reply.calls.push(call),
                other => reply.reasoning.push(other),
            }
        }
        if reply.reasoning.is_empty() {
            reply.reasoning.extend(end.captured_reasoning_content.map(ContentPart::ReasoningContent));
        }
        reply
    }

    /// The reply as later requests replay it. Arguments that are not an object would make each of them fail.
    pub fn into_message(self) -> ChatMessage {
        let text = Some(self.text).filter(|text| !text.is_empty()).map(ContentPart::Text);
        let calls = self.calls.into_iter().map(|call| {
            let fn_arguments = if call.fn_arguments.is_object() { call.fn_arguments } else { json!({}) };
            ContentPart::ToolCall(ToolCall { fn_arguments, ..call })
        });
        ChatMessage::assistant(self.reasoning.into_iter().chain(text).chain(calls).collect::<Vec<_>>())
    }
}
