//! Erasing in steps: what is gone at once, and what is deleted afterwards.

use crate::{
    privacy::{WORDS, talkative_visitor},
    support::{webhooks::*, *},
};

/// Makes the steps fail, and leaves the first write of an erasure alone.
const STALL: &str = "ALTER TABLE run_steps RENAME COLUMN run_id TO misplaced";
const RESUME: &str = "ALTER TABLE run_steps RENAME COLUMN misplaced TO run_id";

async fn assert_missing(server: &Server, paths: &[String]) {
    let mut found = Vec::new();
    for path in paths {
        if server.admin.send("GET", path, Value::Null).await.0 != 404 {
            found.push(path);
        }
    }
    assert!(found.is_empty(), "{found:?}");
}

/// The routes that lead to a talkative visitor's data by an id.
async fn paths_to(server: &Server, page: &Page, visitor: &str) -> Vec<String> {
    let run = server.admin.items(&page.path("/runs")).await.remove(0);
    let entries = server.admin.items(&page.path("/entries")).await;
    let file = entries.iter().find_map(|entry| entry["attachments"][0]["id"].as_str()).unwrap();
    let call = entries.iter().find_map(|entry| entry["call"]["id"].as_str()).unwrap();
    let (run, export) = (format!("/runs/{}", text(&run["id"])), format!("{visitor}/export"));
    let own = [export, run, format!("/attachments/{file}"), format!("/calls/{call}")];
    own.into_iter().chain(["", "/entries", "/runs"].map(|rest| page.path(rest))).collect()
}

async fn crash_and_finish(server: &mut Server) {
    assert!(server.has_stored("zqmessage"));
    server.kill().await;
    server.sql(RESUME);
    server.restart().await;
    let is_done = || server.place().select("SELECT subject FROM erasures").is_empty();
    let is_gone = || WORDS.iter().all(|word| !server.has_stored(word));
    eventually("nothing is left", async || (is_done() && is_gone()).then_some(())).await;
}

#[tokio::test]
async fn a_visitor_is_gone_at_once_and_a_crash_only_delays_the_rest() {
    let (mut server, receiver) =
        (Server::start_with(&["--allow-network", "127.0.0.1"]).await, Receiver::start(204).await);
    let webhook = subscribe(&server, &receiver.url, &["conversation.created"]).await;
    let (mut page, visitor) = talkative_visitor(&server).await;
    let paths = paths_to(&server, &page, &visitor).await;
    receiver.await_requests(1).await;

    server.sql(STALL);
    assert_eq!(server.admin.send("DELETE", &visitor, Value::Null).await.0, 500);
    assert_eq!(page.expect("rejected").await["code"], "forgotten");
    assert_missing(&server, &paths).await;
    let of_site = ["/runs", "/visitors", "/visitors?q=zqname"].map(|rest| server.site_path(rest));
    let others = ["/conversations", "/conversations?q=zqmessage", "/calls", &format!("{webhook}/deliveries")];
    for list in of_site.iter().map(String::as_str).chain(others) {
        assert!(server.admin.items(list).await.is_empty(), "{list}");
    }

    // A delivery of theirs that comes due meanwhile is not sent.
    server.sql("UPDATE deliveries SET status = 'pending', due_at = 1");
    let bystander = server.visitor(json!([])).await;
    let sent = receiver.await_requests(2).await;
    assert_eq!(sent[1].1["data"]["conversation"], bystander.conversation);

    crash_and_finish(&mut server).await;
    assert_eq!(column(&server.admin.items("/calls").await, "/arguments"), json!(["[erased]"]));
    assert_eq!(receiver.requests().iter().filter(|(id, _)| *id == sent[0].0).count(), 1);
}

#[tokio::test]
async fn a_site_is_gone_at_once_and_a_crash_only_delays_the_rest() {
    let mut server = Server::start().await;
    let member = server.member("Member", &[&server.site]).await;
    let (first, visitor) = talkative_visitor(&server).await;
    let mut paths = paths_to(&server, &first, &visitor).await;
    let (second, visitor) = talkative_visitor(&server).await;
    paths.extend(paths_to(&server, &second, &visitor).await);
    for (path, methods) in server.admin.get("/openapi.json").await["paths"].as_object().unwrap() {
        let path = path.replace("/sites/{key}", &server.site_path(""));
        if path.contains(&server.site) && !path.contains('{') && methods["get"].is_object() {
            paths.push(format!("{path}?q=zq"));
        }
    }
    assert!(paths.len() > 22);
    assert_eq!(member.send("DELETE", &server.site_path(""), Value::Null).await.0, 403);

    server.sql(STALL);
    server.admin.expect("DELETE", &server.site_path(""), Value::Null).await;
    assert_missing(&server, &paths).await;
    for list in ["/sites", "/conversations", "/conversations?q=zqmessage", "/calls"] {
        assert!(server.admin.items(list).await.is_empty(), "{list}");
    }
    for mut page in [first, second] {
        page.expect("rejected").await;
    }
    assert_eq!(Page::rejection(&server, json!({})).await["code"], "unknown_site");
    assert_eq!(server.admin.send("DELETE", &server.site_path(""), Value::Null).await.0, 404);
    assert_eq!(column(&server.admin.items("/members").await, "/sites"), json!([[], []]));
    let event = server.admin.items("/admin-log").await.remove(0);
    assert_eq!([&event["action"], &event["details"]["name"]], ["site.deleted", "Shop"]);

    crash_and_finish(&mut server).await;
    assert!(server.place().select("SELECT key FROM sites UNION SELECT id FROM calls").is_empty());
}

#[tokio::test]
async fn a_long_history_has_left_the_files_when_the_erasure_answers_and_its_neighbour_stays_whole() {
    let server = Server::start().await;
    let (erased, kept) = (server.joined_visitor(json!([])).await, server.joined_visitor(json!([])).await);
    for message in 0..70 {
        let words = if message % 10 == 0 { 400 } else { 8 };
        for (page, mark) in [(&erased, "zqgone"), (&kept, "zqkept")] {
            let text: Vec<_> = (0..words).map(|word| format!("w{word}m{message}{mark}")).collect();
            server.admin.post(&page.path("/messages"), json!({"text": text.join(" ")})).await;
        }
        server.admin.post(&erased.path("/calls"), json!({"name": "missing", "arguments": {"a": "zqgone"}})).await;
    }
    let visitor = text(&server.admin.get(&erased.path("")).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert!(!server.has_stored("zqgone"));
    assert_eq!(server.admin.items("/calls?limit=200").await.len(), 70);
    for word in ["w0m0zqkept", "w399m30zqkept", "w7m69zqkept"] {
        assert_eq!(
            column(&server.admin.items(&format!("/conversations?q={word}")).await, "/id"),
            json!([kept.conversation])
        );
    }
    let visitor = text(&server.admin.get(&kept.path("")).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert!(!server.has_stored("zqkept"));
    if server.postgres_url().is_none() {
        assert_eq!(server.place().select("PRAGMA integrity_check"), ["ok"]);
    }
}
