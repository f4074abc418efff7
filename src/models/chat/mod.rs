//! One streamed request to a chat model.

mod chat_calls;
mod chat_reasoning;
mod frames;
mod patience;
mod reply;
mod request;
mod thoughts;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::StreamExt;
use genai::{
    ModelIden, ServiceTarget,
    chat::{ChatStream, ChatStreamEvent, ContentPart, StreamEnd},
    resolver::{self, AuthData},
};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until, timeout};

use self::{frames::Frames, reply::Ending, request::Demands};
pub use self::{
    patience::Patience,
    reply::{Draft, Reply, Tokens},
    request::Request,
};
use super::{
    Failure, ModelName, Provider,
    connections::Prices,
    endpoint::{Endpoint, Origin},
};
use crate::protocol::ModelId;

const REST: Duration = Duration::from_mins(2);
const PARTIAL_INTERVAL: Duration = Duration::from_millis(50);
/// Far above any tokenizer's average. It stops a server that ignores the output limit.
const BYTES_PER_TOKEN: usize = 16;

pub struct Model {
    endpoint: Endpoint,
    timeout: Duration,
    pub takes_pictures: bool,
    prices: Option<Prices>,
    demands: Mutex<Demands>,
    /// Its last text began with reasoning that no tag announced, so the next is not shown until that is closed.
    begins_in_thought: AtomicBool,
    rests_until: Mutex<Instant>,
}

impl Model {
    pub(super) fn new(endpoint: Endpoint, timeout: Duration, takes_pictures: bool, prices: Option<Prices>) -> Self {
        Self {
            demands: Mutex::new(Demands::expected_of(&endpoint.name)),
            begins_in_thought: thoughts::likely_unopened(&endpoint.name.name).into(),
            rests_until: Mutex::new(Instant::now()),
            endpoint,
            timeout,
            takes_pictures,
            prices,
        }
    }

    pub fn name(&self) -> &ModelName {
        &self.endpoint.name
    }

    /// None for the server's default.
    pub fn connection(&self) -> Option<&ModelId> {
        if let Origin::Console(id) = &self.endpoint.origin { Some(id) } else { None }
    }

    pub fn provider(&self) -> Provider {
        self.name().provider
    }

    pub(super) fn has_prices(&self) -> bool {
        self.prices.is_some()
    }

    /// Unknown without prices, or if the provider did not count the tokens.
    pub fn cost(&self, tokens: Tokens) -> Option<f64> {
        let prices = self.prices.filter(|_| tokens.input > 0);
        prices.map(|prices| (prices.input * tokens.input as f64 + prices.output * tokens.output as f64) / 1e6)
    }

    pub fn patience(&self, has_fallback: bool) -> Patience {
        Patience::starting_now(if has_fallback { self.timeout / 2 } else { self.timeout })
    }

    /// Notes a failure that took this long. A quick one costs the next visitor nothing.
    pub fn rest_after(&self, waited: Duration) {
        if waited >= self.timeout / 4 {
            *self.rests_until.lock() = Instant::now() + REST;
        }
    }

    pub(super) fn is_resting(&self) -> bool {
        Instant::now() < *self.rests_until.lock()
    }

    pub(super) fn wake(&self) {
        *self.rests_until.lock() = Instant::now();
    }

    /// `on_text` gets all the answer so far, at once for the first words and then at a pace that sockets can take.
    pub async fn stream(
        &self,
        request: &Request,
        patience: Patience,
        on_text: impl FnMut(&str),
    ) -> Result<Draft, Failure> {
        let (demands, longest) = (*self.demands.lock(), patience.longest_reply());
        let draft = timeout(longest, self.send(request, demands, patience, on_text)).await;
        draft.unwrap_or_else(|_| Err(Failure::too_slow(longest))).map_err(|mut failure| {
            if let Some(learnt) = demands.after(&failure) {
                *self.demands.lock() = learnt;
                failure = failure.mended();
            }
            failure.without(self.endpoint.key())
        })
    }

    async fn send(
        &self,
        request: &Request,
        demands: Demands,
        patience: Patience,
        on_text: impl FnMut(&str),
    ) -> Result<Draft, Failure> {
        let frames = Arc::new(Mutex::new(Frames::default()));
        let tap = frames.clone();
        let options = request.options(self.provider(), demands);
        let options = options.with_raw_frame_fn(move |_, frame| tap.lock().read(frame.data));
        let client = genai::Client::builder().with_reqwest(self.endpoint.client().map_err(Failure::broken)?).build();
        let client = client.map_err(|error| Failure::broken(error.to_string()))?;
        let response = client.exec_chat_stream(self.target(), request.chat(demands), Some(&options)).await;
        let stream = response.map_err(|error| Failure::from_client(&error, &self.endpoint, false))?.stream;
        let most_bytes = request.max_output_tokens as usize * BYTES_PER_TOKEN;
        let mut draft = self.read(stream, &frames, most_bytes, patience, on_text).await?;
        // In this dialect, llama.cpp calls a reply completed even when it has cut it.
        if self.provider() == Provider::OpenAi && draft.tokens.output == i64::from(request.max_output_tokens) {
            draft.ending = draft.ending.max(Some(Ending::OutputLimit));
        }
        Ok(draft)
    }

