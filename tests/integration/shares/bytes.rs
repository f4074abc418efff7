//! Bytes on the disk, in uploads and on sockets.

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use super::*;

const MIB: usize = 1 << 20;

/// Sends `frame` until it is refused. Returns how many were stored, and the refusal.
async fn send_until_refused(page: &mut Page, mut frame: Value) -> (usize, Value) {
    for number in 0..150 {
        frame["client_id"] = format!("{} {number}", frame["type"]).into();
        page.send(frame.clone()).await;
        let answer = page.expect_where("an answer", |answer| answer["client_id"] == frame["client_id"]).await;
        page.unread.clear();
        if answer["type"] == "problem" {
            return (number, answer);
        }
    }
    panic!("nothing was refused");
}

#[tokio::test]
async fn messages_have_an_allowance_in_bytes_for_each_visitor_and_address() {
    let limits = ["--text-mb-per-visitor", "1", "--text-mb-per-address", "2"];
    let server = Server::start_with(&[BEHIND_PROXY, &limits].concat()).await;
    let long = json!({"type": "message", "text": "🙂".repeat(10_000)});
    for (expected, who) in [(25, "A visitor may send 1"), (25, "A visitor may send 1"), (1, "One address may send 2")] {
        let mut page = visitor_from(&server, GREEDY).await;
        let (stored, problem) = send_until_refused(&mut page, long.clone()).await;
        assert_eq!((stored, text(&problem["message"])), (expected, format!("{who} MiB of messages a day.")));
        // With a time to try again, a widget keeps the message and sends it then.
        assert!(problem["retry_in_ms"].is_u64(), "{problem}");
        page.say("A short one still fits").await;
    }
    visitor_from(&server, ELSEWHERE).await.say(&text(&long["text"])).await;
}

#[tokio::test]
async fn a_page_that_sends_too_much_data_does_not_silence_its_visitor() {
    let server = Server::start_with(&["--text-mb-per-visitor", "1"]).await;
    let mut page = server.visitor(json!([])).await;
    let data = |letter: &str| json!({"padding": letter.repeat(16_000)}).to_string();
    for _ in 0..70 {
        page.send(json!({"type": "user_data", "data": data("a")})).await;
    }
    let (stored, problem) =
        send_until_refused(&mut page, json!({"type": "event", "name": "e", "data": data("a")})).await;
    assert_eq!((stored, &problem["code"], &problem["retry_in_ms"]), (62, &json!("rate_limited"), &Value::Null));
    page.send(json!({"type": "user_data", "data": data("b")})).await;
    assert_eq!(page.expect("problem").await["message"], "A visitor may send 1 MiB of events and user:data a day.");
    page.say(&"x".repeat(10_000)).await;
}

#[tokio::test]
async fn the_results_of_a_flows_calls_count_towards_the_visitors_messages() {
    let server = Server::start_with(&["--text-mb-per-visitor", "1"]).await;
    let nodes = json!([
        {"id": "start", "type": "start", "on": "message"},
        {"id": "call", "type": "widget_function", "function": "f"},
        {"id": "say", "type": "send_message", "text": "Done"},
    ]);
    let edges = json!([{"from": "start", "to": "call"}, {"from": "call", "port": "ok", "to": "say"}]);
    server.publish(json!({"version": 1, "nodes": nodes, "edges": edges})).await;
    let mut page = server.visitor(json!([function("f", json!({}))])).await;
    for number in 1..70 {
        page.answer("x".repeat(15_800).into()).await;
        page.send(json!({"type": "message", "client_id": format!("again {number}"), "text": "Again"})).await;
        let is_answer = |frame: &Value| frame["client_id"] == format!("again {number}");
        if page.expect_where("an answer", is_answer).await["code"] == "rate_limited" {
            return assert_eq!(number, 63);
        }
    }
    panic!("nothing was refused");
}

async fn uploader_at(server: &Server, address: &str) -> Api {
    visitor_from(server, address).await.pass(server).await.with_header("x-forwarded-for", address)
}

async fn upload(server: &Server, uploader: &Api, bytes: usize) -> Value {
    let request = uploader.request("POST", &format!("{}/widget/attachments?name=file", server.url));
    request.body(vec![0; bytes]).send().await.unwrap().json().await.unwrap()
}

/// Sends the headers of an upload, and none of its body.
async fn begin_upload(server: &Server, uploader: &Api, path: &str, more_headers: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    let headers = uploader.headers.iter().map(|(name, value)| format!("{name}: {}\r\n", value.to_str().unwrap()));
    let head = format!("POST {path}?name=file HTTP/1.1\r\nhost: a\r\n{}{more_headers}\r\n", String::from_iter(headers));
    stream.write_all(head.as_bytes()).await.unwrap();
    stream
}

