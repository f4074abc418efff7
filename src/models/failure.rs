//! Why the model gave no answer, in words for the operator, and whether asking again could help.

use std::{error::Error, time::Duration};

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{ModelName, endpoint::Endpoint};
use crate::{
    outbound::{OutboundError, retry_after},
    protocol::limits::cut,
};

/// A visitor is waiting. Past this, a person is the faster way to an answer.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const OUT_OF_MONEY: [&str; 3] = ["insufficient_quota", "enforced_spend_limit_reached", "credit balance"];
const MODERATED: [&str; 4] = ["was flagged", "content_filter", "content_policy", "invalid_prompt"];
const NO_TOOLS: [&str; 3] = ["does not support tools", "support tool use", "--enable-auto-tool-choice"];
const TOO_LONG: [&str; 6] = [
    "context_length",
    "context size",
    "context length",
    "context window",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];
const OF_PICTURES: [&str; 3] = ["image", "multimodal", "vision"];
const REFUSED: &str = "The model or its provider's content filter refused to answer.";
const SHORTEN: &str = "The conversation is too long for the model. Lower the AI agent's `history_chars`.";

#[derive(Debug, Default, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    message: String,
    retry: Retry,
    fault: Fault,
    may_be_for_pictures: bool,
}

#[derive(Debug, Default)]
enum Fault {
    /// Another conversation may fare better.
    #[default]
    Request,
    /// It would meet every visitor. This says so without the provider's words, which can quote one.
    Model(String),
    /// No other model is to be asked either.
    Final,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Retry {
    #[default]
    Never,
    Soon,
    /// The next request will avoid the cause.
    Mended,
    After(Duration),
    /// The same request would get the same reply, so the model is told this.
    Corrected(&'static str),
}

impl Failure {
    fn new(message: impl Into<String>, retry: Retry) -> Self {
        Self { message: message.into(), retry, ..Self::default() }
    }

    fn lasting(message: impl Into<String>) -> Self {
        Self::new(message, Retry::Never)
    }

    pub(super) fn passing(message: impl Into<String>) -> Self {
        Self::new(message, Retry::Soon)
    }

    /// No request to this model can succeed for now.
    pub(super) fn broken(message: String) -> Self {
        Self { fault: Fault::Model(message.clone()), ..Self::lasting(message) }
    }

    pub fn cancelled() -> Self {
        Self { fault: Fault::Final, ..Self::lasting("The request was cancelled.") }
    }

    pub(super) fn silent(silence: Duration, had_begun: bool) -> Self {
        let what = if had_begun { "stalled in the middle of its reply" } else { "did not begin its reply" };
        let seconds = silence.as_secs_f32().round().max(1.0);
        let message =
            format!("The model {what}: nothing came for {seconds} s. If it is only slow, raise --model-timeout.");
        Self { retry: Retry::After(Duration::ZERO), ..Self::broken(message) }
    }

    pub(super) fn unreachable(error: &(dyn Error + 'static), model: &Endpoint) -> Self {
        let (cause, advice) = (root_cause(error), model.url_advice());
        if cause.is::<OutboundError>() {
            return Self::broken(cause.to_string());
        }
        let message =
            format!("The connection to the model's server failed: {cause}. Check {advice}, and that the server is up.");
        Self { retry: Retry::Soon, ..Self::broken(message) }
    }

    pub(super) fn too_slow(limit: Duration) -> Self {
        let seconds = limit.as_secs();
        Self::lasting(format!(
            "The model was still writing after {seconds} s. If it is only slow, raise --model-timeout."
        ))
    }

    pub fn out_of_steps(steps: u32) -> Self {
        Self::lasting(format!("The model was still calling tools after {steps} steps, the AI agent's `max_steps`."))
    }

    pub(super) fn empty_answer() -> Self {
        let note = "[Your reply was empty, so the visitor has no answer yet. Write it now.]";
        Self::new("The model's answer was empty.", Retry::Corrected(note))
    }

    pub(super) fn bad_call() -> Self {
        let note = "[Your call could not be read, so nothing ran. Try again.]";
        Self::new("The model wrote a call that could not be read.", Retry::Corrected(note))
    }

    pub(super) fn cut_off(in_calls: bool) -> Self {
        let note = "[Your reply was cut off at the output limit, so none of its calls ran. Try again, and write less.]";
        Self::new(
            "The model reached the AI agent's `max_output_tokens` before it had finished. Raise it.",
            if in_calls { Retry::Corrected(note) } else { Retry::Never },
        )
    }

    pub(super) fn too_long() -> Self {
        Self::lasting(SHORTEN)
    }

    pub(super) fn refused(reason: &str) -> Self {
        let message = format!("{REFUSED} The reason given was `{}`.", cut(reason, 100));
        Self { fault: Fault::Final, ..Self::lasting(message) }
    }

    pub(super) fn from_client(error: &genai::Error, model: &Endpoint, had_begun: bool) -> Self {
        match error {
            genai::Error::HttpError { status, body, headers, .. } => {
                Self::from_status(status.as_u16(), headers, body, model)
            }
            genai::Error::WebStream { error, .. } => {
                let cause = root_cause(error.as_ref());
                match error.downcast_ref::<genai::Error>() {
                    Some(inner) => Self::from_client(inner, model, had_begun),
                    None if had_begun => {
                        Self::passing(format!("The connection broke in the middle of the model's reply: {cause}."))
                    }
                    None => Self::unreachable(cause, model),
                }
            }
            genai::Error::ChatResponse { body, .. } => Self::in_reply(body, model),
            genai::Error::StreamParse { serde_error, .. } => {
                Self::passing(format!("The model's reply could not be read: {serde_error}."))
            }
            other => Self::lasting(format!("The request to the model failed: {}", cut(&other.to_string(), 300))),
        }
    }

    /// An error that comes after a 200 means what it would have meant in its place.
    pub(super) fn in_reply(body: &Value, model: &Endpoint) -> Self {
        let error = error_in(body);
        let status = match error["code"].as_u64().and_then(|code| code.try_into().ok()) {
            Some(status @ 400..600) => status,
            _ if error["code"] == "rate_limit_exceeded" || error["type"] == "rate_limit_error" => 429,
            _ => 500,
        };
        let body = body.to_string();
        diagnose(status, &body, model).followed_by(&format!("It broke off its reply with: {}", providers_words(&body)))
    }

    pub(super) fn from_status(status: u16, headers: &HeaderMap, body: &str, model: &Endpoint) -> Self {
        let failure = diagnose(status, body, model);
        let retry = match headers.get("x-should-retry") {
            Some(verdict) if verdict == "false" => Retry::Never,
            _ if failure.retry == Retry::Soon => requested_pause(headers, body).map_or(Retry::Soon, Retry::After),
            _ => Retry::Never,
        };
        Self { retry, ..failure.followed_by(&format!("It answered {status}: {}", providers_words(body))) }
    }

    fn followed_by(self, more: &str) -> Self {
        Self { message: format!("{} {more}", self.message), ..self }
    }

    /// Both failures, when the model that took over has failed too.
    pub fn and_then_in(self, model: &ModelName, later: &Self) -> Self {
        self.followed_by(&format!("Then {model} failed too: {later}"))
    }

    pub(super) fn mended(self) -> Self {
        Self::new(self.message, Retry::Mended)
    }

    pub(super) fn is_mended(&self) -> bool {
        self.retry == Retry::Mended
    }

    pub fn is_final(&self) -> bool {
        matches!(self.fault, Fault::Final)
    }

    /// Whether the same request might pass without its pictures.
    pub fn may_be_for_pictures(&self) -> bool {
        self.may_be_for_pictures
    }

    /// What is wrong with the model itself, if anything. It quotes no visitor.
    pub fn trouble(&self) -> Option<&str> {
        if let Fault::Model(trouble) = &self.fault { Some(trouble) } else { None }
    }

    /// Some servers quote the key that they refused. A key as short as `x` is also part of innocent words.
    pub(super) fn without(mut self, key: Option<&str>) -> Self {
        let Some(key) = key else { return self };
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        for (start, _) in self.message.clone().rmatch_indices(key) {
            let end = start + key.len();
            if key.len() >= 8 || !(self.message[..start].ends_with(in_word) || self.message[end..].starts_with(in_word))
            {
                self.message.replace_range(start..end, "[key]");
            }
        }
        self
    }

    pub fn correction(&self) -> Option<&'static str> {
        if let Retry::Corrected(note) = self.retry { Some(note) } else { None }
    }

    pub fn pause_before_retry(&self, retries: u32) -> Option<Duration> {
        match self.retry {
            Retry::Never => None,
            Retry::Mended | Retry::Corrected(_) => Some(Duration::ZERO),
            Retry::Soon => Some((FIRST_PAUSE * (1 << retries)).mul_f64(rand::random_range(0.75..1.25))),
            Retry::After(pause) => Some(pause).filter(|pause| *pause <= LONGEST_PAUSE),
        }
    }
}

/// Advice for the operator, and whether the trouble may pass.
fn diagnose(status: u16, body: &str, model: &Endpoint) -> Failure {
    let body_in_lower_case = body.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| body_in_lower_case.contains(phrase));
    let broken = |advice: &str| Failure::broken(advice.into());
    let key = model.key_advice();
    let failure = match status {
        // First, since such a body can quote the visitor.
        _ if mentions(&MODERATED) => return Failure { fault: Fault::Final, ..Failure::lasting(REFUSED) },
        _ if status == 402 || mentions(&OUT_OF_MONEY) => {
            return broken("The provider account is out of credit or quota.");
        }
        _ if status == 401 || mentions(&["api_key_invalid"]) => {
            return broken(&format!("The provider refused the API key. Check {key}."));
        }
        _ if mentions(&NO_TOOLS) => broken("The model, as it is served, cannot call tools."),
        _ if status == 404 || mentions(&["model_not_found"]) => {
            broken(&format!("The provider has no model named `{}`. Check {}.", model.name.name, model.name_advice()))
        }
        300..400 => broken(&format!("The server redirects, which is not followed. Check {}.", model.url_advice())),
        403 => broken(&format!("The provider denied access. Check that {key} may use this model from here.")),
        _ if mentions(&TOO_LONG) => Failure::lasting(SHORTEN),
        // What llama.cpp answers, with a 500, to a text that is too long to embed.
        _ if mentions(&["too large to process"]) => Failure::lasting("The provider refused the request."),
        429 => return Failure { retry: Retry::Soon, ..broken("The provider is limiting requests.") },
        408 | 409 | 500.. => Failure { retry: Retry::Soon, ..broken("The provider failed.") },
        _ => Failure::lasting("The provider refused the request."),
    };
    // Servers refuse pictures in many words, and some with a 404 or a 500.
    Failure { may_be_for_pictures: matches!(status, 400 | 413 | 415 | 422) || mentions(&OF_PICTURES), ..failure }
}

/// Google's compatible endpoint puts its error in a list.
fn error_in(body: &Value) -> &Value {
    let body = body.get(0).unwrap_or(body);
    body.get("error").unwrap_or(body)
}

fn providers_words(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let error = error_in(&json);
    // OpenRouter's own message is only "Provider returned error".
    let message =
        [&error["metadata"]["raw"], &error["message"], &json["message"], error].into_iter().find_map(Value::as_str);
    cut(message.unwrap_or(body).trim(), 500)
}

/// `Retry-After`, or Gemini's `retryDelay`.
fn requested_pause(headers: &HeaderMap, body: &str) -> Option<Duration> {
    retry_after(headers).or_else(|| {
        let json: Value = serde_json::from_str(body).ok()?;
        let delay = json["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
        Duration::try_from_secs_f64(delay.trim_end_matches('s').parse().ok()?).ok()
    })
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::endpoint::{Dialer, Origin};

    fn pause(status: u16, retry_after: Option<&str>, body: &str) -> Option<Duration> {
        let headers = retry_after.iter().map(|value| (reqwest::header::RETRY_AFTER, value.parse().unwrap())).collect();
        let model = Endpoint {
            name: "openai:x".parse().unwrap(),
            origin: Origin::Flags("model"),
            url: "http://127.0.0.1".parse().unwrap(),
            key: Ok(None),
            dialer: Dialer::new(None),
        };
        Failure::from_status(status, &headers, body, &model).pause_before_retry(0)
    }

    #[test]
    fn the_providers_pause_is_obeyed_unless_it_is_long() {
        assert_eq!(pause(429, Some("3"), ""), Some(Duration::from_secs(3)));
        assert_eq!(pause(429, None, r#"{"error":{"details":[{"retryDelay":"7s"}]}}"#), Some(Duration::from_secs(7)));
        assert_eq!(pause(429, Some("3600"), ""), None);
        assert!(pause(529, Some("-1"), "").is_some());
    }

    #[test]
    fn a_short_key_is_hidden_without_spoiling_other_words() {
        let hidden = |message, key| Failure::lasting(message).without(Some(key)).to_string();
        assert_eq!(hidden("max_tokens is too large for the key x.", "x"), "max_tokens is too large for the key [key].");
        assert_eq!(hidden("Bearer%20sk-12345678", "sk-12345678"), "Bearer%20[key]");
    }

    #[test]
    fn what_waiting_cannot_fix_is_not_retried() {
        assert_eq!(pause(429, None, r#"{"error":{"code":"insufficient_quota"}}"#), None);
        assert_eq!(pause(429, None, r#"{"error":{"type":"enforced_spend_limit_reached"}}"#), None);
        assert_eq!(pause(400, None, ""), None);
    }
}
