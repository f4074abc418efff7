//! Ratings in Telegram: buttons under the message that is rated, and a comment as the reply to a prompt.

use serde_json::{Value, json};

use super::{bot::Bot, contact_key, unless_refused, update::Message};
use crate::{
    accounts::{contacts, sites},
    app::App,
    conversations::{Standing, ratings, visitor},
    db::{Lock, Tx},
    error::{Error, Result},
    flows,
    languages::{Language, Wording},
    protocol::{Channel, Rating, RatingAbout, RatingId, SiteKey, VisitorId, Vote, limits},
};

const PREFIX: &str = "rate";

pub fn language(tx: &Tx, conversation: &Standing) -> Result<Language> {
    let wanted = visitor::language(tx, &conversation.id)?;
    Ok(sites::setting::<Wording>(tx, &conversation.site)?.choose(wanted.as_deref().into_iter()))
}

/// Under an AI agent's answer there is no room for the question, so there the buttons say what they mean.
pub fn keyboard(rating: &Rating, language: &Language) -> Value {
    let button = |mark: &str, key: &str, action: &str| {
        let text = format!("{mark}{}", language.say(key, &[]));
        json!({"text": text, "callback_data": format!("{PREFIX} {} {action}", rating.id)})
    };
    let mark = |helped| if rating.helped == Some(helped) { "✓ " } else { "" };
    let [yes, no] = match rating.about {
        RatingAbout::Ai => ["rating.helped", "rating.notHelped"],
        RatingAbout::Team => ["yes", "no"],
    };
    let mut rows = vec![json!([button(mark(true), yes, "yes"), button(mark(false), no, "no")])];
    rows.extend(rating.offers_person.then(|| json!([button("", "rating.person", "person")])));
    if rating.helped.is_some() && !rating.has_comment {
        rows.push(json!([button("", "rating.comment", "comment")]));
    }
    json!({"inline_keyboard": rows})
}

/// One person's chat with a bot.
pub struct Rater<'a> {
    pub app: &'a App,
    pub bot: &'a Bot,
    pub site: &'a SiteKey,
    pub account: &'a str,
}

impl Rater<'_> {
    /// Does nothing if the button under `message` is not a rating's.
    pub async fn take_press(&self, message: &Message, data: &str) -> Result<()> {
        let [PREFIX, id, action] = Vec::from_iter(data.split(' '))[..] else { return Ok(()) };
        let vote = |helped, wants_person| Some(Vote { helped, comment: None, wants_person });
        let vote = match action {
            "yes" => vote(true, false),
            "no" => vote(false, false),
            "person" => vote(false, true),
            "comment" => None,
            _ => return Ok(()),
        };
        let (id, chat, wants_prompt) = (RatingId::from(id), message.chat.id, vote.is_none());
        let (app, whose, wanted) = (self.app.clone(), self.whose(chat), id.clone());
        let write = move |tx: &Tx| {
            let visitor = whose(tx)?.ok_or_else(|| Error::not_found("visitor"))?;
            rate(tx, &app, &visitor, &wanted, |_| vote)
        };
        let Some((rating, language)) = unless_refused(self.app.db.write(Lock::Nothing, write).await)? else {
            return Ok(());
        };
        if wants_prompt {
            return self.ask_for_comment(chat, id, &language).await;
        }
        let buttons = keyboard(&rating, &language);
        let edit = json!({"chat_id": chat, "message_id": message.message_id, "reply_markup": buttons});
        self.bot.tell("editMessageReplyMarkup", edit).await;
        Ok(())
    }

    /// False if it is an ordinary message. One that has a file, or is too long for a comment, is.
    pub async fn take_comment(&self, message: &Message) -> Result<bool> {
        let (Some(prompt), Some(text), None) = (message.replies_to(), message.written(), message.file(0)) else {
            return Ok(false);
        };
        if text.chars().count() > limits::COMMENT_CHARS {
            return Ok(false);
        }
        let (app, whose) = (self.app.clone(), self.whose(message.chat.id));
        let write = move |tx: &Tx| {
            let Some(visitor) = whose(tx)? else { return Ok(None) };
            let Some(id) = ratings::find_by_comment_prompt(tx, &visitor, prompt)? else { return Ok(None) };
            let with_comment =
                |before: &Rating| before.helped.map(|helped| Vote { helped, comment: Some(text), wants_person: false });
            let (rating, language) = rate(tx, &app, &visitor, &id, with_comment)?;
            Ok(rating.has_comment.then(|| language.say("rating.commented", &[])))
        };
        let Some(thanks) = unless_refused(self.app.db.write(Lock::Nothing, write).await)?.flatten() else {
            return Ok(false);
        };
        self.bot.tell("sendMessage", json!({"chat_id": message.chat.id, "text": thanks})).await;
        Ok(true)
    }

    async fn ask_for_comment(&self, chat: i64, id: RatingId, language: &Language) -> Result<()> {
        let text = language.say("rating.reply", &[]);
        let prompt = json!({"chat_id": chat, "text": text, "reply_markup": {"force_reply": true}});
        // If it fails, the button is still there to be pressed again.
        let sent = self.bot.call::<Value>("sendMessage", prompt).await.unwrap_or_default();
        let Some(message) = sent["message_id"].as_i64() else { return Ok(()) };
        self.app.db.write(Lock::Nothing, move |tx| ratings::set_comment_prompt(tx, &id, message)).await
    }

    fn whose(&self, chat: i64) -> impl FnOnce(&Tx) -> Result<Option<VisitorId>> + Send + use<> {
        let (site, key) = (self.site.clone(), contact_key(self.account, chat));
        move |tx: &Tx| contacts::find(tx, &site, Channel::Telegram, &key)
    }
}

/// Returns the rating as it stands after the vote, if there is one.
fn rate(
    tx: &Tx,
    app: &App,
    visitor: &VisitorId,
    id: &RatingId,
    vote: impl FnOnce(&Rating) -> Option<Vote>,
) -> Result<(Rating, Language)> {
    tx.lock(Lock::visitor(visitor))?;
    let conversation = ratings::conversation_of(tx, id)?;
    if conversation.reach.visitor != *visitor {
        return Err(Error::not_found("rating"));
    }
    let before = ratings::get(tx, &conversation.id, id)?.rating;
    let rating = match vote(&before) {
        Some(vote) => flows::rate(tx, &conversation, id, vote, |bytes| app.shares.message_bytes.take(visitor, bytes))?,
        None => before,
    };
    Ok((rating, language(tx, &conversation)?))
}
