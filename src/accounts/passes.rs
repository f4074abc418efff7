//! A pass lets a page upload and download over HTTP for whomever its socket speaks for. The browser's own token would not
//! do: it does not prove a signed-in user, whose JWT may have expired since the socket opened.

use std::time::Duration;

use super::{
    gate::{Gate, Ticket},
    secret,
};
use crate::{
    db::{Json, Tx},
    error::{Error, Kind, Result},
    protocol::{Timestamp, VisitorId},
};

/// `web/widget/files.ts` asks for a new one after half of this.
const LIFETIME: Duration = Duration::from_mins(2);

pub fn create(tx: &Tx, visitor: &VisitorId, browser: &VisitorId, ticket: &Ticket) -> Result<String> {
    let (pass, now) = (secret::generate("php"), Timestamp::now());
    tx.execute("DELETE FROM passes WHERE expires_at <= ?1", &[&now])?;
    tx.execute(
        "INSERT INTO passes (secret_hash, visitor_id, token_hash, ticket, expires_at)
         SELECT ?1, ?2, token_hash, ?4, ?5 FROM visitors WHERE id = ?3",
        &[&secret::hash(&pass), visitor, browser, &Json(ticket), &(now + LIFETIME)],
    )?;
    Ok(pass)
}

/// A pass ends with the token of the browser that it was given to, and with the ticket of its page.
pub fn holder(tx: &Tx, pass: &str) -> Result<VisitorId> {
    let ended = || Error::new(Kind::Unauthenticated, "unauthenticated", "This pass is unknown or has expired.");
    let found = tx.optional(
        "SELECT p.visitor_id, v.site_key, p.ticket FROM passes p JOIN visitors v ON v.token_hash = p.token_hash
         WHERE p.secret_hash = ?1 AND p.expires_at > ?2",
        &[&secret::hash(pass), &Timestamp::now()],
        |row| Ok((row.get("visitor_id")?, row.get("site_key")?, row.json("ticket")?)),
    )?;
    let (visitor, site, ticket) = found.ok_or_else(ended)?;
    Gate::of(tx, &site)?.renew(ticket).map(|_| visitor).map_err(|_| ended())
}
