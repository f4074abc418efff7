//! Telegram, and through it the seam that every channel without a browser uses.

pub mod crashes;
mod flows;
mod formatting;
mod messages;
mod ratings;
mod trouble;

use crate::support::{model::*, telegram::*, *};

const PNG: &[u8] = b"\x89PNG and the rest of a picture";

async fn serve(flags: &[&str]) -> (Server, Telegram) {
    let telegram = Telegram::start().await;
    let server = Server::start_with(&[&["--telegram-url", &telegram.url], flags].concat()).await;
    telegram.connect(&server).await;
    (server, telegram)
}

async fn serve_agent() -> (Server, Telegram, Model) {
    let model = Model::start(Dialect::Chat).await;
    let (server, telegram) =
        serve(&["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY]).await;
    server.publish(serde_json::from_str(include_str!("../../../examples/flows/ai.json")).unwrap()).await;
    (server, telegram, model)
}

/// The path of that person's conversation.
async fn thread_of(server: &Server, chat: i64) -> String {
    let is_theirs = |one: &Value| one["visitor"]["contact"]["address"] == format!("@olena{chat}");
    let find = async || server.admin.items("/conversations").await.into_iter().find(is_theirs);
    format!("/conversations/{}", text(&eventually("they have a conversation", find).await["id"]))
}

async fn messages(server: &Server, thread: &str) -> Vec<Value> {
    let entries = server.admin.items(&format!("{thread}/entries")).await;
    entries.into_iter().filter(|entry| entry["kind"] == "message").collect()
}

async fn reply(server: &Server, thread: &str, text: &str) -> Value {
    server.admin.post(&format!("{thread}/messages"), json!({"text": text})).await
}

/// Until the thread's last message has this status, and a reason that holds these words.
async fn await_delivery(server: &Server, thread: &str, status: &str, reason: &str) {
    eventually(&format!("the last message is {status}: {reason}"), async || {
        let delivery = messages(server, thread).await.pop()?["delivery"].take();
        (delivery["status"] == status && delivery["reason"].as_str().unwrap_or_default().contains(reason)).then_some(())
    })
    .await;
}
