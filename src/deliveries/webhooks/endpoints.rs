//! A site's webhooks and their secrets.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;
use utoipa::ToSchema;

use super::COURIER;
use crate::{
    accounts::{Actor, admin_log, sites},
    conversations::journal,
    db::{Json, Row, Tx},
    deliveries::outbox::{self, NewDelivery},
    error::{Error, Kind, Result},
    protocol::{Delivery, SiteKey, Timestamp, Webhook, WebhookEvent, WebhookId},
};

const WEBHOOKS_PER_SITE: usize = 10;
const COLUMNS: &str = "id, site_key, url, events, enabled, created_at";
const URL_BYTES: usize = 2_000;
/// How long a replaced secret goes on signing beside the new one, so that the receiver can be changed at leisure.
const ROTATION_OVERLAP: Duration = Duration::from_hours(24);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    #[schema(example = "https://example.com/hooks/pagehand")]
    pub url: String,
    #[schema(min_items = 1)]
    pub events: Vec<WebhookEvent>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookChanges {
    pub url: Option<String>,
    pub events: Option<Vec<WebhookEvent>>,
    pub enabled: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct WebhookWithSecret {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// Verifies its requests. It is shown only now.
    pub secret: String,
}

pub fn create(tx: &Tx, by: &Actor, site: &SiteKey, new: NewWebhook) -> Result<WebhookWithSecret> {
    let site = sites::get(tx, site)?.key;
    let NewWebhook { url, events } = new;
    let webhook =
        checked(Webhook { id: WebhookId::generate(), site, url, events, enabled: true, created_at: Timestamp::now() })?;
    if list(tx, &webhook.site)?.len() >= WEBHOOKS_PER_SITE {
        let message = format!("A site may have {WEBHOOKS_PER_SITE} webhooks. Delete one first.");
        return Err(Error::new(Kind::Conflict, "too_many_webhooks", message));
    }
    let secret = generate_secret();
    tx.execute(
        "INSERT INTO webhooks (id, site_key, url, events, enabled, secret, created_at) VALUES (?1, ?2, ?3, ?4, 1, ?5, ?6)",
        &[&webhook.id, &webhook.site, &webhook.url, &Json(&webhook.events), &secret, &webhook.created_at], )?;
    log(tx, by, "webhook.added", &webhook)?;
    keep_journal_if_needed(tx, &webhook.site)?;
    Ok(WebhookWithSecret { webhook, secret })
}

/// `by` is None when the receiver asked to be turned off.
pub fn update(tx: &Tx, by: Option<&Actor>, id: &WebhookId, changes: WebhookChanges) -> Result<Webhook> {
    let old = get(tx, id)?;
    let webhook = checked(Webhook {
        url: changes.url.unwrap_or_else(|| old.url.clone()),
        events: changes.events.unwrap_or_else(|| old.events.clone()),
        enabled: changes.enabled.unwrap_or(old.enabled),
        ..old.clone()
    })?;
    let changed = differences(&old, &webhook)?;
    if changed.is_empty() {
        return Ok(webhook);
    }
    tx.execute(
        "UPDATE webhooks SET url = ?2, events = ?3, enabled = ?4 WHERE id = ?1",
        &[id, &webhook.url, &Json(&webhook.events), &webhook.enabled],
    )?;
    let mut details = log_details(&webhook)?;
    details["changed"] = changed.into();
    if by.is_none() {
        details["reason"] = "The receiver answered 410 Gone.".into();
    }
    admin_log::record(tx, by, "webhook.updated", details)?;
    keep_journal_if_needed(tx, &webhook.site)?;
    Ok(webhook)
}

/// Each field that differs, as `{from, to}`.
fn differences(old: &Webhook, new: &Webhook) -> Result<Map<String, Value>> {
    let fields = [
        ("url", old.url != new.url, json!({"from": masked_url(old)?, "to": masked_url(new)?})),
        ("events", old.events != new.events, json!({"from": old.events, "to": new.events})),
        ("enabled", old.enabled != new.enabled, json!({"from": old.enabled, "to": new.enabled})),
    ];
    Ok(fields.into_iter().filter(|(_, differs, _)| *differs).map(|(name, _, change)| (name.into(), change)).collect())
}

/// Its deliveries may be many, so they are left for `privacy::delete_webhook`.
pub fn delete(tx: &Tx, by: &Actor, id: &WebhookId) -> Result<Webhook> {
    let webhook = get(tx, id)?;
    tx.execute("DELETE FROM webhooks WHERE id = ?1", &[id])?;
    log(tx, by, "webhook.removed", &webhook)?;
    keep_journal_if_needed(tx, &webhook.site)?;
    Ok(webhook)
}

pub fn rotate_secret(tx: &Tx, by: &Actor, id: &WebhookId) -> Result<WebhookWithSecret> {
    let (webhook, secret) = (get(tx, id)?, generate_secret());
    tx.execute(
        "UPDATE webhooks SET old_secret = secret, old_secret_expires_at = ?3, secret = ?2 WHERE id = ?1",
        &[id, &secret, &(Timestamp::now() + ROTATION_OVERLAP)],
    )?;
    log(tx, by, "webhook.secret_rotated", &webhook)?;
    Ok(WebhookWithSecret { webhook, secret })
}

fn log(tx: &Tx, by: &Actor, action: &str, webhook: &Webhook) -> Result<()> {
    admin_log::record(tx, Some(by), action, log_details(webhook)?)
}

/// Names only the host, since a URL's path is often a secret.
fn log_details(webhook: &Webhook) -> Result<Value> {
    let url = Url::parse(&webhook.url).map_err(Error::internal)?;
    Ok(json!({"site": webhook.site, "id": webhook.id, "host": url.host_str()}))
}

fn masked_url(webhook: &Webhook) -> Result<String> {
    Ok(format!("{}/…", Url::parse(&webhook.url).map_err(Error::internal)?.origin().ascii_serialization()))
}

pub fn send_test(tx: &Tx, id: &WebhookId) -> Result<Delivery> {
    let (webhook, now) = (get_enabled(tx, id)?, Timestamp::now());
    let payload = json!({"type": "webhook.test", "timestamp": now, "data": {"site": webhook.site}});
    let new =
        NewDelivery { courier: COURIER, destination: &id.0, payload, visitor: None, conversation: None, due_at: now };
    outbox::get(tx, &id.0, &outbox::enqueue(tx, new)?)
}

pub fn get(tx: &Tx, id: &WebhookId) -> Result<Webhook> {
    tx.optional(&format!("SELECT {COLUMNS} FROM webhooks WHERE id = ?1"), &[id], read)?
        .ok_or_else(|| Error::not_found("webhook"))
}

pub fn get_enabled(tx: &Tx, id: &WebhookId) -> Result<Webhook> {
    let turned_off = || Error::new(Kind::Conflict, "webhook_disabled", "This webhook is turned off.");
    Some(get(tx, id)?).filter(|webhook| webhook.enabled).ok_or_else(turned_off)
}

pub fn list(tx: &Tx, site: &SiteKey) -> Result<Vec<Webhook>> {
    tx.all(&format!("SELECT {COLUMNS} FROM webhooks WHERE site_key = ?1 ORDER BY id"), &[site], read)
}

/// The secrets that sign a request now.
pub(super) fn secrets(tx: &Tx, id: &WebhookId) -> Result<Vec<String>> {
    tx.one("SELECT secret, old_secret, old_secret_expires_at FROM webhooks WHERE id = ?1", &[id], |row| {
        let overlaps = row.get::<Option<Timestamp>>("old_secret_expires_at")? > Some(Timestamp::now());
        let old = row.get::<Option<String>>("old_secret")?.filter(|_| overlaps);
        Ok([row.get("secret")?].into_iter().chain(old).collect())
    })
}

fn generate_secret() -> String {
    format!("whsec_{}", STANDARD.encode(rand::random::<[u8; 32]>()))
}

fn keep_journal_if_needed(tx: &Tx, site: &SiteKey) -> Result<()> {
    journal::keep(tx, site, list(tx, site)?.iter().any(|webhook| webhook.enabled))
}

/// Where the address leads is checked at each request instead, since a name can come to mean another.
fn checked(mut webhook: Webhook) -> Result<Webhook> {
    let url = Url::parse(webhook.url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.filter(|url| url.as_str().len() <= URL_BYTES).ok_or_else(|| {
        Error::invalid(format!("The URL must begin with https:// or http://, and have at most {URL_BYTES} characters."))
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid("The URL cannot hold a user name or password. Verify the signature instead."));
    }
    if webhook.events.is_empty() {
        return Err(Error::invalid("A webhook needs at least one event."));
    }
    webhook.events.sort();
    webhook.events.dedup();
    Ok(Webhook { url: url.into(), ..webhook })
}

fn read(row: &Row) -> Result<Webhook> {
    Ok(Webhook {
        id: row.get("id")?,
        site: row.get("site_key")?,
        url: row.get("url")?,
        events: row.json("events")?,
        enabled: row.get("enabled")?,
        created_at: row.get("created_at")?,
    })
}
