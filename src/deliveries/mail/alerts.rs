//! Tells a site's members of the chats that stay unanswered: each wait once, and all of a site's in one mail.

use std::time::Duration;

use super::{
    Mail, enqueue,
    letter::{Letter, Link, Passage},
};
use crate::{
    accounts::{members, sites},
    db::Tx,
    error::Result,
    protocol::{ConversationId, SiteKey, Timestamp},
};

/// Visitors set these mails off, so they keep this many waits apart.
const WAITS_APART: u32 = 3;
const LISTED: usize = 20;
const UNANSWERED: &str =
    "waiting_since <= ?1 AND waiting_since <> alerted_for AND status = 'open' AND responder <> 'flow' AND is_test = 0";

pub fn due(tx: &Tx, wait: Duration) -> Result<Vec<SiteKey>> {
    let now = Timestamp::now();
    let sql = format!(
        "SELECT key FROM sites WHERE deleted = 0 AND alerted_at <= ?2
         AND key IN (SELECT site_key FROM conversations WHERE {UNANSWERED})"
    );
    tx.all(&sql, &[&(now - wait), &(now - wait * WAITS_APART)], |row| row.get("key"))
}

pub fn write(tx: &Tx, site: &SiteKey, wait: Duration, public_url: &str) -> Result<()> {
    let now = Timestamp::now();
    let sql = format!("SELECT id FROM conversations WHERE {UNANSWERED} AND site_key = ?2 ORDER BY id");
    let mark = format!(
        "UPDATE conversations SET alerted_for = waiting_since WHERE {UNANSWERED} AND id = ?2 RETURNING waiting_since"
    );
    let mut waiting: Vec<(Timestamp, ConversationId)> = Vec::new();
    // One by one, to lock them in the order of their ids.
    for id in tx.all(&sql, &[&(now - wait), site], |row| row.get("id"))? {
        waiting.extend(
            tx.optional(&mark, &[&(now - wait), &id], |row| row.get("waiting_since"))?.map(|since| (since, id)),
        );
    }
    if waiting.is_empty() {
        return Ok(());
    }
    tx.execute("UPDATE sites SET alerted_at = ?2 WHERE key = ?1", &[site, &now])?;
    waiting.sort();

    let name = sites::get(tx, site)?.name;
    let subject = match waiting.len() {
        1 => format!("A visitor is waiting on {name}"),
        count => format!("{count} visitors are waiting on {name}"),
    };
    let passage = |(since, id): &(Timestamp, ConversationId)| Passage {
        heading: None,
        text: format!("Waiting for {} min", (now.0 - since.0) / 60_000),
        url: Some(format!("{public_url}/inbox/{id}")),
    };
    for member in members::list(tx)?.into_iter().filter(|member| member.mail_unanswered && member.has_site(site)) {
        let letter = Letter::to_member(
            &member,
            subject.clone(),
            waiting.iter().take(LISTED).map(passage).collect(),
            Link { label: "Open the inbox".into(), url: format!("{public_url}/inbox") },
            "You can turn these e-mails off in the console, under Settings, Alerts.",
        );
        enqueue(tx, Mail::Alert { letter }, None)?;
    }
    Ok(())
}
