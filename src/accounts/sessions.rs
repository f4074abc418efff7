//! A member's sessions in the console.

use std::time::Duration;

use super::secret;
use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::Result,
    protocol::{MemberId, Timestamp},
};

pub const SESSION_LIFETIME: Duration = Duration::from_hours(24 * 30);

/// Returns the secret for the cookie.
pub fn start(tx: &Tx, member: &MemberId) -> Result<String> {
    let (session, now) = (secret::generate("phs"), Timestamp::now());
    tx.execute("DELETE FROM sessions WHERE expires_at <= ?1", &[&now])?;
    tx.execute(
        "INSERT INTO sessions (secret_hash, member_id, expires_at) VALUES (?1, ?2, ?3)",
        &[&secret::hash(&session), member, &(now + SESSION_LIFETIME)],
    )?;
    Ok(session)
}

pub fn end(tx: &Tx, session: &str) -> Result<()> {
    tx.execute("DELETE FROM sessions WHERE secret_hash = ?1", &[&secret::hash(session)])?;
    tx.publish(Topic::Team, Notice::AccessChanged);
    Ok(())
}

/// With the links that would start one.
pub(super) fn end_all(tx: &Tx, member: &MemberId) -> Result<()> {
    tx.execute("DELETE FROM sessions WHERE member_id = ?1", &[member])?;
    end_links(tx, member)
}

pub(super) fn end_links(tx: &Tx, member: &MemberId) -> Result<()> {
    tx.execute("DELETE FROM links WHERE member_id = ?1", &[member])?;
    tx.execute("DELETE FROM password_links WHERE member_id = ?1", &[member])?;
    Ok(())
}
