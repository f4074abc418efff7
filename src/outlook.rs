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
    let mut outlook = Outlook { team, needs_person: true, offer_email: false, email: None };
    let Some(current) = visitor::current(tx, &speaker.visitor)?.filter(|current| !current.over) else {
        return Ok(outlook);
    };
    let (waiting_since, with_people): (Option<Timestamp>, bool) = tx.one(
        "SELECT waiting_since, wants_person + (SELECT COUNT(*) FROM joins WHERE conversation_id = ?1) AS with_people
         FROM conversations WHERE id = ?1",
        &[&current.id],
        |row| Ok((row.get("waiting_since")?, row.get("with_people")?)),
    )?;
    outlook.needs_person |= with_people;
    if mail_is_on {
        outlook.email = reply_address::get(tx, &current.id)?.map(|given| given.address);
        outlook.offer_email = outlook.needs_person
            && waiting_since.is_some_and(|since| !team.available || since + PATIENCE < Timestamp::now());
    }
    Ok(outlook)
}
