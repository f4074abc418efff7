//! What admins ask of everyone who signs in.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{actor::Actor, admin_log};
use crate::{
    broker::{Notice, Topic},
    db::Tx,
    error::{Error, Kind, Result},
};

#[derive(PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignInRules {
    /// A member without a second factor can do nothing in the console but set one up. Their tokens go on working.
    pub totp_required: bool,
}

/// For a query's columns.
pub(super) const TOTP_REQUIRED: &str =
    "COALESCE((SELECT totp_required FROM sign_in_rules WHERE id = 1), 0) AS totp_required";

pub fn get(tx: &Tx) -> Result<SignInRules> {
    tx.one(&format!("SELECT {TOTP_REQUIRED}"), &[], |row| Ok(SignInRules { totp_required: row.get("totp_required")? }))
}

pub fn set(tx: &Tx, by: &Actor, rules: &SignInRules) -> Result<()> {
    if get(tx)? == *rules {
        return Ok(());
    }
    // It shows that this server can keep one, so that the team is not shut out.
    if rules.totp_required && !by.member.has_totp {
        let message = "Set up your own second factor first, under Settings, Account.";
        return Err(Error::new(Kind::Conflict, "no_totp", message));
    }
    tx.execute(
        "INSERT INTO sign_in_rules (id, totp_required) VALUES (1, ?1) ON CONFLICT (id) DO UPDATE SET totp_required = ?1",
        &[&rules.totp_required],
    )?;
    tx.publish(Topic::Team, Notice::AccessChanged);
    admin_log::record(tx, Some(by), "sign_in_rules.updated", rules)
}
