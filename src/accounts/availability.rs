//! Whether a person can answer. A member counts while their console is open and they have not said that they are away,
//! so a closed laptop promises nothing. They can choose to count while only their phone listens.

use std::time::Duration;

use super::{
    alert_choices::AVAILABLE_BY_PUSH,
    hours,
    member_rows::{self, COLUMNS},
    push_devices, sites,
};
use crate::{
    db::Tx,
    error::Result,
    protocol::{Availability, Hours, Member, MemberId, SiteKey, Timestamp},
};

/// Three of a console's heartbeats, which also bridges a reload.
const PRESENT_FOR: Duration = Duration::from_secs(60);

pub fn of_site(tx: &Tx, site: &SiteKey) -> Result<Availability> {
    let back_at = closed_until(tx, site)?;
    Ok(Availability { available: back_at.is_none() && !members_of(tx, site)?.is_empty(), back_at })
}

/// None during the site's hours, and if it has none.
pub fn closed_until(tx: &Tx, site: &SiteKey) -> Result<Option<Timestamp>> {
    let hours: Option<Hours> = sites::setting(tx, site)?;
    hours.map_or(Ok(None), |hours| hours::next_opening(&hours, Timestamp::now()))
}

/// Those who can answer there, whatever the site's hours, in the order of their ids.
pub fn members_of(tx: &Tx, site: &SiteKey) -> Result<Vec<Member>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM members m WHERE removed_at IS NULL AND away = 0
         AND (seen_at > ?2 OR (m.id IN ({AVAILABLE_BY_PUSH}) AND m.id IN ({}))) ORDER BY m.id",
        push_devices::members_within_reach()
    );
    let now = Timestamp::now();
    let mut members = tx.all(&sql, &[&now, &(now - PRESENT_FOR)], member_rows::read)?;
    members.retain(|member| member.has_site(site));
    Ok(members)
}

/// Those whose console is open, away or not.
pub fn at_console(tx: &Tx) -> Result<Vec<MemberId>> {
    tx.all("SELECT id FROM members WHERE seen_at > ?1", &[&(Timestamp::now() - PRESENT_FOR)], |row| row.get("id"))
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
