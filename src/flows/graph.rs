//! A valid flow, and the JSON Schema of its file.

use std::{collections::HashSet, sync::LazyLock};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    context::Station,
    nodes::{Extension, Settings, Trigger},
    template::{Source, Use, Values},
    voice::Texts,
};
use crate::search::phrases::Folded;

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
    /// The name under which the flow and its AI agents write. Without one, "Assistant" in the visitor's language.
    #[schemars(length(max = 100), pattern(r"\S"), with = "String")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// What the visitor reads when a run fails, before the conversation goes to a person. Without it, an apology in
    /// their language.
    #[schemars(length(max = 1000), pattern(r"\S"), with = "String")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_message: Option<String>,
    /// What the visitor reads when the server stopped in the middle of a run. Without it, an apology in their language.
    #[schemars(length(max = 1000), pattern(r"\S"), with = "String")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interrupted_message: Option<String>,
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
    /// Its `save_as`.
    pub saves: Option<String>,
}

pub struct Flow {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub texts: Texts,
}

impl Flow {
    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub fn next(&self, from: &Node, port: Option<&str>) -> Option<&Node> {
        self.node(&self.edges.iter().find(|edge| edge.from == from.id && edge.port.as_deref() == port)?.to)
    }

    pub fn station<'a>(&'a self, node: &'a Node) -> Station<'a> {
        let ports = self.edges.iter().filter(|edge| edge.from == node.id).map(|edge| edge.port.as_deref());
        Station { id: &node.id, node_type: &node.node_type, reads: &node.reads, ports: ports.collect() }
    }

    pub fn start(&self, on: Trigger, event: Option<&str>) -> Option<&Node> {
        self.nodes.iter().find(|node| {
            matches!(&node.settings, Settings::Start(start) if start.on == on && start.event.as_deref() == event
                && start.words.is_none())
        })
    }

    pub fn start_for_message(&self, message: &str) -> Option<&Node> {
        self.start_for_words(message).or_else(|| self.start(Trigger::Message, None))
    }

    /// Whether the message begins a run although one waits at `asking`. A menu that opens the chat would otherwise keep
    /// every message from a start with words.
    pub fn interrupts(&self, asking: Option<&Node>, message: &str) -> bool {
        matches!(asking.map(|node| &node.settings), Some(Settings::Ask(ask)) if ask.is_menu_without(message))
            && self.start_for_words(message).is_some()
    }

    fn start_for_words(&self, message: &str) -> Option<&Node> {
        let message = Folded::new(message);
        self.nodes.iter().find(|node| matches!(&node.settings, Settings::Start(start) if start.has_word_in(&message)))
    }

    /// An AI agent that takes every message also takes the events that no start names, so that work which it began
    /// can report back.
    pub fn start_for_event(&self, name: &str) -> Option<&Node> {
        self.start(Trigger::PageEvent, Some(name))
            .or_else(|| self.start(Trigger::PageEvent, None))
            .or_else(|| self.start(Trigger::Message, None).filter(|start| self.leads_to_agent(start)))
    }

    fn leads_to_agent(&self, start: &Node) -> bool {
        self.next(start, None).is_some_and(|next| matches!(next.settings, Settings::AiAgent(_)))
    }

    pub fn extensions(&self, agent: &str) -> Vec<Extension<'_>> {
        let sources = self.edges.iter().filter(move |edge| edge.to == agent).filter_map(|edge| self.node(&edge.from));
        sources.filter_map(|node| node.settings.as_extension()).collect()
    }

    /// The nodes that one or more edges lead to from `ids`, leaving only by the ports that `passes`.
    pub fn reach<'a>(&'a self, ids: Vec<&'a str>, passes: impl Fn(&Node, Option<&str>) -> bool) -> HashSet<&'a str> {
        reach(&self.edges, ids, |edge| self.node(&edge.from).is_some_and(|from| passes(from, edge.port.as_deref())))
    }

    pub fn is_in_a_loop(&self, id: &str) -> bool {
        self.reach(vec![id], |_, _| true).contains(id)
    }

    /// This flow's node for a question of another flow, if it asks the very same, and a run that has `variables` lacks
    /// nothing that every other run has there.
    pub fn same_question(&self, asked: &Node, variables: &Values) -> Option<&Node> {
        let node = self.node(&asked.id)?;
        let (Settings::Ask(ours), Settings::Ask(theirs)) = (&node.settings, &asked.settings) else { return None };
        let mut saved = self.nodes.iter().filter_map(|node| node.saves.as_deref());
        let lacks = saved.any(|name| !variables.contains_key(name) && !self.reached_without(name).contains(&*node.id));
        (ours.text == theirs.text && !lacks).then_some(node)
    }

    /// The nodes at which a run can have the variable.
    pub fn reached_with(&self, name: &str) -> HashSet<&str> {
        let gives =
            |edge: &&Edge| self.node(&edge.from).is_some_and(|from| self.gives(from, edge.port.as_deref(), name));
        let first: Vec<_> = self.edges.iter().filter(gives).map(|edge| edge.to.as_str()).collect();
        self.reach(first.clone(), |_, _| true).into_iter().chain(first).collect()
    }

    /// The nodes at which a run can lack the variable, with no condition on the way that looked for it.
    pub fn reached_without(&self, name: &str) -> HashSet<&str> {
        let starts = self.nodes.iter().filter(|node| matches!(node.settings, Settings::Start(_)));
        let looks = |node: &Node| {
            matches!(&node.settings, Settings::Condition(condition)
                if Source::Expression(&condition.expression).uses(name).contains(&Use::Checked))
        };
        self.reach(starts.map(|node| &*node.id).collect(), |from, port| !self.gives(from, port, name) && !looks(from))
    }

    /// Whether a run has the variable once it leaves `node` by `port`.
    fn gives(&self, node: &Node, port: Option<&str>, name: &str) -> bool {
        match (name, &node.settings) {
            ("error", settings) => settings.is_error_port(port),
            ("team", Settings::Handoff(_)) => true,
            ("event", Settings::Start(start)) => start.on == Trigger::PageEvent || self.leads_to_agent(node),
            _ => node.saves.as_deref() == Some(name),
        }
    }
}

/// The nodes that one or more edges lead to from `pending`, along those that `passes`.
pub fn reach<'a>(edges: &'a [Edge], mut pending: Vec<&'a str>, passes: impl Fn(&Edge) -> bool) -> HashSet<&'a str> {
    let mut reached = HashSet::new();
    while let Some(id) = pending.pop() {
        let targets = edges.iter().filter(|edge| edge.from == id && passes(edge)).map(|edge| edge.to.as_str());
        pending.extend(targets.filter(|target| reached.insert(*target)));
    }
    reached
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
