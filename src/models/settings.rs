//! The flags that choose the server's default models.

use std::time::Duration;

use url::Url;

use super::{
    ModelName, Provider,
    connections::Prices,
    endpoint::{Dialer, Endpoint, Origin},
};
use crate::error::{Error, Result};

#[derive(Clone, clap::Args)]
pub struct ModelSettings {
    /// The AI agent's model, on sites that choose none. PROVIDER is openai, anthropic, gemini or openai-compatible
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: Option<ModelName>,

    /// Where the model is served, as in http://127.0.0.1:11434/v1 [default: the provider's own API]
    #[arg(long, value_name = "URL")]
    model_url: Option<Url>,

    /// The model's API key [default: the provider's usual variable, such as OPENAI_API_KEY]
    #[arg(long, value_name = "KEY")]
    model_key: Option<String>,

    /// What a million input and output tokens of the model cost, as in 0.25,2 [default: unknown]
    #[arg(long, value_name = "INPUT,OUTPUT", value_parser = parse_prices)]
    pub(super) model_prices: Option<Prices>,

    /// Whether visitors' pictures are sent to the model
    #[arg(long, value_name = "BOOL", default_value = "true", action = clap::ArgAction::Set)]
    pub(super) model_pictures: bool,

    /// How long a silent or failing model may keep a visitor waiting, retries included. Raise it for a slow model
    #[arg(long, value_name = "SECONDS", default_value = "80", value_parser = parse_timeout)]
    pub(super) model_timeout: Duration,

    /// The model that finds articles by meaning, on sites that choose none. PROVIDER is openai, gemini or openai-compatible
    #[arg(long, value_name = "PROVIDER:NAME")]
    embedding_model: Option<ModelName>,

    /// Where the embedding model is served [default: the provider's own API]
    #[arg(long, value_name = "URL")]
    embedding_url: Option<Url>,

    /// The embedding model's API key [default: the provider's usual variable]
    #[arg(long, value_name = "KEY")]
    embedding_key: Option<String>,
}

impl ModelSettings {
    pub(super) fn chat_endpoint(&self) -> Result<Option<Endpoint>> {
        if self.model.is_none() && self.model_url.is_some() {
            return Err(Error::invalid("--model-url needs --model PROVIDER:NAME, as in openai-compatible:NAME."));
        }
        let found = self.model.as_ref().map(|name| endpoint("model", name, &self.model_url, &self.model_key));
        found.transpose().map_err(|cause| Error::invalid(format!("Cannot use the model: {cause}.")))
    }

    pub(super) fn embedding_endpoint(&self) -> Result<Option<Endpoint>> {
        let found = match &self.embedding_model {
            None if self.embedding_url.is_some() => Err("--embedding-url needs --embedding-model PROVIDER:NAME".into()),
            None => Ok(None),
            Some(name) if name.provider == Provider::Anthropic => Err("Anthropic has no embedding models".into()),
            Some(name) => endpoint("embedding", name, &self.embedding_url, &self.embedding_key).map(Some),
        };
        found.map_err(|cause| Error::invalid(format!("Cannot use the embedding model: {cause}.")))
    }
}

/// Without `key`, reads the provider's usual variable. A server at `url` may need no key at all.
fn endpoint(word: &'static str, name: &ModelName, url: &Option<Url>, key: &Option<String>) -> Result<Endpoint, String> {
    let provider = name.provider;
    let base_url = provider.base_url(url.as_ref(), &format!("--{word}-url"))?;
    let from_environment = provider.key_variables().iter().filter_map(|variable| std::env::var(variable).ok());
    let key = key.iter().cloned().chain(from_environment).map(|key| key.trim().to_owned()).find(|key| !key.is_empty());
    if key.is_none() && url.is_none() {
        return Err(format!("the model {name} needs an API key. Set {}", provider.key_advice(word)));
    }
    let (name, origin) = (name.clone(), Origin::Flags(word));
    Ok(Endpoint { name, origin, url: base_url, key: Ok(key), dialer: Dialer::new(None) })
}

fn parse_prices(text: &str) -> Result<Prices, &'static str> {
    let price = |text: &str| text.trim().parse().ok().filter(|price: &f64| price.is_finite() && *price >= 0.0);
    let prices = text.split_once(',').and_then(|(input, output)| price(input).zip(price(output)));
    prices.map(|(input, output)| Prices { input, output }).ok_or("give two numbers, as in 0.25,2")
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.1 to 3600")
}
