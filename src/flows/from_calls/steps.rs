//! What each of a member's calls becomes. A ref means nothing on another visitor's page, so an element goes by its role
//! and name.

use std::ops::Range;

use serde_json::{Map, Value, json};

use super::{
    slot::{Slot, Use},
    sources::{codes, is_particular},
    values::Values,
};
use crate::{
    calls::log::MASKED,
    flows::template::literal,
    protocol::{Call, CallId, CallStatus, CallerKind, Entry, Event, Manifest, OUTLINE_FIELDS, Verb},
    redaction::{Details, kind_of_label},
};

const MOST_VALUES: usize = 30;
const CHOICES: [&str; 3] = ["option", "radio", "menuitemradio"];
/// A click gives these the focus, and does nothing else.
const TYPED_INTO: [&str; 2] = ["textbox", "searchbox"];
/// Enter on these is a click.
const PRESSED: [&str; 4] = ["button", "link", "menuitem", "tab"];

pub struct Step {
    pub call: CallId,
    /// Each is a node: a function, with the template of its arguments.
    pub calls: Vec<(String, Value)>,
    pub variable: Option<String>,
    pub result: Value,
    /// The function's name or the element's, without what varies. It may be empty.
    pub topic: String,
    pub is_on_page: bool,
    pub only_reads: bool,
}

/// The places of the entries in the last episode that has a candidate.
pub fn last_episode(thread: &[Entry]) -> Range<usize> {
    let end = thread.iter().rposition(|entry| entry.call.as_ref().is_some_and(is_candidate)).map_or(0, |last| last + 1);
    thread[..end].iter().rposition(|entry| matches!(entry.event, Some(Event::Resolved))).unwrap_or(0)..end
}

/// A member's call, unless it only showed them the page, which a flow need not see.
pub fn is_candidate(call: &Call) -> bool {
    let is_look = call.action.as_ref().is_some_and(|action| matches!(action.verb, Verb::Read | Verb::Share));
    matches!(call.caller, CallerKind::Member | CallerKind::Api) && !is_look
}

pub fn why_unusable(call: &Call, details: &Details) -> Option<String> {
    let mut keys = Vec::new();
    let count = count_values(&call.arguments, &mut keys);
    let verb = call.action.as_ref().map(|action| action.verb);
    let has_name = call.action.as_ref().is_some_and(|action| action.name.is_some());
    let reason = match verb {
        _ if call.status != CallStatus::Ok => "It did not succeed.",
        Some(_) if *call.arguments == MASKED => "It is sensitive, so what it touched was never stored.",
        Some(Verb::Point) if call.arguments["text"].is_null() && !call.arguments["direction"].is_null() => {
            "A flow need not scroll."
        }
        Some(Verb::Click | Verb::Fill | Verb::Point) if !has_name => {
            "Its element has no name by which to find it again."
        }
        _ if count > MOST_VALUES => "It has too many arguments.",
        _ if keys.iter().any(|key| is_particular(key, details)) => "The names of its arguments are about this visitor.",
        _ => return None,
    };
    Some(reason.to_owned())
}

fn count_values<'a>(value: &'a Value, keys: &mut Vec<&'a str>) -> usize {
    match value {
        Value::Array(items) => items.iter().map(|item| count_values(item, keys)).sum(),
        Value::Object(fields) => {
            keys.extend(fields.keys().map(String::as_str));
            fields.values().map(|field| count_values(field, keys)).sum()
        }
        _ => 1,
    }
}

impl Step {
    /// For a usable call, which the entries `before` precede.
    pub fn new(
        call: &Call,
        manifest: Option<&Manifest>,
        before: &[Entry],
        is_first_on_page: bool,
        values: &mut Values,
    ) -> Self {
        if manifest.is_some_and(|manifest| !manifest.callers.contains(&CallerKind::Flow)) {
            values.warn(format!(
                "Flows may not call {}, so this hands off until its callers include \"flow\".",
                call.name
            ));
        }
        let is_sensitive = manifest.is_some_and(|manifest| manifest.sensitive);
        let mut step = Self {
            call: call.id.clone(),
            calls: Vec::new(),
            variable: None,
            result: Value::Null,
            topic: call.name.clone(),
            is_on_page: call.action.is_some(),
            only_reads: manifest.is_some_and(|manifest| manifest.read_only),
        };
        let mut maker = Maker { call, values, is_sensitive };
        if let Some(action) = &call.action {
            let page = call.page_url.as_deref().filter(|_| is_first_on_page && action.verb != Verb::Open);
            if let Some(url) = page {
                maker.values.warn(format!("This was on {url}. A visitor whose page does not have it is handed off."));
            }
            let name = action.name.as_deref().unwrap_or_default();
            step.calls = maker.on_page(action.verb, name, before);
            let is_general =
                action.verb != Verb::Open && codes(name).is_empty() && !values.sources.details.are_in(name);
            let is_kept =
                step.calls.iter().any(|(_, arguments)| arguments["text"] == name || arguments["field"] == name);
            step.topic = if is_general && is_kept { name.to_owned() } else { String::new() };
            return step;
        }
        let schema = manifest.and_then(|manifest| manifest.parameters.as_ref()).unwrap_or(&Value::Null);
        let arguments = if *call.arguments == MASKED {
            maker.never_stored(schema)
        } else {
            maker.arguments("", "", &call.arguments, schema)
        };
        step.calls.push((call.name.clone(), arguments));
        let variable = values.names.after(&format!("{} result", call.name));
        if *call.result != MASKED {
            values.sources.add_result(&variable, &call.result);
        }
        // What the closing message shows is stored in the thread.
        let result = if is_sensitive || *call.result == MASKED { Value::Null } else { Value::clone(&call.result) };
        Self { variable: Some(variable), result, ..step }
    }
}

