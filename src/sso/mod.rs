//! Single sign-on by OpenID Connect's code flow, with one provider for the whole team.
//!
//! A sign-in can be finished once, on any server, and only by the browser that began it. Nothing about the provider is
//! cached, so its new keys and endpoints count at once. `accounts::sso_accounts` decides whose an account is.

mod attempts;
mod claims;
mod client;
mod provider;
mod transport;

pub use attempts::{Attempt, LIFETIME as ATTEMPT_LIFETIME};
use client::Client;
pub use provider::{NewSsoProvider, SsoProvider, get as provider};
use transport::Transport;

use crate::{
    accounts::{Actor, sso_accounts::SsoAccount},
    db::{Db, Lock, Tx},
    error::{Error, Kind, Result},
    outbound::Outbound,
    secrets::Vault,
};

/// A page of the console, which hands the provider's answer on. A request from there carries the strict cookies that
/// the provider's redirect does not.
const RETURN_PATH: &str = "/sso";

#[derive(Clone)]
pub struct Sso {
    db: Db,
    vault: Vault,
    transport: Transport,
    pub redirect_url: String,
}

impl Sso {
    pub fn new(db: Db, vault: Vault, outbound: Outbound, public_url: &str) -> Self {
        Self { db, vault, transport: Transport(outbound), redirect_url: format!("{public_url}{RETURN_PATH}") }
    }

    /// Saves the provider if it passes the check.
    pub async fn set(&self, admin: Actor, new: NewSsoProvider) -> Result<SsoProvider> {
        let vault = self.vault.clone();
        let (mut provider, secret) = self.db.read(move |tx| new.complete(tx, &vault)).await?;
        self.vault.require_key()?;
        let client = self.discover(&provider, &secret).await?;
        client.check().await?;
        provider.issuer = client.issuer().into();
        let vault = self.vault.clone();
        let save = move |tx: &Tx| provider::set(tx, &vault, &admin, &provider, &secret).map(|()| provider);
        self.db.write(Lock::Team, save).await
    }

    pub async fn remove(&self, admin: Actor) -> Result<()> {
        self.db.write(Lock::Team, move |tx| provider::remove(tx, &admin)).await
    }

    pub async fn check(&self) -> Result<()> {
        self.client().await?.check().await
    }

    /// Returns where to send the browser.
    pub async fn begin(&self, attempt: Attempt, choose_account: bool) -> Result<String> {
        let url = self.client().await?.authorization_url(&attempt, choose_account);
        self.db.write(Lock::Team, move |tx| attempt.store(tx)).await.map(|()| url)
    }

    /// Asks the provider who signed in, and keeps that for [`Attempt::take`]. The provider tells it only once, but a
    /// member with a second factor comes back with their code.
    pub async fn identify(&self, attempt: &Attempt, authorization_code: String) -> Result<SsoAccount> {
        let (read, write) = (attempt.clone(), attempt.clone());
        if let Some(account) = self.db.look_up(move |tx| read.account(tx)).await? {
            return Ok(account);
        }
        let account = self.client().await?.account(attempt, authorization_code).await?;
        self.db.write(Lock::Team, move |tx| write.keep(tx, &account).map(|()| account)).await
    }

    async fn client(&self) -> Result<Client> {
        let vault = self.vault.clone();
        let read = move |tx: &Tx| Ok(provider::get(tx)?.zip(provider::secret(tx, &vault)?));
        let none = || Error::new(Kind::Conflict, "no_sso", "Single sign-on is not set up.");
        let (provider, secret) = self.db.read(read).await?.ok_or_else(none)?;
        self.discover(&provider, &secret).await
    }

    async fn discover(&self, provider: &SsoProvider, secret: &str) -> Result<Client> {
        Client::discover(self.transport.clone(), &provider.issuer, &provider.client_id, secret, &self.redirect_url)
            .await
    }
}
