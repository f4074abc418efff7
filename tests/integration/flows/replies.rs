//! What becomes of a reply that is not a whole answer.

use super::{dialects::in_every_dialect, *};

in_every_dialect!(
    an_empty_answer_gets_one_retry_and_then_a_person,
    a_refused_or_cut_reply_is_neither_run_nor_posted,
    a_silent_or_stalled_model_fails_with_the_true_cause,
);

/// Starts a run that must fail, and returns why it did.
pub async fn cause_of_failure(server: &Server) -> String {
    assert_eq!(server.run("Hello").await["reply"], APOLOGY);
    text(&server.admin.items(&server.site_path("/runs")).await[0]["error"])
}

async fn an_empty_answer_gets_one_retry_and_then_a_person(dialect: Dialect) {
    let (server, model) = serve_agent(dialect).await;
    let check = || Reply::text("Let me check.").and_call("get_cart", json!({}));
    model.script([check(), Reply::empty(), check(), Reply::text("A mug.")]);
    model.script([check(), Reply::empty(), Reply::text(" \n")]);
    let mut page = server.visitor(functions(&["get_cart"])).await;
    for _ in 0..2 {
        page.expect_reply("Let me check.").await;
        page.answer(json!("mug")).await;
    }
    page.expect_reply("A mug.").await;

    page.say("And now?").await;
    page.expect_reply("Let me check.").await;
    page.answer(json!("mug")).await;
    page.expect_reply(APOLOGY).await;
    assert_eq!(server.expect_runs(&["completed", "failed"]).await[1]["error"], "The model's answer was empty.");
    let requests = model.requests();
    assert!(requests.len() == 7 && requests[2].mentions("Your reply was empty"));
}

async fn a_refused_or_cut_reply_is_neither_run_nor_posted(dialect: Dialect) {
    let (server, model) = serve_agent(dialect).await;
    let half = || Reply::text("Your refund is");
    let paying = || half().and_call("pay", json!({}));
    for (reply, requests, words) in [
        (paying().ending(Ending::Refusal), 1, "refused to answer"),
        (half().ending(Ending::Refusal), 1, "refused to answer"),
        (paying().ending(Ending::Other("error")), 3, "for the reason `error`"),
        (half().ending(Ending::Length), 1, "max_output_tokens"),
        (paying().ending(Ending::Length), 2, "max_output_tokens"),
    ] {
        model.script(vec![reply; requests]);
        let mut page = server.visitor(functions(&["pay"])).await;
        page.expect_reply(APOLOGY).await;
        page.assert_no_call().await;
        let newest = async || server.admin.items(&server.site_path("/runs")).await.remove(0);
        let run =
            eventually("the run has failed", async || Some(newest().await).filter(|run| run["status"] == "failed"));
        let run = run.await;
        assert!(text(&run["error"]).contains(words), "{run}");
    }
    assert_eq!((model.requests().len(), server.endings().await), (8, vec![]));
}

async fn a_silent_or_stalled_model_fails_with_the_true_cause(dialect: Dialect) {
    let (server, model) = serve_with_model(dialect, agent_flow(json!({}), json!({})), &["--model-timeout", "1"]).await;
    let keep_alive = Some(match dialect {
        Dialect::Anthropic => "event: ping\ndata: {\"type\": \"ping\"}\n\n",
        Dialect::Chat => "data: {\"choices\": [{\"delta\": {\"content\": \"\"}}]}\n\n",
        Dialect::Responses | Dialect::Gemini => ": keep-alive\n\n",
    });
    model.script([Reply::silence()]);
    let cause = cause_of_failure(&server).await;
    assert!(cause.contains("did not begin its reply") && cause.contains("--model-timeout"), "{cause}");
    assert_eq!(model.requests().len(), 1, "the time was up, so there was no retry");

    model.script(vec![Reply { keep_alive, ..Reply::text("Your refund is") }; 2]);
    let cause = cause_of_failure(&server).await;
    assert!(cause.contains("--model-timeout") && !cause.contains("--model-url"), "{cause}");
    let trace = &server.expect_runs(&["failed", "failed"]).await[1];
    assert!(text(&trace["steps"][1]["model_requests"][0]["error"]).contains("stalled in the middle"), "{trace}");
}

