//! The calls that the model proposes. One that the member could not run as it stands is never passed on.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::{
    agent::{Tool, ToolId},
    calls,
    pages::Function,
};

const MOST_CALLS: usize = 5;

#[derive(PartialEq, Serialize, ToSchema)]
pub struct SuggestedCall {
    /// As the page declared it.
    name: String,
    /// They fit the function's schema.
    #[schema(value_type = HashMap<String, Value>)]
    arguments: Value,
    /// For a ready-made function with a `ref`: that element's name when the page was last read.
    #[schema(required)]
    target: Option<String>,
}

pub struct Proposals<'a> {
    functions: Vec<Arc<Function>>,
    /// The latest first.
    outlines: Vec<&'a str>,
    pub calls: Vec<SuggestedCall>,
}

impl<'a> Proposals<'a> {
    pub fn new(mut functions: Vec<Arc<Function>>, outlines: Vec<&'a str>) -> Self {
        // It starts a view for the member, and tells the model nothing.
        functions.retain(|function| !(function.manifest.ready_made && function.manifest.name == "share_page"));
        Self { functions, outlines, calls: Vec::new() }
    }

    pub fn tools(&self) -> impl Iterator<Item = Tool> {
        self.functions.iter().map(|function| function.full_manifest()).map(|manifest| Tool {
            id: ToolId::Function(manifest.name),
            description: manifest.description,
            parameters: manifest.parameters,
        })
    }

    /// The error tells the model what was wrong.
    pub async fn add(&mut self, name: String, arguments: Value) -> Result<(), String> {
        let function = self.functions.iter().find(|function| function.manifest.name == name);
        let function = function.ok_or("There is no such function.")?;
        let is_blank = arguments.is_null() || arguments.as_str().is_some_and(|text| text.trim().is_empty());
        let arguments = if is_blank || function.schema.is_none() { json!({}) } else { arguments };
        calls::check_arguments(function, &arguments).await.map_err(|failure| failure.error.message)?;
        let id = arguments["ref"].as_str().filter(|_| function.manifest.ready_made);
        let target = id.and_then(|id| self.outlines.iter().find_map(|outline| calls::name_in_outline(outline, id)));
        let call = SuggestedCall { name, arguments, target };
        if self.calls.len() < MOST_CALLS && !self.calls.contains(&call) {
            self.calls.push(call);
        }
        Ok(())
    }
}
