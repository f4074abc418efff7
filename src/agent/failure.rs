//! Why the model gave no answer, in words for the operator, and whether asking again could help.

use std::{error::Error, time::Duration};

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::ModelName;
use crate::protocol::limits::cut;

/// A visitor is waiting. Past this, a person is the faster way to an answer.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const OUT_OF_MONEY: [&str; 3] = ["insufficient_quota", "enforced_spend_limit_reached", "credit balance"];
const TOO_LONG: [&str; 4] = ["context_length", "context size", "context length", "prompt is too long"];

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    message: String,
    retry: Retry,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Failure {
    fn lasting(message: impl Into<String>) -> Self {
        Self { message: message.into(), retry: Retry::Never }
    }

    pub(super) fn passing(message: impl Into<String>) -> Self {
        Self { message: message.into(), retry: Retry::Soon }
    }

    pub(super) fn cancelled() -> Self {
        Self::lasting("The request was cancelled.")
    }

    pub(super) fn too_slow(limit: Duration) -> Self {
        Self::lasting(format!("The model had not finished its reply after {} seconds.", limit.as_secs()))
    }

    pub(super) fn out_of_steps(steps: u32) -> Self {
        Self::lasting(format!("The model was still calling tools after {steps} steps, the AI agent's `max_steps`."))
    }

    pub(super) fn empty_answer(truncated: bool) -> Self {
        Self::lasting(match truncated {
            true => "The model reached the AI agent's `max_output_tokens` before it wrote an answer. Raise it.",
            false => "The model's answer was empty.",
        })
    }

    pub(super) fn from_client(error: &genai::Error, model: &ModelName) -> Self {
        match error {
            genai::Error::HttpError { status, body, headers, .. } => {
                Self::from_status(status.as_u16(), headers, body, model)
            }
            genai::Error::WebStream { error, .. } => match error.downcast_ref::<genai::Error>() {
                Some(inner) => Self::from_client(inner, model),
                None => Self::passing(format!(
                    "The connection to the model's server failed: {}. Check --model-url, and that the server is up.",
                    root_cause(error.as_ref())
                )),
            },
            genai::Error::ChatResponse { body, .. } => Self::in_reply(&body.to_string()),
            genai::Error::StreamParse { serde_error, .. } => Self::in_reply(&serde_error.to_string()),
            other => Self::lasting(format!("The request to the model failed: {}", cut(&other.to_string(), 300))),
        }
    }

    fn in_reply(body: &str) -> Self {
        let retry = if mentions(body, &OUT_OF_MONEY) { Retry::Never } else { Retry::Soon };
        Self { message: format!("The provider broke off its reply. It said: {}", providers_words(body)), retry }
    }

    fn from_status(status: u16, headers: &HeaderMap, body: &str, model: &ModelName) -> Self {
        let wrong_key = || format!("The provider refused the API key. Check {}.", model.provider.key_advice());
        let (advice, passing) = match status {
            _ if mentions(body, &OUT_OF_MONEY) => ("The provider account is out of credit or quota.".into(), false),
            401 | 403 => (wrong_key(), false),
            400 if body.contains("API_KEY_INVALID") => (wrong_key(), false),
            _ if status == 404 || body.contains("model_not_found") => {
                (format!("The provider has no model named `{}`. Check --model and --model-url.", model.name), false)
            }
            _ if mentions(body, &TOO_LONG) => {
                ("The conversation is too long for the model. Lower the AI agent's `history_chars`.".into(), false)
            }
            429 => ("The provider is limiting requests.".into(), true),
            408 | 409 | 500.. => ("The provider failed.".into(), true),
            _ => ("The provider refused the request.".into(), false),
        };
        let retry = match headers.get("x-should-retry") {
            Some(verdict) if verdict == "false" => Retry::Never,
            _ if passing => requested_pause(headers, body).map_or(Retry::Soon, Retry::After),
            _ => Retry::Never,
        };
        Self { message: format!("{advice} It answered {status}: {}", providers_words(body)), retry }
    }

    /// Some servers quote the key that they refused.
    pub(super) fn without(self, key: &str) -> Self {
        Self { message: self.message.replace(key, "[key]"), ..self }
    }

    pub(super) fn pause_before_retry(&self, retries: u32) -> Option<Duration> {
        match self.retry {
            Retry::Never => None,
            Retry::Soon => Some((FIRST_PAUSE * (1 << retries)).mul_f64(rand::random_range(0.75..1.25))),
            Retry::After(pause) => Some(pause).filter(|pause| *pause <= LONGEST_PAUSE),
        }
    }
}

fn mentions(body: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| body.contains(phrase))
}

fn providers_words(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = ["/error/message", "/message", "/error"].iter().find_map(|path| json.pointer(path)?.as_str());
    cut(message.unwrap_or(body).trim(), 500)
}

/// `Retry-After`, or Gemini's `retryDelay`.
fn requested_pause(headers: &HeaderMap, body: &str) -> Option<Duration> {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let in_body = || json["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str());
    let seconds = headers.get("retry-after").and_then(|value| value.to_str().ok()).or_else(in_body)?;
    Duration::try_from_secs_f64(seconds.trim_end_matches('s').parse().ok()?).ok()
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a dyn Error {
    error.source().map_or(error, root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause(status: u16, retry_after: Option<&str>, body: &str) -> Option<Duration> {
        let headers = retry_after.iter().map(|value| (reqwest::header::RETRY_AFTER, value.parse().unwrap())).collect();
        Failure::from_status(status, &headers, body, &"openai:x".parse().unwrap()).pause_before_retry(0)
    }

    #[test]
    fn the_providers_pause_is_obeyed_unless_it_is_long() {
        assert_eq!(pause(429, Some("3"), ""), Some(Duration::from_secs(3)));
        assert_eq!(pause(429, None, r#"{"error":{"details":[{"retryDelay":"7s"}]}}"#), Some(Duration::from_secs(7)));
        assert_eq!(pause(429, Some("3600"), ""), None);
        assert!(pause(529, Some("-1"), "").is_some());
    }

    #[test]
    fn what_waiting_cannot_fix_is_not_retried() {
        assert_eq!(pause(429, None, r#"{"error":{"code":"insufficient_quota"}}"#), None);
        assert_eq!(pause(429, None, r#"{"error":{"type":"enforced_spend_limit_reached"}}"#), None);
        assert_eq!(pause(400, None, ""), None);
    }
}
