//! Mails a visitor the replies that they have not read.
//!
//! Only what a member typed in the console is quoted. A visitor can make an AI agent or a flow say anything, so their
//! messages are neither quoted nor a reason to write. A token may be an AI's too, so its replies are only announced.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::{
    Mail,
    addresses::{self, Mailing},
    enqueue,
    letter::{Letter, Link, Passage},
};
use crate::{
    accounts::{sites, visitors},
    conversations::{
        self,
        current::Speaker,
        reply_address::{self, NewReplyAddress},
    },
    db::Tx,
    error::{Error, Kind, Result},
    languages::{Language, Wording},
    protocol::{AuthorKind, ConversationId, SiteKey, Timestamp},
};

const REPLIES_PER_MAIL: i64 = 20;

/// How a site writes to its visitors.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteMail {
    /// Where a visitor's answer by e-mail goes. The server's own address if null.
    pub reply_to: Option<String>,
    /// A page with the widget, for the link back. If null, the home page of the origin that the visitor was on.
    pub return_url: Option<String>,
    /// Whether to quote replies that were sent with an API token. Leave it off if an AI writes any of them.
    #[serde(default)]
    pub quote_api_replies: bool,
}

impl sites::Setting for SiteMail {
    const NAME: &'static str = "mail";

    fn check(&self) -> Result<()> {
        if self.reply_to.as_ref().is_some_and(|address| address.parse::<lettre::Address>().is_err()) {
            return Err(Error::invalid("The reply-to address must look like support@example.com."));
        }
        let is_page = |url: Url| matches!(url.scheme(), "http" | "https") && url.fragment().is_none();
        if self.return_url.as_ref().is_some_and(|url| url.len() > 2_000 || !Url::parse(url).is_ok_and(is_page)) {
            return Err(Error::invalid(
                "The page to return to must be a URL with no #, such as https://example.com/help.",
            ));
        }
        Ok(())
    }
}

/// Takes the address from the widget's form.
pub fn request(tx: &Tx, speaker: &Speaker, address: &str, language: &str, origin: &str) -> Result<()> {
    let address = match addresses::parse(address) {
        Some(address) if !addresses::has_unsubscribed(tx, &speaker.site, &address)? => address,
        _ => return Err(Error::new(Kind::Invalid, "email_refused", "Replies cannot be mailed to this address.")),
    };
    let origin = Url::parse(origin).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    sites::get_for_origin(tx, &speaker.site, &origin)?;
    let language = self::language(tx, &speaker.site, language)?.tag;
    reply_address::set(tx, speaker, Some(NewReplyAddress { address, language, origin }))
}

pub fn language(tx: &Tx, site: &SiteKey, tag: &str) -> Result<Language> {
    Ok(sites::setting::<Wording>(tx, site)?.choose([tag].into_iter()))
}

/// Where a mail's link leads. It only opens the chat there: the conversation shows in a browser that already has it, so a
/// mistyped address, a forwarded mail or a link scanner gains nothing.
pub fn way_back(tx: &Tx, mailing: &Mailing) -> Result<String> {
    let page = match sites::setting::<SiteMail>(tx, &mailing.site)?.return_url {
        Some(page) => page,
        // An origin that the site has given up may be a stranger's by now.
        None => sites::get_for_origin(tx, &mailing.site, &mailing.origin).map(|_| mailing.origin.clone())?,
    };
    let page = Url::parse(&page).map_err(Error::internal)?;
    Ok(format!("{page}#pagehand-open"))
}

/// Asked when a mail is written, and again before each try to send it.
pub(super) fn may_be_mailed(tx: &Tx, site: &SiteKey, conversation: &ConversationId, address: &str) -> Result<bool> {
    if reply_address::get(tx, conversation)?.is_none_or(|wanted| wanted.address != address) {
        return Ok(false);
    }
    let conversation = sites::get(tx, site).and_then(|_| conversations::standing(tx, conversation));
    match conversation.and_then(|conversation| visitors::get(tx, &conversation.reach.visitor)) {
        Err(erased) if erased.kind == Kind::NotFound => Ok(false),
        visitor => Ok(!visitor?.blocked && !addresses::has_unsubscribed(tx, site, address)?),
    }
}

pub(super) fn due(tx: &Tx, unread_for: Duration) -> Result<Vec<ConversationId>> {
    let sql = "SELECT conversation_id FROM reply_addresses WHERE replied_at <= ?1 LIMIT 50";
    tx.all(sql, &[&(Timestamp::now() - unread_for)], |row| row.get("conversation_id"))
}

