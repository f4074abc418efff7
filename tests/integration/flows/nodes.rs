//! The nodes that need no model.

use super::*;

fn menu(thanks: &str) -> Value {
    let nodes = json!({
        "ask": {"type": "ask", "text": "Which?", "buttons": ["Tea", "Coffee"], "save_as": "drink"},
        "tea": says(thanks),
        "other": says("No {{ drink }} here"),
    });
    flow(nodes, &["start > ask", "ask:Tea > tea", "ask > other"])
}

#[tokio::test]
async fn an_answer_leaves_by_its_buttons_port_or_else_by_the_plain_edge() {
    let server = serve(menu("{{ drink }} it is"), &[]).await;
    for (answer, reply) in [(" tea ", "Tea it is"), ("Coffee", "No Coffee here"), ("[a](b)", r"No \[a\](b) here")] {
        let question = server.run("Hello").await;
        assert_eq!((&question["reply"], &question["buttons"]), (&json!("Which?"), &json!(["Tea", "Coffee"])));
        assert_eq!(server.continue_run(&question, answer).await["reply"], reply);
    }
}

#[tokio::test]
async fn a_question_waits_across_a_restart_in_the_version_that_asked_it() {
    let mut server = serve(menu("Old tea"), &[]).await;
    let mut page = server.visitor(json!([])).await;
    assert_eq!(page.hear().await["buttons"], json!(["Tea", "Coffee"]));
    server.expect_runs(&["waiting"]).await;
    server.publish(menu("New tea")).await;
    server.restart().await;
    let mut page = page.reconnect(&server).await;
    for message in ["Tea", "Again", "Tea"] {
        page.say(message).await;
    }
    let traces = server.expect_runs(&["completed", "completed"]).await;
    assert_eq!(column(&traces, "/flow_version"), json!([1, 2]));
    assert_eq!(column(&traces, "/steps/3/input/text"), json!(["Old tea", "New tea"]));
}

#[tokio::test]
async fn a_widget_function_gets_typed_arguments_and_leaves_by_ok_or_error() {
    let arguments = json!({"id": "{{ message }}", "length": "{{ message | length }}", "from": "at {{ page.url }}"});
    let nodes = json!({
        "call": {"type": "widget_function", "function": "Get Order", "arguments": arguments, "save_as": "order"},
        "large": {"type": "condition", "if": "order.total > 100"},
        "yes": says("Large"),
        "no": says("Small: {{ order.total }}"),
        "sorry": says("{{ error.code }}: {{ error.message }}"),
    });
    let edges = ["start > call", "call:ok > large", "call:error > sorry", "large:true > yes", "large:false > no"];
    let server = serve(flow(nodes, &edges), &[]).await;
    let mut page = server.visitor(json!([function("Get Order", json!({"parameters": {"type": "object"}}))])).await;
    let call = page.answer(json!({"total": 5})).await;
    assert_eq!(call["arguments"], json!({"id": "Hello", "length": 5, "from": format!("at {ORIGIN}/cart")}));
    assert_eq!(call["caller"], "flow");
    page.expect_reply("Small: 5").await;

    let hostile = r#"", "admin": true, "x": "{{ site.key }}"#;
    page.say(hostile).await;
    let call = page.expect("call").await;
    assert_eq!((&call["arguments"]["id"], call["arguments"].as_object().unwrap().len()), (&json!(hostile), 3));
    page.reply(&call, json!({"kind": "threw", "message": "No such order"})).await;
    page.expect_reply("handler_threw: No such order").await;
    assert!(text(&server.run("A1").await["reply"]).starts_with("no_page"));

    let traces = server.expect_runs(&["completed"; 3]).await;
    let steps = traces[0]["steps"].as_array().unwrap();
    assert_eq!(column(steps, "/node"), json!(["start", "call", "large", "no"]));
    assert_eq!(column(steps, "/port"), json!([null, "ok", "false", null]));
    assert_eq!((&steps[1]["input"]["arguments"]["id"], &steps[1]["output"]), (&json!("Hello"), &json!({"total": 5})));
    assert_eq!(traces[1]["steps"][1]["output"]["error"]["code"], "handler_threw");
}

#[tokio::test]
async fn a_sensitive_result_serves_its_run_but_is_not_stored_nor_is_what_comes_of_it() {
    let nodes = json!({
        "read": {"type": "widget_function", "function": "card", "arguments": {"for": "{{ 'pin' ~ 9731 }}"}, "save_as": "card"},
        "pass": {"type": "widget_function", "function": "check", "arguments": {"card": "{{ card }}"}, "save_as": "echo"},
        "ask": {"type": "ask", "text": "Sure?"},
        "tell": says("{{ card }} {{ echo }}"),
    });
    let server = serve(flow(nodes, &["start > read", "read:ok > pass", "pass:ok > ask", "ask > tell"]), &[]).await;
    let any = json!({"type": "object"});
    let declared = [
        function("card", json!({"sensitive": true, "parameters": any})),
        function("check", json!({"parameters": any})),
    ];
    let mut page = server.visitor(json!(declared)).await;
    assert_eq!(page.answer(json!("number-4242")).await["arguments"]["for"], "pin9731");
    assert_eq!(page.answer(json!("number-4242 is fine")).await["arguments"]["card"], "number-4242");
    page.expect_reply("Sure?").await;
    page.say("Yes").await;
    page.expect_reply(r"\[masked\] \[masked\]").await;

    let step = &server.expect_runs(&["completed"]).await[0]["steps"][1];
    assert_eq!((&step["input"], &step["output"]), (&json!("[masked]"), &json!("[masked]")));
    assert!(
        !server.has_stored("number-4242") && !server.has_stored("pin9731") && !server.log().contains("number-4242")
    );
}

#[tokio::test]
async fn after_a_handoff_the_flow_is_silent_until_the_conversation_is_resolved() {
    let handoff = json!({"type": "handoff", "text": "One moment", "reason": "About {{ message }}"});
    let server = serve(flow(json!({"person": handoff}), &["start > person"]), &[]).await;
    let first = server.run("refunds").await;
    assert_eq!(server.continue_run(&first, "Anyone?").await["reply"], "");
    let path = format!("/conversations/{}", text(&first["conversation"]));
    assert_eq!(server.admin.items(&format!("{path}/entries")).await[2]["event"]["reason"], "About refunds");
    assert!(server.admin.get(&path).await["waiting_since"].is_string());

    server.admin.post(&format!("{path}/resolve"), json!({})).await;
    assert_eq!(server.continue_run(&first, "More").await["reply"], "One moment");
}

#[tokio::test]
async fn a_template_that_fails_tells_the_visitor_in_the_flows_own_words() {
    let mut flow = flow(json!({"sum": says("{{ message + 1 }}")}), &["start > sum"]);
    flow["failure_message"] = "Un momento.".into();
    let server = serve(flow, &[]).await;
    assert_eq!(server.run("one").await["reply"], "Un momento.");
    let step = &server.expect_runs(&["failed"]).await[0]["steps"][1];
    assert!(text(&step["error"]).starts_with("`text` could not be filled in"), "{step}");
}
