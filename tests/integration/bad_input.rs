//! What is malformed or too large gets an error that names the cause, and costs nobody else anything.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio_tungstenite::tungstenite::Message;

use tungstenite::protocol::frame::{
    Frame,
    coding::{Data, OpCode},
};

use crate::support::*;

async fn names(server: &Server, page: &Page) -> Value {
    column(&server.admin.items(&page.path("/functions")).await, "/name")
}

#[tokio::test]
async fn a_bad_hello_is_rejected_with_its_cause() {
    let server = Server::start().await;
    for (fields, code, cause) in [
        (json!({"version": 99}), "bad_hello", "version"),
        (json!({"page": ""}), "bad_hello", "page id"),
        (json!({"stamp": "now"}), "bad_hello", "invalid type"),
        (json!({"site": "site_typo"}), "unknown_site", "site_typo"),
        (json!({"test": "phx_guess"}), "test_link_expired", "test link"),
    ] {
        let rejected = Page::rejection(&server, fields).await;
        assert!(rejected["code"] == code && text(&rejected["message"]).contains(cause), "{rejected}");
    }
    for origin in ["https://shop.example.com.example.org", "http://shop.example.com", "null"] {
        let mut socket = Page::socket(&server, origin).await;
        socket.send(Page::hello(&server, json!({}))).await;
        assert_eq!(socket.expect("rejected").await["code"], "origin_not_allowed");
    }
}

#[tokio::test]
async fn a_bad_frame_is_answered_and_the_socket_lives_on() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    let message = |text: String| json!({"type": "message", "client_id": "x", "text": text}).to_string();
    for (frame, cause) in [
        (Message::text("{"), "EOF"),
        (Message::binary(vec![1]), "binary"),
        (Message::text(r#"{"type": "message"}"#), "client_id"),
        (Message::text("[".repeat(100_000)), "cannot be read"),
        (Message::text(message(" ".into())), "empty"),
        (Message::text(message("é".repeat(10_001))), "10000 characters"),
        (Message::text(json!({"type": "user_data", "data": "[]"}).to_string()), "an object"),
    ] {
        page.send_raw(frame).await;
        let problem = page.expect("problem").await;
        assert!(text(&problem["message"]).contains(cause), "{problem}");
    }
    page.send(json!({"type": "from_a_newer_widget", "more": 1})).await;
    page.say(&"é".repeat(10_000)).await;
    assert!(page.unread.iter().all(|frame| frame["type"] != "problem"));
}

#[tokio::test]
async fn frames_arrive_whole_however_their_bytes_are_split() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    let encode = |mut frame: Frame| {
        frame.header_mut().mask = Some([1, 2, 3, 4]);
        let mut bytes = Vec::new();
        frame.format(&mut bytes).map(|()| bytes).unwrap()
    };
    let message =
        |id: usize, length| json!({"type": "message", "client_id": format!("m{id}"), "text": "x".repeat(length)});
    let mut bytes = Vec::new();
    for (id, length) in [1, 90, 200, 5_000, 9_000, 1].into_iter().enumerate() {
        bytes.push(encode(Frame::message(message(id, length).to_string(), OpCode::Data(Data::Text), true)));
        bytes.push(encode(Frame::ping("Still there?")));
    }
    let mut first = message(6, 300).to_string();
    let rest = first.split_off(100);
    bytes.push(encode(Frame::message(first, OpCode::Data(Data::Text), false)));
    bytes.push(encode(Frame::message(rest, OpCode::Data(Data::Continue), true)));

    for piece in bytes.concat().chunks(61) {
        page.send_bytes(piece).await;
        server.admin.get("/session").await;
    }
    for id in 0..7 {
        assert_eq!(page.expect("accepted").await["client_id"], format!("m{id}"));
    }
    page.say("And on it goes").await;
}

