//! When runs start and stop: members, restarts, events and the API.

use super::*;

fn echo() -> Value {
    flow(json!({"echo": says("You said {{ message }}")}), &["start > echo"])
}

#[tokio::test]
async fn a_member_who_joins_during_a_slow_reply_silences_the_flow_until_they_leave() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let gate = CancellationToken::new();
    model.script([Reply::held("Let me pay.", &gate).and_call("pay", json!({})), Reply::text("Back again.")]);
    let mut console =
        Socket::connect(&format!("{}/api/v1/live", server.url), server.admin.headers.clone()).await.unwrap();
    console.expect("resync").await;
    let mut page = server.visitor(functions(&["pay"])).await;
    assert_eq!(console.expect("partial").await["text"], "Let ");
    assert_eq!(page.expect("partial").await["text"], "Let ");

    server.admin.post(&page.path("/join"), json!({})).await;
    server.expect_runs(&["stopped"]).await;
    assert_eq!(page.expect("partial").await["text"], "");
    gate.cancel();
    page.say("For the member").await;
    server.admin.post(&page.path("/leave"), json!({})).await;
    page.say("For the flow").await;
    page.expect_reply("Back again.").await;
    assert_eq!(server.messages(&page).await, ["Hello", "For the member", "For the flow", "Back again."]);
    assert_eq!(server.endings().await, [""; 0]);
}

#[tokio::test]
async fn a_run_that_missed_the_notice_of_a_join_still_writes_nothing() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let gate = CancellationToken::new();
    model.script([Reply::held("Too late.", &gate)]);
    let mut page = server.visitor(json!([])).await;
    page.expect("partial").await;
    server.sql(
        r#"UPDATE conversations SET revision = 2;
        INSERT INTO entries (conversation_id, seq, revision, kind, author_kind, event, created_at)
        SELECT id, 2, 2, 'event', 'member', '{"type":"joined"}', 0 FROM conversations"#,
    );
    gate.cancel();
    server.expect_runs(&["stopped"]).await;
    assert_eq!(server.messages(&page).await, ["Hello"]);
}

#[tokio::test]
async fn joining_cancels_a_runs_pending_call() {
    let nodes =
        json!({"call": {"type": "widget_function", "function": "slow", "timeout_s": 300}, "sorry": says("Sorry")});
    let server = serve(flow(nodes, &["start > call", "call:error > sorry"]), &[]).await;
    let mut page = server.visitor(functions(&["slow"])).await;
    let call = page.expect("call").await;
    server.admin.post(&page.path("/join"), json!({})).await;
    assert_eq!(page.expect("settled").await["call"], call["id"]);
    server.expect_runs(&["stopped"]).await;
    assert_eq!(server.endings().await, ["interrupted/cancelled"]);
    assert_eq!(server.messages(&page).await, ["Hello"]);
}

#[tokio::test]
async fn a_burst_of_messages_is_answered_once_each_in_order() {
    let server = serve(echo(), &[]).await;
    let mut page = Page::open(&server, json!({})).await;
    for n in 0..30 {
        page.send(json!({"type": "message", "client_id": n.to_string(), "text": n.to_string()})).await;
    }
    for n in 0..30 {
        page.expect_reply(&format!("You said {n}")).await;
    }
    server.expect_runs(&["completed"; 30]).await;
}

#[tokio::test]
async fn a_run_killed_before_it_acted_is_run_again_but_only_once() {
    let (mut server, model) = serve_agent(Dialect::Chat).await;
    let stalled = || Reply::held("Stalled reply", &CancellationToken::new());
    model.script([stalled(), Reply::text("Here I am."), stalled(), stalled()]);
    let mut page = server.visitor(functions(&["get_cart"])).await;
    page.expect("partial").await;
    server.restart().await;
    page = page.reconnect(&server).await;
    page.expect_reply("Here I am.").await;
    assert_eq!(model.requests()[1].tool_names(), ["get_cart"], "it waited for the page to come back");

    page.say("More").await;
    for requests in [3, 4] {
        eventually("the model is asked", async || (model.requests().len() == requests).then_some(())).await;
        server.restart().await;
        page = page.reconnect(&server).await;
    }
    server.expect_runs(&["completed", "interrupted"]).await;
}

#[tokio::test]
async fn a_shutdown_finishes_the_runs_that_are_going_and_leaves_new_ones_to_the_next_start() {
    let (mut server, model) = serve_agent(Dialect::Chat).await;
    let gate = CancellationToken::new();
    model.script([Reply::held("In time.", &gate), Reply::text("After the restart.")]);
    let stop_meanwhile = async {
        eventually("the model is asked", async || (model.requests().len() == 1).then_some(())).await;
        server.begin_draining().await;
        assert_eq!(server.admin.send("POST", &server.site_path("/runs"), json!({"text": "Late"})).await.0, 503);
        let page = server.visitor(json!([])).await;
        gate.cancel();
        page
    };
    let (answer, page) = tokio::join!(server.run("Hello"), stop_meanwhile);
    assert_eq!(answer["reply"], "In time.");
    assert!(server.await_exit().await.success());
    assert_eq!(model.requests().len(), 1);

    server.restart().await;
    page.reconnect(&server).await.expect_reply("After the restart.").await;
    server.expect_runs(&["completed"; 2]).await;
}

