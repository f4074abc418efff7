//! Makes a flow from the calls with which a member helped one visitor, so that it can help the next.
//!
//! It only adds to the draft: the new nodes have a start of their own. No value that is known to be that visitor's goes
//! into them. `steps` says what each call becomes, `values` where each of its arguments comes from, and `drawing` makes
//! the nodes.

mod drawing;
mod names;
mod questions;
mod slot;
mod sources;
mod steps;
mod values;
mod wording;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use self::{
    drawing::Drawing,
    names::Names,
    sources::Sources,
    steps::Step,
    values::{PlannedValue, Values},
};
use super::versions;
use crate::{
    calls::{self, threads},
    conversations::Standing,
    db::Tx,
    error::{Error, Result, required_text},
    protocol::{Call, CallId, Manifest, SiteKey},
    redaction::Details,
};

const MOST_CALLS: usize = 30;

/// What an admin decides. Whatever is left out is as the plan proposes it.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FlowChoices {
    /// Which of the members' calls to use. Without it, the usable ones since the conversation was last reopened.
    calls: Option<Vec<CallId>>,
    /// The ids of values to ask each visitor for.
    ask: Vec<String>,
    /// The ids of values that are the same for every visitor. One of the visitor's details is never kept.
    keep: Vec<String>,
    /// What the flow offers to do.
    title: Option<String>,
    /// The new start node's `words`. It may be empty if the draft has no start for all messages.
    words: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct FlowPlan {
    site: SiteKey,
    title: String,
    words: String,
    /// Whether the draft has a start for all messages already, so that the new one needs words.
    needs_words: bool,
    /// The members' calls, oldest first, without those that only showed them the page.
    calls: Vec<PlannedCall>,
    /// The template of the flow's last message.
    closing: String,
}

#[derive(Serialize, ToSchema)]
pub struct PlannedCall {
    id: CallId,
    /// Its summary, or else its function's name.
    label: String,
    chosen: bool,
    /// Why it cannot be a step.
    #[schema(required)]
    unusable: Option<String>,
    values: Vec<PlannedValue>,
    /// Why it may not work for another visitor.
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct AddedNodes {
    /// Their ids, with the start first.
    nodes: Vec<String>,
    /// The draft's, with them in it.
    revision: i64,
}

struct Work {
    plan: FlowPlan,
    drawing: Drawing,
    details: Details,
}

/// `live` are the functions of the page that the visitor has open.
pub fn plan(tx: &Tx, conversation: &Standing, live: &[Manifest], choices: &FlowChoices) -> Result<FlowPlan> {
    let (draft, _) = versions::stored_draft(tx, &conversation.site)?;
    Ok(work_out(tx, conversation, live, choices, &draft)?.plan)
}

/// The draft with the new nodes. A long thread takes a while to go through, so this is worked out in a read.
pub struct Extended {
    site: SiteKey,
    draft: Value,
    revision: i64,
    nodes: Vec<String>,
}

impl Extended {
    /// Under the site's lock.
    pub fn save(self, tx: &Tx) -> Result<AddedNodes> {
        versions::save_draft(tx, &self.site, &self.draft, self.revision)?;
        Ok(AddedNodes { nodes: self.nodes, revision: self.revision + 1 })
    }
}

pub fn extend(tx: &Tx, conversation: &Standing, live: &[Manifest], choices: &FlowChoices) -> Result<Extended> {
    let (mut draft, revision) = versions::stored_draft(tx, &conversation.site)?;
    let Work { plan, drawing, details } = work_out(tx, conversation, live, choices, &draft)?;
    if !plan.calls.iter().any(|call| call.chosen) {
        return Err(Error::invalid("Choose at least one call that a member made, and that succeeded."));
    }
    let title = required_text("title", &plan.title, wording::TITLE_CHARS)?;
    if details.are_in(&title) || details.are_in(&plan.words) {
        return Err(Error::invalid("The title or the words hold one of this visitor's details. Take it out."));
    }
    let nodes = drawing.add_to(&mut draft, &title, plan.words.trim(), &plan.closing)?;
    Ok(Extended { site: plan.site, draft, revision, nodes })
}

fn work_out(tx: &Tx, conversation: &Standing, live: &[Manifest], choices: &FlowChoices, draft: &Value) -> Result<Work> {
    let thread = threads::latest(tx, conversation)?;
    let details = Details::in_thread(tx, conversation, &thread)?;
    let by_member = |call: &&Call| steps::is_candidate(call);
    let made = || thread.iter().filter_map(|entry| entry.call.as_ref()).filter(by_member);
    if choices.calls.iter().flatten().any(|id| made().all(|call| call.id != *id)) {
        return Err(Error::not_found("call by a member among the conversation's latest entries"));
    }
    let is_called = |manifest: &Manifest| made().any(|call| call.name == manifest.name);
    let manifests = calls::known_functions(tx, &conversation.site, live, is_called)?;
    let proposed = steps::last_episode(&thread);

    let sources = Sources::new(tx, conversation, &details)?;
    let mut values = Values::new(sources, Names::taken_in(draft), &choices.ask, &choices.keep);
    let (mut planned, mut steps) = (Vec::new(), Vec::<Step>::new());
    for (place, entry) in thread.iter().enumerate() {
        if let Some(call) = entry.call.as_ref().filter(by_member) {
            let manifest = manifests.iter().find(|manifest| manifest.name == call.name);
            let unusable = steps::why_unusable(call, &details);
            let is_proposed = proposed.contains(&place) && steps.len() < MOST_CALLS;
            let chosen = unusable.is_none() && choices.calls.as_ref().map_or(is_proposed, |ids| ids.contains(&call.id));
            if chosen && steps.len() == MOST_CALLS {
                return Err(Error::invalid(format!("A flow can be made from at most {MOST_CALLS} calls at a time.")));
            }
            if chosen {
                let is_first_on_page = steps.iter().all(|step| !step.is_on_page);
                steps.push(Step::new(call, manifest, &thread[..place], is_first_on_page, &mut values));
            }
            let (values, warnings) = values.take_report();
            let label = call.summary.clone().unwrap_or_else(|| call.name.clone());
            planned.push(PlannedCall { id: call.id.clone(), label, chosen, unusable, values, warnings });
        }
        values.sources.pass(entry);
    }

    let needs_words = drawing::start_for_all(draft).is_some();
    let title = choices.title.clone().unwrap_or_else(|| wording::title(&steps));
    let words = || if needs_words { wording::words(&steps, &values.sources) } else { String::new() };
    let plan = FlowPlan {
        site: conversation.site.clone(),
        title,
        words: choices.words.clone().unwrap_or_else(words),
        needs_words,
        calls: planned,
        closing: wording::closing(&steps, &values.sources, &thread),
    };
    let Values { questions, names, .. } = values;
    Ok(Work { plan, drawing: Drawing { questions, steps, names }, details })
}
