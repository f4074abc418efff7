//! The outbox, through webhooks. `tests/browser/webhooks` checks signatures with the specification's own library.

use std::collections::HashSet;

use crate::support::{webhooks::*, *};

async fn start() -> Server {
    Server::start_with(&["--allow-network", "127.0.0.1"]).await
}

async fn await_latest(server: &Server, webhook: &str, wanted: impl Fn(&Value) -> bool) -> Value {
    eventually("the delivery is as expected", async || log(server, webhook).await.into_iter().next().filter(&wanted))
        .await
}

#[tokio::test]
async fn a_conversation_is_told_without_its_notes_or_sensitive_values() {
    let (server, receiver) = (start().await, Receiver::start(204).await);
    let events = [
        "conversation.created",
        "message.created",
        "conversation.joined",
        "call.ended",
        "conversation.left",
        "conversation.resolved",
    ];
    let webhook = subscribe(&server, &receiver.url, &events).await;
    let mut page = server.joined_visitor(json!([function("get_card", json!({"sensitive": true}))])).await;
    server.admin.post(&page.path("/messages"), json!({"text": "PRIVATE note", "note": true})).await;
    let pending = server.admin.call(&page, json!({"name": "get_card", "arguments": {"pin": "PRIVATE argument"}}));
    page.answer(json!("PRIVATE result")).await;
    pending.await.unwrap();
    server.admin.post(&page.path("/leave"), json!({})).await;
    server.admin.post(&page.path("/resolve"), json!({})).await;

    await_latest(&server, &webhook, |latest| latest["payload"]["type"] == "conversation.resolved").await;
    assert_eq!(log(&server, &webhook).await.len(), events.len());
    let mut requests = receiver.await_requests(events.len()).await;
    requests.sort_by(|a, b| a.0.cmp(&b.0));
    let bodies: Vec<_> = requests.into_iter().map(|(_, body)| body).collect();
    assert_eq!(column(&bodies, "/type"), json!(events));
    assert!(bodies.iter().all(|body| body["data"]["conversation"] == page.conversation));
    assert_eq!(bodies[1]["data"]["entry"]["text"], "Hello");
    let call = &bodies[3]["data"]["entry"]["call"];
    assert_eq!([&call["status"], &call["arguments"], &call["result"]], ["ok", "[masked]", "[masked]"]);
    assert!(!json!(bodies).to_string().contains("PRIVATE"));
}

#[tokio::test]
async fn a_webhook_hears_only_its_own_site_and_events() {
    let (server, receiver) = (start().await, Receiver::start(200).await);
    let other = server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await;
    let new = json!({"url": receiver.url, "events": ["message.created", "call.ended"]});
    let elsewhere = server.admin.post(&format!("/sites/{}/webhooks", text(&other["key"])), new).await;
    let webhook = subscribe(&server, &receiver.url, &["call.ended"]).await;
    let page = server.joined_visitor(json!([])).await;
    server.admin.call(&page, json!({"name": "missing"})).await.unwrap();

    let delivery = await_latest(&server, &webhook, |latest| latest["status"] == "delivered").await;
    assert_eq!(ending(&delivery["payload"]["data"]["entry"]["call"]), "refused/unknown_function");
    assert_eq!(log(&server, &webhook).await.len(), 1);
    assert!(log(&server, &format!("/webhooks/{}", text(&elsewhere["id"]))).await.is_empty());
}

#[tokio::test]
async fn a_site_without_webhooks_writes_no_journal() {
    let (server, receiver) = (start().await, Receiver::start(200).await);
    let webhook = subscribe(&server, &receiver.url, &["message.created"]).await;
    server.admin.expect("DELETE", &webhook, Value::Null).await;
    server.sql("DROP TABLE journal");
    let page = server.visitor(json!([])).await;
    server.admin.post(&page.path("/messages"), json!({"text": "This would fail if it were journaled."})).await;
}

#[tokio::test]
async fn a_failure_is_retried_under_one_id_until_the_tries_run_out_and_can_then_be_resent() {
    let (server, receiver) = (start().await, Receiver::start(307).await);
    let webhook = subscribe(&server, &receiver.url, &["message.created"]).await;
    server.visitor(json!([])).await;
    let second = await_latest(&server, &webhook, |latest| latest["attempts"] == 2).await;
    assert!(text(&second["outcome"]).contains("Redirects are not followed"));
    assert_eq!(receiver.await_requests(2).await.len(), 2);

    receiver.answer(500);
    server.sql("UPDATE deliveries SET attempts = 10, due_at = 0");
    let failed = await_latest(&server, &webhook, |latest| latest["status"] == "failed").await;
    assert_eq!((&failed["outcome"], &failed["due_at"]), (&json!("500 Internal Server Error"), &Value::Null));

    receiver.answer(200);
    server.admin.post(&format!("{webhook}/deliveries/{}/resend", text(&failed["id"])), json!({})).await;
    await_latest(&server, &webhook, |latest| latest["status"] == "delivered").await;
    assert_eq!(receiver.requests(), vec![(text(&failed["id"]), failed["payload"].clone()); 4]);
}

