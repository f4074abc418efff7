//! Reads a flow's JSON into a [`Flow`], or says all that is wrong with it, node by node.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use jsonschema::{Validator, error::ValidationErrorKind};
use serde::Deserialize;
use serde_json::Value;

use super::{
    graph::{Edge, File, Flow, Node, SCHEMA},
    nodes::Settings,
    variables::BUILT_IN,
    wiring,
};
use crate::protocol::{FlowProblem, limits::cut};

/// Checks all but the nodes. Each of those is checked against its own type, for a message that names the setting.
static FILE: LazyLock<Validator> = LazyLock::new(|| {
    let mut schema = SCHEMA.clone();
    schema["properties"]["nodes"]["items"] = true.into();
    jsonschema::validator_for(&schema).expect("our own schema")
});

static NODE_TYPES: LazyLock<HashMap<&str, Validator>> = LazyLock::new(|| {
    let validator = |schema| jsonschema::validator_for(schema).expect("our own schema");
    node_schemas().map(|(name, schema)| (name.as_str(), validator(schema))).collect()
});

fn node_schemas() -> impl Iterator<Item = (&'static String, &'static Value)> {
    SCHEMA["$defs"].as_object().into_iter().flatten()
}

#[derive(Default)]
pub(super) struct Problems(Vec<FlowProblem>);

impl Problems {
    pub fn add(&mut self, node: Option<&str>, field: Option<&str>, message: impl AsRef<str>) {
        let (node, field) = (node.map(str::to_owned), field.map(str::to_owned));
        self.0.push(FlowProblem { node, field, message: cut(message.as_ref(), 500) });
    }

    /// Returns whether `value` fits.
    fn check(&mut self, node: Option<&str>, validator: &Validator, value: &Value) -> bool {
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
                _ => add("", &format!("is wrong: {}", error.masked_with("it"))),
            }
        }
        self.0.len() == before
    }
}

pub fn parse(json: &Value) -> Result<Flow, Vec<FlowProblem>> {
    let mut problems = Problems::default();
    let well_formed = problems.check(None, &FILE, json);
    let listed = |key: &str| json[key].as_array().map_or(&[][..], Vec::as_slice);
    let unreadable = |problem: &FlowProblem| matches!(problem.field.as_deref(), Some("nodes" | "edges"));
    if !json.is_object() || problems.0.iter().any(unreadable) {
        return Err(problems.0);
    }

    let saved: HashSet<&str> = listed("nodes").iter().filter_map(|node| node["save_as"].as_str()).collect();
    let mut ids = HashSet::new();
    let mut nodes = Vec::new();
    for (index, node) in listed("nodes").iter().enumerate() {
        match node["id"].as_str() {
            None => problems.add(None, None, format!("Node {} has no `id`.", index + 1)),
            Some(id) if !ids.insert(id) => problems.add(Some(id), Some("id"), "Another node has the same id."),
            Some(id) => nodes.extend(parse_node(id, node, &saved, &mut problems)),
        }
    }
    let edges: Vec<_> = listed("edges").iter().filter_map(|edge| Edge::deserialize(edge).ok()).collect();
    wiring::check(&ids, &nodes, &edges, &mut problems);

    match File::deserialize(json) {
        Ok(File { display_name, failure_message, interrupted_message, .. }) if problems.0.is_empty() => {
            return Ok(Flow { nodes, edges, display_name, failure_message, interrupted_message });
        }
        Err(error) if well_formed => problems.add(None, None, format!("The flow is wrong: {error}.")),
        _ => {}
    }
    Err(problems.0)
}

fn parse_node(id: &str, json: &Value, saved: &HashSet<&str>, problems: &mut Problems) -> Option<Node> {
    let Some((node_type, validator)) = json["type"].as_str().and_then(|name| NODE_TYPES.get_key_value(name)) else {
        let known: Vec<_> = node_schemas().map(|(name, _)| name.as_str()).collect();
        let message = format!("{} is not a type of node. Use one of {}.", json["type"], known.join(", "));
        problems.add(Some(id), Some("type"), message);
        return None;
    };
    if !problems.check(Some(id), validator, json) {
        return None;
    }
    let mut fields = json.as_object()?.clone();
    fields.retain(|key, _| key != "id" && key != "position");
    let settings: Settings = serde_json::from_value(fields.into())
        .map_err(|error| problems.add(Some(id), None, format!("A setting is wrong: {error}.")))
        .ok()?;

    let mut add = |field: &str, message: String| problems.add(Some(id), Some(field), message);
    settings.check(&mut add);
    if let Some(name) = json["save_as"].as_str().filter(|name| BUILT_IN.contains(name)) {
        add("save_as", format!("`{name}` is a built-in variable. Choose another name."));
    }
    let mut reads = HashSet::new();
    for (field, source) in settings.sources() {
        let names = source.variables().map_err(|cause| add(field, format!("`{field}` is wrong: {cause}.")));
        let mut names = Vec::from_iter(names.unwrap_or_default());
        names.sort();
        for name in &names {
            if name == "secrets" && !matches!(settings, Settings::HttpRequest(_)) {
                add(field, "Only an http_request node can read `secrets`.".into());
            } else if !BUILT_IN.contains(&name.as_str()) && !saved.contains(name.as_str()) {
                add(field, format!("`{field}` reads `{name}`, which no node saves."));
            }
        }
        reads.extend(names);
    }
    Some(Node { id: id.to_owned(), node_type: (*node_type).to_owned(), settings, reads })
}