struct Recipient {
    site: SiteKey,
    address: String,
    language: String,
    origin: String,
    /// The visitor has read, or been mailed, the thread up to here.
    known_seq: i64,
    latest_seq: i64,
}

pub(super) fn write(tx: &Tx, conversation: &ConversationId, unread_for: Duration, public_url: &str) -> Result<()> {
    let Some(to) = recipient_if_due(tx, conversation, unread_for)? else { return Ok(()) };
    let postpone = |until: Option<Timestamp>| {
        let sql = "UPDATE reply_addresses SET replied_at = ?2 WHERE conversation_id = ?1";
        tx.execute(sql, &[conversation, &until])
    };
    if !may_be_mailed(tx, &to.site, conversation, &to.address)? {
        return postpone(None);
    }
    let (site, settings) = (sites::get(tx, &to.site)?, sites::setting::<SiteMail>(tx, &to.site)?);
    let language = language(tx, &to.site, &to.language)?;
    let passages = unread(tx, conversation, to.known_seq, &language, settings.quote_api_replies)?;
    if passages.is_empty() {
        return postpone(None);
    }
    if let Some(until) = addresses::full_until(tx, &to.address)? {
        return postpone(Some(until));
    }
    tx.execute(
        "UPDATE reply_addresses SET replied_at = NULL, mailed_seq = ?2, mailed_at = ?3 WHERE conversation_id = ?1",
        &[conversation, &to.latest_seq, &Timestamp::now()],
    )?;
    conversations::announce(tx, to.site.clone(), conversation);

    let secret = addresses::record(tx, &to.site, &to.address, &to.language, &to.origin)?;
    let say = |key| language.say(key, &[("site", &site.name)]);
    let link = |key, path| Link { label: say(key), url: format!("{public_url}/mail/{secret}/{path}") };
    let letter = Letter {
        to: to.address,
        sender: site.name.clone(),
        reply_to: settings.reply_to,
        subject: say("mail.subject"),
        passages,
        action: link("mail.open", "chat"),
        small_print: vec![say("mail.howToAnswer"), say("mail.why")],
        unsubscribe: Some(link("mail.unsubscribe", "unsubscribe")),
        language: language.tag.clone(),
        right_to_left: language.right_to_left,
    };
    enqueue(tx, Mail::Replies { site: to.site, letter }, Some(conversation))
}

fn recipient_if_due(tx: &Tx, conversation: &ConversationId, unread_for: Duration) -> Result<Option<Recipient>> {
    tx.optional(
        "SELECT a.address, a.language, a.origin, a.mailed_seq, c.site_key, c.visitor_read_seq, c.visitor_revision
         FROM reply_addresses a JOIN conversations c ON c.id = a.conversation_id WHERE c.id = ?1 AND a.replied_at <= ?2",
        &[conversation, &(Timestamp::now() - unread_for)],
        |row| {
            Ok(Recipient {
                site: row.get("site_key")?,
                address: row.get("address")?,
                language: row.get("language")?,
                origin: row.get("origin")?,
                known_seq: i64::max(row.get("mailed_seq")?, row.get("visitor_read_seq")?),
                latest_seq: row.get("visitor_revision")?,
            })
        },
    )
}

fn unread(tx: &Tx, id: &ConversationId, after: i64, language: &Language, quote_api: bool) -> Result<Vec<Passage>> {
    let mut passages = tx.all(
        "SELECT author_kind, author_name, text, attachments FROM entries
         WHERE conversation_id = ?1 AND visitor_seq > ?2 AND kind = 'message' AND author_kind IN ('member', 'api')
         ORDER BY seq DESC LIMIT ?3",
        &[id, &after, &REPLIES_PER_MAIL],
        |row| {
            let quoted = quote_api || row.get::<AuthorKind>("author_kind")? == AuthorKind::Member;
            let text = if quoted { row.get("text")? } else { language.say("mail.withheld", &[]) };
            let files = row.get::<Option<String>>("attachments")?.map(|_| language.say("mail.files", &[]));
            let text = format!("{text}\n{}", files.unwrap_or_default()).trim().to_owned();
            Ok(Passage { heading: row.get("author_name")?, text, url: None })
        },
    )?;
    passages.reverse();
    Ok(passages)
}
