//! Runs and their traces, as they are stored.

use super::{template::Values, unanswered};
use crate::{
    accounts::sites,
    broker::Audience,
    calls::log,
    conversations::{
        self, Standing, answering,
        entries::{Content, NewEntry},
        ratings::asking,
    },
    db::{Conditions, Json, Row, Tx},
    error::{Error, Result},
    jobs::lease,
    models::chat::Tokens,
    protocol::*,
    spending::{self, Purpose, Spender, Spent},
};

const COLUMNS: &str = "id, site_key, conversation_id, flow_version, flow_is_draft, status, error, input_tokens,
    output_tokens, created_at, ended_at,
    (SELECT COUNT(*) FROM calls c WHERE c.conversation_id = runs.conversation_id AND c.run_id = runs.id
     AND c.status NOT IN ('ok', 'pending')) AS failed_calls,
    (SELECT text FROM entries e WHERE e.conversation_id = runs.conversation_id AND e.kind = 'message'
     AND e.seq IN (SELECT input_seq FROM run_steps WHERE run_id = runs.id UNION SELECT runs.input_seq)
     ORDER BY e.seq LIMIT 1) AS question,
    (SELECT MIN(cause) FROM unanswered u WHERE u.conversation_id = runs.conversation_id AND u.run_id = runs.id)
     AS unanswered";
/// Where a run stands that could not begin.
pub(super) const NO_NODE: &str = "";

/// Where a run stood when it last took one of the visitor's entries.
#[derive(Clone)]
pub(super) struct Checkpoint {
    pub id: RunId,
    pub site: SiteKey,
    pub conversation: ConversationId,
    pub visitor: VisitorId,
    pub edition: Edition,
    /// The one that runs it.
    pub server: ServerId,
    /// A `start` node, or the `ask` node that the entry answers.
    pub node: String,
    pub input_seq: i64,
    pub variables: Values,
}

pub(super) fn begin(
    tx: &Tx,
    conversation: &Standing,
    edition: Edition,
    node: &str,
    input_seq: i64,
    variables: Values,
    server: &ServerId,
) -> Result<Checkpoint> {
    let run = Checkpoint {
        id: RunId::generate(),
        site: conversation.site.clone(),
        conversation: conversation.id.clone(),
        visitor: conversation.reach.visitor.clone(),
        edition,
        server: server.clone(),
        node: node.to_owned(),
        input_seq,
        variables,
    };
    tx.execute(
        "INSERT INTO runs (id, site_key, conversation_id, flow_version, flow_is_draft, status, node, input_seq,
                           server_id, created_at, variables)
         VALUES (?1, ?2, ?3, ?4, ?5, 'running', ?6, ?7, ?8, ?9, ?10)",
        &[
            &run.id,
            &run.site,
            &run.conversation,
            &edition.number(),
            &edition.is_draft(),
            &node,
            &input_seq,
            server,
            &Timestamp::now(),
            &Json(&run.variables),
        ],
    )?;
    announce(tx, &run.site, &run.id);
    Ok(run)
}

fn announce(tx: &Tx, site: &SiteKey, run: &RunId) {
    tx.announce(Audience::site(site), Subject::Runs, Some(&run.0));
}

/// A conversation has at most one run that is running, and one that is waiting.
pub(super) fn find(tx: &Tx, conversation: &Standing, status: RunStatus) -> Result<Option<Checkpoint>> {
    let sql = "SELECT id, flow_version, flow_is_draft, server_id, node, input_seq, variables FROM runs
               WHERE conversation_id = ?1 AND status = ?2";
    tx.optional(sql, &[&conversation.id, &status], |row| read_checkpoint(row, conversation))
}