#[tokio::test]
async fn no_acknowledged_message_is_lost_in_a_crash() {
    let (mut server, receiver) = (start().await, Receiver::start(HANG).await);
    subscribe(&server, &receiver.url, &["message.created"]).await;
    let page = server.visitor(json!([])).await;
    let in_flight = receiver.await_requests(1).await.remove(0);
    // Holds the rest back in the journal.
    server.sql("ALTER TABLE deliveries RENAME TO held");
    for number in 0..70 {
        server.admin.post(&page.path("/messages"), json!({"text": number.to_string()})).await;
    }
    server.kill().await;
    receiver.answer(200);
    server.sql("ALTER TABLE held RENAME TO deliveries; UPDATE deliveries SET due_at = due_at - 45000");
    server.restart().await;

    let requests = receiver.await_requests(72).await;
    assert_eq!(requests.iter().filter(|request| **request == in_flight).count(), 2);
    let texts: HashSet<_> = requests.iter().map(|(_, body)| text(&body["data"]["entry"]["text"])).collect();
    assert_eq!(texts.len(), 71);
}

#[tokio::test]
async fn an_endpoint_that_hangs_holds_four_tries_and_delays_no_other() {
    let (server, slow, quick) = (start().await, Receiver::start(HANG).await, Receiver::start(200).await);
    let stuck = subscribe(&server, &slow.url, &["message.created"]).await;
    let page = server.visitor(json!([])).await;
    for _ in 0..10 {
        server.admin.post(&page.path("/messages"), json!({"text": "Ahead in the queue"})).await;
    }
    slow.await_requests(4).await;
    eventually("all have left the journal", async || (log(&server, &stuck).await.len() == 11).then_some(())).await;
    let other = subscribe(&server, &quick.url, &["message.created"]).await;
    server.admin.post(&format!("{other}/test"), json!({})).await;
    assert_eq!(quick.await_requests(1).await[0].1["type"], "webhook.test");
    let in_flight = |delivery: &&Value| delivery["attempts"] == 1 && delivery["outcome"].is_null();
    let backlog = log(&server, &stuck).await;
    assert!(backlog.iter().filter(in_flight).count() <= 4);
    assert!(backlog.iter().any(|delivery| delivery["attempts"] == 0));
}

#[tokio::test]
async fn gone_turns_the_webhook_off() {
    let (server, receiver) = (start().await, Receiver::start(410).await);
    let webhook = subscribe(&server, &receiver.url, &["message.created"]).await;
    server.visitor(json!([])).await;
    await_latest(&server, &webhook, |latest| latest["status"] == "failed").await;
    assert_eq!(server.admin.items(&format!("/sites/{}/webhooks", server.site)).await[0]["enabled"], false);
    assert_eq!(server.admin.send("POST", &format!("{webhook}/test"), json!({})).await.1["code"], "webhook_disabled");
}

#[tokio::test]
async fn a_loopback_receiver_is_refused_unless_the_operator_allows_it() {
    let (server, receiver) = (Server::start().await, Receiver::start(200).await);
    for url in [receiver.url.clone(), receiver.url.replace("127.0.0.1", "localhost")] {
        let webhook = subscribe(&server, &url, &["message.created"]).await;
        server.admin.post(&format!("{webhook}/test"), json!({})).await;
        let refused = await_latest(&server, &webhook, |latest| latest["status"] == "failed").await;
        assert!(text(&refused["outcome"]).contains("--allow-network"), "{refused}");
    }
    assert_eq!(receiver.requests(), []);
}

#[tokio::test]
async fn bad_webhooks_and_non_admins_are_refused() {
    let (server, receiver) = (start().await, Receiver::start(200).await);
    let path = format!("/sites/{}/webhooks", server.site);
    for (url, events) in [
        ("not a URL".into(), json!(["call.ended"])),
        (receiver.url.replace("http:", "ftp:"), json!(["call.ended"])),
        (receiver.url.replace("//", "//user:password@"), json!(["call.ended"])),
        (receiver.url.clone(), json!([])),
        (receiver.url.clone(), json!(["note.created"])),
    ] {
        assert_eq!(server.admin.send("POST", &path, json!({"url": url, "events": events})).await.0, 400, "{url}");
    }
    for _ in 0..10 {
        subscribe(&server, &receiver.url, &["call.ended"]).await;
    }
    let one_more = json!({"url": receiver.url, "events": ["call.ended"]});
    assert_eq!(server.admin.send("POST", &path, one_more).await.1["code"], "too_many_webhooks");
    assert!(!server.admin.get(&path).await.to_string().contains("whsec_"));
    assert_eq!(server.member("Member", &[&server.site]).await.send("GET", &path, Value::Null).await.0, 403);
}

#[tokio::test]
async fn old_deliveries_are_pruned() {
    let (mut server, receiver) = (start().await, Receiver::start(200).await);
    let webhook = subscribe(&server, &receiver.url, &["message.created"]).await;
    let send = async || {
        server.admin.post(&format!("{webhook}/test"), json!({})).await;
        await_latest(&server, &webhook, |latest| latest["status"] == "delivered").await
    };
    let (old, recent) = (send().await, send().await);
    server.sql(&format!("UPDATE deliveries SET id = 'msg_00' WHERE id = '{}'", text(&old["id"])));
    server.restart().await;
    let kept =
        eventually("it is pruned", async || Some(log(&server, &webhook).await).filter(|log| log.len() == 1)).await;
    assert_eq!(kept, [recent]);
}
