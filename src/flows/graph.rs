//! A valid flow, and the JSON Schema of its file.

use std::{collections::HashSet, sync::LazyLock};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    context::Station,
    nodes::{Extension, Settings, Trigger},
};
use crate::protocol::{Author, AuthorKind};

/// The port of the edge from an extension to its AI agent.
pub const EXTENSION_PORT: &str = "extension";

/// A graph that answers a site's visitors.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Pagehand flow")]
pub(super) struct File {
    /// For editors: where this schema is.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of this format.
    #[serde(rename = "version")]
    #[schemars(extend("const" = 1))]
    _version: u32,
    #[schemars(length(max = 200))]
    #[serde(rename = "nodes")]
    _nodes: Vec<Value>,
    #[schemars(length(max = 1000))]
    #[serde(rename = "edges")]
    _edges: Vec<Edge>,
    /// The name under which the flow and its AI agents write.
    #[serde(default = "display_name")]
    #[schemars(length(max = 100), pattern(r"\S"))]
    pub display_name: String,
    /// What the visitor reads when a run fails, before the conversation goes to a person.
    #[serde(default = "failure_message")]
    #[schemars(length(max = 1000), pattern(r"\S"))]
    pub failure_message: String,
    /// What the visitor reads when the server stopped in the middle of a run.
    #[serde(default = "interrupted_message")]
    #[schemars(length(max = 1000), pattern(r"\S"))]
    pub interrupted_message: String,
}

fn display_name() -> String {
    "Assistant".into()
}

fn failure_message() -> String {
    "Sorry, I can't answer right now. I have asked a member of our team to take over.".into()
}

fn interrupted_message() -> String {
    "Sorry, I was interrupted before I could finish. Please tell me if you still need help.".into()
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    pub from: String,
    pub to: String,
    /// The way out of `from`, for a node that has several. From an extension to its AI agent, `extension`.
    pub port: Option<String>,
}

pub struct Node {
    pub id: String,
    pub node_type: String,
    pub settings: Settings,
    /// The variables that its templates read.
    pub reads: HashSet<String>,
}

pub struct Flow {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub display_name: String,
    pub failure_message: String,
    pub interrupted_message: String,
}

impl Flow {
    pub fn author(&self, kind: AuthorKind) -> Author {
        Author { kind, name: Some(self.display_name.clone()) }
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub fn next(&self, from: &Node, port: Option<&str>) -> Option<&Node> {
        self.node(&self.edges.iter().find(|edge| edge.from == from.id && edge.port.as_deref() == port)?.to)
    }

    pub fn station<'a>(&'a self, node: &'a Node) -> Station<'a> {
        let ports = self.edges.iter().filter(|edge| edge.from == node.id).filter_map(|edge| edge.port.as_deref());
        Station { id: &node.id, node_type: &node.node_type, reads: &node.reads, ports: ports.collect() }
    }

    pub fn start(&self, on: Trigger, event: Option<&str>) -> Option<&Node> {
        self.nodes.iter().find(|node| {
            matches!(&node.settings, Settings::Start(start) if start.on == on && start.event.as_deref() == event)
        })
    }

    /// An AI agent that takes every message also takes the events that no start names, so that work which it began
    /// can report back.
    pub fn start_for_event(&self, name: &str) -> Option<&Node> {
        let leads_to_agent =
            |start: &&Node| self.next(start, None).is_some_and(|next| matches!(next.settings, Settings::AiAgent(_)));
        self.start(Trigger::PageEvent, Some(name))
            .or_else(|| self.start(Trigger::PageEvent, None))
            .or_else(|| self.start(Trigger::Message, None).filter(leads_to_agent))
    }

    pub fn extensions(&self, agent: &str) -> Vec<Extension<'_>> {
        let sources = self.edges.iter().filter(move |edge| edge.to == agent).filter_map(|edge| self.node(&edge.from));
        sources.filter_map(|node| node.settings.as_extension()).collect()
    }
}

/// Each node type's schema stands alone in `$defs`, under the type's name.
pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let generator =
        || SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let coordinate = json!({ "type": "number" });
    let mut node_types = Map::new();
    let variants = generator().into_root_schema_for::<Settings>().to_value()["oneOf"].take();
    for mut node in variants.as_array().cloned().unwrap_or_default() {
        node["properties"]["id"] = json!({ "type": "string", "minLength": 1, "maxLength": 64 });
        node["properties"]["position"] = json!({
            "description": "Where the editor draws the node.",
            "type": "object",
            "properties": { "x": coordinate, "y": coordinate },
            "required": ["x", "y"],
            "additionalProperties": false,
        });
        node["required"].as_array_mut().expect("`type` is required").push("id".into());
        node_types.insert(node["properties"]["type"]["const"].as_str().expect("a tag").to_owned(), node);
    }
    let references: Vec<_> = node_types.keys().map(|name| json!({ "$ref": format!("#/$defs/{name}") })).collect();
    let mut schema = generator().into_root_schema_for::<File>().to_value();
    schema["properties"]["nodes"]["items"] = json!({ "oneOf": references });
    schema["$defs"] = node_types.into();
    schema
});
