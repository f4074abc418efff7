//! The flags that choose the model.

use std::time::Duration;

use url::Url;

use super::{Model, ModelName};
use crate::error::Error;

#[derive(Clone, clap::Args)]
pub struct ModelSettings {
    /// The AI agent's model. PROVIDER is openai, anthropic, gemini or openai-compatible
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: Option<ModelName>,

    /// Where the model is served, as in http://127.0.0.1:11434/v1 [default: the provider's own API]
    #[arg(long, value_name = "URL")]
    model_url: Option<Url>,

    /// The model's API key [default: the provider's usual variable, such as OPENAI_API_KEY]
    #[arg(long, value_name = "KEY")]
    model_key: Option<String>,

    /// How long a silent or failing model may keep a visitor waiting, retries included. Raise it for a slow model
    #[arg(long, value_name = "SECONDS", default_value = "80", value_parser = parse_timeout)]
    model_timeout: Duration,
}

impl ModelSettings {
    pub fn model(&self) -> Result<Option<Model>, Error> {
        if self.model.is_none() && self.model_url.is_some() {
            return Err(Error::invalid("--model-url needs --model PROVIDER:NAME, as in openai-compatible:NAME."));
        }
        let model = self
            .model
            .clone()
            .map(|name| Model::new(name, self.model_url.as_ref(), self.model_key.clone(), self.model_timeout));
        model.transpose().map_err(|cause| Error::invalid(format!("Cannot use the model: {cause}.")))
    }
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.1 to 3600")
}
