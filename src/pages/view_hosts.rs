//! Where a live view may load pictures, fonts and stylesheets from, besides the site's own origins. The console puts
//! them in its frame's content security policy. The server never connects to them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    accounts::{origins, sites},
    error::{Error, Result},
    protocol::limits::cut,
};

const MOST_HOSTS: usize = 50;
const HOST_CHARS: usize = 300;

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ViewHosts {
    /// Exact origins, such as `https://cdn.example.com`.
    #[schema(max_items = 50)]
    pub hosts: Vec<String>,
}

impl sites::Setting for ViewHosts {
    const NAME: &'static str = "live_view";

    fn check(&self) -> Result<()> {
        if self.hosts.len() > MOST_HOSTS {
            return Err(Error::invalid(format!("The list may have {MOST_HOSTS} hosts.")));
        }
        let Some(host) = self.hosts.iter().find(|host| !is_exact(host)) else { return Ok(()) };
        Err(Error::invalid(format!(
            "{:?} is not one exact host. Write it like https://cdn.example.com: in lower case, with no path and no *.",
            cut(host, 60)
        )))
    }
}

/// A URL's host may hold `;` or `,`, which would end a policy's list, and a policy cannot name an IPv6 address.
fn is_exact(host: &str) -> bool {
    host.len() <= HOST_CHARS
        && host.chars().all(|char| char.is_ascii_alphanumeric() || ":/.-".contains(char))
        && origins::normalize(host).is_ok_and(|normal| normal == host)
}
