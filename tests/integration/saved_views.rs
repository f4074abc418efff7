//! The filters that a member keeps under a name.

use crate::support::*;

#[tokio::test]
async fn a_view_is_its_members_own_and_follows_their_tags_and_sites() {
    let server = Server::start().await;
    let other = text(&server.admin.post("/sites", json!({"name": "Other", "origins": [ORIGIN]})).await["key"]);
    let ana = server.member("Ana", &[&server.site, &other]).await;
    let mut live = ana.live().await;
    let filter = json!({"status": "open", "site": server.site, "view": "mine", "tag": "Billing", "priority": "high",
        "order": "waiting"});
    let saved = ana.post("/saved-views", json!({"name": " Bills ", "filter": filter})).await;
    live.expect_where("the news", |frame| frame["subject"] == "saved_views").await;
    assert_eq!(ana.items("/saved-views").await, [json!({"id": saved["id"], "name": "Bills", "filter": filter})]);

    let path = format!("/saved-views/{}", text(&saved["id"]));
    assert!(server.admin.items("/saved-views").await.is_empty());
    assert_eq!(server.admin.send("PUT", &path, json!({"name": "Mine", "filter": {}})).await.0, 404);
    assert_eq!(server.admin.send("DELETE", &path, Value::Null).await.0, 404);
    for (name, filter, status) in [
        ("bills", json!({}), 409),
        (" ", json!({}), 400),
        ("Typo", json!({"tags": "billing"}), 400),
        ("Two", json!({"tag": "a,b"}), 400),
        ("Elsewhere", json!({"site": "site_0"}), 404),
    ] {
        assert_eq!(ana.send("POST", "/saved-views", json!({"name": name, "filter": filter})).await.0, status, "{name}");
    }
    ana.expect("PUT", &path, json!({"name": "BILLS", "filter": filter})).await;
    ana.post("/saved-views", json!({"name": "Everywhere", "filter": {"tag": "billing"}})).await;
    ana.post("/saved-views", json!({"name": "Other", "filter": {"site": other}})).await;

    let mut tags = Vec::new();
    for site in [&server.site, &other] {
        let list = format!("/sites/{site}/tags");
        tags.push(format!("{list}/{}", text(&server.admin.post(&list, json!({"name": "billing"})).await["id"])));
    }
    for (tag, expected) in tags.iter().zip([json!(["money", "billing", null]), json!(["money", "money", null])]) {
        server.admin.expect("PUT", tag, json!({"name": "money"})).await;
        assert_eq!(column(&ana.items("/saved-views").await, "/filter/tag"), expected);
    }

    server.admin.expect("DELETE", &format!("/sites/{other}"), Value::Null).await;
    assert_eq!(column(&ana.items("/saved-views").await, "/name"), json!(["BILLS", "Everywhere"]));
    let id = text(&ana.get("/session").await["member"]["id"]);
    server.admin.expect("PATCH", &format!("/members/{id}"), json!({"sites": []})).await;
    assert_eq!(column(&ana.items("/saved-views").await, "/name"), json!(["Everywhere"]));

    let mut last = Value::Null;
    for index in 1..20 {
        last = ana.post("/saved-views", json!({"name": index.to_string(), "filter": {}})).await;
    }
    let one_more = json!({"name": "One more", "filter": {}});
    assert_eq!(ana.send("POST", "/saved-views", one_more.clone()).await.0, 400);
    ana.expect("DELETE", &format!("/saved-views/{}", text(&last["id"])), Value::Null).await;
    ana.post("/saved-views", one_more).await;
}
