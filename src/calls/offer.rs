//! The functions that a caller can choose from.

use std::sync::Arc;

use super::{caller::Caller, policy, service::Calls};
use crate::{
    conversations::Standing,
    db::Tx,
    error::Result,
    pages::{Function, catalogue},
    protocol::{CallerKind, Manifest, Member, SiteKey},
};

impl Calls {
    /// The active page's functions, with the site's policy applied. None without a page; waits while the visitor is
    /// between two.
    pub async fn functions(&self, conversation: &Standing) -> Result<Option<Vec<Manifest>>> {
        self.functions_for(conversation, None).await
    }

    /// The same, where a function that is kept for other members has neither `member` nor `api` among its callers.
    pub async fn functions_for(
        &self,
        conversation: &Standing,
        member: Option<&Member>,
    ) -> Result<Option<Vec<Manifest>>> {
        let Some((_, functions)) = self.pages.find(&conversation.reach, None).await else { return Ok(None) };
        let (site, member) = (conversation.site.clone(), member.map(|member| member.id.clone()));
        let offer = move |tx: &Tx| {
            let mut offered = Vec::new();
            for declared in &functions.list {
                let rules = policy::Rules::read(tx, &site, &declared.manifest.name)?;
                let Ok(mut manifest) = rules.apply(declared).map(|function| function.full_manifest()) else {
                    continue;
                };
                if member.as_ref().is_some_and(|member| !rules.allows_member(member)) {
                    manifest.callers.retain(|caller| matches!(caller, CallerKind::Ai | CallerKind::Flow));
                }
                offered.push(manifest);
            }
            Ok(Some(offered))
        };
        self.db.read(offer).await
    }

    /// Those that the caller could run now, or a member once they have joined.
    pub async fn runnable_by(&self, conversation: &Standing, caller: Caller) -> Result<Vec<Arc<Function>>> {
        let mut conversation = conversation.clone();
        conversation.joined.extend(caller.member().map(|member| member.id.clone()));
        if caller.authorize(&conversation, false).is_err() {
            return Ok(Vec::new());
        }
        let Some((_, functions)) = self.pages.find(&conversation.reach, None).await else { return Ok(Vec::new()) };
        let admit = move |tx: &Tx| {
            let mut admitted = Vec::new();
            for declared in &functions.list {
                let rules = policy::Rules::read(tx, &conversation.site, &declared.manifest.name)?;
                admitted.extend(rules.admit(declared, &caller).ok());
            }
            Ok(admitted)
        };
        self.db.read(admit).await
    }
}

/// The `wanted` ones of a page's functions, which are `live`, and of those that the site's other pages were seen to declare.
pub fn known_functions(
    tx: &Tx,
    site: &SiteKey,
    live: &[Manifest],
    wanted: impl Fn(&Manifest) -> bool,
) -> Result<Vec<Manifest>> {
    let mut known: Vec<_> = live.iter().filter(|manifest| wanted(manifest)).cloned().collect();
    let seen = catalogue::list(tx, site)?.into_iter().filter_map(|seen| seen.manifest);
    for manifest in seen.filter(|seen| wanted(seen) && live.iter().all(|live| live.name != seen.name)) {
        let rules = policy::Rules::read(tx, site, &manifest.name)?;
        let function = Function::new(manifest).and_then(|declared| rules.apply(&declared.into()));
        known.extend(function.ok().map(|function| function.full_manifest()));
    }
    Ok(known)
}