fn read_checkpoint(row: &Row, conversation: &Standing) -> Result<Checkpoint> {
    Ok(Checkpoint {
        id: row.get("id")?,
        site: conversation.site.clone(),
        conversation: conversation.id.clone(),
        visitor: conversation.reach.visitor.clone(),
        edition: read_edition(row)?,
        server: row.get("server_id")?,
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
    announce(tx, &run.site, &run.id);
    stop_others(tx, &run.conversation, &run.id.0)
}

pub(super) fn resume(tx: &Tx, run: Checkpoint, input_seq: i64, server: &ServerId) -> Result<Checkpoint> {
    let sql = "UPDATE runs SET status = 'running', input_seq = ?2, server_id = ?3, repeatable = 1 WHERE id = ?1";
    tx.execute(sql, &[&run.id, &input_seq, server])?;
    announce(tx, &run.site, &run.id);
    Ok(Checkpoint { input_seq, server: server.clone(), ..run })
}

/// To be durable before the run does anything that the visitor or another system could see.
pub(super) fn mark_unrepeatable(tx: &Tx, run: &RunId) -> Result<()> {
    tx.execute("UPDATE runs SET repeatable = 0 WHERE id = ?1", &[run])
}

/// True at most once, so that a run which brings the server down cannot keep it down.
pub(super) fn take_second_try(tx: &Tx, run: &RunId, server: &ServerId) -> Result<bool> {
    let sql = "UPDATE runs SET repeatable = 0, server_id = ?2 WHERE id = ?1 AND repeatable = 1";
    Ok(tx.count_changes(sql, &[run, server])? == 1)
}

/// False once another server has taken this one for dead, and recovered the run.
pub(super) fn is_held(tx: &Tx, run: &Checkpoint) -> Result<bool> {
    tx.exists("SELECT 1 FROM runs WHERE id = ?1 AND status = 'running' AND server_id = ?2", &[&run.id, &run.server])
}

/// The last time after `seq` that a member joined, left or resolved.
pub(super) fn latest_takeover(tx: &Tx, conversation: &ConversationId, seq: i64) -> Result<Option<i64>> {
    tx.one(
        "SELECT MAX(seq) AS seq FROM entries
         WHERE conversation_id = ?1 AND seq > ?2 AND event IN (?3, ?4, ?5)",
        &[conversation, &seq, &Json(Event::Joined), &Json(Event::Left), &Json(Event::Resolved)],
        |row| row.get("seq"),
    )
}

pub(super) fn is_taken_over(tx: &Tx, run: &Checkpoint) -> Result<bool> {
    Ok(latest_takeover(tx, &run.conversation, run.input_seq)?.is_some())
}

pub(super) fn has_lost_its_flow(tx: &Tx, run: &Checkpoint) -> Result<bool> {
    Ok(!run.edition.is_draft() && !sites::has_flow(tx, &run.site)?)
}

pub(super) fn may_go_on(tx: &Tx, run: &Checkpoint) -> Result<bool> {
    Ok(is_held(tx, run)? && !is_taken_over(tx, run)? && !has_lost_its_flow(tx, run)?)
}

pub fn any_running(tx: &Tx, conversation: &ConversationId) -> Result<bool> {
    tx.exists("SELECT 1 FROM runs WHERE conversation_id = ?1 AND status = 'running'", &[conversation])
}

pub(super) fn is_running_elsewhere(tx: &Tx, conversation: &ConversationId, here: &ServerId) -> Result<bool> {
    tx.exists(
        &format!("SELECT 1 FROM runs WHERE conversation_id = ?1 AND status = 'running' AND server_id <> ?2 AND server_id IN ({})", lease::HOLDERS),
        &[conversation, here],
    )
}

pub(super) fn end(tx: &Tx, run: &Checkpoint, status: RunStatus, error: Option<&str>) -> Result<()> {
    announce(tx, &run.site, &run.id);
    tx.execute(
        "UPDATE runs SET status = ?2, error = ?3, variables = '{}', ended_at = ?4 WHERE id = ?1",
        &[&run.id, &status, &error, &Timestamp::now()],
    )
}

pub(super) fn stop_unfinished(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    stop_others(tx, conversation, "")
}

/// For a conversation that is being erased. Its runs stay behind, where nothing leads to them, for `privacy` to delete.
pub fn abandon(tx: &Tx, conversation: &ConversationId) -> Result<()> {
    tx.execute(
        "UPDATE runs SET status = 'stopped' WHERE conversation_id = ?1 AND status = 'running'",
        &[conversation],
    )?;
    tx.execute("DELETE FROM flow_cursors WHERE conversation_id = ?1", &[conversation])
}

fn stop_others(tx: &Tx, conversation: &ConversationId, spared: &str) -> Result<()> {
    let stopped = tx.all(
        "UPDATE runs SET status = 'stopped', variables = '{}', ended_at = ?3
         WHERE conversation_id = ?1 AND status IN ('running', 'waiting') AND id <> ?2 RETURNING site_key, id",
        &[conversation, &spared, &Timestamp::now()],
        |row| Ok((row.get("site_key")?, row.get("id")?)),
    )?;
    stopped.iter().for_each(|(site, run)| announce(tx, site, run));
    Ok(())
}

/// Returns the entry's `seq`.
pub(super) fn append(tx: &Tx, run: &Checkpoint, author: Author, content: Content) -> Result<i64> {
    Ok(answering::record(tx, &run.conversation, entry_of(tx, run, author, content)?)?.seq)
}

/// The same for the message that ends an AI agent's answer, which the visitor may be asked to rate.
pub(super) fn append_answer(tx: &Tx, run: &Checkpoint, author: Author, content: Content) -> Result<i64> {
    Ok(asking::record_answer(tx, &run.conversation, entry_of(tx, run, author, content)?)?.seq)
}

fn entry_of(tx: &Tx, run: &Checkpoint, author: Author, content: Content) -> Result<NewEntry> {
    mark_unrepeatable(tx, &run.id)?;
    Ok(NewEntry { run: Some(run.id.clone()), ..NewEntry::new(author, content) })
}

pub(super) fn add_steps(tx: &Tx, run: &Checkpoint, steps: &[TraceStep]) -> Result<()> {
    announce(tx, &run.site, &run.id);
    for step in steps {
        tx.execute(
            "INSERT INTO run_steps (run_id, position, input_seq, step)
             SELECT ?1, COALESCE(MAX(position), 0) + 1, ?2, ?3 FROM run_steps WHERE run_id = ?1
             HAVING EXISTS (SELECT 1 FROM runs WHERE id = ?1)",
            &[&run.id, &run.input_seq, &Json(step)],
        )?;
        unanswered::record(tx, &run.site, &run.id, step)?;
        for request in &step.model_requests {
            tx.execute(
                "UPDATE runs SET input_tokens = input_tokens + ?2, output_tokens = output_tokens + ?3 WHERE id = ?1",
                &[&run.id, &request.input_tokens, &request.output_tokens],
            )?;
            record_spending(tx, run, request)?;
        }
    }
    Ok(())
}

fn record_spending(tx: &Tx, run: &Checkpoint, request: &ModelRequest) -> Result<()> {
    let is_test = tx.exists("SELECT 1 FROM conversations WHERE id = ?1 AND is_test = 1", &[&run.conversation])?;
    let purpose = if is_test { Purpose::Test } else { Purpose::Answer };
    let spender =
        Spender { site: run.site.clone(), purpose, conversation: Some(run.conversation.clone()), member: None };
    spending::record(tx, &spender, &spent_on(request))
}

pub(super) fn spent_on(request: &ModelRequest) -> Spent {
    Spent {
        at: request.started_at,
        model: request.model.clone(),
        tokens: Tokens { input: request.input_tokens, output: request.output_tokens },
        cost: request.cost,
        failed: request.error.is_some(),
    }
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

pub enum Of {
    Site(SiteKey),
    /// Those of a site's that left the visitor without an answer.
    Unanswered(SiteKey),
    Conversation(ConversationId),
}

/// Newest first.
pub fn list(tx: &Tx, of: &Of, status: Option<RunStatus>, cursor: Option<String>, limit: usize) -> Result<List<Run>> {
    let mut conditions = Conditions::default();
    conditions.require(&conversations::is_kept("runs"), &[]);
    match of {
        Of::Site(site) => conditions.require("site_key = ? AND flow_is_draft = 0", &[site]),
        Of::Unanswered(site) => conditions
            .require("flow_is_draft = 0 AND id IN (SELECT run_id FROM unanswered WHERE site_key = ?)", &[site]),
        Of::Conversation(conversation) => conditions.require("conversation_id = ?", &[conversation]),
    }
    conditions.require_if_some("status = ?", &status);
    conditions.require_if_some("id < ?", &cursor);
    let sql = format!("SELECT {COLUMNS} FROM runs {} ORDER BY id DESC LIMIT {}", conditions.sql(), limit + 1);
    Ok(List::cut(tx.all(&sql, &conditions.params, read)?, limit, |last| last.id.to_string()))
}

pub fn trace(tx: &Tx, member: &Member, id: &RunId) -> Result<Trace> {
    let sql = format!("SELECT {COLUMNS} FROM runs WHERE id = ?1 AND {}", conversations::is_kept("runs"));
    let run = tx.optional(&sql, &[id], read)?;
    let run = run.filter(|run| member.has_site(&run.site)).ok_or_else(|| Error::not_found("run"))?;
    let steps =
        tx.all("SELECT step FROM run_steps WHERE run_id = ?1 ORDER BY position", &[id], |row| row.json("step"))?;
    let sql = "SELECT call_id FROM entries WHERE conversation_id = ?1 AND run_id = ?2 AND kind = 'call' ORDER BY seq";
    let calls = tx.all(sql, &[&run.conversation, id], |row| log::get(tx, &row.get("call_id")?))?;
    Ok(Trace { run, steps, calls })
}

fn read_edition(row: &Row) -> Result<Edition> {
    Ok(Edition::new(row.get("flow_version")?, row.get("flow_is_draft")?))
}

fn read(row: &Row) -> Result<Run> {
    Ok(Run {
        id: row.get("id")?,
        site: row.get("site_key")?,
        conversation: row.get("conversation_id")?,
        flow_version: read_edition(row)?,
        is_test: row.get("flow_is_draft")?,
        status: row.get("status")?,
        question: row.get::<Option<String>>("question")?.map(|text| limits::cut(&text, limits::QUESTION_CHARS)),
        unanswered: row.get("unanswered")?,
        error: row.get("error")?,
        failed_calls: row.get("failed_calls")?,
        input_tokens: row.get("input_tokens")?,
        output_tokens: row.get("output_tokens")?,
        created_at: row.get("created_at")?,
        ended_at: row.get("ended_at")?,
    })
}

pub fn is_running(tx: &Tx, conversation: &ConversationId) -> Result<bool> {
    tx.exists("SELECT 1 FROM runs WHERE conversation_id = ?1 AND status = 'running'", &[conversation])
}