fn any_value(random: &mut StdRng, depth: u32) -> Value {
    const TEXTS: [&str; 9] = ["", "a", "\0", "{", "{}", "null", r##"{"$ref":"#"}"##, "returned", "\u{202e}💥"];
    match random.random_range(0..if depth == 0 { 5 } else { 7 }) {
        0 => [json!(null), json!(true), json!(0.5)][random.random_range(0..3)].clone(),
        1 => {
            [json!(0), json!(-1), json!(i64::MIN), json!(i64::MAX), json!(u32::MAX)][random.random_range(0..5)].clone()
        }
        2 | 3 => TEXTS[random.random_range(0..TEXTS.len())].into(),
        4 => "長".repeat(random.random_range(0..20_000)).into(),
        5 => (0..random.random_range(0..3)).map(|_| any_value(random, depth - 1)).collect(),
        _ => json!({"a": any_value(random, depth - 1)}),
    }
}

/// Replaces some of the frame's parts, at any depth.
fn mutate(value: &mut Value, random: &mut StdRng) {
    let parts: Vec<_> = match value {
        Value::Object(fields) => fields.iter_mut().filter(|(key, _)| *key != "type").map(|(_, part)| part).collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => return,
    };
    for part in parts {
        if random.random_ratio(1, 4) { *part = any_value(random, 2) } else { mutate(part, random) }
    }
}

#[tokio::test]
async fn no_mutation_of_a_frame_breaks_the_server_or_the_socket() {
    let server = Server::start_with(&["--frame-burst", "100000"]).await;
    let (mut page, mut bystander) = (server.visitor(json!([])).await, server.visitor(json!([])).await);
    let (frames, mut random) = (page.one_of_each_frame("call_1"), StdRng::seed_from_u64(1));
    for _ in 0..40 {
        for mut frame in frames.clone() {
            mutate(&mut frame, &mut random);
            page.send(frame).await;
        }
        page.round_trip().await;
        assert!(page.unread.drain(..).all(|frame| frame["code"] != "internal"), "{}", server.log());
    }
    bystander.say("Still here").await;
}

#[tokio::test]
async fn a_declaration_past_a_limit_costs_only_itself() {
    let server = Server::start().await;
    server.limit("--data=400000000").await;
    let mut page = server.visitor(json!([])).await;
    let many: Value = (0..33).map(|number| function(&format!("f{number}"), json!({}))).collect();
    page.declare(many).await;
    assert_eq!(page.expect("dropped").await["functions"][0]["name"], "f32");
    assert_eq!(names(&server, &page).await.as_array().unwrap().len(), 32);

    let mut doubling = json!({"d0": {"type": "string"}});
    for level in 1..36 {
        let before = json!({"$ref": format!("#/$defs/d{}", level - 1)});
        doubling[format!("d{level}")] = json!({"anyOf": [before, before]});
    }
    let patterns: serde_json::Map<_, _> =
        (0..300).map(|number| (format!("p{number}"), json!({"pattern": format!(r"\p{{L}}{{150}}{number}")}))).collect();
    let with = |name, parameters| function(name, json!({"parameters": parameters}));
    page.declare(json!([
        with("doubling", json!({"properties": {"a": {"$ref": "#/$defs/d35"}}, "$defs": doubling})),
        with("patterns", json!({"properties": patterns})),
        with("remote", json!({"properties": {"a": {"$ref": "file:///etc/hostname"}}})),
        with("backtracking", json!({"properties": {"a": {"pattern": "^(?=a)(a+)+$"}}})),
    ]))
    .await;
    let dropped = page.expect("dropped").await;
    assert_eq!(column(dropped["functions"].as_array().unwrap(), "/name"), json!(["doubling", "patterns", "remote"]));
    server.admin.post(&page.path("/join"), json!({})).await;
    let call = json!({"name": "backtracking", "arguments": {"a": "a".repeat(60_000) + "!"}});
    assert_eq!(ending(&server.admin.post(&page.path("/calls"), call).await), "refused/invalid_arguments");

    page.declare(json!([with("huge", json!({"description": "x".repeat(65_536)}))])).await;
    assert!(text(&page.expect("problem").await["message"]).contains("65536"));
    assert_eq!(names(&server, &page).await, json!(["backtracking"]));
}

#[tokio::test]
async fn a_bad_request_gets_problem_details() {
    let server = Server::start().await;
    let page = server.joined_visitor(json!([])).await;
    let (calls, messages) = (page.path("/calls"), page.path("/messages"));
    for (method, path, body, status, cause) in [
        ("POST", &*calls, "{", 400, "EOF"),
        ("POST", &calls, r#"{"nme": "x"}"#, 400, "nme"),
        ("POST", &calls, r#"{"name": "x", "timeout_s": 301}"#, 400, "300"),
        ("POST", &messages, &" ".repeat((1 << 20) + 1), 413, "1048576"),
        ("GET", "/conversations?limit=201", "", 400, "200"),
        ("GET", "/conversations?cursor=x", "", 400, "cursor"),
        ("GET", "/calls?from=yesterday", "", 400, "from"),
        ("GET", "/nothing", "", 404, "route"),
        ("PUT", "/calls", "", 405, "method"),
    ] {
        let request = server.admin.request(method, path).header("content-type", "application/json");
        let response = request.body(body.to_owned()).send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "application/problem+json");
        let problem: Value = response.json().await.unwrap();
        assert!(problem["status"] == status && text(&problem["detail"]).contains(cause), "{path}: {problem}");
    }
}

#[tokio::test]
async fn a_bad_setting_names_its_cause_and_never_its_secret() {
    let server = Server::start_on_sqlite(&[]).await;
    for (args, file, cause) in [
        (&["--listen", "everywhere"][..], "", "--listen"),
        (&["--database", "mysql://host"], "", "sqlite:FILE"),
        (&["--database", "sqlite:missing/data.db"], "", "missing/data.db"),
        (&["--database", "postgres://user:hunter2@127.0.0.1:port/db"], "", "port"),
        (&["--nats", "nats://127.0.0.1:1"], "", "postgres://"),
        (&[], "", "another Pagehand server is using it"),
        (&[], "lisen = 1", "\"lisen\" is not a setting"),
        (&[], "log = 'info'\nmodel_key = 'hunter2", "line 2"),
        (&[], "frame_burst = 0", "frame_burst"),
    ] {
        std::fs::write(server.file("settings.toml"), file).unwrap();
        let said = server.refusal(&[&["serve", "--config", "settings.toml"], args].concat()).await;
        assert!(said.contains(cause) && !said.contains("hunter2"), "{args:?} {file}: {said}");
    }
}

#[tokio::test]
async fn a_flag_beats_a_variable_which_beats_the_file() {
    let server = Server::start_on_sqlite(&[]).await;
    std::fs::write(server.file("settings.toml"), "\u{feff}# Saved on Windows\r\ndatabase = 'sqlite:file.db'\r\n")
        .unwrap();
    for (variable, flag, used) in [(false, false, "file.db"), (true, false, "variable.db"), (true, true, "flag.db")] {
        let mut command = server.command();
        command.args(["site", "add", "Shop", "--origin", "https://example.com", "--config", "settings.toml"]);
        command.env_remove("PAGEHAND_DATABASE");
        command.envs(variable.then_some(("PAGEHAND_DATABASE", "sqlite:variable.db")));
        assert!(command.args(flag.then_some("--database=sqlite:flag.db")).output().await.unwrap().status.success());
        assert!(server.file(used).exists(), "{used}");
    }
}

#[tokio::test]
async fn an_unsafe_start_is_refused_with_its_reason() {
    let mut server = Server::start_on_sqlite(&[]).await;
    server.terminate().await;
    assert!(server.refusal(&["demo", "--listen", "0.0.0.0:0"]).await.contains("loopback only"));
    assert!(
        server
            .refusal(&["demo", "--listen", "127.0.0.1:0", "--database", "sqlite:pagehand.db"])
            .await
            .contains("an admin of its own")
    );
    server.sql("INSERT INTO migrations (version) VALUES (1000)");
    assert!(server.refusal(&["serve", "--listen", "127.0.0.1:0"]).await.contains("Use a newer Pagehand"));
}