    fn target(&self) -> ServiceTarget {
        ServiceTarget {
            endpoint: resolver::Endpoint::from_owned(self.endpoint.url.as_str()),
            auth: AuthData::from_single(self.endpoint.key().unwrap_or("none")),
            // The client drops all up to the first `::`, and a fine-tuned model's name has one of its own.
            model: ModelIden::new(self.provider().adapter(), format!("pagehand::{}", self.name().name)),
        }
    }

    async fn read(
        &self,
        mut stream: ChatStream,
        frames: &Mutex<Frames>,
        most_bytes: usize,
        patience: Patience,
        mut on_text: impl FnMut(&str),
    ) -> Result<Draft, Failure> {
        let sent_at = Instant::now();
        let last_heard = || frames.lock().progress.unwrap_or(sent_at);
        let (mut text, mut shown) = (String::new(), String::new());
        let (mut looked_at, mut next_partial) = (0, sent_at);
        while text.len() <= most_bytes {
            let heard = last_heard();
            let event = tokio::select! {
                biased;
                () = sleep_until(next_partial), if text.len() > looked_at => {
                    looked_at = text.len();
                    let answer = self.answer_so_far(&text);
                    if answer != shown {
                        on_text(answer);
                        answer.clone_into(&mut shown);
                        next_partial = Instant::now() + PARTIAL_INTERVAL;
                    }
                    continue;
                }
                event = stream.next() => event,
                () = sleep_until(patience.gives_up_at(heard, !shown.is_empty())) => match last_heard() {
                    later if later > heard => continue,
                    _ => return Err(Failure::silent(heard.elapsed(), heard > sent_at)),
                },
            };
            let mut frames = frames.lock();
            match event {
                Some(Ok(ChatStreamEvent::Start | ChatStreamEvent::Heartbeat)) => continue,
                Some(Ok(ChatStreamEvent::Chunk(chunk))) => text.push_str(&chunk.content),
                Some(Ok(ChatStreamEvent::End(end))) => return Ok(self.draft(&text, end, std::mem::take(&mut frames))),
                Some(Ok(_)) => {}
                // The client takes a blocked prompt for an error, and drops the reason.
                Some(Err(_)) if matches!(frames.ending, Some(Ending::Refused(_))) => {
                    return Ok(Draft { ending: frames.ending.take(), ..Draft::default() });
                }
                Some(Err(error)) => {
                    return Err(match &frames.error {
                        Some(error) => Failure::in_reply(error, &self.endpoint),
                        None => Failure::from_client(&error, &self.endpoint, frames.began),
                    });
                }
                None => return Ok(Draft::default()),
            }
            frames.progress = Some(Instant::now());
        }
        Ok(Draft { ending: Some(Ending::OutputLimit), ..Draft::default() })
    }

    fn answer_so_far<'a>(&self, text: &'a str) -> &'a str {
        let in_thought = self.begins_in_thought.load(Relaxed) && !text.contains("</think>");
        if in_thought { "" } else { thoughts::answer_in(text) }
    }

    fn draft(&self, text: &str, end: StreamEnd, frames: Frames) -> Draft {
        if !text.is_empty() && frames.ending == Some(Ending::Finished) {
            self.begins_in_thought.store(thoughts::after_unopened(text).is_some(), Relaxed);
        }
        let mut reply = Reply { text: thoughts::answer_in(text).trim_end().to_owned(), ..Reply::default() };
        if self.provider() == Provider::OpenAiCompatible {
            (reply.calls, reply.reasoning) = (frames.chat_calls.into_calls(), frames.chat_reasoning.into_parts());
        } else {
            for part in end.captured_content.into_iter().flatten() {
                match part {
                    ContentPart::Text(_) => {}
                    ContentPart::ToolCall(call) => reply.calls.push(call),
                    other => reply.reasoning.push(other),
                }
            }
        }
        let usage = end.captured_usage.unwrap_or_default();
        let count = |tokens: Option<i32>| tokens.unwrap_or(0).into();
        let tokens = Tokens { input: count(usage.prompt_tokens), output: count(usage.completion_tokens) };
        Draft { reply, ending: frames.ending, tokens }
    }
}
