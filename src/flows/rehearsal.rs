//! What stands in for the world while a run plays a scenario: the thread, the visitor's page and the flow's backends.
//! It is all in memory, so such a run leaves nothing in the inbox, the audit log or the reports.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Map, Value};

use crate::{
    calls::{CallRequest, Calls, Failure, Finished, Outcome, StandInPage, log},
    error::{Error, Result},
    pages::Function,
    protocol::{
        Availability, Call, Channel, ScenarioContent, ScenarioFunction, ScenarioUser, Site, SiteKey, User, Visitor,
        VisitorId, limits,
    },
};

const URL_CHARS: usize = 300;

pub struct Rehearsal {
    pub scenario: ScenarioContent,
    pub visitor: Visitor,
    /// None in a channel without a browser.
    pub page: Option<StandInPage>,
    site: SiteKey,
    record: Mutex<Record>,
}

#[derive(Clone)]
pub enum Happening {
    Opened,
    Visitor(String),
    Reply {
        text: String,
        buttons: Vec<String>,
    },
    /// `logged` is as the audit log would have it.
    Call {
        full: Box<Call>,
        logged: Box<Call>,
    },
    /// With the reason. The flow carries on after one that was postponed.
    Handoff(String),
}

#[derive(Default)]
struct Record {
    thread: Vec<Happening>,
    /// What the scenario could not stand in for, in words for its author.
    notes: Vec<String>,
    /// Each answer's function, or None for a request, and its place in that list.
    given: HashSet<(Option<String>, usize)>,
}

impl Rehearsal {
    pub fn new(site: &Site, scenario: ScenarioContent) -> Result<Self> {
        let about = &scenario.visitor;
        let user = about.user.clone().map(|ScenarioUser { id, name, email, data }| User { id, name, email, data });
        let label = user.as_ref().map(|user| user.name.as_ref().or(user.email.as_ref()).unwrap_or(&user.id).clone());
        let visitor = Visitor {
            id: VisitorId::generate(),
            label: label.unwrap_or_else(|| "Visitor".into()),
            user,
            contact: None,
            unverified: about.unverified.clone(),
            blocked: false,
        };
        let declare = |function: &ScenarioFunction| Function::new(function.manifest()).map(Arc::new);
        let page = StandInPage {
            url: about.page_url.as_ref().or(site.origins.first()).cloned().unwrap_or_default(),
            functions: scenario.functions.iter().map(declare).collect::<Result<_, _>>().map_err(Error::invalid)?,
        };
        let page = about.channel.is_none_or(|channel| channel == Channel::Widget).then_some(page);
        Ok(Self { scenario, visitor, page, site: site.key.clone(), record: Mutex::default() })
    }

    /// Returns its place in the thread, from 1 on, as an entry's `seq` would.
    pub fn add(&self, happening: Happening) -> i64 {
        let thread = &mut self.record.lock().thread;
        thread.push(happening);
        thread.len() as i64
    }

    pub fn thread(&self) -> Vec<Happening> {
        self.record.lock().thread.clone()
    }

    pub fn note(&self, note: String) {
        let notes = &mut self.record.lock().notes;
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn notes(&self) -> Vec<String> {
        self.record.lock().notes.clone()
    }

    /// None if somebody is available.
    pub fn postpone_handoff(&self, reason: String) -> Option<Availability> {
        self.scenario.team_away.then(|| {
            self.add(Happening::Handoff(reason));
            Availability { available: false, back_at: None }
        })
    }

    pub async fn call(&self, calls: &Calls, request: CallRequest) -> Result<Finished> {
        let name = request.name.clone();
        let answer = |arguments: &Value| {
            self.answer_call(&name, arguments, Failure::threw).unwrap_or_else(|| Err(Failure::undeclared(&name)))
        };
        let finished = calls.rehearse(request, &self.site, &self.visitor, self.page.as_ref(), answer).await?;
        let logged = if finished.sensitive { log::masked(&finished.call) } else { finished.call.clone() };
        self.add(Happening::Call { full: finished.call.clone().into(), logged: logged.into() });
        Ok(finished)
    }

    /// None if the scenario has no such function. `fail` turns one of its errors into the call's.
    pub fn answer_call(&self, name: &str, arguments: &Value, fail: fn(&str) -> Failure) -> Option<Outcome> {
        let function = self.scenario.functions.iter().find(|function| function.name == name)?;
        let (result, error) = match self.take(Some(name), &function.answers, |one| has_all(arguments, &one.arguments)) {
            Some(answer) if answer.declined => return Some(Err(Failure::declined())),
            Some(answer) => (&answer.result, &answer.error),
            None => {
                if !function.answers.is_empty() && function.result.is_null() && function.error.is_none() {
                    self.note(format!(
                        "None of the answers of `{name}` fits one of its calls, so it returned nothing."
                    ));
                }
                (&function.result, &function.error)
            }
        };
        Some(error.as_deref().map_or_else(|| Failure::unless_small(result.clone()), |error| Err(fail(error))))
    }

    /// The status and the body.
    pub fn answer_request(&self, method: &str, url: &str) -> Option<(u16, Value)> {
        let found = self.take(None, &self.scenario.requests, |one| {
            one.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method)) && url.starts_with(&one.url)
        });
        if found.is_none() {
            let url = limits::cut(url, URL_CHARS);
            self.note(format!("The scenario has no answer for `{method} {url}`, so that request failed."));
        }
        found.map(|answer| (answer.status.unwrap_or(200), answer.body.clone()))
    }

    /// The first that fits and has not been given yet, or else the last that fits.
    fn take<'a, T>(&self, function: Option<&str>, answers: &'a [T], fits: impl Fn(&T) -> bool) -> Option<&'a T> {
        let fitting: Vec<_> = answers.iter().enumerate().filter(|(_, answer)| fits(answer)).collect();
        let given = &mut self.record.lock().given;
        let fresh = fitting.iter().find(|(place, _)| given.insert((function.map(str::to_owned), *place)));
        fresh.or(fitting.last()).map(|(_, answer)| *answer)
    }
}

/// Whether `arguments` has all that is `wanted`, and perhaps more.
pub fn has_all(arguments: &Value, wanted: &Map<String, Value>) -> bool {
    wanted.iter().all(|(name, value)| is_like(&arguments[name], value))
}

/// A model writes `"1042"` as readily as `1042`, and "Blue" as "blue".
fn is_like(given: &Value, wanted: &Value) -> bool {
    match (given, wanted) {
        (Value::Object(_), Value::Object(wanted)) => has_all(given, wanted),
        (Value::Array(given), Value::Array(wanted)) => {
            given.len() == wanted.len() && given.iter().zip(wanted).all(|(given, wanted)| is_like(given, wanted))
        }
        (Value::String(given), Value::String(wanted)) => given.trim().to_lowercase() == wanted.trim().to_lowercase(),
        (Value::String(text), Value::Number(number)) | (Value::Number(number), Value::String(text)) => {
            text.trim() == number.to_string()
        }
        (Value::Number(given), Value::Number(wanted)) if given.is_f64() || wanted.is_f64() => {
            given.as_f64() == wanted.as_f64()
        }
        _ => given == wanted,
    }
}
