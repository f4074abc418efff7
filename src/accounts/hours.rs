//! A site's weekly hours. They follow the clock on the team's wall, through changes to and from summer time.

use jiff::{ToSpan, civil::Time, tz::TimeZone};

use crate::{
    error::{Error, Result},
    protocol::{Hours, Period, Timestamp},
};

const MOST_PERIODS: usize = 35;

pub fn check(hours: &Hours) -> Result<()> {
    if !(1..=MOST_PERIODS).contains(&hours.periods.len()) {
        return Err(Error::invalid(format!("A site's hours need 1 to {MOST_PERIODS} periods.")));
    }
    zone(hours)?;
    hours.periods.iter().try_for_each(|period| times(period).map(drop))
}

/// When the hours next begin, or nothing if `now` is within them.
pub fn next_opening(hours: &Hours, now: Timestamp) -> Result<Option<Timestamp>> {
    let zone = zone(hours)?;
    let today = zone.to_datetime(jiff::Timestamp::from_millisecond(now.0).map_err(Error::internal)?).date();
    let mut openings = Vec::new();
    // From yesterday, whose last period may run past midnight.
    for date in today.saturating_sub(1.day()).series(1.day()).take(9) {
        let moment = |days_later: i32, time| {
            let moment = zone.to_timestamp(date.saturating_add(days_later.days()).to_datetime(time));
            moment.map(|moment| Timestamp(moment.as_millisecond())).map_err(Error::internal)
        };
        for period in hours.periods.iter().filter(|period| period.day as i8 == date.weekday().to_monday_zero_offset()) {
            let (from, to) = times(period)?;
            let (opens, closes) = (moment(0, from)?, moment(i32::from(to <= from), to)?);
            if now < opens {
                openings.push(opens);
            } else if now < closes {
                return Ok(None);
            }
        }
    }
    Ok(openings.into_iter().min())
}

fn zone(hours: &Hours) -> Result<TimeZone> {
    TimeZone::get(&hours.time_zone)
        .map_err(|_| Error::invalid("The time zone must be an IANA name, such as Europe/Berlin."))
}

fn times(period: &Period) -> Result<(Time, Time)> {
    let parse = |text: &str| {
        Time::strptime("%H:%M", text).map_err(|_| Error::invalid("A time must be from 00:00 to 23:59, as in 09:00."))
    };
    Ok((parse(&period.from)?, parse(&period.to)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Weekday::{self, *};

    fn opening(time_zone: &str, periods: &[(Weekday, &str, &str)], now: &str) -> String {
        let periods = periods.iter().map(|&(day, from, to)| Period { day, from: from.into(), to: to.into() });
        let hours = Hours { time_zone: time_zone.into(), periods: periods.collect() };
        next_opening(&hours, now.parse().unwrap()).unwrap().map_or("open".into(), |at| at.to_string()[..16].into())
    }

    #[test]
    fn a_period_holds_its_start_and_not_its_end() {
        let week = [(Friday, "09:00", "12:00"), (Friday, "13:00", "17:00")];
        let at = |now| opening("Asia/Tokyo", &week, now);
        assert_eq!(at("2027-01-07T23:59:59Z"), "2027-01-08T00:00");
        assert_eq!(at("2027-01-08T00:00:00Z"), "open");
        assert_eq!(at("2027-01-08T03:00:00Z"), "2027-01-08T04:00");
        assert_eq!(at("2027-01-08T08:00:00Z"), "2027-01-15T00:00");
    }

    #[test]
    fn a_night_shift_runs_into_the_next_day() {
        let at = |now| opening("UTC", &[(Sunday, "22:00", "06:00"), (Tuesday, "00:00", "00:00")], now);
        assert_eq!(at("2027-01-04T05:59:00Z"), "open");
        assert_eq!(at("2027-01-04T06:00:00Z"), "2027-01-05T00:00");
        assert_eq!(at("2027-01-05T23:59:59Z"), "open");
    }

    #[test]
    fn hours_follow_summer_time() {
        // Berlin's clocks go from 02:00 to 03:00 on 28 March 2027.
        let at = |day, from, now| opening("Europe/Berlin", &[(day, from, "17:00")], now);
        assert_eq!(at(Monday, "09:00", "2027-03-20T12:00:00Z"), "2027-03-22T08:00");
        assert_eq!(at(Monday, "09:00", "2027-03-27T12:00:00Z"), "2027-03-29T07:00");
        assert_eq!(at(Sunday, "02:30", "2027-03-27T12:00:00Z"), "2027-03-28T01:30");
    }
}
