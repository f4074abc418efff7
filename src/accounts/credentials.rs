//! What a member holds in place of a password: console sessions, API tokens and one-time links.
//! Every request looks its credential up, so ending one takes effect at once.

use std::time::Duration;

use super::{
    access::Access,
    actor::Actor,
    member_rows::{self, COLUMNS},
    members, secret,
    sessions::{self, CurrentSession},
    sign_in_rules::TOTP_REQUIRED,
    tokens,
};
use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Member, MemberId, Scope, SessionId, Timestamp},
};

pub const LINK_LIFETIME: Duration = Duration::from_hours(1);

#[derive(Clone, PartialEq, Eq, Hash)]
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
    match credential {
        Credential::Session(session) => match member_of_session(tx, session)? {
            (actor, false) => Ok((actor, Access::all())),
            (_, true) => {
                let message = "Your team requires a second factor. Set one up to go on.";
                Err(Error::new(Kind::Forbidden, "totp_required", message))
            }
        },
        Credential::Token(token) => holder_of_token(tx, token),
    }
}

fn holder_of_token(tx: &Tx, token: &str) -> Result<(Actor, Access)> {
    let found = tx.optional(
        &format!(
            "SELECT {COLUMNS}, t.id AS token_id, t.scopes, t.conversation_id
             FROM tokens t JOIN members m ON m.id = t.member_id
             WHERE t.secret_hash = ?1 AND (t.expires_at IS NULL OR t.expires_at > ?2) AND m.removed_at IS NULL"
        ),
        &[&secret::hash(token), &Timestamp::now()],
        |row| Ok((Actor { member: member_rows::read(row)?, token: row.get("token_id")? }, Access::read(row)?)),
    )?;
    let message = "This token is unknown, has expired or was revoked.";
    found.ok_or_else(|| Error::new(Kind::Unauthenticated, "unauthenticated", message))
}

/// With whether they must set up a second factor first.
fn member_of_session(tx: &Tx, session: &str) -> Result<(Actor, bool)> {
    tx.optional(
        &format!(
            "SELECT {COLUMNS}, {TOTP_REQUIRED} FROM sessions s JOIN members m ON m.id = s.member_id
             WHERE s.secret_hash = ?1 AND s.expires_at > ?2 AND m.removed_at IS NULL"
        ),
        &[&secret::hash(session), &Timestamp::now()],
        |row| {
            let member = member_rows::read(row)?;
            let must_set_up_totp = !member.has_totp && row.get::<bool>("totp_required")?;
            Ok((Actor { member, token: None }, must_set_up_totp))
        },
    )?
    .ok_or_else(sessions::ended)
}

/// A member who is seeing to their own sign-in, which they may do before they have a required second factor.
pub struct Myself {
    pub actor: Actor,
    pub credential: Credential,
    /// None with a token.
    pub session: Option<CurrentSession>,
    pub must_set_up_totp: bool,
}

impl Myself {
    pub fn of(tx: &Tx, credential: Credential) -> Result<Self> {
        let ((actor, must_set_up_totp), session) = match &credential {
            Credential::Session(session) => (member_of_session(tx, session)?, Some(sessions::current(tx, session)?)),
            Credential::Token(_) => ((authenticate(tx, &credential, Scope::All)?, false), None),
        };
        Ok(Self { actor, credential, session, must_set_up_totp })
    }

    /// For the transaction that makes a change: a request can be held open until after its credential has ended.
    pub fn again(self, tx: &Tx) -> Result<Self> {
        Self::of(tx, self.credential)
    }

    pub fn session_id(&self) -> Option<&SessionId> {
        self.session.as_ref().map(|session| &session.id)
    }

    /// The session's id, or the token's.
    pub fn credential_id(&self) -> &str {
        self.session_id().map(|id| &*id.0).or(self.actor.token.as_ref().map(|id| &*id.0)).unwrap_or_default()
    }

    pub fn is_fresh(&self) -> bool {
        self.session.as_ref().is_some_and(CurrentSession::is_fresh)
    }
}

pub fn note_use(tx: &Tx, credential: &Credential) -> Result<()> {
    match credential {
        Credential::Session(session) => sessions::note_use(tx, session),
        Credential::Token(token) => tokens::note_use(tx, token),
    }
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

/// Does not use the link up.
pub fn sign_in_link_holder(tx: &Tx, link: &str) -> Result<Member> {
    let member: Option<Option<MemberId>> = tx.optional(
        "SELECT member_id FROM links WHERE secret_hash = ?1 AND expires_at > ?2",
        &[&secret::hash(link), &Timestamp::now()],
        |row| row.get("member_id"),
    )?;
    members::get(tx, &member.flatten().ok_or_else(link_expired)?)
}

pub fn redeem_sign_in_link(tx: &Tx, link: &str) -> Result<()> {
    redeem(tx, link)?.map(drop).ok_or_else(link_expired)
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
