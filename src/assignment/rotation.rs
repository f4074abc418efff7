//! Whose turn it is: that of the member whose last turn on this site is longest ago.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::setting::SiteAssignment;
use crate::{
    accounts::{availability, members, sites},
    conversations::queue,
    db::Tx,
    error::Result,
    protocol::{Member, MemberId, MemberSummary, SiteKey},
};

/// What decides whether a member is given a site's conversations.
#[derive(Serialize, ToSchema)]
pub struct MemberLoad {
    pub member: MemberSummary,
    /// Whatever the site's hours say.
    available: bool,
    /// How many of the site's open conversations are assigned to them.
    assigned: i64,
    /// At how many they are passed over.
    load: u32,
}

/// Of every member who has the site.
pub fn loads(tx: &Tx, site: &SiteKey) -> Result<Vec<MemberLoad>> {
    let setting: SiteAssignment = sites::setting(tx, &sites::get(tx, site)?.key)?;
    let available = availability::members_of(tx, site)?;
    let describe = |member: &Member| {
        Ok(MemberLoad {
            member: member.summary(),
            available: available.iter().any(|one| one.id == member.id),
            assigned: queue::count_assigned(tx, site, &member.id)?,
            load: setting.load_of(&member.id),
        })
    };
    members::list(tx)?.iter().filter(|member| member.has_site(site)).map(describe).collect()
}

pub(super) fn in_order(tx: &Tx, site: &SiteKey, mut members: Vec<Member>) -> Result<Vec<Member>> {
    let sql = "SELECT member_id, position FROM rotation WHERE site_key = ?1";
    let positions: HashMap<MemberId, i64> =
        tx.all(sql, &[site], |row| Ok((row.get("member_id")?, row.get("position")?)))?.into_iter().collect();
    members.sort_by_key(|member| (positions.get(&member.id).copied(), member.id.clone()));
    Ok(members)
}

pub(super) fn send_to_back(tx: &Tx, site: &SiteKey, member: &MemberId) -> Result<()> {
    tx.execute(
        "INSERT INTO rotation (site_key, member_id, position)
         VALUES (?1, ?2, (SELECT COALESCE(MAX(position), 0) + 1 FROM rotation WHERE site_key = ?1))
         ON CONFLICT (site_key, member_id) DO UPDATE SET position = excluded.position",
        &[site, member],
    )
}
