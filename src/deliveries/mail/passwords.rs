//! Invitations and password resets.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Mail,
    letter::{Letter, Link, Passage},
};
use crate::{
    accounts::{members, password_links},
    db::Tx,
    deliveries::outbox,
    error::Result,
    protocol::{DeliveryStatus, MemberId, Timestamp},
};

pub const DESTINATION: &str = "smtp/passwords";
const MAILS_LOOKED_AT: usize = 1_000;

/// How the mail with a member's invitation or reset link has fared.
#[derive(Serialize, ToSchema)]
pub struct PasswordMail {
    member: MemberId,
    status: DeliveryStatus,
    /// How the last try ended, as a sentence. Null before the first.
    #[schema(required)]
    outcome: Option<String>,
    created_at: Timestamp,
}

/// The latest for each member.
pub fn password_mails(tx: &Tx) -> Result<Vec<PasswordMail>> {
    let mut latest = BTreeMap::new();
    for mail in outbox::list(tx, DESTINATION, None, None, MAILS_LOOKED_AT)?.items {
        let Ok(Mail::PasswordLink { member }) = serde_json::from_value(mail.payload) else { continue };
        let (status, outcome, created_at) = (mail.status, mail.outcome, mail.created_at);
        latest.entry(member.clone()).or_insert(PasswordMail { member, status, outcome, created_at });
    }
    Ok(latest.into_values().collect())
}

pub fn letter(tx: &Tx, member: &MemberId, public_url: &str) -> Result<Letter> {
    let member = members::get(tx, member)?;
    let url = password_links::create(tx, &member, public_url)?.url;
    let (subject, news, small_print) = match member.has_joined() {
        true => (
            "Reset your Pagehand password",
            "Someone asked to reset your password at",
            "The link works once, within an hour. If you did not ask for it, ignore it: your password stays as it is.",
        ),
        false => (
            "You are invited to Pagehand",
            "You are invited to join the support team at",
            "The link works once, within 7 days.",
        ),
    };
    let passages = vec![Passage { heading: None, text: format!("{news} {public_url}"), url: None }];
    let action = Link { label: "Choose a password".into(), url };
    Ok(Letter::to_member(&member, subject.into(), passages, action, small_print))
}
