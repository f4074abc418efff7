//! The common mistakes, each with its fix. All of it is advice: it rests on what pages claim, which visitors can forge.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::usage::{self, Usage};
use crate::{
    accounts::{origins, sites},
    agent::ToolNames,
    db::Tx,
    error::Result,
    flows::versions,
    pages::catalogue::{self, SeenFunction},
    protocol::{CallerKind, Manifest, SiteKey, wire_name},
};

#[derive(Serialize, ToSchema)]
pub struct Finding {
    code: FindingCode,
    /// The function's name, or for `origin_not_allowed` the origin.
    subject: String,
    /// The id of the node that it concerns, in the draft or, if `in_draft` is false, in the published flow only.
    #[schema(required)]
    node: Option<String>,
    in_draft: bool,
    message: String,
    fix: String,
    /// For `normalised_name`: the declared name to write instead.
    #[schema(required)]
    suggestion: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum FindingCode {
    NoDescription,
    NoParameters,
    NormalisedName,
    UnknownName,
    NamesCollapse,
    CallerLeftOut,
    MissingArgument,
    Slow,
    Dropped,
    OriginNotAllowed,
}

impl Finding {
    fn new(code: FindingCode, subject: &str, message: String, fix: impl Into<String>) -> Self {
        Self { code, subject: subject.into(), node: None, in_draft: false, message, fix: fix.into(), suggestion: None }
    }
}

pub fn examine(tx: &Tx, site: &SiteKey) -> Result<Vec<Finding>> {
    let (seen, calls) = (catalogue::list(tx, site)?, usage::recent_calls(tx, site)?);
    let mut findings = Vec::new();

    let allowed = sites::get(tx, site)?.origins;
    for origin in catalogue::refused_origins(tx, site)?.iter().filter(|origin| !origins::allow(&allowed, origin)) {
        let message =
            format!("The widget was loaded from {origin}, which this site does not allow, so it stayed hidden.");
        let fix = "If that page is yours, add its origin to the site's allowed origins.";
        findings.push(Finding::new(FindingCode::OriginNotAllowed, origin, message, fix));
    }
    let published = versions::published_source(tx, site)?.unwrap_or_default();
    let manifests: Vec<_> = seen.iter().filter_map(|function| function.manifest.as_ref()).collect();
    for (flow, in_draft) in [(versions::stored_draft(tx, site)?.0, true), (published, false)] {
        for node in flow["nodes"].as_array().into_iter().flatten() {
            for finding in check_node(node, &manifests) {
                let finding = Finding { node: node["id"].as_str().map(str::to_owned), in_draft, ..finding };
                if !findings.iter().any(|known| (&known.node, &known.message) == (&finding.node, &finding.message)) {
                    findings.push(finding);
                }
            }
        }
    }
    for (index, function) in seen.iter().enumerate() {
        findings.extend(check_declaration(function, &seen[..index]));
        findings.extend(check_speed(&function.name, &Usage::of(calls.to(&function.name))));
    }
    Ok(findings)
}

/// For the browser console of a page that tests the draft. A name that it lacks may be on another page.
pub fn advise_page(tx: &Tx, site: &SiteKey, manifests: &[&Manifest]) -> Result<Vec<String>> {
    let (draft, _) = versions::stored_draft(tx, site)?;
    let findings = draft["nodes"].as_array().into_iter().flatten().flat_map(|node| check_node(node, manifests));
    let findings = findings.filter(|finding| finding.code != FindingCode::UnknownName);
    Ok(findings.map(|finding| format!("{} {}", finding.message, finding.fix)).collect())
}

fn check_declaration(function: &SeenFunction, others: &[SeenFunction]) -> Vec<Finding> {
    let (name, mut findings) = (&function.name, Vec::new());
    let mut find = |code, message, fix| findings.push(Finding::new(code, name, message, fix));
    if let Some(reason) = &function.dropped {
        let message = format!("A page declared {name:?}, but it was dropped: {}.", reason.trim_end_matches('.'));
        find(FindingCode::Dropped, message, "Correct the declaration. Nobody can call it until then.");
    }
    let Some(manifest) = &function.manifest else { return findings };
    if manifest.description.trim().is_empty() {
        let message = format!("{name:?} has no description, so a model will not know when to call it.");
        find(FindingCode::NoDescription, message, "Add a `description` that says what it does and when to use it.");
    }
    if function.takes_argument && manifest.parameters.is_none() {
        let message =
            format!("The handler of {name:?} takes an argument, but it has no object schema, so it gets {{}}.");
        find(FindingCode::NoParameters, message, "Add `parameters: {type: \"object\", properties: {…}}`.");
    }
    let model_name = ToolNames::normalise(name);
    let twin = others.iter().find(|other| other.manifest.is_some() && ToolNames::normalise(&other.name) == model_name);
    if let Some(SeenFunction { name: twin, .. }) = twin {
        let message = format!(
            "{twin:?} and {name:?} are both `{model_name}` to a model. On a page with both, the later gets a number."
        );
        find(FindingCode::NamesCollapse, message, "Rename one, so that they differ in ASCII letters or digits.");
    }
    findings
}

fn check_speed(name: &str, usage: &Usage) -> Option<Finding> {
    let calls = usage.calls;
    let message = match (usage.outcomes.timeout, usage.close_to_timeout) {
        (0, 0) => return None,
        (0, close) => format!("{name:?} came close to its timeout in {close} of {calls} recent calls."),
        (timeouts, _) => format!("{name:?} timed out in {timeouts} of {calls} recent calls."),
    };
    let fix = "Return at once, and report the outcome later with `event:send`. Or give the call a longer `timeout_s`.";
    Some(Finding::new(FindingCode::Slow, name, message, fix))
}

/// Reads the node's JSON, not a parsed flow, so that a draft which is invalid elsewhere is checked too.
fn check_node(node: &Value, manifests: &[&Manifest]) -> Vec<Finding> {
    let (caller, wanted) = match node["type"].as_str() {
        Some("widget_function") => (CallerKind::Flow, std::slice::from_ref(&node["function"])),
        Some("widget_tools") => (CallerKind::Ai, node["allowed_functions"].as_array().map_or(&[][..], Vec::as_slice)),
        _ => return Vec::new(),
    };
    let mut wanted: Vec<&str> = wanted.iter().filter_map(Value::as_str).filter(|name| !name.is_empty()).collect();

    // Leaving the AI out of some functions is by design. Leaving it out of all is the mistake.
    if caller == CallerKind::Ai && wanted.is_empty() && manifests.iter().all(|one| !one.callers.contains(&caller)) {
        wanted.extend(manifests.iter().map(|manifest| manifest.name.as_str()));
    }
    let check = |name: &str| match manifests.iter().find(|manifest| manifest.name == name) {
        Some(manifest) if !manifest.callers.contains(&caller) => Some(caller_left_out(name, caller)),
        Some(manifest) if caller == CallerKind::Flow => missing_argument(manifest, &node["arguments"]),
        Some(_) => None,
        None => {
            Some(match manifests.iter().find(|one| ToolNames::normalise(&one.name) == ToolNames::normalise(name)) {
                Some(declared) => normalised_name(name, &declared.name),
                None => unknown_name(name),
            })
        }
    };
    wanted.into_iter().filter_map(check).collect()
}

fn caller_left_out(name: &str, caller: CallerKind) -> Finding {
    let caller = wire_name(&caller);
    let message = format!("The flow wants {name:?}, but its `callers` leave out \"{caller}\".");
    let fix = format!(
        "Add \"{caller}\" to `callers` in its declaration. By default, `register` allows only \"member\" and \"api\"."
    );
    Finding::new(FindingCode::CallerLeftOut, name, message, fix)
}

fn missing_argument(Manifest { name, parameters, .. }: &Manifest, arguments: &Value) -> Option<Finding> {
    let mut required = parameters.as_ref()?["required"].as_array()?.iter().filter_map(Value::as_str);
    let missing = required.find(|key| arguments.get(key).is_none())?;
    let message = format!("The flow calls {name:?} without {missing:?}, which it requires, so the call is refused.");
    Some(Finding::new(FindingCode::MissingArgument, name, message, format!("Add {missing:?} to the node's arguments.")))
}

fn normalised_name(name: &str, declared: &str) -> Finding {
    let message = format!("The flow names {name:?}, but the page declares {declared:?}. Flows use declared names.");
    let finding = Finding::new(FindingCode::NormalisedName, name, message, format!("Write {declared:?} instead."));
    Finding { suggestion: Some(declared.to_owned()), ..finding }
}

fn unknown_name(name: &str) -> Finding {
    let message = format!("The flow names {name:?}, which no page of this site has been seen to declare.");
    let fix = "Check the spelling. If it is right, open the chat on a page that declares it.";
    Finding::new(FindingCode::UnknownName, name, message, fix)
}
