//! Finds the visitors' messages behind what runs and ratings have recorded, and keeps which of them are dismissed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::subject::Subject;
use crate::{
    broker::Audience,
    db::{Row, Tx},
    error::{Error, Result},
    protocol::{self, ConversationId, RunId, SiteKey, Timestamp, UnansweredCause, limits},
};

/// Of a period's signs, only the newest are read.
const MOST_SIGNS: usize = 2_000;
/// So that one visitor cannot push out everyone else's.
const SIGNS_PER_VISITOR: i64 = 20;
/// How many of the visitor's messages are looked at for one that names a subject.
const LOOK_BACK: i64 = 3;

/// For `entries e` and `entries a`: `a` comes after `e`, in the same episode.
pub(super) const LATER_IN_EPISODE: &str = "a.conversation_id = e.conversation_id AND a.seq > e.seq AND NOT EXISTS (
    SELECT 1 FROM episodes p WHERE p.conversation_id = e.conversation_id AND p.first_seq > e.seq AND p.first_seq <= a.seq)";

/// Names a visitor's message.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct QuestionPlace {
    pub conversation: ConversationId,
    pub seq: i64,
}

#[derive(Serialize, ToSchema)]
pub struct UnansweredQuestion {
    pub conversation: ConversationId,
    /// Of the visitor's message.
    pub seq: i64,
    /// The start of that message.
    pub text: String,
    pub asked_at: Timestamp,
    #[schema(value_type = Vec<UnansweredCause>)]
    causes: BTreeSet<UnansweredCause>,
    #[schema(required)]
    run: Option<RunId>,
    /// What the visitor wrote with a bad rating.
    #[schema(required)]
    comment: Option<String>,
    /// The start of the longest reply that a member gave afterwards, in the same episode.
    #[schema(required)]
    member_answer: Option<String>,
    #[serde(skip)]
    pub is_dismissed: bool,
}

/// That something at `seq` or shortly before it went unanswered.
struct Sign {
    conversation: ConversationId,
    seq: i64,
    cause: UnansweredCause,
    run: Option<RunId>,
    comment: Option<String>,
}

/// The newest first, and whether the period has more than were read.
pub fn find(tx: &Tx, site: &SiteKey, from: Timestamp, to: Timestamp) -> Result<(Vec<UnansweredQuestion>, bool)> {
    let signs = signs(tx, site, from, to)?;
    let (is_cut, mut found) = (signs.len() > MOST_SIGNS, BTreeMap::new());
    for sign in signs.into_iter().take(MOST_SIGNS) {
        let Some(question) = behind(tx, &sign)? else { continue };
        let question = found.entry((sign.conversation, question.seq)).or_insert(question);
        question.causes.insert(sign.cause);
        // The oldest sign comes last, and its run is the one that took the question.
        question.run = sign.run.or(question.run.take());
        question.comment = question.comment.take().or(sign.comment);
    }
    let mut questions: Vec<_> = found.into_values().collect();
    questions.sort_by_key(|question| question.asked_at);
    questions.reverse();
    Ok((questions, is_cut))
}

