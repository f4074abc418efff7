use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use tokio::net::TcpListener;

use super::*;

pub const HANG: u16 = 0;

/// Answers every request with one status, which a test can change.
#[derive(Clone)]
pub struct Receiver {
    pub url: String,
    status: Arc<Mutex<u16>>,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Receiver {
    pub async fn start(status: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let receiver = Self { url, status: Arc::new(status.into()), requests: Arc::default() };
        let state = receiver.clone();
        let answer = async move |headers: HeaderMap, Json(body): Json<Value>| {
            let status = *state.status.lock().unwrap();
            state.requests.lock().unwrap().push((headers["webhook-id"].to_str().unwrap().into(), body));
            if status == HANG {
                std::future::pending::<()>().await;
            }
            (StatusCode::from_u16(status).unwrap(), [("location", state.url.clone())])
        };
        tokio::spawn(axum::serve(listener, Router::new().route("/", post(answer))).into_future());
        receiver
    }

    pub fn answer(&self, status: u16) {
        *self.status.lock().unwrap() = status;
    }

    pub fn requests(&self) -> Vec<(String, Value)> {
        self.requests.lock().unwrap().clone()
    }

    pub async fn await_requests(&self, count: usize) -> Vec<(String, Value)> {
        eventually("the requests have come", async || Some(self.requests()).filter(|all| all.len() >= count)).await
    }
}

/// Returns the webhook's path.
pub async fn subscribe(server: &Server, url: &str, events: &[&str]) -> String {
    let new = json!({"url": url, "events": events});
    format!("/webhooks/{}", text(&server.admin.post(&format!("/sites/{}/webhooks", server.site), new).await["id"]))
}

pub async fn log(server: &Server, webhook: &str) -> Vec<Value> {
    server.admin.items(&format!("{webhook}/deliveries")).await
}
