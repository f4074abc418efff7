//! Browsers take patterns that strict engines refuse, such as `[\w-.]`. They are respelled here, with the same meaning.

use serde_json::Value;

use super::pattern;

const SETS: [&str; 6] = [r"\d", r"\D", r"\s", r"\S", r"\w", r"\W"];

pub fn respell(schema: &mut Value) {
    let keywords = match schema {
        Value::Array(schemas) => return schemas.iter_mut().for_each(respell),
        Value::Object(keywords) => keywords,
        _ => return,
    };
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("pattern", Value::String(source)) => *source = usable(source),
            ("patternProperties", Value::Object(named)) => {
                *named = std::mem::take(named).into_iter().map(|(source, schema)| (usable(&source), schema)).collect();
                named.values_mut().for_each(respell);
            }
            ("properties" | "$defs" | "definitions", Value::Object(named)) => named.values_mut().for_each(respell),
            ("const" | "enum" | "default" | "examples", _) => {}
            (_, value) => respell(value),
        }
    }
}

/// A pattern that works stays as it was written, and so does one that cannot be mended, for the error to quote.
fn usable(source: &str) -> String {
    let strict = strict(source);
    if strict != source && pattern::parse(source).is_err() && pattern::parse(&strict).is_ok() {
        strict
    } else {
        source.into()
    }
}

/// Escapes each `-`, `{`, `}` and `]` that stands for itself, and drops the backslash from what needs none.
fn strict(source: &str) -> String {
    let (mut written, mut rest) = (String::new(), source);
    let (mut in_class, mut after_set) = (false, false);
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_bytes(rest, in_class));
        let is_literal = match token {
            "-" => in_class && (after_set || SETS.iter().any(|set| after.starts_with(set))),
            "{" | "}" | "]" => !in_class,
            _ => false,
        };
        if is_literal {
            written.push('\\');
        }
        written.push_str(token.strip_prefix('\\').filter(|escaped| !escaped.is_ascii()).unwrap_or(token));
        in_class = if in_class { token != "]" } else { token == "[" };
        (rest, after_set) = (after, SETS.contains(&token));
    }
    written
}

/// The length of the escape, the count in braces or the character that `text` begins with.
fn token_bytes(text: &str, in_class: bool) -> usize {
    let through_brace = |from: usize, allowed: fn(char) -> bool| {
        let after = text[from..].trim_start_matches(allowed).strip_prefix('}')?;
        Some(text.len() - after.len())
    };
    let braced = match text.as_bytes() {
        [b'\\', b'p' | b'P' | b'u', b'{', ..] => through_brace(3, |c| c.is_ascii_alphanumeric() || "_=".contains(c)),
        [b'{', b'0'..=b'9', ..] if !in_class => through_brace(1, |c| c.is_ascii_digit() || c == ','),
        _ => None,
    };
    let chars = if text.starts_with('\\') { 2 } else { 1 };
    braced.unwrap_or_else(|| text.chars().take(chars).map(char::len_utf8).sum())
}
