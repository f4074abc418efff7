//! Ids for the new nodes and names for their variables, which nothing in the draft has.

use std::collections::HashSet;

use serde_json::Value;

use crate::{flows::variables::BUILT_IN, protocol::tool_name, redaction::words_of_label};

/// These mean something else in a template.
const RESERVED: &str = "and or not in is if else true false none self loop super range dict namespace arguments";
const STEM_CHARS: usize = 40;

pub struct Names(HashSet<String>);

impl Names {
    pub fn taken_in(draft: &Value) -> Self {
        let nodes = draft["nodes"].as_array().into_iter().flatten();
        let used = nodes.flat_map(|node| [&node["id"], &node["save_as"]]).filter_map(Value::as_str);
        Self(used.chain(BUILT_IN).chain(RESERVED.split(' ')).map(str::to_owned).collect())
    }

    /// One that serves as either.
    pub fn after(&mut self, label: &str) -> String {
        let spelled = tool_name(&words_of_label(label).join("_"));
        let stem: String = spelled.replace('-', "_").chars().take(STEM_CHARS).collect();
        let stem = if stem.starts_with(|c: char| c.is_ascii_digit()) { format!("_{stem}") } else { stem };
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}
