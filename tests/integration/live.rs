//! What the console's socket announces, and to whom. And what is left for a console that was not listening.

use crate::{
    privacy::signed_in,
    support::{webhooks::*, *},
};

async fn expect_update(live: &mut Socket, subject: &str) -> Value {
    live.expect_where(subject, |frame| frame["type"] == "updated" && frame["subject"] == subject).await
}

/// Their id, and their console.
async fn member(server: &Server, name: &str, sites: &[&str]) -> (String, Api) {
    let email = format!("{name}@example.com");
    let new = json!({"email": email, "name": name, "role": "member", "password": PASSWORD, "sites": sites});
    let id = text(&server.admin.post("/members", new).await["id"]);
    (id, Api::console(&server.url, &email).await)
}

async fn upload_for(api: &Api, page: &Page) -> reqwest::Response {
    let query = [("name", "zqunsent.txt"), ("conversation", &page.conversation)];
    api.request("POST", "/attachments").query(&query).body("contents").send().await.unwrap()
}

#[tokio::test]
async fn each_change_is_told_to_those_who_may_see_it() {
    let server = Server::start_with(&["--allow-network", "127.0.0.1"]).await;
    let (site, admin) = (server.site.as_str(), &server.admin);
    let (insider, outsider) = (member(&server, "in", &[site]).await.1, member(&server, "out", &[]).await.1);
    let (mut live, mut inside, mut outside) = (admin.live().await, insider.live().await, outsider.live().await);

    let webhook = subscribe(&server, &Receiver::start(204).await.url, &["message.created"]).await;
    assert_eq!(expect_update(&mut live, "settings").await["site"], site);
    let flow = json!({"version": 1, "edges": [{"from": "start", "to": "say"}], "nodes": [
        {"id": "start", "type": "start", "on": "message"}, {"id": "say", "type": "send_message", "text": "Hi"}]});
    admin.expect("PUT", &server.site_path("/flow"), json!({"flow": flow, "revision": 0})).await;
    expect_update(&mut live, "flow").await;
    admin.post(&server.site_path("/flow/versions"), json!({"revision": 1})).await;
    let mut page = server.visitor(json!([function("get_cart", json!({}))])).await;
    expect_update(&mut live, "functions").await;
    assert_eq!(format!("/webhooks/{}", text(&expect_update(&mut live, "deliveries").await["id"])), webhook);
    page.send(json!({"type": "user_data", "data": r#"{"plan": "gold"}"#})).await;
    let visitor = expect_update(&mut inside, "visitors").await["id"].clone();
    let run = expect_update(&mut inside, "runs").await;
    assert_eq!(run["id"], admin.items(&page.path("/runs")).await[0]["id"]);

    admin.expect("DELETE", &format!("/visitors/{}", text(&visitor)), Value::Null).await;
    assert_eq!(inside.expect("erased").await["id"], page.conversation);
    assert_eq!(inside.expect("erased").await["id"], visitor);
    // The publication, and not the webhook.
    expect_update(&mut inside, "settings").await;
    assert!(inside.unread.iter().all(|frame| frame["subject"].is_null() || frame["subject"] == "runs"));

    outsider.post("/tokens", json!({"name": "Mine"})).await;
    assert_eq!(expect_update(&mut outside, "settings").await["site"], Value::Null);
    assert!(outside.unread.iter().all(|frame| frame["type"] == "resync"), "{:?}", outside.unread);
}

#[tokio::test]
async fn a_conversation_is_announced_when_it_is_superseded_or_read_elsewhere() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    let first = page.conversation.clone();
    let is_about_first = |frame: &Value| frame["type"] == "changed" && frame["conversation"] == first;
    let mut live = server.admin.live().await;
    server.admin.post(&page.path("/read"), json!({"seq": 1})).await;
    live.expect_where("the read mark", is_about_first).await;

    server.sql("UPDATE conversations SET status = 'resolved', last_activity_at = 1");
    let mut live = server.admin.live().await;
    page.say("A new matter").await;
    live.expect_where("the older conversation", is_about_first).await;
    assert_eq!(server.admin.get(&format!("/conversations/{first}")).await["superseded"], true);
}

#[tokio::test]
async fn an_erasure_or_a_removal_takes_unsent_files_along_and_can_be_asked_about_later() {
    let server = Server::start().await;
    let (mia, mias_console) = member(&server, "mia", &[&server.site]).await;
    let (mut erased, kept) = (signed_in(&server, "ada", "Ada").await, server.visitor(json!([])).await);
    erased.say("Hello").await;
    let visitor = text(&server.admin.get(&erased.path("")).await["visitor"]["id"]);
    let id_of = async |response: reqwest::Response| text(&response.json::<Value>().await.unwrap()["id"]);
    let theirs = text(&erased.upload(&server, "zqunsent.txt", "contents").await.1["id"]);
    let for_them = id_of(upload_for(&mias_console, &erased).await).await;
    let for_another = id_of(upload_for(&mias_console, &kept).await).await;
    let is_stored = |id: &str| server.file(&format!("pagehand-files/{id}")).exists();
    assert!([&theirs, &for_them, &for_another].into_iter().all(|id| is_stored(id)));
    let ids = json!({"ids": [erased.conversation, visitor, kept.conversation, server.site, mia, "theme"]});
    let gone = async |api: &Api| api.post("/gone", ids.clone()).await["ids"].clone();
    assert_eq!(gone(&mias_console).await, json!([]));

    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    eventually("their files are gone", async || (!is_stored(&theirs) && !is_stored(&for_them)).then_some(())).await;
    assert!(is_stored(&for_another));
    assert_eq!(upload_for(&mias_console, &erased).await.status(), 404);
    assert_eq!(gone(&mias_console).await, json!([erased.conversation, visitor]));
    // Nothing tells an outsider what exists.
    let outsider = member(&server, "out", &[]).await.1;
    assert_eq!(gone(&outsider).await, json!([erased.conversation, visitor, kept.conversation, server.site]));
    assert_eq!(upload_for(&outsider, &kept).await.status(), 404);
    assert_eq!(gone(&Api::anonymous(&server.url)).await, json!([]));

    server.cli(&["member", "remove", "mia@example.com"]).await;
    eventually("her file is gone", async || (!is_stored(&for_another)).then_some(())).await;
    assert_eq!(gone(&mias_console).await, json!([mia]));
    assert_eq!(server.admin.send("POST", "/gone", json!({"ids": vec!["con_1"; 201]})).await.0, 400);
}
