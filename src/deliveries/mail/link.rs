//! The page that a mail's link opens, on any device: the replies, and a field for an answer.
//!
//! The address may be a stranger's, and the mail may be forwarded. So the page has no script and no widget, which leaves
//! nothing for a call to reach, and it shows nothing that was written in the chat or by mail.

use std::time::Duration;

use minijinja::HtmlEscape;
use url::Url;

use super::{
    addresses::Mailing,
    letter::{self, BUTTON},
    plain,
    replies::{self, SiteMail},
    token,
};
use crate::{
    accounts::{sites, visitors},
    conversations::{
        Standing, afar, announce,
        entries::{self, Content, NewEntry},
        reply_address, standing,
    },
    db::{Lock, Tx},
    error::{Error, Result},
    protocol::{Author, AuthorKind, Channel, Entry, Timestamp, Via, VisitorId, limits},
};

const SHOWS_REPLIES_FOR: Duration = Duration::from_hours(24 * 30);
const ENTRIES_SHOWN: i64 = 50;
pub(super) const FIELD: &str = "display:block;box-sizing:border-box;width:100%;margin:4px 0 12px;padding:10px;\
    border:1px solid #767d8c;border-radius:8px;font:inherit;font-size:16px";

/// The part of a conversation that a link shows.
pub struct View {
    pub(super) conversation: Standing,
    pub entries: Vec<Entry>,
}

impl View {
    /// None once the link is too old, or replies go to another address, or the visitor is blocked or erased.
    pub fn of(tx: &Tx, mailing: &Mailing) -> Result<Option<Self>> {
        let token = mailing.token.as_ref().filter(|_| Timestamp::now() < mailing.sent_at + SHOWS_REPLIES_FOR);
        let thread = token.map(|token| token::get(tx, &mailing.site, token)).transpose()?.flatten();
        let Some((id, thread)) = thread.and_then(|thread| Some((thread.answers_go_to.clone()?, thread))) else {
            return Ok(None);
        };
        let conversation = standing(tx, &id)?;
        if visitors::get(tx, &conversation.reach.visitor)?.blocked {
            return Ok(None);
        }
        // A merge keeps an entry's time, and gives it another `seq`.
        let first = entries::get(tx, &thread.conversation, thread.first_seq)?.entry;
        let first_seq = if id == thread.conversation { first.seq } else { 0 };
        let since = reply_address::get(tx, &id)?.map(|address| address.since);
        // In a chat, a flow's words are the browser's to steer, and may tell of the user.
        let sql =
            "SELECT seq FROM entries WHERE conversation_id = ?1 AND seq >= ?2 AND created_at >= ?3 AND kind = 'message'
                   AND (author_kind IN ('member', 'api') OR (via = 'link' AND created_at >= ?4)
                        OR (?5 = 1 AND author_kind <> 'visitor'))
                   ORDER BY seq DESC LIMIT ?6";
        let shows_flow = conversation.channel == Channel::Email;
        let seqs: Vec<i64> =
            tx.all(sql, &[&id, &first_seq, &first.created_at, &since, &shows_flow, &ENTRIES_SHOWN], |row| {
                row.get("seq")
            })?;
        let entries = seqs.into_iter().rev().map(|seq| Ok(entries::get(tx, &id, seq)?.entry)).collect::<Result<_>>()?;
        Ok(Some(Self { conversation, entries }))
    }

    pub fn require(tx: &Tx, mailing: &Mailing) -> Result<Self> {
        Self::of(tx, mailing)?.ok_or_else(|| Error::not_found("conversation"))
    }

