//! A site's allowed origins, such as `https://shop.example.com`, `https://*.example.com` or `http://localhost:*`.

use url::Url;

use crate::{
    error::{Error, Kind, Result},
    protocol::limits,
};

#[derive(PartialEq)]
struct Pattern {
    url: Url,
    any_subdomain: bool,
    any_port: bool,
}

impl Pattern {
    fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.trim().trim_end_matches('/').split_once("://")?;
        let (rest, any_subdomain) = rest.strip_prefix("*.").map_or((rest, false), |rest| (rest, true));
        let (rest, any_port) = rest.strip_suffix(":*").map_or((rest, false), |rest| (rest, true));
        let url = Url::parse(&format!("{scheme}://{rest}")).ok()?;
        let well_formed = matches!(url.scheme(), "http" | "https")
            && !rest.contains(['*', '/', '?', '#', '@', '\\'])
            && (!any_port || url.port().is_none())
            && (!any_subdomain || url.domain().is_some());
        well_formed.then_some(Self { url, any_subdomain, any_port })
    }

    fn matches(&self, origin: &Url) -> bool {
        let (Some(allowed), Some(host)) = (self.url.host_str(), origin.host_str()) else { return false };
        let host_matches = match self.any_subdomain {
            true => host.strip_suffix(allowed).is_some_and(|subdomain| subdomain.ends_with('.')),
            false => host == allowed,
        };
        host_matches && origin.scheme() == self.url.scheme() && (self.any_port || origin.port() == self.url.port())
    }
}

/// Returns the origin as browsers write it: lower case, in Punycode, with no default port or trailing slash.
pub fn normalize(text: &str) -> Result<String> {
    let pattern = Pattern::parse(text).ok_or_else(|| {
        Error::invalid(format!(
            "{text:?} is not an origin. Give a scheme and a host, with no path: https://shop.example.com, \
             https://*.example.com or http://localhost:*."
        ))
    })?;
    let origin = pattern.url.origin().ascii_serialization();
    let origin = if pattern.any_subdomain { origin.replace("://", "://*.") } else { origin };
    Ok(if pattern.any_port { origin + ":*" } else { origin })
}

pub fn require(allowed: &[String], origin: &str) -> Result<()> {
    if allow(allowed, origin) {
        return Ok(());
    }
    let origin = limits::cut(origin, 200);
    let message = format!("This site does not allow the origin {origin:?}. An admin can add it in the settings.");
    Err(Error::new(Kind::Forbidden, "origin_not_allowed", message))
}

pub fn allow(allowed: &[String], origin: &str) -> bool {
    Url::parse(origin)
        .is_ok_and(|origin| allowed.iter().filter_map(|text| Pattern::parse(text)).any(|one| one.matches(&origin)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_match_by_scheme_host_and_port() {
        for (pattern, origin, allowed) in [
            ("HTTPS://Shop.Example.com:443/", "https://shop.example.com", true),
            ("https://shop.example.com", "http://shop.example.com", false),
            ("https://shop.example.com", "https://shop.example.com:8443", false),
            ("https://shop.example.com", "https://shop.example.com.evil.test", false),
            ("https://*.example.com", "https://a.b.example.com", true),
            ("https://*.example.com", "https://example.com", false),
            ("https://*.example.com", "https://notexample.com", false),
            ("http://localhost:*", "http://localhost:5173", true),
            ("http://localhost:*", "http://localhost", true),
            ("http://[::1]:*", "http://[::1]:3000", true),
            ("https://bücher.example", "https://xn--bcher-kva.example", true),
            ("https://shop.example.com", "null", false),
        ] {
            assert_eq!(allow(&[normalize(pattern).unwrap()], origin), allowed, "{pattern} and {origin}");
        }
    }

    #[test]
    fn what_is_not_an_origin_is_refused() {
        for text in ["*", "example.com", "https://*", "https://a.*.com", "https://a.com/shop", "ftp://a.com", ""] {
            assert!(normalize(text).is_err(), "{text}");
        }
    }
}
