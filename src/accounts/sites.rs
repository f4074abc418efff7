use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::{actor::Actor, admin_log, origins, secret};
use crate::{
    broker::{Notice, Topic},
    db::{Json, Row, Tx},
    error::{Error, Kind, Result, required_text},
    protocol::{Appearance, Member, ModelId, Site, SiteKey, limits, nullable},
};

pub(super) const IDENTITY_SECRET_PREFIX: &str = "phi";
const COLUMNS: &str = "key, name, origins, appearance, pinned_only, previous_identity_secret, model_id, fallback_model_id, \
    embedding_model_id";
const MOST_ORIGINS: usize = 100;
const NAME_CHARS: usize = 100;
const GREETING_CHARS: usize = 500;
/// Of each field of a setting. A site's wording can have a megabyte.
const LOGGED_CHARS: usize = 2_000;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSite {
    pub name: String,
    pub origins: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedSite {
    #[serde(flatten)]
    pub site: Site,
    /// Signs the site's user tokens. It is shown only now.
    pub identity_secret: String,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteChanges {
    pub name: Option<String>,
    pub origins: Option<Vec<String>>,
    pub appearance: Option<Appearance>,
    pub pinned_only: Option<bool>,
    /// A chat model, or null for the server's default.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<ModelId>)]
    pub model: Option<Option<ModelId>>,
    /// A chat model, or null for none.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<ModelId>)]
    pub fallback_model: Option<Option<ModelId>>,
    /// An embedding model, or null for the server's default.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<ModelId>)]
    pub embedding_model: Option<Option<ModelId>>,
}

pub fn create(tx: &Tx, by: Option<&Actor>, new: NewSite) -> Result<CreatedSite> {
    let appearance =
        Appearance { title: new.name.clone(), color: "#4f46e5".into(), greeting: "Hello! How can we help?".into() };
    let site = checked(Site {
        key: SiteKey::generate(),
        name: new.name,
        origins: new.origins,
        appearance,
        pinned_only: false,
        rotating_secret: false,
        model: None,
        fallback_model: None,
        embedding_model: None,
    })?;
    let identity_secret = secret::generate(IDENTITY_SECRET_PREFIX);
    tx.execute(
        "INSERT INTO sites (key, name, origins, appearance, identity_secret) VALUES (?1, ?2, ?3, ?4, ?5)",
        &[&site.key, &site.name, &Json(&site.origins), &Json(&site.appearance), &identity_secret],
    )?;
    admin_log::record(tx, by, "site.added", &site)?;
    Ok(CreatedSite { site, identity_secret })
}

pub fn update(tx: &Tx, by: Option<&Actor>, key: &SiteKey, changes: SiteChanges) -> Result<Site> {
    let site = get(tx, key)?;
    let site = checked(Site {
        name: changes.name.unwrap_or(site.name),
        origins: changes.origins.unwrap_or(site.origins),
        appearance: changes.appearance.unwrap_or(site.appearance),
        pinned_only: changes.pinned_only.unwrap_or(site.pinned_only),
        model: changes.model.unwrap_or(site.model),
        fallback_model: changes.fallback_model.unwrap_or(site.fallback_model),
        embedding_model: changes.embedding_model.unwrap_or(site.embedding_model),
        ..site
    })?;
    tx.execute(
        "UPDATE sites SET name = ?2, origins = ?3, appearance = ?4, pinned_only = ?5, model_id = ?6,
             fallback_model_id = ?7, embedding_model_id = ?8 WHERE key = ?1",
        &[
            &site.key,
            &site.name,
            &Json(&site.origins),
            &Json(&site.appearance),
            &site.pinned_only,
            &site.model,
            &site.fallback_model,
            &site.embedding_model,
        ],
    )?;
    tx.publish(Topic::Sites, Notice::Changed);
    admin_log::record(tx, by, "site.updated", &site)?;
    Ok(site)
}

/// Hides it from everyone, and turns off its flow, webhooks and alerts. `privacy` deletes its row after all its data.
pub fn mark_deleted(tx: &Tx, key: &SiteKey) -> Result<()> {
    tx.publish(Topic::Team, Notice::AccessChanged);
    tx.publish(Topic::Sites, Notice::Changed);
    let sql = "UPDATE sites SET deleted = 1, flow_since = NULL, journaled = 0, alerted_at = ?2 WHERE key = ?1";
    tx.execute(sql, &[key, &i64::MAX])
}

/// The site, if it is one of the member's.
pub fn get_for(tx: &Tx, member: &Member, key: &SiteKey) -> Result<Site> {
    if member.has_site(key) { get(tx, key) } else { Err(unknown(key)) }
}

pub fn get(tx: &Tx, key: &SiteKey) -> Result<Site> {
    tx.optional(&format!("SELECT {COLUMNS} FROM sites WHERE key = ?1 AND deleted = 0"), &[key], read)?
        .ok_or_else(|| unknown(key))
}

pub(super) fn unknown(key: &SiteKey) -> Error {
    Error::new(Kind::NotFound, "unknown_site", format!("There is no site with the key {:?}.", limits::cut(&key.0, 64)))
}

/// The site, if its widget may run on `origin`.
pub fn get_for_origin(tx: &Tx, key: &SiteKey, origin: &str) -> Result<Site> {
    let site = get(tx, key)?;
    origins::require(&site.origins, origin).map(|()| site)
}

/// Whether a published flow answers its visitors.
pub fn has_flow(tx: &Tx, key: &SiteKey) -> Result<bool> {
    tx.exists("SELECT 1 FROM sites WHERE key = ?1 AND flow_since IS NOT NULL", &[key])
}

pub fn list(tx: &Tx) -> Result<Vec<Site>> {
    tx.all(&format!("SELECT {COLUMNS} FROM sites WHERE deleted = 0 ORDER BY key"), &[], read)
}

/// A part of a site's settings that one feature owns. A site that has not set it has the default.
pub trait Setting: Default + Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;

    fn check(&self) -> Result<()>;
}

pub fn setting<T: Setting>(tx: &Tx, key: &SiteKey) -> Result<T> {
    let sql = "SELECT value FROM site_settings WHERE site_key = ?1 AND name = ?2";
    Ok(tx.optional(sql, &[key, &T::NAME], |row| row.json("value"))?.unwrap_or_default())
}

/// The sites that have saved it.
pub fn with_setting<T: Setting>(tx: &Tx) -> Result<Vec<SiteKey>> {
    let sql = "SELECT key FROM sites JOIN site_settings t ON t.site_key = key WHERE deleted = 0 AND t.name = ?1";
    tx.all(sql, &[&T::NAME], |row| row.get("key"))
}

/// The admin log gets its fields, so none may be a secret.
pub fn set<T: Setting>(tx: &Tx, by: &Actor, key: &SiteKey, setting: &T) -> Result<()> {
    get(tx, key)?;
    setting.check()?;
    tx.execute(
        "INSERT INTO site_settings (site_key, name, value) VALUES (?1, ?2, ?3)
         ON CONFLICT (site_key, name) DO UPDATE SET value = excluded.value",
        &[key, &T::NAME, &Json(setting)],
    )?;
    admin_log::record(tx, Some(by), &format!("{}.set", T::NAME), log_details(key, setting))
}

fn log_details<T: Setting>(key: &SiteKey, setting: &T) -> Value {
    let fields = match json!(setting) {
        Value::Object(fields) => fields,
        other => Map::from_iter([(T::NAME.to_owned(), other)]),
    };
    let mut details = json!({"site": key});
    for (name, value) in fields {
        let text = value.to_string();
        details[name] =
            if text.chars().count() > LOGGED_CHARS { limits::cut(&text, LOGGED_CHARS).into() } else { value };
    }
    details
}

fn read(row: &Row) -> Result<Site> {
    Ok(Site {
        key: row.get("key")?,
        name: row.get("name")?,
        origins: row.json("origins")?,
        appearance: row.json("appearance")?,
        pinned_only: row.get("pinned_only")?,
        rotating_secret: row.get::<Option<String>>("previous_identity_secret")?.is_some(),
        model: row.get("model_id")?,
        fallback_model: row.get("fallback_model_id")?,
        embedding_model: row.get("embedding_model_id")?,
    })
}

fn checked(site: Site) -> Result<Site> {
    let name = required_text("site's name", &site.name, NAME_CHARS)?;
    if !(1..=MOST_ORIGINS).contains(&site.origins.len()) {
        return Err(Error::invalid(format!("A site needs 1 to {MOST_ORIGINS} allowed origins.")));
    }
    let Appearance { title, color, greeting } = site.appearance;
    if !color.strip_prefix('#').is_some_and(|hex| hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit())) {
        return Err(Error::invalid("The colour must be written as #rrggbb."));
    }
    if greeting.chars().count() > GREETING_CHARS {
        return Err(Error::invalid(format!("The greeting may have at most {GREETING_CHARS} characters.")));
    }
    Ok(Site {
        name,
        origins: site.origins.iter().map(|origin| origins::normalize(origin)).collect::<Result<_>>()?,
        appearance: Appearance { title: required_text("widget's title", &title, NAME_CHARS)?, color, greeting },
        ..site
    })
}
