//! Export, erasure, retention and blocking.

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};

use crate::support::*;

/// The page of a verified user.
pub async fn signed_in(server: &Server, id: &str, name: &str) -> Page {
    let claims =
        json!({"sub": id, "name": name, "email": format!("{id}@example.org"), "exp": get_current_timestamp() + 600});
    let key = EncodingKey::from_secret(server.identity_secret.as_bytes()).unwrap();
    Page::open(server, json!({"user_token": jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()})).await
}

pub const WORDS: [&str; 7] = ["zqname", "zqmessage", "zqfile", "zqnote", "zqargument", "zqresult", "zqaddress"];

/// A visitor who has left those words everywhere: details, a message, a file, a trace, a note and a call.
pub async fn talkative_visitor(server: &Server) -> (Page, String) {
    let flow = json!({"version": 1, "edges": [{"from": "start", "to": "echo"}], "nodes": [
        {"id": "start", "type": "start", "on": "message"}, {"id": "echo", "type": "send_message", "text": "Re {{ message }}"}]});
    server.publish(flow).await;
    let mut page = server
        .visitor(json!([function("look_up", json!({"parameters": {"properties": {"to": {"enum": ["zqaddress"]}}}}))]))
        .await;
    page.send(json!({"type": "user_data", "data": r#"{"name": "zqname"}"#})).await;
    page.say("zqmessage").await;
    page.expect_entry("the flow's answer", |entry| entry["text"] == "Re zqmessage").await;
    server.admin.post(&page.path("/join"), json!({})).await;
    page.send_file(server, "zqfile.txt", "contents").await;
    server.admin.post(&page.path("/messages"), json!({"text": "zqnote", "note": true})).await;
    let pending = server.admin.call(&page, json!({"name": "look_up", "arguments": {"a": "zqargument"}}));
    page.answer(json!("zqresult")).await;
    let visitor = format!("/visitors/{}", text(&pending.await.unwrap()["visitor"]));
    (page, visitor)
}

#[tokio::test]
async fn an_export_holds_all_that_an_erasure_then_removes() {
    let server = Server::start().await;
    let (mut page, visitor) = talkative_visitor(&server).await;
    let mut bystander = server.visitor(json!([])).await;
    let member = server.member("Member", &[&server.site]).await;
    assert_eq!(member.send("GET", &format!("{visitor}/export"), Value::Null).await.0, 403);
    assert_eq!(member.send("DELETE", &visitor, Value::Null).await.0, 403);

    let export = server.admin.request("GET", &format!("{visitor}/export")).send().await.unwrap().text().await.unwrap();
    for part in ["zqname", "zqmessage", "zqnote", "zqargument", "zqresult", "Y29udGVudHM=", r#""type":"run""#] {
        assert!(export.contains(part), "{part}");
    }
    assert!(!export.contains(&bystander.conversation) && server.has_stored("zqmessage"));

    let running = server.admin.call(&page, json!({"name": "look_up", "arguments": {"a": "zqargument"}}));
    page.expect("call").await;
    server.admin.expect("DELETE", &visitor, Value::Null).await;
    assert_eq!(ending(&running.await.unwrap()), "interrupted/cancelled");
    assert_eq!(page.expect("rejected").await["code"], "forgotten");
    assert_eq!(server.admin.send("GET", &page.path(""), Value::Null).await.0, 404);
    assert!(server.admin.items("/conversations?q=zqmessage").await.is_empty());
    let call = server.admin.items("/calls").await.pop().unwrap();
    assert_eq!([&call["name"], &call["member"]["name"], &call["status"]], ["look_up", "Admin", "ok"]);
    assert_eq!([&call["arguments"], &call["result"]], ["[erased]"; 2]);
    assert_eq!(server.admin.items(&format!("/calls?conversation={}", page.conversation)).await.len(), 2);
    assert!(server.admin.items(&format!("/calls?conversation={}", bystander.conversation)).await.is_empty());
    let is_gone = || WORDS.iter().all(|word| !server.has_stored(word));
    let has_files = || std::fs::read_dir(server.file("pagehand-files")).unwrap().next().is_some();
    eventually("nothing of theirs is left", async || (is_gone() && !has_files()).then_some(())).await;

    bystander.say("Still here").await;
    let actions = column(&server.admin.items("/admin-log").await[..2], "/action");
    assert_eq!(actions, json!(["visitor.erased", "visitor.exported"]));
}

#[tokio::test]
async fn an_export_names_a_file_that_the_store_has_lost_and_goes_on() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    let lost = page.send_file(&server, "lost.txt", "gone").await;
    page.send_file(&server, "kept.txt", "contents").await;
    std::fs::remove_file(server.file("pagehand-files").join(&lost)).unwrap();

    let visitor = text(&server.admin.get(&page.path("")).await["visitor"]["id"]);
    let export = server.admin.request("GET", &format!("/visitors/{visitor}/export")).send().await.unwrap();
    let lines: Vec<Value> = export.text().await.unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let end = &lines[lines.len() - 3..];
    assert_eq!(column(end, "/type"), json!(["missing_attachment", "entry", "attachment"]));
    assert_eq!([&end[0]["missing_attachment"]["name"], &end[2]["attachment"]["base64"]], ["lost.txt", "Y29udGVudHM="]);
}

#[tokio::test]
async fn retention_is_off_until_it_is_set_and_then_spares_what_is_recent() {
    let mut server = Server::start().await;
    let (page, _) = talkative_visitor(&server).await;
    server.sql("UPDATE conversations SET last_activity_at = last_activity_at - 2678400000");
    let mut silent = Page::open(&server, json!({})).await;
    silent.send(json!({"type": "user_data", "data": r#"{"name": "zqname"}"#})).await;
    silent.round_trip().await;
    server.sql("UPDATE visitors SET described_at = 1");
    let recent = server.visitor(json!([])).await;
    assert_eq!(server.admin.get(&server.site_path("/retention")).await, json!({"days": null}));
    assert_eq!(server.admin.send("PUT", &server.site_path("/retention"), json!({"days": 0})).await.0, 400);
    server.admin.expect("PUT", &server.site_path("/retention"), json!({"days": 30})).await;
    server.restart().await;

    let applied = async || {
        server.admin.items("/admin-log").await.into_iter().find(|event| event["action"] == "retention.applied")
    };
    assert_eq!(eventually("the old one is erased", applied).await["details"]["conversations"], 1);
    assert_eq!(column(&server.admin.items("/conversations").await, "/id"), json!([recent.conversation]));
    assert_eq!(page.reconnect(&server).await.conversation, "");
    eventually("its words are gone", async || {
        (!server.has_stored("zqmessage") && !server.has_stored("zqname")).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_blocked_visitor_is_disconnected_and_kept_out_until_unblocked() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([])).await;
    let path = format!("/visitors/{}/blocked", text(&server.admin.get(&page.path("")).await["visitor"]["id"]));
    server.member("Member", &[&server.site]).await.expect("PUT", &path, json!({"blocked": true})).await;
    assert_eq!(page.expect("rejected").await["code"], "blocked");
    assert_eq!(server.admin.get(&page.path("")).await["status"], "resolved");
    assert_eq!(Page::rejection(&server, page.hello.clone()).await["code"], "blocked");
    server.admin.expect("PUT", &path, json!({"blocked": false})).await;
    page.reconnect(&server).await.say("Sorry").await;
}

#[tokio::test]
async fn a_page_whose_visitor_is_blocked_during_its_hello_is_not_welcomed() {
    let postgres = services::Postgres::start();
    let server = Server::start_on(&postgres.create_database(), &[]).await;
    let mut page = signed_in(&server, "u1", "Una").await;
    page.say("Hello").await;

    // A user's hello reads their conversations after it has found them unblocked.
    let other = server.place().connect().await;
    other
        .batch_execute("BEGIN; LOCK conversations; UPDATE visitors SET blocked = 1 WHERE user_id = 'u1'")
        .await
        .unwrap();
    let mut socket = Page::socket(&server, ORIGIN).await;
    socket.send(page.vanish()).await;
    let sql = "SELECT query FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%visitor_read_seq%'";
    eventually("the hello waits", async || server.place().select(sql).pop()).await;
    other.batch_execute("COMMIT").await.unwrap();
    assert_eq!(socket.expect("rejected").await["code"], "blocked");
    assert_eq!(socket.unread, [] as [Value; 0]);
}

#[tokio::test]
async fn a_block_whose_notice_was_lost_takes_effect_at_the_next_sweep() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    server.sql("UPDATE visitors SET blocked = 1");
    assert_eq!(page.expect("rejected").await["code"], "blocked");
}

#[tokio::test]
async fn a_user_without_a_conversation_can_be_found_unblocked_exported_and_erased() {
    let server = Server::start().await;
    for (id, name) in [("ada", "Ada Zqlovelace"), ("bob", "Bob Byron"), ("cy", "Cy Byron")] {
        signed_in(&server, id, name).await;
    }
    let mut anonymous = server.visitor(json!([])).await;
    anonymous.say("I am not Byron").await;
    let (member, visitors) = (server.member("Member", &[&server.site]).await, server.site_path("/visitors"));
    let find = async |query: &str| member.items(&format!("{visitors}?limit=1&{query}")).await;
    for (query, users) in [
        ("", json!(["cy", "bob", "ada"])),
        ("q=byron", json!(["cy", "bob"])),
        ("q=ZQLOVE", json!(["ada"])),
        ("q=bob@example.org", json!(["bob"])),
        ("q=%C2%A7", json!([])),
        ("blocked=true", json!([])),
    ] {
        assert_eq!(column(&find(query).await, "/user/id"), users, "{query}");
    }
    assert_eq!(server.member("Out", &[]).await.send("GET", &visitors, Value::Null).await.0, 404);
    let other = server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await;
    assert!(server.admin.items(&format!("/sites/{}/visitors?q=byron", text(&other["key"]))).await.is_empty());

    let ids =
        [server.admin.get(&anonymous.path("")).await["visitor"]["id"].take(), find("q=ada").await[0]["id"].take()];
    for id in &ids {
        member.expect("PUT", &format!("/visitors/{}/blocked", text(id)), json!({"blocked": true})).await;
    }
    assert_eq!(column(&find("blocked=true").await, "/id"), json!(ids));
    assert_eq!(column(&find("blocked=true&q=example").await, "/user/id"), json!(["ada"]));
    let ada = format!("/visitors/{}", text(&ids[1]));
    member.expect("PUT", &format!("{ada}/blocked"), json!({"blocked": false})).await;
    let export = server.admin.request("GET", &format!("{ada}/export")).send().await.unwrap();
    assert!(export.text().await.unwrap().contains("Ada Zqlovelace"));
    server.admin.expect("DELETE", &ada, Value::Null).await;
    assert!(find("q=ada").await.is_empty() && !server.has_stored("qlovelace"));
}
