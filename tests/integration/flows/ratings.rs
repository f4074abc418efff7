//! When visitors are asked whether they were helped, and what their answers do.

use super::*;
use crate::support::webhooks::{Receiver, subscribe};

const HANDOFF: &str = "I have asked a member of our team to take over.";

impl Page {
    async fn rate(&mut self, rating: &Value, vote: Value) {
        self.send(json!({"type": "rate", "rating": rating["id"], "vote": vote})).await;
        self.round_trip().await;
    }

    /// The question under the AI agent's next answer, or null.
    async fn ask(&mut self, model: &Model, answer: &str) -> Value {
        model.script([Reply::text(answer)]);
        self.say("And this?").await;
        self.expect_entry(answer, |entry| entry["text"] == answer).await["rating"].take()
    }

    /// The question that comes with a member's resolving, or null.
    async fn resolved(&mut self, member: &Api) -> Value {
        member.post(&self.path("/resolve"), json!({})).await;
        member.items(&self.path("/entries")).await.pop().unwrap()["rating"].take()
    }
}

async fn votes(server: &Server, page: &Page) -> Vec<Value> {
    let entries = server.admin.items(&page.path("/entries")).await;
    let events = entries.iter().map(|entry| &entry["event"]).filter(|event| event["type"] == "rated");
    events.map(|event| json!([event["about"], event["helped"], event["comment"]])).collect()
}

#[tokio::test]
async fn the_ai_asks_now_and_then_and_no_leads_to_a_person() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let mut page = Page::open(&server, json!({})).await;
    assert_eq!(page.ask(&model, "Which order do you mean?").await, Value::Null);
    let first = page.ask(&model, "It ships on Monday.").await;
    assert_eq!((&first["about"], &first["helped"]), (&json!("ai"), &Value::Null));
    assert_eq!([page.ask(&model, "Two.").await, page.ask(&model, "Three.").await], [Value::Null, Value::Null]);
    let second = page.ask(&model, "Four.").await;
    server.sql("UPDATE ratings SET asked_at = asked_at - 31 * 60 * 1000");
    assert!(page.ask(&model, "After a pause.").await.is_object());

    let mut stranger = Page::open(&server, json!({})).await;
    stranger.rate(&first, json!({"helped": false})).await;
    assert_eq!(stranger.expect("problem").await["code"], "not_found");
    for (vote, code) in [
        (json!({"helped": true, "comment": "x".repeat(2_001)}), "too_large"),
        (json!({"helped": true, "wants_person": true}), "invalid"),
    ] {
        page.rate(&first, vote).await;
        assert_eq!(page.expect("problem").await["code"], code);
    }
    for vote in [json!({"helped": true}), json!({"helped": true}), json!({"helped": true, "comment": " Quick "})] {
        page.rate(&first, vote).await;
    }
    page.rate(&second, json!({"helped": false})).await;
    page.expect_entry("a person is offered", |entry| entry["rating"]["offers_person"] == true).await;
    let expected = [json!(["ai", true, null]), json!(["ai", true, "Quick"]), json!(["ai", false, null])];
    assert_eq!(votes(&server, &page).await, expected);
    assert_eq!(server.admin.get(&page.path("")).await["with_ai"], true);

    // They accept, twice, while the AI agent is writing.
    let (gate, asked) = (CancellationToken::new(), model.requests().len());
    model.script([Reply::held("Too late.", &gate)]);
    page.say("Hello?").await;
    eventually("the model is asked", async || (model.requests().len() > asked).then_some(())).await;
    for _ in 0..2 {
        page.rate(&second, json!({"helped": false, "wants_person": true})).await;
    }
    gate.cancel();
    server.expect_runs(&[["completed"; 6].as_slice(), &["stopped"]].concat()).await;
    assert!(server.messages(&page).await.ends_with(&["Hello?".into(), HANDOFF.into()]));
    let conversation = server.admin.get(&page.path("")).await;
    assert!(conversation["with_ai"] == false && conversation["waiting_since"].is_string());
    let report = server.admin.get(&server.site_path("/report")).await;
    assert_eq!(report["totals"]["ratings"]["ai"], json!({"helped": 1, "not_helped": 1}));
    assert_eq!(column(report["handoffs"].as_array().unwrap(), "/cause"), json!(["visitor"]));

    // A program answers for its own visitors, and for no others.
    let forged = page.path(&format!("/ratings/{}", text(&first["id"])));
    assert_eq!(server.admin.send("PUT", &forged, json!({"helped": false})).await.0, 404);
    model.script([Reply::text("By the API."), Reply::text("Not asked.")]);
    let reply = server.run("Hello").await;
    let thread = format!("/conversations/{}", text(&reply["conversation"]));
    let own = format!("{thread}/ratings/{}", text(&reply["rating"]["id"]));
    let anothers = format!("{thread}/ratings/{}", text(&first["id"]));
    assert_eq!(server.admin.send("PUT", &anothers, json!({"helped": false})).await.0, 404);
    assert_eq!(server.admin.expect("PUT", &own, json!({"helped": false})).await["offers_person"], true);
    server.admin.post(&format!("{thread}/resolve"), json!({})).await;
    server.admin.expect("PUT", &own, json!({"helped": false, "wants_person": true})).await;
    let reopened = server.admin.get(&thread).await;
    assert!(reopened["status"] == "open" && reopened["waiting_since"].is_string(), "{reopened}");

    let off = json!({"after_ai_answers": false, "after_resolving": true});
    server.admin.expect("PUT", &server.site_path("/ratings"), off).await;
    assert_eq!(server.run("Hello").await["rating"], Value::Null);
}