#[tokio::test]
async fn a_second_signal_ends_the_wait_for_runs() {
    let (mut server, model) = serve_agent(Dialect::Chat).await;
    model.script([Reply::held("Let me", &CancellationToken::new())]);
    server.visitor(json!([])).await.expect("partial").await;
    server.begin_draining().await;
    assert!(server.terminate().await.success());
    assert!(!server.log().contains("stopped waiting for runs"));
}

#[tokio::test]
async fn a_flow_that_speaks_first_can_call_at_once_and_greets_only_once() {
    let nodes = json!({
        "opened": {"type": "start", "on": "conversation_started"},
        "name": {"type": "widget_function", "function": "get_name", "save_as": "name"},
        "greet": says("Hello, {{ name }}"),
        "echo": says("You said {{ message }}"),
    });
    let server = serve(flow(nodes, &["opened > name", "name:ok > greet", "start > echo"]), &[]).await;
    let declared = json!({"declarations": {"version": 1, "functions": functions(&["get_name"])}});
    let mut opener = Page::open(&server, declared).await;
    opener.send(json!({"type": "open"})).await;
    opener.answer(json!("Ann")).await;
    opener.expect_reply("Hello, Ann").await;
    opener.send(json!({"type": "open"})).await;
    opener.say("Hi").await;
    opener.expect_reply("You said Hi").await;

    let mut writer = server.visitor(functions(&["get_name"])).await;
    writer.answer(json!("Bo")).await;
    writer.expect_reply("Hello, Bo").await;
    writer.expect_reply("You said Hello").await;
    server.expect_runs(&["completed"; 4]).await;
}

#[tokio::test]
async fn opening_the_chat_starts_nothing_unless_the_flow_speaks_first() {
    let server = serve(echo(), &[]).await;
    let mut page = Page::open(&server, json!({})).await;
    page.send(json!({"type": "open"})).await;
    page.round_trip().await;
    assert_eq!(server.admin.items("/conversations").await, [Value::Null; 0]);
}

#[tokio::test]
async fn what_was_written_before_the_site_had_a_flow_is_not_answered() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    server.publish(echo()).await;
    page.say("Now").await;
    page.expect_reply("You said Now").await;
}

#[tokio::test]
async fn a_page_event_starts_its_own_run_and_leaves_a_question_open() {
    let nodes = json!({
        "ask": {"type": "ask", "text": "Name?", "save_as": "name"},
        "thanks": says("Thanks, {{ name }}"),
        "exported": {"type": "start", "on": "page_event", "event": "exported"},
        "report": says("{{ event.data.rows }} rows"),
    });
    let server = serve(flow(nodes, &["start > ask", "ask > thanks", "exported > report"]), &[]).await;
    let mut page = server.visitor(json!([])).await;
    page.expect_reply("Name?").await;
    page.send_event("scrolled", json!({})).await;
    page.send_event("exported", json!({"rows": 7})).await;
    page.expect_reply("7 rows").await;
    page.say("Ann").await;
    page.expect_reply("Thanks, Ann").await;
}

#[tokio::test]
async fn long_work_reports_to_the_ai_agent_in_a_later_turn() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([Reply::text("Started."), Reply::text("It is ready.")]);
    let mut page = server.visitor(json!([])).await;
    page.expect_reply("Started.").await;
    page.send_event("exported", json!({"rows": 7})).await;
    page.expect_reply("It is ready.").await;
    let event = Turn::User(r#"[The page sent the event "exported": {"rows":7}]"#.into());
    assert_eq!(model.requests()[1].turns.last(), Some(&event));
}

#[tokio::test]
async fn the_api_continues_only_its_own_conversations_and_gives_each_request_its_reply() {
    let server = Server::start().await;
    let post = async |api: &Api, body: Value| api.send("POST", &server.site_path("/runs"), body).await.0;
    assert_eq!(post(&server.admin, json!({"text": "Hi"})).await, 409);
    server.publish(echo()).await;
    let first = server.run("one").await;
    let (two, three) = tokio::join!(server.continue_run(&first, "two"), server.continue_run(&first, "three"));
    assert_eq!(
        column(&[first.clone(), two, three], "/reply"),
        json!(["You said one", "You said two", "You said three"])
    );
    assert_eq!(server.admin.items(&format!("/conversations/{}/runs", text(&first["conversation"]))).await.len(), 3);

    let page = server.visitor(json!([])).await;
    assert_eq!(post(&server.admin, json!({"text": "Hi", "conversation": page.conversation})).await, 404);
    assert_eq!(post(&server.admin, json!({"text": " "})).await / 100, 4);
    let outsider = server.member("Outsider", &[]).await;
    assert_eq!(post(&outsider, json!({"text": "Hi"})).await, 404);
    for path in [server.site_path("/runs"), page.path("/runs"), format!("/runs/{}", text(&first["run"]))] {
        assert_eq!(outsider.send("GET", &path, Value::Null).await.0, 404, "{path}");
    }
}

#[tokio::test]
async fn an_ai_agent_without_a_model_says_how_to_add_one() {
    let server = serve(agent_flow(json!({}), json!({})), &[]).await;
    assert_eq!(server.run("Hello").await["reply"], APOLOGY);
    assert!(text(&server.expect_runs(&["failed"]).await[0]["error"]).contains("--model PROVIDER:NAME"));
}
