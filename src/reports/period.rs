//! A stretch of time, cut into the days of one time zone. A day on which the clocks change has 23 or 25 hours.

use jiff::{ToSpan, civil::Date, tz::TimeZone};

use crate::{
    error::{Error, Result},
    protocol::Timestamp,
};

const DEFAULT_DAYS: i32 = 7;
const MOST_DAYS: usize = 3_660;

#[derive(Clone)]
pub(super) struct Period {
    pub zone: TimeZone,
    pub from: Timestamp,
    /// The first moment after it.
    pub to: Timestamp,
    pub days: Vec<Day>,
}

/// As much of a day as lies in the period.
#[derive(Clone)]
pub(super) struct Day {
    pub date: Date,
    pub from: Timestamp,
    pub to: Timestamp,
}

impl Period {
    pub fn parse(from: Option<&str>, to: Option<&str>, zone: Option<&str>, now: Timestamp) -> Result<Self> {
        let zone = TimeZone::get(zone.unwrap_or("UTC"))
            .map_err(|_| Error::invalid("time_zone must be an IANA name, such as Europe/Berlin."))?;
        let bound = |name: &str, text: &str, days_later| {
            let moment = match Date::strptime("%Y-%m-%d", text) {
                Ok(date) => start(&zone, date, days_later).ok(),
                Err(_) => text.parse().ok(),
            };
            moment.ok_or_else(|| {
                Error::invalid(format!(
                    "{name} must be a day such as 2027-01-31, or a time such as 2027-01-31T09:00:00Z."
                ))
            })
        };
        let to = to.map_or_else(|| start(&zone, date_at(&zone, now)?, 1), |text| bound("to", text, 1))?;
        let week_before = || start(&zone, date_at(&zone, Timestamp(to.0 - 1))?, 1 - DEFAULT_DAYS);
        let from = from.map_or_else(week_before, |text| bound("from", text, 0))?;
        Self::between(zone, from, to)
    }

    fn between(zone: TimeZone, from: Timestamp, to: Timestamp) -> Result<Self> {
        if to <= from {
            return Err(Error::invalid("The period must end after it begins."));
        }
        let mut days: Vec<Day> = Vec::new();
        for date in date_at(&zone, from)?.series(1.day()) {
            let begins = days.last().map_or(from, |before| before.to);
            if begins == to {
                break;
            }
            days.push(Day { date, from: begins, to: start(&zone, date, 1)?.min(to) });
            if days.len() > MOST_DAYS {
                return Err(Error::invalid(format!("A period may have at most {MOST_DAYS} days.")));
            }
        }
        Ok(Self { zone, from, to, days })
    }

    /// As many whole days, or else as long a time, ending where this begins.
    pub fn before(&self) -> Result<Self> {
        let (first, days) = (self.days[0].date, self.days.len() as i32);
        let from = match (start(&self.zone, first, 0)?, start(&self.zone, first, days)?) == (self.from, self.to) {
            true => start(&self.zone, first, -days)?,
            false => Timestamp(2 * self.from.0 - self.to.0),
        };
        Self::between(self.zone.clone(), from, self.from)
    }

    /// The index in `days` of a moment in the period.
    pub fn day_of(&self, at: Timestamp) -> usize {
        self.days.partition_point(|day| day.to <= at)
    }

    /// The weekday, with Monday as 0, and the hour on the clock.
    pub fn hour_of(&self, at: Timestamp) -> Result<(usize, usize)> {
        let time = self.zone.to_datetime(instant(at)?);
        Ok((time.weekday().to_monday_zero_offset() as usize, time.hour() as usize))
    }
}

fn instant(at: Timestamp) -> Result<jiff::Timestamp> {
    jiff::Timestamp::from_millisecond(at.0).map_err(out_of_range)
}

fn date_at(zone: &TimeZone, at: Timestamp) -> Result<Date> {
    Ok(zone.to_datetime(instant(at)?).date())
}

/// Where the clocks skip midnight, a day starts when they have done so.
fn start(zone: &TimeZone, date: Date, days_later: i32) -> Result<Timestamp> {
    let moment = date.checked_add(days_later.days()).and_then(|date| zone.to_timestamp(date.at(0, 0, 0, 0)));
    moment.map(|moment| Timestamp(moment.as_millisecond())).map_err(out_of_range)
}

fn out_of_range(_: jiff::Error) -> Error {
    Error::invalid("That period lies too far in the past or the future.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn period(from: Option<&str>, to: Option<&str>, zone: &str) -> Result<Period> {
        Period::parse(from, to, Some(zone), "2027-03-30T23:30:00Z".parse().unwrap())
    }

    /// Its first day, and how many hours each day has.
    fn shape(period: &Period) -> String {
        let hours = period.days.iter().map(|day| format!(" {}", (day.to.0 - day.from.0) as f64 / 3_600_000.0));
        format!("{}:{}", period.days[0].date, hours.collect::<String>())
    }

    #[test]
    fn days_follow_the_clock_on_the_wall() {
        for (from, to, zone, expected, before) in [
            (None, None, "Europe/Berlin", "2027-03-25: 24 24 24 23 24 24 24", "2027-03-18: 24 24 24 24 24 24 24"),
            (Some("2026-10-26"), Some("2026-10-27"), "Europe/Berlin", "2026-10-26: 24 24", "2026-10-24: 24 25"),
            // Havana has no midnight in spring, and two in autumn.
            (Some("2024-03-10"), Some("2024-03-10"), "America/Havana", "2024-03-10: 23", "2024-03-09: 24"),
            (Some("2024-11-03"), Some("2024-11-03"), "America/Havana", "2024-11-03: 25", "2024-11-02: 24"),
            (Some("2024-10-06"), Some("2024-10-06"), "Australia/Lord_Howe", "2024-10-06: 23.5", "2024-10-05: 24"),
            (
                Some("2027-01-01T12:00:00Z"),
                Some("2027-01-02T00:00:00Z"),
                "Asia/Kolkata",
                "2027-01-01: 6.5 5.5",
                "2027-01-01: 12",
            ),
        ] {
            let period = period(from, to, zone).unwrap();
            assert_eq!([shape(&period), shape(&period.before().unwrap())], [expected, before], "{zone}");
        }
    }

    #[test]
    fn a_period_that_cannot_be_counted_is_refused() {
        for (from, to, zone) in [
            ("2027-01-02", "2027-01-01", "UTC"),
            ("2027-02-30", "2027-03-01", "UTC"),
            ("2000-01-01", "2027-01-01", "UTC"),
            ("9999-12-30", "9999-12-31", "UTC"),
            ("2027-01-01T09:00", "2027-01-02", "UTC"),
            ("2027-01-01", "2027-01-02", "Mars/Olympus"),
        ] {
            assert!(period(Some(from), Some(to), zone).is_err(), "{from} {to} {zone}");
        }
    }
}
