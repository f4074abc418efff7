//! What a scenario may hold.

use std::collections::HashSet;

use serde_json::json;

use crate::{
    error::{Error, Result, required_text},
    languages,
    pages::Function,
    protocol::{Expectations, ScenarioContent, ScenarioFunction, ScenarioRequest, limits},
};

pub const NAME_CHARS: usize = 200;
pub const MESSAGES: usize = 30;
/// Those of several pages, and the flow's own tools.
pub const FUNCTIONS: usize = 2 * limits::FUNCTIONS_PER_PAGE;
pub const CONTENT_BYTES: usize = 512 * 1024;
/// Of one kind.
pub const EXPECTATIONS: usize = 50;
/// Each costs a request to the model.
pub const JUDGED: usize = 10;
pub const EXPECTATION_CHARS: usize = 1_000;

/// Returns it with its texts trimmed.
pub fn check(mut content: ScenarioContent) -> Result<ScenarioContent> {
    content.name = required_text("scenario's name", &content.name, NAME_CHARS)?;
    if content.messages.is_empty() {
        return Err(Error::invalid("A scenario needs at least one message from the visitor."));
    }
    trim_all("message", &mut content.messages, MESSAGES, limits::MESSAGE_CHARS)?;
    let whole = json!(content);
    if whole.to_string().len() > CONTENT_BYTES {
        return Err(Error::too_large(format!("A scenario may have {} KiB of JSON.", CONTENT_BYTES >> 10)));
    }
    if limits::too_deep(&whole) {
        return Err(Error::invalid(format!("A scenario's JSON may be nested {} levels deep.", limits::JSON_LEVELS)));
    }
    if let Some(tag) = &content.visitor.language {
        content.visitor.language = Some(required_text("language's tag", tag, languages::TAG_CHARS)?);
    }
    check_functions(&content.functions)?;
    content.requests.iter().try_for_each(check_request)?;
    check_expectations(&mut content.expect).map(|()| content)
}

fn check_functions(functions: &[ScenarioFunction]) -> Result<()> {
    at_most("function", functions.len(), FUNCTIONS)?;
    let mut names = HashSet::new();
    for function @ ScenarioFunction { name, description, .. } in functions {
        required_text("name of a function", name, limits::FUNCTION_NAME_CHARS)?;
        let refuse = |reason: &str| Error::invalid(format!("The function {name:?} cannot be used: {reason}."));
        if !names.insert(name) {
            return Err(refuse("another has its name"));
        }
        if description.chars().count() > limits::DESCRIPTION_CHARS {
            return Err(refuse(&format!("a description may have at most {} characters", limits::DESCRIPTION_CHARS)));
        }
        Function::new(function.manifest()).map_err(|reason| refuse(&reason))?;
    }
    Ok(())
}

fn check_request(request: &ScenarioRequest) -> Result<()> {
    match request.status.is_none_or(|status| (200..600).contains(&status)) {
        true => Ok(()),
        false => Err(Error::invalid("The status of a request's answer must be from 200 to 599.")),
    }
}

fn check_expectations(expect: &mut Expectations) -> Result<()> {
    at_most("expected call", expect.calls.len(), EXPECTATIONS)?;
    for call in &mut expect.calls {
        call.name = required_text("name of an expected call", &call.name, limits::FUNCTION_NAME_CHARS)?;
    }
    trim_all("forbidden function", &mut expect.never, EXPECTATIONS, limits::FUNCTION_NAME_CHARS)?;
    trim_all("expected text", &mut expect.contains, EXPECTATIONS, EXPECTATION_CHARS)?;
    trim_all("excluded text", &mut expect.excludes, EXPECTATIONS, EXPECTATION_CHARS)?;
    trim_all("expected article", &mut expect.articles, EXPECTATIONS, EXPECTATION_CHARS)?;
    trim_all("judged sentence", &mut expect.judged, JUDGED, EXPECTATION_CHARS)
}

fn trim_all(what: &str, texts: &mut [String], most: usize, most_chars: usize) -> Result<()> {
    at_most(what, texts.len(), most)?;
    for text in texts {
        *text = required_text(what, text, most_chars)?;
    }
    Ok(())
}

fn at_most(what: &str, count: usize, most: usize) -> Result<()> {
    if count <= most { Ok(()) } else { Err(Error::invalid(format!("A scenario may have at most {most} {what}s."))) }
}
