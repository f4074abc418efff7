//! One-time links at which a member chooses a password: to accept an invitation, or because they forgot theirs.

use std::time::Duration;

use super::{
    actor::Actor,
    credentials::link_expired,
    members::{self, MemberChanges},
    passwords::PasswordHash,
    secret,
};
use crate::{
    db::Tx,
    error::Result,
    protocol::{Member, MemberId, Timestamp},
};

const INVITATION_LIFETIME: Duration = Duration::from_hours(24 * 7);
const RESET_LIFETIME: Duration = Duration::from_hours(1);
const RESET_REQUESTS_APART: Duration = Duration::from_mins(15);

pub struct PasswordLink {
    pub url: String,
    pub expires_at: Timestamp,
}

/// Earlier links go on working, or anyone could spoil a member's link by asking for another.
pub fn create(tx: &Tx, member: &Member, public_url: &str) -> Result<PasswordLink> {
    let (link, now) = (secret::generate("phl"), Timestamp::now());
    let expires_at = now + if member.has_joined() { RESET_LIFETIME } else { INVITATION_LIFETIME };
    tx.execute("DELETE FROM password_links WHERE expires_at <= ?1", &[&now])?;
    tx.execute(
        "INSERT INTO password_links (secret_hash, member_id, expires_at) VALUES (?1, ?2, ?3)",
        &[&secret::hash(&link), &member.id, &expires_at],
    )?;
    Ok(PasswordLink { url: format!("{public_url}/password#{link}"), expires_at })
}

pub fn holder(tx: &Tx, link: &str) -> Result<Member> {
    let member = tx.optional(
        "SELECT member_id FROM password_links WHERE secret_hash = ?1 AND expires_at > ?2",
        &[&secret::hash(link), &Timestamp::now()],
        |row| row.get("member_id"),
    )?;
    members::get(tx, &member.ok_or_else(link_expired)?)
}

/// Like any new password, this ends the member's sessions, tokens and links.
pub fn redeem(tx: &Tx, link: &str, password: PasswordHash) -> Result<()> {
    let member = Actor { member: holder(tx, link)?, token: None };
    members::update(
        tx,
        Some(&member),
        &member.member.id,
        MemberChanges { password: Some(password), ..Default::default() },
    )
    .map(drop)
}

/// Anyone can ask for a reset, so only one request in a while is honoured. True if this one is.
pub fn admit_reset_request(tx: &Tx, member: &MemberId) -> Result<bool> {
    let now = Timestamp::now();
    let sql = "UPDATE members SET reset_asked_at = ?2 WHERE id = ?1 AND reset_asked_at < ?3";
    Ok(tx.count_changes(sql, &[member, &now, &(now - RESET_REQUESTS_APART)])? > 0)
}
