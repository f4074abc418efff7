//! A member's sessions in the console. One lasts for as long as the console is opened every 30 days.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::secret;
use crate::{
    broker::{Audience, Notice, Topic},
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{MemberId, SessionId, SignInWay, Subject, Timestamp},
};

pub const SESSION_LIFETIME: Duration = Duration::from_hours(24 * 30);
const RENEWALS_APART: Duration = Duration::from_hours(24);
const FRESH_FOR: Duration = Duration::from_mins(10);

/// Where a sign-in comes from. It is shown to the member, and decides nothing.
pub struct Whence {
    pub device: Option<String>,
    pub address: Option<String>,
}

/// The session that a request came with.
#[derive(Clone)]
pub struct CurrentSession {
    pub id: SessionId,
    created_at: Timestamp,
    expires_at: Timestamp,
}

impl CurrentSession {
    /// Whether its member has only just proved who they are.
    pub fn is_fresh(&self) -> bool {
        Timestamp::now() < self.created_at + FRESH_FOR
    }

    pub fn is_due_for_renewal(&self) -> bool {
        self.expires_at + RENEWALS_APART < Timestamp::now() + SESSION_LIFETIME
    }
}

#[derive(Serialize, ToSchema)]
pub struct MemberSession {
    pub id: SessionId,
    /// Whether this request came with it.
    current: bool,
    /// Null if it began before Pagehand kept this.
    #[schema(required)]
    way: Option<SignInWay>,
    /// What the browser said that it is, as in `Firefox on Windows`.
    #[schema(required)]
    device: Option<String>,
    /// The IP address that signed in. Null if a proxy hid it.
    #[schema(required)]
    address: Option<String>,
    created_at: Timestamp,
    /// To the minute.
    last_used_at: Timestamp,
    expires_at: Timestamp,
}

/// Returns the secret for the cookie. Only `http/signing_in.rs` calls it, which has asked for the second factor.
pub fn start(tx: &Tx, member: &MemberId, way: SignInWay, Whence { device, address }: Whence) -> Result<String> {
    let (session, now) = (secret::generate("phs"), Timestamp::now());
    tx.execute("DELETE FROM sessions WHERE expires_at <= ?1", &[&now])?;
    tx.execute(
        "INSERT INTO sessions (id, secret_hash, member_id, way, device, address, created_at, last_used_at, expires_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8)",
        &[
            &SessionId::generate(),
            &secret::hash(&session),
            member,
            &way,
            &device,
            &address,
            &now,
            &(now + SESSION_LIFETIME),
        ],
    )?;
    tx.announce(Audience::Member(member.clone()), Subject::Credentials, None);
    Ok(session)
}

pub fn current(tx: &Tx, session: &str) -> Result<CurrentSession> {
    tx.optional(
        "SELECT id, created_at, expires_at FROM sessions WHERE secret_hash = ?1 AND expires_at > ?2",
        &[&secret::hash(session), &Timestamp::now()],
        |row| {
            Ok(CurrentSession {
                id: row.get("id")?,
                created_at: row.get("created_at")?,
                expires_at: row.get("expires_at")?,
            })
        },
    )?
    .ok_or_else(ended)
}

pub(super) fn ended() -> Error {
    Error::new(Kind::Unauthenticated, "unauthenticated", "Your session has ended. Sign in again.")
}

pub fn renew(tx: &Tx, id: &SessionId) -> Result<()> {
    tx.execute("UPDATE sessions SET expires_at = ?2 WHERE id = ?1", &[id, &(Timestamp::now() + SESSION_LIFETIME)])
}

/// Makes any copy of its cookie worthless, and returns the secret for a new one. What belongs to the session stays.
pub fn replace_secret(tx: &Tx, id: &SessionId) -> Result<String> {
    let session = secret::generate("phs");
    tx.execute("UPDATE sessions SET secret_hash = ?2 WHERE id = ?1", &[id, &secret::hash(&session)])?;
    renew(tx, id).map(|()| session)
}

pub(super) fn note_use(tx: &Tx, session: &str) -> Result<()> {
    let sql = "UPDATE sessions SET last_used_at = ?2 WHERE secret_hash = ?1";
    tx.execute(sql, &[&secret::hash(session), &Timestamp::now()])
}

/// Oldest first.
pub fn list(tx: &Tx, member: &MemberId, current: Option<&SessionId>) -> Result<Vec<MemberSession>> {
    tx.all(
        "SELECT id, way, device, address, created_at, last_used_at, expires_at FROM sessions
         WHERE member_id = ?1 AND expires_at > ?2 ORDER BY id",
        &[member, &Timestamp::now()],
        |row| {
            let id = row.get("id")?;
            Ok(MemberSession {
                current: Some(&id) == current,
                id,
                way: row.get("way")?,
                device: row.get("device")?,
                address: row.get("address")?,
                created_at: row.get("created_at")?,
                last_used_at: row.get("last_used_at")?,
                expires_at: row.get("expires_at")?,
            })
        },
    )
}

pub fn end(tx: &Tx, session: &str) -> Result<()> {
    tx.execute("DELETE FROM sessions WHERE secret_hash = ?1", &[&secret::hash(session)])?;
    tx.publish(Topic::Team, Notice::AccessChanged);
    Ok(())
}

pub fn end_own(tx: &Tx, member: &MemberId, id: &SessionId) -> Result<()> {
    if tx.count_changes("DELETE FROM sessions WHERE id = ?1 AND member_id = ?2", &[id, member])? == 0 {
        return Err(Error::not_found("session"));
    }
    tx.publish(Topic::Team, Notice::AccessChanged);
    Ok(())
}

pub fn end_all(tx: &Tx, member: &MemberId, except: Option<&SessionId>) -> Result<()> {
    let kept = except.map_or("", |id| &id.0);
    tx.execute("DELETE FROM sessions WHERE member_id = ?1 AND id <> ?2", &[member, &kept])?;
    tx.publish(Topic::Team, Notice::AccessChanged);
    Ok(())
}

/// The links that would start a session.
pub(super) fn end_links(tx: &Tx, member: &MemberId) -> Result<()> {
    tx.execute("DELETE FROM links WHERE member_id = ?1", &[member])?;
    tx.execute("DELETE FROM password_links WHERE member_id = ?1", &[member])?;
    Ok(())
}