    /// `unsent` is an answer that was not taken, which the field then holds again.
    pub fn html(&self, tx: &Tx, mailing: &Mailing, unsent: Option<&str>) -> Result<String> {
        let (site, language) =
            (sites::get(tx, &mailing.site)?, replies::language(tx, &mailing.site, &mailing.language)?);
        let say = |key: &str| HtmlEscape(&language.say(key, &[("site", &site.name)])).to_string();
        let mut body = String::new();
        for entry in &self.entries {
            let (name, shade) = match entry.author.kind {
                AuthorKind::Visitor => (say("mail.you"), "#e6ecfb"),
                _ => (HtmlEscape(entry.author.name.as_deref().unwrap_or(&site.name)).to_string(), "#f4f5f7"),
            };
            let files = entry.attachments.iter().map(|file| {
                format!("<div><a href=\"files/{}\">{}</a></div>", HtmlEscape(&file.id.0), HtmlEscape(&file.name))
            });
            body += &format!(
                "<div style=\"margin:0 0 10px;padding:10px 14px;border-radius:10px;background:{shade}\">\
                 <div style=\"font-size:13px;font-weight:600\">{name}</div><div dir=\"auto\">{}</div>{}</div>",
                letter::linked(&plain::text(entry)),
                files.collect::<String>(),
            );
        }
        let has_answered = self.entries.last().is_some_and(|last| last.author.kind == AuthorKind::Visitor);
        let status = match unsent {
            Some(_) => format!("<p role=\"alert\" style=\"color:#b42318\">{}</p>", say("mail.notSent")),
            None if has_answered => format!("<p role=\"status\">{}</p>", say("mail.sent")),
            None => String::new(),
        };
        // The id makes a form that is posted twice count once.
        body += &format!(
            "<form id=\"answer\" method=\"post\" action=\"chat#answer\" style=\"margin-top:20px\">{status}\
             <input type=\"hidden\" name=\"id\" value=\"{:032x}\"><label for=\"text\">{}</label>\
             <textarea id=\"text\" name=\"text\" rows=\"4\" dir=\"auto\" required maxlength=\"{}\" style=\"{FIELD}\">{}</textarea>\
             <button style=\"{BUTTON}\">{}</button></form>",
            rand::random::<u128>(),
            say("mail.answer"),
            limits::MESSAGE_CHARS,
            HtmlEscape(unsent.unwrap_or_default()),
            say("mail.send"),
        );
        if self.conversation.channel == Channel::Widget && way_back(tx, mailing).is_ok() {
            body += &format!("<p style=\"margin:20px 0 0\"><a href=\"site\">{}</a></p>", say("mail.openSite"));
        }
        Ok(letter::document(&language.tag, language.right_to_left, &site.name, &body))
    }
}

/// Also tells the consoles, whose composer says whether a reply would be mailed.
pub fn set_unsubscribed(tx: &Tx, mailing: &Mailing, unsubscribed: bool) -> Result<()> {
    let thread = mailing.token.as_ref().map(|token| token::get(tx, &mailing.site, token)).transpose()?.flatten();
    if let Some(id) = thread.and_then(|thread| thread.answers_go_to) {
        announce(tx, mailing.site.clone(), &id);
    }
    mailing.set_unsubscribed(tx, unsubscribed)
}

/// Their lock comes before the conversation's.
pub fn lock_visitor(tx: &Tx, mailing: &Mailing) -> Result<VisitorId> {
    let sql =
        "SELECT c.visitor_id FROM sent_mails m JOIN conversations c ON c.id = m.conversation_id WHERE m.token = ?1";
    let visitor = tx.optional(sql, &[&mailing.token], |row| row.get("visitor_id"))?;
    let visitor = visitor.ok_or_else(|| Error::not_found("conversation"))?;
    tx.lock(Lock::visitor(&visitor)).map(|()| visitor)
}

/// Takes an answer from the page, under the visitor's lock. The same `client_id` again adds nothing.
pub fn answer(tx: &Tx, mailing: &Mailing, text: String, client_id: &str) -> Result<()> {
    let id = View::require(tx, mailing)?.conversation.id;
    if entries::find_sent(tx, &id, AuthorKind::Visitor, client_id)?.is_some() {
        return Ok(());
    }
    let new = NewEntry { client_id: Some(client_id.into()), ..NewEntry::new(Author::VISITOR, Content::text(text)) };
    afar::record(tx, &id, Via::Link, new).map(drop)
}

/// Opens the chat on the site. It carries no credential, so the conversation shows only in a browser that has it.
pub fn way_back(tx: &Tx, mailing: &Mailing) -> Result<String> {
    let page = match sites::setting::<SiteMail>(tx, &mailing.site)?.return_url {
        Some(page) => page,
        None if mailing.origin.is_empty() => {
            let mut origins = sites::get(tx, &mailing.site)?.origins.into_iter();
            origins.find(|origin| !origin.contains('*')).ok_or_else(|| Error::not_found("page"))?
        }
        // An origin that the site has given up may be a stranger's by now.
        None => sites::get_for_origin(tx, &mailing.site, &mailing.origin).map(|_| mailing.origin.clone())?,
    };
    let page = Url::parse(&page).map_err(Error::internal)?;
    Ok(format!("{page}#pagehand-open"))
}
