//! The page behind a mail's Yes and No. Scanners follow every link in a mail, and some run a page's scripts, so a link
//! only fills in the form, and a person's press sends it.

use minijinja::HtmlEscape;

use super::{
    addresses::Mailing,
    letter::{self, BUTTON},
    link::{FIELD, View},
    replies, token,
};
use crate::{
    accounts::sites,
    conversations::{Standing, entries},
    db::Tx,
    error::{Error, Result},
    protocol::{Rating, RatingAbout, Vote, limits},
};

/// What a mail asked.
pub struct Question {
    pub conversation: Standing,
    pub rating: Rating,
}

pub enum Form {
    /// After the link of that answer was followed.
    Chosen(bool),
    /// It was not taken, so the form holds it again.
    Refused(Vote),
}

pub(super) fn question_key(rating: &Rating) -> &'static str {
    match rating.about {
        RatingAbout::Ai => "rating.ai",
        RatingAbout::Team => "rating.team",
    }
}

impl Question {
    /// It can be answered for as long as the mail's link shows the replies.
    pub fn of(tx: &Tx, mailing: &Mailing) -> Result<Self> {
        let conversation = View::require(tx, mailing)?.conversation;
        let thread = mailing.token.as_ref().map(|token| token::get(tx, &mailing.site, token)).transpose()?.flatten();
        let own = thread.filter(|thread| thread.conversation == conversation.id);
        for seq in own.iter().flat_map(|thread| &thread.seqs) {
            if let Some(rating) = entries::get(tx, &conversation.id, *seq)?.entry.rating {
                return Ok(Self { conversation, rating });
            }
        }
        Err(Error::not_found("rating"))
    }

    /// Mail gets forwarded, so the page never shows a comment that is stored.
    pub fn html(&self, tx: &Tx, mailing: &Mailing, form: Option<Form>) -> Result<String> {
        let (site, language) =
            (sites::get(tx, &mailing.site)?, replies::language(tx, &mailing.site, &mailing.language)?);
        let say = |key: &str| HtmlEscape(&language.say(key, &[])).to_string();
        let body = match form {
            None if self.rating.helped.is_some() => self.thanks(say),
            None => self.form(say, None, ""),
            Some(Form::Chosen(helped)) => self.form(say, Some(helped), ""),
            Some(Form::Refused(Vote { helped, comment, .. })) => {
                let alert = format!("<p role=\"alert\" style=\"color:#b42318\">{}</p>", say("mail.notSent"));
                alert + &self.form(say, Some(helped), &comment.unwrap_or_default())
            }
        };
        Ok(letter::document(&language.tag, language.right_to_left, &site.name, &body))
    }

    fn form(&self, say: impl Fn(&str) -> String, chosen: Option<bool>, comment: &str) -> String {
        let option = |helped: bool, value: &str| {
            format!(
                "<label style=\"display:inline-block;padding:10px 0;margin-inline-end:24px\">\
                 <input type=\"radio\" name=\"helped\" value=\"{value}\" required{}> {}</label>",
                if chosen == Some(helped) { " checked" } else { "" },
                say(value),
            )
        };
        format!(
            "<form method=\"post\" action=\"rate\"><fieldset style=\"margin:0 0 8px;padding:0;border:0\">\
             <legend style=\"padding:0;font-weight:600\">{}</legend>{}{}</fieldset><label for=\"comment\">{}</label>\
             <textarea id=\"comment\" name=\"comment\" rows=\"3\" dir=\"auto\" maxlength=\"{}\" style=\"{FIELD}\">{}</textarea>\
             <button style=\"{BUTTON}\">{}</button></form>",
            say(question_key(&self.rating)),
            option(true, "yes"),
            option(false, "no"),
            say("rating.comment"),
            limits::COMMENT_CHARS,
            HtmlEscape(comment),
            say("mail.send"),
        )
    }

    fn thanks(&self, say: impl Fn(&str) -> String) -> String {
        let Self { conversation, rating } = self;
        let thanks = format!("<p role=\"status\">{}</p>", say("rating.thanks"));
        let ai_failed = rating.about == RatingAbout::Ai && rating.helped == Some(false);
        if rating.offers_person {
            format!(
                "{thanks}<form method=\"post\" action=\"rate\"><input type=\"hidden\" name=\"helped\" value=\"no\">\
                 <button name=\"person\" value=\"yes\" style=\"{BUTTON}\">{}</button></form>",
                say("rating.person")
            )
        } else if ai_failed && conversation.waiting_since.is_some() {
            format!("{thanks}<p>{}</p>", say("flow.handoff"))
        } else {
            thanks
        }
    }
}
