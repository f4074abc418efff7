//! The filters that templates have beside MiniJinja's own, and how a value reads as text.

use std::{fmt, sync::Arc};

use jiff::{civil::DateTime, fmt::strtime, tz::TimeZone};
use minijinja::{
    Environment, Error, ErrorKind, State, Value, filters,
    value::{Kwargs, Object, ObjectRepr, ValueKind},
};

use super::escape;

/// Larger times are in milliseconds, as JavaScript counts. In seconds they would lie past the year 5000.
const LATEST_SECOND: i64 = 100_000_000_000;

/// Text that a filter has marked, which is then written with less escaping.
#[derive(Debug)]
pub enum Marked {
    /// The flow's author vouches for it.
    Markdown(String),
    /// Not yet encoded, so that a place which encodes every value does not do it twice.
    UrlPart(String),
}

impl Object for Marked {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter) -> fmt::Result {
        match &**self {
            Self::Markdown(text) => out.write_str(text),
            Self::UrlPart(text) => out.write_str(&escape::url_part(text)),
        }
    }
}

pub fn install(environment: &mut Environment) {
    environment.add_filter("markdown", |value: Value| Value::from_object(Marked::Markdown(text_of(&value))));
    environment.add_filter("urlencode", |value: Value| match is_missing(&value) {
        true => value,
        false => Value::from_object(Marked::UrlPart(text_of(&value))),
    });
    environment.add_filter("truncate", truncate);
    environment.add_filter("date", date);
    environment.add_filter("int", |state: &State, value: &Value, default, base, kwargs| {
        filters::int(state, value, default, base, kwargs).map_err(|error| blame_text(value, error))
    });
    environment.add_filter("float", |state: &State, value: &Value, default, kwargs| {
        filters::float(state, value, default, kwargs).map_err(|error| blame_text(value, error))
    });
}

pub fn is_missing(value: &Value) -> bool {
    value.is_undefined() || value.is_none()
}

pub fn text_of(value: &Value) -> String {
    match value.kind() {
        ValueKind::Undefined | ValueKind::None => String::new(),
        ValueKind::Bool | ValueKind::Seq | ValueKind::Map => serde_json::to_string(value).unwrap_or_default(),
        _ => value.to_string(),
    }
}

/// It does not quote the text, which may be private.
pub fn not_a_number() -> Error {
    let cause = "text that is not plainly a number is used as one. For an answer, set its ask node's `expect` to `number`. For \
        text such as 2.500 from a program, add `| float`";
    Error::new(ErrorKind::InvalidOperation, cause)
}

fn blame_text(value: &Value, error: Error) -> Error {
    if value.as_str().is_some() && error.kind() == ErrorKind::InvalidOperation { not_a_number() } else { error }
}

/// It takes all of Jinja's arguments, but always cuts at the length.
fn truncate(
    value: &Value,
    length: Option<usize>,
    _: Option<bool>,
    end: Option<&str>,
    kwargs: Kwargs,
) -> Result<String, Error> {
    let (text, length) = (text_of(value), length.or(kwargs.get("length")?).unwrap_or(255));
    let end = end.or(kwargs.get("end")?).unwrap_or("…");
    if text.chars().count() <= length {
        return Ok(text);
    }
    Ok(text.chars().take(length.saturating_sub(end.chars().count())).collect::<String>().trim_end().to_owned() + end)
}

/// A date or time that names no offset stays as it is written.
fn date(value: &Value, format: Option<&str>, zone: Option<&str>) -> Result<String, Error> {
    if is_missing(value) {
        return Ok(String::new());
    }
    let invalid = |cause: &'static str| move |_| Error::new(ErrorKind::InvalidOperation, cause);
    let zone =
        TimeZone::get(zone.unwrap_or("UTC")).map_err(invalid("`date` takes a time zone such as Europe/Berlin"))?;
    let text = text_of(value);
    let time = match value.as_i64() {
        Some(count) if count.unsigned_abs() > LATEST_SECOND as u64 => jiff::Timestamp::from_millisecond(count),
        Some(count) => jiff::Timestamp::from_second(count),
        None => text.parse(),
    };
    let time = time
        .map(|time| time.to_zoned_datetime(zone.clone()))
        .or_else(|_| text.parse::<DateTime>()?.to_zoned_datetime(zone));
    let time = time.map_err(invalid("`date` takes a date or time such as 2027-01-31T09:00:00Z, or a Unix time"))?;
    strtime::format(format.unwrap_or("%Y-%m-%d"), &time).map_err(invalid("`date` takes a format such as %d.%m.%Y"))
}
