//! What real conversations leave for a report to count.

use super::*;
use crate::support::model::*;

fn desk() -> Value {
    json!({"version": 1, "nodes": [
        {"id": "opened", "type": "start", "on": "page_event"}, {"id": "greet", "type": "send_message", "text": "Welcome"},
        {"id": "wrote", "type": "start", "on": "message"}, {"id": "wants", "type": "condition", "if": "message == 'person'"},
        {"id": "team", "type": "handoff", "reason": "They asked."}, {"id": "agent", "type": "ai_agent"},
        {"id": "tool", "type": "handoff_tool"},
    ], "edges": [
        {"from": "opened", "to": "greet"}, {"from": "wrote", "to": "wants"}, {"from": "wants", "port": "true", "to": "team"},
        {"from": "wants", "port": "false", "to": "agent"}, {"from": "tool", "port": "extension", "to": "agent"},
    ]})
}

#[tokio::test]
async fn each_way_that_a_conversation_goes_is_counted_once() {
    let model = Model::start(Dialect::Chat).await;
    let server =
        Server::start_with(&["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY]).await;
    server.publish(desk()).await;
    let admin = &server.admin;
    let ask = async |text: &str, reply: Option<Reply>| {
        model.script(reply);
        admin.post(&server.site_path("/runs"), json!({"text": text})).await
    };
    let path = |run: &Value, rest: &str| format!("/conversations/{}{rest}", text(&run["conversation"]));
    let rate = async |vote: Value| {
        let run = ask("Where is it?", Some(Reply::text("On its way."))).await;
        admin.expect("PUT", &path(&run, &format!("/ratings/{}", text(&run["rating"]["id"]))), vote).await;
    };
    rate(json!({"helped": true})).await;
    rate(json!({"helped": false, "comment": "Which way?"})).await;
    rate(json!({"helped": false, "wants_person": true})).await;
    let unrated = ask("And mine?", Some(Reply::text("Delivered."))).await;
    ask("Refund it", Some(Reply::call("handoff", json!({"reason": "A refund."})))).await;
    ask("Hello", Some(Reply::status(401))).await;

    let handed = ask("person", None).await;
    let reply = admin.post(&path(&handed, "/messages"), json!({"text": "Here I am"})).await;
    admin.post(&path(&handed, "/resolve"), json!({})).await;
    admin.post(&path(&handed, "/messages"), json!({"text": "One more thing"})).await;

    // Neither a greeting nor a test is a conversation.
    let mut page = Page::open(&server, json!({})).await;
    page.send(json!({"type": "event", "client_id": "1", "name": "seen", "data": "{}"})).await;
    page.expect_entry("the greeting", |entry| entry["text"] == "Welcome").await;
    let spent = admin.get(&server.site_path("/report")).await["totals"]["tokens"].take();
    let draft = json!({"flow": desk(), "revision": admin.get(&server.site_path("/flow")).await["revision"]});
    admin.expect("PUT", &server.site_path("/flow"), draft).await;
    let test = admin.post(&server.site_path("/flow/tests"), json!({})).await;
    model.script([Reply::text("Only a test.")]);
    assert_eq!(admin.post(&path(&test, "/test-runs"), json!({"text": "Hi"})).await["reply"], "Only a test.");

    let report = assert_agrees_with_threads(&server).await;
    let outcomes = |report: &Value| {
        let names = ["ai_confirmed", "ai_unhelpful", "ai_assumed", "ongoing", "handed_off", "team_only", "unreplied"];
        names.map(|name| report["totals"][name].as_u64().unwrap())
    };
    assert_eq!(outcomes(&report), [1, 1, 0, 1, 4, 1, 3]);
    let handoffs = report["handoffs"].as_array().unwrap();
    assert_eq!(column(handoffs, "/cause"), json!(["ai", "flow", "failure", "visitor"]));
    assert_eq!(column(&handoffs[..2], "/reasons/0/text"), json!(["A refund.", "They asked."]));
    let entries = admin.items(&path(&handed, "/entries")).await;
    let handoff = entries.iter().find(|entry| entry["event"]["type"] == "handed_off").unwrap();
    assert_spread(&report["totals"]["first_reply_s"], [ms(&reply["created_at"]) - ms(&handoff["created_at"])], "reply");
    assert!(spent["input"].as_u64() > Some(0));
    assert_eq!((&report["totals"]["tokens"], &report["totals"]["cost"]), (&spent, &Value::Null));
    let bad = admin.items(&server.site_path("/report/conversations?figure=ai_ratings&helped=false")).await;
    assert_eq!([&bad[1]["question"], &bad[1]["comment"]], ["Where is it?", "Which way?"]);

    server.sql("UPDATE episodes SET answered_at = answered_at - 31 * 60000");
    assert_eq!(outcomes(&admin.get(&server.site_path("/report")).await), [1, 1, 1, 0, 4, 1, 3]);
    let visitor = text(&admin.get(&path(&unrated, "")).await["visitor"]["id"]);
    admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    let report = admin.get(&server.site_path("/report")).await;
    assert_eq!((outcomes(&report), &report["totals"]["tokens"]), ([1, 1, 0, 0, 4, 1, 3], &spent));
}
