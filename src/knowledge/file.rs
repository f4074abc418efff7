//! Reads an uploaded Markdown or text file.

use super::{ArticleContent, passages::heading};
use crate::error::{Error, Result};

/// The title is that of the front matter, or a heading on the first line, or the file's name.
pub fn read(name: &str, bytes: &[u8]) -> Result<ArticleContent> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(Error::invalid(format!("{name} is not UTF-8 text. Save it as Markdown or plain text, in UTF-8.")));
    }
    let text = tidy(&text);
    if let Some(format) = markup_format(name, &text) {
        return Err(Error::invalid(format!(
            "{name} is {format}, whose markup would be read as its text. Save it as Markdown or plain text, or paste its \
             text into a new article."
        )));
    }
    let (front_matter, body) = split_front_matter(text.trim_start());
    let field = |key: &str| {
        let value = front_matter.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
        Some(value.trim().trim_matches(['"', '\''])).filter(|value| !value.is_empty())
    };
    let title = field("title").or_else(|| heading(body.trim_start().lines().next()?));
    Ok(ArticleContent {
        title: title.unwrap_or_else(|| name.rsplit_once('.').map_or(name, |(stem, _)| stem)).to_owned(),
        // Site generators also use this key for a path, which is no use in a chat.
        url: field("url").filter(|url| url.starts_with("http")).map(str::to_owned),
        text: body.to_owned(),
    })
}

/// Markdown may hold HTML, so a tag says nothing unless it opens a whole document.
fn markup_format(name: &str, text: &str) -> Option<&'static str> {
    let opening = text.trim_start().chars().take(20).collect::<String>().to_lowercase();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    let is = |extensions: &[&str], openings: &[&str]| {
        extensions.contains(&&*extension) || openings.iter().any(|one| opening.starts_with(one))
    };
    if is(&["html", "htm", "xhtml", "mhtml", "mht"], &["<!doctype html", "<html"]) {
        Some("a web page")
    } else if is(&["xml"], &["<?xml"]) {
        Some("XML")
    } else {
        is(&["rtf", "pdf"], &["{\\rtf", "%pdf-"]).then_some("a formatted document")
    }
}

pub fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.split(['\n', '\r']).map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// Text between two rules is front matter only if it begins with a `key:`.
fn split_front_matter(text: &str) -> (&str, &str) {
    let parts = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let has_key = |front: &str| front.split_whitespace().next().is_some_and(|word| word.ends_with(':'));
    parts.filter(|(front, _)| has_key(front)).unwrap_or(("", text))
}
