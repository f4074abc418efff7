//! Tests of a site's draft. Each is a conversation of its own, with a visitor of its own, that stays out of the inbox.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::versions;
use crate::{
    accounts::{secret, visitors},
    conversations::{current::Speaker, visitor},
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{ConversationId, SiteKey, Timestamp, VisitorId},
};

const LINK_LIFETIME: Duration = Duration::from_mins(30);

#[derive(Serialize, ToSchema)]
pub struct FlowTest {
    pub conversation: ConversationId,
    /// Add it to the URL of any of the site's pages. That tab alone then talks to the draft.
    pub fragment: String,
    /// When the fragment stops working.
    pub expires_at: Timestamp,
}

/// Fails if the draft is invalid.
pub fn begin(tx: &Tx, site: &SiteKey) -> Result<FlowTest> {
    versions::keep_draft_for_tests(tx, site)?;
    let (link, now) = (secret::generate("phx"), Timestamp::now());
    let (visitor, expires_at) = (visitors::create_browser(tx, site)?.0, now + LINK_LIFETIME);
    tx.execute("DELETE FROM test_links WHERE expires_at <= ?1", &[&now])?;
    tx.execute(
        "INSERT INTO test_links (secret_hash, site_key, visitor_id, expires_at) VALUES (?1, ?2, ?3, ?4)",
        &[&secret::hash(&link), site, &visitor, &expires_at],
    )?;
    let conversation = visitor::start_test(tx, site.clone(), visitor)?;
    Ok(FlowTest { conversation, fragment: format!("#pagehand-test={link}"), expires_at })
}

/// For whom a page speaks that was opened with this link.
pub fn speaker(tx: &Tx, site: &SiteKey, link: &str) -> Result<Speaker> {
    let visitor = tx.optional(
        "SELECT visitor_id FROM test_links WHERE secret_hash = ?1 AND site_key = ?2 AND expires_at > ?3",
        &[&secret::hash(link), site, &Timestamp::now()],
        |row| row.get::<VisitorId>("visitor_id"),
    )?;
    let expired = || Error::new(Kind::Forbidden, "test_link_expired", "This test link has expired. Make a new one.");
    visitor.map(|visitor| Speaker { site: site.clone(), browser: visitor.clone(), visitor }).ok_or_else(expired)
}
