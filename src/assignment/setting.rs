use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    accounts::sites,
    error::{Error, Result},
    protocol::MemberId,
};

const HIGHEST_LOAD: u32 = 100;
const MOST_MEMBERS: usize = 1_000;
const ID_BYTES: usize = 64;

/// Whether a site assigns its waiting conversations in turn.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteAssignment {
    pub in_turn: bool,
    /// A member who has this many of the site's open conversations is passed over.
    #[schema(minimum = 0, maximum = 100)]
    pub load: u32,
    /// By a member's id, a load of their own instead. With 0 they get none.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, u32>)]
    pub member_loads: BTreeMap<MemberId, u32>,
}

impl SiteAssignment {
    pub(super) fn load_of(&self, member: &MemberId) -> u32 {
        self.member_loads.get(member).copied().unwrap_or(self.load)
    }
}

impl Default for SiteAssignment {
    fn default() -> Self {
        Self { in_turn: false, load: 5, member_loads: BTreeMap::new() }
    }
}

impl sites::Setting for SiteAssignment {
    const NAME: &'static str = "assignment";

    fn check(&self) -> Result<()> {
        if self.member_loads.values().chain([&self.load]).any(|load| *load > HIGHEST_LOAD) {
            return Err(Error::invalid(format!("A load is 0 to {HIGHEST_LOAD} conversations.")));
        }
        let is_id = |member: &MemberId| member.0.starts_with("mem_") && member.0.len() <= ID_BYTES;
        if self.member_loads.len() > MOST_MEMBERS || !self.member_loads.keys().all(is_id) {
            return Err(Error::invalid(format!("member_loads takes the ids of up to {MOST_MEMBERS} members.")));
        }
        Ok(())
    }
}
