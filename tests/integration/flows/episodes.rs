//! Who answers, what an episode records of it, and what a page's event may and may not do.

use super::*;

async fn serve_desk() -> Server {
    let nodes = json!({
        "wants": {"type": "condition", "if": "message == 'person'"}, "team": {"type": "handoff"}, "echo": says("Heard."),
        "event": {"type": "start", "on": "page_event"}, "noted": says("Noted {{ event.name }}."),
    });
    serve(flow(nodes, &["start > wants", "wants:true > team", "wants:false > echo", "event > noted"]), &[]).await
}

async fn send_event(page: &mut Page, name: &str) {
    page.send_event(name, json!({})).await;
    page.expect("accepted").await;
}

#[tokio::test]
async fn each_episode_records_its_first_of_everything() {
    let server = serve_desk().await;
    let colleague = server.member("Colleague", &[&server.site]).await;
    let mut page = server.visitor(json!([])).await;
    page.expect_reply("Heard.").await;
    let visitor = server.admin.get(&page.path("")).await["visitor"]["id"].take();
    assert_eq!(milestones(&server.episodes(&visitor).await[0]), "");

    page.say("person").await;
    server.expect_runs(&["completed", "handed_off"]).await;
    server.admin.post(&page.path("/messages"), json!({"text": "For the team", "note": true})).await;
    let first = colleague.post(&page.path("/messages"), json!({"text": "Hello"})).await;
    page.say("Thanks").await;
    let second = server.admin.post(&page.path("/messages"), json!({"text": "You are welcome"})).await;
    server.admin.post(&page.path("/resolve"), json!({})).await;
    page.say("One more thing").await;
    server.expect_runs(&["completed", "handed_off", "completed"]).await;
    server.admin.post(&page.path("/resolve"), json!({})).await;
    let third = server.admin.post(&page.path("/messages"), json!({"text": "It has shipped"})).await;

    let (episodes, entries) = (server.episodes(&visitor).await, server.admin.items(&page.path("/entries")).await);
    assert_eq!(
        Vec::from_iter(episodes.iter().map(milestones)),
        ["needed handed_off replied resolved", "resolved", "replied"]
    );
    assert_eq!(first["member"], colleague.get("/session").await["member"]["id"]);
    assert_eq!(column(&episodes, "/person_replied_by"), json!([first["member"], null, second["member"]]));
    assert_eq!(column(&episodes, "/person_replied_at"), json!([first["created_at"], null, third["created_at"]]));
    let handoff = entries.iter().find(|entry| entry["event"]["type"] == "handed_off").unwrap();
    assert_eq!(episodes[0]["person_needed_at"], handoff["created_at"]);
    let reopening = entries.iter().find(|entry| entry["text"] == "One more thing").unwrap();
    assert_eq!([&episodes[1]["first_seq"], &episodes[1]["opened_at"]], [&reopening["seq"], &reopening["created_at"]]);
}

#[tokio::test]
async fn a_page_event_starts_a_conversation_and_runs_but_in_a_resolved_one_is_only_stored() {
    let server = serve_desk().await;
    let mut page = Page::open(&server, json!({})).await;
    send_event(&mut page, "first").await;
    page.expect_reply("Noted first.").await;
    send_event(&mut page, "second").await;
    page.expect_reply("Noted second.").await;
    page.conversation = text(&server.admin.items("/conversations").await[0]["id"]);
    server.admin.post(&page.path("/join"), json!({})).await;
    let resolved = server.admin.post(&page.path("/resolve"), json!({})).await;

    send_event(&mut page, "late").await;
    let after = server.admin.get(&page.path("")).await;
    for field in ["status", "assignee", "with_ai", "waiting_since", "last_activity_at"] {
        assert_eq!(after[field], resolved[field], "{field}");
    }
    assert!(after["assignee"].is_object());
    assert_eq!(server.admin.items(&page.path("/entries")).await.pop().unwrap()["event"]["name"], "late");

    page.say("Hello").await;
    page.expect_reply("Heard.").await;
    server.expect_runs(&["completed"; 3]).await;
}

#[tokio::test]
async fn a_page_event_does_not_renew_the_time_in_which_calls_are_allowed() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(functions(&["f"])).await;
    server.sql("UPDATE conversations SET calls_allowed_until = 1");
    send_event(&mut page, "ping").await;
    assert_eq!(ending(&server.admin.post(&page.path("/calls"), json!({"name": "f"})).await), "refused/not_allowed");
    page.say("I am here").await;
    let pending = server.admin.call(&page, json!({"name": "f"}));
    page.answer(json!(1)).await;
    assert_eq!(ending(&pending.await.unwrap()), "ok");
}

#[tokio::test]
async fn a_conversation_in_another_channel_never_displaces_the_chat() {
    let server = serve_desk().await;
    let mut page = server.visitor(json!([])).await;
    let by_api = server.run("Hello").await;
    let other = text(&by_api["conversation"]);
    // No route gives one visitor two channels yet.
    server.sql(&format!(
        "UPDATE conversations SET visitor_id = (SELECT visitor_id FROM conversations WHERE channel = 'widget') WHERE id = '{other}'"
    ));
    assert_eq!(server.continue_run(&by_api, "Again").await["conversation"], other);
    let chat = page.conversation.clone();
    page.say("Still here").await;
    assert_eq!(page.reconnect(&server).await.conversation, chat);
    for (id, channel) in [(chat, "widget"), (other, "api")] {
        server.admin.post(&format!("/conversations/{id}/messages"), json!({"text": "Hello"})).await;
        assert_eq!(server.admin.get(&format!("/conversations/{id}")).await["channel"], channel);
    }
}

#[tokio::test]
async fn a_run_may_call_afresh_after_the_visitor_left_the_page_that_it_had_asked() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let refund = json!([function("refund", json!({"confirm": true}))]);
    model.script([Reply::call("refund", json!({})), Reply::call("refund", json!({})), Reply::text("Done.")]);
    let mut page = server.visitor(refund.clone()).await;
    page.expect("confirm").await;
    page.bye().await;
    let mut next = page.new_tab(&server, refund).await;
    let asked = next.expect("confirm").await;
    next.send(json!({"type": "consent", "call": asked["id"], "allowed": true})).await;
    next.answer(json!(true)).await;
    next.expect_reply("Done.").await;
    assert_eq!(server.endings().await, ["refused/page_closed", "ok"]);
}

#[tokio::test]
async fn a_console_is_streamed_only_the_answer_that_it_looks_at() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let console = Api::console(&server.url, ADMIN_EMAIL).await;
    let (mut looking, mut elsewhere) = (console.live().await, console.live().await);
    model.script([Reply::text("First."), Reply::text("Second.")]);
    let mut page = server.visitor(json!([])).await;
    page.expect_reply("First.").await;
    looking.send(json!({"type": "looking", "conversation": page.conversation, "looking": true})).await;
    looking.expect("looking").await;
    page.say("Again").await;
    assert!("Second.".starts_with(&text(&looking.expect("partial").await["text"])));
    page.expect_reply("Second.").await;
    looking.send(json!({"type": "looking", "conversation": page.conversation, "looking": false})).await;
    elsewhere.expect_where("the end", |frame| frame["looking"] == false).await;
    assert!(elsewhere.unread.iter().all(|frame| frame["type"] != "partial"));
}
