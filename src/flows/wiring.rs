//! Checks how a flow's nodes are connected. In a flow that passes, every run ends or waits for the visitor.

use std::collections::{HashMap, HashSet};

use super::{
    graph::{EXTENSION_PORT, Edge, Node, reach},
    nodes::Settings,
    problems::Problems,
};

/// `ids` also holds the nodes that could not be read. Nothing is assumed about those, so that one fault is one problem.
pub fn check(ids: &HashSet<&str>, nodes: &[Node], edges: &[Edge], problems: &mut Problems) {
    let by_id: HashMap<&str, &Node> = nodes.iter().map(|node| (node.id.as_str(), node)).collect();
    let mut taken = HashSet::new();
    for edge in edges {
        let (from, to) = (by_id.get(edge.from.as_str()), by_id.get(edge.to.as_str()));
        if !ids.contains(edge.from.as_str()) {
            problems.add(None, None, format!("An edge comes from `{}`, which is not a node.", edge.from));
        } else if !ids.contains(edge.to.as_str()) {
            problems.add(Some(&edge.from), None, format!("An edge leads to `{}`, which is not a node.", edge.to));
        } else if let Some(fault) = from.and_then(|from| edge_fault(edge, from, to.copied(), &mut taken)) {
            problems.add(Some(&edge.from), None, fault);
        }
    }

    let mut triggers = HashSet::new();
    let mut starts = Vec::from_iter(ids.iter().copied().filter(|id| !by_id.contains_key(id)));
    for node in nodes {
        if let Settings::Start(start) = &node.settings {
            starts.push(&node.id);
            if !triggers.insert((start.on, &start.event, &start.words)) {
                problems.add(Some(&node.id), Some("on"), "Another start node has the same trigger.");
            }
        }
    }
    if starts.is_empty() {
        return problems.add(None, None, "The flow has no start node.");
    }

    let reachable = reach(edges, starts.clone(), |_| true);
    let waits = |id: &str| by_id.get(id).is_none_or(|node| matches!(node.settings, Settings::Ask(_)));
    for node in nodes {
        let id = node.id.as_str();
        let fault = if node.settings.is_extension() {
            edges.iter().all(|edge| edge.from != id).then_some("This extension is attached to no AI agent.")
        } else if !starts.contains(&id) && !reachable.contains(id) {
            Some("No path leads from a start node to this one.")
        } else {
            let loops = reach(edges, vec![id], |edge| !waits(&edge.from)).contains(id);
            loops.then_some("This node is in a loop that never waits for the visitor. Put an ask node in it.")
        };
        if let Some(fault) = fault {
            problems.add(Some(id), None, fault);
        }
    }
}

/// `taken` collects the ports that have an edge, and each AI agent's types of extension and names of tools.
fn edge_fault<'a>(
    edge: &'a Edge,
    from: &'a Node,
    to: Option<&Node>,
    taken: &mut HashSet<(&'a str, Option<&'a str>, Option<&'a str>)>,
) -> Option<String> {
    let port = edge.port.as_deref();
    if from.settings.is_extension() {
        if port != Some(EXTENSION_PORT) || to.is_some_and(|to| !matches!(to.settings, Settings::AiAgent(_))) {
            return Some(format!("An extension attaches to an ai_agent node, by the port `{EXTENSION_PORT}`."));
        }
        let (kind, tool) = match &from.settings {
            Settings::HttpTool(tool) => (format!("a tool named `{}`", tool.name), Some(tool.name.as_str())),
            _ => (format!("a {} extension", from.node_type), None),
        };
        let first = taken.insert((&edge.to, Some(&from.node_type), tool));
        return (!first).then(|| format!("`{}` already has {kind}.", edge.to));
    }
    let ports = from.settings.ports();
    let describe = |port: &Option<&str>| port.map_or("no port".into(), |port| format!("the port `{port}`"));
    if !ports.contains(&port) {
        let known: Vec<_> = ports.iter().map(describe).collect();
        Some(format!("The edge to `{}` has {}, but needs {}.", edge.to, describe(&port), known.join(" or ")))
    } else if to.is_some_and(|to| to.settings.is_extension() || matches!(to.settings, Settings::Start(_))) {
        Some(format!("The edge to `{}` leads into a start node or an extension.", edge.to))
    } else {
        (!taken.insert((&edge.from, port, None))).then(|| format!("Two edges leave with {}.", describe(&port)))
    }
}
