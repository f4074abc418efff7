//! Hands the outbox's mail to the SMTP server.

use std::error::Error as Cause;

use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox, MultiPart,
        header::{HeaderName, HeaderValue},
    },
};
use url::Url;

use super::{Letter, Mail, MailSettings, addresses, passwords};
use crate::{
    db::{Db, Lock, Tx},
    deliveries::{outbox::Attempt, worker::Courier},
    error::{Error, Kind, Result},
    protocol::{Delivery, DeliveryId},
};

#[derive(Clone)]
pub struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Address,
    db: Db,
    public_url: String,
}

impl Smtp {
    /// None if no mail server is set. Contacts nothing: a mail server that is down must not keep the chat from starting.
    pub fn new(settings: &MailSettings, db: &Db, public_url: &str) -> Result<Option<Self>> {
        let Some(url) = &settings.smtp_url else { return Ok(None) };
        let from = settings.mail_from.as_ref().and_then(|from| from.parse().ok()).ok_or_else(|| {
            Error::invalid("--smtp-url needs --mail-from, with a plain address such as support@example.com.")
        })?;
        let transport = transport(url).map_err(|cause| Error::invalid(format!("Cannot use --smtp-url: {cause}.")))?;
        Ok(Some(Self { transport, from, db: db.clone(), public_url: public_url.into() }))
    }

    /// None if the mail is no longer wanted.
    async fn letter(&self, mail: Mail) -> Result<Option<Letter>> {
        match mail {
            Mail::Alert { letter } => Ok(Some(letter)),
            Mail::Replies { site, letter } => {
                let wanted =
                    move |tx: &Tx| Ok((!addresses::has_unsubscribed(tx, &site, &letter.to)?).then_some(letter));
                self.db.read(wanted).await
            }
            Mail::PasswordLink { member } => {
                let public_url = self.public_url.clone();
                match self.db.write(Lock::Team, move |tx| passwords::letter(tx, &member, &public_url)).await {
                    Err(removed) if removed.kind == Kind::NotFound => Ok(None),
                    letter => letter.map(Some),
                }
            }
        }
    }

    fn message(&self, id: &DeliveryId, letter: &Letter) -> Result<Message, Box<dyn Cause>> {
        let header = |name, value: &str| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.into());
        let one_line = |text: &str| text.replace(char::is_control, " ");
        let mut message = Message::builder()
            // The same on every try, so that a mailbox can drop a repeat.
            .message_id(Some(format!("<{id}@{}>", self.from.domain())))
            .from(Mailbox::new(Some(one_line(&letter.sender)), self.from.clone()))
            .reply_to(letter.reply_to.as_ref().map_or(Ok(self.from.clone()), |address| address.parse())?.into())
            .to(letter.to.parse::<Address>()?.into())
            .subject(one_line(&letter.subject))
            .raw_header(header("Auto-Submitted", "auto-generated"));
        if let Some(link) = &letter.unsubscribe {
            message = message
                .raw_header(header("List-Unsubscribe", &format!("<{}>", link.url)))
                .raw_header(header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click"));
        }
        Ok(message.multipart(MultiPart::alternative_plain_html(letter.text(), letter.html()))?)
    }
}

/// Its errors never quote the URL, which holds a password.
fn transport(text: &str) -> Result<AsyncSmtpTransport<Tokio1Executor>, Box<dyn Cause>> {
    let url = Url::parse(text)?;
    let encrypted = url.scheme() == "smtps" || url.query() == Some("tls=required");
    if url.password().is_some() && !encrypted && !matches!(url.host_str(), Some("localhost" | "127.0.0.1")) {
        return Err("the password could travel unencrypted. Use smtps://, or end the URL in ?tls=required".into());
    }
    Ok(AsyncSmtpTransport::<Tokio1Executor>::from_url(text)?.build())
}

impl Courier for Smtp {
    const NAME: &'static str = "mail";

    async fn deliver(&self, delivery: &Delivery) -> Attempt {
        let mail = serde_json::from_value(delivery.payload.clone()).map_err(Error::internal);
        let message = match async { self.letter(mail?).await }.await {
            Ok(Some(letter)) => self.message(&delivery.id, &letter).map_err(|cause| cause.to_string()),
            Ok(None) => Err("its recipient has unsubscribed, or left the team".into()),
            Err(error) => return Attempt::TryAgain(error.message),
        };
        let message = match message {
            Ok(message) => message,
            Err(cause) => return Attempt::GiveUp(format!("The mail was not sent: {cause}.")),
        };
        match self.transport.send(message).await {
            Ok(_) => Attempt::Delivered("The mail server took it.".into()),
            // Other permanent codes, such as that for a wrong password, are the operator's to put right.
            Err(cause) if cause.status().is_some_and(|code| matches!(u16::from(code), 550..=554)) => {
                Attempt::GiveUp(format!("The mail server refused it: {cause}"))
            }
            Err(cause) => Attempt::TryAgain(format!("The mail server did not take it: {cause}")),
        }
    }
}
