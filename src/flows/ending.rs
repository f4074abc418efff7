//! The one way in which a run ends. A run that cannot answer takes the failure path, whatever the cause: the visitor is
//! told, and the conversation goes to a person.

use super::{
    runs::{self, Checkpoint},
    voice::{Phrase, Voice},
};
use crate::{
    conversations::{entries::Content, episodes},
    db::Tx,
    error::Result,
    protocol::{AuthorKind, Event, HandoffCause, RunStatus, TraceStep},
};

pub const UNPUBLISHED: &str = "The flow was unpublished.";

pub enum Ending {
    Completed,
    Waiting,
    /// Something outside the run cut it short.
    Stopped,
    HandedOff {
        cause: HandoffCause,
        reason: String,
    },
    Failed {
        cause: String,
    },
    /// Its server stopped after it had begun to act.
    Interrupted,
}

/// `steps` are those not yet saved. What the visitor is told here counts as written by the last of them.
pub fn record(tx: &Tx, run: &Checkpoint, voice: &Voice, mut steps: Vec<TraceStep>, ending: Ending) -> Result<()> {
    let author = voice.author(AuthorKind::Flow);
    let mut tell = |phrase, status, cause: &str| {
        let seq = runs::append(tx, run, author.clone(), Content::text(voice.phrase(phrase)))?;
        if let Some(step) = steps.last_mut() {
            step.messages.push(seq);
            step.error = Some(cause.to_owned());
        }
        runs::end(tx, run, status, Some(cause))
    };
    let hand_off = |cause, reason: String| {
        episodes::note_handoff(tx, &run.conversation, cause, &reason)?;
        runs::append(tx, run, author.clone(), Content::Event(Event::HandedOff { reason }))?;
        runs::stop_unfinished(tx, &run.conversation)
    };
    match ending {
        _ if runs::is_taken_over(tx, run)? => runs::end(tx, run, RunStatus::Stopped, None)?,
        Ending::Completed => runs::end(tx, run, RunStatus::Completed, None)?,
        Ending::Waiting => runs::wait(tx, run)?,
        Ending::HandedOff { cause, reason } => {
            runs::end(tx, run, RunStatus::HandedOff, None)?;
            hand_off(cause, reason)?;
        }
        Ending::Interrupted => {
            let cause = "The server stopped, or lost its database, during this run.";
            tell(Phrase::Interrupted, RunStatus::Interrupted, cause)?;
        }
        Ending::Stopped => {
            let cause = if runs::has_lost_its_flow(tx, run)? { UNPUBLISHED } else { "The run was cancelled." };
            tell(Phrase::Failure, RunStatus::Stopped, cause)?;
            hand_off(HandoffCause::Failure, cause.to_owned())?;
        }
        Ending::Failed { cause } => {
            tracing::error!(site = %run.site, run = %run.id, node = run.node, "A flow failed. {cause}");
            tell(Phrase::Failure, RunStatus::Failed, &cause)?;
            let reason = match run.node.as_str() {
                runs::NO_NODE => cause,
                node => format!("The flow failed at `{node}`. {cause}"),
            };
            hand_off(HandoffCause::Failure, reason)?;
        }
    }
    runs::add_steps(tx, run, &steps)
}
