//! What a report is asked to count.

use serde::Deserialize;
use utoipa::IntoParams;

use super::period::Period;
use crate::{
    conversations::tags::{self, Folded},
    db::Conditions,
    error::Result,
    protocol::{Channel, MemberId, Priority, SiteKey, Timestamp},
};

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// The first day, as in `2027-01-25`, or a time in RFC 3339. By default the period has 7 days.
    #[param(example = "2027-01-25")]
    pub from: Option<String>,
    /// The last day, which is included, or a time, which is not. By default today.
    #[param(example = "2027-01-31")]
    pub to: Option<String>,
    /// The IANA name of the zone whose days and hours are meant. By default `UTC`.
    #[param(example = "Europe/Berlin")]
    pub time_zone: Option<String>,
    /// Only the conversations that this member answered first, the ratings of them, their calls and their model requests.
    pub member: Option<MemberId>,
    pub channel: Option<Channel>,
    /// Only the conversations that now have the tag with this name.
    #[param(value_type = Option<String>)]
    pub tag: Option<Folded>,
    /// Only those that now have this priority.
    pub priority: Option<Priority>,
}

impl Selection {
    pub(super) fn resolve(self, site: SiteKey, now: Timestamp) -> Result<Selected> {
        let period = Period::parse(self.from.as_deref(), self.to.as_deref(), self.time_zone.as_deref(), now)?;
        let Self { member, channel, tag, priority, .. } = self;
        Ok(Selected { site, period, member, channel, tag, priority, now })
    }
}

#[derive(Clone)]
pub(super) struct Selected {
    pub site: SiteKey,
    pub period: Period,
    pub member: Option<MemberId>,
    pub channel: Option<Channel>,
    pub tag: Option<Folded>,
    pub priority: Option<Priority>,
    pub now: Timestamp,
}

impl Selected {
    /// All but the period, for a table `t` that has a site, a member and a conversation.
    pub fn conditions(&self) -> Conditions<'_> {
        let mut conditions = Conditions::default();
        conditions.require("t.site_key = ?", &[&self.site]);
        conditions.require_if_some("t.member_id = ?", &self.member);
        let in_channel = "EXISTS (SELECT 1 FROM conversations WHERE id = t.conversation_id AND channel = ?)";
        conditions.require_if_some(in_channel, &self.channel);
        conditions.require_if_some(&tags::is_on("t.conversation_id"), &self.tag);
        let has_priority = "EXISTS (SELECT 1 FROM conversations WHERE id = t.conversation_id AND priority = ?)";
        conditions.require_if_some(has_priority, &self.priority);
        conditions
    }
}
