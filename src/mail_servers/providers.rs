//! What Microsoft and Google have in common with any other OAuth provider, and the presets for those two.

use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;

use super::endpoint::{Endpoint, Protocol};
use crate::{
    error::{Error, Result, required_text},
    outbound::is_secure,
    protocol::{MailAccountSettings, MailProvider},
};

const TEXT_CHARS: usize = 2_000;
const MICROSOFT_SCOPE: &str =
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send offline_access";

/// The provider `other` needs the scope and all four URLs. For the others, each that is given replaces the preset.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMailAccount {
    provider: MailProvider,
    /// The mailbox's address.
    user: String,
    client_id: String,
    pub(super) client_secret: String,
    /// Microsoft's directory (tenant) id, which an app for one organisation needs. `common` by default.
    tenant: Option<String>,
    authorize_url: Option<String>,
    token_url: Option<String>,
    scope: Option<String>,
    /// As in `imaps://imap.example.com`.
    imap_url: Option<String>,
    /// As in `smtps://smtp.example.com`.
    smtp_url: Option<String>,
}

impl NewMailAccount {
    pub(super) fn settings(&self) -> Result<MailAccountSettings> {
        let [authorize_url, token_url, scope, imap_url, smtp_url] = self.presets()?;
        let or = |what, given: &Option<String>, preset: String| one_line(what, given.as_ref().unwrap_or(&preset));
        Ok(MailAccountSettings {
            provider: self.provider,
            user: one_line("mailbox's address", &self.user)?,
            client_id: one_line("client ID", &self.client_id)?,
            authorize_url: secure(or("authorization URL", &self.authorize_url, authorize_url)?)?,
            token_url: secure(or("token URL", &self.token_url, token_url)?)?,
            scope: or("scope", &self.scope, scope)?,
            imap_url: bare(Protocol::Imap, or("IMAP server's URL", &self.imap_url, imap_url)?)?,
            smtp_url: bare(Protocol::Smtp, or("SMTP server's URL", &self.smtp_url, smtp_url)?)?,
        })
    }

    fn presets(&self) -> Result<[String; 5]> {
        let tenant = self.tenant.as_deref().map_or("common", str::trim);
        if tenant.is_empty() || !tenant.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.')) {
            return Err(Error::invalid("The tenant must be the directory's ID or its domain."));
        }
        Ok(match self.provider {
            MailProvider::Microsoft => [
                format!("https://login.microsoftonline.com/{tenant}/oauth2/v2.0/authorize"),
                format!("https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"),
                MICROSOFT_SCOPE.into(),
                "imaps://outlook.office365.com".into(),
                "smtp://smtp.office365.com:587?tls=required".into(),
            ],
            MailProvider::Google => [
                "https://accounts.google.com/o/oauth2/v2/auth",
                "https://oauth2.googleapis.com/token",
                "https://mail.google.com/",
                "imaps://imap.gmail.com",
                "smtp://smtp.gmail.com:587?tls=required",
            ]
            .map(String::from),
            MailProvider::Other => Default::default(),
        })
    }
}

pub(super) fn name(provider: MailProvider) -> &'static str {
    match provider {
        MailProvider::Microsoft => "Microsoft",
        MailProvider::Google => "Google",
        MailProvider::Other => "The provider",
    }
}

/// What its sign-in page is told, beyond the standard.
pub(super) fn sign_in_options(provider: MailProvider) -> &'static [(&'static str, &'static str)] {
    match provider {
        // An admin is usually signed in as themselves, and would not be asked.
        MailProvider::Microsoft => &[("prompt", "select_account")],
        // Google gives a refresh token only for offline access, and only when it has asked for consent.
        MailProvider::Google => &[("access_type", "offline"), ("prompt", "consent")],
        MailProvider::Other => &[],
    }
}

pub(super) fn one_line(what: &str, text: &str) -> Result<String> {
    let text = required_text(what, text, TEXT_CHARS)?;
    match text.contains(char::is_control) {
        true => Err(Error::invalid(format!("The {what} must be one line of text."))),
        false => Ok(text),
    }
}

fn secure(text: String) -> Result<String> {
    match Url::parse(&text).is_ok_and(|url| is_secure(&url)) {
        true => Ok(text),
        false => Err(Error::invalid("The authorization URL and the token URL must begin with https://.")),
    }
}

fn bare(protocol: Protocol, url: String) -> Result<String> {
    match Endpoint::parse(protocol, &url)?.user.is_empty() {
        true => Ok(url),
        false => Err(Error::invalid("An account's mail servers take no user or password in their URLs.")),
    }
}