struct Maker<'a, 'v> {
    call: &'a Call,
    values: &'a mut Values<'v>,
    is_sensitive: bool,
}

impl Maker<'_, '_> {
    fn value(&mut self, path: &str, label: &str, how: Use, value: Option<&Value>, schema: &Value) -> Value {
        let id = format!("{}{path}", self.call.id);
        self.values.template(Slot { id, label, schema, how, is_sensitive: self.is_sensitive }, value)
    }

    fn arguments(&mut self, path: &str, label: &str, value: &Value, schema: &Value) -> Value {
        match value {
            Value::Array(items) => {
                let mut each =
                    |(place, item)| self.arguments(&format!("{path}/{place}"), label, item, &schema["items"]);
                items.iter().enumerate().map(&mut each).collect()
            }
            Value::Object(fields) => {
                // In `{name: "city", value: "Bristol"}`, the name says what the value is. In `{name: "Aunt Rose", value: 50}`,
                // it is the visitor's to give.
                let sources = &self.values.sources;
                let is_label = |name: &&str| {
                    let is_identifier = name.starts_with(char::is_lowercase) && !name.contains(' ');
                    is_identifier || kind_of_label(name).is_some() || !sources.was_said(name)
                };
                let (details, name) = (sources.details, value["name"].as_str().filter(is_label));
                let field = value["field"].as_str().or(name).filter(|_| fields.contains_key("value"));
                let field = field.filter(|field| !is_particular(field, details));
                let mut templates = Map::new();
                for (key, part) in fields {
                    let (path, schema) = (format!("{path}/{key}"), &schema["properties"][key]);
                    let template = match field {
                        Some(field) if key == "value" => self.arguments(&path, field, part, &Value::Null),
                        Some(field) if part == field => literal(field).into(),
                        _ => self.arguments(&path, key, part, schema),
                    };
                    templates.insert(key.clone(), template);
                }
                templates.into()
            }
            _ => self.value(path, label, Use::Argument, Some(value), schema),
        }
    }

