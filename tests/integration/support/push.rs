//! The push service of `tests/servers/push.mjs`, and a member's phone behind it.

use std::process::Stdio;

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::timeout,
};

use super::*;

pub struct PushService {
    pub url: String,
    _process: Child,
}

pub struct Phone {
    /// Its session.
    pub console: Api,
    pub subscription: Value,
    /// Of its device, in the API.
    pub path: String,
}

impl PushService {
    pub async fn start() -> Self {
        let mut command = Command::new("node");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers/push.mjs"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let url = timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap();
        Self { url: url.expect("it runs; scripts/test installs what it needs"), _process: process }
    }

    /// Signs the member in, and turns pushes on.
    pub async fn phone(&self, server: &Server, email: &str, name: &str) -> Phone {
        let console = Api::console(&server.url, email).await;
        let endpoint = format!("{}/{name}", self.url);
        let subscription = Api::anonymous("").expect("PUT", &endpoint, json!({"status": 201})).await;
        let device = console.post("/alerts/devices", subscription.clone()).await;
        Phone { console, subscription, path: format!("/alerts/devices/{}", text(&device["id"])) }
    }
}

impl Phone {
    /// How its push service answers from now on.
    pub async fn answer(&self, answer: Value) {
        Api::anonymous("").expect("PUT", &text(&self.subscription["endpoint"]), answer).await;
    }

    /// Those that have come since it was last asked.
    pub async fn pushes(&self) -> Vec<Value> {
        serde_json::from_value(Api::anonymous("").get(&text(&self.subscription["endpoint"])).await).unwrap()
    }

    pub async fn await_push(&self) -> Value {
        eventually("a push has come", async || self.pushes().await.pop()).await
    }

    /// The same, as in `waiting: Hello`.
    pub async fn heard(&self) -> Vec<String> {
        let line = |push: &Value| format!("{}: {}", text(&push["alert"]["kind"]), text(&push["alert"]["body"]));
        self.pushes().await.iter().map(line).collect()
    }
}

/// Waits until all that has happened is decided and sent, so that what has not come by then never will.
pub async fn settle(server: &Server) {
    let left = "SELECT reason FROM needs UNION ALL SELECT kind FROM pushes";
    eventually("every alert is sent", async || server.place().select(left).is_empty().then_some(())).await;
}
