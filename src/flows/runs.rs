//! Runs and their traces, as they are stored.

use super::template::Values;
use crate::{
    calls::log,
    conversations::{
        Standing,
        entries::{self, Content, NewEntry},
    },
    db::{Conditions, Json, Row, Tx},
    error::{Error, Result},
    protocol::*,
};

/// Where a run stood when it last took one of the visitor's entries.
#[derive(Clone)]
pub(super) struct Checkpoint {
    pub id: RunId,
    pub site: SiteKey,
    pub conversation: ConversationId,
    pub visitor: VisitorId,
    pub flow_version: i64,
    /// The server that runs it. `node` below is one of the flow's.
    pub owner: NodeId,
    /// A `start` node, or the `ask` node that the entry answers.
    pub node: String,
    pub input_seq: i64,
    pub variables: Values,
}

pub(super) fn begin(
    tx: &Tx,
    conversation: &Standing,
    version: i64,
    node: &str,
    input_seq: i64,
    owner: &NodeId,
) -> Result<Checkpoint> {
    tx.one(
        "INSERT INTO runs (id, site_key, conversation_id, flow_version, status, node, input_seq, owner, created_at)
         VALUES (?1, ?2, ?3, ?4, 'running', ?5, ?6, ?7, ?8) RETURNING *",
        &[
            &RunId::generate(),
            &conversation.site,
            &conversation.id,
            &version,
            &node,
            &input_seq,
            owner,
            &Timestamp::now(),
        ],
        |row| read_checkpoint(row, conversation),
    )
}

/// A conversation has at most one run that is running, and one that is waiting.
pub(super) fn find(tx: &Tx, conversation: &Standing, status: RunStatus) -> Result<Option<Checkpoint>> {
    let sql = "SELECT * FROM runs WHERE conversation_id = ?1 AND status = ?2";
    tx.optional(sql, &[&conversation.id, &status], |row| read_checkpoint(row, conversation))
}

fn read_checkpoint(row: &Row, conversation: &Standing) -> Result<Checkpoint> {
    Ok(Checkpoint {
        id: row.get("id")?,
        site: conversation.site.clone(),
        conversation: conversation.id.clone(),
        visitor: conversation.reach.visitor.clone(),
        flow_version: row.get("flow_version")?,
        owner: row.get("owner")?,
        node: row.get("node")?,
        input_seq: row.get("input_seq")?,
        variables: row.json("variables")?,
    })
}

/// Takes the place of any run that was waiting, since the visitor will answer the newer question.
pub(super) fn wait(tx: &Tx, run: &Checkpoint) -> Result<()> {
    tx.execute(
        "UPDATE runs SET status = 'waiting', node = ?2, variables = ?3 WHERE id = ?1",
        &[&run.id, &run.node, &Json(&run.variables)],
    )?;
    stop_others(tx, &run.conversation, &run.id.0)
}

pub(super) fn resume(tx: &Tx, run: Checkpoint, input_seq: i64, owner: &NodeId) -> Result<Checkpoint> {
    let sql = "UPDATE runs SET status = 'running', input_seq = ?2, owner = ?3, repeatable = 1 WHERE id = ?1";
    tx.execute(sql, &[&run.id, &input_seq, owner])?;
    Ok(Checkpoint { input_seq, owner: owner.clone(), ..run })
}

/// To be durable before the run does anything that the visitor or another system could see.
pub(super) fn mark_unrepeatable(tx: &Tx, run: &RunId) -> Result<()> {
    tx.execute("UPDATE runs SET repeatable = 0 WHERE id = ?1", &[run]).map(drop)
}

/// True at most once, so that a run which brings the server down cannot keep it down.
pub(super) fn take_second_try(tx: &Tx, run: &RunId, owner: &NodeId) -> Result<bool> {
    Ok(tx.execute("UPDATE runs SET repeatable = 0, owner = ?2 WHERE id = ?1 AND repeatable = 1", &[run, owner])? == 1)
}

/// False once another server has taken this one for dead, and recovered the run.
pub(super) fn is_held(tx: &Tx, run: &Checkpoint) -> Result<bool> {
    tx.exists("SELECT 1 FROM runs WHERE id = ?1 AND status = 'running' AND owner = ?2", &[&run.id, &run.owner])
}

/// Without one, another server would take a new run for abandoned.
pub(super) fn require_lease(tx: &Tx, here: &NodeId) -> Result<()> {
    let is_held = tx.exists("SELECT 1 FROM leases WHERE node_id = ?1", &[here])?;
    is_held.then_some(()).ok_or_else(|| Error::database_unavailable("this node's lease has lapsed"))
}

pub(super) fn is_running_elsewhere(tx: &Tx, conversation: &ConversationId, here: &NodeId) -> Result<bool> {
    tx.exists(
        "SELECT 1 FROM runs JOIN leases ON leases.node_id = runs.owner
         WHERE conversation_id = ?1 AND status = 'running' AND owner <> ?2",
        &[conversation, here],
    )
}

