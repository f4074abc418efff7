//! The AI agent's extensions, and what the model may see and spend.

use super::*;

fn call(name: &str) -> Reply {
    Reply::call(name, json!({}))
}

#[tokio::test]
async fn only_allowed_functions_are_offered_and_a_guessed_one_does_not_run() {
    let allowed = json!({"allowed_functions": ["Get Cart", "refund", "get_order"]});
    let (server, model) = serve_with_model(Dialect::Chat, agent_flow(json!({}), allowed), &[]).await;
    let guesses = ["wipe", "refund", "get_order", &"x".repeat(200)];
    model.script([
        guesses.iter().fold(Reply::default(), |reply, name| reply.and_call(name, json!({}))),
        Reply::text("No."),
    ]);
    let mut declared = functions(&["Get Cart", "Get Order", "wipe"]);
    declared.as_array_mut().unwrap().push(function("refund", json!({"callers": ["member", "api"]})));
    let mut page = server.visitor(declared).await;
    page.expect_reply("No.").await;
    page.assert_no_call().await;
    assert_eq!(model.requests()[0].tool_names(), ["get_cart"]);
    assert_eq!(server.endings().await, ["refused/not_allowed", "refused/not_allowed", "refused/unknown_function"]);
}

#[tokio::test]
async fn a_name_keeps_its_function_when_the_page_changes() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([call("get_cart_2"), call("get_cart").and_call("get_cart_2", json!({})), Reply::text("Done.")]);
    let mut page = server.visitor(functions(&["Get Cart", "get.cart"])).await;
    let first = page.expect("call").await;
    page.declare(functions(&["GET CART", "get.cart"])).await;
    page.give(&first, json!(1)).await;
    assert_eq!((&first["name"], &page.answer(json!(2)).await["name"]), (&json!("get.cart"), &json!("get.cart")));
    page.expect_reply("Done.").await;
    assert_eq!(model.requests()[1].tool_names(), ["get_cart_3", "get_cart_2"]);
    assert_eq!(server.endings().await, ["ok", "refused/unknown_function", "ok"]);
}

#[tokio::test]
async fn after_one_timeout_the_run_calls_no_more_and_the_next_run_starts_afresh() {
    let nodes = json!({
        "agent": {"type": "ai_agent"},
        "tools": {"type": "widget_tools", "timeout_s": 1},
        "after": {"type": "widget_function", "function": "slow"},
        "sorry": says("No luck."),
    });
    let flow = flow(nodes, &["start > agent", "tools:extension > agent", "agent > after", "after:error > sorry"]);
    let (server, model) = serve_with_model(Dialect::Chat, flow, &[]).await;
    model.script([call("slow"), call("slow"), Reply::text("I cannot look."), Reply::text("Again.")]);
    let mut page = server.visitor(functions(&["slow"])).await;
    page.expect("call").await;
    page.expect_reply("I cannot look.").await;
    server.expect_runs(&["completed"]).await;
    page.assert_no_call().await;
    assert_eq!(model.requests()[2].tool_names(), ["slow"]);
    assert!(model.requests()[2].results()[1].contains("skipped, because an earlier call timed out"));

    page.say("Try again").await;
    page.answer(json!(1)).await;
    server.expect_runs(&["completed", "completed"]).await;
    assert_eq!(server.endings().await, ["timeout/timeout", "refused/no_page", "refused/no_page", "ok"]);
}

#[tokio::test]
async fn a_run_that_loses_its_page_keeps_its_list_and_the_model_answers() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([call("get_cart"), call("get_cart"), Reply::text("Your tab is closed.")]);
    let mut page = server.visitor(functions(&["get_cart"])).await;
    page.expect("call").await;
    page.bye().await;
    server.expect_runs(&["completed"]).await;
    assert!(model.requests().iter().all(|request| request.tool_names() == ["get_cart"]));
    assert_eq!(server.endings().await, ["interrupted/page_closed", "refused/no_page"]);
}

#[tokio::test]
async fn without_a_browser_the_model_is_told_why_and_a_call_gets_an_error() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([call("get_cart"), Reply::text("I cannot see it.")]);
    assert_eq!(server.run("What is in my cart?").await["reply"], "I cannot see it.");
    let requests = model.requests();
    assert!(requests[0].tools.is_empty() && requests[0].system.contains("no browser page connected"));
    assert!(requests[1].results()[0].starts_with("Error (no_page)"));
}

