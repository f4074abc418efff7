//! The new nodes and their edges, in a row under what the draft has.

use serde_json::{Value, json};

use super::{names::Names, questions::Question, steps::Step};
use crate::{
    error::{Error, Result},
    flows::{
        nodes::{ERROR, OK, WORDS_CHARS},
        template::{as_markdown, literal},
    },
};

const MOST_NODES: usize = 200;
const COLUMN: f64 = 280.0;
const ROW: f64 = 220.0;
const YES: &str = "Yes";

pub struct Drawing {
    pub questions: Vec<Question>,
    pub steps: Vec<Step>,
    pub names: Names,
}

fn list<'a>(draft: &'a Value, key: &str) -> &'a [Value] {
    draft[key].as_array().map_or(&[], Vec::as_slice)
}

fn start_with<'a>(draft: &'a Value, words: &Value) -> Option<&'a Value> {
    list(draft, "nodes")
        .iter()
        .find(|node| node["type"] == "start" && node["on"] == "message" && node["words"] == *words)
}

pub fn start_for_all(draft: &Value) -> Option<&Value> {
    start_with(draft, &Value::Null)
}

impl Drawing {
    /// Returns the ids of the new nodes.
    pub fn add_to(self, draft: &mut Value, title: &str, words: &str, closing: &str) -> Result<Vec<String>> {
        if !draft["nodes"].is_array() || !draft["edges"].is_array() {
            return Err(Error::invalid(
                "The draft has no lists of nodes and edges to add to. Open it in the editor first.",
            ));
        }
        if words.chars().count() > WORDS_CHARS {
            return Err(Error::invalid(format!("The words may have {WORDS_CHARS} characters together.")));
        }
        let words = if words.is_empty() { Value::Null } else { words.into() };
        if start_with(draft, &words).is_some() {
            return Err(Error::invalid(match words {
                Value::Null => "The draft has a start for all messages already. Give the words that start these steps.",
                _ => "Another start in the draft has the same words. Choose others, or remove that one in the editor.",
            }));
        }
        let Row { nodes, edges, .. } = self.draw(draft, title, words, closing);
        if list(draft, "nodes").len() + nodes.len() > MOST_NODES {
            let message = format!("These {} nodes would take the draft past its limit of {MOST_NODES}.", nodes.len());
            return Err(Error::invalid(message));
        }
        let ids = nodes.iter().filter_map(|node| node["id"].as_str()).map(str::to_owned).collect();
        for (key, added) in [("nodes", nodes), ("edges", edges)] {
            draft[key] = list(draft, key).iter().cloned().chain(added).collect();
        }
        Ok(ids)
    }

    fn draw(self, draft: &Value, title: &str, words: Value, closing: &str) -> Row {
        let Self { questions, steps, names } = self;
        let coordinates =
            |axis: &'static str| list(draft, "nodes").iter().filter_map(move |node| node["position"][axis].as_f64());
        let x = coordinates("x").reduce(f64::min).unwrap_or_default() - COLUMN;
        let y = coordinates("y").reduce(f64::max).map_or(0.0, |lowest| lowest + 1.5 * ROW);
        let mut row = Row { names, nodes: Vec::new(), edges: Vec::new(), x, y, last: None };

        let mut start = json!({"type": "start", "on": "message"});
        if !words.is_null() {
            start["words"] = words;
        }
        row.follow(title, start, None);
        // A word in a message is not yet a wish: "Do not cancel my order" has it too.
        let offer = format!("I can do this for you: **{}**. Shall I?", literal(&as_markdown(title)));
        let offer = row.follow("offer", json!({"type": "ask", "text": offer, "buttons": [YES, "No"]}), Some(YES));
        let usual =
            start_for_all(draft).and_then(|start| list(draft, "edges").iter().find(|edge| edge["from"] == start["id"]));
        match usual.and_then(|edge| edge["to"].as_str()) {
            Some(usual) => row.join(&offer, None, usual),
            None => row.hand_off(&offer, None, "something else", "The visitor wants something else."),
        }
        // They all come first, so that nothing is left half done while the visitor looks for an answer.
        for Question { variable, text, buttons, is_number, .. } in questions {
            let mut ask = json!({"type": "ask", "text": text, "save_as": variable});
            if is_number {
                ask["expect"] = "number".into();
            } else if !buttons.is_empty() {
                ask["buttons"] = buttons.into();
            }
            row.follow(&format!("ask {variable}"), ask, None);
        }
        for Step { calls, variable, .. } in steps {
            for (function, arguments) in calls {
                let mut node = json!({"type": "widget_function", "function": function, "arguments": arguments});
                if let Some(variable) = &variable {
                    node["save_as"] = variable.as_str().into();
                }
                let id = row.follow(&function, node, Some(OK));
                let reason = format!("{} failed: {{{{ error.message }}}}", literal(&function));
                row.hand_off(&id, Some(ERROR), &format!("{id} failed"), &reason);
            }
        }
        row.follow("done", json!({"type": "send_message", "text": closing}), None);
        row
    }
}

struct Row {
    names: Names,
    nodes: Vec<Value>,
    edges: Vec<Value>,
    /// Of the last node.
    x: f64,
    y: f64,
    /// That node, and the port by which the row goes on.
    last: Option<(String, Option<&'static str>)>,
}

impl Row {
    fn follow(&mut self, label: &str, settings: Value, goes_on_by: Option<&'static str>) -> String {
        self.x += COLUMN;
        let id = self.place(label, settings, self.x, self.y);
        if let Some((last, port)) = self.last.replace((id.clone(), goes_on_by)) {
            self.join(&last, port, &id);
        }
        id
    }

    fn hand_off(&mut self, from: &str, port: Option<&str>, label: &str, reason: &str) {
        let id = self.place(label, json!({"type": "handoff", "reason": reason}), self.x + COLUMN, self.y + ROW);
        self.join(from, port, &id);
    }

    fn place(&mut self, label: &str, mut node: Value, x: f64, y: f64) -> String {
        let id = self.names.after(label);
        node["position"] = json!({"x": x as i64, "y": y as i64});
        if let Some(settings) = node.as_object_mut() {
            settings.shift_insert(0, "id".into(), id.as_str().into());
        }
        self.nodes.push(node);
        id
    }

    fn join(&mut self, from: &str, port: Option<&str>, to: &str) {
        self.edges.push(match port {
            Some(port) => json!({"from": from, "port": port, "to": to}),
            None => json!({"from": from, "to": to}),
        });
    }
}
