//! An edit never undoes a change that it did not see, and a repeated write happens once.

use futures_util::future::join_all;

use crate::support::*;

fn change(path: &str, from: impl Into<Value>, to: impl Into<Value>) -> Value {
    json!({"changes": [{"path": Vec::from_iter(path.split('/')), "from": from.into(), "to": to.into()}]})
}

async fn add(server: &Server, list: &str, body: Value) -> String {
    text(&server.admin.post(list, body).await["id"])
}

#[tokio::test]
async fn each_thing_takes_an_edit_once_and_refuses_a_stale_one() {
    let server = Server::start().await;
    let site = |rest: &str| server.site_path(rest);
    let member = add(&server, "/members", json!({"email": "mia@example.com", "name": "Mia", "role": "admin"})).await;
    let article = add(&server, &site("/articles"), json!({"title": "Hours", "text": "Open on Mondays."})).await;
    let reply = add(&server, &site("/canned-replies"), json!({"name": "hi", "text": "Hello"})).await;
    let webhook = json!({"url": format!("{}/healthz", server.url), "events": ["call.ended"]});
    let webhook = add(&server, &site("/webhooks"), webhook).await;
    let hours = json!({"time_zone": "UTC", "periods": [{"day": "monday", "from": "09:00", "to": "17:00"}]});
    server.admin.expect("PUT", &site("/hours"), json!({"hours": hours})).await;

    for (route, path, [before, first, second]) in [
        (site("/edits"), "appearance/color", ["#4f46e5", "#000000", "#ffffff"].map(Value::from)),
        (site("/hours/edits"), "hours/time_zone", ["UTC", "Asia/Tokyo", "Europe/Rome"].map(Value::from)),
        (site("/mail/edits"), "reply_to", [Value::Null, "a@example.com".into(), "b@example.com".into()]),
        (site("/wording/edits"), "overrides/it/title", [Value::Null, "Aiuto".into(), "Ciao".into()]),
        (site("/retention/edits"), "days", [Value::Null, 30.into(), 7.into()]),
        (site("/regions/edits"), "private", [json!([]), json!([".card"]), json!([".iban"])]),
        (site("/policies/edits?name=refund"), "callers", [Value::Null, json!(["member"]), json!(["ai"])]),
        (site(&format!("/articles/{article}/edits")), "text", ["Open on Mondays.", "Zebras.", "No."].map(Value::from)),
        (site(&format!("/canned-replies/{reply}/edits")), "text", ["Hello", "Hi", "Hey"].map(Value::from)),
        (format!("/members/{member}/edits"), "name", ["Mia", "Mia A", "Mia B"].map(Value::from)),
        (
            format!("/webhooks/{webhook}/edits"),
            "events",
            ["call.ended", "message.created", "conversation.left"].map(|one| json!([one])),
        ),
    ] {
        let saved = server.admin.post(&route, change(path, before.clone(), first.clone())).await;
        let edited = saved.get("policy").unwrap_or(&saved);
        assert_eq!(edited.pointer(&format!("/{path}")), Some(&first), "{route}");
        let (status, refusal) = server.admin.send("POST", &route, change(path, before.clone(), second)).await;
        assert_eq!((status, &refusal["code"]), (409, &json!("edit_conflict")), "{route}");
        // Both wanted the same, which is no conflict.
        server.admin.post(&route, change(path, before, first)).await;
    }
    assert_eq!(server.admin.items(&site("/passages?q=zebras")).await[0]["article"]["title"], "Hours");

    let edits = format!("/members/{member}/edits");
    server.admin.expect("PATCH", &format!("/members/{member}"), json!({"role": "member"})).await;
    assert_eq!(server.admin.post(&edits, change("name", "Mia A", "Mia C")).await["role"], "member");
    for bad in [
        change("password", Value::Null, PASSWORD),
        change("has_password", false, true),
        change("name", "Mia C", Value::Null),
        change("name/first", Value::Null, "Mia"),
        change("role", "member", "owner"),
        json!({"changes": [{"path": [], "from": null, "to": 1}]}),
    ] {
        assert_eq!(server.admin.send("POST", &edits, bad.clone()).await.0, 400, "{bad}");
    }
}

