//! What a member holds in place of a password: console sessions, API tokens and one-time links.
//! Every request looks its credential up, so ending one takes effect at once.

use std::time::Duration;

use super::{
    access::Access,
    actor::Actor,
    member_rows::{self, COLUMNS},
    members, secret,
};
use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Member, MemberId, Scope, Timestamp},
};

pub const LINK_LIFETIME: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub enum Credential {
    Session(String),
    Token(String),
}

pub fn authenticate(tx: &Tx, credential: &Credential, needed: Scope) -> Result<Actor> {
    let (actor, access) = identify(tx, credential)?;
    access.require(needed).map(|()| actor)
}

/// For a door that checks the access itself, request by request.
pub fn identify(tx: &Tx, credential: &Credential) -> Result<(Actor, Access)> {
    let (found, advice) = match credential {
        Credential::Session(session) => (
            tx.optional(
                &format!(
                    "SELECT {COLUMNS} FROM sessions s JOIN members m ON m.id = s.member_id
                     WHERE s.secret_hash = ?1 AND s.expires_at > ?2 AND m.removed_at IS NULL"
                ),
                &[&secret::hash(session), &Timestamp::now()],
                |row| Ok((Actor { member: member_rows::read(row)?, token: None }, Access::all())),
            )?,
            "Your session has ended. Sign in again.",
        ),
        Credential::Token(token) => (
            tx.optional(
                &format!(
                    "SELECT {COLUMNS}, t.id AS token_id, t.scopes, t.conversation_id
                     FROM tokens t JOIN members m ON m.id = t.member_id
                     WHERE t.secret_hash = ?1 AND (t.expires_at IS NULL OR t.expires_at > ?2) AND m.removed_at IS NULL"
                ),
                &[&secret::hash(token), &Timestamp::now()],
                |row| Ok((Actor { member: member_rows::read(row)?, token: row.get("token_id")? }, Access::read(row)?)),
            )?,
            "This token is unknown, has expired or was revoked.",
        ),
    };
    found.ok_or_else(|| Error::new(Kind::Unauthenticated, "unauthenticated", advice))
}

/// Returns the secret of a link that signs `member` in or, without one, sets up the first admin.
pub fn create_link(tx: &Tx, member: Option<&MemberId>) -> Result<String> {
    let (link, now) = (secret::generate("phl"), Timestamp::now());
    tx.execute("DELETE FROM links WHERE expires_at <= ?1", &[&now])?;
    tx.execute(
        "INSERT INTO links (secret_hash, member_id, expires_at) VALUES (?1, ?2, ?3)",
        &[&secret::hash(&link), &member, &(now + LINK_LIFETIME)],
    )?;
    Ok(link)
}

pub fn redeem_sign_in_link(tx: &Tx, link: &str) -> Result<Member> {
    members::get(tx, &redeem(tx, link)?.flatten().ok_or_else(link_expired)?)
}

pub fn redeem_setup_link(tx: &Tx, link: &str) -> Result<()> {
    match redeem(tx, link)? {
        Some(None) if !members::any_admin(tx)? => Ok(()),
        _ => Err(link_expired()),
    }
}

fn redeem(tx: &Tx, link: &str) -> Result<Option<Option<MemberId>>> {
    tx.optional(
        "DELETE FROM links WHERE secret_hash = ?1 AND expires_at > ?2 RETURNING member_id",
        &[&secret::hash(link), &Timestamp::now()],
        |row| row.get("member_id"),
    )
}

pub(super) fn link_expired() -> Error {
    Error::new(Kind::Forbidden, "link_expired", "This link has expired or was already used. Ask for a new one.")
}
