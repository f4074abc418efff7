//! One shape for every mail, as plain text and as HTML.

use minijinja::HtmlEscape;
use serde::{Deserialize, Serialize};

use crate::protocol::{Attachment, Member};

pub(super) const BUTTON: &str = "display:inline-block;padding:10px 18px;border:0;border-radius:8px;background:#1f2430;color:#fff;\
    font:inherit;font-weight:600;text-decoration:none;cursor:pointer";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Letter {
    pub to: String,
    /// The name beside the server's address.
    pub sender: String,
    pub reply_to: Option<String>,
    pub subject: String,
    pub passages: Vec<Passage>,
    pub files: Vec<Attachment>,
    pub action: Option<Link>,
    pub choice: Option<Choice>,
    pub small_print: Vec<String>,
    pub unsubscribe: Option<Link>,
    pub language: String,
    pub right_to_left: bool,
    /// None in a mail to a member.
    pub thread: Option<Threading>,
    /// A person wrote it as a mail, or in answer to one. Any other is marked as automatic.
    pub is_personal: bool,
    /// It looks as if typed in a mail program, with no frame or heading.
    pub is_bare: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Threading {
    pub token: String,
    /// The `Message-ID`s of the visitor's mails that it answers, and the tokens of our own before it. Oldest first.
    pub answered: Vec<String>,
    pub earlier: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Passage {
    pub heading: Option<String>,
    pub text: String,
    pub url: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub label: String,
    pub url: String,
}

/// A question, with a link for each answer.
#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub question: String,
    pub answers: Vec<Link>,
}

impl Letter {
    pub fn to_member(to: &Member, subject: String, passages: Vec<Passage>, action: Link, small_print: &str) -> Self {
        Self {
            to: to.email.clone(),
            sender: "Pagehand".into(),
            subject,
            passages,
            action: Some(action),
            small_print: vec![small_print.into()],
            language: "en".into(),
            ..Self::default()
        }
    }

    pub fn text(&self) -> String {
        let link = |link: &Link| format!("{}:\n{}", link.label, link.url);
        let passage = |passage: &Passage| {
            let heading = passage.heading.as_ref().map(|heading| format!("{heading}:"));
            Vec::from_iter([heading, Some(passage.text.clone()), passage.url.clone()].into_iter().flatten()).join("\n")
        };
        let mut parts: Vec<_> = self.passages.iter().map(passage).collect();
        parts.extend(self.action.as_ref().map(link));
        if let Some(Choice { question, answers }) = &self.choice {
            parts.push(question.clone());
            parts.extend(answers.iter().map(link));
        }
        parts.extend((!self.small_print.is_empty()).then(|| self.small_print.join("\n")));
        parts.extend(self.unsubscribe.as_ref().map(link));
        parts.extend(self.reference());
        parts.join("\n\n") + "\n"
    }

    pub fn html(&self) -> String {
        let mut body = String::new();
        for Passage { heading, text, url } in &self.passages {
            if let Some(heading) = heading {
                body += &format!("<div style=\"font-size:13px;font-weight:600\">{}</div>", HtmlEscape(heading));
            }
            let text = match url {
                Some(url) => anchor(text, url, "color:inherit"),
                None => linked(text),
            };
            body += &format!("<p dir=\"auto\" style=\"margin:0 0 16px\">{text}</p>");
        }
        let mut small_print: Vec<_> = self.small_print.iter().map(|line| HtmlEscape(line).to_string()).collect();
        small_print.extend(self.unsubscribe.iter().map(|link| anchor(&link.label, &link.url, "color:inherit")));
        small_print.extend(self.reference());
        if let Some(Link { label, url }) = &self.action {
            body += &format!("<p style=\"margin:24px 0\">{}</p>", anchor(label, url, BUTTON));
        }
        if let Some(Choice { question, answers }) = &self.choice {
            let answers = Vec::from_iter(answers.iter().map(|link| anchor(&link.label, &link.url, BUTTON))).join(" ");
            let question = HtmlEscape(question);
            body += &format!("<p dir=\"auto\" style=\"margin:24px 0;line-height:2\">{question}<br>{answers}</p>");
        }
        body += &format!("<p style=\"margin:0;font-size:13px;color:#5b6272\">{}</p>", small_print.join("<br>"));
        match self.is_bare {
            true => format!("<!doctype html><html><head><meta charset=\"utf-8\"></head><body>{body}</body></html>"),
            false => document(&self.language, self.right_to_left, &self.subject, &body),
        }
    }

    /// Comes back in the quote of an answer, even if a relay has replaced the `Message-ID`.
    fn reference(&self) -> Option<String> {
        self.thread.as_ref().map(|thread| format!("Ref: {}", thread.token))
    }
}

/// Plain text as HTML, in which a web address can be followed.
pub(super) fn linked(text: &str) -> String {
    let piece = |piece: &str| {
        let start = ["https://", "http://"].iter().find_map(|scheme| piece.find(scheme));
        let (before, rest) = piece.split_at(start.unwrap_or(piece.len()));
        let url = rest.trim_end_matches(|c: char| c.is_whitespace() || ".,;:!?)>'\"".contains(c));
        let link = if url.is_empty() { String::new() } else { anchor(url, url, "color:inherit") };
        format!("{}{link}{}", HtmlEscape(before), HtmlEscape(&rest[url.len()..]))
    };
    text.split_inclusive(char::is_whitespace).map(piece).collect::<String>().replace('\n', "<br>")
}

/// A web page in the look of a mail: a sentence, and a button that posts to `action`.
pub fn page(language: &crate::languages::Language, title: &str, text: &str, button: &str, action: &str) -> String {
    let [text, button, action] = [text, button, action].map(HtmlEscape);
    let form = format!(
        "<p>{text}</p><form method=\"post\" action=\"{action}\"><button style=\"{BUTTON}\">{button}</button></form>"
    );
    document(&language.tag, language.right_to_left, title, &form)
}

/// The same with no button.
pub fn notice(language: &crate::languages::Language, title: &str, text: &str) -> String {
    document(&language.tag, language.right_to_left, title, &format!("<p>{}</p>", HtmlEscape(text)))
}

fn anchor(label: &str, url: &str, style: &str) -> String {
    format!("<a href=\"{}\" style=\"{style}\">{}</a>", HtmlEscape(url), HtmlEscape(label))
}

/// Styles stand on the elements, since many mail programs drop style sheets, and `<html>` with its direction.
pub(super) fn document(language: &str, right_to_left: bool, title: &str, body: &str) -> String {
    let (language, title) = (HtmlEscape(language), HtmlEscape(title));
    let direction = if right_to_left { "rtl" } else { "ltr" };
    format!(
        "<!doctype html><html lang=\"{language}\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width\"><title>{title}</title></head>\
         <body style=\"margin:0;padding:24px 12px;background:#f4f5f7\">\
         <div role=\"main\" dir=\"{direction}\" style=\"max-width:520px;margin:auto;padding:28px;border-radius:12px;\
         background:#fff;color:#1f2430;font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere\">\
         <h1 style=\"margin:0 0 20px;font-size:19px\">{title}</h1>{body}</div></body></html>"
    )
}
