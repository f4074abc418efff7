//! The support team. Once it has an admin, it always has one who can sign in.

use serde_json::json;

use super::{
    actor::Actor,
    admin_log,
    member_rows::{COLUMNS, read},
    passwords::PasswordHash,
    sessions, sites, tokens, totp,
};
use crate::{
    broker::{Notice, Topic},
    db::{Json, Tx},
    error::{Error, Kind, Result, required_text},
    protocol::{Member, MemberId, Role, SessionId, SiteKey, Timestamp},
};

const NAME_CHARS: usize = 100;

pub struct NewMember {
    pub email: String,
    pub name: String,
    pub role: Role,
    pub sites: Vec<SiteKey>,
    /// Without one, the member signs in by link only.
    pub password: Option<PasswordHash>,
}

#[derive(Default)]
pub struct MemberChanges {
    pub name: Option<String>,
    pub email: Option<String>,
    pub role: Option<Role>,
    pub sites: Option<Vec<SiteKey>>,
    pub password: Option<PasswordHash>,
    /// Lets their tokens outlive a new password. Only for a member who has just given the old one.
    pub keep_tokens: bool,
    /// Likewise, the session in which they gave it.
    pub keep_session: Option<SessionId>,
}

pub fn create(tx: &Tx, by: Option<&Actor>, new: NewMember) -> Result<Member> {
    let member = insert(tx, new)?;
    admin_log::record(tx, by, "member.added", &member).map(|()| member)
}

/// For the first admin, who adds themselves in the browser.
pub fn create_self(tx: &Tx, new: NewMember) -> Result<Member> {
    let actor = Actor { member: insert(tx, new)?, token: None };
    admin_log::record(tx, Some(&actor), "member.added", &actor.member).map(|()| actor.member)
}

fn insert(tx: &Tx, new: NewMember) -> Result<Member> {
    let email = free_email(tx, &new.email)?;
    let member = Member {
        id: MemberId::generate(),
        name: new.name,
        email,
        role: new.role,
        sites: new.sites,
        has_password: new.password.is_some(),
        has_sso: false,
        has_totp: false,
        away: false,
        mail_unanswered: true,
    };
    let member = checked(tx, member)?;
    tx.execute(
        "INSERT INTO members (id, email, name, role, sites, password_hash) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        &[&member.id, &member.email, &member.name, &member.role, &Json(&member.sites), &new.password.map(|h| h.0)],
    )?;
    Ok(member)
}

/// A new password ends what the old one could have made: sessions, tokens, and a connected account.
pub fn update(tx: &Tx, by: Option<&Actor>, id: &MemberId, changes: MemberChanges) -> Result<Member> {
    let before = get(tx, id)?;
    let described = changes.name.is_some() || changes.role.is_some() || changes.sites.is_some();
    let new_email = changes.email.filter(|email| normalize_email(email) != before.email);
    let readdressed = new_email.is_some();
    let member = Member {
        name: changes.name.unwrap_or(before.name),
        email: new_email.map_or(Ok(before.email), |email| free_email(tx, &email))?,
        role: changes.role.unwrap_or(before.role),
        sites: changes.sites.unwrap_or(before.sites),
        has_password: before.has_password || changes.password.is_some(),
        ..before
    };
    let mut member = checked(tx, member)?;
    tx.execute(
        "UPDATE members SET name = ?2, role = ?3, sites = ?4, email = ?5 WHERE id = ?1",
        &[id, &member.name, &member.role, &Json(&member.sites), &member.email],
    )?;
    if readdressed {
        // They may have been mailed to a stranger.
        sessions::end_links(tx, id)?;
    }
    if let Some(password) = changes.password {
        tx.execute("UPDATE members SET password_hash = ?2 WHERE id = ?1", &[id, &password.0])?;
        sessions::end_all(tx, id, changes.keep_session.as_ref())?;
        sessions::end_links(tx, id)?;
        if before.has_password && !changes.keep_tokens {
            tokens::revoke_all(tx, by, id)?;
            if tx.exists("SELECT 1 FROM members WHERE id = ?1 AND sso_by_password = 1", &[id])? {
                forget_sso_account(tx, by, &member)?;
                member.has_sso = false;
            }
        }
        admin_log::record(tx, by, "password.changed", json!({"id": id, "email": member.email}))?;
    }
    if described || readdressed {
        admin_log::record(tx, by, "member.updated", &member)?;
    }
    if before.role == Role::Admin && member.role != Role::Admin {
        require_working_admin(tx, by)?;
    }
    tx.publish(Topic::Team, Notice::AccessChanged);
    Ok(member)
}

pub fn set_preferences(tx: &Tx, id: &MemberId, away: Option<bool>, mail_unanswered: Option<bool>) -> Result<Member> {
    tx.execute(
        "UPDATE members SET away = COALESCE(?2, away), mail_unanswered = COALESCE(?3, mail_unanswered) WHERE id = ?1",
        &[id, &away, &mail_unanswered],
    )?;
    // Makes their other consoles read it anew.
    tx.publish(Topic::Team, Notice::AccessChanged);
    get(tx, id)
}

