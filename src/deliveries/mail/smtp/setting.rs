//! What an admin does with the SMTP server: see it, set it, remove it, and send a test mail.

use lettre::{
    Address, Message,
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use utoipa::ToSchema;

use super::{
    PASSWORD, Smtp, off,
    saved::{self, Saved, Settings},
    transport,
};
use crate::{
    accounts::{Actor, admin_log, sites},
    conversations::delivery,
    db::{Lock, Tx},
    deliveries::{
        mail::{MailCourier, token},
        outbox::{self, ATTEMPT_WAIT, Attempt},
        worker::Courier,
    },
    error::{Error, Kind, Result},
    mail_servers::{Protocol, accounts, failure},
    protocol::{Channel, DeliveryId, MailAccountId, MailServer, Timestamp},
    secrets::{self, Slot},
};

#[derive(Serialize, ToSchema)]
pub struct SmtpStatus {
    /// Null if no mail is sent.
    #[schema(required)]
    server: Option<MailServer>,
    /// The address that mail comes from.
    #[schema(required)]
    from: Option<String>,
    /// If `--smtp-url` names the server, it cannot be changed here.
    set_by_flags: bool,
    /// Why the server did not take the latest mail. Null if it did, or if only the recipient was at fault.
    #[schema(required)]
    pub last_error: Option<String>,
    /// Since when it has failed in that way.
    #[schema(required)]
    failed_at: Option<Timestamp>,
}

/// It has either `url` or `account`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSmtpServer {
    /// As in `smtps://USER:PASSWORD@HOST`. Without the password it keeps the one that is saved, if the server and the user
    /// are the same.
    url: Option<String>,
    /// A mail account that has been signed in to.
    account: Option<MailAccountId>,
    /// The address that mail comes from.
    from: String,
}

impl Smtp {
    pub fn status(&self, tx: &Tx) -> Result<SmtpStatus> {
        let Saved { settings, last_error, failed_at } = saved::get(tx)?;
        let (server, from) = settings.map(|settings| (settings.server, settings.from)).unzip();
        let flagged = self.0.flagged.as_ref().map(|flagged| MailServer { url: flagged.url.clone(), account: None });
        let (set_by_flags, server) = (flagged.is_some(), flagged.or(server));
        let from = self.0.flagged_from.as_ref().map(Address::to_string).or(from);
        let (last_error, failed_at) = last_error.zip(failed_at).filter(|_| server.is_some()).unzip();
        Ok(SmtpStatus { server, from, set_by_flags, last_error, failed_at })
    }

    pub fn uses_account(tx: &Tx, id: &MailAccountId) -> Result<bool> {
        Ok(saved::get(tx)?.settings.is_some_and(|settings| settings.server.account.as_ref() == Some(id)))
    }

    /// Saves it only once it has let Pagehand in.
    pub async fn set(&self, admin: Actor, NewSmtpServer { url, account, from }: NewSmtpServer) -> Result<SmtpStatus> {
        let from = self.permitted_from(&from)?;
        let servers = self.0.servers.clone();
        let name = move |tx: &Tx| {
            let before = saved::get(tx)?.settings;
            let before = before.as_ref().map(|before| (&before.server, PASSWORD));
            servers.named(tx, Protocol::Smtp, (url.as_deref(), account.as_ref()), before)
        };
        let endpoint = self.0.db.read(name).await?;
        if endpoint.password.is_some() {
            self.0.vault.require_key()?;
        }
        let own_name = transport::own_name(&self.0.public_url, &from);
        transport::hang_up(transport::connect(&self.0.servers, &endpoint, own_name).await?);

        let this = self.clone();
        let save = move |tx: &Tx| {
            // It may have been removed during the trial.
            endpoint.account.iter().try_for_each(|id| accounts::get(tx, id).map(drop))?;
            let slot = Slot { name: PASSWORD, label: "The SMTP server's password", site: None };
            match &endpoint.password {
                Some(password) => this.0.vault.put(tx, slot, password)?,
                None => secrets::remove(tx, PASSWORD)?,
            }
            let settings = Settings { server: endpoint.shown(), from: from.to_string() };
            saved::set(tx, Some(&settings))?;
            outbox::retry_now(tx, MailCourier::NAME)?;
            sites::list(tx)?.iter().try_for_each(|site| delivery::retry_now(tx, &site.key, Channel::Email))?;
            admin_log::record(tx, Some(&admin), "mail_server.set", &settings)?;
            this.status(tx)
        };
        let status = self.0.db.write(Lock::Team, save).await?;
        self.refresh().await.map(|()| status)
    }

    fn permitted_from(&self, from: &str) -> Result<Address> {
        let conflict = |message: String| Err(Error::new(Kind::Conflict, "set_by_flags", message));
        if self.0.flagged.is_some() {
            return conflict("This server was started with --smtp-url, so its SMTP server cannot be set here.".into());
        }
        let from = address(from)?;
        match &self.0.flagged_from {
            Some(flagged) if *flagged != from => conflict(format!("--mail-from says that mail comes from {flagged}.")),
            _ => Ok(from),
        }
    }

    /// Removes what was saved. A server that flags name stays.
    pub async fn remove(&self, admin: Actor) -> Result<()> {
        let remove = move |tx: &Tx| {
            let Some(settings) = saved::get(tx)?.settings else { return Ok(()) };
            secrets::remove(tx, PASSWORD)?;
            saved::set(tx, None)?;
            admin_log::record(tx, Some(&admin), "mail_server.removed", settings)
        };
        self.0.db.write(Lock::Team, remove).await?;
        self.refresh().await
    }

    /// It does not go through the outbox, so that the admin hears at once how it went.
    pub async fn send_test(&self, to: &str) -> Result<()> {
        self.refresh().await?;
        let (from, to) = (self.from().ok_or_else(off)?, address(to)?);
        let header = |name, value: &str| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.into());
        let message = Message::builder()
            .message_id(Some(format!("<{}@{}>", DeliveryId::generate(), from.domain())))
            .from(Mailbox::new(Some("Pagehand".into()), from))
            .to(to.into())
            .subject("A test mail from Pagehand")
            .raw_header(header("Auto-Submitted", "auto-generated"))
            .raw_header(header(token::HEADER, token::NO_THREAD))
            .header(ContentType::TEXT_PLAIN)
            .body(format!("Pagehand at {} can send e-mail.\n", self.0.public_url))
            .map_err(Error::internal)?;
        match timeout(ATTEMPT_WAIT, self.send(message)).await {
            Ok(Attempt::Delivered(_)) => Ok(()),
            Ok(Attempt::TryAgain(cause) | Attempt::GiveUp(cause)) => Err(failure(cause)),
            Err(_) => {
                Err(failure(format!("The mail server did not answer within {} seconds.", ATTEMPT_WAIT.as_secs())))
            }
        }
    }
}

fn address(text: &str) -> Result<Address> {
    text.trim().parse().map_err(|_| Error::invalid("The address must look like support@example.com."))
}
