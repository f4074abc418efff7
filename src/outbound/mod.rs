//! Requests and connections to addresses that an admin chose, which must not reach into the server's own network.
//!
//! The check is on the addresses that a connection would use, so a name that resolves inward gets nowhere. Redirects
//! are not followed: a caller that wants them sends the next request through here too.

mod retry_after;

use std::{
    error::Error,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{Arc, LazyLock, OnceLock},
};

use ipnet::IpNet;
use reqwest::{
    Client, ClientBuilder, Request, Response,
    dns::{Name, Resolve, Resolving},
};
pub use retry_after::retry_after;
use url::{Host, Url};

/// Private, loopback, link-local, shared, reserved, multicast, documentation and tunnelling ranges.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let networks = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
        192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
        ::/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/2 8000::/1";
    networks.split_whitespace().map(|network| network.parse().expect("a valid network")).collect()
});

#[derive(Debug, Clone, thiserror::Error)]
pub enum OutboundError {
    #[error("{0} is a private or loopback address. The server's --allow-network setting can permit it.")]
    NotPublic(IpAddr),
    #[error("The name {0} cannot be found.")]
    Unknown(String),
    #[error("The request failed: {0}.")]
    Failed(String),
}

#[derive(Clone)]
pub struct Outbound {
    guard: Guard,
    /// Built at first use: it reads the system's certificates, which a server that calls nobody need not have.
    client: Arc<OnceLock<Result<Client, OutboundError>>>,
}

impl Outbound {
    /// `allowed` are the networks that the operator permits although they are not public.
    pub fn new(allowed: Vec<IpNet>) -> Self {
        Self { guard: Guard { allowed: allowed.into() }, client: Arc::default() }
    }

    /// What can be told without looking a name up.
    pub fn check(&self, url: &Url) -> Result<(), OutboundError> {
        match url.host() {
            Some(Host::Ipv4(address)) => self.guard.check(address.into()),
            Some(Host::Ipv6(address)) => self.guard.check(address.into()),
            Some(Host::Domain("localhost")) => {
                self.guard.check(Ipv6Addr::LOCALHOST.into()).or_else(|_| self.guard.check(Ipv4Addr::LOCALHOST.into()))
            }
            Some(Host::Domain(_)) | None => Ok(()),
        }
    }

    /// For a protocol other than HTTP. Connect to these, and not to the name, which may resolve elsewhere next time.
    pub async fn resolve(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, OutboundError> {
        let found = tokio::net::lookup_host((host, port)).await;
        self.guard.permitted(found.map_err(|_| OutboundError::Unknown(host.into()))?)
    }

    pub async fn send(&self, request: Request) -> Result<Response, OutboundError> {
        self.check(request.url())?;
        let client = self.client.get_or_init(|| Ok(self.client_builder().build()?));
        Ok(client.clone()?.execute(request).await?)
    }

    /// For a library that sends its own requests. It guards names only, so [`Self::check`] each URL too.
    pub fn client_builder(&self) -> ClientBuilder {
        // A proxy would resolve the name itself, out of the guard's sight.
        let builder = Client::builder().no_proxy().dns_resolver(self.guard.clone());
        let builder = builder.user_agent(concat!("Pagehand/", env!("CARGO_PKG_VERSION")));
        builder.redirect(reqwest::redirect::Policy::none())
    }
}

impl From<reqwest::Error> for OutboundError {
    fn from(error: reqwest::Error) -> Self {
        // The URL may hold a secret.
        let error = error.without_url();
        let mut cause: &(dyn Error + 'static) = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        cause.downcast_ref().cloned().unwrap_or_else(|| Self::Failed(cause.to_string()))
    }
}

#[derive(Clone)]
struct Guard {
    allowed: Arc<[IpNet]>,
}

impl Guard {
    fn check(&self, address: IpAddr) -> Result<(), OutboundError> {
        let address = destination(address);
        let within = |networks: &[IpNet]| networks.iter().any(|network| network.contains(&address));
        if within(&NOT_PUBLIC) && !within(&self.allowed) { Err(OutboundError::NotPublic(address)) } else { Ok(()) }
    }

    fn permitted(&self, found: impl Iterator<Item = SocketAddr>) -> Result<Vec<SocketAddr>, OutboundError> {
        let (permitted, refused): (Vec<_>, Vec<_>) = found.partition(|to| self.check(to.ip()).is_ok());
        match refused.first() {
            Some(refused) if permitted.is_empty() => Err(OutboundError::NotPublic(refused.ip())),
            _ => Ok(permitted),
        }
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            Ok(Box::new(guard.permitted(found)?.into_iter()) as _)
        })
    }
}

/// The IPv4 address inside an IPv4-mapped or NAT64 address, which is where its packets end up.
fn destination(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(v6) if v6.segments().starts_with(&[0x64, 0xff9b, 0, 0, 0, 0]) => {
            Ipv4Addr::from_bits(v6.to_bits() as u32).into()
        }
        _ => address.to_canonical(),
    }
}

/// HTTPS, or plain HTTP that stays on this machine.
pub fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && url.host_str().is_some_and(is_loopback))
}

/// Whether what is sent there stays on this machine. An IPv6 address may be in brackets.
pub fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permits(allowed: &[&str], address: &str) -> bool {
        let guard = Guard { allowed: allowed.iter().map(|network| network.parse().unwrap()).collect() };
        guard.check(address.parse().unwrap()).is_ok()
    }

    #[test]
    fn inward_addresses_are_refused_in_every_notation() {
        let inward = "0.0.0.0 127.0.0.1 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 \
            255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::";
        for address in inward.split_whitespace() {
            assert!(!permits(&[], address), "{address}");
        }
    }

    #[test]
    fn public_addresses_pass() {
        for address in ["11.0.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"] {
            assert!(permits(&[], address), "{address}");
        }
    }

    #[test]
    fn an_allowed_network_opens_nothing_else() {
        assert!(permits(&["10.1.0.0/16"], "10.1.2.3"));
        assert!(!permits(&["10.1.0.0/16"], "10.2.0.1"));
    }
}
