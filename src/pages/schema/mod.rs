//! A function's `parameters`, which the visitor can forge.
//!
//! A schema is measured when it is declared and compiled only when it is first called. Before each check its cost for
//! those very arguments is estimated, and one that could be slow is moved off the async threads or refused.

mod lax_patterns;
mod outline;
mod pattern;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use jsonschema::{Draft, PatternOptions, ValidationError, Validator, error::ValidationErrorKind};
use outline::Outline;
use quick_cache::{Weighter, sync::Cache};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use crate::protocol::{FieldError, limits};

/// About 0.1 ms, 10 ms and 0.4 s at the very most.
const INLINE_TICKS: u64 = 5_000;
const EXPLAINED_TICKS: u64 = 500_000;
const MOST_TICKS: u64 = 20_000_000;
const MOST_FIELD_ERRORS: usize = 20;
const CACHE_BYTES: u64 = 256 << 20;

static COMPILED: LazyLock<Cache<[u8; 32], Arc<Compiled>, ByBytes>> =
    LazyLock::new(|| Cache::with_weighter(100, CACHE_BYTES, ByBytes));

struct Compiled {
    outline: Outline,
    validator: Result<Validator, String>,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<[u8; 32], Arc<Compiled>> for ByBytes {
    fn weight(&self, _: &[u8; 32], compiled: &Arc<Compiled>) -> u64 {
        compiled.outline.compiled_bytes()
    }
}

/// Kept as text. Parsed, it can take a hundred times the memory, and every page may have its own.
pub struct Schema {
    source: Box<str>,
    hash: [u8; 32],
}

impl Schema {
    /// None for anything but an object schema, which all means "no arguments". The error names the broken limit.
    pub fn new(mut source: Value) -> Result<Option<Self>, String> {
        let describes_object = match source.get("type") {
            Some(Value::Array(kinds)) => kinds.iter().any(|kind| kind == "object"),
            Some(kind) => kind == "object",
            None => source.get("properties").is_some() || root_ref_is_object(&source),
        };
        let (true, Some(keywords)) = (describes_object, source.as_object_mut()) else { return Ok(None) };
        if keywords.get("$schema").is_some_and(|uri| earlier_draft(uri).is_none()) {
            keywords.shift_remove("$schema");
        }
        lax_patterns::respell(&mut source);
        Outline::survey(&source)?;
        jsonschema::meta::validate(&source).map_err(|error| {
            let place = limits::cut(error.instance_path().as_str(), 200);
            format!("it is not a valid JSON Schema at \"{place}\": {}", describe(&error))
        })?;
        let source: Box<str> = source.to_string().into();
        Ok(Some(Self { hash: Sha256::digest(&*source).into(), source }))
    }

    pub fn source(&self) -> Value {
        serde_json::from_str(&self.source).expect("it was written from a value of bounded depth")
    }

    /// Empty when the arguments are valid.
    pub async fn check(self: &Arc<Self>, arguments: &Value) -> Vec<FieldError> {
        if let Some(compiled) = COMPILED.get(&self.hash)
            && compiled.outline.ticks_to_check(arguments, INLINE_TICKS).is_some()
        {
            return compiled.check(arguments, true);
        }
        let (schema, arguments) = (self.clone(), arguments.clone());
        let checked = off_async_threads(move || schema.check_now(&arguments)).await;
        checked.unwrap_or_else(|| whole("The arguments could not be checked against this schema."))
    }

    fn check_now(&self, arguments: &Value) -> Vec<FieldError> {
        let compile = || Ok::<_, std::convert::Infallible>(Arc::new(self.compile()));
        let Ok(compiled) = COMPILED.get_or_insert_with(&self.hash, compile);
        match compiled.outline.ticks_to_check(arguments, MOST_TICKS) {
            Some(ticks) => compiled.check(arguments, ticks <= EXPLAINED_TICKS),
            None => whole("Checking these arguments against this schema would take too long."),
        }
    }

    fn compile(&self) -> Compiled {
        let source = self.source();
        let outline = Outline::survey(&source).expect("it passed when it was declared");
        let patterns = PatternOptions::fancy_regex().backtrack_limit(pattern::BACKTRACK_LIMIT).dfa_size_limit(64 << 10);
        let validator = jsonschema::options()
            .with_draft(earlier_draft(&source["$schema"]).unwrap_or(Draft::Draft202012))
            .with_pattern_options(patterns)
            // As 2020-12 has it, in every draft: `format` chooses an input, and rejects nothing.
            .should_validate_formats(false)
            .offline()
            .build(&source)
            .map_err(|error| format!("The function's schema cannot be compiled: {}", describe(&error)));
        Compiled { outline, validator }
    }
}

impl Compiled {
    /// Listing errors takes memory for every branch that failed, so `explain` must be off for costly checks.
    fn check(&self, arguments: &Value, explain: bool) -> Vec<FieldError> {
        match &self.validator {
            Err(reason) => whole(reason),
            Ok(validator) if validator.is_valid(arguments) => Vec::new(),
            Ok(validator) => {
                let errors = explain.then(|| validator.iter_errors(arguments)).into_iter().flatten();
                let fields: Vec<_> = errors.take(MOST_FIELD_ERRORS).map(|error| field_error(&error)).collect();
                if fields.is_empty() { whole("The arguments do not match the function's schema.") } else { fields }
            }
        }
    }
}

/// Runs work on pages' schemas, two pieces at a time, so that a flood of them takes bounded memory. None if it panics.
pub(super) async fn off_async_threads<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    static TURNS: Semaphore = Semaphore::const_new(2);
    let turn = TURNS.acquire().await.ok()?;
    tokio::task::spawn_blocking(move || (work(), turn).0).await.ok()
}

/// Pydantic writes a recursive model as a bare `$ref` to its definition.
fn root_ref_is_object(schema: &Value) -> bool {
    let target = schema["$ref"].as_str().and_then(|reference| schema.pointer(reference.strip_prefix('#')?));
    target.is_some_and(|target| target["type"] == "object" || target.get("properties").is_some())
}

fn earlier_draft(uri: &Value) -> Option<Draft> {
    let uri = uri.as_str()?.trim_end_matches('#');
    match uri.strip_prefix("https://").or(uri.strip_prefix("http://"))? {
        "json-schema.org/draft-04/schema" => Some(Draft::Draft4),
        "json-schema.org/draft-06/schema" => Some(Draft::Draft6),
        "json-schema.org/draft-07/schema" => Some(Draft::Draft7),
        "json-schema.org/draft/2019-09/schema" => Some(Draft::Draft201909),
        _ => None,
    }
}

fn field_error(error: &ValidationError) -> FieldError {
    let place = error.instance_path();
    let (path, message) = match error.kind() {
        ValidationErrorKind::Required { property: Value::String(name) } => {
            (place.join(name.as_str()), "This is required".into())
        }
        _ => (place.clone(), describe(error)),
    };
    FieldError { path: limits::cut(path.as_str(), 500), message }
}

/// Leaves the offending value out: it may be long, or sensitive.
fn describe(error: &ValidationError) -> String {
    limits::cut(&error.masked_with("The value").to_string(), 300)
}

fn whole(message: &str) -> Vec<FieldError> {
    vec![FieldError { path: String::new(), message: message.into() }]
}
