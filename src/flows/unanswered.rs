//! Notes where runs leave a visitor without an answer. The rows hold no text, only the place in the thread.

use crate::{
    broker::Audience,
    db::Tx,
    error::Result,
    protocol::{RunId, SiteKey, Subject, Timestamp, TraceStep, UnansweredCause},
};

/// A `handoff` node may come after a menu or a form, whose answers are no questions. It therefore goes by what the run's
/// AI agent last answered, or else by what began the run.
const BEFORE_HANDOFF_NODE: &str = "COALESCE(
    (SELECT MAX(seq) FROM entries WHERE conversation_id = runs.conversation_id AND run_id = ?1 AND author_kind = 'ai'
     AND kind = 'message'),
    (SELECT MIN(input_seq) FROM run_steps WHERE run_id = ?1))";

/// What an AI agent did on the way to one answer.
pub struct Attempt {
    pub has_searched: bool,
    pub has_found: bool,
    pub has_called: bool,
    pub has_admitted: bool,
}

impl Attempt {
    /// After a function's result, "I could not find it" is about an order or the like, which no article would mend.
    pub fn shortfall(&self) -> Option<UnansweredCause> {
        if self.has_searched && !self.has_found && (self.has_admitted || !self.has_called) {
            Some(UnansweredCause::EmptySearch)
        } else if self.has_admitted && (self.has_searched || !self.has_called) {
            Some(UnansweredCause::DidNotKnow)
        } else {
            None
        }
    }
}

/// For a step that has just been stored.
pub(super) fn record(tx: &Tx, site: &SiteKey, run: &RunId, step: &TraceStep) -> Result<()> {
    let seq = if step.node_type == "handoff" { BEFORE_HANDOFF_NODE } else { "input_seq" };
    for cause in &step.unanswered {
        let sql = format!(
            "INSERT INTO unanswered (conversation_id, seq, cause, site_key, run_id, at)
             SELECT conversation_id, {seq}, ?2, site_key, id, ?3 FROM runs WHERE id = ?1 ON CONFLICT DO NOTHING"
        );
        tx.execute(&sql, &[run, cause, &Timestamp::now()])?;
        tx.announce(Audience::site(site), Subject::Unanswered, None);
    }
    Ok(())
}
