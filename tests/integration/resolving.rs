//! Idle conversations resolve themselves.

use crate::support::{webhooks::*, *};

const HOUR_MS: i64 = 3_600_000;

fn let_time_pass(server: &Server, ms: i64) {
    server.sql(&format!(
        "UPDATE conversations SET created_at = created_at - {ms}, last_activity_at = last_activity_at - {ms},
             idled_at = idled_at - {ms};
         UPDATE entries SET created_at = created_at - {ms};
         UPDATE episodes SET opened_at = opened_at - {ms}, began_at = began_at - {ms}"
    ));
}

async fn answered_visitor(server: &Server, functions: Value) -> Page {
    let page = server.visitor(functions).await;
    server.admin.post(&page.path("/messages"), json!({"text": "It is on its way."})).await;
    page
}

#[tokio::test]
async fn an_idle_conversation_is_resolved_quietly_unless_someone_is_owed_something() {
    let server = Server::start_with(&["--allow-network", "127.0.0.1"]).await;
    let (admin, path) = (&server.admin, server.site_path("/resolving"));
    assert_eq!(admin.get(&path).await, json!({"idle_minutes": 3 * 24 * 60}));
    assert_eq!(admin.send("PUT", &path, json!({"idle_minutes": 4})).await.0, 400);
    let receiver = Receiver::start(200).await;
    subscribe(&server, &receiver.url, &["conversation.resolved"]).await;

    let unanswered = server.visitor(json!([])).await;
    let joined = server.joined_visitor(json!([])).await;
    let mut wrote_again = answered_visitor(&server, json!([])).await;
    wrote_again.say("When?").await;
    let [snoozed, woken] = [answered_visitor(&server, json!([])).await, answered_visitor(&server, json!([])).await];
    for page in [&snoozed, &woken] {
        admin.post(&page.path("/snooze"), json!({"until": (jiff::Timestamp::now() + PATIENCE * 60).to_string()})).await;
    }
    admin.post(&woken.path("/wake"), json!({})).await;
    let mut in_a_call = answered_visitor(&server, json!([function("refund", json!({}))])).await;
    let _call = admin.call(&in_a_call, json!({"name": "refund", "timeout_s": 60}));
    in_a_call.expect("call").await;
    let undelivered = answered_visitor(&server, json!([])).await;
    server.sql(&format!(
        r#"UPDATE conversations SET preview = '{{"author":{{"kind":"api","name":"A"}},"text":"Hi","undelivered":true}}'
           WHERE id = '{}'"#,
        undelivered.conversation
    ));
    let noted = answered_visitor(&server, json!([])).await;
    let nodes =
        json!([{"id": "start", "type": "start", "on": "message"}, {"id": "ask", "type": "ask", "text": "Which?"}]);
    let mut answered = answered_visitor(&server, json!([])).await;
    server.publish(json!({"version": 1, "nodes": nodes, "edges": [{"from": "start", "to": "ask"}]})).await;
    // The oldest go first, so once this one is resolved, all the others have had their turn.
    let mut asked = server.visitor(json!([])).await;
    server.expect_runs(&["waiting"]).await;

    let_time_pass(&server, 48 * HOUR_MS);
    admin.post(&noted.path("/messages"), json!({"text": "I have asked the carrier.", "note": true})).await;
    let before = admin.get(&answered.path("")).await;
    admin.expect("PUT", &path, json!({"idle_minutes": 60})).await;
    asked.expect_entry("the resolving", |entry| entry["event"]["type"] == "resolved").await;
    server.expect_runs(&["stopped"]).await;
    let kept = [unanswered, joined, wrote_again, snoozed, woken, in_a_call, undelivered, noted];
    for (place, page) in kept.iter().enumerate() {
        assert_ne!(admin.get(&page.path("")).await["status"], "resolved", "{place}");
    }

    let after = admin.get(&answered.path("")).await;
    assert_eq!((&after["status"], &after["members"]), (&json!("resolved"), &json!([])));
    assert_eq!(after["last_activity_at"], before["last_activity_at"], "retention counts from it");
    let entries = admin.items(&answered.path("/entries")).await;
    let [.., reply, resolving] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!((&resolving["author"]["kind"], &resolving["rating"]), (&json!("system"), &Value::Null));
    assert_eq!(server.episodes(&after["visitor"]["id"]).await[0]["resolved_at"], reply["created_at"]);
    for (_, payload) in receiver.await_requests(2).await {
        assert_eq!(payload["data"]["entry"]["author"]["kind"], "system");
    }

    // The day in which a visitor can reopen it begins with the resolving.
    let ids = (answered.conversation.clone(), asked.conversation.clone());
    answered.say("It has not come").await;
    assert_eq!((answered.conversation.clone(), server.episodes(&after["visitor"]["id"]).await.len()), (ids.0, 2));
    let_time_pass(&server, 25 * HOUR_MS);
    asked.say("Something else").await;
    assert_ne!(asked.conversation, ids.1);
}