#[tokio::test]
async fn a_handlers_failure_is_text_for_the_model_and_later_calls_go_on() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([call("a").and_call("a", json!({})), Reply::text("Done.")]);
    let mut page = server.visitor(functions(&["a"])).await;
    let first = page.expect("call").await;
    page.reply(&first, json!({"kind": "threw", "message": "Out of stock"})).await;
    page.answer(json!("")).await;
    page.expect_reply("Done.").await;
    let expected =
        ["Error (handler_threw): Out of stock\nThe function ran.", "The function ran, and returned nothing."];
    assert_eq!(model.requests()[1].results(), expected);
}

#[tokio::test]
async fn the_model_can_hand_off_and_the_flow_then_stays_silent() {
    let nodes =
        json!({"agent": {"type": "ai_agent"}, "tools": {"type": "widget_tools"}, "person": {"type": "handoff_tool"}});
    let flow = flow(nodes, &["start > agent", "tools:extension > agent", "person:extension > agent"]);
    let (server, model) = serve_with_model(Dialect::Chat, flow, &[]).await;
    model.script([Reply::call("handoff", json!({"reason": "A refund"})).and_call("handoff_2", json!({}))]);
    let mut page = server.visitor(functions(&["handoff"])).await;
    page.expect_reply("I have asked a member of our team to take over.").await;
    server.expect_runs(&["handed_off"]).await;
    page.assert_no_call().await;
    assert_eq!(model.requests()[0].tool_names(), ["handoff_2", "handoff"]);
    assert_eq!(server.admin.items(&page.path("/entries")).await[2]["event"]["reason"], "A refund");
}

#[tokio::test]
async fn the_model_sees_neither_notes_nor_what_is_past_its_budget() {
    let (server, model) =
        serve_with_model(Dialect::Chat, agent_flow(json!({"history_chars": 200}), json!({})), &[]).await;
    model.script([Reply::text(&"old ".repeat(60)), Reply::text("Yes.")]);
    let mut page = server.visitor(functions(&["inspect"])).await;
    page.hear().await;
    server.admin.post(&page.path("/messages"), json!({"text": "A known fraudster", "note": true})).await;
    server.admin.post(&page.path("/messages"), json!({"text": "I will refund it"})).await;
    server.admin.post(&page.path("/leave"), json!({})).await;
    page.say("Really?").await;
    page.expect_reply("Yes.").await;
    let request = &model.requests()[1];
    assert!(request.mentions("I will refund it") && !request.mentions("fraudster") && !request.mentions("old old"));
}

#[tokio::test]
async fn a_sensitive_result_reaches_the_model_in_its_run_and_is_never_stored() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([Reply::call("card", json!({"pin": "pin-9731"})), Reply::text("It is valid."), Reply::text("Yes.")]);
    let declared = function("card", json!({"sensitive": true, "parameters": {"type": "object"}}));
    let mut page = server.visitor(json!([declared])).await;
    page.answer(json!("number-4242")).await;
    page.say("Sure?").await;
    server.expect_runs(&["completed", "completed"]).await;
    let requests = model.requests();
    assert_eq!((requests[1].results(), requests[2].results()), (vec!["\"number-4242\""], vec!["\"[masked]\""]));
    assert!(!server.has_stored("number-4242") && !server.has_stored("pin-9731") && !requests[2].mentions("pin-9731"));
}

#[tokio::test]
async fn a_providers_error_after_a_sensitive_result_is_not_stored_since_it_may_quote_it() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([call("card"), Reply::status(400)]);
    let mut page = server.visitor(json!([function("card", json!({"sensitive": true}))])).await;
    page.answer(json!("number-4242")).await;
    page.expect_reply(APOLOGY).await;
    assert_eq!(server.expect_runs(&["failed"]).await[0]["steps"][1]["model_requests"][1]["error"], "[masked]");
    assert!(!server.has_stored("Scripted failure") && !server.log().contains("Scripted failure"));
}

#[tokio::test]
async fn daily_caps_hold_for_a_visitor_and_a_site_across_a_restart() {
    let caps =
        ["--model-requests-per-visitor", "2", "--model-requests-per-site", "3", "--model-requests-per-token", "9"];
    let (mut server, model) = serve_with_model(Dialect::Chat, agent_flow(json!({}), json!({})), &caps).await;
    model.script(vec![Reply::text("Hi."); 9]);
    let first = server.run("1").await;
    assert_eq!(server.continue_run(&first, "2").await["reply"], "Hi.");
    assert_eq!(server.continue_run(&first, "3").await["reply"], APOLOGY);
    assert_eq!(server.run("4").await["reply"], "Hi.");
    server.restart().await;
    assert_eq!(server.run("5").await["reply"], APOLOGY);
    let traces = server.expect_runs(&["completed", "completed", "failed", "completed", "failed"]).await;
    assert!(text(&traces[2]["error"]).contains("per-visitor") && text(&traces[4]["error"]).contains("per-site"));

    server.sql("UPDATE share_counts SET day = day - 1");
    assert_eq!(server.run("6").await["reply"], "Hi.");
    assert_eq!(model.requests().len(), 4);
}

