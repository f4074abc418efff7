//! Decides what a conversation's flow does next. The cursor moves in the transaction that starts a run, so each of the
//! visitor's entries is taken once, whenever the server stops.

use std::time::Duration;

use super::{
    choosing::{Taken, Taker, Work, take},
    cursor::Cursor,
    ending::{self, Ending},
    runs::{self, Checkpoint, NO_NODE},
    template::Values,
    versions,
    voice::Voice,
};
use crate::{
    broker::{Notice, Topic},
    conversations::{self, Responder, Standing, answering, entries, episodes},
    db::Tx,
    error::{Error, Result},
    jobs::lease,
    protocol::{Channel, ConversationId, ConversationStatus, Entry, RunStatus, Timestamp, TraceStep},
};

/// After a longer outage, an answer from a flow would come as a surprise.
const CATCH_UP: Duration = Duration::from_hours(24);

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
            let seq = input.seq;
            match take(tx, taker, &conversation, &mut cursor, input)? {
                Taken::Run(run) => work = Some(*run),
                Taken::Ignored => {}
                Taken::Unanswerable(cause) => fail(tx, taker, &conversation, &mut cursor, seq, cause)?,
            }
        } else {
            cursor.seq = input.seq;
        }
    }
    cursor.save(tx, id)?;
    if work.is_none() && !conversation.has_flow {
        runs::stop_unfinished(tx, id)?;
    }
    if work.is_none()
        && conversation.responder == Responder::Flow
        && (!conversation.has_flow || conversations::standing(tx, id)?.waiting_since.is_some())
    {
        answering::withdraw_flow(tx, id)?;
    }
    tx.publish(Topic::Conversation(id.clone()), Notice::Changed);
    Ok(work)
}

/// Whether [`take_next`] could have anything to do. It costs a site without a flow no write.
pub fn concerns_the_flow(tx: &Tx, id: &ConversationId) -> Result<bool> {
    let has_cursor = ", (SELECT COUNT(*) FROM flow_cursors WHERE conversation_id = ?1) AS has_cursor";
    let (conversation, has_cursor) =
        conversations::standing_with(tx, id, has_cursor, &[], |row| row.get("has_cursor"))?;
    Ok(has_cursor
        || conversation.has_flow
        || conversation.responder == Responder::Flow
        || conversation.channel == Channel::Api)
}

/// For a conversation whose turn keeps failing. It reads as little as it can, since any of it may be what fails.
pub fn give_up(tx: &Tx, taker: &Taker, id: &ConversationId, cause: &str) -> Result<()> {
    let (conversation, mut cursor) = (conversations::standing(tx, id)?, Cursor::load(tx, id)?);
    if runs::is_running_elsewhere(tx, id, &taker.server)? {
        return Ok(());
    }
    runs::stop_unfinished(tx, id)?;
    cursor.seq = conversation.head.revision;
    if conversation.responder.lets_flow_speak() && conversation.status != ConversationStatus::Resolved {
        let sql =
            "SELECT COALESCE(MAX(seq), 0) AS seq FROM entries WHERE conversation_id = ?1 AND author_kind = 'visitor'";
        fail(tx, taker, &conversation, &mut cursor, tx.one(sql, &[id], |row| row.get("seq"))?, cause)?;
    }
    tx.publish(Topic::Conversation(id.clone()), Notice::Changed);
    cursor.save(tx, id)
}

/// Takes the failure path for an entry on which no run can begin. What the visitor sent after it is the team's too.
fn fail(tx: &Tx, taker: &Taker, conversation: &Standing, cursor: &mut Cursor, seq: i64, cause: &str) -> Result<()> {
    let Standing { id, site, is_test, .. } = conversation;
    let edition = versions::newest(tx, site, *is_test)?;
    let texts = taker.library.get(tx, site, edition).map(|flow| flow.texts.clone()).unwrap_or_default();
    let run = runs::begin(tx, conversation, edition, NO_NODE, seq, Values::default(), &taker.server)?;
    cursor.seq = conversation.head.revision;
    let (voice, step) = (Voice::of(tx, site, id, texts)?, TraceStep::begin(NO_NODE, "start"));
    ending::record(tx, &run, &voice, vec![step], Ending::Failed { cause: cause.to_owned() })
}

/// A run that is still marked as running has lost its worker. It is run again only if nobody could tell.
fn recover(tx: &Tx, Taker { server, library }: &Taker, conversation: &Standing) -> Result<Option<Work>> {
    let Some(run) = runs::find(tx, conversation, RunStatus::Running)? else { return Ok(None) };
    let flow = library.get(tx, &run.site, run.edition)?;
    if runs::take_second_try(tx, &run.id, server)? {
        let input = entries::get(tx, &conversation.id, run.input_seq)?.entry;
        return Ok(Some(Work { run: Checkpoint { server: server.clone(), ..run }, flow, input }));
    }
    let voice = Voice::of(tx, &run.site, &run.conversation, flow.texts.clone())?;
    ending::record(tx, &run, &voice, vec![TraceStep::begin(NO_NODE, "start")], Ending::Interrupted).map(|()| None)
}

/// What was sent before the site's flow was published is not for it to answer, nor is a copy from another conversation.
fn next_input(tx: &Tx, conversation: &Standing, after: i64) -> Result<Option<Entry>> {
    let seq = tx.optional(
        "SELECT seq FROM entries WHERE conversation_id = ?1 AND seq > ?2 AND author_kind = 'visitor' AND is_copy = 0
         AND (?4 = 1 OR created_at >= (SELECT COALESCE(flow_since, 0) FROM sites WHERE key = ?3))
         ORDER BY seq LIMIT 1",
        &[&conversation.id, &after, &conversation.site, &conversation.is_test],
        |row| row.get("seq"),
    )?;
    seq.map(|seq| Ok(entries::get(tx, &conversation.id, seq)?.entry)).transpose()
}

/// Whether the flow has done all that it will about the entry at `seq`.
pub fn is_answered(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    let running = "SELECT 1 FROM runs WHERE conversation_id = ?1 AND status = 'running' AND input_seq = ?2";
    Ok(Cursor::load(tx, conversation)?.seq >= seq && !tx.exists(running, &[conversation, &seq])?)
}

/// The same for all that the visitor has sent.
pub fn has_answered_all(tx: &Tx, id: &ConversationId) -> Result<bool> {
    let next = next_input(tx, &conversations::standing(tx, id)?, Cursor::load(tx, id)?.seq)?;
    Ok(next.is_none() && !runs::any_running(tx, id)?)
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
             AND e.author_kind = 'visitor' AND e.is_copy = 0 AND e.created_at >= s.flow_since)",
        &[&(Timestamp::now() - CATCH_UP)],
        |row| row.get("id"),
    )
}
