//! What an `ask` node takes for an answer.

use super::*;

fn menu(tea: &str) -> Value {
    let nodes = json!({"menu": {"type": "ask", "text": "Which?", "buttons": ["Tea"]}, "tea": says(tea)});
    flow(nodes, &["start > menu", "menu:Tea > tea", "tea > menu"])
}

fn amount(expect: &str) -> Value {
    let nodes = json!({
        "ask": {"type": "ask", "text": "How much for {{ message }}?", "save_as": "n", "expect": expect},
        "large": {"type": "condition", "if": "n > 100"},
        "yes": says("Large: {{ n | int }}"),
        "no": says("Small: {{ n | int }}"),
    });
    flow(nodes, &["start > ask", "ask > large", "large:true > yes", "large:false > no"])
}

#[tokio::test]
async fn a_menu_asks_again_for_a_typed_answer_and_then_for_a_person() {
    let server = serve(menu("Tea"), &[]).await;
    let question = server.run("Hello").await;
    let again = "Please choose one of the answers.\n\nWhich?";
    for (answer, reply) in [("Juice", again), ("Milk", again), ("Tea", "Tea\n\nWhich?"), ("A", again), ("B", again)] {
        let answer = server.continue_run(&question, answer).await;
        assert_eq!((&answer["reply"], &answer["buttons"]), (&json!(reply), &json!(["Tea"])));
    }
    assert_eq!(server.continue_run(&question, "C").await["reply"], APOLOGY);
}

#[tokio::test]
async fn a_typed_answer_is_compared_as_a_number_or_not_at_all() {
    let server = serve(amount("text"), &[]).await;
    for (answer, reply) in [("5", "Small: 5"), ("500", "Large: 500"), ("#500", APOLOGY)] {
        assert_eq!(server.continue_run(&server.run("tea").await, answer).await["reply"], reply);
    }
    assert!(text(&server.expect_runs(&["completed", "completed", "failed"]).await[2]["error"]).contains("`expect`"));
}

#[tokio::test]
async fn a_question_for_a_number_reads_it_as_typed_or_asks_again() {
    let server = serve(amount("number"), &[]).await;
    let again = "Please answer with a number, such as 1250.\n\nHow much for tea?";
    for (answer, reply) in
        [("#500", "Large: 500"), ("1,000", "Large: 1000"), ("2,5", "Small: 2"), ("lots", again), ("1,250", again)]
    {
        assert_eq!(server.continue_run(&server.run("tea").await, answer).await["reply"], reply);
    }
}

#[tokio::test]
async fn a_file_with_no_text_is_an_answer_only_where_the_question_takes_anything() {
    for (expect, reply) in [("text", "I cannot read files. Please type your answer."), ("anything", "Thanks")] {
        let nodes = json!({"ask": {"type": "ask", "text": "Which?", "expect": expect}, "thanks": says("Thanks")});
        let server = serve(flow(nodes, &["start > ask", "ask > thanks"]), &[]).await;
        let mut page = server.visitor(json!([])).await;
        page.expect_reply("Which?").await;
        page.send_file(&server, "a.txt", "A").await;
        page.expect_reply(reply).await;
    }
}

#[tokio::test]
async fn a_visitor_in_a_loop_reaches_the_live_version() {
    let echo = flow(json!({"menu": says("You said {{ message }}")}), &["start > menu"]);
    let mut reworded = menu("New");
    reworded["nodes"][0]["text"] = "Cancel which?".into();
    for (live, reply) in [(menu("New"), "New\n\nWhich?"), (reworded, "Cancel which?"), (echo, "You said Tea")] {
        let server = serve(menu("Old"), &[]).await;
        let question = server.run("Hello").await;
        server.publish(live).await;
        assert_eq!(server.continue_run(&question, "Tea").await["reply"], "Old\n\nWhich?");
        assert_eq!(server.continue_run(&question, "Tea").await["reply"], reply);
    }
}

#[tokio::test]
async fn an_edit_applies_to_a_test_that_waits_in_a_loop() {
    let server = Server::start().await;
    save_draft(&server, menu("Old")).await;
    let test = server.admin.post(&server.site_path("/flow/tests"), json!({})).await;
    let path = format!("/conversations/{}/test-runs", text(&test["conversation"]));
    server.admin.post(&path, json!({"text": "Hello"})).await;
    save_draft(&server, menu("New")).await;
    assert_eq!(server.admin.post(&path, json!({"text": "Tea"})).await["reply"], "New\n\nWhich?");
}

#[tokio::test]
async fn a_sensitive_result_that_a_question_made_the_run_forget_never_decides_a_branch() {
    let nodes = json!({
        "read": {"type": "widget_function", "function": "card", "save_as": "card"},
        "ask": {"type": "ask", "text": "Sure?"},
        "valid": {"type": "condition", "if": "card.ok"},
        "yes": says("Paid"),
        "no": says("Declined"),
    });
    let edges = ["start > read", "read:ok > ask", "ask > valid", "valid:true > yes", "valid:false > no"];
    let server = serve(flow(nodes, &edges), &[]).await;
    let mut page = server.visitor(json!([function("card", json!({"sensitive": true}))])).await;
    page.answer(json!({"ok": true})).await;
    page.expect_reply("Sure?").await;
    page.say("Yes").await;
    page.expect_reply(APOLOGY).await;
    assert!(text(&server.expect_runs(&["failed"]).await[0]["error"]).starts_with("`card` came from a sensitive"));
}
