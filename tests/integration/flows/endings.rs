//! Every message that the flow takes gets an answer or a person.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

async fn needs_person(server: &Server, conversation: &Value) -> bool {
    let conversation = server.admin.get(&format!("/conversations/{}", text(conversation))).await;
    conversation["with_ai"] == false && conversation["waiting_since"].is_string()
}

fn any_node(dice: &mut StdRng, server: &Server) -> (Value, Vec<&'static str>) {
    let request = |path| json!({"type": "http_request", "url": format!("{}/{path}", server.url)});
    let nodes = [
        (says("Said"), vec![""]),
        (says("{% if n %}Said{% endif %}"), vec![""]),
        (says("{{ message + 1 }}"), vec![""]),
        (json!({"type": "ask", "text": "Asked", "save_as": "n"}), vec![""]),
        (json!({"type": "ask", "text": "Asked", "save_as": "n", "expect": "number"}), vec![""]),
        (json!({"type": "ask", "text": "Asked", "save_as": "n", "buttons": ["yes", "no"]}), vec!["yes", "no", ""]),
        (json!({"type": "condition", "if": "message == 'yes'"}), vec!["true", "false"]),
        (json!({"type": "condition", "if": "message > 3"}), vec!["true", "false"]),
        (request("healthz"), vec!["ok", "error"]),
        (request("api/nothing"), vec!["ok", "error"]),
        (json!({"type": "widget_function", "function": "f"}), vec!["ok", "error"]),
        (json!({"type": "ai_agent", "max_steps": 3}), vec![""]),
        (json!({"type": "ai_agent", "max_steps": 3}), vec![""]),
        (json!({"type": "ai_agent", "max_steps": 3}), vec![""]),
        (json!({"type": "handoff", "text": ""}), vec!["unavailable"]),
    ];
    nodes.choose(dice).unwrap().clone()
}

/// A tree in which any port may have no edge, or lead back to a question.
fn any_flow(dice: &mut StdRng, server: &Server) -> Value {
    let trigger = if dice.random_bool(0.9) { "message" } else { "conversation_started" };
    let (mut nodes, mut edges) = (json!({"start": {"type": "start", "on": trigger}}), Vec::new());
    let (mut ports, mut questions) = (vec!["start".to_owned()], Vec::new());
    while let Some(port) = ports.pop() {
        if let Some(question) = questions.choose(dice).filter(|_| dice.random_bool(0.3)) {
            edges.push(format!("{port} > {question}"));
        } else if edges.is_empty() || (edges.len() < 8 && dice.random_bool(0.65)) {
            let (id, (node, its_ports)) = (format!("n{}", edges.len()), any_node(dice, server));
            edges.push(format!("{port} > {id}"));
            ports.extend(its_ports.iter().map(|port| format!("{id}:{port}").trim_end_matches(':').to_owned()));
            if node["type"] == "ask" {
                questions.push(id.clone());
            } else if node["type"] == "ai_agent" {
                nodes[format!("{id}_tools")] = json!({"type": "widget_tools"});
                edges.push(format!("{id}_tools:extension > {id}"));
            }
            nodes[id] = node;
        }
    }
    flow(nodes, &Vec::from_iter(edges.iter().map(String::as_str)))
}

fn any_reply(dice: &mut StdRng) -> Reply {
    match dice.random_range(0..20) {
        0..5 => Reply::text("Answered"),
        5..10 => Reply::text("Checking").and_call("f", json!({})),
        10..13 => Reply::empty(),
        13 => Reply::text("Discarded").and_call("f", json!({})).ending(Ending::Refusal),
        14 => Reply::text("Discarded").ending(Ending::Length),
        15 => Reply::text("Discarded").ending(Ending::Other("error")),
        16 => Reply::status(500),
        17 => Reply::status(400),
        18 => Reply::silence(),
        _ => Reply::stall("Discarded half"),
    }
}

