//! Mails last week's report to the admins who want it. A mail enters the outbox in the write that notes its week, so each
//! gets it once, however often servers restart.

mod words;

use std::{sync::Arc, time::Duration};

use jiff::{ToSpan, civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Selection;
use crate::{
    accounts::{members, sites},
    db::{Db, Lock, Tx},
    deliveries::mail::{self, Smtp},
    error::{Error, Kind, Result},
    jobs::Job,
    protocol::{Member, MemberId, Role, SiteKey, Timestamp},
};

const LOOK_EVERY: Duration = Duration::from_mins(1);
/// On Monday's clock.
const HOUR: i64 = 8;
const MOST_MEMBERS: usize = 100;

/// Who is mailed a site's report on Monday mornings.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WeeklyReport {
    /// Only those of them who are admins at the time get it.
    #[schema(max_items = 100)]
    pub members: Vec<MemberId>,
    /// The IANA name of the zone whose week is meant.
    #[schema(example = "Europe/Berlin")]
    pub time_zone: String,
}

impl Default for WeeklyReport {
    fn default() -> Self {
        Self { members: Vec::new(), time_zone: "UTC".into() }
    }
}

impl sites::Setting for WeeklyReport {
    const NAME: &'static str = "weekly_report";

    fn check(&self) -> Result<()> {
        if self.members.len() > MOST_MEMBERS {
            return Err(Error::invalid(format!("The report can go to at most {MOST_MEMBERS} members.")));
        }
        self.zone().map(drop)
    }
}

impl WeeklyReport {
    fn zone(&self) -> Result<TimeZone> {
        TimeZone::get(&self.time_zone)
            .map_err(|_| Error::invalid("time_zone must be an IANA name, such as Europe/Berlin."))
    }
}

pub fn job(db: Db, smtp: Smtp, public_url: &str) -> Job {
    let needs = (db, smtp, Arc::<str>::from(public_url));
    Job::new("weekly_reports", LOOK_EVERY, needs, |(db, smtp, public_url)| async move {
        smtp.until_on().await;
        let mut outcome = Ok(());
        for site in db.look_up(sites::with_setting::<WeeklyReport>).await? {
            match mail_if_due(&db, site, public_url.clone()).await {
                Err(deleted) if deleted.kind == Kind::NotFound => {}
                // One site's failure costs the others nothing.
                mailed => outcome = outcome.and(mailed),
            }
        }
        outcome
    })
}

async fn mail_if_due(db: &Db, site: SiteKey, public_url: Arc<str>) -> Result<()> {
    let key = site.clone();
    let find = move |tx: &Tx| {
        let setting: WeeklyReport = sites::setting(tx, &key)?;
        let week = latest_week(&setting.zone()?, Timestamp::now()).map_err(Error::internal)?;
        Ok((!waiting_for(tx, &key, week)?.is_empty()).then_some((week, setting.time_zone)))
    };
    let Some(((monday, sunday), time_zone)) = db.read(find).await? else { return Ok(()) };
    let (from, to) = (Some(monday.to_string()), Some(sunday.to_string()));
    let selection = Selection { from, to, time_zone: Some(time_zone), ..Selection::default() };
    let report = super::count(db, site.clone(), selection).await?;

    let lock = Lock::site(&site);
    let write = move |tx: &Tx| {
        let page = format!("{public_url}/sites/{site}/reports");
        let name = sites::get(tx, &site)?.name;
        for member in waiting_for(tx, &site, (monday, sunday))? {
            tx.execute(
                "INSERT INTO weekly_reports (site_key, member_id, week) VALUES (?1, ?2, ?3)
                 ON CONFLICT (site_key, member_id) DO UPDATE SET week = excluded.week",
                &[&site, &member.id, &monday.to_string()],
            )?;
            mail::send_to_member(tx, words::letter(&member, &name, (monday, sunday), &report, &page))?;
        }
        Ok(())
    };
    db.write(lock, write).await
}

/// Its Monday and its Sunday.
type Week = (Date, Date);

/// The latest whose report is due.
fn latest_week(zone: &TimeZone, now: Timestamp) -> Result<Week, jiff::Error> {
    let day = zone.to_datetime(jiff::Timestamp::from_millisecond(now.0)?).checked_sub(HOUR.hours())?.date();
    let sunday = day.checked_sub(i64::from(day.weekday().to_monday_one_offset()).days())?;
    Ok((sunday.checked_sub(6.days())?, sunday))
}

fn waiting_for(tx: &Tx, site: &SiteKey, (monday, _): Week) -> Result<Vec<Member>> {
    let chosen = sites::setting::<WeeklyReport>(tx, site)?.members;
    let sql = "SELECT member_id FROM weekly_reports WHERE site_key = ?1 AND week >= ?2";
    let mailed: Vec<MemberId> = tx.all(sql, &[site, &monday.to_string()], |row| row.get("member_id"))?;
    let mut members = members::list(tx)?;
    members.retain(|member| member.role == Role::Admin && chosen.contains(&member.id) && !mailed.contains(&member.id));
    Ok(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_is_due_at_eight_on_mondays_clock() {
        for (now, zone, expected) in [
            // Berlin's clocks went forward the day before.
            ("2027-03-29T05:59:59Z", "Europe/Berlin", "2027-03-15 2027-03-21"),
            ("2027-03-29T06:00:00Z", "Europe/Berlin", "2027-03-22 2027-03-28"),
            ("2027-01-03T19:00:00Z", "Pacific/Auckland", "2026-12-28 2027-01-03"),
            ("2027-01-04T15:00:00Z", "America/Los_Angeles", "2026-12-21 2026-12-27"),
        ] {
            let (monday, sunday) = latest_week(&TimeZone::get(zone).unwrap(), now.parse().unwrap()).unwrap();
            assert_eq!(format!("{monday} {sunday}"), expected, "{now} in {zone}");
        }
    }
}
