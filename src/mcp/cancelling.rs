//! Before revision 2026-07-28, a client cancels a request by a notification, and leaves its stream open.
//!
//! The notification names the request by a number that every client counts from zero. So each is given a session's id
//! to tell it from others with its token. Nothing is stored for that id, and any server takes it.

use std::{convert::Infallible, future::pending};

use axum::http::{HeaderMap, HeaderValue};
use rmcp::model::{CancelledNotificationParam, RequestId};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::{
    accounts::Actor,
    broker::{Broker, Notice, Topic},
};

const SESSION_HEADER: &str = "mcp-session-id";

#[derive(Deserialize)]
#[serde(tag = "method")]
enum Message {
    #[serde(rename = "initialize")]
    Initialize,
    #[serde(rename = "notifications/cancelled")]
    Cancelled { params: CancelledNotificationParam },
}

/// One client's requests.
#[derive(Clone)]
pub struct Requests {
    broker: Broker,
    /// None for a client that sends no session's id.
    client: Option<String>,
}

impl Requests {
    pub fn of(broker: Broker, actor: &Actor, headers: &HeaderMap) -> Self {
        let session = headers.get(SESSION_HEADER).and_then(|session| session.to_str().ok());
        Self { broker, client: actor.token.as_ref().zip(session).map(|(token, session)| format!("{token} {session}")) }
    }

    /// The library drops notifications where it keeps no sessions, so a message comes here first. Returns the headers
    /// to add to its answer.
    pub fn hear(&self, message: &[u8]) -> HeaderMap {
        let mut headers = HeaderMap::new();
        match serde_json::from_slice(message) {
            Ok(Message::Initialize) => drop(headers.insert(SESSION_HEADER, HeaderValue::from(rand::random::<u64>()))),
            Ok(Message::Cancelled { params }) => {
                if let Some(topic) = params.request_id.and_then(|id| self.topic(&id)) {
                    self.broker.publish(&topic, Notice::Changed);
                }
            }
            Err(_) => {}
        }
        headers
    }

    /// Fires `cancel` once the client cancels this request, at whichever server.
    pub async fn watch(&self, id: &RequestId, cancel: &CancellationToken) -> Infallible {
        if let Some(mut notices) = self.topic(id).map(|topic| self.broker.subscribe(topic)) {
            while !matches!(*notices.next().await, Notice::Changed) {}
            cancel.cancel();
        }
        pending().await
    }

    fn topic(&self, id: &RequestId) -> Option<Topic> {
        self.client.as_ref().map(|client| Topic::McpRequest(format!("{client} {id}").into()))
    }
}
