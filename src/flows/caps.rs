//! Daily caps on model requests, so that nobody can run up the operator's bill, or take the AI agent from the rest.

use crate::{
    db::Tx,
    error::Result,
    protocol::{SiteKey, VisitorId},
    shares::{Allowance, Daily, PartyKind, address_part, sources},
    spending::budget,
};

#[derive(Clone, Copy, clap::Args)]
pub struct Caps {
    /// How many model requests one visitor may cause in a day
    #[arg(long, value_name = "N", default_value = "200")]
    model_requests_per_visitor: u32,

    /// How many of a site's model requests one address may cause in a day [default: 15% of the site's]
    #[arg(long, value_name = "N")]
    model_requests_per_address: Option<u32>,

    /// How many of a site's model requests one API token may cause in a day [default: half of the site's]
    #[arg(long, value_name = "N")]
    model_requests_per_token: Option<u32>,

    /// How many model requests one site may cause in a day
    #[arg(long, value_name = "N", default_value = "5000")]
    model_requests_per_site: u32,
}

impl Caps {
    pub fn of_site(self, site: &SiteKey) -> Daily {
        let (visitor, all) = (u64::from(self.model_requests_per_visitor), u64::from(self.model_requests_per_site));
        let given_or = |given: Option<u32>, part: u64| Some(given.map_or(part.max(visitor), u64::from));
        let allowance = Allowance {
            visitor: Some(visitor),
            address: given_or(self.model_requests_per_address, address_part(all)),
            token: given_or(self.model_requests_per_token, all / 2),
            all: Some(all),
            ..Allowance::new("model_requests", |requests| format!("cause {requests} model requests a day"))
        };
        Daily::of_site(allowance, site)
    }
}

/// Counts one request, or says which cap or budget forbids it.
pub(super) fn count_request(tx: &Tx, caps: Caps, site: &SiteKey, visitor: &VisitorId) -> Result<Result<(), String>> {
    if let Some(refusal) = budget::refusal(tx, site)? {
        return Ok(Err(refusal.message));
    }
    let taken = caps.of_site(site).take(tx, &(visitor, &sources::of(tx, visitor)?), 1)?;
    Ok(taken.map_err(|refusal| {
        let per = match refusal.kind {
            PartyKind::Visitor => "visitor",
            PartyKind::Address | PartyKind::Network | PartyKind::Crowd => "address",
            PartyKind::Token => "token",
            PartyKind::Subject | PartyKind::All => "site",
        };
        format!("{} See --model-requests-per-{per}.", refusal.message)
    }))
}
