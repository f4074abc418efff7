//! Save as a scenario: the copy of a conversation that an admin is shown. Nothing is stored until they save it.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{
    content::{CONTENT_BYTES, EXPECTATIONS},
    excerpt::Excerpt,
    recording::{self, is_for_flows},
};
use crate::{
    accounts::{sites, visitors},
    calls::threads,
    conversations::{self, Standing},
    db::Tx,
    error::Result,
    protocol::*,
    redaction::{self, Details, Disguise, text_of},
    search::phrases::Folded,
};

const NAME_CHARS: usize = 60;
const MOST_TEXTS: usize = 3;

#[derive(Serialize, ToSchema)]
pub struct ScenarioProposal {
    pub site: SiteKey,
    /// To be read, changed, and then saved as any scenario is.
    pub scenario: ScenarioContent,
    /// The kinds of the visitor's details that made-up ones have replaced.
    pub replaced: Vec<redaction::Kind>,
    /// What else was left out, or needs a look.
    pub notes: Vec<String>,
}

/// `live` are the functions of the page that the visitor has open, if they have one.
pub fn propose(
    tx: &Tx,
    admin: &Member,
    conversation: &Standing,
    message: Option<i64>,
    live: Option<&[Manifest]>,
) -> Result<ScenarioProposal> {
    let site = sites::get(tx, &conversation.site)?.key;
    let thread = threads::latest(tx, conversation)?;
    let mut details = Details::in_thread(tx, conversation, &thread)?;
    let excerpt = Excerpt::of(tx, admin, &thread, message)?;
    // These are no calls, so the thread does not have them.
    for request in excerpt.steps().filter(|step| step.node_type == "http_request") {
        details.learn_from_json(&request.input["body"]);
        details.learn_from_json(&request.output["body"]);
    }
    let has_page = conversation.channel == Channel::Widget;
    let live = if has_page { live } else { Some(&[][..]) };
    let manifests = recording::manifests(tx, &site, &excerpt, live)?;

    let (mut disguise, mut room) = (Disguise::new(&details), Some(CONTENT_BYTES / 2));
    let messages: Vec<_> =
        excerpt.messages().map(|text| limits::cut(&disguise.text(text), limits::MESSAGE_CHARS)).collect();
    let functions = manifests.iter().map(|one| recording::function(one, &excerpt, &mut disguise, &mut room)).collect();
    let scenario = ScenarioContent {
        name: name_after(&messages),
        conversation: Some(conversation.id.clone()),
        functions,
        requests: recording::requests(&excerpt, &mut disguise, &mut room),
        visitor: visitor(tx, conversation, &excerpt, &mut disguise)?,
        team_away: excerpt.has_event(|event| matches!(event, Event::HandoffPostponed { .. })),
        expect: expectations(&excerpt, &manifests, &details, &mut disguise),
        messages,
    };
    let mut notes = notes(&excerpt, &manifests);
    if live.is_none() && !manifests.is_empty() {
        notes.push("The visitor's page is closed, so the functions are as the site's pages last declared them.".into());
    }
    if room.is_none() {
        notes.push("The recorded results are too large together, so the last of them are left out.".into());
    }
    Ok(ScenarioProposal { site, scenario, replaced: disguise.replaced(), notes })
}

/// After the first message that is more than a greeting.
pub(super) fn name_after(messages: &[String]) -> String {
    let telling = messages.iter().find(|text| text.chars().count() > 15).or(messages.first());
    limits::cut(&telling.map_or(Vec::new(), |text| text.split_whitespace().collect()).join(" "), NAME_CHARS)
}

fn visitor(tx: &Tx, conversation: &Standing, excerpt: &Excerpt, disguise: &mut Disguise) -> Result<ScenarioVisitor> {
    let Visitor { user, unverified, .. } = visitors::get(tx, &conversation.reach.visitor)?;
    let user = user.map(|User { id, name, email, data }| ScenarioUser {
        id: disguise.detail(&id, redaction::Kind::Other),
        name: name.map(|name| disguise.detail(&name, redaction::Kind::Name)),
        email: email.map(|email| disguise.detail(&email, redaction::Kind::Email)),
        data: disguise.attributes(data),
    });
    Ok(ScenarioVisitor {
        channel: Some(conversation.channel).filter(|channel| *channel != Channel::Widget),
        language: conversations::visitor::language(tx, &conversation.id)?,
        user,
        unverified: disguise.attributes(unverified),
        page_url: excerpt.recorded_calls().find_map(|call| call.page_url.as_deref()).map(|url| disguise.text(url)),
        page_title: None,
    })
}

