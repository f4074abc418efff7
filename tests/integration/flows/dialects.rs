//! What must hold with every provider, and what single services demand.

use super::*;

macro_rules! in_every_dialect {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::Dialect;

            #[tokio::test]
            async fn responses() { super::$test(Dialect::Responses).await }
            #[tokio::test]
            async fn anthropic() { super::$test(Dialect::Anthropic).await }
            #[tokio::test]
            async fn gemini() { super::$test(Dialect::Gemini).await }
            #[tokio::test]
            async fn chat() { super::$test(Dialect::Chat).await }
        }
    )*};
}
pub(super) use in_every_dialect;

in_every_dialect!(
    the_model_calls_the_page_and_answers_from_the_results,
    a_crash_or_a_message_during_a_call_leaves_a_history_that_is_accepted,
    a_failing_provider_gets_few_requests_and_no_handler_runs_again,
    a_model_that_sends_bad_arguments_for_ever_is_stopped,
    each_step_offers_the_functions_of_the_page_as_it_stands,
    odd_schemas_and_names_never_fail_the_request,
    a_broken_stream_is_withdrawn_and_a_truncated_call_never_runs,
    a_wrong_key_or_model_name_is_explained_to_the_operator,
);

async fn the_model_calls_the_page_and_answers_from_the_results(dialect: Dialect) {
    let (server, model) = serve_agent(dialect).await;
    let gate = CancellationToken::new();
    let calls = Reply::text("One moment.").and_call("get_cart", json!({})).and_call("get_order", json!({"id": "A1"}));
    model.script([calls, Reply::held("You have a mug.", &gate), Reply::text("Welcome.")]);
    let schema = json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]});
    let declared = json!([function("Get Cart", json!({})), function("get_order", json!({"parameters": schema}))]);
    let mut page = server.visitor(declared).await;

    page.expect_reply("One moment.").await;
    let first = page.expect("call").await;
    assert_eq!((&first["name"], &first["caller"]), (&json!("Get Cart"), &json!("ai")));
    page.assert_no_call().await;
    page.give(&first, json!({"items": ["mug"]})).await;
    assert_eq!(page.answer(json!("shipped")).await["arguments"], json!({"id": "A1"}));
    page.expect_where("the first word", |frame| frame["type"] == "partial" && frame["text"] == "You ").await;
    gate.cancel();
    page.expect_reply("You have a mug.").await;
    page.say("Thanks").await;
    page.expect_reply("Welcome.").await;

    let requests = model.requests();
    assert!(requests[0].system.starts_with("Help Shop."));
    assert_eq!(requests[0].tool_names(), ["get_cart", "get_order"]);
    assert_eq!((&requests[0].tools[1].schema, requests[0].max_output_tokens), (&schema, Some(4096)));
    assert_eq!(requests[1].results(), [r#"{"items":["mug"]}"#, r#""shipped""#]);
    assert_eq!(requests[2].results(), requests[1].results(), "a later run remembers them");

    let trace = &server.expect_runs(&["completed", "completed"]).await[0];
    assert_eq!((&trace["input_tokens"], &trace["output_tokens"]), (&json!(200), &json!(20)));
    assert_eq!(trace["steps"][1]["model_requests"][0]["called"], json!(["get_cart", "get_order"]));
    let logged = &server.admin.items("/calls").await[1];
    assert_eq!((&logged["caller"], &logged["run"], &logged["flow_version"]), (&json!("ai"), &trace["id"], &json!(1)));
    assert_eq!((&trace["calls"][0], &trace["steps"][1]["calls"][0]), (logged, &logged["id"]));
}

async fn a_crash_or_a_message_during_a_call_leaves_a_history_that_is_accepted(dialect: Dialect) {
    let (mut server, model) = serve_agent(dialect).await;
    let call = || Reply::call("get_cart", json!({}));
    model.script([call(), Reply::text("A mug."), call(), Reply::text("Still here.")]);
    let mut page = server.visitor(functions(&["get_cart"])).await;
    let pending = page.expect("call").await;
    page.say("Second").await;
    page.give(&pending, json!("mug")).await;
    page.expect_reply("A mug.").await;

    page.expect("call").await;
    page.say("Third").await;
    server.restart().await;
    let mut page = page.reconnect(&server).await;
    server.expect_runs(&["completed", "interrupted", "completed"]).await;
    page.assert_no_call().await;

    let requests = model.requests();
    assert!(!requests[1].mentions("Second"), "it waits for a run of its own");
    assert_eq!(requests[2].turns.last(), Some(&Turn::User("Second".into())));
    assert_eq!(requests[3].turns.last(), Some(&Turn::User("Third".into())));
    assert!(requests[3].results()[1].contains("server_restarted"));
    let messages = server.messages(&page).await;
    assert!(messages[4].starts_with("Sorry, I was interrupted") && messages[5] == "Still here.", "{messages:?}");
}

async fn a_failing_provider_gets_few_requests_and_no_handler_runs_again(dialect: Dialect) {
    let (server, model) = serve_agent(dialect).await;
    model.script([Reply::call("pay", json!({}))].into_iter().chain(vec![Reply::status(500); 9]));
    let mut page = server.visitor(functions(&["pay"])).await;
    page.answer(json!("paid")).await;
    page.expect_reply(APOLOGY).await;

    let trace = &server.expect_runs(&["failed"]).await[0];
    assert!(text(&trace["error"]).contains("500"));
    assert_eq!(model.requests().len(), 4);
    assert_eq!(server.endings().await, ["ok"]);
    assert!(server.admin.get(&page.path("")).await["waiting_since"].is_string(), "a person is to take over");
}

async fn a_model_that_sends_bad_arguments_for_ever_is_stopped(dialect: Dialect) {
    let (server, model) = serve_with_model(dialect, agent_flow(json!({"max_steps": 3}), json!({})), &[]).await;
    let mut bad = Reply::call("get_order", json!({"id": 1}));
    bad.calls.push(("get_order".into(), "{\"id\": ".into()));
    model.script(vec![bad; 9]);
    let schema = json!({"type": "object", "properties": {"id": {"type": "string"}}});
    let mut page = server.visitor(json!([function("get_order", json!({"parameters": schema}))])).await;
    page.expect_reply(APOLOGY).await;
    page.assert_no_call().await;

    assert!(text(&server.expect_runs(&["failed"]).await[0]["error"]).contains("max_steps"));
    let requests = model.requests();
    assert_eq!(requests.len(), 3);
    assert!(requests[1].results()[0].contains("/id") && requests[1].results()[1].contains("not a JSON object"));
}

async fn each_step_offers_the_functions_of_the_page_as_it_stands(dialect: Dialect) {
    let (server, model) = serve_agent(dialect).await;
    model.script(["a", "c", "d"].map(|name| Reply::call(name, json!({}))));
    model.script([Reply::text("Done.")]);
    let mut page = server.visitor(functions(&["a", "b"])).await;

    let route_change = page.expect("call").await;
    page.declare(functions(&["a", "c"])).await;
    page.give(&route_change, json!(1)).await;

    page.expect("call").await;
    page.bye().await;
    let mut page = page.new_tab(&server, functions(&["d"])).await;

    let emptying = page.expect("call").await;
    page.declare(json!([])).await;
    page.give(&emptying, json!("emptied")).await;
    page.expect_reply("Done.").await;

    let requests = model.requests();
    let offered: Vec<_> = requests.iter().map(|request| request.tool_names().join(" ")).collect();
    assert_eq!(offered, ["a b", "a c", "d", ""]);
    assert!(requests[2].results()[1].contains("page_closed") && requests[3].mentions("emptied"));
}

async fn odd_schemas_and_names_never_fail_the_request(dialect: Dialect) {
    let (server, model) = serve_agent(dialect).await;
    let schemas = [
        json!({}),
        json!({"type": "object"}),
        json!({"type": "string"}),
        json!({"properties": {"a": {"type": "array"}, "b": {"type": ["array", "null"], "prefixItems": [{"type": "array"}]}}}),
        json!({"type": "object", "anyOf": [{"required": ["a"]}, {"properties": {"b": true}}], "not": {"required": ["c"]}}),
        json!({"type": "object", "allOf": [{"properties": {"a": {"pattern": "\\S+"}}}], "required": ["missing"]}),
        json!({"type": "object", "properties": {"child": {"$ref": "#"}, "never": false}}),
    ];
    let mut declared: Vec<_> = schemas
        .iter()
        .enumerate()
        .map(|(n, schema)| function(&format!("{n} odd"), json!({"parameters": schema})))
        .collect();
    let spaced = json!({"type": "object", "properties": {"ваше имя": {"type": "string"}}, "required": ["ваше имя"]});
    declared.extend([
        function("Корзина", json!({"parameters": spaced})),
        function("Web Search", json!({"description": ""})),
    ]);
    model.script([Reply::text("Hi.")]);
    let mut page = server.visitor(declared.into()).await;
    page.expect_reply("Hi.").await;

    let tools = model.requests().remove(0).tools;
    assert_eq!(tools.len(), 9);
    assert_eq!(tools[0].name, if dialect == Dialect::Gemini { "_0_odd" } else { "0_odd" });
    for no_arguments in [0, 1, 2, 8] {
        assert_eq!(tools[no_arguments].schema, json!({"type": "object", "properties": {}}));
    }
    assert_eq!((&*tools[7].name, &*tools[7].description), ("korzina", "Корзина: Does it."));
    assert!(tools[8].name.ends_with("web_search"), "the mock refuses the provider's own search");
    model.script([
        Reply::call(&tools[7].name, json!({text(&tools[7].schema["required"][0]): "Ann"})),
        Reply::text("Ok."),
    ]);
    page.say("Again").await;
    let call = page.answer(json!(null)).await;
    assert_eq!((&call["name"], &call["arguments"]), (&json!("Корзина"), &json!({"ваше имя": "Ann"})));
    page.expect_reply("Ok.").await;
}

async fn a_broken_stream_is_withdrawn_and_a_truncated_call_never_runs(dialect: Dialect) {
    let (server, model) = serve_agent(dialect).await;
    model.script([
        Reply { broken: true, ..Reply::text("Half an answer") },
        Reply::call("pay", json!({})).ending(Ending::Length),
        Reply::status(429),
        Reply::text("Whole."),
    ]);
    let mut page = server.visitor(functions(&["pay"])).await;
    page.expect_where("the withdrawal", |frame| frame["type"] == "partial" && frame["text"] == "").await;
    page.expect_reply("Whole.").await;
    assert!(model.requests()[3].mentions("cut off"));
    assert_eq!(server.endings().await, [""; 0]);
}

async fn a_wrong_key_or_model_name_is_explained_to_the_operator(dialect: Dialect) {
    let model = Model::start(dialect).await;
    let unknown = format!("{}:unknown", dialect.provider());
    for (name, key, words) in
        [(&model.name(), "sk-wrong", "refused the API key"), (&unknown, MODEL_KEY, "no model named `unknown`")]
    {
        let flags = ["--model", name, "--model-url", &model.url, "--model-key", key];
        let server = serve(agent_flow(json!({}), json!({})), &flags).await;
        let answer = server.run("Hello").await;
        assert_eq!(answer["reply"], APOLOGY);

        let trace = &server.expect_runs(&["failed"]).await[0];
        assert_eq!(trace["steps"][1]["model_requests"].as_array().unwrap().len(), 1, "it is not retried");
        let entries = server.admin.items(&format!("/conversations/{}/entries", text(&answer["conversation"]))).await;
        for told in [text(&trace["error"]), text(&entries[2]["event"]["reason"]), server.log()] {
            assert!(told.contains(words) && !told.contains(key), "{told}");
        }
    }
}

/// Two turns, each with a call. Returns what the model refused on the way.
async fn converse(dialect: Dialect, kind: Kind, name: &'static str) -> Vec<String> {
    let model = Model::start_as(dialect, kind, name).await;
    let flags = ["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY];
    let server = serve(agent_flow(json!({}), json!({})), &flags).await;
    model.script(
        ["A mug.", "Two mugs."].map(|answer| [Reply::call("get_cart", json!({})), Reply::text(answer)]).concat(),
    );
    let mut page = server.visitor(functions(&["get_cart"])).await;
    page.answer(json!(1)).await;
    page.expect_reply("A mug.").await;
    page.say("And now?").await;
    page.answer(json!(2)).await;
    page.expect_reply("Two mugs.").await;
    model.take_refusals()
}

#[tokio::test]
async fn a_fine_tuned_model_is_asked_by_its_whole_name() {
    for dialect in [Dialect::Responses, Dialect::Chat] {
        assert_eq!(converse(dialect, Kind::Unreasoning, "ft:gpt-4.1-mini:acme::B7x9").await, [""; 0]);
    }
}

#[tokio::test]
async fn a_model_that_refuses_encrypted_reasoning_is_not_asked_for_it_again() {
    assert_eq!(converse(Dialect::Responses, Kind::Unreasoning, "gpt-5-chat-latest").await.len(), 1);
}

#[tokio::test]
async fn prompt_caching_is_left_on() {
    assert_eq!(converse(Dialect::Chat, Kind::Usual, "gpt-5.6").await, [""; 0]);
}

#[tokio::test]
async fn reasoning_goes_back_as_each_compatible_service_wants_it() {
    assert_eq!(converse(Dialect::Chat, Kind::Groq, "openai/gpt-oss-120b").await, [""; 0]);
    assert_eq!(converse(Dialect::Chat, Kind::OpenRouter, "google/gemini-3-pro").await, [""; 0]);
    assert_eq!(converse(Dialect::Chat, Kind::DeepSeek, "deepseek-v4-pro").await.len(), 1, "it learns from one refusal");
}

#[tokio::test]
async fn each_services_errors_get_their_true_cause() {
    let error = |status, error: Value| Reply::error(status, json!({"error": error}));
    let event = |event: Value| Reply::events([event]);
    let failed = |code: &str| {
        let error = json!({"code": code, "message": "No."});
        event(
            json!({"type": "response.failed", "response": {"id": "r", "status": "failed", "model": "m", "error": error}}),
        )
    };
    let refusal = json!({"type": "response.refusal.delta", "delta": "I cannot."});
    let completed = json!({"type": "response.completed", "response": {"id": "r", "status": "completed", "model": "m"}});
    let flagged = json!({"code": 403, "message": "m requires moderation on OpenAI. Your input was flagged."});
    let wrapped = json!({"code": 400, "message": "Provider returned error", "metadata": {"raw": "Unknown field x"}});
    let malformed = Reply::text("One moment.").ending(Ending::Other("MALFORMED_FUNCTION_CALL"));
    let responses = vec![
        (failed("context_length_exceeded"), 1, "too long for the model"),
        (
            event(json!({"type": "error", "code": "context_length_exceeded", "message": "No."})),
            1,
            "too long for the model",
        ),
        (failed("insufficient_quota"), 1, "out of credit"),
        (Reply::events([refusal, completed]), 1, "refused to answer"),
    ];
    let gemini = vec![
        (
            event(json!({"promptFeedback": {"blockReason": "OTHER"}})),
            1,
            "refused to answer. The reason given was `OTHER`",
        ),
        (malformed, 2, "a call that could not be read"),
    ];
    let anthropic = vec![(Reply::text("So").ending(Ending::Other("model_context_window_exceeded")), 1, "too long")];
    let chat = vec![
        (error(403, flagged), 1, "content filter"),
        (error(403, json!({"message": "Country not supported"})), 1, "denied access"),
        (error(402, json!({"message": "Insufficient Balance"})), 1, "out of credit"),
        (error(400, wrapped), 1, "Unknown field x"),
        (error(404, json!({"message": "No endpoints found that support tool use."})), 1, "cannot call tools"),
        (event(json!({"error": {"code": "context_length_exceeded", "message": "No."}})), 1, "too long for the model"),
        (Reply::text("One moment.").ending(Ending::Other("tool_calls")), 2, "a call that could not be read"),
    ];
    for (dialect, cases) in [
        (Dialect::Responses, responses),
        (Dialect::Gemini, gemini),
        (Dialect::Anthropic, anthropic),
        (Dialect::Chat, chat),
    ] {
        let (server, model) = serve_agent(dialect).await;
        for (reply, requests, words) in cases {
            let before = model.requests().len();
            model.script(vec![reply; requests]);
            let cause = super::replies::cause_of_failure(&server).await;
            assert!(cause.contains(words), "{cause}");
            assert_eq!(model.requests().len() - before, requests, "{cause}");
        }
    }
}
