//! Hands the outbox's mail to the SMTP server.

use std::error::Error as Cause;

use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox, MultiPart,
        header::{HeaderName, HeaderValue},
    },
    transport::smtp::{self, extension::ClientId},
};
use url::Url;

use super::{Letter, Mail, MailSettings, passwords, refusals, replies};
use crate::{
    db::{Db, Lock, Tx},
    deliveries::{
        outbox::{self, Attempt},
        worker::Courier,
    },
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
        let from: Address = settings.mail_from.as_ref().and_then(|from| from.parse().ok()).ok_or_else(|| {
            Error::invalid("--smtp-url needs --mail-from, with a plain address such as support@example.com.")
        })?;
        let transport = transport(url, own_name(public_url, &from))
            .map_err(|cause| Error::invalid(format!("Cannot use --smtp-url: {cause}.")))?;
        Ok(Some(Self { transport, from, db: db.clone(), public_url: public_url.into() }))
    }

    /// None if the mail is no longer wanted.
    async fn letter(&self, id: DeliveryId, mail: Mail) -> Result<Option<Letter>> {
        match mail {
            Mail::Alert { letter } => Ok(Some(letter)),
            Mail::Replies { site, letter } => {
                let wanted = move |tx: &Tx| {
                    let Some(conversation) = outbox::conversation_of(tx, &id)? else { return Ok(None) };
                    Ok(replies::may_be_mailed(tx, &site, &conversation, &letter.to)?.then_some(letter))
                };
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

/// What to greet the mail server with. Google's relay, among others, hangs up on `localhost` and on `[127.0.0.1]`.
fn own_name(public_url: &str, from: &Address) -> String {
    let public_url = Url::parse(public_url).ok();
    let domain = public_url.as_ref().and_then(Url::domain).filter(|domain| domain.contains('.'));
    domain.unwrap_or(from.domain()).to_owned()
}

/// Its errors never quote the URL, which holds a password.
fn transport(text: &str, own_name: String) -> Result<AsyncSmtpTransport<Tokio1Executor>, Box<dyn Cause>> {
    let url = Url::parse(text)?;
    let encrypted = url.scheme() == "smtps" || url.query() == Some("tls=required");
    if url.password().is_some() && !encrypted && !matches!(url.host_str(), Some("localhost" | "127.0.0.1")) {
        return Err("the password could travel unencrypted. Use smtps://, or end the URL in ?tls=required".into());
    }
    let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(text)?;
    // The library takes a path for the name to greet with.
    Ok(if url.path().len() > 1 { builder } else { builder.hello_name(ClientId::Domain(own_name)) }.build())
}

fn is_final(failure: &smtp::Error) -> bool {
    let text = failure.source().map(ToString::to_string).unwrap_or_default();
    failure.status().is_some_and(|code| refusals::is_final(code.into(), &text))
}

impl Courier for Smtp {
    const NAME: &'static str = "mail";

    async fn deliver(&self, delivery: &Delivery) -> Attempt {
        let mail = serde_json::from_value(delivery.payload.clone()).map_err(Error::internal);
        let message = match async { self.letter(delivery.id.clone(), mail?).await }.await {
            Ok(Some(letter)) => self.message(&delivery.id, &letter).map_err(|cause| cause.to_string()),
            Ok(None) => {
                Err("its recipient has removed the address, has unsubscribed, is blocked or has left the team".into())
            }
            Err(error) => return Attempt::TryAgain(error.message),
        };
        let message = match message {
            Ok(message) => message,
            Err(cause) => return Attempt::GiveUp(format!("The mail was not sent: {cause}.")),
        };
        match self.transport.send(message).await {
            Ok(_) => Attempt::Delivered("The mail server took it.".into()),
            Err(cause) if is_final(&cause) => Attempt::GiveUp(format!("The mail server refused it: {cause}")),
            Err(cause) => Attempt::TryAgain(format!("The mail server did not take it: {cause}")),
        }
    }
}