/// Ends their sessions and tokens at once.
pub fn remove(tx: &Tx, by: Option<&Actor>, id: &MemberId) -> Result<Member> {
    let member = get(tx, id)?;
    tx.execute("UPDATE members SET removed_at = ?2, password_hash = NULL WHERE id = ?1", &[id, &Timestamp::now()])?;
    tokens::revoke_all(tx, by, id)?;
    sessions::end_all(tx, id, None)?;
    sessions::end_links(tx, id)?;
    totp::forget(tx, id)?;
    forget_sso_account(tx, by, &member)?;
    admin_log::record(tx, by, "member.removed", &member)?;
    if member.role == Role::Admin {
        require_working_admin(tx, by)?;
    }
    tx.publish(Topic::Team, Notice::AccessChanged);
    Ok(member)
}

pub(super) fn forget_sso_account(tx: &Tx, by: Option<&Actor>, member: &Member) -> Result<()> {
    if !member.has_sso {
        return Ok(());
    }
    tx.execute(
        "UPDATE members SET sso_issuer = NULL, sso_subject = NULL, sso_email = NULL, sso_by_password = 0 WHERE id = ?1",
        &[&member.id],
    )?;
    admin_log::record(tx, by, "member.sso_disconnected", json!({"id": member.id, "email": member.email}))
}

pub fn get(tx: &Tx, id: &MemberId) -> Result<Member> {
    tx.optional(&format!("SELECT {COLUMNS} FROM members m WHERE id = ?1 AND removed_at IS NULL"), &[id], read)?
        .ok_or_else(|| Error::not_found("member"))
}

pub fn get_by_email(tx: &Tx, email: &str) -> Result<Member> {
    let (member, _) = find_by_email(tx, email)?.ok_or_else(|| Error::not_found(&format!("member as {email}")))?;
    Ok(member)
}

pub fn find_by_email(tx: &Tx, email: &str) -> Result<Option<(Member, Option<PasswordHash>)>> {
    tx.optional(
        &format!("SELECT {COLUMNS} FROM members m WHERE email = ?1 AND removed_at IS NULL"),
        &[&normalize_email(email)],
        |row| Ok((read(row)?, row.get::<Option<String>>("password_hash")?.map(PasswordHash))),
    )
}

pub fn list(tx: &Tx) -> Result<Vec<Member>> {
    tx.all(&format!("SELECT {COLUMNS} FROM members m WHERE removed_at IS NULL ORDER BY id"), &[], read)
}

pub fn list_removed(tx: &Tx) -> Result<Vec<Member>> {
    tx.all(&format!("SELECT {COLUMNS} FROM members m WHERE removed_at IS NOT NULL ORDER BY id"), &[], read)
}

pub fn is_removed(tx: &Tx, id: &MemberId) -> Result<bool> {
    tx.exists("SELECT 1 FROM members WHERE id = ?1 AND removed_at IS NOT NULL", &[id])
}

pub fn any_admin(tx: &Tx) -> Result<bool> {
    tx.exists("SELECT 1 FROM members WHERE role = 'admin' AND removed_at IS NULL LIMIT 1", &[])
}

pub fn normalize_email(email: &str) -> String {
    email.trim().to_lowercase()
}

fn checked(tx: &Tx, mut member: Member) -> Result<Member> {
    member.name = required_text("member's name", &member.name, NAME_CHARS)?;
    member.sites.sort();
    member.sites.dedup();
    for site in &member.sites {
        sites::get(tx, site)?;
    }
    Ok(member)
}

fn free_email(tx: &Tx, typed: &str) -> Result<String> {
    let email = normalize_email(typed);
    let well_formed = email.len() <= 254
        && !email.contains(|c: char| c.is_whitespace() || c.is_control())
        && email.split_once('@').is_some_and(|(local, domain)| !local.is_empty() && !domain.is_empty());
    if !well_formed {
        return Err(Error::invalid("The e-mail address must look like name@example.com."));
    }
    if find_by_email(tx, &email)?.is_some() {
        return Err(Error::new(Kind::Conflict, "email_taken", format!("{email} is already a member.")));
    }
    Ok(email)
}

/// An invitation may never be accepted. But whoever is asking got in, and the command line can set any password.
fn require_working_admin(tx: &Tx, by: Option<&Actor>) -> Result<()> {
    let admins: Vec<_> = list(tx)?.into_iter().filter(|member| member.role == Role::Admin).collect();
    if admins.iter().any(|admin| admin.has_joined() || by.is_none_or(|by| by.member.id == admin.id)) {
        return Ok(());
    }
    let message = match admins.is_empty() {
        true => "This is the only admin. Make someone else admin first.",
        false => "No other admin has accepted their invitation yet. Wait until one has.",
    };
    Err(Error::new(Kind::Conflict, "last_admin", message))
}