#[tokio::test]
async fn resolving_asks_about_the_team_once_and_the_answer_is_the_visitors_data() {
    let (server, receiver) = (Server::start_with(&["--allow-network", "127.0.0.1"]).await, Receiver::start(200).await);
    subscribe(&server, &receiver.url, &["conversation.rated"]).await;
    let (admin, mut page) = (&server.admin, server.visitor(json!([])).await);
    let reply = async |page: &Page| admin.post(&page.path("/messages"), json!({"text": "Done."})).await;
    assert_eq!(page.resolved(admin).await, Value::Null, "nobody has replied");
    reply(&page).await;
    assert_eq!(page.resolved(admin).await, Value::Null, "they have not written since");
    page.say("One more thing").await;
    reply(&page).await;
    server.sql("UPDATE entries SET created_at = created_at - 8 * 24 * 3600 * 1000");
    assert_eq!(page.resolved(admin).await, Value::Null, "the reply is old");

    page.say("And another").await;
    let member = reply(&page).await["member"].take();
    let undone = page.resolved(admin).await;
    let shown = page.expect_entry("the question", |entry| entry["rating"] == undone).await;
    admin.post(&page.path("/undo-resolve"), json!({})).await;
    page.expect_entry("it is withdrawn", |entry| entry["seq"] == shown["seq"] && entry["rating"].is_null()).await;
    page.rate(&undone, json!({"helped": true})).await;
    assert_eq!(page.expect("problem").await["code"], "not_found");

    let question = page.resolved(admin).await;
    let before = admin.get(&page.path("")).await;
    page.rate(&question, json!({"helped": false, "comment": "Slow as a glacier"})).await;
    page.rate(&question, json!({"helped": true})).await;
    let after = admin.get(&page.path("")).await;
    for field in ["status", "waiting_since", "last_activity_at", "unread"] {
        assert_eq!(after[field], before[field], "{field}");
    }
    let mut tab = page.new_tab(&server, json!([])).await;
    let seen = tab.expect_entry("the answer", |entry| entry["rating"]["id"] == question["id"]).await;
    assert_eq!((&seen["rating"]["helped"], &seen["rating"]["has_comment"]), (&json!(true), &json!(true)));
    let told = receiver.await_requests(2).await;
    assert!(told.iter().all(|(_, body)| body["data"]["entry"]["event"]["comment"] == "Slow as a glacier"));
    admin.post(&page.path("/undo-resolve"), json!({})).await;
    assert_eq!(page.resolved(admin).await, Value::Null, "this episode has its rating");

    let visitor = format!("/visitors/{}", text(&after["visitor"]["id"]));
    let export = admin.request("GET", &format!("{visitor}/export")).send().await.unwrap().text().await.unwrap();
    let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["rating"].take());
    let exported = lines.filter(Value::is_object).map(|one| json!([one["member"], one["helped"], one["comment"]]));
    assert_eq!(Vec::from_iter(exported), [json!([member, true, "Slow as a glacier"])]);
    admin.expect("DELETE", &visitor, Value::Null).await;
    assert!(!server.has_stored("glacier"));
}
