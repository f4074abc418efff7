//! Says what a call of a ready-made function touches. A site's own function of the same name is left alone.
//!
//! Until the page has answered, the name comes from the arguments or, for a ref, from the outline that gave the ref.
//! Either way it is the page's to forge.

use serde_json::Value;

use crate::{
    db::Tx,
    error::Result,
    languages,
    protocol::{Action, Call, ConversationId, PageId, Verb, limits},
};

const NAME_CHARS: usize = 80;
/// A ref from further back than this many of a conversation's calls goes without a name.
const CALLS_LOOKED_AT: i64 = 100;

/// Each function with its verb, the argument that names its target, and the field of its result that does.
const FUNCTIONS: [(&str, Verb, &str, &str); 7] = [
    ("read_page", Verb::Read, "", ""),
    ("click", Verb::Click, "text", "clicked"),
    ("press_key", Verb::Press, "", "on"),
    ("fill_field", Verb::Fill, "field", "filled"),
    ("scroll_to", Verb::Point, "text", "highlighted"),
    ("go_to", Verb::Open, "path", "opened"),
    ("share_page", Verb::Share, "", ""),
];

/// Whether one of the ready-made functions that read or use the page has this name.
pub fn is_page_help(name: &str) -> bool {
    FUNCTIONS.iter().any(|(known, ..)| *known == name)
}

/// For a call that is bound to a ready-made function. `known` is the name of its ref.
pub(super) fn begin(call: &mut Call, known: Option<&str>) {
    let Some((_, verb, argument, _)) = FUNCTIONS.into_iter().find(|(name, ..)| *name == call.name) else { return };
    let name = known.or(call.arguments[argument].as_str()).and_then(|name| target(verb, name));
    let key = call.arguments["key"].as_str().filter(|_| verb == Verb::Press).and_then(one_line);
    set(call, Some(Action { verb, name, key }));
}

/// Once it has ended, the page's word for what it touched is the better one.
pub(super) fn conclude(call: &mut Call) {
    let Some(action) = call.action.clone() else { return };
    let field = FUNCTIONS.into_iter().find(|(_, verb, ..)| *verb == action.verb).map_or("", |(.., field)| field);
    let name = call.result[field].as_str().and_then(|name| target(action.verb, name));
    set(call, Some(Action { name: name.or(action.name), ..action }));
}

pub(super) fn mask(call: &mut Call) {
    set(call, call.action.as_ref().map(|action| Action { verb: action.verb, name: None, key: None }));
}

/// The one way to set it, since the summary follows from it and from the call's status.
pub(super) fn set(call: &mut Call, action: Option<Action>) {
    call.action = action;
    call.summary = call.words().map(|words| {
        let sentence = &languages::BUILT_IN["en"][&words.key];
        sentence.replace("{pressed}", &words.pressed).replace("{name}", &words.name)
    });
}

pub(super) fn ref_of(arguments: &Value) -> Option<String> {
    let is_ref = |text: &&str| text.len() <= 20 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    arguments["ref"].as_str().filter(is_ref).map(str::to_owned)
}

/// What the latest outline of that page calls the ref.
pub(super) fn name_of_ref(tx: &Tx, conversation: &ConversationId, page: &PageId, id: &str) -> Result<Option<String>> {
    let sql = "SELECT result FROM (SELECT id, page_id, action, result FROM calls WHERE conversation_id = ?1
                                   ORDER BY id DESC LIMIT ?2) AS recent
               WHERE page_id = ?3 AND action IS NOT NULL AND result LIKE ?4 ORDER BY id DESC LIMIT 1";
    let pattern = format!("%[{id}] %");
    let result =
        tx.optional(sql, &[conversation, &CALLS_LOOKED_AT, page, &pattern], |row| row.json::<Value>("result"))?;
    Ok(result.and_then(|result| name_in(result["outline"].as_str().or(result["changes"].as_str())?, id)))
}

/// An entry is `[ref] role "name"`. An outline escapes the bracket of anything like that in the page's own text.
pub fn name_in(outline: &str, id: &str) -> Option<String> {
    let (_role, rest) = outline.split_once(&format!("[{id}] "))?.1.split_once(' ')?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}

/// A query or a fragment often holds a token.
fn target(verb: Verb, name: &str) -> Option<String> {
    one_line(if verb == Verb::Open { name.split(['?', '#']).next()? } else { name })
}

/// Marks of text direction go, since they could reorder the sentence around it.
fn one_line(text: &str) -> Option<String> {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = limits::cut(text, 4 * NAME_CHARS).replace(is_hidden, " ");
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| limits::cut(&line, NAME_CHARS))
}