/// What happened, as far as it would be the same in another good answer.
fn expectations(excerpt: &Excerpt, manifests: &[Manifest], details: &Details, disguise: &mut Disguise) -> Expectations {
    let said = Folded::new(&excerpt.messages().collect::<Vec<_>>().join("\n"));
    let answered = Folded::new(&excerpt.answers().collect::<Vec<_>>().join("\n"));
    // Where only a person answered, their calls are the example to follow.
    let examples: Vec<&Call> = match excerpt.traces.is_empty() {
        true => excerpt.entries.iter().filter_map(|entry| entry.call.as_ref()).collect(),
        false => excerpt.traces.iter().flat_map(|trace| &trace.calls).collect(),
    };
    let mut expect = Expectations::default();
    for call in examples.iter().filter(|call| call.status == CallStatus::Ok) {
        let is_open = |manifest: &&Manifest| call.on_server || is_for_flows(&manifest.callers);
        let Some(manifest) = manifests.iter().find(|one| one.name == call.name).filter(is_open) else { continue };
        let mut arguments = call.arguments.as_object().filter(|_| !manifest.sensitive).cloned().unwrap_or_default();
        arguments.retain(|_, value| text_of(value).is_some_and(|text| said.has(&Folded::new(&text))));
        let arguments: Map<_, _> = disguise.json(&arguments.into()).as_object().cloned().unwrap_or_default();
        add_once(&mut expect.calls, ExpectedCall { name: call.name.clone(), arguments });
        if !manifest.sensitive && !manifest.ready_made {
            for fact in facts(&disguise.json(&call.result)) {
                let folded = Folded::new(&fact);
                if answered.has(&folded) && !said.has(&folded) && !details.are_in(&fact) {
                    add_once(&mut expect.contains, fact);
                }
            }
        }
    }
    expect.contains.truncate(MOST_TEXTS);
    for Manifest { name, callers, read_only, ready_made, .. } in manifests {
        let was_called = excerpt.recorded_calls().any(|call| call.name == *name);
        if is_for_flows(callers) && !read_only && !ready_made && !was_called {
            add_once(&mut expect.never, name.clone());
        }
    }
    for title in excerpt.steps().filter_map(|step| step.sources.first()) {
        add_once(&mut expect.articles, title.clone());
    }
    let went_to_plan = !excerpt.traces.is_empty() && !has_failed(excerpt);
    let is_handoff = |event: &Event| matches!(event, Event::HandedOff { .. } | Event::HandoffPostponed { .. });
    Expectations { handoff: went_to_plan.then(|| excerpt.has_event(is_handoff)), ..expect }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < EXPECTATIONS && !list.contains(&item) {
        list.push(item);
    }
}

/// A result's short texts and its numbers, without those so short that any answer might have them.
fn facts(result: &Value) -> Vec<String> {
    match result {
        Value::Array(items) => items.iter().flat_map(facts).collect(),
        Value::Object(fields) => fields.values().flat_map(facts).collect(),
        _ => Vec::from_iter(text_of(result).filter(|text| (2..=NAME_CHARS).contains(&text.trim().chars().count()))),
    }
}

fn has_failed(excerpt: &Excerpt) -> bool {
    excerpt.traces.iter().any(|trace| matches!(trace.run.status, RunStatus::Failed | RunStatus::Interrupted))
}

fn notes(excerpt: &Excerpt, manifests: &[Manifest]) -> Vec<String> {
    let mut notes = Vec::new();
    for Manifest { name, .. } in manifests.iter().filter(|manifest| manifest.sensitive) {
        if excerpt.recorded_calls().any(|call| call.name == *name) {
            notes.push(format!(
                "{name} is sensitive, so its arguments and results are left out. Give it a made-up result, and take out \
                 of the messages whatever the visitor typed for it."
            ));
        }
    }
    if excerpt.recorded_calls().any(|call| call.outline().is_some()) {
        notes.push("The results hold outlines of the visitor's page. Read them: they may show their account.".into());
    }
    match excerpt.messages_left_out() {
        0 => {}
        1 => notes.push("One more message from the visitor is left out.".into()),
        count => notes.push(format!("{count} more messages from the visitor are left out.")),
    }
    if excerpt.entries.iter().any(|entry| entry.author.kind == AuthorKind::Visitor && !entry.attachments.is_empty()) {
        notes.push("The visitor's files are left out.".into());
    }
    if has_failed(excerpt) {
        notes.push("A run failed in this conversation, so add what should have happened.".into());
    }
    notes
}
