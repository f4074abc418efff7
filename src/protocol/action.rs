//! What a call of a ready-made function does on the visitor's page, and which parts of such a call quote that page.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Call, CallErrorCode, CallStatus};

/// The only fields of a result that hold lines of the page's outline. A result has at most one of them.
pub const OUTLINE_FIELDS: [&str; 2] = ["outline", "changes"];
/// `note` and `problem` can quote a few of the page's words, and `next` means nothing without its outline.
const GOES_WITH_OUTLINE: [&str; 3] = ["note", "problem", "next"];
pub const LEFT_OUT: &str = "[left out, since it may quote the visitor's page]";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Action {
    pub verb: Verb,
    /// Of the element, or the path that is opened. None if it is not known, or the call is sensitive.
    pub name: Option<String>,
    /// The key that is pressed.
    pub key: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Read,
    Click,
    Press,
    Fill,
    Point,
    Open,
    Share,
}

/// A sentence that says what a call touched, for the widget to say in the visitor's language.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Words {
    /// Of one of the language's strings. The other fields fill its placeholders.
    pub key: String,
    pub name: String,
    pub pressed: String,
}

impl Call {
    /// In the past tense only if it happened.
    pub fn words(&self) -> Option<Words> {
        let Action { verb, name, key } = self.action.clone()?;
        let sentence = match (verb, &name, &key) {
            (Verb::Read, ..) => "read",
            (Verb::Share, ..) => "share",
            (Verb::Press, Some(_), Some(_)) => "pressIn",
            (Verb::Press, None, Some(_)) => "press",
            (Verb::Press, _, None) | (_, None, _) => return None,
            (Verb::Click, ..) => "click",
            (Verb::Fill, ..) => "fill",
            (Verb::Point, ..) => "point",
            (Verb::Open, ..) => "open",
        };
        let tense = if self.status == CallStatus::Ok { "did" } else { "do" };
        let (name, pressed) = (name.unwrap_or_default(), key.unwrap_or_default());
        Some(Words { key: format!("{tense}.{sentence}"), name, pressed })
    }

    /// The lines of the page's outline that its result has, if any.
    pub fn outline(&self) -> Option<&str> {
        self.action.as_ref()?;
        OUTLINE_FIELDS.iter().find_map(|field| self.result[field].as_str()).filter(|lines| !lines.is_empty())
    }

    /// Whether it read the page from its top, which puts all earlier outlines out of date.
    pub fn is_fresh_read(&self) -> bool {
        let is_partial = ["within", "after"].iter().any(|argument| !self.arguments[argument].is_null());
        self.action.as_ref().is_some_and(|action| action.verb == Verb::Read) && self.outline().is_some() && !is_partial
    }

    pub fn result_without_outline(&self) -> Arc<Value> {
        match (&self.action, &*self.result) {
            (Some(_), Value::Object(fields)) => {
                let kept = fields.iter().filter(|(field, _)| !OUTLINE_FIELDS.contains(&field.as_str()));
                Arc::new(kept.map(|(field, value)| (field.clone(), value.clone())).collect())
            }
            _ => self.result.clone(),
        }
    }

    /// The call as a webhook gets it, and as the log has it after seven days.
    pub fn without_page(&self) -> Self {
        let mut call = Self { result: self.result_without_outline(), ..self.clone() };
        if self.action.is_none() {
            return call;
        }
        if let Some(fields) = Arc::make_mut(&mut call.result).as_object_mut() {
            fields.retain(|field, _| !GOES_WITH_OUTLINE.contains(&field.as_str()));
        }
        if let Some(error) = call.error.as_mut().filter(|error| error.code == CallErrorCode::HandlerThrew) {
            error.message = LEFT_OUT.into();
        }
        call
    }
}
