//! What the page and the backend answered in a real conversation, as a scenario holds it.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{content::FUNCTIONS, excerpt::Excerpt};
use crate::{
    calls::{self, log::MASKED, policy::Rules},
    db::Tx,
    error::Result,
    pages::catalogue,
    protocol::*,
    redaction::Disguise,
};

pub const NOT_RECORDED: &str = "The scenario has no answer for this call.";

/// The functions that the flow had or that anyone called, with the sensitive ones marked as of today. `live` are those
/// of the page that the visitor has open.
pub fn manifests(tx: &Tx, site: &SiteKey, excerpt: &Excerpt, live: Option<&[Manifest]>) -> Result<Vec<Manifest>> {
    let requests = || excerpt.steps().flat_map(|step| &step.model_requests);
    let offered: HashSet<&str> = requests().flat_map(|request| &request.offered).map(String::as_str).collect();
    let called: HashSet<&str> = excerpt.recorded_calls().map(|call| &*call.name).collect();
    let is_wanted = |Manifest { name, callers, .. }: &Manifest| {
        // The visitor may have left the page since, and a trace says what the model was offered there.
        let was_at_hand = match (requests().next(), live) {
            (Some(_), _) => {
                [tool_name(name), format!("page_{}", tool_name(name))].iter().any(|it| offered.contains(&**it))
            }
            (None, Some(live)) => live.iter().any(|declared| declared.name == *name),
            (None, None) => true,
        };
        called.contains(&**name) || (was_at_hand && is_for_flows(callers))
    };
    let mut manifests = calls::known_functions(tx, site, live.unwrap_or_default(), is_wanted)?;
    for call in excerpt.recorded_calls().filter(|call| answer(call).is_some()) {
        if manifests.iter().all(|known| known.name != call.name) {
            manifests.push(guessed_manifest(call));
        }
    }
    manifests.sort_by_key(|manifest| !called.contains(&*manifest.name));
    manifests.truncate(FUNCTIONS);
    for Manifest { name, sensitive, .. } in &mut manifests {
        *sensitive |= Rules::read(tx, site, name)?.sensitive() || catalogue::ever_sensitive(tx, site, name)?;
    }
    Ok(manifests)
}

pub fn is_for_flows(callers: &[CallerKind]) -> bool {
    callers.iter().any(|caller| matches!(caller, CallerKind::Ai | CallerKind::Flow))
}

/// For an `http_tool`, or a function that the site has since forgotten.
fn guessed_manifest(call: &Call) -> Manifest {
    let names = call.arguments.as_object().into_iter().flat_map(Map::keys);
    let properties: Map<_, _> = names.map(|name| (name.clone(), json!({}))).collect();
    let function = ScenarioFunction {
        name: call.name.clone(),
        parameters: (!properties.is_empty()).then(|| json!({"type": "object", "properties": properties})),
        // The flow offers its own tool, so the page must not.
        callers: Some(if call.on_server { Vec::new() } else { vec![call.caller] }),
        sensitive: *call.arguments == MASKED,
        ready_made: call.action.is_some(),
        ..Default::default()
    };
    function.manifest()
}

/// The function as it is declared, with no answer yet.
pub fn unanswered(manifest: &Manifest, disguise: &mut Disguise) -> ScenarioFunction {
    ScenarioFunction {
        name: manifest.name.clone(),
        description: limits::cut(&disguise.known_in(&manifest.description), limits::DESCRIPTION_CHARS),
        parameters: manifest.parameters.as_ref().map(|schema| disguise.schema(schema)),
        callers: Some(manifest.callers.clone()),
        sensitive: manifest.sensitive,
        ready_made: manifest.ready_made,
        ..Default::default()
    }
}

/// `room` is how many more bytes of answers the scenario can take. It is None once one has not fitted.
pub fn function(
    manifest: &Manifest,
    excerpt: &Excerpt,
    disguise: &mut Disguise,
    room: &mut Option<usize>,
) -> ScenarioFunction {
    let mut function = unanswered(manifest, disguise);
    if manifest.sensitive {
        return ScenarioFunction { result: MASKED.into(), ..function };
    }
    for recorded in excerpt.recorded_calls().filter(|call| call.name == manifest.name).filter_map(answer) {
        *room = room.and_then(|room| room.checked_sub(json!(recorded).to_string().len()));
        if room.is_none() {
            break;
        }
        let answer = ScenarioAnswer {
            arguments: disguise.json(&recorded.arguments.into()).as_object().cloned().unwrap_or_default(),
            result: disguise.json(&recorded.result),
            error: recorded.error.map(|message| disguise.text(&message)),
            declined: recorded.declined,
        };
        if function.answers.last() != Some(&answer) {
            function.answers.push(answer);
        }
    }
    match &function.answers[..] {
        // A model seldom words its arguments the same twice. But a press on the wrong element must not succeed.
        [ScenarioAnswer { result, error, declined: false, .. }] if !manifest.ready_made => {
            let (result, error) = (result.clone(), error.clone());
            ScenarioFunction { result, error, answers: Vec::new(), ..function }
        }
        _ => ScenarioFunction { error: Some(NOT_RECORDED.into()), ..function },
    }
}

/// None if the call says nothing about its function, as when the page was closed.
fn answer(call: &Call) -> Option<ScenarioAnswer> {
    let mut arguments = call.arguments.as_object().cloned().unwrap_or_default();
    if call.action.is_some() && arguments.contains_key("ref") {
        // The rest is the caller's own wording, or counts for nothing beside a ref.
        arguments.retain(|name, _| ["ref", "value", "key", "direction"].contains(&&**name));
    }
    let fitting = ScenarioAnswer { arguments, ..Default::default() };
    match (call.status, &call.error) {
        (CallStatus::Ok, _) => Some(ScenarioAnswer { result: Value::clone(&call.result), ..fitting }),
        (CallStatus::Error, Some(error)) => Some(ScenarioAnswer { error: Some(error.message.clone()), ..fitting }),
        (_, Some(error)) if error.code == CallErrorCode::Declined => Some(ScenarioAnswer { declined: true, ..fitting }),
        _ => None,
    }
}

/// The answers to the flow's `http_request` nodes. Their headers and bodies are not kept.
pub fn requests(excerpt: &Excerpt, disguise: &mut Disguise, room: &mut Option<usize>) -> Vec<ScenarioRequest> {
    let mut requests = Vec::new();
    for TraceStep { input, output, .. } in excerpt.steps().filter(|step| step.node_type == "http_request") {
        let Some((url, status)) = input["url"].as_str().zip(output["status"].as_u64()) else { continue };
        *room = room.and_then(|room| room.checked_sub(output.to_string().len()));
        if room.is_none() {
            break;
        }
        // An answer fits by the URL's beginning, so it can end where something may be about the visitor.
        let parts = url.split('?').next().unwrap_or_default().split_inclusive('/').enumerate();
        let is_general = |(place, part): &(usize, &str)| {
            *place < 3 || (!part.contains(|c: char| c == '%' || c.is_numeric()) && disguise.text(part) == *part)
        };
        let url = parts.take_while(is_general).map(|(_, part)| part).collect();
        let (method, status) = (input["method"].as_str().map(str::to_owned), u16::try_from(status).ok());
        requests.push(ScenarioRequest { method, url, status, body: disguise.json(&output["body"]) });
    }
    requests
}
