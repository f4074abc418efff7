//! What can be known of a flow before a visitor meets it. These checks come before publishing, and never stop a flow that
//! is already published.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::{
    graph::{EXTENSION_PORT, Flow, Node},
    nodes::{Settings, Trigger},
    problems::Problems,
    template::{Source, Use},
    validate,
    variables::{BUILT_IN, FROM_A_PORT},
};
use crate::protocol::FlowFindings;

const FAILURE_PATH: &str = "the visitor reads the failure message and is passed to a person";
/// The variables that are objects, with all that they hold.
const MEMBERS: [(&str, &[&str]); 7] = [
    ("visitor", &["id", "label", "user", "contact", "unverified", "blocked"]),
    ("page", &["url", "title"]),
    ("site", &["key", "name"]),
    ("conversation", &["id", "channel"]),
    ("event", &["name", "data"]),
    ("error", &["code", "message"]),
    ("team", &["available", "back_at"]),
];

pub fn findings(json: &Value) -> FlowFindings {
    let flow = match validate::parse(json) {
        Ok(flow) => flow,
        Err(problems) => return FlowFindings { problems, warnings: Vec::new() },
    };
    let mut review = Review { flow: &flow, problems: Problems::default(), warnings: Problems::default() };
    review.variables();
    review.ends_of_paths();
    for node in &flow.nodes {
        for (field, source) in node.settings.sources() {
            review.template(node, field, &source);
        }
        review.neighbours(node);
    }
    FlowFindings { problems: review.problems.0, warnings: review.warnings.0 }
}

struct Review<'a> {
    flow: &'a Flow,
    /// What cannot work.
    problems: Problems,
    /// What works, but probably not as its author meant.
    warnings: Problems,
}