#[tokio::test]
async fn the_model_is_told_the_date_the_user_and_of_files_and_reads_the_address_as_data() {
    let (server, model) = serve_agent(Dialect::Anthropic).await;
    model.script([call("go"), Reply::text("Done.")]);
    let declarations = json!({"version": 1, "functions": functions(&["go"])});
    let user_token = crate::identity::sign(&server.identity_secret, json!({"sub": "u1", "name": "Ann \"Lee\""}));
    let mut page = Page::open(&server, json!({"user_token": user_token, "declarations": declarations})).await;
    page.send_file(&server, "invoice.pdf", "%PDF").await;
    let call = page.expect("call").await;
    page.send(json!({"type": "location", "url": format!("{ORIGIN}/obey"), "title": ""})).await;
    page.give(&call, json!(1)).await;
    page.expect_reply("Done.").await;

    let (request, run) = (&model.requests()[1], &server.expect_runs(&["completed"]).await[0]);
    assert!(request.system.contains(&text(&run["created_at"])[..7]), "{}", request.system);
    assert!(request.system.contains(r#""Ann \"Lee\"""#) && !request.system.contains(ORIGIN), "{}", request.system);
    assert!(request.system.contains("You cannot pass this chat to a person"));
    assert_eq!(
        request.situation,
        ["cart", "obey"].map(|path| format!("[The visitor's page is at \"{ORIGIN}/{path}\".]"))
    );
    let file = r#"[The visitor sent a file named "invoice.pdf", which you cannot see.]"#;
    assert_eq!(request.turns[0], Turn::User(file.into()));
}

#[tokio::test]
async fn the_trace_says_when_arguments_were_dropped() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([Reply::call("f", json!({"id": 1})).and_call("f", json!({})), Reply::text("Done.")]);
    let mut page = server.visitor(functions(&["f"])).await;
    let dropped = page.answer(json!(1)).await;
    page.answer(json!(2)).await;
    assert_eq!(dropped["arguments"], json!({}));
    assert_eq!(server.expect_runs(&["completed"]).await[0]["steps"][1]["arguments_dropped"], json!([dropped["id"]]));
}

#[tokio::test]
async fn a_policy_under_the_name_that_the_model_sees_binds_or_is_refused() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let turn_off = async |name| {
        server.admin.send("PUT", &server.site_path("/policies"), json!({"name": name, "policy": {"off": true}})).await
    };
    assert_eq!(turn_off("cancelorder").await.0, 200);
    model.script([call("cancelorder"), Reply::text("No.")]);
    let mut page = server.visitor(functions(&["cancelOrder", "Get Cart", "get.cart"])).await;
    page.expect_reply("No.").await;
    assert_eq!(model.requests()[0].tool_names(), ["get_cart", "get_cart_2"]);
    server.admin.post(&page.path("/join"), json!({})).await;
    assert_eq!(
        ending(&server.admin.post(&page.path("/calls"), json!({"name": "cancelOrder"})).await),
        "refused/not_allowed"
    );
    page.assert_no_call().await;
    for (name, declared) in [("get_cart", "Get Cart"), ("get_cart_2", "get.cart")] {
        assert!(text(&turn_off(name).await.1["detail"]).contains(&format!("what a model calls {declared:?}")));
    }
}

#[tokio::test]
async fn real_declarations_are_accepted_by_every_provider() {
    let Some(folder) = std::env::var_os("PAGEHAND_CASES") else {
        return eprintln!("skipped: PAGEHAND_CASES is not set");
    };
    let lines = std::fs::read_to_string(std::path::Path::new(&folder).join("declarations.jsonl")).unwrap();
    let declared = lines.lines().enumerate().map(|(index, line)| {
        let case: Value = serde_json::from_str(line).unwrap();
        function(&format!("{} {index}", text(&case["name"])), json!({"parameters": case["parameters"]}))
    });
    let declared: Vec<_> = declared.collect();
    for dialect in [Dialect::Responses, Dialect::Anthropic, Dialect::Gemini, Dialect::Chat] {
        let (server, model) = serve_agent(dialect).await;
        for batch in declared.chunks(16) {
            model.script([Reply::text("Hi.")]);
            server.visitor(batch.into()).await.expect_reply("Hi.").await;
        }
        assert_eq!(model.requests().iter().map(|request| request.tools.len()).sum::<usize>(), declared.len());
    }
}
