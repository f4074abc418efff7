//! What the model knows of a conversation. It is read from the thread, so a crash cannot leave it half written, and
//! what the audit log masks is masked here too.

use serde_json::Value;

use super::rehearsal::{Happening, Rehearsal};
use crate::{
    agent::{File, Outline, ToolResult, Turn},
    calls::threads,
    conversations::{self, entries::After},
    db::Tx,
    error::Result,
    protocol::{
        AuthorKind, Call, CallErrorCode, CallStatus, CallerKind, Channel, ConversationId, Entry, EntryKind, Event,
        wire_name,
    },
};

const OPENED: &str = "[The visitor opened the chat.]";
const LOOK_BACK_REVISIONS: i64 = 500;
/// A page offers many ways to the same end.
const NOT_ALLOWED_ON_PAGE: &str = "The function did not run. Do not try it again, or in another way, unless the visitor \
    asks you to. Tell them what is left to do.";

/// Ends with the visitor's entry at `input_seq`. What they sent after it is for later runs.
pub fn turns(tx: &Tx, conversation: &ConversationId, input_seq: i64) -> Result<Vec<Turn>> {
    let from = After::Seq(input_seq - LOOK_BACK_REVISIONS);
    let mut entries = threads::for_members(tx, conversation, from, 2 * LOOK_BACK_REVISIONS as usize)?;
    entries.retain(|entry| entry.author.kind != AuthorKind::Visitor || entry.seq <= input_seq);
    // The model must not tell a browser what came by mail, nor act in one on a mail's word.
    if conversations::standing(tx, conversation)?.channel == Channel::Widget {
        entries.retain(|entry| entry.via.is_none());
    }
    entries.sort_by_key(|entry| entry.seq == input_seq);
    Ok(entries.into_iter().filter_map(turn).collect())
}

/// The same in a scenario.
pub fn rehearsed_turns(rehearsal: &Rehearsal, input_seq: i64) -> Vec<Turn> {
    let mut thread: Vec<_> = (1..).zip(rehearsal.thread()).collect();
    thread.sort_by_key(|(seq, _)| *seq == input_seq);
    let turn = |(_, happening)| match happening {
        Happening::Opened => Some(Turn::Visitor(OPENED.into())),
        Happening::Visitor(text) => Some(Turn::Visitor(text)),
        Happening::Reply { text, .. } => Some(Turn::Assistant(text)),
        Happening::Call { logged, .. } => own_call(*logged),
        Happening::Handoff(_) => None,
    };
    thread.into_iter().filter_map(turn).collect()
}

fn own_call(call: Call) -> Option<Turn> {
    let (result, arguments) = (describe_outcome(&call), Value::clone(&call.arguments));
    (call.caller == CallerKind::Ai).then_some(Turn::Call { result, function: call.name, arguments })
}

fn turn(entry: Entry) -> Option<Turn> {
    match (entry.kind, entry.author.kind) {
        (EntryKind::Note, _) => None,
        (EntryKind::Message, AuthorKind::Visitor) => {
            let subject = entry.mail.map(|mail| format!("[An e-mail with the subject {:?}]", mail.subject));
            let text = subject.into_iter().chain(entry.text).collect::<Vec<_>>().join("\n");
            let files: Vec<_> = entry.attachments.into_iter().map(|about| File { about, picture: None }).collect();
            Some(if files.is_empty() { Turn::Visitor(text) } else { Turn::Files { text, files } })
        }
        (EntryKind::Message, AuthorKind::Member | AuthorKind::Api) => {
            Some(Turn::Assistant(format!("[A person on the support team wrote:] {}", with_files(entry))))
        }
        (EntryKind::Message, _) => entry.text.map(Turn::Assistant),
        (EntryKind::Call, _) => own_call(entry.call?),
        (EntryKind::Event, _) => match entry.event? {
            Event::Started => Some(Turn::Visitor(OPENED.into())),
            Event::Page { name, data } => Some(Turn::Visitor(format!("[The page sent the event {name:?}: {data}]"))),
            _ => None,
        },
    }
}

fn with_files(Entry { text, attachments, .. }: Entry) -> String {
    let files =
        attachments.iter().map(|file| format!("[They sent a file named {:?}, which you cannot see.]", file.name));
    text.filter(|text| !text.is_empty()).into_iter().chain(files).collect::<Vec<_>>().join("\n")
}

pub fn describe_outcome(call: &Call) -> ToolResult {
    match call.outline() {
        Some(lines) => ToolResult {
            text: call.result_without_outline().to_string(),
            outline: Some(Outline { lines: lines.to_owned(), is_fresh: call.is_fresh_read() }),
        },
        None => in_words(call).into(),
    }
}

/// Always says whether the handler ran, which decides whether trying again is safe.
fn in_words(call: &Call) -> String {
    let is_declined = call.error.as_ref().is_some_and(|error| error.code == CallErrorCode::Declined);
    let consequence = match call.status {
        CallStatus::Ok if call.result.is_null() || *call.result == "" => {
            return "The function ran, and returned nothing.".into();
        }
        CallStatus::Ok => return call.result.to_string(),
        // Most often it found nothing to act on, which "it ran" would hide.
        CallStatus::Error if call.action.is_some() => "The function did not succeed.",
        CallStatus::Error => "The function ran.",
        CallStatus::Refused if is_declined && call.action.is_some() => NOT_ALLOWED_ON_PAGE,
        CallStatus::Refused => "The function did not run.",
        CallStatus::Pending | CallStatus::Timeout | CallStatus::Interrupted => "The function may or may not have run.",
    };
    let Some(error) = &call.error else { return format!("Error: no result came back. {consequence}") };
    format!("Error ({}): {}\n{consequence}", wire_name(&error.code), error.message)
}
