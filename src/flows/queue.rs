//! Decides what a conversation's flow does next. The cursor moves in the transaction that starts a run, so each of the
//! visitor's entries is taken once, whenever the server stops.

use std::{sync::Arc, time::Duration};

use super::{
    graph::{Flow, Node},
    nodes::Trigger,
    runs::{self, Checkpoint},
    versions::{self, Library},
};
use crate::{
    broker::{Notice, Topic},
    conversations::{
        self, Responder, Standing, answering,
        entries::{self, Content},
        episodes,
    },
    db::Tx,
    error::{Error, Result},
    jobs::lease,
    protocol::{AuthorKind, ConversationId, Entry, Event, RunStatus, ServerId, Timestamp},
};

/// After a longer outage, an answer from a flow would come as a surprise.
const CATCH_UP: Duration = Duration::from_hours(24);

/// A run that is marked as running, to be taken from its checkpoint until it ends or waits.
pub struct Work {
    pub run: Checkpoint,
    pub flow: Arc<Flow>,
    pub input: Entry,
}

#[derive(Default)]
struct Cursor {
    /// The visitor's entries up to here have been taken, or are not the flow's to answer.
    seq: i64,
    greeted: bool,
}

/// The server that asks for work.
#[derive(Clone)]
pub struct Taker {
    pub server: ServerId,
    pub library: Library,
}

/// Only this server's one worker for the conversation may call it, between runs. A server that has a run going takes
/// the next one too.
pub fn take_next(tx: &Tx, taker: &Taker, id: &ConversationId) -> Result<Option<Work>> {
    // Without one, another server would take the new run for abandoned.
    if !lease::is_held(tx, &taker.server)? {
        return Err(Error::database_unavailable("this server's lease has lapsed"));
    }
    if runs::is_running_elsewhere(tx, id, &taker.server)? {
        return Ok(None);
    }
    let mut cursor = Cursor::load(tx, id)?;
    if let Some(seq) = runs::latest_takeover(tx, id, cursor.seq)? {
        cursor.seq = seq;
        runs::stop_unfinished(tx, id)?;
    }
    let conversation = conversations::standing(tx, id)?;
    // What a page sent while the conversation was resolved starts nothing, even once it has reopened.
    let outside_episodes = episodes::open_from(tx, id)?.map_or(conversation.head.revision, |first_seq| first_seq - 1);
    cursor.seq = cursor.seq.max(outside_episodes);

    let mut work = recover(tx, taker, &conversation)?;
    while work.is_none()
        && let Some(input) = next_input(tx, &conversation, cursor.seq)?
    {
        if conversation.responder.lets_flow_speak() {
            work = take(tx, taker, &conversation, &mut cursor, input)?;
        } else {
            cursor.seq = input.seq;
        }
    }
    cursor.save(tx, id)?;
    if work.is_none()
        && conversation.responder == Responder::Flow
        && conversations::standing(tx, id)?.waiting_since.is_some()
    {
        answering::withdraw_flow(tx, id)?;
    }
    tx.publish(Topic::Conversation(id.clone()), Notice::Changed);
    Ok(work)
}

/// A run that is still marked as running has lost its worker. It is run again only if nobody could tell.
fn recover(tx: &Tx, Taker { server, library }: &Taker, conversation: &Standing) -> Result<Option<Work>> {
    let Some(run) = runs::find(tx, conversation, RunStatus::Running)? else { return Ok(None) };
    let flow = library.get(tx, &run.site, run.edition)?;
    if runs::take_second_try(tx, &run.id, server)? {
        let input = entries::get(tx, &conversation.id, run.input_seq)?.entry;
        return Ok(Some(Work { run: Checkpoint { server: server.clone(), ..run }, flow, input }));
    }
    let apology = Content::text(flow.interrupted_message.clone());
    runs::append(tx, &run, flow.author(AuthorKind::Flow), apology)?;
    runs::end(tx, &run.id, RunStatus::Interrupted, Some("The server stopped, or lost its database, during this run."))?;
    Ok(None)
}

