//! Scenarios, and running them.

use std::net::TcpListener;

use super::*;
use crate::support::webhooks;

/// Answers nothing, and knows whether anyone has connected.
struct Backend {
    url: String,
    listener: TcpListener,
}

impl Backend {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { url: format!("http://{}", listener.local_addr().unwrap()), listener }
    }
}

impl Server {
    async fn add_scenario(&self, scenario: Value) -> String {
        text(&self.admin.post(&self.site_path("/scenarios"), scenario).await["id"])
    }

    async fn run_scenarios(&self, options: Value) -> Value {
        self.admin.post(&self.site_path("/scenario-runs"), options).await
    }

    async fn attempts(&self, run: &Value, scenario: &str) -> Vec<Value> {
        self.admin.items(&self.site_path(&format!("/scenario-runs/{}/scenarios/{scenario}", text(&run["id"])))).await
    }
}

fn cart() -> Value {
    json!({"name": "Cart", "messages": ["What is in my cart?"],
        "functions": [{"name": "get_cart", "description": "The cart.", "result": {"items": ["socks"]}}],
        "expect": {"calls": [{"name": "get_cart"}], "never": ["cancel_order"], "contains": ["socks"], "handoff": false}})
}

#[tokio::test]
async fn an_agent_plays_a_scenario_with_nothing_real_but_the_model() {
    let (backend, model) = (Backend::start(), Model::start(Dialect::Chat).await);
    let server = Server::start_with(&["--allow-network", "127.0.0.1", "--model-requests-per-site", "1"]).await;
    let mut connection = model.connection();
    connection["prices"] = json!({"input": 1_000_000, "output": 1_000_000});
    let connection = server.admin.post("/models", connection).await;
    server.admin.expect("PATCH", &server.site_path(""), json!({"model": connection["id"]})).await;
    webhooks::subscribe(&server, &backend.url, &["call.ended", "conversation.resolved"]).await;
    let refund = json!({"type": "http_tool", "name": "refund", "description": "Refunds.", "method": "POST",
        "url": backend.url, "needs_approval": true});
    let nodes = json!({"agent": {"type": "ai_agent"}, "tools": {"type": "widget_tools"}, "refund": refund,
        "person": {"type": "handoff_tool"}, "help": {"type": "knowledge"}});
    let edges = ["start > agent", "tools:extension > agent", "refund:extension > agent", "person:extension > agent"];
    save_draft(&server, flow(nodes, &[&edges[..], &["help:extension > agent"]].concat())).await;

    let scenario = server.add_scenario(cart()).await;
    model.script([Reply::call("get_cart", json!({})), Reply::text("You have **Socks**.")]);
    let run = server.run_scenarios(Value::Null).await;
    let item = &run["items"][0];
    assert_eq!(json!([run["passed"], item["name"], item["passed"], item["failures"]]), json!([true, "Cart", true, []]));
    assert_eq!(model.requests()[1].results(), [r#"{"items":["socks"]}"#]);
    let trace_path = format!("/runs/{}", text(&item["run"]));
    let trace = server.admin.get(&trace_path).await;
    assert_eq!(json!([trace["status"], trace["calls"][0]["result"]]), json!(["completed", {"items": ["socks"]}]));
    let tokens = trace["input_tokens"].as_f64().unwrap() + trace["output_tokens"].as_f64().unwrap();
    assert!(tokens > 0.0 && run["usage"]["cost"] == tokens, "{run}");
    assert_eq!(server.admin.get(&server.site_path("/spending")).await["cost"], tokens);
    let member = server.member("Maya", &[&server.site]).await;
    assert_eq!(member.send("GET", &trace_path, Value::Null).await.0, 404);

    // It passes the first of two times. The second time, all goes wrong.
    model.script([Reply::call("get_cart", json!({})), Reply::text("Socks.")]);
    model.script([Reply::call("cancel_order", json!({})), Reply::call("handoff", json!({"reason": "Lost"}))]);
    let item = server.run_scenarios(json!({"repeat": 2})).await["items"][0].take();
    assert_eq!(json!([item["passed"], item["passes"], item["attempts"]]), json!([false, 1, 2]));
    let failures: Vec<_> = item["failures"].as_array().unwrap().iter().map(text).collect();
    assert_eq!(failures.len(), 4, "{failures:?}");
    assert_eq!(failures[0], "Expected: It calls `get_cart`. Instead: It called only `cancel_order`.");
    assert_eq!(failures[3], "Expected: It does not ask for a person. Instead: It asked for one: “Lost”");

    // Answers go by arguments, the site's policy holds, and the second message has the first in its history.
    server.admin.expect("PUT", &server.site_path("/policies"), json!({"name": "wipe", "policy": {"off": true}})).await;
    let order = json!({"name": "order", "parameters": {"type": "object", "properties": {"id": {"type": "integer"}}},
        "answers": [{"arguments": {"id": 7}, "result": "packed"}, {"arguments": {"id": 7}, "result": "sent"}],
        "error": "No such order"});
    let refund = json!({"name": "refund", "callers": [], "result": {"status": 200, "body": "refunded"}});
    let calls = json!([{"name": "order"}, {"name": "order", "arguments": {"id": "8"}}, {"name": "refund"}]);
    let long = json!({"name": "Long", "messages": ["Orders?", "Refund it"], "functions": [order, refund, {"name": "wipe"}],
        "visitor": {"user": {"id": "u1", "name": "Ann"}}, "expect": {"calls": calls, "judged": ["Polite.", "Brief."]}});
    let long = server.add_scenario(long).await;
    let orders = [json!(7), json!(7), json!(7), json!("x")].into_iter();
    let orders =
        orders.fold(Reply::call("order", json!({"id": 8})), |reply, id| reply.and_call("order", json!({"id": id})));
    model.script([orders, Reply::text("Sent."), Reply::call("refund", json!({})), Reply::text("Done.")]);
    model.script([Reply::text("It was kind.\nVerdict: true"), Reply::text("Hard to say.")]);
    let run = server.run_scenarios(json!({"scenarios": [long]})).await;
    let failure = "Expected (model-judged): Brief. Instead: The model gave no verdict. It wrote “Hard to say.”";
    assert_eq!(column(run["items"].as_array().unwrap(), "/failures"), json!([[failure]]));
    let requests = model.requests();
    let [.., last, judged, _] = &requests[..] else { panic!() };
    assert_eq!(last.tool_names(), ["refund", "order", "handoff", "search_knowledge"]);
    assert!(last.system.contains("Ann") && judged.mentions("Refund it") && judged.mentions("Polite."));
    let results = last.results();
    assert_eq!(results[1..4], [r#""packed""#, r#""sent""#, r#""sent""#]);
    assert!(results[0].contains("No such order") && results[4].contains("invalid_arguments"), "{results:?}");
    assert!(results[5].contains("refunded"), "{results:?}");
    let checks = server.attempts(&run, &long).await[0]["checks"].take();
    assert_eq!(column(checks.as_array().unwrap(), "/model_judged"), json!([false, false, false, true, true]));

    // The articles are the site's own, and a sensitive function is masked as in any trace.
    server
        .admin
        .post(&server.site_path("/articles"), json!({"title": "Returns", "text": "Returns take 30 days."}))
        .await;
    let expect = json!({"calls": [{"name": "search_knowledge"}], "articles": ["returns", "Delivery"]});
    let functions = json!([{"name": "card", "sensitive": true, "result": "4242"}]);
    let help = json!({"name": "Help", "messages": ["Returns?"], "functions": functions, "expect": expect});
    let help = server.add_scenario(help).await;
    let search = Reply::call("search_knowledge", json!({"query": "returns"}));
    model.script([search.and_call("card", json!({})), Reply::text("30 days.")]);
    let item = server.run_scenarios(json!({"scenarios": [help]})).await["items"][0].take();
    let failure = "Expected: A search finds the article “Delivery”. Instead: It found \"Returns\".";
    assert_eq!(item["failures"], json!([failure]));
    assert_eq!(server.admin.get(&format!("/runs/{}", text(&item["run"]))).await["calls"][0]["result"], "[masked]");

    for list in ["/conversations", "/calls", &server.site_path("/runs"), &server.site_path("/visitors")] {
        assert_eq!(server.admin.items(list).await, [] as [Value; 0], "{list}");
    }
    let totals = server.admin.get(&server.site_path("/report")).await["totals"].take();
    assert_eq!(json!([totals["conversations"], totals["handed_off"]]), json!([0, 0]));
    assert!(totals["cost"].as_f64().is_none_or(|cost| cost == 0.0), "{totals}");
    assert!(backend.listener.accept().is_err());

    server.admin.expect("PUT", &server.site_path("/budget"), json!({"monthly": 1})).await;
    let run = server.run_scenarios(json!({"scenarios": [scenario]})).await;
    assert!(text(&run["items"][0]["failures"][0]).contains("monthly budget"), "{run}");
    assert_eq!(model.requests().len(), requests.len() + 2);

    server.admin.expect("DELETE", &server.site_path(&format!("/scenarios/{scenario}")), Value::Null).await;
    assert_eq!(server.admin.send("GET", &trace_path, Value::Null).await.0, 404);
}

#[tokio::test]
async fn the_draft_is_held_against_the_live_flow_and_no_request_is_sent() {
    let backend = Backend::start();
    let with = |answer: &str| {
        let nodes = json!({
            "hello": {"type": "start", "on": "conversation_started"},
            "which": {"type": "ask", "text": "Which order?", "save_as": "number"},
            "get": {"type": "http_request", "url": backend.url.clone() + "/{{ number }}", "save_as": "got"},
            "say": says(answer), "person": {"type": "handoff"}, "away": says("We are closed.")});
        let edges = ["hello > which", "start > which", "which > get", "get:ok > say", "get:error > person"];
        flow(nodes, &[&edges[..], &["person:unavailable > away"]].concat())
    };
    let server = serve(with("It is {{ got.body }}."), &["--allow-network", "127.0.0.1"]).await;
    let requests = json!([{"url": format!("{}/7", backend.url), "body": "on-its_way"}]);
    let mut ids = Vec::new();
    for mut scenario in [
        json!({"messages": ["7"], "expect": {"contains": ["is on-its_way"], "excludes": ["Which order"]}}),
        json!({"messages": ["Hi", "7"], "visitor": {"channel": "email"}, "expect": {"contains": ["on-its_way"]}}),
        json!({"messages": ["8", "Hello?"], "expect": {"handoff": true, "excludes": ["closed"]}}),
        json!({"messages": ["8"], "team_away": true, "expect": {"handoff": true, "contains": ["closed"]}}),
    ] {
        (scenario["name"], scenario["requests"]) = ("Order".into(), requests.clone());
        ids.push(server.add_scenario(scenario).await);
    }
    save_draft(&server, with("Status: {{ got.body }}.")).await;
    let run = server.run_scenarios(json!({"with_live": true, "at_once": 3})).await;
    let items = run["items"].as_array().unwrap();
    assert_eq!(column(items, "/passed"), json!([false, true, true, true]), "{run}");
    assert_eq!(column(items, "/live/passed"), json!([true, true, true, true]), "{run}");
    assert_eq!(json!([run["passed"], run["done"], run["failed"], run["live_version"]]), json!([false, 8, 1, 1]));
    let notes = server.attempts(&run, &ids[2]).await[0]["notes"].to_string();
    assert!(notes.contains("no answer for `GET") && notes.contains("1 of 2 messages"), "{notes}");
    let trace = server.admin.get(&format!("/runs/{}", text(&items[0]["run"]))).await;
    assert_eq!(column(trace["steps"].as_array().unwrap(), "/node"), json!(["hello", "which", "which", "get", "say"]));
    assert!(backend.listener.accept().is_err());

    // A scenario keeps its latest result while another is run more often than results are kept.
    save_draft(&server, with("It is {{ got.body }}!")).await;
    for _ in 0..5 {
        server.run_scenarios(json!({"scenarios": [ids[0]]})).await;
    }
    let standings = server.admin.items(&server.site_path("/scenario-results")).await;
    assert_eq!(column(&standings, "/latest/passed"), json!([true, true, true, true]));
    assert_eq!(column(&standings, "/latest/outdated"), json!([false, true, true, true]));
    assert_eq!(server.attempts(&run, &ids[0]).await.len(), 0);

    for (path, body, status) in [
        ("/scenarios", json!({"name": "x", "messages": []}), 400),
        ("/scenarios", json!({"name": "x", "messages": ["Hi"], "expect": {"contain": ["typo"]}}), 400),
        ("/scenarios", json!({"name": "x", "messages": ["Hi"], "expect": {"contains": [" "]}}), 400),
        ("/scenarios", json!({"name": "x", "messages": ["Hi"], "functions": [{"name": "f"}, {"name": "f"}]}), 400),
        ("/scenario-runs", json!({"repeat": 21}), 400),
        ("/scenario-runs", json!({"scenarios": ["scn_0"]}), 404),
    ] {
        assert_eq!(server.admin.send("POST", &server.site_path(path), body.clone()).await.0, status, "{body}");
    }
    save_draft(&server, flow(json!({}), &["start > nowhere"])).await;
    assert_eq!(
        server.admin.send("POST", &server.site_path("/scenario-runs"), Value::Null).await.1["code"],
        "invalid_flow"
    );
}

#[tokio::test]
async fn a_run_that_is_stopped_or_loses_its_server_or_its_scenario_says_so() {
    let (mut server, model) = serve_agent(Dialect::Chat).await;
    let scenario = server.add_scenario(json!({"name": "Hi", "messages": ["Hello"]})).await;
    let (admin, runs) = (server.admin.clone(), server.site_path("/scenario-runs"));
    let asked =
        async |count| eventually("the model is asked", async || (model.requests().len() == count).then_some(())).await;
    let begin = |options: Value| {
        let (admin, runs) = (admin.clone(), runs.clone());
        tokio::spawn(async move { admin.post(&runs, options).await })
    };

    let gate = CancellationToken::new();
    model.script([Reply::text("Hello."), Reply::held("Hello again.", &gate)]);
    let waiting = begin(json!({"repeat": 5}));
    asked(2).await;
    let run = admin.items(&runs).await.remove(0);
    assert_eq!(json!([run["status"], run["done"], run["total"]]), json!(["running", 1, 5]));
    admin.post(&format!("{runs}/{}/stop", text(&run["id"])), Value::Null).await;
    gate.cancel();
    let run = waiting.await.unwrap();
    assert_eq!(json!([run["status"], run["passed"], run["items"][0]["attempts"]]), json!(["stopped", false, 2]));
    assert_eq!((model.requests().len(), &run["usage"]["cost"]), (2, &Value::Null));

    model.script([Reply::silence()]);
    let run = server.run_scenarios(json!({"wait": false})).await;
    asked(3).await;
    server.kill().await;
    server.restart().await;
    let path = format!("{runs}/{}", text(&run["id"]));
    eventually("it is over", async || (admin.get(&path).await["status"] == "interrupted").then_some(())).await;

    let gate = CancellationToken::new();
    model.script([Reply::held("Never kept.", &gate)]);
    let waiting = begin(json!({"repeat": 2}));
    asked(4).await;
    admin.expect("DELETE", &server.site_path(&format!("/scenarios/{scenario}")), Value::Null).await;
    gate.cancel();
    let run = waiting.await.unwrap();
    assert_eq!(json!([run["status"], run["items"]]), json!(["done", []]));
    assert!(!server.has_stored("Never kept"));
}
