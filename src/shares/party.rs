//! Whom a share is counted for.

use std::{fmt, net::IpAddr};

use serde::{Deserialize, Serialize};

use crate::{accounts::Actor, protocol::VisitorId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartyKind {
    Visitor,
    /// An IPv4 address, or the /64 of an IPv6 address.
    Address,
    /// The /48 of an IPv6 address, all of which one customer may have.
    Network,
    /// Everyone whose address a proxy hides.
    Crowd,
    Token,
    /// What is acted on, by whomever: an account, or a site's catalogue.
    Subject,
    All,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Party {
    pub kind: PartyKind,
    pub id: String,
}

impl Party {
    pub const ALL: Self = Self { kind: PartyKind::All, id: String::new() };

    pub fn new(kind: PartyKind, id: impl ToString) -> Self {
        Self { kind, id: id.to_string() }
    }
}

/// Where a request comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Address {
    Known(IpAddr),
    /// By a proxy that was not declared, or that does not pass addresses on.
    Hidden,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Known(address) => address.fmt(f),
            Self::Hidden => f.write_str("hidden"),
        }
    }
}

/// Someone who takes from shares.
pub trait Claimant {
    /// The narrowest first, since a refusal names the first that has too little left.
    fn parties(&self) -> Vec<Party>;
}

impl Claimant for Party {
    fn parties(&self) -> Vec<Party> {
        vec![self.clone()]
    }
}

impl Claimant for Vec<Party> {
    fn parties(&self) -> Vec<Party> {
        self.clone()
    }
}

impl Claimant for VisitorId {
    fn parties(&self) -> Vec<Party> {
        vec![Party::new(PartyKind::Visitor, self)]
    }
}

/// A member's session counts as one more token.
impl Claimant for Actor {
    fn parties(&self) -> Vec<Party> {
        vec![Party::new(PartyKind::Token, self.token.as_ref().map_or(&self.member.id.0, |token| &token.0))]
    }
}

impl Claimant for Address {
    fn parties(&self) -> Vec<Party> {
        match self {
            Self::Known(IpAddr::V4(address)) => vec![Party::new(PartyKind::Address, address)],
            Self::Known(IpAddr::V6(address)) => vec![
                Party::new(PartyKind::Address, address.to_bits() >> 64),
                Party::new(PartyKind::Network, address.to_bits() >> 80),
            ],
            Self::Hidden => vec![Party::new(PartyKind::Crowd, "")],
        }
    }
}

impl<A: Claimant, B: Claimant> Claimant for (&A, &B) {
    fn parties(&self) -> Vec<Party> {
        let mut parties = self.0.parties();
        parties.extend(self.1.parties());
        parties
    }
}
