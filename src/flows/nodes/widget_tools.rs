use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::common::{NO_SUCH_TOOL, default_timeout_s};
use crate::{
    agent::{Offer, Tool, ToolId, ToolResult},
    flows::{
        browser::Invocation,
        context::{Context, Stop},
        history::describe_outcome,
    },
    protocol::{CallerKind, limits::FUNCTION_NAME_CHARS},
};

const NO_PAGE: &str = "The visitor has no browser page connected, so none of the page's functions can be called. \
    Answer without them, and say so if the request needs one.";

/// Offers an AI agent the functions that the visitor's page declares. The model decides which to call.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WidgetTools {
    /// How long to wait for each handler, in seconds.
    #[serde(default = "default_timeout_s")]
    #[schemars(range(min = 1, max = 300))]
    timeout_s: u64,
    /// The functions that the model may call, exactly as the page declares them. Empty means all.
    #[serde(default)]
    allowed_functions: Vec<String>,
}

impl WidgetTools {
    fn allows(&self, function: &str) -> bool {
        self.allowed_functions.is_empty() || self.allowed_functions.iter().any(|allowed| allowed == function)
    }

    pub async fn add_to(&self, offer: &mut Offer, context: &mut Context<'_>) -> Result<(), Stop> {
        let Some(page) = context.look_at_page().await? else {
            offer.instructions += &format!("\n\n{NO_PAGE}");
            return Ok(());
        };
        let offered = page
            .functions
            .iter()
            .filter(|manifest| manifest.callers.contains(&CallerKind::Ai) && self.allows(&manifest.name));
        offer.tools.extend(offered.map(|manifest| Tool {
            id: ToolId::Function(manifest.name.clone()),
            description: manifest.description.clone(),
            parameters: manifest.parameters.clone(),
        }));
        Ok(())
    }

    pub async fn call(&self, context: &mut Context<'_>, name: &str, arguments: Value) -> Result<ToolResult, Stop> {
        if !(1..=FUNCTION_NAME_CHARS).contains(&name.chars().count()) {
            return Ok(NO_SUCH_TOOL.to_owned().into());
        }
        let Self { timeout_s, allowed_functions } = self;
        let invocation =
            Invocation { caller: CallerKind::Ai, name, arguments, timeout_s: *timeout_s, allowed_functions };
        Ok(describe_outcome(&context.call(invocation).await?))
    }
}
