//! How a query reads a member, from `members` joined as `m`.

use crate::{
    db::Row,
    error::Result,
    protocol::{Member, MemberId, MemberSummary},
};

/// The columns that [`read_summary`] needs.
pub const SUMMARY_COLUMNS: &str = "m.id AS member_id, m.name AS member_name, m.email AS member_email";

pub fn read_summary(row: &Row) -> Result<MemberSummary> {
    Ok(MemberSummary { id: row.get("member_id")?, name: row.get("member_name")?, email: row.get("member_email")? })
}

pub fn read_optional_summary(row: &Row) -> Result<Option<MemberSummary>> {
    row.get::<Option<MemberId>>("member_id")?.map(|_| read_summary(row)).transpose()
}

/// The columns that [`read`] needs.
pub(super) const COLUMNS: &str =
    "m.id, m.name, m.email, m.role, m.sites, m.password_hash, m.sso_subject, m.has_totp, m.away, m.mail_unanswered";

pub(super) fn read(row: &Row) -> Result<Member> {
    Ok(Member {
        id: row.get("id")?,
        name: row.get("name")?,
        email: row.get("email")?,
        role: row.get("role")?,
        sites: row.json("sites")?,
        has_password: row.get::<Option<String>>("password_hash")?.is_some(),
        has_sso: row.get::<Option<String>>("sso_subject")?.is_some(),
        has_totp: row.get("has_totp")?,
        away: row.get("away")?,
        mail_unanswered: row.get("mail_unanswered")?,
    })
}
