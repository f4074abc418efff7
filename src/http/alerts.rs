//! A member's own alerts: what they want to hear of, and on which devices.

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::extract::{Json, Path};
use crate::{
    accounts::{
        Actor,
        alert_choices::{self, AlertChoiceChanges},
        credentials::Myself,
        push_devices::{self, Subscription},
    },
    alerts,
    app::App,
    db::{Lock, Tx},
    error::{Error, Kind, Result},
    protocol::{AlertChoices, AlertDevice, DeviceId},
    shares::{Party, PartyKind},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_alerts, choose_alerts))
        .routes(routes!(add_device))
        .routes(routes!(remove_device))
        .routes(routes!(test_device))
}

#[derive(Serialize, ToSchema)]
struct AlertSettings {
    choices: AlertChoices,
    /// The server's public key in base64url, which a browser subscribes with as `applicationServerKey`.
    push_key: String,
    devices: Vec<AlertDevice>,
}

/// Read my choices of alerts, and my devices
#[utoipa::path(get, path = "/alerts", tag = "Alerts", responses((status = OK, body = AlertSettings)))]
async fn get_alerts(State(app): State<App>, actor: Actor, me: Myself) -> Result<Json<AlertSettings>> {
    let push_key = alerts::public_key(&app.db).await?;
    let read = move |tx: &Tx| {
        let devices = push_devices::list(tx, &actor.member.id, me.session_id())?;
        Ok(Json(AlertSettings { choices: alert_choices::get(tx, &actor.member.id)?, push_key, devices }))
    };
    app.db.read(read).await
}

/// Choose my alerts
///
/// What is left out stays as it is.
#[utoipa::path(patch, path = "/alerts", tag = "Alerts", responses((status = OK, body = AlertSettings)))]
async fn choose_alerts(
    State(app): State<App>,
    actor: Actor,
    me: Myself,
    Json(changes): Json<AlertChoiceChanges>,
) -> Result<Json<AlertSettings>> {
    let member = actor.member.id.clone();
    app.db.write(Lock::Team, move |tx| alert_choices::change(tx, &member, changes)).await?;
    get_alerts(State(app), actor, me).await
}

/// A browser's `PushSubscription`, as JSON.
#[derive(Deserialize, ToSchema)]
struct NewDevice {
    endpoint: String,
    keys: DeviceKeys,
    /// What my list of devices calls it.
    name: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct DeviceKeys {
    p256dh: String,
    auth: String,
}

/// Send my alerts to this browser
///
/// A device belongs to a session and ends with it, so this takes no token. It replaces the session's earlier device.
#[utoipa::path(post, path = "/alerts/devices", tag = "Alerts", responses((status = OK, body = AlertDevice)))]
async fn add_device(
    State(app): State<App>,
    _: Actor,
    me: Myself,
    Json(NewDevice { endpoint, keys, name }): Json<NewDevice>,
) -> Result<Json<AlertDevice>> {
    let message = "A device is added in the console, not with a token.";
    let session = me.session_id().cloned().ok_or_else(|| Error::new(Kind::Forbidden, "console_only", message))?;
    let subscription = Subscription { endpoint, p256dh: keys.p256dh, auth: keys.auth };
    alerts::check_subscription(&app.config.flows.outbound(), &subscription)?;
    let save = move |tx: &Tx| {
        // The session may have ended since the request came.
        let member = me.again(tx)?.actor.member;
        push_devices::save(tx, &member.id, &session, name.as_deref().unwrap_or("A browser"), &subscription)
    };
    app.db.write(Lock::Team, save).await.map(Json)
}

/// Stop my alerts on a device
#[utoipa::path(delete, path = "/alerts/devices/{id}", tag = "Alerts",
    params(("id" = DeviceId, Path)), responses((status = NO_CONTENT)))]
async fn remove_device(State(app): State<App>, actor: Actor, Path(id): Path<DeviceId>) -> Result<StatusCode> {
    app.db
        .write(Lock::Team, move |tx| push_devices::remove(tx, &push_devices::get_own(tx, &actor.member.id, &id)?))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct DeviceTest {
    /// Whether the device's push service accepted it.
    delivered: bool,
    #[schema(required)]
    error: Option<String>,
}

/// Send a test push to a device of mine
///
/// It is tried once, and the answer waits for the push service.
#[utoipa::path(post, path = "/alerts/devices/{id}/test", tag = "Alerts",
    params(("id" = DeviceId, Path)), responses((status = OK, body = DeviceTest)))]
async fn test_device(State(app): State<App>, actor: Actor, Path(id): Path<DeviceId>) -> Result<Json<DeviceTest>> {
    let device = app.db.look_up(move |tx| push_devices::get_own(tx, &actor.member.id, &id)).await?;
    app.shares.test_pushes.check(&Party::new(PartyKind::Subject, &device.member))?;
    let error = app.pusher.test(device).await?;
    Ok(Json(DeviceTest { delivered: error.is_none(), error }))
}
