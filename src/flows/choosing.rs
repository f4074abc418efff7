//! Which run one of the visitor's entries begins or resumes.

use std::sync::Arc;

use super::{
    cursor::Cursor,
    ending::UNPUBLISHED,
    graph::{Flow, Node},
    nodes::Trigger,
    runs::{self, Checkpoint},
    template::Values,
    versions::{self, Library},
};
use crate::{
    conversations::{Responder, Standing, entries, mail},
    db::{Row, Tx},
    error::Result,
    protocol::{AuthorKind, Channel, ConversationId, Edition, Entry, Event, RunStatus, ServerId},
};

pub const NO_START: &str = "The flow has no start node for messages.";

/// A run that is marked as running, to be taken from its checkpoint until it ends or waits.
pub struct Work {
    pub run: Checkpoint,
    pub flow: Arc<Flow>,
    pub input: Entry,
}

/// The server that asks for work.
#[derive(Clone)]
pub struct Taker {
    pub server: ServerId,
    pub library: Library,
}

pub enum Taken {
    Run(Box<Work>),
    /// It is not for the flow to answer.
    Ignored,
    /// With the cause.
    Unanswerable(&'static str),
}

/// Moves the cursor past `input`, unless a greeting comes first.
pub fn take(tx: &Tx, taker: &Taker, conversation: &Standing, cursor: &mut Cursor, input: Entry) -> Result<Taken> {
    let (Taker { server, library }, Standing { id, site, is_test, .. }) = (taker, conversation);
    if *is_test {
        // A draft that is invalid for the moment leaves the test with the one before it.
        versions::keep_draft_for_tests(tx, site)
            .or_else(|error| if error.code == "invalid_flow" { Ok(()) } else { Err(error) })?;
    }
    let before = std::mem::replace(&mut cursor.seq, input.seq);
    // A run in a chat knows the user and can call into their browser, and a mail may be anyone's.
    if input.via.is_some() && conversation.channel == Channel::Widget {
        return Ok(Taken::Ignored);
    }
    if conversation.channel == Channel::Email && !mail::flow_may_answer(tx, site, &input)? {
        return Ok(Taken::Ignored);
    }
    let Some((edition, flow)) = library.current(tx, site, *is_test)? else {
        let was_for_the_flow = conversation.responder == Responder::Flow || flow_wrote_last(tx, id, input.seq)?;
        return Ok(if input.event.is_none() && was_for_the_flow {
            Taken::Unanswerable(UNPUBLISHED)
        } else {
            Taken::Ignored
        });
    };
    let begin = |node: &Node, variables| {
        let run = runs::begin(tx, conversation, edition, &node.id, input.seq, variables, server)?;
        Ok(Taken::Run(Work { run, flow: flow.clone(), input: input.clone() }.into()))
    };
    let start = |node: Option<&Node>, otherwise| node.map_or(Ok(otherwise), |node| begin(node, Values::default()));

    if !cursor.greeted && !matches!(input.event, Some(Event::Page { .. })) {
        cursor.greeted = true;
        let greeting = flow.start(Trigger::ConversationStarted, None);
        if greeting.is_some() && !has_message_before(tx, id, input.seq)? {
            // A first message is answered after the greeting.
            cursor.seq = before;
            return start(greeting, Taken::Ignored);
        }
    }
    match &input.event {
        Some(Event::Page { name, .. }) => return start(flow.start_for_event(name), Taken::Ignored),
        Some(_) => return Ok(Taken::Ignored),
        None => {}
    }
    let message = input.text.as_deref().unwrap_or_default();
    if let Some(waiting) = runs::find(tx, conversation, RunStatus::Waiting)? {
        let its_flow = library.get(tx, site, waiting.edition)?;
        if flow.interrupts(its_flow.node(&waiting.node), message) {
            runs::end(tx, &waiting, RunStatus::Stopped, None)?;
            return start(flow.start_for_message(message), Taken::Ignored);
        }
        // The greeting asked a question, which the message that set it off does not answer.
        if waiting.input_seq == input.seq {
            return Ok(Taken::Ignored);
        }
        if waiting.edition == edition || !is_outdated(tx, &waiting, &its_flow, edition)? {
            return Ok(Taken::Run(
                Work { run: runs::resume(tx, waiting, input.seq, server)?, flow: its_flow, input }.into(),
            ));
        }
        runs::end(tx, &waiting, RunStatus::Stopped, None)?;
        if let Some(question) =
            its_flow.node(&waiting.node).and_then(|asked| flow.same_question(asked, &waiting.variables))
        {
            return begin(question, waiting.variables);
        }
    }
    start(flow.start_for_message(message), Taken::Unanswerable(NO_START))
}

/// A run keeps its version, but a loop would keep it for ever. So it goes no further once it has asked again, in a loop,
/// after `live` was published. A test always follows the draft.
fn is_outdated(tx: &Tx, waiting: &Checkpoint, its_flow: &Flow, live: Edition) -> Result<bool> {
    let Edition::Published { version } = live else { return Ok(true) };
    let last_answer = entries::get(tx, &waiting.conversation, waiting.input_seq)?.entry;
    Ok(its_flow.is_in_a_loop(&waiting.node)
        && last_answer.created_at >= versions::published_at(tx, &waiting.site, version)?)
}

/// Whether the flow is who the visitor last heard from before `seq`, with no member there since.
fn flow_wrote_last(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    const NOT_THE_VISITORS: &str = "FROM entries WHERE conversation_id = ?1 AND seq < ?2 AND author_kind <> 'visitor'";
    let sql = format!(
        "SELECT author_kind, event {NOT_THE_VISITORS} AND kind IN ('message', 'event')
         AND seq >= COALESCE((SELECT MAX(seq) {NOT_THE_VISITORS} AND kind = 'message'), 0) ORDER BY seq DESC"
    );
    let read = |row: &Row| Ok((row.get("author_kind")?, row.json::<Option<Event>>("event")?));
    let since_last_message = tx.all(&sql, &[conversation, &seq], read)?;
    let last = since_last_message.iter().find(|(_, event)| !event.as_ref().is_some_and(Event::is_triage));
    Ok(matches!(last, Some((AuthorKind::Flow | AuthorKind::Ai, _))))
}

fn has_message_before(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    let sql = "SELECT 1 FROM entries WHERE conversation_id = ?1 AND seq < ?2 AND kind = 'message' LIMIT 1";
    tx.exists(sql, &[conversation, &seq])
}
