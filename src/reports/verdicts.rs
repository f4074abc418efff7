//! Whether the AI helped in an episode, as far as anything shows it.

use foldhash::{HashMap, HashMapExt};

use crate::{
    db::Tx,
    error::Result,
    protocol::{ConversationId, SiteKey, Timestamp},
};

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// The visitor's rating of the answer at `seq`, which is the last that they rated.
    Rated { seq: i64, asked_at: Timestamp, helped: bool },
    /// Nothing was rated, and the AI found nothing or said that it did not know.
    Stumped,
}

/// By an episode's conversation and `first_seq`.
pub(super) type Verdicts = HashMap<(ConversationId, i64), Verdict>;

/// For the episodes that began `since` then. It has no end, because one may be rated long after its period.
pub(super) fn read(tx: &Tx, site: &SiteKey, since: Timestamp) -> Result<Verdicts> {
    let mut verdicts = Verdicts::new();
    let sql = "SELECT conversation_id,
                   (SELECT MAX(first_seq) FROM episodes WHERE conversation_id = u.conversation_id AND first_seq <= u.seq)
                   AS first_seq
               FROM unanswered u WHERE site_key = ?1 AND at >= ?2 AND cause <> 'handoff'";
    tx.each(sql, &[site, &since], |row| {
        // An erased conversation's episodes go before these rows do.
        if let Some(first_seq) = row.get::<Option<i64>>("first_seq")? {
            verdicts.insert((row.get("conversation_id")?, first_seq), Verdict::Stumped);
        }
        Ok(())
    })?;
    let sql = "SELECT conversation_id, episode_seq, seq, asked_at, helped FROM ratings
               WHERE site_key = ?1 AND rated_at >= ?2 AND about = 'ai'";
    tx.each(sql, &[site, &since], |row| {
        let (episode, seq) = ((row.get("conversation_id")?, row.get("episode_seq")?), row.get("seq")?);
        let verdict = verdicts.entry(episode).or_insert(Verdict::Stumped);
        if !matches!(*verdict, Verdict::Rated { seq: later, .. } if later > seq) {
            *verdict = Verdict::Rated { seq, asked_at: row.get("asked_at")?, helped: row.get("helped")? };
        }
        Ok(())
    })?;
    follow_merges(tx, site, since, &mut verdicts).map(|()| verdicts)
}

/// What was rated before signing in stays in the earlier conversation, and counts for the one that goes on.
fn follow_merges(tx: &Tx, site: &SiteKey, since: Timestamp, verdicts: &mut Verdicts) -> Result<()> {
    let asked_at = |verdict: &Verdict| match verdict {
        Verdict::Rated { asked_at, .. } => Some(*asked_at),
        Verdict::Stumped => None,
    };
    let sql = "SELECT conversation_id, first_seq, folded_into, folded_into_seq FROM episodes
               WHERE site_key = ?1 AND resolved_at >= ?2 AND folded_into IS NOT NULL ORDER BY resolved_at";
    tx.each(sql, &[site, &since], |row| {
        let folded: (ConversationId, i64) = (row.get("conversation_id")?, row.get("first_seq")?);
        let Some(earlier) = verdicts.remove(&folded) else { return Ok(()) };
        let verdict = verdicts.entry((row.get("folded_into")?, row.get("folded_into_seq")?)).or_insert(earlier);
        if asked_at(&earlier) > asked_at(verdict) {
            *verdict = earlier;
        }
        Ok(())
    })
}
