//! Finds a request's address behind reverse proxies, and notices a proxy that hides it.
//!
//! Those who are hidden share far more than one address may have, so no stranger must be able to pass for them. Each sign
//! of a proxy therefore comes from the settings, from this machine or from an admin.

use std::{
    collections::BTreeSet,
    net::{IpAddr, SocketAddr},
    sync::atomic::{AtomicBool, Ordering},
};

use axum::http::HeaderMap;
use ipnet::IpNet;
use parking_lot::Mutex;
use url::{Host, Url};

use super::config::Config;
use crate::shares::Address;

const MOST_FOUND: usize = 16;

pub struct Proxies {
    declared: Vec<IpNet>,
    /// Whether browsers cannot reach the public URL but through a proxy.
    is_behind_one: bool,
    /// The private addresses that have turned out to be undeclared proxies.
    found: Mutex<BTreeSet<IpAddr>>,
    /// Whether the latest socket from a declared proxy came without an address.
    is_silent: AtomicBool,
}

/// How far back a request can be followed.
#[derive(Clone, Copy)]
pub struct Trail {
    /// The first address that is not a declared proxy's, or else the last that is known.
    end: IpAddr,
    /// Whether a declared proxy named it.
    is_forwarded: bool,
    /// Whether the header names addresses before it.
    goes_on: bool,
}

impl Proxies {
    pub fn new(config: &Config) -> Self {
        let url = config.public_url.as_deref().and_then(|url| Url::parse(url).ok());
        // This server speaks no TLS.
        let needs_one = |url: Url| url.scheme() == "https" || config.listen.ip().is_loopback() && !is_local(&url);
        Self {
            declared: config.trusted_proxy.clone(),
            is_behind_one: url.is_some_and(needs_one),
            found: Mutex::default(),
            is_silent: AtomicBool::new(false),
        }
    }

    /// Each proxy appends the address that it saw. All that stands before the first undeclared one can be forged.
    pub fn follow(&self, peer: IpAddr, headers: &HeaderMap) -> Trail {
        let headers = headers.get_all("x-forwarded-for").iter().rev();
        let mut forwarded = headers.flat_map(|header| header.as_bytes().rsplit(|byte| *byte == b','));
        let (mut end, mut is_forwarded) = (peer.to_canonical(), false);
        while self.is_declared(end) {
            let Some(next) = forwarded.next().and_then(parse_forwarded) else { break };
            (end, is_forwarded) = (next.to_canonical(), true);
        }
        Trail { end, is_forwarded, goes_on: forwarded.next().is_some() }
    }

    pub fn address(&self, trail: Trail) -> Address {
        let is_hidden = self.ends_at_silent(trail) || self.ends_at_undeclared(trail);
        if is_hidden { Address::Hidden } else { Address::Known(trail.end) }
    }

    pub fn learn_from_visitor(&self, trail: Trail) {
        if trail.is_forwarded || self.ends_at_silent(trail) {
            self.is_silent.store(!trail.is_forwarded, Ordering::Relaxed);
        } else if self.ends_at_undeclared(trail) {
            self.remember(trail.end);
        }
    }

    /// An admin's header is believed, which finds a proxy that nothing else gives away.
    pub fn learn_from_admin(&self, trail: Trail) {
        if trail.goes_on && !self.is_declared(trail.end) {
            self.remember(trail.end);
        }
    }

    /// If a proxy is undeclared, those of its addresses that are known.
    pub fn undeclared(&self) -> Option<Vec<IpAddr>> {
        let found = Vec::from_iter(self.found.lock().iter().copied());
        (self.none_is_declared() || !found.is_empty()).then_some(found)
    }

    pub fn is_silent(&self) -> bool {
        self.is_silent.load(Ordering::Relaxed)
    }

    fn is_declared(&self, address: IpAddr) -> bool {
        self.declared.iter().any(|proxy| proxy.contains(&address))
    }

    fn none_is_declared(&self) -> bool {
        self.is_behind_one && self.declared.is_empty()
    }

    fn ends_at_silent(&self, trail: Trail) -> bool {
        !trail.is_forwarded && self.is_declared(trail.end)
    }

    fn ends_at_undeclared(&self, Trail { end, is_forwarded, goes_on }: Trail) -> bool {
        // Only a program on this machine connects from loopback.
        let gives_itself_away = self.is_behind_one && is_private(end) || goes_on && end.is_loopback();
        self.none_is_declared() || !is_forwarded && gives_itself_away || self.found.lock().contains(&end)
    }

    /// A public address may be a stranger's, whom no admin must be advised to trust.
    fn remember(&self, proxy: IpAddr) {
        let mut found = self.found.lock();
        if is_private(proxy) && found.len() < MOST_FOUND && found.insert(proxy) {
            tracing::warn!(%proxy, "a proxy hides visitors' addresses: name it in --trusted-proxy");
        }
    }
}

/// Azure's Application Gateway adds the port.
fn parse_forwarded(item: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(item).ok()?.trim();
    let with_port = text.parse::<SocketAddr>().map(|socket| socket.ip());
    with_port.or_else(|_| text.trim_matches(['[', ']']).parse()).ok()
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        _ => url.domain().is_some_and(|name| name.rsplit('.').next() == Some("localhost")),
    }
}

fn is_private(address: IpAddr) -> bool {
    address.is_loopback()
        || match address {
            IpAddr::V4(address) => address.is_private() || address.is_link_local(),
            IpAddr::V6(address) => address.is_unique_local() || address.is_unicast_link_local(),
        }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        config: Config,
    }

    #[test]
    fn only_what_no_stranger_can_forge_hides_an_address() {
        let https = "--public-url https://chat.example.com";
        let declared = &*format!("{https} --trusted-proxy 10.0.0.1");
        for (flags, peer, header, expected) in [
            ("", "203.0.113.9", "192.0.2.1", "203.0.113.9"),
            ("", "10.0.0.7", "192.0.2.1", "10.0.0.7"),
            ("", "127.0.0.1", "", "127.0.0.1"),
            ("", "127.0.0.1", "192.0.2.1", "hidden"),
            ("--public-url http://chat.example.com", "127.0.0.1", "", "hidden"),
            ("--public-url http://chat.example.com --listen 0.0.0.0:80", "10.0.0.7", "192.0.2.1", "10.0.0.7"),
            (https, "203.0.113.9", "", "hidden"),
            (declared, "203.0.113.9", "192.0.2.1", "203.0.113.9"),
            (declared, "172.18.0.2", "", "hidden"),
            (declared, "10.0.0.1", "", "hidden"),
            (declared, "10.0.0.1", "unknown, 10.0.0.1, 192.0.2.1", "192.0.2.1"),
            (declared, "10.0.0.1", "192.0.2.1, 10.0.0.7", "10.0.0.7"),
            (declared, "::ffff:10.0.0.1", "192.0.2.1:50123", "192.0.2.1"),
            (declared, "10.0.0.1", "[2001:db8::1]:50123", "2001:db8::1"),
            (declared, "10.0.0.1", "[2001:db8::1]", "2001:db8::1"),
        ] {
            let proxies = Proxies::new(&Flags::parse_from(format!("serve {flags}").split_whitespace()).config);
            let mut headers = HeaderMap::new();
            if !header.is_empty() {
                headers.insert("x-forwarded-for", header.parse().unwrap());
            }
            let address = proxies.address(proxies.follow(peer.parse().unwrap(), &headers));
            assert_eq!(address.to_string(), expected, "{flags} from {peer} with {header}");
        }
    }
}
