//! The pushes that are still to be sent.

use crate::{
    broker::{Notice, Topic},
    conversations::attention::Need,
    db::{Json, Tx},
    error::Result,
    protocol::{AlertKind, DeviceId, SiteKey, Timestamp},
};

/// What is paced and summed up together. No lane waits for another.
#[derive(Debug, Clone, PartialEq)]
pub struct Lane {
    pub device: DeviceId,
    pub site: SiteKey,
    pub kind: AlertKind,
}

pub struct NewPush {
    pub lane: Lane,
    pub tag: String,
    pub need: Need,
    pub due_at: Timestamp,
}

pub(super) struct Push {
    pub need: Need,
    pub attempts: i64,
    tag: String,
    /// The need's text in its row.
    stored: String,
}

pub fn add(tx: &Tx, pushes: &[NewPush]) -> Result<()> {
    if !pushes.is_empty() {
        tx.publish(Topic::Pushes, Notice::Changed);
    }
    pushes.iter().try_for_each(|NewPush { lane, tag, need, due_at }| {
        tx.execute(
            "INSERT INTO pushes (device_id, tag, site_key, kind, need, attempts, due_at) VALUES (?1, ?2, ?3, ?4, ?5, 0, ?6)
             ON CONFLICT (device_id, tag) DO UPDATE SET kind = ?4, need = ?5, attempts = 0, due_at = ?6",
            &[&lane.device, tag, &lane.site, &lane.kind, &Json(need), due_at],
        )
    })
}

/// Each lane that holds something, with its earliest time.
pub(super) fn lanes(tx: &Tx) -> Result<Vec<(Lane, Timestamp)>> {
    let sql = "SELECT device_id, site_key, kind, MIN(due_at) AS due_at FROM pushes GROUP BY device_id, site_key, kind";
    tx.all(sql, &[], |row| {
        let lane = Lane { device: row.get("device_id")?, site: row.get("site_key")?, kind: row.get("kind")? };
        Ok((lane, row.get("due_at")?))
    })
}

/// The oldest first.
pub(super) fn due(tx: &Tx, lane: &Lane) -> Result<Vec<Push>> {
    let sql =
        "SELECT tag, need, attempts FROM pushes WHERE device_id = ?1 AND site_key = ?2 AND kind = ?3 AND due_at <= ?4";
    let mut pushes = tx.all(sql, &[&lane.device, &lane.site, &lane.kind, &Timestamp::now()], |row| {
        let (tag, stored) = (row.get("tag")?, row.get("need")?);
        Ok(Push { need: row.json("need")?, attempts: row.get("attempts")?, tag, stored })
    })?;
    pushes.sort_by(|a, b| (a.need.created_at, &a.tag).cmp(&(b.need.created_at, &b.tag)));
    Ok(pushes)
}

/// Not a later push that has taken its place meanwhile.
const IS_IT: &str = "device_id = ?1 AND tag = ?2 AND need = ?3";

pub(super) fn remove(tx: &Tx, device: &DeviceId, push: &Push) -> Result<()> {
    tx.execute(&format!("DELETE FROM pushes WHERE {IS_IT}"), &[device, &push.tag, &push.stored])
}

pub(super) fn postpone(tx: &Tx, device: &DeviceId, push: &Push, due_at: Timestamp) -> Result<()> {
    let sql = format!("UPDATE pushes SET attempts = attempts + 1, due_at = ?4 WHERE {IS_IT}");
    tx.execute(&sql, &[device, &push.tag, &push.stored, &due_at])
}
