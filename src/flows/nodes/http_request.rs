use std::{collections::BTreeMap, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::common::{ERROR, Exit, OK, VARIABLE_NAME, default_timeout_s};
use crate::flows::{
    context::{Context, Stop},
    outgoing::{Answer, Blueprint, Fault, Method},
};

/// Sends an HTTP request from the server. Leaves by `ok` for a 2xx answer, and by `error` otherwise.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpRequest {
    #[serde(default)]
    #[schemars(extend("default" = "GET"))]
    method: Method,
    /// A template. The scheme and host must be written out; values in the path and query are encoded.
    #[schemars(length(min = 1, max = 2_000))]
    url: String,
    /// Each value is a template, such as `Bearer {{ secrets.SHOP_KEY }}`.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// JSON, whose strings are templates. A string that is one `{{ expression }}` keeps that value's type.
    body: Option<Value>,
    /// How long to wait, in seconds.
    #[serde(default = "default_timeout_s")]
    #[schemars(range(min = 1, max = 300))]
    timeout_s: u64,
    /// The variable that gets the answer, as `{status, body}`.
    #[schemars(pattern(VARIABLE_NAME))]
    save_as: Option<String>,
}

impl HttpRequest {
    pub fn request(&self) -> Blueprint<'_> {
        Blueprint { method: self.method, url: &self.url, headers: &self.headers, body: self.body.as_ref() }
    }

    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let (request, values) = (self.request(), context.variables.values().clone());
        let secrets = request.secrets(context.engine).await?;
        if let Ok(shown) = request.fill(values.clone(), &secrets.placeholders()) {
            context.step.input = shown.describe();
        }

        context.begin_acting().await?;
        let exchange = async {
            match &context.rehearsal {
                Some(rehearsal) => request.fill(values, &secrets.placeholders())?.rehearse(rehearsal),
                None => request.fill(values, &secrets)?.exchange(&context.engine.resources.outbound, &secrets).await,
            }
        };
        let exchange = tokio::time::timeout(Duration::from_secs(self.timeout_s), exchange);
        let timed_out =
            |_| Err(Fault::after_sending("timeout", format!("There was no answer within {} seconds.", self.timeout_s)));
        let outcome =
            context.cancel.run_until_cancelled(exchange).await.ok_or(Stop::TakenOver)?.unwrap_or_else(timed_out);

        context.output(self.save_as.as_deref(), outcome.as_ref().map_or(Value::Null, Answer::to_json));
        match outcome {
            Ok(Answer { status, .. }) if status.is_success() => return Ok(Exit::Port(OK.into())),
            Ok(Answer { status, .. }) => context.output_error("status", &format!("The answer was {status}.")),
            Err(Fault { code, message, .. }) => context.output_error(code, &message),
        }
        Ok(Exit::Port(ERROR.into()))
    }
}
