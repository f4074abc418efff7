//! What a site's pages and policies offer its flow, and where a node asks for more.

use serde_json::Value;

use super::{
    arguments,
    finding::{Finding, FindingCode},
    sketch::{self, Sketch},
};
use crate::{
    calls::{
        is_page_help,
        policy::{NamedPolicy, Policy},
    },
    protocol::{CallerKind, Manifest, tool_name, wire_name},
};

const READ_PAGE: &str = "read_page";

#[derive(Default)]
pub struct Offer<'a> {
    pub declared: Vec<&'a Manifest>,
    /// Each name that is no longer declared, with the one that seems to have taken its place.
    pub gone: Vec<(&'a str, Option<&'a str>)>,
    pub policies: &'a [NamedPolicy],
    pub pinned_only: bool,
}

impl Offer<'_> {
    pub fn check(&self, flow: Sketch, node: &Value) -> Vec<Finding> {
        let mut findings = self.check_reads(flow, node);
        match sketch::calls(node) {
            Some((CallerKind::Ai, names)) if names.is_empty() => findings.extend(self.check_any_is_offered()),
            Some((caller, names)) => {
                for name in names {
                    match (self.obstacle(name, caller), self.manifest(name)) {
                        (Some(obstacle), _) => findings.push(obstacle),
                        (None, Some(manifest)) if caller == CallerKind::Flow => {
                            findings.extend(arguments::check(flow, manifest, &node["arguments"]));
                        }
                        (None, _) => {}
                    }
                }
            }
            // Instructions that rely on it would otherwise fail quietly: the model is just never offered it.
            None if node["instructions"].as_str().is_some_and(|text| text.contains(READ_PAGE)) => {
                findings.extend(self.obstacle(READ_PAGE, CallerKind::Ai));
            }
            None => {}
        }
        findings
    }

    fn policy(&self, name: &str) -> Option<&Policy> {
        self.policies.iter().find(|one| one.name == name).map(|one| &one.policy)
    }

    fn declaration(&self, name: &str) -> Option<&Manifest> {
        self.declared.iter().copied().find(|manifest| manifest.name == name)
    }

    /// The one that arguments are checked against.
    fn manifest(&self, name: &str) -> Option<&Manifest> {
        self.policy(name).and_then(|policy| policy.pinned.as_ref()).or_else(|| self.declaration(name))
    }

    /// Leaving the AI out of some functions is by design. Leaving it out of all is the mistake.
    fn check_any_is_offered(&self) -> Vec<Finding> {
        if self.pinned_only && self.policies.iter().all(|one| one.policy.pinned.is_none()) {
            let message = "The site accepts pinned functions only, and has pinned none, so the model is offered none.";
            let fix = "Pin the functions that it may call, or accept any function.";
            return vec![Finding::new(FindingCode::NothingPinned, "", message, fix)];
        }
        let obstacles = self.declared.iter().map(|manifest| self.obstacle(&manifest.name, CallerKind::Ai));
        obstacles.collect::<Option<_>>().unwrap_or_default()
    }

    /// Why `caller` cannot call the function.
    fn obstacle(&self, name: &str, caller: CallerKind) -> Option<Finding> {
        match self.declaration(name) {
            Some(manifest) if !manifest.callers.contains(&caller) => Some(caller_left_out(name, caller)),
            Some(_) => self.refusal(name, caller),
            None => Some(self.not_declared(name)),
        }
    }

    fn refusal(&self, name: &str, caller: CallerKind) -> Option<Finding> {
        let unset = Policy::default();
        let Policy { off, callers, pinned, .. } = self.policy(name).unwrap_or(&unset);
        let reason = if *off {
            "the site's policy has turned it off".into()
        } else if self.pinned_only && pinned.is_none() {
            "it is not pinned, and the site accepts pinned functions only".into()
        } else if callers.as_ref().is_some_and(|callers| !callers.contains(&caller)) {
            format!("the site's policy leaves out the caller `{}`", wire_name(&caller))
        } else if pinned.as_ref().is_some_and(|pinned| !pinned.callers.contains(&caller)) {
            format!("its pin leaves out the caller `{}`", wire_name(&caller))
        } else {
            return None;
        };
        let (message, fix) = (format!("{name:?} will be refused: {reason}."), "Change that on the function's page.");
        Some(Finding::new(FindingCode::RefusedByPolicy, name, message, fix))
    }

    fn not_declared(&self, name: &str) -> Finding {
        if let Some((_, successor)) = self.gone.iter().find(|(gone, _)| *gone == name) {
            return no_longer_declared(name, *successor);
        }
        match self.declared.iter().find(|one| tool_name(&one.name) == tool_name(name)) {
            Some(declared) => normalised_name(name, &declared.name),
            None => unknown_name(name),
        }
    }

    fn is_sensitive(&self, name: &str) -> bool {
        let marked = |manifest: Option<&Manifest>| manifest.is_some_and(|manifest| manifest.sensitive);
        marked(self.declaration(name))
            || marked(self.manifest(name))
            || self.policy(name).is_some_and(|it| it.sensitive)
    }

    /// A run that waits is stored, and a sensitive result never is.
    fn check_reads(&self, flow: Sketch, node: &Value) -> Vec<Finding> {
        let lost = |call: &Value| {
            let (name, variable) = (call["function"].as_str()?, call["save_as"].as_str()?);
            let is_lost = self.is_sensitive(name)
                && sketch::reads(node, variable)
                && flow.past_an_ask(call, variable).contains(&node);
            is_lost.then(|| {
                let message =
                    format!("`{variable}` is gone by now: {name:?} is sensitive, and an `ask` comes between.");
                let fix = "Read it before the `ask`, or call the function after it.";
                Finding::new(FindingCode::SensitiveAfterAsk, variable, message, fix)
            })
        };
        flow.nodes().iter().filter_map(lost).collect()
    }
}

fn caller_left_out(name: &str, caller: CallerKind) -> Finding {
    let caller = wire_name(&caller);
    let message = format!("The flow wants {name:?}, but its `callers` leave out \"{caller}\".");
    let fix = format!(
        "Add \"{caller}\" to `callers` in its declaration. By default, `register` allows only \"member\" and \"api\"."
    );
    Finding::new(FindingCode::CallerLeftOut, name, message, fix)
}

fn no_longer_declared(name: &str, successor: Option<&str>) -> Finding {
    let message = format!("The flow names {name:?}, which is no longer declared.");
    let finding = |fix: String| Finding::new(FindingCode::NoLongerDeclared, name, &message, fix);
    match successor {
        Some(new) => finding(format!("If it is now {new:?}, write that instead.")).suggesting(new),
        None => finding(
            "Take it out of the flow. If its page declares it only at times, this ends when it next does.".into(),
        ),
    }
}

fn normalised_name(name: &str, declared: &str) -> Finding {
    let message = format!("The flow names {name:?}, but the page declares {declared:?}. Flows use declared names.");
    Finding::new(FindingCode::NormalisedName, name, message, format!("Write {declared:?} instead."))
        .suggesting(declared)
}

fn unknown_name(name: &str) -> Finding {
    let message = format!("The flow names {name:?}, which no page of this site has been seen to declare.");
    let fix = if is_page_help(name) {
        "It is a ready-made function. Add it to `data-functions` in the script tag, and then open the chat on that page."
    } else {
        "Check the spelling. If it is right, open the chat on a page that declares it."
    };
    Finding::new(FindingCode::UnknownName, name, message, fix)
}