#[tokio::test]
async fn whatever_the_flow_and_the_model_do_a_message_gets_an_answer_or_a_person() {
    let flags = ["--allow-network", "127.0.0.1", "--model-timeout", "0.3"];
    let (server, model) = serve_with_model(Dialect::Chat, flow(json!({"a": says("A")}), &["start > a"]), &flags).await;
    let (mut answered, mut handed_off, mut without_edge) = (0, 0, 0);
    for seed in 0..80 {
        let dice = &mut StdRng::seed_from_u64(seed);
        let flow = any_flow(dice, &server);
        let draft = save_draft(&server, flow.clone()).await;
        if draft["problems"] != json!([]) {
            continue;
        }
        server.admin.post(&server.site_path("/flow/versions"), json!({"revision": draft["revision"]})).await;
        let mut conversation = Value::Null;
        for _ in 0..5 {
            model.script((0..80).map(|_| any_reply(dice)));
            let message = ["yes", "no", "5", "what?"].choose(dice).unwrap();
            let answer = server
                .admin
                .post(&server.site_path("/runs"), json!({"text": message, "conversation": conversation}))
                .await;
            conversation = answer["conversation"].clone();
            let run = server.admin.get(&format!("/runs/{}", text(&answer["run"]))).await;
            let (reply, story) = (text(&answer["reply"]), format!("seed {seed}: {flow} gave {run}"));
            assert!(!reply.contains("Discarded"), "{story}");
            assert_eq!(run["status"] == "failed", reply.ends_with(APOLOGY), "{story}");
            if run["status"] == "failed" || run["status"] == "handed_off" {
                assert!(needs_person(&server, &conversation).await, "{story}");
                handed_off += 1;
                if run["error"].as_str().is_some_and(|cause| cause.contains("no edge") || cause.contains("no start")) {
                    let may_say_nothing = flow.to_string().contains("{% if n %}");
                    assert!(draft["warnings"] != json!([]) || may_say_nothing, "nothing warned of it: {story}");
                    without_edge += 1;
                }
                break;
            }
            assert!(["Said", "Asked", "Answered"].iter().any(|answer| reply.ends_with(answer)), "{reply:?} in {story}");
            answered += 1;
        }
    }
    assert!(answered > 30 && handed_off > 30 && without_edge > 5, "{answered}, {handed_off}, {without_edge}");
}

#[tokio::test]
async fn a_call_that_fails_with_no_error_edge_goes_to_a_person_in_the_visitors_language() {
    let nodes = json!({"wait": says("Let me look."), "call": {"type": "widget_function", "function": "f"}});
    let server = serve(flow(nodes, &["start > wait", "wait > call"]), &[]).await;
    let location = json!({"url": ORIGIN, "title": "", "language": "ru"});
    let declarations = json!({"version": 1, "functions": functions(&["f"])});
    let mut page = Page::open(&server, json!({"location": location, "declarations": declarations})).await;
    page.say("Привет").await;
    let call = page.expect("call").await;
    page.reply(&call, json!({"kind": "threw", "message": "No such order"})).await;
    page.expect_reply("Let me look.").await;
    let apology = page.hear().await;
    assert!(text(&apology["text"]).starts_with("Извините") && apology["author"]["name"] != "Assistant", "{apology}");
    let run = &server.expect_runs(&["failed"]).await[0];
    assert!(text(&run["error"]).ends_with("No such order") && run["failed_calls"] == 1, "{run}");
    assert!(needs_person(&server, &run["conversation"]).await);
}

#[tokio::test]
async fn a_site_can_reword_the_default_texts_and_they_stay_text() {
    let server = serve(flow(json!({"person": {"type": "handoff"}}), &["start > person"]), &[]).await;
    let wording = json!({"fallback": null, "overrides": {"de": {"flow.handoff": "*Moment*"}}});
    server.admin.expect("PUT", &server.site_path("/wording"), wording).await;
    let answer = server.admin.post(&server.site_path("/runs"), json!({"text": "Hallo", "language": "de-AT"})).await;
    assert_eq!(answer["reply"], r"\*Moment\*");
}

#[tokio::test]
async fn a_page_event_that_nobody_waits_for_may_end_in_silence() {
    let nodes = json!({
        "start": {"type": "start", "on": "page_event"},
        "call": {"type": "widget_function", "function": "gone"},
    });
    let server = serve(flow(nodes, &["start > call"]), &[]).await;
    let mut page = Page::open(&server, json!({})).await;
    page.send_event("scrolled", json!({})).await;
    assert_eq!(server.expect_runs(&["completed"]).await[0]["failed_calls"], 1);
    page.say("Hello").await;
    page.expect_reply(APOLOGY).await;
    assert_eq!(
        server.expect_runs(&["completed", "failed"]).await[1]["error"],
        "The flow has no start node for messages."
    );
}

