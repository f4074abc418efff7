//! How a value is written into a URL, a header or Markdown. `before` is the text that it will follow.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

const URL_PART: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What would end a whole URL early in Markdown.
const WHOLE_URL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'[').add(b']').add(b'<').add(b'>').add(b'*').add(b'`').add(b'|');

pub fn url(value: &str, before: &str) -> Result<String, &'static str> {
    // No encoding keeps these from naming another resource: `/orders/` lists every order.
    if matches!(value, "" | "." | "..") && before.ends_with(['/', '.']) && !before.contains('?') {
        return Err("a value in the URL's path is empty, `.` or `..`");
    }
    if value.is_empty() && before.ends_with('=') {
        return Err("a value in the URL's query is empty");
    }
    Ok(url_part(value))
}

pub fn url_part(value: &str) -> String {
    utf8_percent_encode(value, URL_PART).to_string()
}

pub fn header(value: String) -> Result<String, &'static str> {
    if value.contains(char::is_control) { Err("a value in a header holds a line break") } else { Ok(value) }
}

/// Escapes no more than it must, since programs read flows' messages too.
pub fn markdown(value: &str, before: &str) -> String {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let word = line.rsplit(|c: char| c.is_whitespace() || c == ')').next().unwrap_or_default();
    if before.matches("```").count() % 2 == 1 {
        value.replace('`', "'")
    } else if (line.matches('`').count() - line.matches("\\`").count()) % 2 == 1 {
        value.replace('`', "'").replace(is_line_break, " ")
    } else if word.ends_with("](") {
        utf8_percent_encode(value, WHOLE_URL).to_string()
    } else if word.contains("](") || word.contains("://") {
        url_part(value)
    } else {
        let lines = value.split_inclusive(is_line_break).enumerate();
        lines.map(|(index, text)| markdown_line(text, index > 0 || line.trim().is_empty())).collect()
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn markdown_line(text: &str, begins_line: bool) -> String {
    let mut escaped: String = text.split_inclusive(char::is_whitespace).map(markdown_word).collect();
    let content = escaped.trim_start();
    let after_digits = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] = if after_digits == content { &["#", ">", "- ", "--", "+ "] } else { &[". ", ") "] };
    if begins_line && markers.iter().any(|marker| after_digits.starts_with(marker)) {
        escaped.insert(escaped.len() - after_digits.len(), '\\');
    }
    escaped
}

fn markdown_word(word: &str) -> String {
    // A URL is shown as it stands, so a backslash in it would become part of the address.
    if word.starts_with("https://") || word.starts_with("http://") {
        let url = word.trim_end();
        return format!("{}{}", utf8_percent_encode(url, WHOLE_URL), &word[url.len()..]);
    }
    let mut escaped = String::new();
    for (at, c) in word.char_indices() {
        let plain = |c: char| c.is_ascii_alphanumeric();
        let within_word = || word[..at].ends_with(plain) && word[at + 1..].starts_with(plain);
        if "\\`*[]|".contains(c) || (c == '_' && !within_word()) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
