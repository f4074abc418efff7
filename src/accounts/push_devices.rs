//! The browsers that take a member's pushes. Each belongs to a session, and ends with it.

use crate::{
    broker::Audience,
    db::{Row, Tx},
    error::{Error, Kind, Result, required_text},
    protocol::{AlertDevice, DeviceId, MemberId, SessionId, Subject, Timestamp, limits},
};

const MOST_DEVICES: usize = 20;
const NAME_CHARS: usize = 100;
/// With the present time as `?1`. A session that has expired keeps its row for a while.
const LIVE: &str = "devices d JOIN sessions s ON s.id = d.session_id WHERE s.expires_at > ?1";

/// Where a push goes, and the keys that it is encrypted for, in base64url. No route shows any of it.
#[derive(Clone)]
pub struct Subscription {
    pub endpoint: String,
    pub p256dh: String,
    pub auth: String,
}

#[derive(Clone)]
pub struct Device {
    pub id: DeviceId,
    pub member: MemberId,
    pub subscription: Subscription,
}

/// Under the team's lock. A session has one device, and an endpoint belongs to the session that gave it last: whoever
/// used that browser before must not be alerted there.
pub fn save(tx: &Tx, member: &MemberId, session: &SessionId, name: &str, new: &Subscription) -> Result<AlertDevice> {
    let name = required_text("device's name", name, NAME_CHARS)?;
    tx.execute("DELETE FROM devices WHERE endpoint = ?1 AND session_id <> ?2", &[&new.endpoint, session])?;
    if list(tx, member, Some(session))?.iter().filter(|device| !device.current).count() >= MOST_DEVICES {
        let message = format!("You can have notifications on {MOST_DEVICES} devices. Remove one first.");
        return Err(Error::new(Kind::Conflict, "too_many_devices", message));
    }
    // What is known of the old endpoint, and an answer still to come from it, says nothing of a new one.
    tx.execute("DELETE FROM devices WHERE endpoint <> ?1 AND session_id = ?2", &[&new.endpoint, session])?;
    announce(tx, member);
    tx.one(
        "INSERT INTO devices (id, session_id, name, endpoint, p256dh, auth, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (session_id) DO UPDATE SET name = ?3, p256dh = ?5, auth = ?6
         RETURNING id, name, created_at, sent_at, error",
        &[&DeviceId::generate(), session, &name, &new.endpoint, &new.p256dh, &new.auth, &Timestamp::now()],
        |row| read(row, true),
    )
}

pub fn list(tx: &Tx, member: &MemberId, asking: Option<&SessionId>) -> Result<Vec<AlertDevice>> {
    let sql = format!(
        "SELECT d.id, d.name, d.created_at, d.sent_at, d.error, d.session_id FROM {LIVE} AND s.member_id = ?2
         ORDER BY d.id"
    );
    tx.all(&sql, &[&Timestamp::now(), member], |row| read(row, asking == Some(&row.get("session_id")?)))
}

/// Everyone's, each with its member.
pub fn all(tx: &Tx) -> Result<Vec<(MemberId, DeviceId)>> {
    let sql = format!("SELECT s.member_id, d.id FROM {LIVE}");
    tx.all(&sql, &[&Timestamp::now()], |row| Ok((row.get("member_id")?, row.get("id")?)))
}

/// A query for the members who have a device whose latest push did not fail, with the present time as `?1`.
pub(super) fn members_within_reach() -> String {
    format!("SELECT s.member_id FROM {LIVE} AND d.error IS NULL")
}

pub fn find(tx: &Tx, id: &DeviceId) -> Result<Option<Device>> {
    let sql = format!("SELECT s.member_id, d.endpoint, d.p256dh, d.auth FROM {LIVE} AND d.id = ?2");
    tx.optional(&sql, &[&Timestamp::now(), id], |row| {
        let subscription =
            Subscription { endpoint: row.get("endpoint")?, p256dh: row.get("p256dh")?, auth: row.get("auth")? };
        Ok(Device { id: id.clone(), member: row.get("member_id")?, subscription })
    })
}

pub fn get_own(tx: &Tx, member: &MemberId, id: &DeviceId) -> Result<Device> {
    find(tx, id)?.filter(|device| device.member == *member).ok_or_else(|| Error::not_found("device"))
}

pub fn remove(tx: &Tx, device: &Device) -> Result<()> {
    announce(tx, &device.member);
    tx.execute("DELETE FROM devices WHERE id = ?1", &[&device.id])
}

pub fn note_sent(tx: &Tx, device: &Device) -> Result<()> {
    announce(tx, &device.member);
    tx.execute("UPDATE devices SET sent_at = ?2, error = NULL WHERE id = ?1", &[&device.id, &Timestamp::now()])
}

pub fn note_failure(tx: &Tx, device: &Device, error: &str) -> Result<()> {
    announce(tx, &device.member);
    let error = limits::cut(error, limits::ERROR_MESSAGE_CHARS);
    tx.execute("UPDATE devices SET error = ?2 WHERE id = ?1", &[&device.id, &error])
}

fn announce(tx: &Tx, member: &MemberId) {
    tx.announce(Audience::Member(member.clone()), Subject::Alerts, None);
}

fn read(row: &Row, current: bool) -> Result<AlertDevice> {
    Ok(AlertDevice {
        id: row.get("id")?,
        name: row.get("name")?,
        current,
        created_at: row.get("created_at")?,
        sent_at: row.get("sent_at")?,
        error: row.get("error")?,
    })
}
