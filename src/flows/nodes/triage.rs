use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::common::Exit;
use crate::{
    conversations::{
        entries::NewEntry,
        standing,
        tagging::{self, TagChanges},
        tags,
    },
    db::Tx,
    flows::{
        context::{Context, Stop},
        runs::Checkpoint,
    },
    protocol::{AuthorKind, Priority},
};

/// Tags the conversation or sets its priority, and goes on. Only the team sees either. In a test or a scenario, the
/// trace shows what it would do.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Triage {
    // These are no templates, or what visitors write could fill the site's list of tags.
    /// A name that the site does not have yet becomes one of its tags.
    #[serde(default)]
    #[schemars(length(max = tags::PER_CONVERSATION), inner(length(min = 1, max = tags::NAME_CHARS)))]
    add_tags: Vec<String>,
    /// The conversation keeps its other tags.
    #[serde(default)]
    #[schemars(length(max = tags::PER_CONVERSATION), inner(length(min = 1, max = tags::NAME_CHARS)))]
    remove_tags: Vec<String>,
    /// Without it, the priority stays as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Priority")]
    priority: Option<Priority>,
}

impl Triage {
    fn changes(&self) -> TagChanges {
        TagChanges { add: self.add_tags.clone(), remove: self.remove_tags.clone() }
    }

    pub fn check(&self, problem: &mut impl FnMut(&str, String)) {
        if let Err(error) = self.changes().checked() {
            problem("add_tags", error.message);
        }
        if self.add_tags.is_empty() && self.remove_tags.is_empty() && self.priority.is_none() {
            problem("add_tags", "Name a tag, or choose a priority.".into());
        }
    }

    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let (changes, priority) = (self.changes(), self.priority);
        context.step.input = json!({ "add_tags": changes.add, "remove_tags": changes.remove, "priority": priority });
        if context.rehearsal.is_some() {
            return Ok(Exit::Next);
        }
        let author = context.voice.author(AuthorKind::Flow);
        // Doing this twice changes nothing more, so the run may still be repeated after a restart.
        let apply = move |tx: &Tx, run: &Checkpoint| {
            let conversation = standing(tx, &run.conversation)?;
            // Trying out a draft must not add to the site's tags.
            if conversation.is_test {
                return Ok(None);
            }
            let by = |event| NewEntry { run: Some(run.id.clone()), ..NewEntry::new(author.clone(), event) };
            if let Some(priority) = priority {
                tagging::set_priority(tx, &conversation, priority, by)?;
            }
            tagging::change_what_fits(tx, &conversation, &changes, by)
        };
        if let Some(no_room) = context.write(apply).await? {
            context.output(None, json!({ "left_out": no_room.message }));
        }
        Ok(Exit::Next)
    }
}
