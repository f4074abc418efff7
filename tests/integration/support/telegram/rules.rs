//! What the Bot API's specification (10.1) asks of a request. A broken rule is told in a sentence.

use crate::support::*;

/// Each method's required parameters, and the optional ones that this mock understands.
const METHODS: &[(&str, &[&str], &[&str])] = &[
    ("answerCallbackQuery", &["callback_query_id"], &[]),
    ("deleteWebhook", &[], &[]),
    ("editMessageReplyMarkup", &["chat_id", "message_id"], &["reply_markup"]),
    ("getFile", &["file_id"], &[]),
    ("getMe", &[], &[]),
    ("getUpdates", &[], &["offset", "timeout", "allowed_updates"]),
    ("sendChatAction", &["chat_id", "action"], &[]),
    ("sendDocument", &["chat_id", "document"], &[]),
    ("sendMessage", &["chat_id", "text"], &["entities", "link_preview_options", "reply_markup"]),
    ("sendPhoto", &["chat_id", "photo"], &[]),
];
const ENTITIES: [&str; 7] = ["bold", "italic", "strikethrough", "blockquote", "text_link", "code", "pre"];

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

pub fn check(method: &str, request: &Value) -> Result<(), String> {
    let (_, required, optional) = METHODS.iter().find(|known| known.0 == method).ok_or("unknown method")?;
    for (name, value) in request.as_object().ok_or("the parameters are no object")? {
        require(required.contains(&&**name) || optional.contains(&&**name), &format!("unknown parameter {name}"))?;
        require(!value.is_null(), &format!("{name} is null"))?;
    }
    require(required.iter().all(|name| request.get(name).is_some()), "a parameter is missing")?;
    require(method != "sendChatAction" || request["action"] == "typing", "unknown action")?;
    if let Some(markup) =
        request.get("reply_markup").filter(|markup| method != "sendMessage" || markup["force_reply"] != true)
    {
        check_keyboard(markup)?;
    }
    request["text"].as_str().map_or(Ok(()), |text| check_text(text, &request["entities"]))
}

fn check_keyboard(markup: &Value) -> Result<(), String> {
    for row in markup["inline_keyboard"].as_array().ok_or("no inline keyboard")? {
        for button in row.as_array().ok_or("a row is no array")? {
            require(button["text"].as_str().is_some_and(|text| !text.is_empty()), "a button has no text")?;
            let data = button["callback_data"].as_str().unwrap_or_default();
            require((1..=64).contains(&data.len()), "callback_data must have 1 to 64 bytes")?;
        }
    }
    Ok(())
}

fn check_text(text: &str, entities: &Value) -> Result<(), String> {
    let units: Vec<u16> = text.encode_utf16().collect();
    require(!text.trim().is_empty(), "message text is empty")?;
    require(units.len() <= 4_096, "message is too long")?;
    let mut seen: Vec<(&str, usize, usize)> = Vec::new();
    for entity in entities.as_array().into_iter().flatten() {
        let kind = entity["type"].as_str().filter(|kind| ENTITIES.contains(kind)).ok_or("unknown entity")?;
        let number = |name: &str| entity[name].as_u64().map(|number| number as usize).ok_or("an entity lacks a number");
        let (start, end) = (number("offset")?, number("offset")? + number("length")?);
        let marked = units.get(start..end).filter(|marked| !marked.is_empty()).ok_or("an entity is out of range")?;
        require(String::from_utf16(marked).is_ok(), "an entity splits a character")?;
        require((kind == "text_link") == entity["url"].is_string(), "only a text_link has a url, and it must")?;
        for (other, from, to) in seen.iter().copied().filter(|(_, from, to)| start < *to && *from < end) {
            require((from <= start && end <= to) || (start <= from && to <= end), "entities overlap")?;
            require(other != kind && ![other, kind].iter().any(|one| ["code", "pre"].contains(one)), "bad nesting")?;
        }
        seen.push((kind, start, end));
    }
    Ok(())
}
