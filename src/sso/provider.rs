//! The provider that an admin has set.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{attempts, client::DISCOVERY_PATH};
use crate::{
    accounts::{Actor, admin_log, sso_accounts},
    broker::Audience,
    db::{Json, Tx},
    error::{Error, Result, required_text},
    protocol::Subject,
    secrets::{self, Slot, Vault},
};

const SECRET: Slot = Slot { name: "sso", label: "The client secret for single sign-on", site: None };
const NAME_CHARS: usize = 40;
const TEXT_CHARS: usize = 500;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SsoProvider {
    pub name: String,
    pub issuer: String,
    pub client_id: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSsoProvider {
    /// What the team calls it, as in "Continue with Google".
    name: String,
    /// The address under which `/.well-known/openid-configuration` is found.
    issuer: String,
    client_id: String,
    /// Leave it out to keep the saved one, if the issuer and the client stay the same.
    client_secret: Option<String>,
}

impl NewSsoProvider {
    /// With its secret. The saved one is never sent to another issuer.
    pub(super) fn complete(self, tx: &Tx, vault: &Vault) -> Result<(SsoProvider, String)> {
        let issuer = required_text("issuer", &self.issuer, TEXT_CHARS)?;
        let provider = SsoProvider {
            name: required_text("provider's name", &self.name, NAME_CHARS)?,
            // Many providers show that whole address instead of the issuer.
            issuer: issuer.trim_end_matches(DISCOVERY_PATH).into(),
            client_id: required_text("client ID", &self.client_id, TEXT_CHARS)?,
        };
        let secret = match self.client_secret {
            Some(given) => Some(required_text("client secret", &given, TEXT_CHARS)?),
            None if get(tx)?.is_some_and(|saved| saved.is_same_client(&provider)) => secret(tx, vault)?,
            None => None,
        };
        Ok((provider, secret.ok_or_else(|| Error::invalid("Enter the client secret."))?))
    }
}

impl SsoProvider {
    fn is_same_client(&self, other: &Self) -> bool {
        self.issuer == other.issuer && self.client_id == other.client_id
    }
}

pub fn get(tx: &Tx) -> Result<Option<SsoProvider>> {
    tx.optional("SELECT settings FROM sso_provider", &[], |row| row.json("settings"))
}

pub(super) fn secret(tx: &Tx, vault: &Vault) -> Result<Option<String>> {
    vault.get(tx, SECRET.name)
}

pub(super) fn set(tx: &Tx, vault: &Vault, admin: &Actor, provider: &SsoProvider, secret: &str) -> Result<()> {
    // Some providers give each client its own subjects.
    if get(tx)?.is_some_and(|saved| !saved.is_same_client(provider)) {
        disconnect(tx, admin)?;
    }
    vault.put(tx, SECRET, secret)?;
    let sql = "INSERT INTO sso_provider (id, settings) VALUES (1, ?1) ON CONFLICT (id) DO UPDATE SET settings = ?1";
    tx.execute(sql, &[&Json(provider)])?;
    record(tx, admin, "sso.set", provider)
}

pub(super) fn remove(tx: &Tx, admin: &Actor) -> Result<()> {
    let provider = get(tx)?.ok_or_else(|| Error::not_found("provider"))?;
    disconnect(tx, admin)?;
    secrets::remove(tx, SECRET.name)?;
    tx.execute("DELETE FROM sso_provider", &[])?;
    record(tx, admin, "sso.removed", &provider)
}

fn disconnect(tx: &Tx, admin: &Actor) -> Result<()> {
    sso_accounts::disconnect_all(tx, admin)?;
    attempts::end_all(tx)
}

fn record(tx: &Tx, admin: &Actor, action: &str, provider: &SsoProvider) -> Result<()> {
    // Every member's account page offers it.
    tx.announce(Audience::Team, Subject::Settings, None);
    admin_log::record(tx, Some(admin), action, provider)
}
