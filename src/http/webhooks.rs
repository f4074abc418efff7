use axum::{extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    auth::Admin,
    extract::{IdempotencyKey, Json, Paging, Path, Query},
    once::Once,
};
use crate::{
    accounts::sites,
    app::App,
    db::{Lock, Tx},
    deliveries::{
        outbox,
        webhooks::endpoints::{self, NewWebhook, WebhookChanges, WebhookWithSecret},
    },
    error::Result,
    privacy,
    protocol::{Delivery, DeliveryId, DeliveryStatus, List, SiteKey, Webhook, WebhookId},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_webhooks, create_webhook))
        .routes(routes!(update_webhook, delete_webhook))
        .routes(routes!(rotate_webhook_secret))
        .routes(routes!(test_webhook))
        .routes(routes!(list_deliveries))
        .routes(routes!(resend_delivery))
}

/// List a site's webhooks
///
/// Admins only.
#[utoipa::path(get, path = "/sites/{key}/webhooks", tag = "Webhooks",
    params(("key" = SiteKey, Path), Paging), responses((status = OK, body = List<Webhook>)))]
async fn list_webhooks(
    State(app): State<App>,
    _: Admin,
    Path(key): Path<SiteKey>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Webhook>>> {
    let webhooks = app.db.read(move |tx| endpoints::list(tx, &sites::get(tx, &key)?.key)).await?;
    paging.cut(webhooks, |webhook| webhook.id.to_string()).map(Json)
}

/// Add a webhook
///
/// Admins only.
#[utoipa::path(post, path = "/sites/{key}/webhooks", tag = "Webhooks",
    params(("key" = SiteKey, Path), IdempotencyKey), responses((status = OK, body = WebhookWithSecret)))]
async fn create_webhook(
    Admin(admin): Admin,
    Path(key): Path<SiteKey>,
    once: Once,
    Json(new): Json<NewWebhook>,
) -> Result<Json<Value>> {
    let request = json!([new.url, new.events]);
    once.write(Lock::Team, admin, request, move |tx, admin, _| endpoints::create(tx, admin, &key, new)).await
}

/// Change a webhook
///
/// Admins only.
#[utoipa::path(patch, path = "/webhooks/{id}", tag = "Webhooks",
    params(("id" = WebhookId, Path)), responses((status = OK, body = Webhook)))]
async fn update_webhook(
    State(app): State<App>,
    Admin(admin): Admin,
    Path(id): Path<WebhookId>,
    Json(changes): Json<WebhookChanges>,
) -> Result<Json<Webhook>> {
    app.db.write(Lock::Team, move |tx| endpoints::update(tx, Some(&admin), &id, changes)).await.map(Json)
}

/// Delete a webhook
///
/// Admins only. Its deliveries go with it.
#[utoipa::path(delete, path = "/webhooks/{id}", tag = "Webhooks",
    params(("id" = WebhookId, Path)), responses((status = NO_CONTENT)))]
async fn delete_webhook(State(app): State<App>, Admin(admin): Admin, Path(id): Path<WebhookId>) -> Result<StatusCode> {
    privacy::delete_webhook(&app.db, move |tx| endpoints::delete(tx, &admin, &id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Replace a webhook's secret
///
/// Admins only. For 24 hours, requests are signed with both the old secret and the new.
#[utoipa::path(post, path = "/webhooks/{id}/secret", tag = "Webhooks",
    params(("id" = WebhookId, Path), IdempotencyKey), responses((status = OK, body = WebhookWithSecret)))]
async fn rotate_webhook_secret(Admin(admin): Admin, Path(id): Path<WebhookId>, once: Once) -> Result<Json<Value>> {
    once.write(Lock::Team, admin, (), move |tx, admin, ()| endpoints::rotate_secret(tx, admin, &id)).await
}

/// Send a test event
///
/// Admins only. Its type is `webhook.test`.
#[utoipa::path(post, path = "/webhooks/{id}/test", tag = "Webhooks",
    params(("id" = WebhookId, Path)), responses((status = OK, body = Delivery)))]
async fn test_webhook(State(app): State<App>, _: Admin, Path(id): Path<WebhookId>) -> Result<Json<Delivery>> {
    app.db.write(Lock::Team, move |tx| endpoints::send_test(tx, &id)).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    status: Option<DeliveryStatus>,
}

/// Read a webhook's delivery log
///
/// Admins only. Newest first.
#[utoipa::path(get, path = "/webhooks/{id}/deliveries", tag = "Webhooks",
    params(("id" = WebhookId, Path), Filter, Paging), responses((status = OK, body = List<Delivery>)))]
async fn list_deliveries(
    State(app): State<App>,
    _: Admin,
    Path(id): Path<WebhookId>,
    Query(Filter { status }): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Delivery>>> {
    let limit = paging.limit()?;
    let list = move |tx: &Tx| outbox::list(tx, &endpoints::get(tx, &id)?.id.0, status, paging.cursor, limit);
    app.db.read(list).await.map(Json)
}

/// Send a delivery again
///
/// Admins only. It keeps its id and its payload, and its tries start over.
#[utoipa::path(post, path = "/webhooks/{id}/deliveries/{delivery}/resend", tag = "Webhooks",
    params(("id" = WebhookId, Path), ("delivery" = DeliveryId, Path)), responses((status = OK, body = Delivery)))]
async fn resend_delivery(
    State(app): State<App>,
    _: Admin,
    Path((id, delivery)): Path<(WebhookId, DeliveryId)>,
) -> Result<Json<Delivery>> {
    app.db
        .write(Lock::Team, move |tx| outbox::resend(tx, &endpoints::get_enabled(tx, &id)?.id.0, &delivery))
        .await
        .map(Json)
}
