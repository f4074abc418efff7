//! Who is alerted of what, shown by pushes that another library decrypts.

mod delivery;
mod recipients;

use crate::support::*;

const LOOPBACK: [&str; 2] = ["--allow-network", "127.0.0.1"];

async fn id_of(member: &Api) -> Value {
    member.get("/session").await["member"]["id"].clone()
}

async fn visitor_saying(server: &Server, message: &str) -> Page {
    let functions = json!([function("refund", json!({}))]);
    let mut page = Page::open(server, json!({"declarations": {"version": 1, "functions": functions}})).await;
    page.say(message).await;
    page
}
