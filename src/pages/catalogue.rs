//! The functions that a site's pages have been seen to declare. It informs admins, and never makes anything callable.
//!
//! Any visitor can forge entries, so it is bounded, and the names seen longest ago give way.

use std::time::Duration;

use super::Functions;
use crate::{
    db::{Json, Tx},
    error::Result,
    protocol::{Manifest, SiteKey, Timestamp, VisitorId, limits},
};

const NAMES_PER_SITE: i64 = 200;
const ORIGINS_PER_SITE: i64 = 10;
const ORIGINS_KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub struct SeenFunction {
    pub name: String,
    /// As last declared. Null if it has only ever been dropped, or its visitor was erased.
    pub manifest: Option<Manifest>,
    /// Whether its handler takes an argument.
    pub takes_argument: bool,
    /// Why its latest declaration was dropped, if it was.
    pub dropped: Option<String>,
    /// To within a few minutes.
    pub seen_at: Timestamp,
}

pub fn record(tx: &Tx, site: &SiteKey, by: &VisitorId, functions: &Functions) -> Result<()> {
    let now = Timestamp::now();
    for function in &functions.list {
        let Manifest { name, sensitive, .. } = &function.manifest;
        tx.execute(
            "INSERT INTO seen_functions (site_key, name, manifest, takes_argument, ever_sensitive, first_seen_at, seen_at,
                                         declared_by)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7)
             ON CONFLICT (site_key, name) DO UPDATE SET manifest = ?3, takes_argument = ?4, dropped = NULL, seen_at = ?6,
                 declared_by = ?7, ever_sensitive = seen_functions.ever_sensitive | ?5",
            &[site, name, &Json(function.full_manifest()), &function.takes_argument, sensitive, &now, by],
        )?;
    }
    for dropped in functions.dropped.iter().chain(&functions.dropped_by_page) {
        tx.execute(
            "INSERT INTO seen_functions (site_key, name, dropped, first_seen_at, seen_at) VALUES (?1, ?2, ?3, ?4, ?4)
             ON CONFLICT (site_key, name) DO UPDATE SET dropped = ?3, seen_at = ?4",
            &[site, &dropped.name, &dropped.reason, &now],
        )?;
    }
    // Sensitive names are counted apart, and the first ones stay: a flood must not make the server forget to mask one.
    for (sensitive, order) in [(false, "seen_at DESC"), (true, "first_seen_at")] {
        tx.execute(
            &format!(
                "DELETE FROM seen_functions WHERE site_key = ?1 AND ever_sensitive = ?2 AND name NOT IN
                     (SELECT name FROM seen_functions WHERE site_key = ?1 AND ever_sensitive = ?2 ORDER BY {order} LIMIT ?3)"
            ),
            &[site, &sensitive, &NAMES_PER_SITE],
        )?;
    }
    Ok(())
}

pub fn list(tx: &Tx, site: &SiteKey) -> Result<Vec<SeenFunction>> {
    let sql =
        "SELECT name, manifest, takes_argument, dropped, seen_at FROM seen_functions WHERE site_key = ?1 ORDER BY name";
    tx.all(sql, &[site], |row| {
        Ok(SeenFunction {
            name: row.get("name")?,
            manifest: row.json("manifest")?,
            takes_argument: row.get("takes_argument")?,
            dropped: row.get("dropped")?,
            seen_at: row.get("seen_at")?,
        })
    })
}

/// For a call that is refused before it finds a manifest, whose arguments may need masking all the same. Once a flood
/// has used up the room for sensitive names, any name may be one.
pub fn ever_sensitive(tx: &Tx, site: &SiteKey, name: &str) -> Result<bool> {
    let sql = "SELECT name FROM seen_functions WHERE site_key = ?1 AND ever_sensitive = 1";
    let names: Vec<String> = tx.all(sql, &[site], |row| row.get("name"))?;
    Ok(names.len() as i64 >= NAMES_PER_SITE || names.iter().any(|sensitive| sensitive == name))
}

/// A manifest can be about its visitor, as when it lists their addresses to choose from.
pub fn forget_declared_by(tx: &Tx, visitor: &VisitorId) -> Result<()> {
    tx.execute("UPDATE seen_functions SET manifest = NULL, declared_by = NULL WHERE declared_by = ?1", &[visitor])
}

/// Notes that the widget was loaded where the site does not allow it.
pub fn record_refused_origin(tx: &Tx, site: &SiteKey, origin: &str) -> Result<()> {
    tx.execute(
        "INSERT INTO refused_origins (site_key, origin, seen_at) VALUES (?1, ?2, ?3)
         ON CONFLICT (site_key, origin) DO UPDATE SET seen_at = ?3",
        &[site, &limits::cut(origin, 200), &Timestamp::now()],
    )?;
    tx.execute(
        "DELETE FROM refused_origins WHERE site_key = ?1 AND origin NOT IN
             (SELECT origin FROM refused_origins WHERE site_key = ?1 ORDER BY seen_at DESC LIMIT ?2)",
        &[site, &ORIGINS_PER_SITE],
    )
}

pub fn refused_origins(tx: &Tx, site: &SiteKey) -> Result<Vec<String>> {
    let sql = "SELECT origin FROM refused_origins WHERE site_key = ?1 AND seen_at > ?2 ORDER BY origin";
    tx.all(sql, &[site, &(Timestamp::now() - ORIGINS_KEPT_FOR)], |row| row.get("origin"))
}
