//! What is wrong with a flow, in words for its author.

use jsonschema::{Validator, error::ValidationErrorKind};
use serde_json::Value;

use crate::protocol::{FlowProblem, limits::cut};

#[derive(Default)]
pub(super) struct Problems(pub Vec<FlowProblem>);

impl Problems {
    pub fn add(&mut self, node: Option<&str>, field: Option<&str>, message: impl AsRef<str>) {
        let (node, field) = (node.map(str::to_owned), field.map(str::to_owned));
        self.0.push(FlowProblem { node, field, message: cut(message.as_ref(), 500) });
    }

    /// Returns whether `value` fits.
    pub fn check(&mut self, node: Option<&str>, validator: &Validator, value: &Value) -> bool {
        let before = self.0.len();
        for error in validator.iter_errors(value) {
            let path = error.instance_path().as_str().trim_start_matches('/');
            let mut add = |name: &str, fault: &str| {
                let path = format!("{path}/{name}");
                let path = path.trim_matches('/');
                let subject = if path.is_empty() { "The flow".into() } else { format!("`{path}`") };
                self.add(node, path.split('/').next().filter(|field| !field.is_empty()), format!("{subject} {fault}."));
            };
            match error.kind() {
                ValidationErrorKind::Required { property } => add(property.as_str().unwrap_or_default(), "is missing"),
                ValidationErrorKind::AdditionalProperties { unexpected } => {
                    unexpected.iter().for_each(|name| add(name, "is not a known field"));
                }
                ValidationErrorKind::MinLength { limit: 1 } => add("", "is empty"),
                ValidationErrorKind::Pattern { pattern } if pattern == r"\S" => add("", "is empty"),
                ValidationErrorKind::Pattern { .. } => {
                    add("", "must be a name of letters, digits and _, with no digit first, such as `order_number`");
                }
                _ => add("", &format!("is wrong: {}", error.masked_with("it"))),
            }
        }
        self.0.len() == before
    }
}
