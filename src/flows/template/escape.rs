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

/// For the rules of `web/shared/markdown.ts`. Escapes no more than it must, since programs read flows' messages too.
pub fn markdown(value: &str, before: &str) -> String {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let word = line.rsplit(|c: char| c.is_whitespace() || c == ')').next().unwrap_or_default();
    // Japanese goes on after an address with no space.
    let in_address = word.contains("://") && word.ends_with(|c: char| c.is_ascii());
    if is_in_fence(before) {
        value.replace('`', "'")
    } else if is_in_code(line) {
        value.replace('`', "'").replace(is_line_break, " ")
    } else if word.ends_with("](") {
        utf8_percent_encode(value, WHOLE_URL).to_string()
    } else if word.contains("](") || in_address {
        url_part(value)
    } else {
        let lines = value.split_inclusive(is_line_break).enumerate();
        lines.map(|(index, text)| markdown_line(text, index > 0 || begins_block(line))).collect()
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_in_fence(before: &str) -> bool {
    let fence_after = |fence: Option<usize>, line: &str| {
        let rest = line.trim().trim_start_matches('`');
        let marks = line.trim().len() - rest.len();
        match fence {
            Some(opened) => (marks < opened || !rest.is_empty()).then_some(opened),
            None => (marks >= 3 && !rest.contains('`')).then_some(marks),
        }
    };
    // What stands before the value on its own line may be the start of a code span.
    before.rsplit_once('\n').is_some_and(|(lines, _)| lines.lines().fold(None, fence_after).is_some())
}

/// A code span ends with as many backticks as began it.
fn is_in_code(line: &str) -> bool {
    let line = line.replace("\\`", "");
    let runs = line.split(|c| c != '`').map(str::len).filter(|&length| length > 0);
    runs.fold(None, |open, run| if open == Some(run) { None } else { open.or(Some(run)) }).is_some()
}

/// A quote may hold lists and headings.
fn begins_block(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || c == '>')
}

fn markdown_line(text: &str, begins_line: bool) -> String {
    let mut escaped: String = text.split_inclusive(char::is_whitespace).map(markdown_word).collect();
    let content = escaped.trim_start();
    let after_digits = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] = match after_digits == content {
        true => &["#", ">", "- ", "-\t", "--", "+ ", "+\t", "==", "= ="],
        false => &[". ", ".\t", ") ", ")\t"],
    };
    if begins_line && markers.iter().any(|marker| after_digits.starts_with(marker)) {
        escaped.insert(escaped.len() - after_digits.len(), '\\');
    }
    escaped
}

fn markdown_word(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric();
    let mut escaped = String::new();
    let mut in_address = false;
    for (at, c) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + c.len_utf8()..]);
        let follows_scheme = before.ends_with("https://") || before.ends_with("http://");
        in_address = (in_address || follows_scheme) && (plain(c) || "-._~:/?#@!$&+,;=%".contains(c));
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' => true,
            '_' => !(in_address || before.ends_with(plain) && after.starts_with(plain)),
            '~' => before.ends_with('~') || after.starts_with('~'),
            '<' => after.starts_with("br") || after.starts_with("http"),
            '&' => after.trim_start_matches(|c| plain(c) || c == '#').starts_with(';'),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::markdown;

    #[test]
    fn a_value_is_escaped_for_the_place_where_it_stands() {
        for (before, value, written) in [
            (
                "",
                "R&D ~5 <ada@example.com> (https://example.com/_a)",
                "R&D ~5 <ada@example.com> (https://example.com/_a)",
            ),
            ("", "&amp; ~~a~~ <br> https://example.com/東_a_", r"\&amp; \~\~a\~\~ \<br> https://example.com/東\_a\_"),
            ("https://example.com/をご覧の", "山田", "山田"),
            ("> ", "# a", r"\# a"),
            ("``a ` ", "*b*\n", "*b* "),
            ("```", "*a*\nb", "*a* b"),
            ("````\n```\n", "*a*\n```", "*a*\n'''"),
            ("```a``` and ```b```\n", "*c*", r"\*c\*"),
        ] {
            assert_eq!(markdown(value, before), written);
        }
    }
}
