//! What every mail to a visitor has: its sender, its place in the thread, its files and its links.

use super::{
    addressee::Addressee,
    addresses::{self, NewMailing},
    letter::{Choice, Letter, Link, Passage, Threading},
    rating, replies, token, way_back,
};
use crate::{
    accounts::sites,
    conversations::{Standing, mail, visitor},
    db::Tx,
    error::Result,
    languages::Language,
    protocol::{Attachment, Entry, Rating},
};

/// In base64 this stays under 25 MB, where most mail servers refuse a mail.
const ATTACHED_BYTES: i64 = 15 << 20;

pub(super) struct Draft<'a> {
    pub letter: Letter,
    /// Whether something of the replies is only on the page that the link opens.
    pub is_incomplete: bool,
    language: Language,
    site_name: String,
    purpose: Purpose<'a>,
    origin: String,
    /// Made with its first link. A plain answer has none.
    secret: Option<String>,
}

pub(super) struct Purpose<'a> {
    pub conversation: &'a Standing,
    pub to: &'a Addressee,
    pub token: String,
    /// Towards the mailbox's daily cap. Such a mail has a link, to unsubscribe.
    pub is_counted: bool,
    pub public_url: &'a str,
}

impl<'a> Draft<'a> {
    /// With a subject that is not the visitor's, and no link yet.
    pub fn begin(tx: &Tx, purpose: Purpose<'a>) -> Result<Self> {
        let (Standing { id, site, .. }, to, token) = (purpose.conversation, purpose.to, purpose.token.clone());
        let sql = "SELECT language, origin FROM reply_addresses WHERE conversation_id = ?1";
        let (tag, origin): (String, String) =
            tx.one(sql, &[id], |row| Ok((row.get("language")?, row.get("origin")?)))?;
        let tag = if tag.is_empty() { visitor::language(tx, id)?.unwrap_or_default() } else { tag };
        let (language, site_name) = (replies::language(tx, site, &tag)?, sites::get(tx, site)?.name);

        let earlier = token::latest(tx, id, to.stored.since)?.into_iter().map(|(earlier, _)| earlier);
        let earlier = earlier.filter(|earlier| *earlier != token).collect();
        let answered = if to.wrote_last { mail::message_ids(tx, id, to.stored.since)? } else { Vec::new() };
        let letter = Letter {
            to: to.address.clone(),
            sender: site_name.clone(),
            reply_to: way_back::reply_to(tx, site)?,
            subject: language.say("mail.subject", &[("site", &site_name)]),
            language: language.tag.clone(),
            right_to_left: language.right_to_left,
            thread: Some(Threading { token, answered, earlier }),
            ..Letter::default()
        };
        Ok(Self { letter, is_incomplete: false, language, site_name, purpose, origin, secret: None })
    }

    pub fn say(&self, key: &str) -> String {
        self.language.say(key, &[("site", &self.site_name)])
    }

    /// `page` is the last part of its path.
    pub fn link(&mut self, tx: &Tx, key: &str, page: &str) -> Result<Link> {
        let Purpose { conversation, to, token, is_counted, public_url } = &self.purpose;
        let (site, address, language, origin) = (&conversation.site, &*to.address, &*self.language.tag, &*self.origin);
        let record =
            || addresses::record(tx, NewMailing { site, address, language, origin, token, is_counted: *is_counted });
        let secret = self.secret.take().map_or_else(record, Ok)?;
        let link = Link { label: self.say(key), url: format!("{public_url}/mail/{secret}/{page}") };
        self.secret = Some(secret);
        Ok(link)
    }

    pub fn ask(&mut self, tx: &Tx, about: &Rating) -> Result<()> {
        let answers = vec![self.link(tx, "yes", "rate?helped=yes")?, self.link(tx, "no", "rate?helped=no")?];
        self.letter.choice = Some(Choice { question: self.say(rating::question_key(about)), answers });
        Ok(())
    }

    /// Attaches the entry's files, as far as they fit.
    pub fn quote(&mut self, entry: &Entry, text: &str) {
        let mut text = text.to_owned();
        let left_out = entry.attachments.iter().filter(|file| !self.attach(file)).count();
        if left_out > 0 {
            self.is_incomplete = true;
            text = format!("{text}\n{}", self.say("mail.files"));
        }
        self.add(entry, text.trim().to_owned());
    }

    /// Says only that there is a reply.
    pub fn withhold(&mut self, entry: &Entry) {
        self.is_incomplete = true;
        self.add(entry, self.say("mail.withheld"));
    }

    fn add(&mut self, entry: &Entry, text: String) {
        self.letter.passages.push(Passage { heading: entry.author.name.clone(), text, url: None });
    }

    fn attach(&mut self, file: &Attachment) -> bool {
        let fits = self.letter.files.iter().map(|file| file.bytes).sum::<i64>() + file.bytes <= ATTACHED_BYTES;
        self.letter.files.extend(fits.then(|| file.clone()));
        fits
    }
}
