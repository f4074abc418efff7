//! The flags that choose the model.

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
}

impl ModelSettings {
    pub fn model(&self) -> Result<Option<Model>, Error> {
        if self.model.is_none() && self.model_url.is_some() {
            return Err(Error::invalid("--model-url needs --model PROVIDER:NAME, as in openai-compatible:NAME."));
        }
        let model = self.model.clone().map(|name| Model::new(name, self.model_url.as_ref(), self.model_key.clone()));
        model.transpose().map_err(|cause| Error::invalid(format!("Cannot use the model: {cause}.")))
    }
}
