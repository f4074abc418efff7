use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::common::Exit;
use crate::flows::{
    context::{Context, Stop},
    template,
};

/// Leaves by its `true` or its `false` port.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// An expression without braces, such as `cart.total > 100` or `"refund" in message | lower`.
    #[serde(rename = "if")]
    #[schemars(length(min = 1, max = 2_000))]
    pub expression: String,
}

impl Condition {
    pub fn run(&self, context: &mut Context) -> Result<Exit, Stop> {
        context.step.input = json!({ "if": self.expression });
        let holds = template::is_true(&self.expression, context.variables.values()).map_err(Stop::in_setting("if"))?;
        context.step.output = holds.into();
        Ok(Exit::Port(holds.to_string()))
    }
}
