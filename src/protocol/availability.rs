use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Timestamp;

/// When a site's team works.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Hours {
    /// An IANA name, such as `Europe/Berlin`.
    pub time_zone: String,
    pub periods: Vec<Period>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Period {
    pub day: Weekday,
    /// As `09:00`.
    pub from: String,
    /// A time that is not after `from` is on the next day, so `00:00` to `00:00` is the whole day.
    pub to: String,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

/// Whether a person can answer on a site.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Availability {
    /// It is within the site's hours, and one of its members has the console open and is not away.
    pub available: bool,
    /// When the site's hours next begin. Null within them, and for a site that has none.
    #[schema(required)]
    pub back_at: Option<Timestamp>,
}

/// What a visitor may expect.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Outlook {
    pub team: Availability,
    /// Whether their next answer must come from a person, and not from a flow.
    pub needs_person: bool,
    /// Whether to offer replies by e-mail. Never on a server that cannot send any.
    pub offer_email: bool,
    /// The address that they gave for this conversation.
    pub email: Option<String>,
}
