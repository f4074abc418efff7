use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::common::{ERROR, Exit, OK, VARIABLE_NAME, default_timeout_s};
use crate::{
    flows::{
        browser::Invocation,
        context::{Context, Stop},
        template,
    },
    protocol::{Call, CallerKind, LEFT_OUT, wire_name},
};

/// Calls one of the page's functions in the visitor's browser. Leaves by `ok` or by `error`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WidgetFunction {
    /// The function's name, exactly as the page declares it.
    #[schemars(length(min = 1, max = 128))]
    function: String,
    /// An object, whose strings are templates. A string that is one `{{ expression }}` keeps that value's type.
    #[serde(default = "no_arguments")]
    #[schemars(extend("type" = "object"))]
    pub arguments: Value,
    /// How long to wait for the handler, in seconds.
    #[serde(default = "default_timeout_s")]
    #[schemars(range(min = 1, max = 300))]
    timeout_s: u64,
    /// The variable that gets the result.
    #[schemars(pattern(VARIABLE_NAME))]
    save_as: Option<String>,
}

fn no_arguments() -> Value {
    json!({})
}

impl WidgetFunction {
    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let arguments = template::render_json(&self.arguments, context.variables.values());
        let arguments = arguments.map_err(Stop::in_setting("arguments"))?;
        let invocation = Invocation {
            caller: CallerKind::Flow,
            name: &self.function,
            arguments: arguments.clone(),
            timeout_s: self.timeout_s,
            allowed_functions: &[],
        };
        let call = context.call(invocation).await?;
        // Only now is it known whether the arguments are sensitive.
        context.step.input = json!({ "function": self.function, "arguments": arguments });
        context.output(self.save_as.as_deref(), Value::clone(&call.result));
        if let Some(error) = &call.error {
            context.output_error(wire_name(&error.code), &error.message);
        }
        self.store_without_page(context, &call);
        Ok(Exit::Port(if call.error.is_some() { ERROR } else { OK }.into()))
    }

    /// The call's own record has what it quoted of the page, for as long as that is kept.
    fn store_without_page(&self, context: &mut Context, call: &Call) {
        let (kept, mut result) = (call.without_page(), Value::clone(&call.result));
        for (field, value) in result.as_object_mut().into_iter().flatten() {
            if kept.result.get(field).is_none() && !value.is_null() {
                *value = LEFT_OUT.into();
            }
        }
        if let Some(name) = &self.save_as {
            context.variables.store_as(name, result.clone());
        }
        context.step.output = result;
        if let Some(error) = &kept.error {
            let error = json!({ "code": error.code, "message": error.message });
            context.variables.store_as("error", error.clone());
            context.step.output["error"] = error;
        }
    }
}
