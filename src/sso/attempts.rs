//! One trip to the provider and back. Its row, nonce and PKCE verifier all derive from the browser's cookie, so the
//! address that the provider sends back is of no use in another browser, and the database holds no secret.

use std::time::Duration;

use crate::{
    accounts::{secret, sso_accounts::SsoAccount},
    db::{Json, Tx},
    error::{Error, Kind, Result},
    protocol::Timestamp,
};

pub const LIFETIME: Duration = Duration::from_mins(15);

#[derive(Clone)]
pub struct Attempt {
    /// The secret in its cookie, which all its tabs share.
    pub browser: String,
    pub state: String,
    /// The session that is connecting an account. None for a sign-in.
    pub session: Option<String>,
}

impl Attempt {
    pub fn new(browser: Option<String>, session: Option<String>) -> Self {
        Self { browser: browser.unwrap_or_else(|| secret::generate("phb")), state: secret::generate("state"), session }
    }

    pub(super) fn nonce(&self) -> String {
        self.derive("nonce")
    }

    pub(super) fn verifier(&self) -> String {
        self.derive("verifier")
    }

    /// The session is part of it, so no other session can finish connecting, and neither can a sign-in.
    fn derive(&self, purpose: &str) -> String {
        secret::hash(&serde_json::json!([purpose, self.browser, self.state, self.session]).to_string())
    }

    pub(super) fn store(&self, tx: &Tx) -> Result<()> {
        let now = Timestamp::now();
        tx.execute("DELETE FROM sso_attempts WHERE expires_at <= ?1", &[&now])?;
        let sql = "INSERT INTO sso_attempts (key_hash, expires_at) VALUES (?1, ?2)";
        tx.execute(sql, &[&self.derive("key"), &(now + LIFETIME)])
    }

    /// None until the provider has been asked.
    pub(super) fn account(&self, tx: &Tx) -> Result<Option<SsoAccount>> {
        let sql = "SELECT account FROM sso_attempts WHERE key_hash = ?1 AND expires_at > ?2";
        tx.optional(sql, &[&self.derive("key"), &Timestamp::now()], |row| row.json("account"))?.ok_or_else(over)
    }

    pub(super) fn keep(&self, tx: &Tx, account: &SsoAccount) -> Result<()> {
        tx.execute("UPDATE sso_attempts SET account = ?2 WHERE key_hash = ?1", &[&self.derive("key"), &Json(account)])
    }

    /// Ends the attempt.
    pub fn take(&self, tx: &Tx) -> Result<SsoAccount> {
        let account = self.account(tx)?.ok_or_else(over)?;
        tx.execute("DELETE FROM sso_attempts WHERE key_hash = ?1", &[&self.derive("key")]).map(|()| account)
    }
}

pub(super) fn end_all(tx: &Tx) -> Result<()> {
    tx.execute("DELETE FROM sso_attempts", &[])
}

fn over() -> Error {
    let message = "This sign-in has expired, was already used, or began in another browser or at another address.";
    Error::new(Kind::Conflict, "sign_in_over", message)
}
