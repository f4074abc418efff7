//! Whether a Widget Function's arguments can fit its function's schema, as far as that shows before a run.

use serde_json::Value;

use super::{
    finding::{Finding, FindingCode},
    sketch::Sketch,
};
use crate::protocol::Manifest;

pub fn check(flow: Sketch, Manifest { name, parameters, .. }: &Manifest, arguments: &Value) -> Vec<Finding> {
    let given = || arguments.as_object().into_iter().flatten();
    let Some(schema) = parameters else {
        let message = format!("{name:?} declares no `parameters`, so its handler never gets these arguments.");
        let fix = "Add `parameters` to its declaration, or remove the arguments.";
        return Vec::from_iter(given().next().map(|_| Finding::new(FindingCode::WrongArgument, name, message, fix)));
    };
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let missing = required.filter(|key| arguments.get(key).is_none()).take(1).map(|key| {
        let message = format!("The flow calls {name:?} without {key:?}, which it requires, so the call is refused.");
        Finding::new(FindingCode::MissingArgument, name, message, format!("Add {key:?} to the node's arguments."))
    });
    let wrong = given().filter_map(|(key, value)| {
        let (fault, fix) = fault(flow, schema, key, value)?;
        Some(Finding::new(FindingCode::WrongArgument, name, format!("{name:?} {fault}, so the call is refused."), fix))
    });
    missing.chain(wrong).collect()
}

/// What is wrong with one argument, and the fix.
fn fault(flow: Sketch, schema: &Value, key: &str, value: &Value) -> Option<(String, &'static str)> {
    let Some(parameter) = schema["properties"].get(key) else {
        let is_closed = schema["additionalProperties"] == false && schema.get("patternProperties").is_none();
        return is_closed.then(|| (format!("has no parameter {key:?}"), "Check its spelling, or remove it."));
    };
    let wanted = Kind::allowed_by(&parameter["type"]);
    if let Some(given) = Kind::of(flow, value).filter(|kind| !wanted.is_empty() && !wanted.contains(kind)) {
        let fix = match (given, wanted[0]) {
            (Kind::Text, Kind::Number) if is_template(value) => {
                "Have the `ask` expect a number, and write its variable alone, as in `\"{{ n }}\"`."
            }
            (Kind::Text, Kind::Number) => "Write the number without quotes.",
            (Kind::Number, Kind::Text) if is_template(value) => "Make it text, as in `\"{{ n | string }}\"`.",
            _ => "Correct the argument, or the function's `parameters`.",
        };
        return Some((format!("wants {} for {key:?}, but gets {}", wanted[0].in_words(), given.in_words()), fix));
    }
    let choices = parameter["enum"].as_array()?;
    let is_unlisted = value.is_string() && !is_template(value) && !choices.contains(value);
    is_unlisted.then(|| (format!("does not take {value} for {key:?}"), "Write one of the values in its `enum`."))
}

fn is_template(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains("{{") || text.contains("{%"))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Number,
    Boolean,
    List,
    Object,
    Null,
}

impl Kind {
    /// `types` is a schema's `type`: one name, or a list.
    fn allowed_by(types: &Value) -> Vec<Self> {
        let names = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice);
        let named = |name: &Value| match name.as_str()? {
            "string" => Some(Self::Text),
            "integer" | "number" => Some(Self::Number),
            "boolean" => Some(Self::Boolean),
            "array" => Some(Self::List),
            "object" => Some(Self::Object),
            _ => Some(Self::Null),
        };
        names.iter().filter_map(named).collect()
    }

    /// What an argument is once its template is filled in. None if only a run can tell.
    fn of(flow: Sketch, argument: &Value) -> Option<Self> {
        Some(match argument {
            Value::String(text) => match text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")) {
                Some(expression) if !expression.contains("}}") => return Self::of_expression(flow, expression),
                _ => Self::Text,
            },
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Boolean,
            Value::Array(_) => Self::List,
            Value::Object(_) => Self::Object,
            Value::Null => Self::Null,
        })
    }

    /// Knows a variable alone, or one whose last filter settles the matter.
    fn of_expression(flow: Sketch, expression: &str) -> Option<Self> {
        let parts: Vec<_> = expression.split('|').map(str::trim).collect();
        if parts.iter().any(|part| !part.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter))) {
            return None;
        }
        match parts[..] {
            ["message"] => Some(Self::Text),
            [variable] => {
                let mut kinds = flow.savers_of(variable).map(Self::saved_by);
                let first = kinds.next()?;
                kinds.all(|kind| kind == first).then_some(first)?
            }
            [.., "int" | "float" | "length"] => Some(Self::Number),
            [.., "string" | "trim" | "lower" | "upper"] => Some(Self::Text),
            _ => None,
        }
    }

    fn saved_by(node: &Value) -> Option<Self> {
        match node["type"].as_str()? {
            "ask" if node["expect"] == "number" => Some(Self::Number),
            "ask" | "ai_agent" => Some(Self::Text),
            "http_request" => Some(Self::Object),
            _ => None,
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::List => "a list",
            Self::Object => "an object",
            Self::Null => "null",
        }
    }
}
