//! What can be known of a flow before a visitor meets it.

use super::*;

/// Each finding, as `node: message` after `!` for a problem or `?` for a warning.
async fn findings(server: &Server, flow: Value) -> Vec<String> {
    let answer = server.admin.post("/flows/validate", flow).await;
    let of = |list: &str, mark| {
        let describe = move |one: &Value| format!("{mark}{}: {}", text(&one["node"]), text(&one["message"]));
        answer[list].as_array().unwrap().iter().map(describe)
    };
    of("problems", '!').chain(of("warnings", '?')).collect()
}

#[tokio::test]
async fn each_mistake_is_named_on_its_node_and_sound_flows_are_left_alone() {
    let server = Server::start().await;
    let saying = |text| flow(json!({"n": says(text)}), &["start > n"]);
    let ask = json!({"type": "ask", "text": "?", "save_as": "x"});
    let after = |first: &Value, text| flow(json!({"a": first, "n": says(text)}), &["start > a", "a > n"]);
    let branching = |text| {
        let nodes = json!({"if": {"type": "condition", "if": "message"}, "a": ask, "n": says(text)});
        flow(nodes, &["start > if", "if:true > a", "a > n", "if:false > n"])
    };
    let request = |body: Value, text| {
        let request = json!({"type": "http_request", "url": "https://example.com", "body": body, "save_as": "x"});
        flow(
            json!({"a": request, "n": says(text), "e": says("{{ error.code }}")}),
            &["start > a", "a:ok > n", "a:error > e"],
        )
    };
    let before_hi = |node: Value, edge| flow(json!({"n": node, "hi": says("Hi")}), &["start > n", edge]);
    let cases: Vec<(Value, &[&str])> = vec![
        (saying("{{ message | upcase }}"), &["!n: `text` is wrong: there is no filter `upcase`. Use `upper`."]),
        (saying("{% if message is prime %}A{% endif %}"), &["!n: `text` is wrong: there is no test `prime`"]),
        (
            saying("{{ message.lower() }}"),
            &["!n: `text` is wrong: values have no methods such as `.lower()`. Use `| lower`"],
        ),
        (saying("{% include 'a' %}"), &["!n: `text` is wrong: there is no other template"]),
        (saying("{{ message | truncate(5) | urlencode }} {{ 0 | date }} {{ message is not in [1] }} | a"), &[]),
        (saying("{{ [message] | map('upcase') }}"), &["!n: `text` is wrong: unknown filter"]),
        (saying("{{ 0 | date('%Y', 'Berlin') }}"), &["!n: `text` is wrong: `date` takes a time zone"]),
        (saying("{{ [1] | map('abs') | select('odd') | selectattr('a') }} {{ 0 | date('%Y', 'Europe/Berlin') }}"), &[]),
        (after(&ask, "{{ x + x }}"), &["?n: `x` is used as a number"]),
        (
            after(&json!({"type": "ask", "text": "?", "buttons": ["2"], "save_as": "x"}), "{{ x * 2 }}"),
            &["?n: `x` is used as"],
        ),
        (after(&ask, "{{ x + '!' }} {{ x >= '2027-01-01' }}"), &[]),
        (branching("{% if visitor.user and x %}{{ x }}{% endif %}."), &[]),
        (after(&json!({"type": "ai_agent", "instructions": "{% if 'a' in page.url %}A{% endif %}"}), "Bye"), &[]),
        (saying("{{ visitor.name }}"), &["?n: `visitor.name` is always empty"]),
        (saying("{{ error.message }}"), &["!n: `text` reads `error`, which no path here saves"]),
        (branching("{{ x }}"), &["?n: `text` reads `x`, but one path leads here without saving it"]),
        (branching("{{ x | default('none') }}"), &[]),
        (branching("{% if x %}{{ x }}{% endif %}."), &[]),
        (after(&ask, "{{ x * 2 }}"), &["?n: `x` is used as a number"]),
        (after(&ask, "{{ x }} {{ x | length > 2 }}"), &[]),
        (after(&says("Name?"), "Hi, {{ message }}"), &["?a: This does not wait for an answer"]),
        (after(&json!({"type": "ai_agent", "save_as": "x"}), "{{ x }}"), &["?n: The AI agent has already sent"]),
        (
            after(&json!({"type": "ai_agent", "instructions": "{{ page.title }}"}), "Bye"),
            &["?a: The visitor can write `page`"],
        ),
        (request(json!({}), "{{ x.total }}"), &["!n: `x` holds only `status` and `body`. Write `x.body.total`."]),
        (request(json!(r#"{"a": "{{ message }}"}"#), "Hi"), &["!a: `body` is JSON inside a string"]),
        (request(json!("{{ visitor }}"), "{{ x.body.total }}"), &[]),
        (before_hi(json!({"type": "condition", "if": "message"}), "n:true > hi"), &["?n: Nothing follows `false`"]),
        (before_hi(json!({"type": "widget_function", "function": "f"}), "n:ok > hi"), &["?n: Nothing follows `error`"]),
        (before_hi(json!({"type": "widget_function", "function": "f"}), "n:error > hi"), &["?n: Nothing follows `ok`"]),
        (
            before_hi(json!({"type": "ask", "text": "?", "buttons": ["A", "B"]}), "n:A > hi"),
            &["?n: Nothing follows the button `B`"],
        ),
        (flow(json!({"n": ask}), &["start > n"]), &["?n: Nothing follows the answer"]),
        (flow(json!({}), &[]), &["!start: Nothing follows this start node"]),
        (
            flow(json!({"start": {"type": "start", "on": "conversation_started"}, "n": says("Hi")}), &["start > n"]),
            &["?start: No start node takes messages"],
        ),
    ];
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/flows")).unwrap();
    let examples = examples.map(|file| serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap());
    for (flow, expected) in cases.into_iter().chain(examples.map(|example| (example, &[][..]))) {
        let found = findings(&server, flow.clone()).await;
        let all_found = found.iter().zip(expected).all(|(finding, start)| finding.starts_with(start));
        assert!(all_found && found.len() == expected.len(), "{flow} gave {found:#?}");
    }
}

#[tokio::test]
async fn a_problem_blocks_publishing_but_a_flow_that_is_published_keeps_running() {
    let text_with = |filter| format!("{{% if message == 'loud' %}}{{{{ message | {filter} }}}}{{% endif %}}Hi");
    let server = serve(flow(json!({"n": says(&text_with("upper"))}), &["start > n"]), &[]).await;
    server.sql("UPDATE flow_versions SET flow = replace(flow, 'upper', 'upcase')");
    assert_eq!(server.run("Hello").await["reply"], "Hi");

    let draft = save_draft(&server, flow(json!({"n": says(&text_with("upcase"))}), &["start > n"])).await;
    let refusal =
        server.admin.send("POST", &server.site_path("/flow/versions"), json!({"revision": draft["revision"]})).await;
    assert!(text(&refusal.1["detail"]).contains("Node `n`: `text` is wrong: there is no filter"), "{refusal:?}");
}

#[tokio::test]
async fn publishing_a_file_prints_its_warnings() {
    let server = Server::start().await;
    let flow = flow(json!({"n": {"type": "ask", "text": "?"}}), &["start > n"]);
    std::fs::write(server.file("a.json"), flow.to_string()).unwrap();
    let output = server.command().args(["flow", "publish", "a.json", "--site", &server.site]).output().await.unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains("Warning: Node `n`: Nothing follows the answer"));
}
