//! The models that admins have connected. Write under `Lock::Team`, and choose one for a site under it too.

use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use utoipa::ToSchema;

use super::{ModelName, Models, Provider};
use crate::{
    accounts::{
        Actor, admin_log,
        sites::{self, SiteChanges},
    },
    broker::{Audience, Notice, Topic},
    db::{Json, Row, Tx},
    error::{Error, Kind, Result, required_text},
    protocol::{ModelId, Site, Subject, nullable},
    secrets::{self, Slot},
};

pub(super) const MOST: usize = 100;
const NAME_CHARS: usize = 200;
const URL_CHARS: usize = 2_000;
const KEY_CHARS: usize = 8_000;
const HIGHEST_PRICE: f64 = 1e9;
const COLUMNS: &str = "id, name, url, is_embedding, has_key, pictures, prices, revision, trouble";

#[derive(Clone, Serialize, ToSchema)]
#[schema(as = ModelConnection)]
pub struct Connection {
    pub id: ModelId,
    provider: Provider,
    /// The provider's name for it.
    model: String,
    /// Null for the provider's own API.
    #[schema(required)]
    url: Option<String>,
    #[serde(rename = "use")]
    pub(super) purpose: Use,
    /// The key itself never comes back.
    has_key: bool,
    /// Whether visitors' pictures are sent to it.
    pub(super) pictures: bool,
    #[schema(required)]
    pub(super) prices: Option<Prices>,
    /// What was wrong at its last check, or when an AI agent last asked it. Null if nothing was.
    #[schema(required)]
    pub trouble: Option<String>,
    #[serde(skip)]
    pub(super) revision: i64,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ModelUse)]
pub enum Use {
    #[default]
    Chat,
    Embedding,
}

/// What a million tokens cost, in one currency for all models.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ModelPrices)]
pub struct Prices {
    #[schema(minimum = 0)]
    pub input: f64,
    #[serde(default)]
    #[schema(minimum = 0)]
    pub output: f64,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewModel {
    provider: Provider,
    /// The provider's name for it.
    model: String,
    /// Where it is served. `openai-compatible` needs it, and the others have their own API by default.
    url: Option<String>,
    /// A provider's own API needs it. The server's variables are never read in its place.
    key: Option<String>,
    #[serde(default, rename = "use")]
    purpose: Use,
    /// Whether visitors' pictures are sent to it. By default they are.
    pictures: Option<bool>,
    prices: Option<Prices>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelChanges {
    provider: Option<Provider>,
    model: Option<String>,
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>)]
    url: Option<Option<String>>,
    /// Null removes it. If there is one, a new `provider` or `url` needs it again.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>)]
    key: Option<Option<String>>,
    pictures: Option<bool>,
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<Prices>)]
    prices: Option<Option<Prices>>,
}

impl Connection {
    pub fn name(&self) -> ModelName {
        ModelName { provider: self.provider, name: self.model.clone() }
    }

    pub fn is_used_by(&self, site: &Site) -> bool {
        [&site.model, &site.fallback_model, &site.embedding_model].into_iter().flatten().any(|id| *id == self.id)
    }

    pub(super) fn base_url(&self) -> Result<Url> {
        let not_a_url = |_| Error::invalid("Write the address in full, as in https://models.example.com/v1.");
        let url = self.url.as_deref().map(Url::parse).transpose().map_err(not_a_url)?;
        let base_url = self.provider.base_url(url.as_ref(), "an address");
        base_url.map_err(|cause| Error::invalid(format!("Cannot use the model: {cause}.")))
    }

