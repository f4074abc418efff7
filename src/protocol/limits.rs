//! The limits that users meet. `docs/limits.md` lists them, and `web/widget/limits.ts` repeats those that a page checks.

use std::time::Duration;

use serde_json::Value;

pub const FUNCTIONS_PER_PAGE: usize = 32;
pub const MANIFESTS_BYTES: usize = 65_536;
pub const FUNCTION_NAME_CHARS: usize = 128;
pub const DESCRIPTION_CHARS: usize = 2_000;
pub const RESULT_BYTES: usize = 16_384;
pub const ERROR_MESSAGE_CHARS: usize = 1_000;
pub const ARGUMENTS_BYTES: usize = 65_536;
pub const MESSAGE_CHARS: usize = 10_000;
/// Of a rating.
pub const COMMENT_CHARS: usize = 2_000;
pub const SUBJECT_CHARS: usize = 300;
pub const FILES_PER_MESSAGE: usize = 5;
/// For `user:data` and the data of `event:send`.
pub const PAGE_DATA_BYTES: usize = 16_384;
pub const PENDING_CALLS_PER_PAGE: usize = 16;
pub const PAGES_PER_VISITOR: usize = 32;
/// Well above every legal frame, so that one which merely breaks a limit is answered instead of closing the socket.
pub const FRAME_BYTES: usize = 1 << 20;
pub const VIEW_PART_BYTES: usize = 65_536;
pub const VIEW_BATCH_BYTES: usize = 8 << 20;
pub const REQUEST_BYTES: usize = 1 << 20;
/// Of a visitor's message, in a list of runs or of unanswered questions.
pub const QUESTION_CHARS: usize = 500;
pub const QUERY_CHARS: usize = 200;
pub const LIST_ITEMS: usize = 200;
/// Parsers give up at 128, and a value must still parse inside whatever later holds it.
pub const JSON_LEVELS: usize = 100;

pub const DEFAULT_HANDLER_WAIT: Duration = Duration::from_secs(10);
pub const LONGEST_HANDLER_WAIT: Duration = Duration::from_secs(300);

/// From a request's `timeout_s`. What is no duration becomes zero, which the call path refuses.
pub fn handler_wait(seconds: Option<f64>) -> Duration {
    seconds.map_or(DEFAULT_HANDLER_WAIT, |seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default())
}

/// Cuts text to `chars` characters, ending in an ellipsis where something is lost.
pub fn cut(text: &str, chars: usize) -> String {
    match text.chars().nth(chars) {
        Some(_) => text.chars().take(chars - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Parses JSON that came from a page.
pub fn parse_json(text: &str) -> Result<Value, String> {
    let value = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
    if too_deep(&value) { Err(format!("it is nested more than {JSON_LEVELS} levels deep")) } else { Ok(value) }
}

pub fn too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels == 0 || items.iter().any(|item| exceeds(item, levels - 1)),
            Value::Object(object) => levels == 0 || object.values().any(|part| exceeds(part, levels - 1)),
            _ => false,
        }
    }
    exceeds(value, JSON_LEVELS)
}
