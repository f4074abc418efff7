//! Lets a write be repeated when its answer was lost. A receipt is stored in the write's own transaction, so either
//! both happened or neither did.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::secret;
use crate::{
    db::{Json, Tx},
    error::{Error, Kind, Result},
    protocol::{MemberId, Timestamp},
};

const KEPT_FOR: Duration = Duration::from_hours(24);

pub struct Receipt {
    id: String,
    request_hash: String,
}

impl Receipt {
    pub fn new(member: &MemberId, route: &str, key: &str, request: &impl Serialize) -> Self {
        let hash = |value: Value| secret::hash(&value.to_string());
        Self { id: hash(json!([member, route, key])), request_hash: hash(json!([key, request])) }
    }

    /// What this request was answered, if it has been carried out.
    pub fn answer(&self, tx: &Tx) -> Result<Option<Value>> {
        tx.optional("SELECT request_hash, answer FROM receipts WHERE id = ?1", &[&self.id], |row| {
            if row.get::<String>("request_hash")? != self.request_hash {
                let message = "This idempotency key was used for a different request.";
                return Err(Error::new(Kind::Conflict, "idempotency_key_reused", message));
            }
            row.json("answer")
        })
    }

    /// `answer` must hold nothing about a visitor, and no secret that the database otherwise knows only by its hash.
    pub fn store(&self, tx: &Tx, answer: &Value) -> Result<()> {
        tx.execute(
            "INSERT INTO receipts (id, request_hash, answer, created_at) VALUES (?1, ?2, ?3, ?4)",
            &[&self.id, &self.request_hash, &Json(answer), &Timestamp::now()],
        )
    }
}

pub fn prune(tx: &Tx) -> Result<()> {
    tx.execute("DELETE FROM receipts WHERE created_at < ?1", &[&(Timestamp::now() - KEPT_FOR)])
}