#[tokio::test]
async fn of_edits_at_one_moment_those_to_different_values_merge_and_one_wins_the_same_value() {
    let server = Server::start().await;
    let route = server.site_path("/wording/edits");
    let tags = ["da", "de", "es", "fi", "fr", "it", "nl", "sv"];
    let edit = |path: String, to: &str| server.admin.send("POST", &route, change(&path, Value::Null, to));
    let apart = join_all(tags.map(|tag| edit(format!("overrides/{tag}/title"), tag)));
    let together = join_all(tags.map(|tag| edit("overrides/pl/title".into(), tag)));
    let (apart, together) = tokio::join!(apart, together);

    assert!(apart.iter().all(|(status, _)| *status == 200));
    let winners: Vec<_> = tags.iter().zip(&together).filter(|(_, answer)| answer.0 == 200).collect();
    let stored = server.admin.get(&server.site_path("/wording")).await["overrides"].take();
    assert_eq!((winners.len(), &stored["pl"]["title"]), (1, &json!(winners[0].0)));
    assert!(tags.iter().all(|tag| stored[tag]["title"] == *tag), "{stored}");
}

#[tokio::test]
async fn a_write_with_an_idempotency_key_happens_once() {
    let server = Server::start().await;
    let api = server.admin.with_header("idempotency-key", "one");
    let logged = async || server.admin.items("/admin-log").await.len();
    let site = |rest: &str| server.site_path(rest);
    for (route, body) in [
        ("/sites".into(), json!({"name": "Other", "origins": [ORIGIN]})),
        ("/members".into(), json!({"email": "mia@example.com", "name": "Mia", "role": "member"})),
        (site("/articles"), json!({"title": "Hours", "text": "Open on Mondays."})),
        (site("/canned-replies"), json!({"name": "hi", "text": "Hello"})),
        (site("/webhooks"), json!({"url": format!("{}/healthz", server.url), "events": ["call.ended"]})),
        (site("/identity-secret"), Value::Null),
        (site("/edits"), change("appearance/color", "#4f46e5", "#000000")),
    ] {
        let before = logged().await;
        let answers = join_all([(); 4].map(|()| api.post(&route, body.clone()))).await;
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{route}");
        assert_eq!(logged().await, before + 1, "{route}");
    }
    let another = api.send("POST", "/sites", json!({"name": "Third", "origins": [ORIGIN]})).await;
    assert_eq!(another.1["code"], "idempotency_key_reused");
    let colleague = server.member("Ana", &[&server.site]).await.with_header("idempotency-key", "one");
    colleague.post(&site("/canned-replies"), json!({"name": "bye", "text": "Goodbye"})).await;

    let token = api.post("/tokens", json!({"name": "Script"})).await;
    assert_eq!(api.send("POST", "/tokens", json!({"name": "Script"})).await.1["code"], "already_created");
    assert!(!server.has_stored(&text(&token["token"])));
}

#[tokio::test]
async fn the_last_admin_who_can_sign_in_stays_one() {
    let server = Server::start().await;
    let own = format!("/members/{}", text(&server.admin.get("/session").await["member"]["id"]));
    let invited = add(&server, "/members", json!({"email": "new@example.com", "name": "New", "role": "admin"})).await;
    for (method, route, body) in [
        ("PATCH", own.clone(), json!({"role": "member"})),
        ("POST", format!("{own}/edits"), change("role", "admin", "member")),
        ("DELETE", own.clone(), Value::Null),
    ] {
        assert_eq!(server.admin.send(method, &route, body).await.1["code"], "last_admin", "{method}");
    }
    server.admin.expect("PATCH", &format!("/members/{invited}"), json!({"password": PASSWORD})).await;
    server.admin.expect("PATCH", &own, json!({"role": "member"})).await;
}