/// A visitor may write again while an answer is on its way, so a rating goes by what its run took, if that came first.
fn signs(tx: &Tx, site: &SiteKey, from: Timestamp, to: Timestamp) -> Result<Vec<Sign>> {
    let sql = "SELECT conversation_id, seq, cause, run_id, comment FROM (
            SELECT s.conversation_id, s.seq, s.cause, s.run_id, s.comment, s.at,
                ROW_NUMBER() OVER (PARTITION BY c.visitor_id ORDER BY s.at DESC) AS place
            FROM (
                SELECT conversation_id, seq, cause, run_id, NULL AS comment, at FROM unanswered
                WHERE site_key = ?1 AND at >= ?2 AND at < ?3
                UNION ALL
                SELECT g.conversation_id, CASE WHEN r.input_seq < g.seq THEN r.input_seq ELSE g.seq END, 'bad_rating',
                    g.run_id, g.comment, g.rated_at
                FROM ratings g LEFT JOIN runs r ON r.id = g.run_id
                WHERE g.site_key = ?1 AND g.rated_at >= ?2 AND g.rated_at < ?3 AND g.about = 'ai' AND g.helped = 0
            ) AS s JOIN conversations c ON c.id = s.conversation_id AND c.is_test = 0
        ) AS ranked WHERE place <= ?4 ORDER BY at DESC LIMIT ?5";
    tx.all(sql, &[site, &from, &to, &SIGNS_PER_VISITOR, &(MOST_SIGNS as i64 + 1)], |row| {
        Ok(Sign {
            conversation: row.get("conversation_id")?,
            seq: row.get("seq")?,
            cause: row.get("cause")?,
            run: row.get("run_id")?,
            comment: row.get("comment")?,
        })
    })
}

/// A handoff often follows "Yes, please" or "Get me a person". The question is then what the visitor wrote before.
fn behind(tx: &Tx, sign: &Sign) -> Result<Option<UnansweredQuestion>> {
    let sql = format!(
        "SELECT e.seq, e.text, e.created_at,
             (SELECT COUNT(*) FROM dismissed_questions d WHERE d.conversation_id = ?1 AND d.seq = e.seq) AS is_dismissed,
             (SELECT a.text FROM entries a WHERE {LATER_IN_EPISODE} AND a.kind = 'message'
              AND a.author_kind IN ('member', 'api') AND a.text <> '' ORDER BY LENGTH(a.text) DESC LIMIT 1) AS member_answer
         FROM entries e
         WHERE e.conversation_id = ?1 AND e.seq <= ?2 AND e.kind = 'message' AND e.author_kind = 'visitor' AND e.text <> ''
             AND e.seq >= (SELECT MAX(first_seq) FROM episodes WHERE conversation_id = ?1 AND first_seq <= ?2)
         ORDER BY e.seq DESC LIMIT ?3"
    );
    let start = |text: String| limits::cut(&text, limits::QUESTION_CHARS);
    let read = |row: &Row| {
        Ok(UnansweredQuestion {
            conversation: sign.conversation.clone(),
            seq: row.get("seq")?,
            text: start(row.get("text")?),
            asked_at: row.get("created_at")?,
            causes: BTreeSet::new(),
            run: None,
            comment: None,
            member_answer: row.get::<Option<_>>("member_answer")?.map(start),
            is_dismissed: row.get("is_dismissed")?,
        })
    };
    let messages = tx.all(&sql, &[&sign.conversation, &sign.seq, &LOOK_BACK], read)?;
    let with_subject = messages.iter().position(|message| matches!(Subject::of(&message.text), Subject::Topic(_)));
    Ok(messages.into_iter().nth(with_subject.unwrap_or(0)))
}

/// Passes over what is not a message of this site's, since it may have been erased meanwhile.
pub fn set_dismissed(tx: &Tx, site: &SiteKey, questions: &[QuestionPlace], is_dismissed: bool) -> Result<()> {
    if questions.len() > MOST_SIGNS {
        return Err(Error::invalid(format!("Give at most {MOST_SIGNS} questions at a time.")));
    }
    let on_site =
        "conversation_id = ?1 AND seq = ?2 AND EXISTS (SELECT 1 FROM conversations WHERE id = ?1 AND site_key = ?3)";
    let sql = match is_dismissed {
        true => format!(
            "INSERT INTO dismissed_questions (conversation_id, seq)
             SELECT conversation_id, seq FROM entries WHERE {on_site} ON CONFLICT DO NOTHING"
        ),
        false => format!("DELETE FROM dismissed_questions WHERE {on_site}"),
    };
    tx.announce(Audience::site(site), protocol::Subject::Unanswered, None);
    questions.iter().try_for_each(|question| tx.execute(&sql, &[&question.conversation, &question.seq, site]))
}
