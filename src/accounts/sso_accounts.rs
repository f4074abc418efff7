//! Which member an account at the identity provider is. It is known by its issuer and subject. An address counts only
//! the first time, and only if the provider has verified it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{actor::Actor, admin_log, members, password_links, sessions, tokens};
use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Member, MemberId, Role},
};

/// Whom the provider has vouched for.
#[derive(Serialize, Deserialize)]
pub struct SsoAccount {
    pub issuer: String,
    pub subject: String,
    pub email: Option<String>,
    pub email_verified: bool,
}

impl SsoAccount {
    /// Unicode's lower case would make one address of two, such as those with a K and with the sign for kelvin.
    fn has_address_of(&self, member: &Member) -> bool {
        self.email_verified && self.email.as_ref().is_some_and(|email| email.eq_ignore_ascii_case(&member.email))
    }
}

/// The member who may sign in with this account.
pub fn member(tx: &Tx, account: &SsoAccount) -> Result<Member> {
    if let Some(id) = owner(tx, account)? {
        return members::get(tx, &id);
    }
    let refusal = |code, message: String| Error::new(Kind::Forbidden, code, message);
    let Some(email) = account.email.as_ref().filter(|_| account.email_verified) else {
        let message = "The provider has not verified this account's e-mail address. Open your invitation link, or \
            sign in with your password and connect the account under Settings, Account.";
        return Err(refusal("sso_unverified", message.into()));
    };
    let member = members::find_by_email(tx, email)?.map(|(member, _)| member);
    match member.filter(|member| account.has_address_of(member)) {
        None => Err(refusal("sso_not_invited", format!("{email} is not on this team. Ask an admin to invite you."))),
        Some(member) if member.has_sso => Err(refusal(
            "sso_other_account",
            format!("{email} signs in with another account. An admin can disconnect that one under Settings, Members."),
        )),
        Some(member) => Ok(member),
    }
}

/// The link shows who they are, as it does when they choose a password, so the account's address does not matter.
pub fn invited_member(tx: &Tx, link: &str) -> Result<Member> {
    let member = password_links::holder(tx, link)?;
    if member.has_joined() {
        return Err(Error::new(Kind::Forbidden, "link_expired", "This link is no invitation. It sets a password."));
    }
    Ok(member)
}

/// It replaces the account that they had.
pub fn connect(tx: &Tx, actor: &Actor, account: &SsoAccount) -> Result<()> {
    let member = &actor.member;
    if owner(tx, account)?.is_some_and(|owner| owner != member.id) {
        let message = "Another member signs in with this account. Use a different one.";
        return Err(Error::new(Kind::Conflict, "sso_account_taken", message));
    }
    let by_password = member.has_password && !account.has_address_of(member);
    tx.execute(
        "UPDATE members SET sso_issuer = ?2, sso_subject = ?3, sso_email = ?4, sso_by_password = ?5 WHERE id = ?1",
        &[&member.id, &account.issuer, &account.subject, &account.email, &by_password],
    )?;
    if !member.has_joined() {
        sessions::end_links(tx, &member.id)?;
    }
    let details = json!({"id": member.id, "email": member.email, "issuer": account.issuer, "subject": account.subject});
    admin_log::record(tx, Some(actor), "member.sso_connected", details)
}

/// An admin disconnects someone else's account because the wrong person may have it, so what it made ends too.
pub fn disconnect(tx: &Tx, by: &Actor, id: &MemberId) -> Result<()> {
    let is_own = by.member.id == *id;
    if !is_own && by.member.role != Role::Admin {
        return Err(Error::new(Kind::Forbidden, "admins_only", "Only an admin may do this."));
    }
    let member = members::get(tx, id)?;
    if !member.has_sso {
        return Err(Error::not_found("connected account"));
    }
    if is_own && !member.has_password {
        let message = "You have no password, so you could not sign in again. Choose one at a password link first.";
        return Err(Error::new(Kind::Conflict, "no_password", message));
    }
    members::forget_sso_account(tx, Some(by), &member)?;
    if !is_own {
        sessions::end_all(tx, id, None)?;
        tokens::revoke_all(tx, Some(by), id)?;
    }
    Ok(())
}

/// For when the provider goes. Nobody is signed out.
pub fn disconnect_all(tx: &Tx, by: &Actor) -> Result<()> {
    let team = members::list(tx)?;
    let admins = || team.iter().filter(|member| member.role == Role::Admin);
    if admins().any(|admin| admin.has_sso) && !admins().any(|admin| admin.has_password) {
        let message = "No admin has a password, so none could sign in afterwards. Make a password link for yourself \
            under Settings, Members, and choose one first.";
        return Err(Error::new(Kind::Conflict, "last_admin", message));
    }
    team.iter().try_for_each(|member| members::forget_sso_account(tx, Some(by), member))
}

/// The address that the member's account had when it was connected.
pub fn email(tx: &Tx, member: &MemberId) -> Result<Option<String>> {
    tx.one("SELECT sso_email FROM members WHERE id = ?1", &[member], |row| row.get("sso_email"))
}

fn owner(tx: &Tx, account: &SsoAccount) -> Result<Option<MemberId>> {
    let sql = "SELECT id FROM members WHERE sso_issuer = ?1 AND sso_subject = ?2";
    tx.optional(sql, &[&account.issuer, &account.subject], |row| row.get("id"))
}
