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
        self, Standing,
        entries::{self, After, Content},
        triage,
    },
    db::{Json, Tx},
    error::{Error, Result},
    protocol::{AuthorKind, ConversationId, Entry, Event, NodeId, RunStatus, Timestamp},
};

/// After a longer outage, an answer from a flow would come as a surprise.
const CATCH_UP: Duration = Duration::from_hours(24);

/// A run that is marked as running, to be taken from its checkpoint until it ends or waits.
pub struct Claim {
    pub run: Checkpoint,
    pub flow: Arc<Flow>,
    pub input: Entry,
}

#[derive(Default)]
struct Cursor {
    /// The visitor's entries up to here have been taken, or are not the flow's to answer.
    seq: i64,
    greeted: bool,
    handed_off: bool,
}

/// Who is asking for work.
#[derive(Clone)]
pub struct Claimant {
    pub node: NodeId,
    pub is_alone: bool,
    pub library: Library,
}

/// Only this server's one worker for the conversation may call it, between runs. A server that has a run going takes
/// the next one too.
pub fn claim(tx: &Tx, claimant: &Claimant, id: &ConversationId) -> Result<Option<Claim>> {
    if !claimant.is_alone {
        runs::require_lease(tx, &claimant.node)?;
    }
    if runs::is_running_elsewhere(tx, id, &claimant.node)? {
        return Ok(None);
    }
    let conversation = conversations::standing(tx, id)?;
    let mut cursor = Cursor::load(tx, id)?;
    if let Some(seq) = latest_takeover(tx, id, cursor.seq)? {
        (cursor.seq, cursor.handed_off) = (seq, false);
        runs::stop_unfinished(tx, id)?;
    }
    let mut claim = recover(tx, claimant, &conversation)?;
    while claim.is_none()
        && let Some(input) = next_input(tx, &conversation, cursor.seq)?
    {
        if cursor.handed_off || !conversation.joined.is_empty() {
            cursor.seq = input.seq;
        } else {
            claim = take(tx, claimant, &conversation, &mut cursor, input)?;
        }
    }
    cursor.save(tx, id)?;
    if claim.is_none() {
        triage::pass_to_team_if_waiting(tx, &conversation)?;
    }
    tx.publish(Topic::Conversation(id.clone()), Notice::Changed);
    Ok(claim)
}

/// A run that is still marked as running has lost its worker. It is run again only if nobody could tell.
fn recover(tx: &Tx, Claimant { node, library, .. }: &Claimant, conversation: &Standing) -> Result<Option<Claim>> {
    let Some(run) = runs::find(tx, conversation, RunStatus::Running)? else { return Ok(None) };
    let flow = library.get(tx, &run.site, run.flow_version)?;
    if runs::take_second_try(tx, &run.id, node)? {
        let input = entry_at(tx, &conversation.id, run.input_seq)?;
        return Ok(Some(Claim { run: Checkpoint { owner: node.clone(), ..run }, flow, input }));
    }
    let apology = Content::text(flow.interrupted_message.clone());
    runs::append(tx, &run, flow.author(AuthorKind::Flow), apology)?;
    runs::end(tx, &run.id, RunStatus::Interrupted, Some("The server stopped, or lost its database, during this run."))?;
    Ok(None)
}

fn take(
    tx: &Tx,
    Claimant { node, library, .. }: &Claimant,
    conversation: &Standing,
    cursor: &mut Cursor,
    input: Entry,
) -> Result<Option<Claim>> {
    if conversation.is_test {
        // A draft that is invalid for the moment leaves the test with the one before it.
        versions::freeze_draft(tx, &conversation.site)
            .or_else(|error| if error.code == "invalid_flow" { Ok(()) } else { Err(error) })?;
    }
    let Some((version, flow)) = library.current(tx, &conversation.site, conversation.is_test)? else {
        cursor.seq = input.seq;
        return Ok(None);
    };
    let begin = |start: &Node| {
        let run = runs::begin(tx, conversation, version, &start.id, input.seq, node)?;
        Ok(Claim { run, flow: flow.clone(), input: input.clone() })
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
                let flow = library.get(tx, &waiting.site, waiting.flow_version)?;
                return Ok(Some(Claim { run: runs::resume(tx, waiting, input.seq, node)?, flow, input }));
            }
            None => flow.start(Trigger::Message, None),
        },
    };
    start.map(begin).transpose()
}

/// The last time after `seq` that a member joined, left or resolved.
pub fn latest_takeover(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<Option<i64>> {
    tx.one(
        "SELECT MAX(seq) AS seq FROM entries
         WHERE conversation_id = ?1 AND seq > ?2 AND event IN (?3, ?4, ?5)",
        &[conversation, &seq, &Json(Event::Joined), &Json(Event::Left), &Json(Event::Resolved)],
        |row| row.get("seq"),
    )
}

pub fn may_go_on(tx: &Tx, run: &Checkpoint) -> Result<bool> {
    Ok(runs::is_held(tx, run)? && latest_takeover(tx, &run.conversation, run.input_seq)?.is_none())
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
    seq.map(|seq| entry_at(tx, &conversation.id, seq)).transpose()
}

pub fn entry_at(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<Entry> {
    let stored = entries::list(tx, conversation, After::Seq(seq - 1), 1)?.pop();
    stored.map(|stored| stored.entry).ok_or_else(|| Error::not_found("entry"))
}

fn has_message_before(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<bool> {
    let sql = "SELECT 1 FROM entries WHERE conversation_id = ?1 AND seq < ?2 AND kind = 'message' LIMIT 1";
    tx.exists(sql, &[conversation, &seq])
}

/// Silences the flow until a member has been there.
pub fn mark_handed_off(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    tx.execute("UPDATE flow_cursors SET handed_off = 1 WHERE conversation_id = ?1", &[conversation]).map(drop)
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
         SELECT id FROM conversations WHERE status = 'open' AND waiting_since IS NOT NULL AND with_ai = 1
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
        let cursor = tx.optional("SELECT * FROM flow_cursors WHERE conversation_id = ?1", &[conversation], |row| {
            Ok(Self { seq: row.get("seq")?, greeted: row.get("greeted")?, handed_off: row.get("handed_off")? })
        })?;
        Ok(cursor.unwrap_or_default())
    }

    fn save(&self, tx: &Tx, conversation: &ConversationId) -> Result<()> {
        tx.execute(
            "INSERT INTO flow_cursors (conversation_id, seq, greeted, handed_off) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (conversation_id)
             DO UPDATE SET seq = excluded.seq, greeted = excluded.greeted, handed_off = excluded.handed_off",
            &[conversation, &self.seq, &self.greeted, &self.handed_off],
        )
        .map(drop)
    }
}