fn take(
    tx: &Tx,
    Taker { server, library }: &Taker,
    conversation: &Standing,
    cursor: &mut Cursor,
    input: Entry,
) -> Result<Option<Work>> {
    if conversation.is_test {
        // A draft that is invalid for the moment leaves the test with the one before it.
        versions::keep_draft_for_tests(tx, &conversation.site)
            .or_else(|error| if error.code == "invalid_flow" { Ok(()) } else { Err(error) })?;
    }
    let Some((edition, flow)) = library.current(tx, &conversation.site, conversation.is_test)? else {
        cursor.seq = input.seq;
        return Ok(None);
    };
    let begin = |start: &Node| {
        let run = runs::begin(tx, conversation, edition, &start.id, input.seq, server)?;
        Ok(Work { run, flow: flow.clone(), input: input.clone() })
    };
    if !cursor.greeted && !matches!(input.event, Some(Event::Page { .. })) {
        cursor.greeted = true;
        let greeting = flow.start(Trigger::ConversationStarted, None);
        if greeting.is_some() && !has_message_before(tx, &conversation.id, input.seq)? {
            // The cursor stays, so that a first message is answered after the greeting.
            return greeting.map(begin).transpose();
        }
    }
    cursor.seq = input.seq;
    let start = match &input.event {
        Some(Event::Page { name, .. }) => flow.start_for_event(name),
        Some(_) => None,
        None => match runs::find(tx, conversation, RunStatus::Waiting)? {
            // The greeting asked a question, which the message that set it off does not answer.
            Some(waiting) if waiting.input_seq == input.seq => None,
            Some(waiting) => {
                let flow = library.get(tx, &waiting.site, waiting.edition)?;
                return Ok(Some(Work { run: runs::resume(tx, waiting, input.seq, server)?, flow, input }));
            }
            None => flow.start(Trigger::Message, None),
        },
    };
    start.map(begin).transpose()
}

/// What was sent while the site had no flow is not for the flow to answer.
fn next_input(tx: &Tx, conversation: &Standing, after: i64) -> Result<Option<Entry>> {
    let seq = tx.optional(
        "SELECT seq FROM entries WHERE conversation_id = ?1 AND seq > ?2 AND author_kind = 'visitor'
         AND (?4 = 1 OR created_at >= (SELECT flow_since FROM sites WHERE key = ?3))
         ORDER BY seq LIMIT 1",
        &[&conversation.id, &after, &conversation.site, &conversation.is_test],
        |row| row.get("seq"),
    )?;
    seq.map(|seq| Ok(entries::get(tx, &conversation.id, seq)?.entry)).transpose()
}

fn has_message_before(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    let sql = "SELECT 1 FROM entries WHERE conversation_id = ?1 AND seq < ?2 AND kind = 'message' LIMIT 1";
    tx.exists(sql, &[conversation, &seq])
}

/// Whether the flow has done all that it will about the entry at `seq`.
pub fn is_answered(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    let running = "SELECT 1 FROM runs WHERE conversation_id = ?1 AND status = 'running' AND input_seq = ?2";
    Ok(Cursor::load(tx, conversation)?.seq >= seq && !tx.exists(running, &[conversation, &seq])?)
}

/// The conversations that need a worker.
pub fn unfinished(tx: &Tx) -> Result<Vec<ConversationId>> {
    tx.all(
        "SELECT conversation_id AS id FROM runs WHERE status = 'running'
         UNION
         SELECT id FROM conversations WHERE status = 'open' AND waiting_since IS NOT NULL AND responder = 'flow'
         UNION
         SELECT c.id FROM conversations c
         JOIN sites s ON s.key = c.site_key AND s.flow_since IS NOT NULL
         LEFT JOIN flow_cursors k ON k.conversation_id = c.id
         WHERE c.status IN ('open', 'snoozed') AND c.last_activity_at > ?1 AND EXISTS (
             SELECT 1 FROM entries e WHERE e.conversation_id = c.id AND e.seq > COALESCE(k.seq, 0)
             AND e.author_kind = 'visitor' AND e.created_at >= s.flow_since)",
        &[&(Timestamp::now() - CATCH_UP)],
        |row| row.get("id"),
    )
}

impl Cursor {
    fn load(tx: &Tx, conversation: &ConversationId) -> Result<Self> {
        let cursor =
            tx.optional("SELECT seq, greeted FROM flow_cursors WHERE conversation_id = ?1", &[conversation], |row| {
                Ok(Self { seq: row.get("seq")?, greeted: row.get("greeted")? })
            })?;
        Ok(cursor.unwrap_or_default())
    }

    fn save(&self, tx: &Tx, conversation: &ConversationId) -> Result<()> {
        tx.execute(
            "INSERT INTO flow_cursors (conversation_id, seq, greeted) VALUES (?1, ?2, ?3)
             ON CONFLICT (conversation_id)
             DO UPDATE SET seq = excluded.seq, greeted = excluded.greeted",
            &[conversation, &self.seq, &self.greeted],
        )
    }
}
