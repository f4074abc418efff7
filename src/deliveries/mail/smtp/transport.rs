//! Talking to an SMTP server.

use std::{error::Error as Cause, net::SocketAddr, time::Duration};

use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    address::Envelope,
    transport::smtp::{
        self,
        authentication::{Credentials, DEFAULT_MECHANISMS, Mechanism},
        client::{AsyncSmtpConnection, TlsParameters},
        extension::ClientId,
    },
};
use tokio::time::timeout;
use url::Url;

use crate::{
    deliveries::mail::refusals,
    error::{Error, Result},
    mail_servers::{Endpoint, MailServers, Proof, Security, failure, refused, unreachable},
    outbound::is_loopback,
    protocol::limits,
};

/// For each of a server's addresses, and for its farewell.
const SHORT_WAIT: Duration = Duration::from_secs(5);

pub enum Failure {
    /// The recipient or the message is at fault, for good.
    OfMail(String),
    /// `for_admins` names no recipient, because it is kept where an erasure does not look.
    OfServer { cause: String, for_admins: String },
}

impl Failure {
    pub fn of(failure: &smtp::Error, envelope: &Envelope) -> Self {
        if failure.status().is_some_and(|code| refusals::is_final(code.into(), &reason(failure))) {
            return Self::OfMail(format!("The mail server refused it: {failure}"));
        }
        let hide = |text: String, to: &Address| text.replace::<&str>(to.as_ref(), "the recipient");
        let said = limits::cut(&envelope.to().iter().fold(failure.to_string(), hide), limits::ERROR_MESSAGE_CHARS);
        Self::OfServer {
            cause: format!("The mail server did not take it: {failure}"),
            for_admins: format!("The mail server did not take a mail: {said}"),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::OfServer { cause: error.message.clone(), for_admins: error.message }
    }
}

/// The server of `--smtp-url`. The operator chose it, so it does not pass the outbound guard.
pub struct Flagged {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    /// Without the password.
    pub url: String,
}

impl Flagged {
    /// Its errors never quote the URL, which holds a password.
    pub fn new(text: &str, own_name: String) -> Result<Self, Box<dyn Cause>> {
        let mut url = Url::parse(text)?;
        let encrypted = url.scheme() == "smtps" || url.query() == Some("tls=required");
        if url.password().is_some() && !encrypted && !url.host_str().is_some_and(is_loopback) {
            return Err("the password could travel unencrypted. Use smtps://, or end the URL in ?tls=required".into());
        }
        let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(text)?;
        // The library takes a path for the name to greet with.
        let builder = if url.path().len() > 1 { builder } else { builder.hello_name(ClientId::Domain(own_name)) };
        url.set_password(None).map_err(|()| "it names no host")?;
        Ok(Self { transport: builder.build(), url: url.into() })
    }

    pub async fn send(&self, message: Message) -> Result<(), Failure> {
        let sent = self.transport.send_raw(message.envelope(), &message.formatted()).await;
        sent.map(drop).map_err(|cause| Failure::of(&cause, message.envelope()))
    }
}

/// What to greet the mail server with. Google's relay, among others, hangs up on `localhost` and on `[127.0.0.1]`.
pub fn own_name(public_url: &str, from: &Address) -> String {
    let public_url = Url::parse(public_url).ok();
    let domain = public_url.as_ref().and_then(Url::domain).filter(|domain| domain.contains('.'));
    domain.unwrap_or(from.domain()).to_owned()
}

/// Connects to a server that an admin has named, and signs in.
pub async fn connect(servers: &MailServers, endpoint: &Endpoint, own_name: String) -> Result<AsyncSmtpConnection> {
    let name = ClientId::Domain(if endpoint.path.is_empty() { own_name } else { endpoint.path.clone() });
    servers.connect(endpoint, |addresses, proof| sign_in(endpoint, addresses, &name, proof)).await
}

/// Does not wait, since a server that is slow to part must not make a mail that it took look unsent.
pub fn hang_up(mut connection: AsyncSmtpConnection) {
    tokio::spawn(async move { timeout(SHORT_WAIT, connection.abort()).await });
}

async fn sign_in(
    endpoint: &Endpoint,
    addresses: Vec<SocketAddr>,
    name: &ClientId,
    proof: Proof,
) -> Result<AsyncSmtpConnection> {
    let cut_off = |cause: smtp::Error| unreachable(endpoint, &reason(&cause));
    let mut connection = greet(endpoint, &addresses, name).await.map_err(cut_off)?;
    let (mechanisms, secret, way) = match &proof {
        Proof::Nothing => return Ok(connection),
        Proof::Password(password) => (DEFAULT_MECHANISMS, password, "with a password"),
        Proof::Token(token) => (&[Mechanism::Xoauth2][..], token, "by OAuth"),
    };
    if connection.server_info().get_auth_mechanism(mechanisms).is_none() {
        return Err(failure(format!("{endpoint} offers no sign-in {way}. Check the port and the encryption.")));
    }
    match connection.auth(mechanisms, &Credentials::new(endpoint.user.clone(), secret.clone())).await {
        Ok(_) => Ok(connection),
        Err(cause) if cause.is_permanent() => Err(refused(endpoint, &proof, &reason(&cause))),
        // Google refuses a token with a challenge, which the library does not expect.
        Err(cause) if cause.is_client() => Err(refused(endpoint, &proof, "")),
        Err(cause) => Err(cut_off(cause)),
    }
}

async fn greet(to: &Endpoint, addresses: &[SocketAddr], name: &ClientId) -> Result<AsyncSmtpConnection, smtp::Error> {
    let tls = || TlsParameters::new(to.host.clone());
    let at_once = (to.security == Security::Tls).then(tls).transpose()?;
    let mut connection = AsyncSmtpConnection::connect_tokio1(addresses, Some(SHORT_WAIT), name, at_once, None).await?;
    if to.security == Security::StartTls {
        connection.starttls(tls()?, name).await?;
    }
    Ok(connection)
}

fn reason(failure: &smtp::Error) -> String {
    failure.source().map_or_else(|| failure.to_string(), ToString::to_string)
}
