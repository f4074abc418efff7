//! Floods, stalls and a full disk.

use tokio::{io::AsyncReadExt, net::TcpStream};

use crate::support::*;

#[tokio::test]
async fn a_flood_is_refused_frame_by_frame_and_results_still_pass() {
    let server = Server::start_with(&["--frames-per-second", "1", "--frame-burst", "10"]).await;
    let mut page = server.joined_visitor(json!([function("get_cart", json!({}))])).await;
    for _ in 0..500 {
        page.send(json!({"type": "typing"})).await;
    }
    let problem = page.expect("problem").await;
    assert!(problem["code"] == "rate_limited" && problem["retry_in_ms"].is_u64(), "{problem}");
    let pending = server.admin.call(&page, json!({"name": "get_cart"}));
    page.answer(json!([])).await;
    assert_eq!(ending(&pending.await.unwrap()), "ok");
}

#[tokio::test]
async fn connections_that_say_nothing_are_closed() {
    let server = Server::start().await;
    let mut silent = TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    let mut socket = Page::socket(&server, ORIGIN).await;
    assert_eq!(socket.expect("rejected").await["code"], "bad_hello");
    socket.expect_close().await;
    tokio::time::timeout(PATIENCE, silent.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_reader_that_stalls_is_cut_off_and_then_misses_nothing() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([])).await;
    // Far more than the socket's buffers and the broker's queue hold together.
    for number in 0..400 {
        server
            .admin
            .post(&page.path("/messages"), json!({"text": format!("{number} {}", "\u{1}".repeat(9_000))}))
            .await;
    }
    // It goes on speaking, so that only its not reading counts against it.
    let is_cut_off = async || {
        let is_online = server.admin.get(&page.path("")).await["online"] == true;
        page.try_send(json!({"type": "pong", "stamp": 1})).await;
        (!is_online).then_some(())
    };
    eventually("the server has given up on it", is_cut_off).await;
    let mut page = page.reconnect(&server).await;
    for number in 0..400 {
        let from_member = |entry: &Value| entry["kind"] == "message" && entry["author"]["kind"] == "api";
        assert!(text(&page.expect_entry("a reply", from_member).await["text"]).starts_with(&format!("{number} ")));
    }
}

#[tokio::test]
async fn a_full_disk_refuses_new_work_runs_no_unrecorded_call_and_recovers() {
    let server = Server::start_on_sqlite(&[]).await;
    let mut page = server.joined_visitor(json!([function("pay", json!({}))])).await;
    let (admin, path) = (server.admin.clone(), page.path("/calls"));
    let running = tokio::spawn(async move { admin.send("POST", &path, json!({"name": "pay"})).await });
    let call = page.expect("call").await;

    server.limit("--fsize=0:").await;
    page.give(&call, json!("paid")).await;
    assert_eq!(running.await.unwrap().0, 503);
    assert_eq!(server.admin.send("POST", &page.path("/calls"), json!({"name": "pay"})).await.0, 503);
    page.send(json!({"type": "message", "client_id": "held", "text": "Hello?"})).await;
    assert_eq!(page.expect("problem").await["code"], "unavailable");
    page.assert_no_call().await;

    server.limit("--fsize=unlimited:").await;
    page.say("Hello again").await;
    let ended = async || Some(server.admin.items("/calls").await).filter(|calls| calls[0]["status"] != "pending");
    assert_eq!(column(&eventually("the outcome is stored", ended).await, "/result"), json!(["paid"]));
    // The second was never recorded, which is no fault of the server's.
    eventually("both have ended", async || (server.log().matches("call ended").count() == 2).then_some(())).await;
    assert!(!server.log().contains("internal error"));
}

#[tokio::test]
async fn one_visitors_pages_are_bounded_in_number_and_memory() {
    let server = Server::start().await;
    let first = server.visitor(json!([])).await;
    let before_kib = server.memory_kib();
    let mut tabs = Vec::new();
    for tab in 1..32 {
        // 60 KB of text, and several megabytes once parsed.
        let parameters = json!({"type": "object", "title": tab.to_string(), "default": vec![[0]; 15_000]});
        tabs.push(first.new_tab(&server, json!([function("f", json!({"parameters": parameters}))])).await);
    }
    assert!(server.memory_kib() < before_kib + 80_000);
    assert_eq!(Page::rejection(&server, json!({"token": first.hello["token"]})).await["code"], "rate_limited");

    tabs[0].try_send(json!({"type": "typing", "padding": "x".repeat(1 << 20)})).await;
    tabs[0].expect_close().await;
}
