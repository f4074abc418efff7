mod api;
pub mod authenticator;
pub mod embedder;
pub mod mail_servers;
pub mod model;
pub mod oidc;
mod page;
mod place;
pub mod push;
mod server;
pub mod services;
pub mod smtp;
mod socket;
pub mod tap;
pub mod telegram;
mod template;
pub mod webhooks;

use std::time::Duration;

pub use api::Api;
pub use page::{Page, function};
pub use place::{Place, SQLITE, new_database};
pub use serde_json::{Value, json};
pub use server::{ADMIN_EMAIL, ORIGIN, PASSWORD, Server};
pub use socket::Socket;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Asks again until `probe` has an answer.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let mut pace = tokio::time::interval(Duration::from_millis(20));
    let ask = async {
        loop {
            pace.tick().await;
            if let Some(answer) = probe().await {
                return answer;
            }
        }
    };
    tokio::time::timeout(PATIENCE, ask).await.unwrap_or_else(|_| panic!("gave up waiting until {what}"))
}

/// One field of each item, for comparing with an array.
pub fn column(items: &[Value], pointer: &str) -> Value {
    items.iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("expected text, got {value}")).to_owned()
}

/// A call's status and error code, as in `refused/no_page`, or just `ok`.
pub fn ending(call: &Value) -> String {
    match call["error"]["code"].as_str() {
        Some(code) => format!("{}/{code}", text(&call["status"])),
        None => text(&call["status"]),
    }
}

/// What an episode has reached, as in `needed replied`.
pub fn milestones(episode: &Value) -> String {
    let times = ["person_needed_at", "handed_off_at", "person_replied_at", "resolved_at"];
    let reached = times.into_iter().filter(|time| episode[time].is_string());
    reached.map(|time| time.trim_start_matches("person_").trim_end_matches("_at")).collect::<Vec<_>>().join(" ")
}
