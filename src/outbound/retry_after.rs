//! How long another server asks us to wait.

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::header::{HeaderMap, RETRY_AFTER};

/// The header has a number of seconds, or a date. None if it is missing, unreadable or in the past.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => DateTimeParser::new().parse_timestamp(value).ok()?.duration_since(Timestamp::now()).try_into().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_in_both_forms() {
        let read = |value: &str| retry_after(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]));
        assert_eq!((read("7"), read("0.5")), (Some(Duration::from_secs(7)), Some(Duration::from_millis(500))));
        assert!(read("Fri, 31 Dec 2100 23:59:59 GMT").unwrap() > Duration::from_hours(24));
        for unusable in ["Fri, 31 Dec 1999 23:59:59 GMT", "soon", "-1", "NaN"] {
            assert_eq!(read(unusable), None, "{unusable}");
        }
    }
}
