//! `@` in a member's note names a colleague. The text alone decides whom, so it is the same through every door.

use super::{attention, standing::Standing};
use crate::{
    accounts::members,
    db::Tx,
    error::Result,
    protocol::{ConversationId, Entry, Member, MemberId, Mention, SiteKey},
};

/// Each is compared with the whole team.
const SIGNS_PER_NOTE: usize = 50;

pub(super) fn find(tx: &Tx, site: &SiteKey, note: &str) -> Result<Vec<Mention>> {
    let signs = note.match_indices('@').filter(|(at, _)| !note[..*at].ends_with(is_within_word));
    let rests: Vec<_> = signs.take(SIGNS_PER_NOTE).map(|(at, _)| &note[at + 1..]).collect();
    let team = if rests.is_empty() { Vec::new() } else { members::list(tx)? };
    let mut found = Vec::new();
    for mention in rests.into_iter().filter_map(|rest| named_at(rest, &team, site)) {
        if !found.contains(&mention) {
            found.push(mention);
        }
    }
    Ok(found)
}

/// The one member of the site whose address, name or first name `rest` begins with. Those who lack the site take part,
/// so that "Ana Ruiz" is not taken for another Ana.
fn named_at(rest: &str, team: &[Member], site: &SiteKey) -> Option<Mention> {
    let fit = |member: &Member| {
        let first_name = member.name.split_whitespace().next().unwrap_or_default();
        let names = [(&*member.email, true), (&*member.name, true), (first_name, false)];
        names.into_iter().filter_map(|(name, is_whole)| Some((length_of(name, rest)?, is_whole))).max()
    };
    let best = team.iter().filter_map(fit).max()?;
    let mut named = team.iter().filter(|member| member.has_site(site) && fit(member) == Some(best));
    let member = named.next().filter(|_| named.next().is_none())?;
    Some(Mention { member: member.id.clone(), text: format!("@{}", &rest[..best.0]) })
}

/// How many bytes `name` takes at the start of `text`, in either case, unless it is only the start of a word there.
fn length_of(name: &str, text: &str) -> Option<usize> {
    let mut rest = text.chars();
    let is_there = name.chars().all(|wanted| rest.next().is_some_and(|c| c.to_lowercase().eq(wanted.to_lowercase())));
    (is_there && !rest.as_str().starts_with(is_within_word)).then(|| text.len() - rest.as_str().len())
}

/// Letters without case do not count, since Chinese, Japanese and Thai put no space around a name.
fn is_within_word(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || c.is_numeric()
}

/// In the write that adds `note`.
pub(super) fn record(tx: &Tx, conversation: &Standing, note: &Entry) -> Result<()> {
    for Mention { member, .. } in note.mentions.iter().filter(|named| Some(&named.member) != note.member.as_ref()) {
        tx.execute(
            "INSERT INTO mentions (conversation_id, member_id, seq, created_at, unread) VALUES (?1, ?2, ?3, ?4, 1)
             ON CONFLICT (conversation_id, member_id)
             DO UPDATE SET seq = excluded.seq, created_at = excluded.created_at, unread = 1",
            &[&conversation.id, member, &note.seq, &note.created_at],
        )?;
        attention::mention(tx, conversation, note, member)?;
    }
    Ok(())
}

pub(super) fn is_unread(tx: &Tx, member: &MemberId, conversation: &ConversationId) -> Result<bool> {
    let sql = "SELECT unread FROM mentions WHERE conversation_id = ?1 AND member_id = ?2";
    Ok(tx.optional(sql, &[conversation, member], |row| row.get("unread"))?.unwrap_or(false))
}

/// The `seq` of the latest note that names the member.
pub(super) fn latest(tx: &Tx, member: &MemberId, conversation: &ConversationId) -> Result<i64> {
    let sql = "SELECT seq FROM mentions WHERE conversation_id = ?1 AND member_id = ?2";
    tx.one(sql, &[conversation, member], |row| row.get("seq"))
}

pub(super) fn mark_read(tx: &Tx, member: &MemberId, conversation: &ConversationId, seq: i64) -> Result<()> {
    let sql = "UPDATE mentions SET unread = 0 WHERE conversation_id = ?1 AND member_id = ?2 AND seq <= ?3";
    tx.execute(sql, &[conversation, member, &seq])
}
