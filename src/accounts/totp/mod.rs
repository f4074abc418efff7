//! The second factor: an authenticator app's codes (RFC 6238), and recovery codes for when the app is lost.
//!
//! A code works once, and wrong ones pause the next. Both are kept in the database, so they hold across restarts and
//! servers. Every write here needs `Lock::Team`.

mod codes;
mod keys;
pub mod recovery;

use std::time::Duration;

pub use codes::{Verdict, check};
use serde::Serialize;
use utoipa::ToSchema;

use super::{actor::Actor, admin_log, sessions};
use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Member, MemberId, SessionId, Timestamp},
    secrets::Vault,
};

const OFFER_LIFETIME: Duration = Duration::from_mins(30);

#[derive(Serialize, ToSchema)]
pub struct TotpOffer {
    /// The key in Base32, for typing into an authenticator app.
    secret: String,
    /// The same as an `otpauth:` address, for a QR code.
    url: String,
}

/// Shows a new key, which changes nothing until `asker`, a session or a token, confirms it. Asking again meanwhile gives
/// the same key: a phone may reload the page while its owner is in the authenticator app.
pub fn offer(tx: &Tx, vault: &Vault, member: &Member, asker: &str, public_url: &str) -> Result<TotpOffer> {
    let key = match offered(tx, vault, &member.id, asker)? {
        Some(key) => key,
        None => keys::create_offered(tx, vault, member)?,
    };
    tx.execute(
        "INSERT INTO totp_states (member_id, offered_to, offered_until) VALUES (?1, ?2, ?3)
         ON CONFLICT (member_id) DO UPDATE SET offered_to = ?2, offered_until = ?3",
        &[&member.id, &asker, &(Timestamp::now() + OFFER_LIFETIME)],
    )?;
    Ok(TotpOffer { secret: key.to_base32(), url: keys::url(key, member, public_url)? })
}

fn offered(tx: &Tx, vault: &Vault, member: &MemberId, asker: &str) -> Result<Option<keys::Key>> {
    let sql = "SELECT 1 FROM totp_states WHERE member_id = ?1 AND offered_to = ?2 AND offered_until > ?3";
    if !tx.exists(sql, &[member, &asker, &Timestamp::now()])? {
        return Ok(None);
    }
    keys::offered(tx, vault, member)
}

/// Otherwise they would stay in the vault for good, and be named in its warning if it lost its key.
pub fn remove_lapsed_offers(tx: &Tx) -> Result<()> {
    let sql = "UPDATE totp_states SET offered_to = NULL WHERE offered_to IS NOT NULL AND offered_until <= ?1
               RETURNING member_id";
    let members: Vec<MemberId> = tx.all(sql, &[&Timestamp::now()], |row| row.get("member_id"))?;
    members.iter().try_for_each(|member| keys::remove_offered(tx, member))
}

/// Puts the offered key in use, in place of any other, and returns new recovery codes. The member's other sessions end,
/// since they began without it.
pub fn confirm(
    tx: &Tx,
    vault: &Vault,
    by: &Actor,
    asker: &str,
    session: Option<&SessionId>,
    code: &str,
) -> Result<Verdict<Vec<String>>> {
    let member = &by.member;
    let key = offered(tx, vault, &member.id, asker)?.ok_or_else(|| {
        let message = match member.has_totp {
            true => {
                "This set-up has expired or is already finished. If you were not shown recovery codes, make new ones."
            }
            false => "This set-up has expired, or was begun anew elsewhere. Start again.",
        };
        Error::new(Kind::Conflict, "no_totp_offer", message)
    })?;
    if let Err(refusal) = codes::check_first(tx, &member.id, key.clone(), code)? {
        return Ok(Err(refusal));
    }
    keys::put_in_use(tx, vault, member, &key)?;
    tx.execute("UPDATE totp_states SET offered_to = NULL WHERE member_id = ?1", &[&member.id])?;
    tx.execute("UPDATE members SET has_totp = 1 WHERE id = ?1", &[&member.id])?;
    sessions::end_all(tx, &member.id, session)?;
    admin_log::record(tx, Some(by), "second_factor.added", member.summary())?;
    recovery::replace(tx, &member.id).map(Ok)
}

/// By its owner, an admin or the command line. All of the member's sessions but `kept` end: a lost phone has one.
pub fn remove(tx: &Tx, by: Option<&Actor>, member: &Member, kept: Option<&SessionId>) -> Result<()> {
    require(member)?;
    forget(tx, &member.id)?;
    sessions::end_all(tx, &member.id, kept)?;
    admin_log::record(tx, by, "second_factor.removed", member.summary())
}

pub fn require(member: &Member) -> Result<()> {
    match member.has_totp {
        true => Ok(()),
        false => Err(Error::new(Kind::Conflict, "no_totp", format!("{} has no second factor.", member.email))),
    }
}

pub(super) fn forget(tx: &Tx, member: &MemberId) -> Result<()> {
    keys::remove(tx, member)?;
    recovery::remove(tx, member)?;
    tx.execute("DELETE FROM totp_states WHERE member_id = ?1", &[member])?;
    tx.execute("UPDATE members SET has_totp = 0 WHERE id = ?1", &[member])
}
