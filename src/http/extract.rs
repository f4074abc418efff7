//! axum's extractors, with failures as problem details.

use std::{net::SocketAddr, time::Duration};

use axum::{
    body::Bytes,
    extract::{
        ConnectInfo, FromRequest, FromRequestParts, Request,
        rejection::{JsonRejection, PathRejection, QueryRejection},
    },
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use utoipa::IntoParams;

use crate::{
    app::{App, proxies::Trail},
    error::{Error, Result, check_idempotency_key},
    protocol::limits,
    shares::Address,
};

const BODY_WAIT: Duration = Duration::from_secs(30);

pub struct Json<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let axum::Json(value) = in_time(axum::Json::from_request(request, app)).await??;
        Ok(Self(value))
    }
}

/// A body that may be left out.
pub struct OptionalJson<T>(pub T);

impl<T: DeserializeOwned + Default> FromRequest<App> for OptionalJson<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let bytes = in_time(Bytes::from_request(request, app)).await?;
        let bytes = bytes.map_err(|rejection| unreadable_body(rejection.status(), &rejection.body_text()))?;
        let given: Option<T> = if bytes.is_empty() { None } else { axum::Json::from_bytes(&bytes)?.0 };
        Ok(Self(given.unwrap_or_default()))
    }
}

/// A body that never ends would hold its memory for good.
pub async fn in_time<T>(reading: impl Future<Output = T>) -> Result<T> {
    let too_slow = |_| Error::invalid(format!("A request's body must arrive within {} seconds.", BODY_WAIT.as_secs()));
    tokio::time::timeout(BODY_WAIT, reading).await.map_err(too_slow)
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Query), rejection(Error))]
pub struct Query<T>(pub T);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Path), rejection(Error))]
pub struct Path<T>(pub T);

impl From<JsonRejection> for Error {
    fn from(rejection: JsonRejection) -> Self {
        unreadable_body(rejection.status(), &rejection.body_text())
    }
}

pub fn unreadable_body(status: StatusCode, cause: &str) -> Error {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Error::too_large(format!("A request's body may have at most {} bytes.", limits::REQUEST_BYTES))
        }
        _ => malformed(cause),
    }
}

impl From<QueryRejection> for Error {
    fn from(rejection: QueryRejection) -> Self {
        malformed(&rejection.body_text())
    }
}

impl From<PathRejection> for Error {
    fn from(rejection: PathRejection) -> Self {
        malformed(&rejection.body_text())
    }
}

fn malformed(cause: &str) -> Error {
    Error::invalid(limits::cut(cause, limits::ERROR_MESSAGE_CHARS))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<usize>,
    /// The `next_cursor` of the stretch before.
    pub cursor: Option<String>,
}

impl Paging {
    pub fn limit(&self) -> Result<usize> {
        Some(self.limit.unwrap_or(50))
            .filter(|limit| (1..=limits::LIST_ITEMS).contains(limit))
            .ok_or_else(|| Error::invalid(format!("limit must be between 1 and {}.", limits::LIST_ITEMS)))
    }

    /// For a list that is short enough to read whole, in the order of its ids.
    pub fn cut<T>(&self, mut items: Vec<T>, id: impl Fn(&T) -> String) -> Result<crate::protocol::List<T>> {
        items.retain(|item| self.cursor.as_ref().is_none_or(|cursor| id(item) > *cursor));
        Ok(crate::protocol::List::cut(items, self.limit()?, id))
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header, names("Idempotency-Key"))]
pub struct IdempotencyKey(
    /// Any unique text of up to 255 characters. A retry with the same key changes nothing more.
    pub Option<String>,
);

impl FromRequestParts<App> for IdempotencyKey {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        let key = parts.headers.get("idempotency-key").map(|key| key.to_str().map(str::to_owned)).transpose();
        let key = key.map_err(|_| Error::invalid("An idempotency key must be printable ASCII."))?;
        check_idempotency_key(key.as_deref()).map(|()| Self(key))
    }
}

impl FromRequestParts<App> for Trail {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let peer = ConnectInfo::<SocketAddr>::from_request_parts(parts, app).await.map_err(Error::internal)?;
        Ok(app.shares.proxies.follow(peer.ip(), &parts.headers))
    }
}

/// Whose shares a request takes from.
pub struct ClientAddress(pub Address);

impl FromRequestParts<App> for ClientAddress {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Ok(Self(app.shares.proxies.address(Trail::from_request_parts(parts, app).await?)))
    }
}
