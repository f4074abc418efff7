//! Carries the messages of a conversation by e-mail.
//!
//! A person's go at once, under the conversation's subject. A flow's are automatic mail to whatever address a sender
//! named, so they are capped, and have nothing that the sender wrote. So is the question that follows a resolving.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{
    Smtp,
    addressee::{self, Addressee, Obstacle},
    addresses,
    draft::{Draft, Purpose},
    letter::Letter,
    message, plain, token,
};
use crate::{
    conversations::{
        Standing, delivery,
        entries::{self, After},
        files::Files,
        mail, standing,
    },
    db::{Db, Lock, Tx},
    deliveries::{
        carrier::{Carrier, Outgoing, Sent},
        outbox::Attempt,
    },
    error::Result,
    flows,
    protocol::{AuthorKind, Channel, ConversationId, DeliveryStatus, Entry, EntryKind},
};

/// How long a flow's first message waits for the rest of its answer, to share one mail.
const RUN_WAIT: Duration = Duration::from_secs(45);
const LOOK_AT_RUN_EVERY: Duration = Duration::from_millis(250);
const ENTRIES_LOOKED_AT: usize = 50;
const OVER_THE_CAP: &str = "This address has had all the automatic mail that it may get in a day.";

pub struct MailCarrier {
    pub smtp: Smtp,
    pub db: Db,
    pub files: Files,
    pub public_url: String,
}

impl Carrier for MailCarrier {
    const CHANNEL: Channel = Channel::Email;

    async fn send(&self, message: &Outgoing) -> Sent {
        self.try_to_send(message).await.unwrap_or_else(|error| Sent::TryAgain { reason: error.message, after: None })
    }
}

impl MailCarrier {
    async fn try_to_send(&self, Outgoing { conversation, entry, .. }: &Outgoing) -> Result<Sent> {
        if !self.smtp.is_on() {
            return Ok(Sent::TryAgain { reason: Obstacle::NoMailServer.reason().into(), after: None });
        }
        if !is_by_person(entry) {
            self.await_end_of_run(&conversation.id).await?;
        }
        let lock = Lock::conversation(&conversation.id);
        let (id, first, public_url) = (conversation.id.clone(), entry.clone(), self.public_url.clone());
        let written = self.db.write(lock.clone(), move |tx| write(tx, &standing(tx, &id)?, first, &public_url)).await?;
        let (letter, token, seqs) = match written {
            Ok(mail) => mail,
            Err(reason) => return Ok(Sent::Failed(reason.into())),
        };
        Ok(match message::send(&self.smtp, &self.files, &token, &letter).await {
            Attempt::TryAgain(reason) => Sent::TryAgain { reason, after: None },
            Attempt::GiveUp(reason) => Sent::Failed(reason),
            Attempt::Delivered(_) if seqs.len() == 1 => Sent::Whole,
            Attempt::Delivered(_) => {
                let id = conversation.id.clone();
                let note = move |tx: &Tx| {
                    seqs.iter().try_for_each(|seq| delivery::set(tx, &id, *seq, DeliveryStatus::Delivered, None))
                };
                self.db.write(lock, note).await?;
                Sent::Whole
            }
        })
    }

    async fn await_end_of_run(&self, conversation: &ConversationId) -> Result<()> {
        let deadline = Instant::now() + RUN_WAIT;
        loop {
            let id = conversation.clone();
            if self.db.read(move |tx| flows::has_answered_all(tx, &id)).await? || deadline < Instant::now() {
                return Ok(());
            }
            sleep(LOOK_AT_RUN_EVERY).await;
        }
    }
}

fn is_by_person(entry: &Entry) -> bool {
    matches!(entry.author.kind, AuthorKind::Member | AuthorKind::Api)
}

/// The letter with its token and the entries in it, or why there is none.
type Written = Result<(Letter, String, Vec<i64>), &'static str>;

