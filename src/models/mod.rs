//! The models that a server can ask: its default ones, from flags, and the connections that admins add.
//!
//! A site's choice is read from the database at each use, so a change holds at once on every server. A key goes only to
//! the address that it was given with, and an address from the console only through the outbound guard.

pub mod chat;
mod check;
pub mod connections;
mod embedder;
mod endpoint;
mod failure;
mod lineup;
mod provider;
mod settings;

use std::{sync::Arc, time::Duration};

use quick_cache::sync::Cache;
use serde::Serialize;
use utoipa::ToSchema;

pub use self::{
    chat::Model,
    check::ModelCheck,
    embedder::Embedder,
    failure::Failure,
    lineup::Lineup,
    provider::{ModelName, Provider},
    settings::ModelSettings,
};
use self::{
    connections::Connection,
    endpoint::{Dialer, Endpoint},
};
use crate::{
    accounts::sites,
    db::Tx,
    error::Result,
    outbound::Outbound,
    protocol::{ModelId, SiteKey},
    secrets::Vault,
};

#[derive(Clone)]
pub struct Models(Arc<Shared>);

struct Shared {
    default_model: Option<Arc<Model>>,
    default_embedder: Option<Embedder>,
    timeout: Duration,
    vault: Vault,
    guarded: Arc<Dialer>,
    /// By connection and revision. They are kept for what they have learnt of their models.
    known: Cache<(ModelId, i64), Arc<Model>>,
}

/// The models that a site uses, each as `PROVIDER:NAME`: those chosen for it, or else the server's.
#[derive(Serialize, ToSchema)]
pub struct SiteModels {
    /// Without one, an `ai_agent` node fails.
    #[schema(required)]
    pub model: Option<String>,
    #[schema(required)]
    pub fallback_model: Option<String>,
    /// Without one, articles are found by their words alone.
    #[schema(required)]
    pub embedding_model: Option<String>,
}

impl Models {
    pub fn new(settings: &ModelSettings, vault: Vault, outbound: Outbound) -> Result<Self> {
        let timeout = settings.model_timeout;
        let model = |endpoint| Arc::new(Model::new(endpoint, timeout, settings.model_pictures, settings.model_prices));
        Ok(Self(Arc::new(Shared {
            default_model: settings.chat_endpoint()?.map(model),
            default_embedder: settings.embedding_endpoint()?.map(Embedder::new),
            timeout,
            vault,
            guarded: Dialer::new(Some(outbound)),
            known: Cache::new(4 * connections::MOST),
        })))
    }

    /// What a site that has chosen nothing uses.
    pub fn defaults(&self) -> SiteModels {
        SiteModels {
            model: self.0.default_model.as_ref().map(|model| model.name().to_string()),
            fallback_model: None,
            embedding_model: self.0.default_embedder.as_ref().map(|embedder| embedder.name().to_owned()),
        }
    }

    pub fn names(&self, tx: &Tx, site: &SiteKey) -> Result<SiteModels> {
        let lineup = self.lineup(tx, site)?;
        Ok(SiteModels {
            model: lineup.as_ref().map(|lineup| lineup.first.name().to_string()),
            fallback_model: lineup.and_then(|lineup| lineup.fallback).map(|model| model.name().to_string()),
            embedding_model: self.embedder(tx, site)?.map(|embedder| embedder.name().to_owned()),
        })
    }

    /// Whether the site's AI agent has a model to ask.
    pub fn has_model(&self, tx: &Tx, site: &SiteKey) -> Result<bool> {
        if self.0.default_model.is_some() {
            return Ok(true);
        }
        sites::get(tx, site).map(|site| site.model.is_some() || site.fallback_model.is_some())
    }

    /// Who answers on this site. A fallback with no model before it is the model.
    pub fn lineup(&self, tx: &Tx, site: &SiteKey) -> Result<Option<Lineup>> {
        let site = sites::get(tx, site)?;
        let mut models = Vec::from_iter(self.0.default_model.clone().filter(|_| site.model.is_none()));
        let mut chosen = Vec::new();
        for id in site.model.iter().chain(site.fallback_model.iter().filter(|id| site.model.as_ref() != Some(id))) {
            let connection = connections::get(tx, id)?;
            models.push(self.model(tx, &connection)?);
            chosen.push(connection);
        }
        Ok(Lineup::new(models, chosen))
    }

    pub fn embedder(&self, tx: &Tx, site: &SiteKey) -> Result<Option<Embedder>> {
        let Some(id) = sites::get(tx, site)?.embedding_model else { return Ok(self.0.default_embedder.clone()) };
        Ok(Some(Embedder::new(self.endpoint(tx, &connections::get(tx, &id)?)?)))
    }

    fn model(&self, tx: &Tx, connection: &Connection) -> Result<Arc<Model>> {
        let key = (connection.id.clone(), connection.revision);
        if let Some(model) = self.0.known.get(&key) {
            return Ok(model);
        }
        let model = Model::new(self.endpoint(tx, connection)?, self.0.timeout, connection.pictures, connection.prices);
        let model = Arc::new(model);
        self.0.known.insert(key, model.clone());
        Ok(model)
    }

    /// A key that cannot be read fails the model's requests and nothing else, so that a fallback can take over.
    fn endpoint(&self, tx: &Tx, connection: &Connection) -> Result<Endpoint> {
        let key = match self.0.vault.get(tx, &connections::key_name(&connection.id)) {
            Err(error) if error.code == "secret_unreadable" => Err(error.message),
            key => Ok(key?),
        };
        Ok(Endpoint {
            name: connection.name(),
            origin: endpoint::Origin::Console(connection.id.clone()),
            url: connection.base_url()?,
            key,
            dialer: self.0.guarded.clone(),
        })
    }
}
