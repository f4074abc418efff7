//! What the widget tells a visitor to expect.

use std::time::Duration;

use crate::{
    accounts::availability,
    conversations::{
        reply_address,
        visitor::{self, Speaker},
    },
    db::Tx,
    error::Result,
    protocol::{Outlook, Timestamp},
};

/// A team that is there but busy is as good a reason to leave an address as one that is away.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn of(tx: &Tx, speaker: &Speaker, mail_is_on: bool) -> Result<Outlook> {
    let team = availability::of_site(tx, &speaker.site)?;
    let has_flow = tx.exists("SELECT 1 FROM sites WHERE key = ?1 AND flow_since IS NOT NULL", &[&speaker.site])?;
    let mut outlook = Outlook { team, needs_person: !has_flow, offer_email: false, email: None };
    let Some(current) = visitor::current(tx, &speaker.visitor)?.filter(|current| !current.over) else {
        return Ok(outlook);
    };
    if current.is_test {
        return Ok(Outlook { needs_person: false, ..outlook });
    }
    let sql = "SELECT waiting_since, with_ai, wants_person FROM conversations WHERE id = ?1";
    let (waiting_since, needs_person): (Option<Timestamp>, _) = tx.one(sql, &[&current.id], |row| {
        Ok((row.get("waiting_since")?, row.get("wants_person")? || !row.get::<bool>("with_ai")?))
    })?;
    outlook.needs_person = needs_person;
    if mail_is_on {
        outlook.email = reply_address::get(tx, &current.id)?.map(|given| given.address);
        outlook.offer_email = outlook.needs_person
            && waiting_since.is_some_and(|since| !team.available || since + PATIENCE < Timestamp::now());
    }
    Ok(outlook)
}