    /// The arguments of a sensitive call.
    fn never_stored(&mut self, schema: &Value) -> Value {
        let mut arguments = Map::new();
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).take(MOST_VALUES) {
            self.values
                .warn("It is sensitive, so its arguments are asked for. Unlike the call, the answers are stored.");
            let template = self.value(&format!("/{name}"), name, Use::Argument, None, &schema["properties"][name]);
            arguments.insert(name.to_owned(), template);
        }
        arguments.into()
    }

    fn on_page(&mut self, verb: Verb, name: &str, before: &[Entry]) -> Vec<(String, Value)> {
        let Call { arguments, result, .. } = self.call;
        let seen = arguments["ref"].as_str().and_then(|id| Seen::last(before, id));
        let role = result["role"].as_str().or(seen.as_ref().map(|seen| seen.role)).or(arguments["role"].as_str());
        // Words that merely have a listener are found without one.
        let role = role
            .filter(|role| *role != "clickable" && !role.is_empty() && role.bytes().all(|c| c.is_ascii_lowercase()));
        let element = |maker: &mut Self, argument: &str, role: Option<&str>| {
            let (label, how) = match (role.filter(|role| CHOICES.contains(role)), opened_list(before)) {
                (Some("option"), Some(list)) => (list, Use::Argument),
                (Some(role), _) => (role, Use::Choice),
                (None, _) => (role.unwrap_or(argument), Use::Name),
            };
            let text = maker.value(&format!("/{argument}"), label, how, Some(&name.into()), &Value::Null);
            let mut element = json!({ argument: text });
            if let Some(role) = role {
                element["role"] = role.into();
            }
            match seen.as_ref().filter(|seen| seen.namesakes > 1) {
                Some(seen) if seen.is_in_row => maker.values.warn(
                    "Several rows had this, and which was meant cannot be told. A visitor who has several is handed off.",
                ),
                Some(seen) => element["occurrence"] = seen.occurrence.into(),
                None if arguments["occurrence"].is_u64() => element["occurrence"] = arguments["occurrence"].clone(),
                None => {}
            }
            element
        };
        let own = match verb {
            Verb::Click => element(self, "text", role),
            Verb::Point => {
                let mut pointing = element(self, "text", None);
                match arguments["note"].as_str() {
                    Some(note) if is_particular(note, self.values.sources.details) => {
                        self.values.warn("Its note is left out, since it may be about this visitor.");
                    }
                    Some(note) => {
                        pointing["note"] = self.value("/note", "note", Use::Name, Some(&note.into()), &Value::Null)
                    }
                    None => {}
                }
                pointing
            }
            Verb::Fill => {
                let (mut filling, value) = (element(self, "field", None), &arguments["value"]);
                filling["value"] = match value.as_str() {
                    Some("true" | "false") => value.clone(),
                    _ => self.value("/value", name, Use::Argument, Some(value), &Value::Null),
                };
                filling
            }
            Verb::Open => {
                let path = arguments["path"].as_str().unwrap_or(name);
                // A query or a fragment with more than plain words may hold a token.
                let (bare, rest) = path.split_at(path.find(['?', '#']).unwrap_or(path.len()));
                let is_plain = rest
                    .split(['?', '#', '&', '=', '/', '-', '_'])
                    .all(|word| word.len() <= 20 && word.bytes().all(|c| c.is_ascii_lowercase()));
                if !is_plain {
                    self.values.warn("The address's query is left out, since it may be about this visitor.");
                }
                let path = if is_plain { path } else { bare };
                let origin = url::Url::parse(path).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
                let path = path.strip_prefix(&origin).unwrap_or(path);
                json!({"path": self.value("/path", "path", Use::Path, Some(&path.into()), &Value::Null)})
            }
            Verb::Press | Verb::Read | Verb::Share => {
                // A key goes where the focus is, and only a click can put that somewhere by name.
                let key = (self.call.name.clone(), json!({"key": arguments["key"].as_str().map(literal)}));
                return match role.filter(|_| !name.is_empty()) {
                    Some(role) if TYPED_INTO.contains(&role) => {
                        vec![("click".into(), element(self, "text", Some(role))), key]
                    }
                    Some(role) if arguments["key"] == "Enter" && PRESSED.contains(&role) => {
                        vec![("click".into(), element(self, "text", Some(role)))]
                    }
                    _ => vec![key],
                };
            }
        };
        vec![(self.call.name.clone(), own)]
    }
}

/// The name of the dropdown that the last click opened, if it opened one.
fn opened_list(before: &[Entry]) -> Option<&str> {
    let clicks = before.iter().filter_map(|entry| entry.call.as_ref());
    let click = clicks.rev().find(|call| call.action.as_ref().is_some_and(|action| action.verb == Verb::Click))?;
    click.action.as_ref()?.name.as_deref().filter(|_| click.result["role"] == "combobox")
}

/// An element as the outline had it that last gave its ref.
struct Seen<'a> {
    role: &'a str,
    /// How many had its role and name, and which of those it was.
    namesakes: usize,
    occurrence: usize,
    is_in_row: bool,
}

impl<'a> Seen<'a> {
    fn last(before: &'a [Entry], id: &str) -> Option<Self> {
        let calls = before.iter().rev().filter_map(|entry| entry.call.as_ref()).filter(|call| call.action.is_some());
        let mut outlines = calls.filter_map(|call| OUTLINE_FIELDS.iter().find_map(|field| call.result[field].as_str()));
        let (earlier, later) = outlines.find_map(|outline| outline.split_once(&format!("[{id}] ")))?;
        let (role, rest) = later.split_once(' ')?;
        let mut names = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        names.next()?.ok()?;
        let entry = format!("] {role} {}", &rest[..names.byte_offset()]);
        let occurrence = earlier.matches(&entry).count() + 1;
        let line = earlier.rsplit('\n').next().unwrap_or_default().trim_start_matches(['+', '~', ' ']);
        Some(Self {
            role,
            namesakes: occurrence + later.matches(&entry).count(),
            occurrence,
            is_in_row: line.starts_with("row: "),
        })
    }
}
