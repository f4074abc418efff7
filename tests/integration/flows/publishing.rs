//! Drafts, versions, validation, and the settings that flows need.

use super::*;

fn greeting(text: &str) -> Value {
    flow(json!({"hi": says(text)}), &["start > hi"])
}

/// Each problem, as `node.field: message`.
async fn problems(server: &Server, flow: Value) -> Vec<String> {
    let answer = server.admin.post("/flows/validate", flow).await;
    let describe = |problem: &Value| {
        let [node, field, message] = ["node", "field", "message"].map(|key| problem[key].as_str().unwrap_or_default());
        format!("{node}.{field}: {message}")
    };
    answer["problems"].as_array().unwrap().iter().map(describe).collect()
}

#[tokio::test]
async fn every_fault_is_reported_once_with_its_node_and_cause() {
    let server = Server::start().await;
    let node = |node: Value| flow(json!({"n": node}), &["start > n"]);
    let (agent, tools) = (json!({"type": "ai_agent"}), json!({"type": "widget_tools"}));
    let two = |edges: &[&str]| flow(json!({"a": says("A"), "b": says("B")}), edges);
    let cases: Vec<(Value, &[&str])> = vec![
        (json!([]), &[".: The flow is wrong"]),
        (
            json!({"version": 2, "nodes": [], "edges": [], "name": 1}),
            &[".version: `version`", ".name: `name` is not", ".: The flow has no start"],
        ),
        (json!({"version": 1, "nodes": vec![json!({}); 201], "edges": []}), &[".nodes: `nodes` is wrong"]),
        (node(json!({"type": "sms"})), &["n.type: \"sms\" is not a type of node. Use one of start, send_message"]),
        (
            node(json!({"type": "ask", "txt": "?", "save_as": "a b"})),
            &["n.text: `text` is missing", "n.txt: `txt` is not a known", "n.save_as:"],
        ),
        (
            node(json!({"type": "ask", "text": "?", "buttons": ["a", "A "], "save_as": "page"})),
            &["n.buttons:", "n.save_as: `page` is a built-in"],
        ),
        (
            node(json!({"type": "widget_function", "function": "f", "timeout_s": 301})),
            &["n.timeout_s: `timeout_s` is wrong: it is greater than the maximum of 300"],
        ),
        (node(says("{{ oops")), &["n.text: `text` is wrong: syntax error"]),
        (
            node(says("{{ crat.total }} {{ secrets.KEY }}")),
            &["n.text: `text` reads `crat`", "n.text: Only an http_request"],
        ),
        (
            node(json!({"type": "condition", "if": "{{ message }}"})),
            &["n.if: `if` is wrong: write the expression without"],
        ),
        (
            node(json!({"type": "http_request", "url": "https://example.com{{ message }}"})),
            &["n.url: `url` must begin"],
        ),
        (node(json!({"type": "http_request", "url": "file:///a", "headers": {"a b": ""}})), &["n.url:", "n.headers:"]),
        (two(&["start > a"]), &["b.: No path leads"]),
        (two(&["start > a", "a > b", "b > c"]), &["b.: An edge leads to `c`"]),
        (two(&["start > a", "start > b"]), &["start.: Two edges leave"]),
        (two(&["start > a", "a:ok > b"]), &["a.: The edge to `b` has the port `ok`, but needs no port"]),
        (two(&["start > a", "a > b", "b > a"]), &["a.: This node is in a loop", "b.: This node is in a loop"]),
        (flow(json!({"again": {"type": "start", "on": "message"}}), &[]), &["start.on: Another start node"]),
        (flow(json!({"t": tools}), &[]), &["t.: This extension is attached to no"]),
        (flow(json!({"a": agent, "t": tools}), &["start > a", "t > a"]), &["t.: An extension attaches"]),
    ];
    for (flow, expected) in cases {
        let found = problems(&server, flow.clone()).await;
        let all_found = expected.iter().all(|start| found.iter().any(|problem| problem.starts_with(start)));
        assert!(all_found && found.len() == expected.len(), "{flow} gave {found:#?}");
    }
}

#[tokio::test]
async fn the_published_schema_is_current_and_takes_the_examples() {
    let server = Server::start().await;
    let schema = Api::anonymous(&server.url).get("/flows/schema").await;
    let read = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    // Not included, or each run of `scripts/generate` would make the tests compile again.
    assert!(schema == read(&std::fs::read_to_string("docs/flow.schema.json").unwrap()), "run scripts/generate");
    for example in
        [include_str!("../../../examples/flows/ai.json"), include_str!("../../../examples/flows/buttons.json")]
    {
        jsonschema::validate(&schema, &read(example)).unwrap();
        assert_eq!(problems(&server, read(example)).await, [""; 0]);
    }
    assert!(!jsonschema::is_valid(&schema, &flow(json!({"a": {"type": "ask"}}), &[])));
}