#[tokio::test]
async fn a_stalled_reply_is_withdrawn_and_asked_for_again() {
    let flow = agent_flow(json!({}), json!({}));
    let (server, model) = serve_with_model(Dialect::Chat, flow, &["--model-timeout", "4"]).await;
    model.script([Reply::stall("Your refund is"), Reply::text("Whole.")]);
    let mut page = server.visitor(json!([])).await;
    page.expect_where("the withdrawal", |frame| frame["type"] == "partial" && frame["text"] == "").await;
    page.expect_reply("Whole.").await;
}

#[tokio::test]
async fn a_server_that_ignores_the_output_limit_is_stopped() {
    let flow = agent_flow(json!({"max_output_tokens": 16}), json!({}));
    let (server, model) = serve_with_model(Dialect::Chat, flow, &[]).await;
    model.script([Reply::text(&"word ".repeat(1000))]);
    assert!(cause_of_failure(&server).await.contains("max_output_tokens"));
}

#[tokio::test]
async fn a_cut_reply_that_its_server_calls_completed_fails_and_its_tokens_are_counted() {
    let flow = agent_flow(json!({"max_output_tokens": 16}), json!({}));
    let (server, model) = serve_with_model(Dialect::Responses, flow, &[]).await;
    let usage = json!({"input_tokens": 100, "output_tokens": 16, "total_tokens": 116});
    model.script([Reply::events([
        json!({"type": "response.output_text.delta", "delta": "Your refund is"}),
        json!({"type": "response.completed", "response": {"id": "r", "status": "completed", "model": "m", "usage": usage}}),
    ])]);
    assert!(cause_of_failure(&server).await.contains("max_output_tokens"));
    assert_eq!(server.expect_runs(&["failed"]).await[0]["output_tokens"], 16);
}

#[tokio::test]
async fn the_good_stop_reasons_of_local_servers_count() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    for reason in ["eos", "eos_token", "stop_sequence", "end_turn", "STOP"] {
        model.script([Reply::text("Whole.").ending(Ending::Other(reason))]);
        assert_eq!(server.run("Hello").await["reply"], "Whole.", "{reason}");
    }
}

#[tokio::test]
async fn reasoning_in_the_text_never_reaches_the_visitor() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let gate = CancellationToken::new();
    model.script([Reply::held("<think>Secret.</think>\n\nA mug.", &gate)]);
    let mut page = server.visitor(json!([])).await;
    assert_eq!(
        page.expect_where("a word", |frame| frame["type"] == "partial" && frame["text"] != "").await["text"],
        "A "
    );
    gate.cancel();
    page.expect_reply("A mug.").await;

    // A template that opens the tag itself is known only once a reply has closed it.
    let unopened = "Secret plans.\n</think>\n\nTwo mugs.";
    model.script([Reply::text(unopened), Reply::text(unopened)]);
    assert_eq!(server.run("Hello").await["reply"], "Two mugs.");
    page.say("And now?").await;
    page.expect_reply("Two mugs.").await;
    assert!(!format!("{:?}", page.unread).contains("Secret"));
}

#[tokio::test]
async fn an_answer_longer_than_a_message_is_posted_in_several() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let (first, second) = ("я".repeat(9_000), "z".repeat(9_000));
    model.script([Reply::text(&format!("{first}\n\n{second}"))]);
    let mut page = server.visitor(json!([])).await;
    page.expect_reply(&first).await;
    page.expect_reply(&second).await;
}

#[tokio::test]
async fn the_first_reasoning_of_a_well_known_model_is_held_back_too() {
    let model = Model::start_as(Dialect::Chat, Kind::Usual, "DeepSeek-R1-Distill").await;
    let flags = ["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY];
    let server = serve(agent_flow(json!({}), json!({})), &flags).await;
    model.script([Reply::text("Secret plans.\n</think>\n\nA mug.")]);
    let mut page = server.visitor(json!([])).await;
    page.expect_reply("A mug.").await;
    assert!(!format!("{:?}", page.unread).contains("Secret"));
}