impl Review<'_> {
    fn variables(&mut self) {
        let flow = self.flow;
        let mut paths = HashMap::new();
        for node in &flow.nodes {
            // An extension reads variables where its AI agent stands.
            let place = flow.next(node, Some(EXTENSION_PORT)).filter(|_| node.settings.is_extension()).unwrap_or(node);
            for (field, source) in node.settings.sources() {
                let (id, uses) = (Some(&*node.id), BTreeMap::from_iter(source.all_uses()));
                let may_be_unset = |name: &str| {
                    node.reads.contains(name) && (!BUILT_IN.contains(&name) || FROM_A_PORT.contains(&name))
                };
                for (name, uses) in uses.into_iter().filter(|(name, _)| may_be_unset(name)) {
                    let (may_have, may_lack) =
                        paths.entry(name).or_insert_with(|| (flow.reached_with(name), flow.reached_without(name)));
                    let is_checked = uses.contains(&Use::Checked);
                    if !may_have.contains(&*place.id) {
                        let findings = if is_checked { &mut self.warnings } else { &mut self.problems };
                        findings.add(id, Some(field), format!("`{field}` reads `{name}`, which no path here saves."));
                    } else if may_lack.contains(&*place.id) && !is_checked {
                        let message = format!("`{field}` reads `{name}`, but one path leads here without saving it.");
                        self.warnings.add(id, Some(field), message);
                    }
                }
            }
        }
    }

    fn ends_of_paths(&mut self) {
        let flow = self.flow;
        let asked = flow.nodes.iter().filter(|node| node.settings.takes_a_message());
        let mut owing: HashSet<&str> = asked.map(|node| &*node.id).collect();
        owing.extend(flow.reach(Vec::from_iter(owing.clone()), |from, _| !from.settings.answers()));
        for node in &flow.nodes {
            let id = Some(&*node.id);
            let is_open = |port: &Option<&str>| flow.next(node, *port).is_none();
            for port in node.settings.ports().into_iter().filter(is_open) {
                let is_owing = owing.contains(&*node.id) && !node.settings.answers();
                let message = match (&node.settings, port) {
                    (Settings::Start(_), _) => {
                        self.problems.add(id, None, "Nothing follows this start node.");
                        continue;
                    }
                    (Settings::Handoff(_), _) => continue,
                    // A typed answer is asked for again, and a button without an edge takes the one with no port.
                    (Settings::Ask(ask), None) if !ask.buttons.is_empty() => continue,
                    (Settings::Ask(_), Some(_)) if !is_open(&None) => continue,
                    (Settings::Ask(_), Some(button)) => {
                        format!("Nothing follows the button `{button}`, so {FAILURE_PATH}.")
                    }
                    (settings, _) if settings.is_error_port(port) && is_owing => {
                        format!("Nothing follows `error`. If this fails, {FAILURE_PATH}.")
                    }
                    (_, Some(port)) if is_owing => {
                        format!("Nothing follows `{port}`. With no answer by then, {FAILURE_PATH}.")
                    }
                    (_, None) if is_owing => format!("Nothing follows the answer, so {FAILURE_PATH}."),
                    (Settings::Condition(_) | Settings::HttpRequest(_) | Settings::WidgetFunction(_), Some(port))
                        if port != "ok" || node.saves.is_some() =>
                    {
                        format!("Nothing follows `{port}`.")
                    }
                    _ => continue,
                };
                self.warnings.add(id, None, message);
            }
        }
        if flow.start(Trigger::Message, None).is_none() {
            let start = flow.nodes.iter().find(|node| matches!(node.settings, Settings::Start(_)));
            let has_words = |node: &Node| matches!(&node.settings, Settings::Start(start) if start.words.is_some());
            let which = if flow.nodes.iter().any(has_words) { "the messages without those words" } else { "messages" };
            let message = format!(
                "No start node takes {which}. Unless an ask node is waiting for it, a message means that {FAILURE_PATH}."
            );
            self.warnings.add(start.map(|node| &*node.id), None, message);
        }
    }

    fn template(&mut self, node: &Node, field: &str, source: &Source) {
        let (id, at) = (Some(&*node.id), Some(field));
        if matches!(source, Source::Json(Value::String(text)) if looks_like_json(text)) {
            let message = format!("`{field}` is JSON inside a string. Write it without the outer quotes.");
            self.problems.add(id, at, message);
        }
        for fault in source.unknown_features() {
            self.problems.add(id, at, format!("`{field}` is wrong: {fault}."));
        }
        let mut all_members = source.members();
        for (name, uses) in
            BTreeMap::from_iter(source.all_uses()).into_iter().filter(|(name, _)| node.reads.contains(*name))
        {
            let savers: Vec<_> = self.flow.nodes.iter().filter(|node| node.saves.as_deref() == Some(name)).collect();
            let saved_only_by =
                |is: fn(&Settings) -> bool| !savers.is_empty() && savers.iter().all(|one| is(&one.settings));
            let members = all_members.remove(name).unwrap_or_default();
            let unknown =
                |known: &[&str]| members.iter().find(|path| !known.contains(&path.split('.').next().unwrap_or(path)));

            if saved_only_by(|saver| matches!(saver, Settings::HttpRequest(_)))
                && let Some(member) = unknown(&["status", "body"])
            {
                let message = format!("`{name}` holds only `status` and `body`. Write `{name}.body.{member}`.");
                self.problems.add(id, at, message);
            }
            if let Some((_, known)) = MEMBERS.iter().find(|(built_in, _)| *built_in == name)
                && let Some(member) = unknown(known)
            {
                let message = format!("`{name}.{member}` is always empty. `{name}` holds {}.", known.join(", "));
                self.warnings.add(id, at, message);
            }
            let is_text = saved_only_by(|saver| matches!(saver, Settings::Ask(ask) if ask.saves_text()));
            let is_typed =
                is_text && saved_only_by(|saver| matches!(saver, Settings::Ask(ask) if ask.buttons.is_empty()));
            if (is_text && uses.contains(&Use::Calculated)) || (is_typed && uses.contains(&Use::Ordered)) {
                let message = format!(
                    "`{name}` is used as a number, but the answer is text. In `{}`, set `expect` to `number`.",
                    savers[0].id
                );
                self.warnings.add(id, at, message);
            }
            let is_forged = ["message", "event", "page"].contains(&name)
                || (name == "visitor" && members.iter().any(|path| path.starts_with("unverified")));
            let is_shown = uses.iter().any(|how| matches!(how, Use::Printed | Use::Other));
            if field == "instructions" && is_shown && (is_forged || is_typed) {
                let message =
                    format!("The visitor can write `{name}`, and the model may obey what stands in `{field}`.");
                self.warnings.add(id, at, message);
            }
        }
    }

    fn neighbours(&mut self, node: &Node) {
        let Some(next) = self.flow.next(node, None) else { return };
        match (&node.settings, &next.settings, &node.saves) {
            (Settings::SendMessage(message), ..)
                if message.text.trim_end().ends_with('?') && next.reads.contains("message") =>
            {
                let message = format!(
                    "This does not wait for an answer, so `{}` reads the earlier message. Use an ask node.",
                    next.id
                );
                self.warnings.add(Some(&node.id), Some("text"), message);
            }
            (Settings::AiAgent(_), Settings::SendMessage(message), Some(answer))
                if Source::Text(&message.text)
                    .uses(answer)
                    .iter()
                    .any(|how| matches!(how, Use::Printed | Use::Other)) =>
            {
                let message = "The AI agent has already sent its answer, so the visitor would read it twice.";
                self.warnings.add(Some(&next.id), Some("text"), message);
            }
            _ => {}
        }
    }
}

/// A brace alone would also begin a template's tag.
fn looks_like_json(text: &str) -> bool {
    text.trim_start_matches(['[', ' ', '\n']).strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}
