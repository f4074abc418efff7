//! E-mail: replies to visitors who left, alerts and password links to members. All of it goes through the outbox.
//!
//! A visitor can name any address, so nothing that a visitor wrote or can steer is ever put in a mail.

pub mod addresses;
mod alerts;
mod letter;
mod passwords;
pub mod replies;
mod smtp;

use std::time::Duration;

use letter::Letter;
pub use letter::page;
use serde::{Deserialize, Serialize};
pub use smtp::Smtp;

use super::{
    outbox::{self, NewDelivery},
    worker::Courier,
};
use crate::{
    db::{Db, Tx},
    error::Result,
    protocol::{ConversationId, MemberId, SiteKey, Timestamp},
};

const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, clap::Args)]
pub struct MailSettings {
    /// The mail server, as in smtps://USER:PASSWORD@HOST or smtp://USER:PASSWORD@HOST?tls=required
    #[arg(long, value_name = "URL")]
    smtp_url: Option<String>,

    /// The address that mail comes from
    #[arg(long, value_name = "ADDRESS")]
    mail_from: Option<String>,

    /// How long a reply may stay unread before it is mailed, with those that follow it
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    mail_replies_after: u32,

    /// How long a visitor may wait for an answer before the team is mailed
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    mail_unanswered_after: u32,
}

impl MailSettings {
    pub fn is_on(&self) -> bool {
        self.smtp_url.is_some()
    }
}

/// What waits in the outbox.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Mail {
    Replies {
        site: SiteKey,
        letter: Letter,
    },
    Alert {
        letter: Letter,
    },
    /// The link is made as the mail leaves, so the outbox holds no secret and an outage uses up none of its life.
    PasswordLink {
        member: MemberId,
    },
}

fn enqueue(tx: &Tx, mail: Mail, conversation: Option<&ConversationId>) -> Result<()> {
    let (channel, due_at) = (Smtp::CHANNEL, Timestamp::now());
    let delivery = NewDelivery { channel, destination: "smtp", payload: mail, visitor: None, conversation, due_at };
    outbox::enqueue(tx, delivery).map(drop)
}

pub fn send_password_link(tx: &Tx, member: &MemberId) -> Result<()> {
    enqueue(tx, Mail::PasswordLink { member: member.clone() }, None)
}

/// Writes the mail that comes due as time passes, until it is dropped. Each is found and marked in the transaction that
/// enqueues it, so several nodes write it once.
pub async fn write_when_due(db: &Db, settings: &MailSettings, public_url: &str) {
    let [unread_for, unanswered_for] =
        [settings.mail_replies_after, settings.mail_unanswered_after].map(|s| Duration::from_secs(s.into()));
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let any_due = move |tx: &Tx| {
            Ok(!replies::due(tx, unread_for)?.is_empty() || !alerts::due(tx, unanswered_for)?.is_empty())
        };
        let public_url = public_url.to_owned();
        let write = move |tx: &Tx| {
            replies::due(tx, unread_for)?.iter().try_for_each(|id| replies::write(tx, id, &public_url))?;
            let sites = alerts::due(tx, unanswered_for)?;
            sites.iter().try_for_each(|site| alerts::write(tx, site, unanswered_for, &public_url))
        };
        // A failure of the database is logged where it happens.
        if db.read(any_due).await.unwrap_or(false) {
            let _ = db.write(write).await;
        }
    }
}
