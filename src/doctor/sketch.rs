//! A flow as JSON that may be invalid, so that a draft which is wrong in one place is still checked in the others.

use std::collections::HashSet;

use serde_json::Value;

use crate::{flows::Source, protocol::CallerKind};

#[derive(Clone, Copy)]
pub struct Sketch<'a>(pub &'a Value);

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl<'a> Sketch<'a> {
    pub fn nodes(self) -> &'a [Value] {
        items(&self.0["nodes"])
    }

    pub fn savers_of(self, variable: &str) -> impl Iterator<Item = &'a Value> {
        self.nodes().iter().filter(move |node| node["save_as"] == variable)
    }

    /// The nodes that a run can reach from `node` by way of an `ask`, without saving `variable` anew.
    pub fn past_an_ask(self, node: &'a Value, variable: &str) -> Vec<&'a Value> {
        let (mut found, mut visited, mut open) = (Vec::new(), HashSet::new(), vec![(node, false)]);
        while let Some((from, has_asked)) = open.pop() {
            let has_asked = has_asked || from["type"] == "ask";
            for edge in items(&self.0["edges"]).iter().filter(|edge| edge["from"] == from["id"]) {
                let Some(to) = self.nodes().iter().find(|node| node["id"] == edge["to"]) else { continue };
                if visited.insert((to["id"].as_str(), has_asked)) {
                    found.extend(has_asked.then_some(to));
                    open.extend((to["save_as"] != variable).then_some((to, has_asked)));
                }
            }
        }
        found
    }
}

/// As whom a node calls the page's functions, and which it names. Widget tools that name none offer all.
pub fn calls(node: &Value) -> Option<(CallerKind, Vec<&str>)> {
    let (caller, names) = match node["type"].as_str()? {
        "widget_function" => (CallerKind::Flow, std::slice::from_ref(&node["function"])),
        "widget_tools" => (CallerKind::Ai, items(&node["allowed_functions"])),
        _ => return None,
    };
    Some((caller, names.iter().filter_map(Value::as_str).filter(|name| !name.is_empty()).collect()))
}

pub fn reads(node: &Value, variable: &str) -> bool {
    let source = node["if"].as_str().map_or(Source::Json(node), Source::Expression);
    source.variables().is_ok_and(|names| names.contains(variable))
}
