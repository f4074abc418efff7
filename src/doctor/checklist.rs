//! How far a new site has come. Each step is read from what has happened, so nobody ticks one by hand.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    accounts::sites::{self, Setting},
    conversations::listing,
    db::Tx,
    error::Result,
    pages::{catalogue, installation},
    protocol::Site,
};

#[derive(Serialize, ToSchema)]
pub struct Checklist {
    /// Whether the widget has been loaded on one of the site's origins.
    snippet_seen: bool,
    /// Where it was loaded in the last week although the site does not allow it. Anyone can forge these.
    refused_origins: Vec<String>,
    /// Whether a visitor has written. Tests of a draft and the demo's sample history do not count.
    first_chat: bool,
    /// Whether a page has been seen to offer a function, its own or a ready-made one.
    function: bool,
    /// Whether the site has a model, its own or the server's.
    model: bool,
    /// Whether an admin has put the checklist away.
    dismissed: bool,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChecklistSetting {
    /// Whether the console no longer shows the checklist.
    dismissed: bool,
}

impl Setting for ChecklistSetting {
    const NAME: &'static str = "checklist";

    fn check(&self) -> Result<()> {
        Ok(())
    }
}

pub fn checklist(tx: &Tx, site: &Site, has_model: bool) -> Result<Checklist> {
    Ok(Checklist {
        snippet_seen: installation::is_seen(tx, &site.key)?,
        refused_origins: installation::refused_origins(tx, site)?,
        first_chat: listing::any_visitor_wrote(tx, &site.key)?,
        function: catalogue::list(tx, &site.key)?.iter().any(|seen| seen.manifest.is_some()),
        model: has_model,
        dismissed: sites::setting::<ChecklistSetting>(tx, &site.key)?.dismissed,
    })
}
