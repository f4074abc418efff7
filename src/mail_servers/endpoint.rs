//! A mail server's URL, such as `imaps://USER:PASSWORD@HOST/FOLDER`. No error quotes it, since it holds a password.

use std::fmt;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::{Host, Url};

use crate::{
    error::{Error, Result},
    outbound::is_loopback,
    protocol::{MailAccount, MailAccountId, MailServer},
};

const URL_BYTES: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Imap,
    Smtp,
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Imap => "IMAP",
            Self::Smtp => "SMTP",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Security {
    Tls,
    StartTls,
    Plain,
}

#[derive(Clone)]
pub struct Endpoint {
    pub protocol: Protocol,
    pub host: String,
    pub port: u16,
    pub security: Security,
    /// Empty for a server that asks for none.
    pub user: String,
    pub password: Option<String>,
    pub account: Option<MailAccountId>,
    /// IMAP's folder, or the name with which to greet an SMTP server. It may be empty.
    pub path: String,
}

impl Endpoint {
    pub fn parse(protocol: Protocol, text: &str) -> Result<Self> {
        Self::read(protocol, text.trim(), None).ok_or_else(|| malformed(protocol))
    }

    pub(super) fn of_account(protocol: Protocol, MailAccount { id, settings, .. }: &MailAccount) -> Result<Self> {
        let url = if protocol == Protocol::Imap { &settings.imap_url } else { &settings.smtp_url };
        let endpoint = Self::read(protocol, url, Some(&settings.user)).ok_or_else(|| malformed(protocol))?;
        Ok(Self { account: Some(id.clone()), ..endpoint })
    }

    fn read(protocol: Protocol, text: &str, user: Option<&str>) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|_| text.len() <= URL_BYTES)?;
        // Each is what becomes of a password that was not percent-encoded.
        if url.fragment().is_some() || url.path().contains('@') || url.query().is_some_and(|q| q != "tls=required") {
            return None;
        }
        let host = match Host::parse(url.host_str()?).ok()? {
            Host::Ipv6(address) => address.to_string(),
            host => host.to_string(),
        };
        let user = user.map_or_else(|| decode(url.username()), |user| Some(user.to_owned()))?;
        let password = url.password().map_or(Some(None), |password| decode(password).map(Some))?;
        let security = match url.scheme().strip_prefix(&protocol.name().to_lowercase())? {
            "s" => Security::Tls,
            "" if url.query().is_some() || !(user.is_empty() || is_loopback(&host)) => Security::StartTls,
            "" => Security::Plain,
            _ => return None,
        };
        let port = url.port().unwrap_or(match (protocol, security) {
            (Protocol::Imap, Security::Tls) => 993,
            (Protocol::Imap, _) => 143,
            (Protocol::Smtp, Security::Tls) => 465,
            (Protocol::Smtp, Security::StartTls) => 587,
            (Protocol::Smtp, Security::Plain) => 25,
        });
        let path = decode(url.path().trim_matches('/'))?;
        (password.is_none() || !user.is_empty()).then_some(Self {
            protocol,
            host,
            port,
            security,
            user,
            password,
            account: None,
            path,
        })
    }

    /// All but the password, with nothing left to a default.
    pub fn shown(&self) -> MailServer {
        let scheme = self.protocol.name().to_lowercase() + if self.security == Security::Tls { "s" } else { "" };
        let user = if self.user.is_empty() { String::new() } else { encode(&self.user) + "@" };
        let path = if self.path.is_empty() { String::new() } else { format!("/{}", encode(&self.path)) };
        let query = if self.security == Security::StartTls { "?tls=required" } else { "" };
        MailServer { url: format!("{scheme}://{user}{self}{path}{query}"), account: self.account.clone() }
    }
}

/// Its host and port.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

/// A control character could end a command and begin another.
fn decode(text: &str) -> Option<String> {
    let text = percent_decode_str(text).decode_utf8().ok()?;
    (!text.contains(char::is_control)).then(|| text.into_owned())
}

fn encode(text: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}

fn malformed(protocol: Protocol) -> Error {
    let (name, scheme) = (protocol.name(), protocol.name().to_lowercase());
    Error::invalid(format!(
        "The {name} server's URL must look like {scheme}s://USER:PASSWORD@HOST, with the user and the password \
         percent-encoded."
    ))
}

#[cfg(test)]
mod tests {
    use super::{Protocol::*, *};

    #[test]
    fn a_password_leaves_this_machine_only_over_tls() {
        for (protocol, given, shown) in [
            (Imap, "imaps://a@b.example:p%2F@Mail.Example", "imaps://a%40b.example@mail.example:993"),
            (Imap, "imap://a:p@mail.example/Help/B%C3%BCro", "imap://a@mail.example:143/Help%2FB%C3%BCro?tls=required"),
            (Imap, "imap://a:p@10.0.0.5:1143", "imap://a@10.0.0.5:1143?tls=required"),
            (Imap, "imap://a:p@[::1]", "imap://a@[::1]:143"),
            (Imap, "imap://a:p@localhost?tls=required", "imap://a@localhost:143?tls=required"),
            (Smtp, "smtp://a:p@mail.example", "smtp://a@mail.example:587?tls=required"),
            (Smtp, "smtp://relay.example", "smtp://relay.example:25"),
            (Smtp, "smtps://a:p@mail.example", "smtps://a@mail.example:465"),
        ] {
            assert_eq!(Endpoint::parse(protocol, given).unwrap().shown().url, shown);
            assert_eq!(Endpoint::parse(protocol, shown).unwrap().shown().url, shown);
        }
    }

    #[test]
    fn a_url_that_could_be_misread_is_refused() {
        let urls = "mail.example smtps://a:p@h imapx://a:p@h imaps://a:12/3@h imaps://a:12#3@h imaps://a:12?3@h \
            imaps://a:p%0D%0Ax@h imaps://:p@h imap://a:p@h?tls=none imaps://";
        for url in urls.split_whitespace() {
            assert!(Endpoint::parse(Imap, url).is_err(), "{url}");
        }
    }
}