#[tokio::test]
async fn a_visitor_who_sees_nothing_is_told_of_the_delay_until_the_answer_comes() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let gate = CancellationToken::new();
    model.script([Reply::held("Here it is.", &gate)]);
    let mut page = server.visitor(json!([])).await;
    assert_eq!(page.expect("partial").await["text"], "Here ");
    let notice = page.expect("partial").await;
    assert_eq!(notice["text"], "Here…\n\nThis is taking longer than usual. I am still working on it");
    gate.cancel();
    page.expect_reply("Here it is.").await;
    assert_eq!(server.messages(&page).await, ["Hello", "Here it is."]);
}

#[tokio::test]
async fn an_answer_to_an_unpublished_flows_question_goes_to_a_person() {
    let nodes = json!({"ask": {"type": "ask", "text": "Tea?", "buttons": ["Yes"]}, "tea": says("Tea")});
    let server = serve(flow(nodes, &["start > ask", "ask:Yes > tea"]), &[]).await;
    let mut page = server.visitor(json!([])).await;
    page.expect_reply("Tea?").await;
    server.expect_runs(&["waiting"]).await;
    server.admin.expect("DELETE", &server.site_path("/flow/published"), Value::Null).await;
    server.expect_runs(&["stopped"]).await;
    assert_eq!(server.admin.items("/conversations?view=waiting").await.len(), 0);
    // Sorting a conversation is not taking it over.
    server.admin.expect("PUT", &page.path("/priority"), json!({"priority": "high"})).await;
    page.say("Yes").await;
    page.expect_reply(APOLOGY).await;
    page.say("Thanks").await;
    server.expect_runs(&["stopped", "failed"]).await;
    assert!(needs_person(&server, &json!(page.conversation)).await);
}

#[tokio::test]
async fn unpublishing_answers_the_requests_that_are_running_and_queued() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([Reply::text("Hi."), Reply::silence()]);
    let first = server.run("Hello").await;
    let entries = format!("/conversations/{}/entries", text(&first["conversation"]));
    let queued = async {
        eventually("the model is asked", async || (model.requests().len() == 2).then_some(())).await;
        server.continue_run(&first, "Queued").await
    };
    let unpublish = async {
        eventually("both are stored", async || (server.admin.items(&entries).await.len() == 4).then_some(())).await;
        server.admin.expect("DELETE", &server.site_path("/flow/published"), Value::Null).await;
    };
    let (running, queued, ()) = tokio::join!(server.continue_run(&first, "Running"), queued, unpublish);
    assert_eq!([&running["reply"], &queued["reply"]], [APOLOGY, ""]);
    assert_eq!(server.expect_runs(&["completed", "stopped"]).await[1]["error"], "The flow was unpublished.");
    assert!(needs_person(&server, &first["conversation"]).await);
}

#[tokio::test]
async fn a_stored_flow_that_cannot_be_read_goes_to_a_person_with_the_cause() {
    let server = serve(flow(json!({"hi": says("Hi")}), &["start > hi"]), &[]).await;
    server.sql("UPDATE flow_versions SET flow = replace(flow, 'send_message', 'sms')");
    let answer = server.run("Hello").await;
    assert_eq!(answer["reply"], APOLOGY);
    assert!(text(&server.expect_runs(&["failed"]).await[0]["error"]).contains("\"sms\" is not a type of node"));
    assert!(needs_person(&server, &answer["conversation"]).await);
}

#[tokio::test]
async fn a_turn_that_keeps_failing_is_given_up_and_goes_to_a_person() {
    let nodes = json!({"ask": {"type": "ask", "text": "Name?"}, "thanks": says("Thanks")});
    let server = serve(flow(nodes, &["start > ask", "ask > thanks"]), &[]).await;
    let question = server.run("Hello").await;
    server.sql("UPDATE runs SET variables = 'not JSON'");
    assert_eq!(server.continue_run(&question, "Ann").await["reply"], APOLOGY);
    server.expect_runs(&["stopped", "failed"]).await;
    assert!(needs_person(&server, &question["conversation"]).await);
}