    fn check(&self) -> Result<()> {
        let url = self.base_url()?;
        let is_price = |price: f64| (0.0..=HIGHEST_PRICE).contains(&price);
        let problem = if self.model.contains(|c: char| c.is_control()) {
            "The model's name must be one line."
        } else if self.url.as_ref().is_some_and(|url| url.len() > URL_CHARS) {
            "The address is too long."
        } else if !url.username().is_empty() || url.password().is_some() {
            "An address is not kept secret, so it cannot hold a name or a password. Give a key."
        } else if self.url.is_none() && !self.has_key {
            "The provider's own API needs a key."
        } else if self.purpose == Use::Embedding && self.provider == Provider::Anthropic {
            "Anthropic has no embedding models."
        } else if self.prices.is_some_and(|prices| !is_price(prices.input) || !is_price(prices.output)) {
            "A price must be from 0 to 1,000,000,000."
        } else {
            return Ok(());
        };
        Err(Error::invalid(problem))
    }
}

impl Models {
    pub fn connect(&self, tx: &Tx, by: &Actor, new: NewModel) -> Result<Connection> {
        if list(tx)?.len() >= MOST {
            return Err(Error::invalid(format!("There may be at most {MOST} models. Delete one first.")));
        }
        let key = given(new.key);
        let connection = Connection {
            id: ModelId::generate(),
            provider: new.provider,
            model: required_text("model's name", &new.model, NAME_CHARS)?,
            url: given(new.url),
            purpose: new.purpose,
            has_key: key.is_some(),
            pictures: new.pictures.unwrap_or(true) && new.purpose == Use::Chat,
            prices: new.prices,
            trouble: None,
            revision: 0,
        };
        self.store(tx, &connection, key)?;
        log(tx, by, "model.added", &connection).map(|()| connection)
    }

    pub fn change(&self, tx: &Tx, by: &Actor, id: &ModelId, changes: ModelChanges) -> Result<Connection> {
        let (old, key) = (get(tx, id)?, changes.key.map(given));
        let mut new = Connection {
            provider: changes.provider.unwrap_or(old.provider),
            model: required_text("model's name", changes.model.as_ref().unwrap_or(&old.model), NAME_CHARS)?,
            url: changes.url.map_or(old.url.clone(), given),
            has_key: key.as_ref().map_or(old.has_key, Option::is_some),
            pictures: changes.pictures.unwrap_or(old.pictures) && old.purpose == Use::Chat,
            prices: changes.prices.unwrap_or(old.prices),
            revision: old.revision + 1,
            ..old.clone()
        };
        let has_moved = new.provider != old.provider || new.base_url()? != old.base_url()?;
        if has_moved && old.has_key && key.is_none() {
            let message = "A key goes only to the address that it was given for. Enter the key again.";
            return Err(Error::new(Kind::Invalid, "key_needed", message));
        }
        if has_moved || key.is_some() || new.model != old.model {
            new.trouble = None;
        }
        let key = match key {
            Some(key) => key,
            // Its label names the model, so a key that can be read is stored anew.
            None => self.0.vault.get(tx, &key_name(id)).or_else(unless_unreadable)?,
        };
        self.store(tx, &new, key)?;
        log(tx, by, "model.updated", &new).map(|()| new)
    }

    fn store(&self, tx: &Tx, connection: &Connection, key: Option<String>) -> Result<()> {
        connection.check()?;
        let refused = |refusal| Error::new(Kind::Invalid, "address_not_allowed", format!("{refusal}"));
        self.0.guarded.check(&connection.base_url()?).map_err(refused)?;
        let Connection { id, url, purpose, has_key, pictures, prices, revision, trouble, .. } = connection;
        let (name, slot) = (connection.name().to_string(), key_name(id));
        match key {
            Some(key) if key.len() > KEY_CHARS || !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Err(Error::invalid("That is not a key: it has spaces or unusual characters, or is too long."));
            }
            Some(key) => {
                let label = format!("The key of the model {name}");
                self.0.vault.put(tx, Slot { name: &slot, label: &label, site: None }, &key)?;
            }
            None if !has_key => secrets::remove(tx, &slot)?,
            None => {}
        }
        tx.publish(Topic::Models, Notice::Changed);
        tx.execute(
            &format!(
                "INSERT INTO models ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE
                 SET name = ?2, url = ?3, has_key = ?5, pictures = ?6, prices = ?7, revision = ?8, trouble = ?9"
            ),
            &[id, &name, url, &(*purpose == Use::Embedding), has_key, pictures, &Json(prices), revision, trouble],
        )
    }
}