pub(super) fn end(tx: &Tx, run: &RunId, status: RunStatus, error: Option<&str>) -> Result<()> {
    tx.execute(
        "UPDATE runs SET status = ?2, error = ?3, variables = '{}', ended_at = ?4 WHERE id = ?1",
        &[run, &status, &error, &Timestamp::now()],
    )
    .map(drop)
}

pub(super) fn stop_unfinished(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    stop_others(tx, conversation, "")
}

fn stop_others(tx: &Tx, conversation: &ConversationId, spared: &str) -> Result<()> {
    tx.execute(
        "UPDATE runs SET status = 'stopped', variables = '{}', ended_at = ?3
         WHERE conversation_id = ?1 AND status IN ('running', 'waiting') AND id <> ?2",
        &[conversation, &spared, &Timestamp::now()],
    )
    .map(drop)
}

/// Returns the entry's `seq`.
pub(super) fn append(tx: &Tx, run: &Checkpoint, author: Author, content: Content) -> Result<i64> {
    mark_unrepeatable(tx, &run.id)?;
    let entry = NewEntry { run: Some(run.id.clone()), ..NewEntry::new(author, content) };
    Ok(entries::append(tx, &run.conversation, entry)?.seq)
}

pub(super) fn add_steps(tx: &Tx, run: &Checkpoint, steps: &[TraceStep]) -> Result<()> {
    for step in steps {
        tx.execute(
            "INSERT INTO run_steps (run_id, position, input_seq, step)
             SELECT ?1, COALESCE(MAX(position), 0) + 1, ?2, ?3 FROM run_steps WHERE run_id = ?1
             HAVING EXISTS (SELECT 1 FROM runs WHERE id = ?1)",
            &[&run.id, &run.input_seq, &Json(step)],
        )?;
        for request in &step.model_requests {
            tx.execute(
                "UPDATE runs SET input_tokens = input_tokens + ?2, output_tokens = output_tokens + ?3 WHERE id = ?1",
                &[&run.id, &request.input_tokens, &request.output_tokens],
            )?;
        }
    }
    Ok(())
}

/// The steps that the visitor's entry at `input_seq` set off, in order.
pub(super) fn steps_for_input(
    tx: &Tx,
    conversation: &ConversationId,
    input_seq: i64,
) -> Result<Vec<(RunId, TraceStep)>> {
    tx.all(
        "SELECT s.run_id, s.step FROM runs r JOIN run_steps s ON s.run_id = r.id
         WHERE r.conversation_id = ?1 AND s.input_seq = ?2 ORDER BY r.id, s.position",
        &[conversation, &input_seq],
        |row| Ok((row.get("run_id")?, row.json("step")?)),
    )
}

pub fn erase(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    tx.execute(
        "DELETE FROM run_steps WHERE run_id IN (SELECT id FROM runs WHERE conversation_id = ?1)",
        &[conversation],
    )?;
    tx.execute("DELETE FROM runs WHERE conversation_id = ?1", &[conversation])?;
    tx.execute("DELETE FROM flow_cursors WHERE conversation_id = ?1", &[conversation]).map(drop)
}

pub enum Of {
    Site(SiteKey),
    Conversation(ConversationId),
}

/// Newest first.
pub fn list(tx: &Tx, of: &Of, status: Option<RunStatus>, cursor: Option<String>, limit: usize) -> Result<List<Run>> {
    let mut conditions = Conditions::default();
    match of {
        Of::Site(site) => conditions.require("site_key = ? AND flow_version > 0", &[site]),
        Of::Conversation(conversation) => conditions.require("conversation_id = ?", &[conversation]),
    }
    conditions.require_if_some("status = ?", &status);
    conditions.require_if_some("id < ?", &cursor);
    let sql = format!("SELECT * FROM runs {} ORDER BY id DESC LIMIT {}", conditions.sql(), limit + 1);
    Ok(List::cut(tx.all(&sql, &conditions.params, read)?, limit, |last| last.id.to_string()))
}

pub fn trace(tx: &Tx, member: &Member, id: &RunId) -> Result<Trace> {
    let run = tx.optional("SELECT * FROM runs WHERE id = ?1", &[id], read)?;
    let run = run.filter(|run| member.has_site(&run.site)).ok_or_else(|| Error::not_found("run"))?;
    let steps =
        tx.all("SELECT step FROM run_steps WHERE run_id = ?1 ORDER BY position", &[id], |row| row.json("step"))?;
    let sql = "SELECT call_id FROM entries WHERE conversation_id = ?1 AND run_id = ?2 AND kind = 'call' ORDER BY seq";
    let calls = tx.all(sql, &[&run.conversation, id], |row| log::get(tx, &row.get("call_id")?))?;
    Ok(Trace { run, steps, calls })
}

fn read(row: &Row) -> Result<Run> {
    Ok(Run {
        id: row.get("id")?,
        site: row.get("site_key")?,
        conversation: row.get("conversation_id")?,
        flow_version: row.get("flow_version")?,
        status: row.get("status")?,
        error: row.get("error")?,
        input_tokens: row.get("input_tokens")?,
        output_tokens: row.get("output_tokens")?,
        created_at: row.get("created_at")?,
        ended_at: row.get("ended_at")?,
    })
}
