//! What the server keeps and passes on of the ready-made functions' calls.

mod outlines;
mod regions;
mod view_hosts;
mod words;

use crate::support::*;

/// They take any arguments, and need no grant. `read_only` spares the page the inquiry before each call.
pub fn ready_made(names: &[&str]) -> Value {
    let fields = json!({"ready_made": true, "read_only": true, "parameters": {"type": "object"}});
    names.iter().map(|name| function(name, fields.clone())).collect()
}

pub fn page_with(outline: &str) -> Value {
    json!({"url": format!("{ORIGIN}/account"), "title": "Account", "outline": outline, "next": "e9"})
}

/// The admin calls, and the page returns `result`.
async fn called(server: &Server, page: &mut Page, name: &str, arguments: Value, result: Value) -> Value {
    let pending = server.admin.call(page, json!({"name": name, "arguments": arguments}));
    page.answer(result).await;
    pending.await.unwrap()
}

async fn set_policy(server: &Server, name: &str, policy: Value) {
    server.admin.expect("PUT", &server.site_path("/policies"), json!({"name": name, "policy": policy})).await;
}