fn unless_unreadable(error: Error) -> Result<Option<String>> {
    if error.code == "secret_unreadable" { Ok(None) } else { Err(error) }
}

/// Refused while a site uses it, whose visitors' messages would otherwise go to another provider unasked.
pub fn delete(tx: &Tx, by: &Actor, id: &ModelId) -> Result<()> {
    let connection = get(tx, id)?;
    if let Some(site) = sites::list(tx)?.iter().find(|site| connection.is_used_by(site)) {
        let message = format!("The site {} uses this model. Choose another for it first.", site.name);
        return Err(Error::new(Kind::Conflict, "model_in_use", message));
    }
    secrets::remove(tx, &key_name(id))?;
    tx.execute("DELETE FROM models WHERE id = ?1", &[id])?;
    log(tx, by, "model.removed", &connection)
}

/// To be called before a site is changed: refuses a model that is unknown or for another use.
pub fn admit_choice(tx: &Tx, changes: &SiteChanges) -> Result<()> {
    for (field, choice, purpose, kind) in [
        ("model", &changes.model, Use::Chat, "a chat"),
        ("fallback_model", &changes.fallback_model, Use::Chat, "a chat"),
        ("embedding_model", &changes.embedding_model, Use::Embedding, "an embedding"),
    ] {
        if let Some(Some(id)) = choice
            && find(tx, id)?.is_none_or(|connection| connection.purpose != purpose)
        {
            return Err(Error::invalid(format!("`{field}` must be the id of {kind} model, or null.")));
        }
    }
    if changes.embedding_model.is_some() {
        tx.publish(Topic::Models, Notice::Changed);
    }
    Ok(())
}

/// Oldest first.
pub fn list(tx: &Tx) -> Result<Vec<Connection>> {
    tx.all(&format!("SELECT {COLUMNS} FROM models ORDER BY id"), &[], read)
}

pub fn get(tx: &Tx, id: &ModelId) -> Result<Connection> {
    find(tx, id)?.ok_or_else(|| Error::not_found("model"))
}

/// Does nothing if the connection has been changed since `asked` was read.
pub(super) fn note_trouble(tx: &Tx, asked: &Connection, trouble: Option<String>) -> Result<()> {
    tx.announce(Audience::Admins(None), Subject::Settings, None);
    let sql = "UPDATE models SET trouble = ?3 WHERE id = ?1 AND revision = ?2";
    tx.execute(sql, &[&asked.id, &asked.revision, &trouble])
}

pub(super) fn key_name(id: &ModelId) -> String {
    format!("model:{id}")
}

fn find(tx: &Tx, id: &ModelId) -> Result<Option<Connection>> {
    tx.optional(&format!("SELECT {COLUMNS} FROM models WHERE id = ?1"), &[id], read)
}

fn given(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn log(tx: &Tx, by: &Actor, action: &str, connection: &Connection) -> Result<()> {
    let Connection { id, url, purpose, has_key, pictures, prices, .. } = connection;
    // Some gateways take their key in the query.
    let url = url.as_ref().and_then(|url| url.split('?').next());
    let name = connection.name().to_string();
    let details = json!({
        "id": id, "name": name, "url": url, "use": purpose, "has_key": has_key, "pictures": pictures, "prices": prices,
    });
    admin_log::record(tx, Some(by), action, details)
}

fn read(row: &Row) -> Result<Connection> {
    let ModelName { provider, name } = row.get::<String>("name")?.parse().map_err(Error::internal)?;
    Ok(Connection {
        id: row.get("id")?,
        provider,
        model: name,
        url: row.get("url")?,
        purpose: if row.get("is_embedding")? { Use::Embedding } else { Use::Chat },
        has_key: row.get("has_key")?,
        pictures: row.get("pictures")?,
        prices: row.json("prices")?,
        trouble: row.get("trouble")?,
        revision: row.get("revision")?,
    })
}
