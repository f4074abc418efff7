//! Whether a person can answer. A member counts while their console is open and they have not said that they are away,
//! so a closed laptop promises nothing.

use std::time::Duration;

use super::{
    hours,
    member_rows::{self, COLUMNS},
    sites,
};
use crate::{
    db::Tx,
    error::Result,
    protocol::{Availability, Hours, MemberId, SiteKey, Timestamp},
};

/// Three of a console's heartbeats, which also bridges a reload.
const PRESENT_FOR: Duration = Duration::from_secs(60);

pub fn of_site(tx: &Tx, site: &SiteKey) -> Result<Availability> {
    let now = Timestamp::now();
    let hours: Option<Hours> = sites::setting(tx, site)?;
    let back_at = hours.map_or(Ok(None), |hours| hours::next_opening(&hours, now))?;
    let present = tx.all(
        &format!("SELECT {COLUMNS} FROM members m WHERE removed_at IS NULL AND away = 0 AND seen_at > ?1"),
        &[&(now - PRESENT_FOR)],
        member_rows::read,
    )?;
    Ok(Availability { available: back_at.is_none() && present.iter().any(|member| member.has_site(site)), back_at })
}

pub fn mark_present(tx: &Tx, member: &MemberId) -> Result<()> {
    tx.execute("UPDATE members SET seen_at = ?2 WHERE id = ?1", &[member, &Timestamp::now()])
}

impl sites::Setting for Option<Hours> {
    const NAME: &'static str = "hours";

    fn check(&self) -> Result<()> {
        self.as_ref().map_or(Ok(()), hours::check)
    }
}
