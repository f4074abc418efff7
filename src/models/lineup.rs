//! The models that one answer may ask, and what it finds out about them.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{
    Failure, Model, Provider,
    connections::{self, Connection},
};
use crate::{
    db::{Db, Lock},
    error::Result,
};

pub struct Lineup {
    pub first: Arc<Model>,
    pub fallback: Option<Arc<Model>>,
    /// Each connection as it was stored, with its trouble as of its latest request.
    standing: Mutex<Vec<(Connection, Option<String>)>>,
}

impl Lineup {
    pub(super) fn new(models: Vec<Arc<Model>>, connections: Vec<Connection>) -> Option<Self> {
        let mut models = models.into_iter();
        let standing = connections.into_iter().map(|connection| (connection.clone(), connection.trouble));
        Some(Self { first: models.next()?, fallback: models.next(), standing: Mutex::new(standing.collect()) })
    }

    /// A model that has just kept a visitor waiting in vain goes last, so that not every visitor waits for it.
    pub fn in_order(&self) -> (&Model, Option<&Model>) {
        match self.fallback.as_deref() {
            Some(fallback) if self.first.is_resting() => (fallback, Some(&self.first)),
            fallback => (&self.first, fallback),
        }
    }

    pub fn providers(&self) -> Vec<Provider> {
        [&self.first].into_iter().chain(&self.fallback).map(|model| model.provider()).collect()
    }

    pub fn unpriced(&self) -> Option<&Model> {
        [&self.first].into_iter().chain(&self.fallback).map(Arc::as_ref).find(|model| !model.has_prices())
    }

    pub fn takes_pictures(&self) -> bool {
        self.first.takes_pictures || self.fallback.as_ref().is_some_and(|model| model.takes_pictures)
    }

    /// A failure that is only this conversation's says nothing about the model.
    pub fn note(&self, model: &Model, failure: Option<&Failure>) {
        let mut standing = self.standing.lock();
        let found = standing.iter_mut().find(|(connection, _)| model.connection() == Some(&connection.id));
        if let Some((_, trouble)) = found
            && failure.is_none_or(|failure| failure.trouble().is_some())
        {
            *trouble = failure.and_then(Failure::trouble).map(str::to_owned);
        }
    }

    /// Lets admins see a failure that the fallback has hidden. It writes only when a model has begun or ceased to fail.
    pub async fn report(&self, db: &Db) -> Result<()> {
        let standing = std::mem::take(&mut *self.standing.lock());
        for (connection, trouble) in standing {
            if connection.trouble != trouble {
                db.write(Lock::Nothing, move |tx| connections::note_trouble(tx, &connection, trouble)).await?;
            }
        }
        Ok(())
    }
}
