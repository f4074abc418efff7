//! The `Idempotency-Key` of a write that must not happen twice.

use axum::{
    extract::{FromRequestParts, OriginalUri},
    http::request::Parts,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::extract::{IdempotencyKey, Json};
use crate::{
    accounts::{Actor, receipts::Receipt},
    app::App,
    db::{Lock, Tx},
    error::{Error, Result},
};

pub struct Once {
    app: App,
    route: String,
    key: Option<String>,
}

impl FromRequestParts<App> for Once {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let IdempotencyKey(key) = IdempotencyKey::from_request_parts(parts, app).await?;
        let Ok(OriginalUri(uri)) = OriginalUri::from_request_parts(parts, app).await;
        Ok(Self { app: app.clone(), route: format!("{} {uri}", parts.method), key })
    }
}

impl Once {
    pub fn receipt(&self, by: &Actor, request: &impl Serialize) -> Option<Receipt> {
        self.key.as_ref().map(|key| Receipt::new(&by.member.id, &self.route, key, request))
    }

    /// Like `Db::write`, but a repeat gets the first answer. `lock` makes it wait for the first, so it is not `Nothing`.
    pub async fn write<R: Serialize + Send + 'static, T: Serialize>(
        self,
        lock: Lock,
        by: Actor,
        request: R,
        work: impl FnOnce(&Tx, &Actor, R) -> Result<T> + Send + 'static,
    ) -> Result<Json<Value>> {
        let receipt = self.receipt(&by, &request);
        let write = move |tx: &Tx| {
            let Some(receipt) = receipt else { return Ok(json!(work(tx, &by, request)?)) };
            if let Some(answer) = receipt.answer(tx)? {
                return Ok(answer);
            }
            let answer = json!(work(tx, &by, request)?);
            receipt.store(tx, &answer).map(|()| answer)
        };
        self.app.db.write(lock, write).await.map(Json)
    }
}
