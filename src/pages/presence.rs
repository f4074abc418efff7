//! What is known of a page at one moment, and which of a visitor's pages a call goes to.

use std::{
    cmp::Reverse,
    collections::HashSet,
    sync::Arc,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{Functions, functions::Hash};
use crate::protocol::{Page, PageId, PageKey, ServerId};

/// How long a visitor whose page has left is waited for.
pub const GRACE: Duration = Duration::from_secs(3);
/// How long a page that has begun to load another is given to do so. The load may have been cancelled.
pub const NAVIGATION_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Serialize, Deserialize)]
pub struct Presence {
    pub key: PageKey,
    /// Without query or fragment.
    pub url: Arc<str>,
    pub(super) title: Arc<str>,
    pub(super) connected_at: SystemTime,
    pub(super) focused_at: Option<SystemTime>,
    pub(super) leaving_since: Option<SystemTime>,
    pub(super) left_at: Option<SystemTime>,
    /// It said goodbye, and will not be back.
    pub(super) closed: bool,
    /// Of its declarations.
    pub version: u32,
    pub(super) functions_hash: Hash,
    #[serde(skip)]
    pub(super) holder: Holder,
}

/// Where a page's functions are.
#[derive(Clone)]
pub(super) enum Holder {
    Here(Arc<Functions>),
    Server(ServerId),
}

impl Default for Holder {
    fn default() -> Self {
        Self::Here(Arc::default())
    }
}

impl Presence {
    pub fn connected(&self) -> bool {
        self.left_at.is_none()
    }

    pub fn describe(&self, active: bool) -> Page {
        Page { id: self.key.id.clone(), url: self.url.to_string(), title: self.title.to_string(), active }
    }
}

/// Keeps each page's newest socket, and puts the page last focused first.
pub(super) fn rank(pages: &mut Vec<Presence>) {
    pages.sort_by_key(|page| Reverse(page.connected_at));
    if pages.len() > 1 {
        let mut seen = HashSet::new();
        pages.retain(|page| seen.insert(page.key.clone()));
    }
    pages.sort_by_key(|page| Reverse(page.focused_at));
}

/// The best of the ranked pages for now, and until when a better one may come.
pub(super) fn choose(mut pages: Vec<Presence>, named: Option<&PageId>) -> (Option<Presence>, Option<SystemTime>) {
    pages.retain(|page| named.is_none_or(|id| page.key.id == *id && !page.closed));
    let Some(best) = pages.iter().find(|page| page.connected()) else {
        return (None, pages.iter().filter_map(|page| page.left_at).max().map(|left| left + GRACE));
    };
    // While the tab last focused loads its next page, a tab in the background is not what the visitor is using.
    let last_focused = &pages[0];
    let Some(since) = last_focused.leaving_since.filter(|_| named.is_none()) else { return (Some(best.clone()), None) };
    match pages.iter().find(|page| page.connected() && page.connected_at > since) {
        Some(successor) => (Some(successor.clone()), None),
        None => (Some(best.clone()), Some(last_focused.left_at.map_or(since + NAVIGATION_WAIT, |left| left + GRACE))),
    }
}