#[tokio::test]
async fn a_draft_may_be_invalid_answers_nobody_and_is_never_silently_overwritten() {
    let server = serve(greeting("One"), &[]).await;
    let (draft, versions) = (server.site_path("/flow"), server.site_path("/flow/versions"));
    let save = async |text, revision| {
        server.admin.send("PUT", &draft, json!({"flow": greeting(text), "revision": revision})).await
    };
    let publish = async |revision| server.admin.send("POST", &versions, json!({"revision": revision})).await;
    assert_eq!(server.admin.get(&draft).await["is_published"], true);

    let (_, saved) = save("", 1).await;
    assert_eq!(
        (&saved["revision"], &saved["problems"][0]["node"], &saved["is_published"]),
        (&json!(2), &json!("hi"), &json!(false))
    );
    assert!(text(&publish(2).await.1["detail"]).contains("Node `hi`: `text` is empty"));
    let (a, b) = tokio::join!(save("Two", 2), save("Two", 2));
    assert_eq!((a.0.min(b.0), a.0.max(b.0), publish(2).await.0), (200, 409, 409));
    assert_eq!(server.run("Hello").await["reply"], "One");

    assert_eq!(publish(3).await.1["published_by"]["email"], ADMIN_EMAIL);
    assert_eq!(publish(3).await.1["version"], 2, "the same flow makes no new version");
    assert_eq!(server.run("Hello").await["reply"], "Two");

    save("Unpublished work", 3).await;
    server.publish(greeting("Three")).await;
    assert_eq!(server.admin.get(&draft).await["flow"], greeting("Unpublished work"));
    assert_eq!(column(&server.admin.items(&format!("{versions}?limit=2")).await, "/version"), json!([3, 2, 1]));
    assert_eq!(server.admin.get(&format!("{versions}/1")).await, greeting("One"));

    let member = server.member("Member", &[&server.site]).await;
    assert_eq!(member.send("PUT", &draft, json!({"flow": {}, "revision": 4})).await.0, 403);
    assert_eq!(member.send("POST", &versions, json!({"revision": 4})).await.0, 403);
}

#[tokio::test]
async fn a_file_with_a_bom_publishes_and_a_bad_one_changes_nothing() {
    let server = Server::start().await;
    let publish = async |contents: String| {
        std::fs::write(server.file("a.json"), contents).unwrap();
        let output =
            server.command().args(["flow", "publish", "a.json", "--site", &server.site]).output().await.unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(publish(format!("\u{feff}{:#}", greeting("Hi")).replace('\n', "\r\n")).await.0);
    for (contents, cause) in [("{".into(), "not JSON"), (greeting("{% if %}").to_string(), "Node `hi`")] {
        let (succeeded, told) = publish(contents).await;
        assert!(!succeeded && told.contains(cause), "{told}");
    }
    assert_eq!(server.admin.get(&server.site_path("/flow")).await["flow"], greeting("Hi"));
    assert_eq!(server.run("Hello").await["reply"], "Hi");
}

#[tokio::test]
async fn a_model_or_secret_that_cannot_work_is_refused_at_start() {
    let server = Server::start_empty(&[]).await;
    for (flags, cause) in [
        ("--model gpt-5", "PROVIDER:NAME"),
        ("--model anthropic:claude", "Set ANTHROPIC_API_KEY or PAGEHAND_MODEL_KEY"),
        ("--model openai-compatible:qwen", "needs --model-url"),
        ("--model openai-compatible:qwen --model-url localhost:1", "must start with http"),
        ("--embedding-model openai-compatible:mini", "needs --embedding-url"),
        ("--embedding-model anthropic:claude", "no embedding models"),
        ("--secret hunter2", "NAME=VALUE"),
    ] {
        let told = server.refusal(&Vec::from_iter(["serve"].into_iter().chain(flags.split(' ')))).await;
        assert!(told.contains(cause) && !told.contains("hunter2"), "{flags}: {told}");
    }
}

#[tokio::test]
async fn an_unpublished_flow_leaves_visitors_to_the_team_and_never_answers_them_later() {
    let server = serve(flow(json!({"echo": says("You said {{ message }}")}), &["start > echo"]), &[]).await;
    server.admin.expect("DELETE", &server.site_path("/flow/published"), Value::Null).await;
    let draft = server.admin.get(&server.site_path("/flow")).await;
    assert_eq!((&draft["published_version"], &draft["is_published"]), (&Value::Null, &json!(false)));
    let mut page = server.visitor(json!([])).await;
    assert_eq!(server.admin.items("/conversations?view=waiting").await.len(), 1);

    let version = server.admin.post(&server.site_path("/flow/versions"), json!({"revision": draft["revision"]})).await;
    assert_eq!(version["version"], 1);
    page.say("Anyone").await;
    page.expect_reply("You said Anyone").await;
    server.expect_runs(&["completed"]).await;
}

#[tokio::test]
async fn unpublishing_cancels_a_call_that_has_not_run_yet() {
    let server =
        serve(flow(json!({"pay": {"type": "widget_function", "function": "pay"}}), &["start > pay"]), &[]).await;
    let mut page = server.visitor(json!([function("pay", json!({"confirm": true}))])).await;
    page.expect("confirm").await;
    server.admin.expect("DELETE", &server.site_path("/flow/published"), Value::Null).await;
    page.expect_entry("its end", |entry| entry["call"]["error_code"] == "cancelled").await;
    server.expect_runs(&["stopped"]).await;
    let actions = column(&server.admin.items("/admin-log").await[..2], "/action");
    assert_eq!(actions, json!(["flow.unpublished", "flow.published"]));
}
