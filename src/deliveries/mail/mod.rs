//! Mail that Pagehand sends. Replies in a chat, and mail to members, go through the outbox. A conversation by e-mail has
//! the queue of its channel.
//!
//! A visitor can name any address, so automatic mail is capped, and has nothing that a visitor wrote.

mod addressee;
pub mod addresses;
mod alerts;
mod answers;
mod courier;
mod draft;
mod letter;
pub mod link;
mod message;
mod passwords;
mod plain;
pub mod rating;
mod refusals;
pub mod replies;
pub mod route;
mod smtp;
pub mod team;
pub mod token;
pub mod way_back;

use std::{sync::Arc, time::Duration};

pub use addressee::Obstacle;
use answers::MailCarrier;
use courier::MailCourier;
pub use letter::{Letter, Link, Passage, notice, page};
pub use passwords::{PasswordMail, password_mails};
use serde::{Deserialize, Serialize};
pub use smtp::{NewSmtpServer, Smtp, SmtpStatus};

use super::{
    carrier,
    outbox::{self, NewDelivery},
    worker::{self, Courier},
};
use crate::{
    broker::Broker,
    conversations::files::Files,
    db::{Db, Lock, Tx},
    error::Result,
    jobs::Job,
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

impl Mail {
    /// Each kind has its own share of the connections, so that none waits behind a backlog of another.
    fn destination(&self) -> &'static str {
        match self {
            Self::Replies { .. } => "smtp",
            Self::Alert { .. } => "smtp/alerts",
            Self::PasswordLink { .. } => passwords::DESTINATION,
        }
    }
}

fn enqueue(tx: &Tx, mail: Mail, conversation: Option<&ConversationId>) -> Result<()> {
    let (courier, destination, due_at) = (MailCourier::NAME, mail.destination(), Timestamp::now());
    let delivery = NewDelivery { courier, destination, payload: mail, visitor: None, conversation, due_at };
    outbox::enqueue(tx, delivery).map(drop)
}

pub fn send_to_member(tx: &Tx, letter: Letter) -> Result<()> {
    enqueue(tx, Mail::Alert { letter }, None)
}

pub fn send_password_link(tx: &Tx, member: &MemberId) -> Result<()> {
    enqueue(tx, Mail::PasswordLink { member: member.clone() }, None)
}

/// One writes the mail that comes due as time passes, one sends what is in the outbox, and one carries the channel.
pub fn jobs(
    smtp: Smtp,
    settings: &MailSettings,
    public_url: &str,
    db: &Db,
    files: &Files,
    broker: &Broker,
) -> [Job; 3] {
    let needs = (smtp.clone(), db.clone(), settings.clone(), Arc::from(public_url));
    let writing = Job::new("mail_due", LOOK_EVERY, needs, |(smtp, db, settings, url)| async move {
        smtp.until_on().await;
        write_what_is_due(db, settings, url).await
    });
    let answers =
        MailCarrier { smtp: smtp.clone(), db: db.clone(), files: files.clone(), public_url: public_url.into() };
    let courier = MailCourier { smtp, db: db.clone(), files: files.clone(), public_url: public_url.into() };
    [
        writing,
        worker::job("mail_deliveries", courier, db.clone(), broker.clone()),
        carrier::job("email_replies", answers, db.clone(), broker.clone()),
    ]
}

async fn write_what_is_due(db: Db, settings: MailSettings, public_url: Arc<str>) -> Result<()> {
    let [unread_for, unanswered_for] =
        [settings.mail_replies_after, settings.mail_unanswered_after].map(|s| Duration::from_secs(s.into()));
    for id in db.look_up(move |tx| replies::due(tx, unread_for)).await? {
        let url = public_url.clone();
        db.write(Lock::conversation(&id), move |tx| replies::write(tx, &id, unread_for, &url)).await?;
    }
    for site in db.look_up(move |tx| alerts::due(tx, unanswered_for)).await? {
        let url = public_url.clone();
        db.write(Lock::site(&site), move |tx| alerts::write(tx, &site, unanswered_for, &url)).await?;
    }
    Ok(())
}