async fn status_on(stream: &mut TcpStream) -> String {
    let mut start = [0; "HTTP/1.1 200".len()];
    timeout(PATIENCE, stream.read_exact(&mut start)).await.unwrap().unwrap();
    String::from_utf8_lossy(&start["HTTP/1.1 ".len()..]).into()
}

#[tokio::test]
async fn uploads_that_are_held_open_leave_room_for_others() {
    let server = Server::start_with(BEHIND_PROXY).await;
    let headers = format!("content-length: {}\r\nexpect: 100-continue\r\n", 10 * MIB);
    let mut held = Vec::new();
    for expected in [5, 5, 0] {
        let (uploader, before) = (uploader_at(&server, GREEDY).await, held.len());
        for _ in 0..32 {
            let mut stream = begin_upload(&server, &uploader, "/widget/attachments", &headers).await;
            match &*status_on(&mut stream).await {
                "100" => held.push(stream),
                status => assert_eq!(status, "429"),
            }
        }
        assert_eq!(held.len() - before, expected);
    }
    assert_eq!(upload(&server, &uploader_at(&server, ELSEWHERE).await, 1).await["bytes"], 1);

    drop(held);
    let uploader = uploader_at(&server, GREEDY).await;
    eventually("the room is free again", async || upload(&server, &uploader, 1).await["bytes"].as_u64()).await;
}

#[tokio::test]
async fn a_visitor_and_an_address_each_get_a_part_of_the_days_uploads() {
    let limits = ["--attachment-mb", "1", "--visitor-uploads-mb-per-day", "40"];
    let server = Server::start_with(&[BEHIND_PROXY, &limits].concat()).await;
    for (files, refusal) in [(5, "A visitor may upload 5 MiB a day."), (1, "One address may upload 6 MiB a day.")] {
        let uploader = uploader_at(&server, GREEDY).await;
        for _ in 0..files {
            assert_eq!(upload(&server, &uploader, MIB).await["bytes"], MIB);
        }
        assert_eq!(upload(&server, &uploader, MIB).await["detail"], refusal);
    }
    assert_eq!(upload(&server, &uploader_at(&server, ELSEWHERE).await, MIB).await["bytes"], MIB);
    assert!(!server.has_stored(GREEDY));
}

#[tokio::test]
async fn a_client_that_sends_all_of_a_refused_body_still_gets_the_answer() {
    let server = Server::start().await;
    let body = vec![0; 10 * MIB + 1];
    let length = format!("content-length: {}\r\ncontent-type: application/json\r\n", body.len());
    for (client, path, status) in [
        (&server.admin, "/api/v1/attachments", "413"),
        (&server.admin, "/api/v1/sites", "413"),
        (&Api::anonymous(""), "/widget/attachments", "401"),
    ] {
        let mut stream = begin_upload(&server, client, path, &length).await;
        stream.write_all(&body).await.unwrap();
        assert_eq!(status_on(&mut stream).await, status);
    }
}

#[tokio::test]
async fn a_long_thread_waits_for_its_readers_in_small_frames() {
    let server = Server::start().await;
    let mut first = server.visitor(json!([])).await;
    // Each is 60 KB as JSON.
    for number in 0..50 {
        first.say(&format!("{number} {}", "\u{1}".repeat(9_990))).await;
        first.unread.clear();
    }
    let before_kib = server.memory_kib();
    let mut tabs = Vec::new();
    for _ in 1..32 {
        tabs.push(first.new_tab(&server, json!([])).await);
    }
    let mut texts = Vec::new();
    while texts.len() < 51 {
        let frame = tabs[30].expect("entries").await;
        assert!(frame.to_string().len() < 100_000);
        texts.extend(frame["entries"].as_array().unwrap().iter().map(|entry| text(&entry["text"])));
    }
    assert!(texts[1..].iter().enumerate().all(|(number, text)| text.starts_with(&format!("{number} "))));
    assert!(server.memory_kib() < before_kib + 40_000);
}

#[tokio::test]
async fn sockets_that_hold_more_than_their_visitors_share_are_closed() {
    let server = Server::start().await;
    let (mut first, mut tabs) = (server.visitor(json!([])).await, Vec::new());
    for _ in 0..9 {
        tabs.push(first.new_tab(&server, json!([])).await);
    }
    let header = [&[0x81, 0xff][..], &(MIB as u64).to_be_bytes(), &[0; 4]].concat();
    let nearly_a_frame = [header, vec![b' '; MIB - 100]].concat();
    for tab in &mut tabs {
        tab.send_bytes(&nearly_a_frame).await;
    }
    // A silent socket would be closed too, but only after a ping.
    let closing = tabs.iter_mut().map(async |tab| {
        tab.expect_close().await;
        tab.unread.iter().any(|frame| frame["type"] == "ping")
    });
    assert_eq!(FuturesUnordered::from_iter(closing).next().await, Some(false));
    first.say("This tab holds nothing").await;
}
