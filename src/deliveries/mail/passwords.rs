//! Invitations and password resets.

use super::letter::{Letter, Link, Passage};
use crate::{
    accounts::{members, password_links},
    db::Tx,
    error::Result,
    protocol::MemberId,
};

pub fn letter(tx: &Tx, member: &MemberId, public_url: &str) -> Result<Letter> {
    let member = members::get(tx, member)?;
    let url = password_links::create(tx, &member, public_url)?.url;
    let (subject, news, small_print) = match member.has_password {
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
