//! Mistakes in what pages declare, and which of the functions that they once declared are gone.

use super::finding::{Finding, FindingCode};
use crate::{pages::catalogue::SeenFunction, protocol::tool_name};

/// The function that seems to be `old` under a new name: it first came after `old` last did, and looks like it.
pub fn successor<'a>(old: &SeenFunction, seen: &'a [SeenFunction]) -> Option<&'a SeenFunction> {
    let newer = || seen.iter().filter(|new| new.first_seen_at > old.seen_at && new.manifest.is_some());
    let description = |function: &SeenFunction| Some(function.manifest.as_ref()?.description.trim().to_owned());
    let same_name = newer().rfind(|new| tool_name(&new.name) == tool_name(&old.name));
    same_name.or_else(|| {
        let known = description(old).filter(|text| !text.is_empty())?;
        newer().filter(|new| description(new).as_ref() == Some(&known)).max_by_key(|new| new.seen_at)
    })
}

pub fn is_gone(function: &SeenFunction, seen: &[SeenFunction]) -> bool {
    function.is_missed || successor(function, seen).is_some()
}

pub fn check(function: &SeenFunction, others: &[&SeenFunction]) -> Vec<Finding> {
    let (name, mut findings) = (&function.name, Vec::new());
    let mut find = |code, message: String, fix: &str| findings.push(Finding::new(code, name, message, fix));
    if let Some(reason) = &function.dropped {
        let message = format!("A page declared {name:?}, but it was dropped: {}.", reason.trim_end_matches('.'));
        find(FindingCode::Dropped, message, "Correct the declaration. Nobody can call it until then.");
    }
    let Some(manifest) = &function.manifest else { return findings };
    if manifest.description.trim().is_empty() {
        let message = format!("{name:?} has no description, so a model will not know when to call it.");
        find(FindingCode::NoDescription, message, "Add a `description` that says what it does and when to use it.");
    }
    if function.takes_argument && manifest.parameters.is_none() && !manifest.ready_made {
        let message =
            format!("The handler of {name:?} takes an argument, but it has no object schema, so it gets {{}}.");
        find(FindingCode::NoParameters, message, "Add `parameters: {type: \"object\", properties: {…}}`.");
    }
    let model_name = tool_name(name);
    let twin = others.iter().find(|other| other.manifest.is_some() && tool_name(&other.name) == model_name);
    if let Some(SeenFunction { name: twin, .. }) = twin.copied() {
        let message = format!(
            "{twin:?} and {name:?} are both `{model_name}` to a model. On a page with both, the later gets a number."
        );
        find(FindingCode::NamesCollapse, message, "Rename one, so that they differ in ASCII letters or digits.");
    }
    findings
}