fn write(tx: &Tx, conversation: &Standing, first: Entry, public_url: &str) -> Result<Written> {
    let to = match addressee::find(tx, conversation)? {
        Ok(to) => to,
        Err(obstacle) => return Ok(Err(obstacle.reason())),
    };
    let (id, is_flows, is_resolving) = (&conversation.id, !is_by_person(&first), first.kind == EntryKind::Event);
    if is_resolving && first.rating.is_none() {
        return Ok(Err("The resolving was undone."));
    }
    // A token may be a program's, and two programs would answer each other for ever.
    let is_automatic =
        is_flows || is_resolving || (first.author.kind == AuthorKind::Api && mail::program_wrote_last(tx, id)?);
    if is_automatic && to.has_unsubscribed {
        return Ok(Err(Obstacle::Unsubscribed.reason()));
    }
    // Another try sends the same mail, and counts no second time.
    let tried = token::latest(tx, id, to.stored.since)?.into_iter().find(|(_, seq)| *seq == first.seq);
    let is_counted = is_automatic && tried.is_none();
    if is_counted && addresses::full_until(tx, &to.address)?.is_some() {
        return Ok(Err(OVER_THE_CAP));
    }
    let (token, seqs) = match tried {
        Some((token, _)) => {
            let seqs = token::get(tx, &conversation.site, &token)?.map_or(vec![first.seq], |thread| thread.seqs);
            (token, seqs)
        }
        None => {
            let seqs = if is_flows { rest_of_answer(tx, id, first.seq)? } else { vec![first.seq] };
            (token::create(tx, id, &to.stored.address, &seqs)?, seqs)
        }
    };

    let mut draft = Draft::begin(tx, Purpose { conversation, to: &to, token: token.clone(), is_counted, public_url })?;
    if let Some(rating) = first.rating.as_ref().filter(|_| is_resolving) {
        draft.letter.subject = draft.say("mail.rateSubject");
        draft.ask(tx, rating)?;
    } else if is_automatic {
        add_automatic_answer(tx, &mut draft, id, &seqs)?;
    } else {
        add_persons_reply(tx, &mut draft, id, &to, &first)?;
    }
    let action = draft.is_incomplete.then(|| draft.link(tx, "mail.read", "chat")).transpose()?;
    let unsubscribe =
        (is_automatic || !to.wrote_last).then(|| draft.link(tx, "mail.unsubscribe", "unsubscribe")).transpose()?;
    Ok(Ok((Letter { action, unsubscribe, is_personal: !is_automatic, is_bare: true, ..draft.letter }, token, seqs)))
}

/// The flow's messages from `first` on, until anyone else writes.
fn rest_of_answer(tx: &Tx, id: &ConversationId, first: i64) -> Result<Vec<i64>> {
    let later = entries::list(tx, id, After::Seq(first - 1), ENTRIES_LOOKED_AT)?.into_iter().map(|stored| stored.entry);
    let messages = later.filter(|entry| entry.kind == EntryKind::Message);
    let own = messages.take_while(|entry| !is_by_person(entry) && entry.author.kind != AuthorKind::Visitor);
    Ok(own.map(|entry| entry.seq).collect())
}

fn add_persons_reply(tx: &Tx, draft: &mut Draft, id: &ConversationId, to: &Addressee, reply: &Entry) -> Result<()> {
    draft.quote(reply, &plain::text(reply));
    let Some(subject) = mail::subject(tx, id)? else { return Ok(()) };
    let is_first = !to.wrote_last && draft.letter.thread.as_ref().is_some_and(|thread| thread.earlier.is_empty());
    let has_prefix = subject.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("re:"));
    draft.letter.subject = if is_first || has_prefix { subject } else { format!("Re: {subject}") };
    Ok(())
}

/// An answer that echoes the sender would let anyone mail their words to a stranger, so it stays behind the link.
fn add_automatic_answer(tx: &Tx, draft: &mut Draft, id: &ConversationId, seqs: &[i64]) -> Result<()> {
    let sql = "SELECT text FROM entries WHERE conversation_id = ?1 AND kind = 'message' AND author_kind = 'visitor'
               ORDER BY seq DESC LIMIT 5";
    let mut theirs: Vec<String> = tx.all(sql, &[id], |row| row.get("text"))?;
    theirs.extend(mail::subject(tx, id)?.filter(|subject| subject.split_whitespace().count() > 4));
    for seq in seqs {
        let entry = entries::get(tx, id, *seq)?.entry;
        let text = plain::text(&entry);
        match theirs.iter().any(|theirs| plain::repeats(&text, theirs)) {
            true => draft.withhold(&entry),
            false => draft.quote(&entry, &text),
        }
        if let Some(rating) = &entry.rating {
            draft.ask(tx, rating)?;
        }
    }
    Ok(())
}
