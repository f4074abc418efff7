//! Translates tools into what a provider takes, and the model's calls back.

use std::collections::HashMap;

use serde_json::Value;

use super::{
    Provider, Tool, ToolId, ToolNames,
    names::loses_meaning,
    schema::{self, Aliases},
};

pub struct Toolbox {
    names: ToolNames,
    aliases: HashMap<ToolId, Aliases>,
}

impl Toolbox {
    pub fn new(providers: Vec<Provider>) -> Self {
        Self { names: ToolNames::for_all(providers), aliases: HashMap::new() }
    }

    pub fn names(&self) -> &ToolNames {
        &self.names
    }

    pub fn offer(&mut self, tools: &[Tool]) -> Vec<genai::chat::Tool> {
        for tool in tools.iter().filter(|tool| matches!(tool.id, ToolId::Builtin(_))) {
            self.names.assign(&tool.id);
        }
        tools.iter().map(|tool| self.translate(tool)).collect()
    }

    fn translate(&mut self, tool: &Tool) -> genai::chat::Tool {
        let name = self.names.assign(&tool.id);
        let description = match &tool.id {
            ToolId::Function(declared) if tool.description.is_empty() => declared.clone(),
            ToolId::Function(declared) if loses_meaning(declared, &name) => format!("{declared}: {}", tool.description),
            _ => tool.description.clone(),
        };
        let (schema, aliases) = schema::simplify(tool.parameters.as_ref());
        self.aliases.insert(tool.id.clone(), aliases);
        genai::chat::Tool::new(name).with_description(description).with_schema(schema).with_strict(false)
    }

    /// A name that was never offered is taken for a declared one, which the host then judges.
    pub fn resolve(&self, name: &str, arguments: Value) -> (ToolId, Value) {
        let tool = self.names.tool(name).cloned().unwrap_or_else(|| ToolId::Function(name.to_owned()));
        let arguments = match self.aliases.get(&tool) {
            Some(aliases) => aliases.restore(arguments),
            None => arguments,
        };
        (tool, arguments)
    }
}
