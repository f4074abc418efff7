//! No visitor, address or token can use up what all share.

mod bytes;
mod connections;
mod model_requests;
mod proxies;
mod sign_ins;
mod warnings;

use crate::support::*;

/// Lets a test say in `X-Forwarded-For` where each request comes from.
const BEHIND_PROXY: &[&str] = &["--trusted-proxy", "127.0.0.1"];
const GREEDY: &str = "203.0.113.77";
const ELSEWHERE: &str = "198.51.100.5";

async fn socket_from(server: &Server, forwarded: &str) -> Socket {
    let headers = Api::anonymous("").with_header("origin", ORIGIN).with_header("x-forwarded-for", forwarded).headers;
    Socket::connect(&format!("{}/socket", server.url), headers).await.unwrap()
}

async fn visitor_from(server: &Server, forwarded: &str) -> Page {
    Page::open_on(socket_from(server, forwarded).await, Page::hello(server, json!({}))).await
}

async fn warning_codes(server: &Server) -> Value {
    column(&server.admin.items("/warnings").await, "/code")
}
