use serde_json::Value;

use super::outcome::Failure;
use crate::{
    pages::Function,
    protocol::{FieldError, limits},
};

/// As a call with them would be checked.
pub async fn check(function: &Function, arguments: &Value) -> Result<(), Failure> {
    validate(function, arguments, oversize(arguments)).await
}

pub(super) async fn validate(function: &Function, arguments: &Value, oversize: Option<String>) -> Result<(), Failure> {
    let problem = oversize.or_else(|| (!arguments.is_object()).then(|| "They must be a JSON object.".into()));
    let fields = match (problem, &function.schema) {
        (Some(message), _) => vec![FieldError { path: String::new(), message }],
        (None, Some(schema)) => schema.check(arguments).await,
        (None, None) => Vec::new(),
    };
    if fields.is_empty() { Ok(()) } else { Err(Failure::invalid_arguments(fields)) }
}

/// Which limit they pass, if any. Such arguments are not stored either.
pub(super) fn oversize(arguments: &Value) -> Option<String> {
    let bytes = arguments.to_string().len();
    if bytes > limits::ARGUMENTS_BYTES {
        return Some(format!("They have {bytes} bytes of JSON, and the limit is {}.", limits::ARGUMENTS_BYTES));
    }
    limits::too_deep(arguments).then(|| format!("They are nested more than {} levels deep.", limits::JSON_LEVELS))
}
