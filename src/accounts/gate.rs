//! What a site lets pages in by: its origins and its identity secrets. A page keeps a ticket that says which of them it
//! used, and its socket and its passes last only while the site still has those.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{
    identity::{Secrets, Signer},
    origins, sites,
};
use crate::{
    db::{Row, Tx},
    error::{Error, Kind, Result},
    protocol::{SiteKey, User},
};

#[derive(Hash)]
pub struct Gate {
    origins: Vec<String>,
    secrets: Secrets,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ticket {
    origin: Box<str>,
    /// None for a page without a user.
    signer: Option<Signer>,
    /// The [`Gate::state`] at which it was last found good.
    #[serde(skip)]
    pub good_at: u64,
}

impl Gate {
    pub fn of(tx: &Tx, site: &SiteKey) -> Result<Self> {
        let sql = format!("SELECT origins, {} FROM sites WHERE key = ?1 AND deleted = 0", Secrets::COLUMNS);
        let read = |row: &Row| Ok(Self { origins: row.json("origins")?, secrets: Secrets::from_row(row)? });
        tx.optional(&sql, &[site], read)?.ok_or_else(|| sites::unknown(site))
    }

    /// Differs after any change, so that a ticket need not be checked while it is the same.
    pub fn state(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    pub fn admit(&self, origin: &str, jwt: Option<&str>) -> Result<(Ticket, Option<User>)> {
        origins::require(&self.origins, origin)?;
        let (user, signer) = jwt.map(|jwt| self.secrets.verify(jwt)).transpose()?.unzip();
        Ok((Ticket { origin: origin.into(), signer, good_at: self.state() }, user))
    }

    pub fn renew(&self, ticket: Ticket) -> Result<Ticket> {
        origins::require(&self.origins, &ticket.origin)?;
        if ticket.signer.is_some_and(|signer| !self.secrets.include(signer)) {
            // As for an expired token, the page then asks its backend for another, and a rightful user notices nothing.
            let message = "The secret that signed the user token was retired. Set a fresh token.";
            return Err(Error::new(Kind::Unauthenticated, "user_token_expired", message));
        }
        Ok(Ticket { good_at: self.state(), ..ticket })
    }
}
