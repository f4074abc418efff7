//! Tells a console that was closed or offline which of the things that it keeps something about are gone.

use crate::{
    accounts::{members, sites, visitors},
    conversations::standing_for,
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Member, limits},
};

/// What the viewer may not see counts as gone, as it does on every route. Without a viewer, only members are looked up.
pub fn among(tx: &Tx, viewer: Option<&Member>, ids: Vec<String>) -> Result<Vec<String>> {
    if ids.len() > limits::LIST_ITEMS {
        return Err(Error::invalid(format!("Ask about at most {} ids at once.", limits::LIST_ITEMS)));
    }
    let mut gone = Vec::new();
    for id in ids {
        if is_gone(tx, viewer, &id)? {
            gone.push(id);
        }
    }
    Ok(gone)
}

fn is_gone(tx: &Tx, viewer: Option<&Member>, id: &str) -> Result<bool> {
    match (id.split_once('_').unwrap_or_default().0, viewer) {
        ("mem", _) => members::is_removed(tx, &id.into()),
        ("site", Some(viewer)) => is_missing(sites::get_for(tx, viewer, &id.into())),
        ("con", Some(viewer)) => is_missing(standing_for(tx, viewer, &id.into())),
        ("vis", Some(viewer)) => Ok(!visitors::site(tx, &id.into())?.is_some_and(|site| viewer.has_site(&site))),
        _ => Ok(false),
    }
}

fn is_missing<T>(found: Result<T>) -> Result<bool> {
    match found {
        Err(error) if error.kind == Kind::NotFound => Ok(true),
        found => found.map(|_| false),
    }
}
