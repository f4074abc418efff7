//! What the doctor says of a site's functions and its flow.

use super::*;

/// Each finding's code and subject.
async fn found(server: &Server) -> Vec<String> {
    let findings = server.admin.items(&server.site_path("/findings")).await;
    findings.iter().map(|one| format!("{} {}", text(&one["code"]), text(&one["subject"])).trim().to_owned()).collect()
}

async fn set_policy(server: &Server, name: &str, policy: Value) {
    server.admin.expect("PUT", &server.site_path("/policies"), json!({"name": name, "policy": policy})).await;
}

/// Loads a page that declares these names, each with the description beside it.
async fn load(server: &Server, path: &str, declared: &[(&str, &str)]) {
    let functions: Value = declared.iter().map(|(name, about)| function(name, json!({"description": about}))).collect();
    let location = json!({"url": format!("{ORIGIN}{path}"), "title": "Shop"});
    let mut page =
        Page::open(server, json!({"location": location, "declarations": {"version": 1, "functions": functions}})).await;
    page.round_trip().await;
}

fn allowing(names: &[&str]) -> Value {
    flow(json!({"tools": {"type": "widget_tools", "allowed_functions": names}}), &[])
}

#[tokio::test]
async fn the_doctor_finds_each_common_mistake() {
    let server = Server::start().await;
    let mut page = server
        .joined_visitor(json!([
            function("Get Cart", json!({})),
            function("get.cart", json!({})),
            function("bare", json!({"description": ""})),
            function("loose", json!({"takes_argument": true})),
            function("refund", json!({"callers": ["member", "api"]})),
            function("remote", json!({"parameters": {"properties": {"a": {"$ref": "other.json"}}}})),
        ]))
        .await;
    let pending = server.admin.call(&page, json!({"name": "refund"}));
    page.answer(json!(true)).await;
    let answered = pending.await.unwrap();
    server.admin.post(&page.path("/calls"), json!({"name": "refund", "timeout_s": 0.01})).await;
    let elsewhere = Api::anonymous(&server.url).with_header("origin", "https://blog.example.com");
    elsewhere.send("GET", &format!("{}/widget/sites/{}", server.url, server.site), Value::Null).await;
    save_draft(&server, agent_flow(json!({}), json!({"allowed_functions": ["get_cart", "typo", "refund", "bare"]})))
        .await;

    let findings = server.admin.items(&server.site_path("/findings")).await;
    let expected = [
        "origin_not_allowed https://blog.example.com",
        "no_model",
        "normalised_name get_cart",
        "unknown_name typo",
        "caller_left_out refund",
        "no_description bare",
        "names_collapse get.cart",
        "no_parameters loose",
        "slow refund",
        "dropped remote",
    ];
    assert_eq!(found(&server).await, expected);
    assert_eq!([&findings[2]["suggestion"], &findings[2]["node"]], ["Get Cart", "tools"]);

    let report = server.admin.get(&server.site_path("/functions")).await;
    let usage = &report["functions"][4]["usage"];
    assert_eq!([&usage["callers"]["api"], &usage["outcomes"]["ok"], &usage["outcomes"]["timeout"]], [2, 1, 1]);
    assert_eq!(
        (&usage["p95_ms"], &report["functions"][0]["model_name"]),
        (&answered["duration_ms"], &json!("get_cart"))
    );

    server.sql("UPDATE calls SET status = 'ok', duration_ms = timeout_ms * 9 / 10");
    let findings = server.admin.items(&server.site_path("/findings")).await;
    assert!(text(&findings[8]["message"]).contains("close to its timeout in 2 of 2"));
}

#[tokio::test]
async fn the_doctor_names_a_required_argument_that_a_node_leaves_out() {
    let server = Server::start().await;
    let parameters = json!({"type": "object", "required": ["id"]});
    let _page = server.joined_visitor(json!([function("get_order", json!({"parameters": parameters}))])).await;
    for (arguments, expected) in
        [(json!({"orderId": "1"}), json!(["missing_argument"])), (json!({"id": "1"}), json!([]))]
    {
        let call = json!({"type": "widget_function", "function": "get_order", "arguments": arguments});
        save_draft(&server, flow(json!({"call": call}), &["start > call"])).await;
        assert_eq!(column(&server.admin.items(&server.site_path("/findings")).await, "/code"), expected);
    }
}

#[tokio::test]
async fn an_argument_that_cannot_fit_its_parameter_is_named() {
    let server = Server::start().await;
    let properties =
        json!({"n": {"type": "integer"}, "id": {"type": ["string", "null"]}, "size": {"enum": ["S", "M"]}});
    let parameters = json!({"properties": properties, "additionalProperties": false});
    let _page =
        server.visitor(json!([function("set", json!({"parameters": parameters})), function("bare", json!({}))])).await;
    for (name, arguments, fault) in [
        ("set", json!({"n": "{{ words }}"}), Some("wants a number for \"n\", but gets text")),
        ("set", json!({"n": "{{ message | trim }}"}), Some("but gets text")),
        ("set", json!({"n": "5"}), Some("but gets text")),
        ("set", json!({"id": "{{ count }}"}), Some("wants text for \"id\", but gets a number")),
        ("set", json!({"size": "XL"}), Some("does not take \"XL\"")),
        ("set", json!({"colour": "red"}), Some("has no parameter \"colour\"")),
        ("bare", json!({"n": 1}), Some("never gets these arguments")),
        ("set", json!({"n": "{{ count }}", "id": "A{{ count }}", "size": "{{ words }}"}), None),
        ("set", json!({"n": "{{ words | int }}", "id": null, "size": "S"}), None),
        ("set", json!({"n": "{{ cart.count }}", "id": "{{ words if words else count | int }}"}), None),
    ] {
        let nodes = json!({
            "words": {"type": "ask", "text": "What?", "save_as": "words"},
            "count": {"type": "ask", "text": "How many?", "expect": "number", "save_as": "count"},
            "call": {"type": "widget_function", "function": name, "arguments": arguments},
        });
        save_draft(&server, flow(nodes, &[])).await;
        let findings = server.admin.items(&server.site_path("/findings")).await;
        assert_eq!(findings.len(), usize::from(fault.is_some()), "{arguments}: {findings:?}");
        if let Some(fault) = fault {
            assert!(text(&findings[0]["message"]).contains(fault) && findings[0]["node"] == "call", "{findings:?}");
        }
    }
}

#[tokio::test]
async fn what_the_site_keeps_from_a_node_is_named() {
    let server = Server::start().await;
    let _page = server.visitor(functions(&["get_cart"])).await;
    save_draft(&server, allowing(&[])).await;
    assert_eq!(found(&server).await, [""; 0]);

    set_policy(&server, "get_cart", json!({"callers": ["member"]})).await;
    assert_eq!(found(&server).await, ["refused_by_policy get_cart"]);
    server.admin.expect("PATCH", &server.site_path(""), json!({"pinned_only": true})).await;
    assert_eq!(found(&server).await, ["nothing_pinned"]);

    let manifest = server.admin.get(&server.site_path("/functions")).await["functions"][0]["manifest"].take();
    set_policy(&server, "get_cart", json!({"pinned": manifest})).await;
    assert_eq!(found(&server).await, [""; 0]);
}

#[tokio::test]
async fn a_policy_under_a_tool_name_and_one_whose_approver_has_gone_are_named() {
    let server = Server::start().await;
    set_policy(&server, "cancelorder", json!({"off": true})).await;
    let _page = server.visitor(functions(&["cancelOrder"])).await;
    save_draft(&server, allowing(&["cancelOrder"])).await;
    assert_eq!(found(&server).await, ["refused_by_policy cancelOrder"]);

    server.member("Ana", &[&server.site]).await;
    let members = server.admin.items("/members").await;
    let ana = text(&members.iter().find(|member| member["name"] == "Ana").unwrap()["id"]);
    set_policy(&server, "cancelorder", json!({})).await;
    set_policy(&server, "cancelOrder", json!({"approvers": [ana]})).await;
    assert_eq!(found(&server).await, [""; 0]);
    server.admin.expect("DELETE", &format!("/members/{ana}"), Value::Null).await;
    assert_eq!(found(&server).await, ["no_approver cancelOrder"]);
}

#[tokio::test]
async fn what_the_server_or_the_site_lacks_is_named() {
    let nodes = json!({
        "fetch": {"type": "http_request", "url": "http://localhost:1/{{ message }}", "headers": {"Key": "{{ secrets.KEY }}"}},
        "search": {"type": "knowledge"},
    });
    let bare = Server::start().await;
    save_draft(&bare, flow(nodes.clone(), &[])).await;
    assert_eq!(found(&bare).await, ["unknown_secret KEY", "address_not_allowed localhost", "no_articles"]);

    let ready = Server::start_with(&["--secret", "KEY=1234", "--allow-network", "127.0.0.0/8"]).await;
    ready.admin.post(&ready.site_path("/articles"), json!({"title": "Returns", "text": "Within 30 days."})).await;
    save_draft(&ready, flow(nodes, &[])).await;
    assert_eq!(found(&ready).await, [""; 0]);
}

#[tokio::test]
async fn a_sensitive_result_that_is_read_after_an_ask_is_named() {
    let server = Server::start().await;
    let _page = server.visitor(json!([function("check_card", json!({"sensitive": true}))])).await;
    let nodes = json!({
        "call": {"type": "widget_function", "function": "check_card", "save_as": "card"},
        "before": {"type": "condition", "if": "card.ok"},
        "ask": {"type": "ask", "text": "Pay with {{ card.brand }}?"},
        "after": {"type": "condition", "if": "card.ok"},
    });
    let edges = ["start > call", "call:ok > before", "before:true > ask", "ask > after", "after:false > call"];
    save_draft(&server, flow(nodes, &edges)).await;
    let findings = server.admin.items(&server.site_path("/findings")).await;
    assert_eq!(
        (column(&findings, "/code"), column(&findings, "/node")),
        (json!(["sensitive_after_ask"]), json!(["after"]))
    );
}

#[tokio::test]
async fn a_function_that_was_renamed_or_removed_is_no_longer_declared_and_can_be_forgotten() {
    let server = Server::start().await;
    save_draft(&server, allowing(&["Get Cart", "pay", "track"])).await;
    load(&server, "/cart", &[("Get Cart", "Reads the cart."), ("pay", "Pays.")]).await;
    load(&server, "/orders", &[("track", "Tracks an order.")]).await;
    assert_eq!(found(&server).await, [""; 0], "each page has functions of its own");

    load(&server, "/cart", &[("get_cart", "Lists the items.")]).await;
    load(&server, "/orders/7", &[("follow", "Tracks an order.")]).await;
    let gone = ["no_longer_declared Get Cart", "no_longer_declared pay", "no_longer_declared track"];
    assert_eq!(found(&server).await, gone);
    let findings = server.admin.items(&server.site_path("/findings")).await;
    assert_eq!(column(&findings, "/suggestion"), json!(["get_cart", null, "follow"]));

    let forget = server.site_path("/functions?name=Get%20Cart");
    assert_eq!(server.member("Ana", &[&server.site]).await.send("DELETE", &forget, Value::Null).await.0, 403);
    assert_eq!(server.admin.send("DELETE", &forget, Value::Null).await.0, 204);
    assert_eq!(server.admin.send("DELETE", &forget, Value::Null).await.0, 404);
    let report = server.admin.get(&server.site_path("/functions")).await;
    assert!(!report.to_string().contains("Get Cart"), "{report}");
    assert_eq!(server.admin.items("/admin-log").await[0]["action"], "function.forgotten");
}

#[tokio::test]
async fn a_function_that_only_some_visitors_have_is_missed_only_after_a_day() {
    let server = Server::start().await;
    save_draft(&server, allowing(&["sign_out"])).await;
    // Each set differs, since one that was just recorded is not recorded again.
    load(&server, "/", &[("search", "1"), ("sign_out", "Signs out.")]).await;
    load(&server, "/", &[("search", "2")]).await;
    load(&server, "/", &[("search", "3"), ("sign_out", "Signs out.")]).await;
    load(&server, "/", &[("search", "4")]).await;
    assert_eq!(found(&server).await, [""; 0]);
    server.sql("UPDATE seen_functions SET missed_at = missed_at - 90000000");
    assert_eq!(found(&server).await, ["no_longer_declared sign_out"]);
}

#[tokio::test]
async fn a_handler_that_is_slow_in_a_test_is_named_until_it_or_its_timeout_is_mended() {
    let server = Server::start().await;
    let waiting = |timeout_s: u32| {
        let call = json!({"type": "widget_function", "function": "export", "timeout_s": timeout_s});
        let nodes = json!({"call": call, "done": says("Done"), "late": says("Late")});
        flow(nodes, &["start > call", "call:ok > done", "call:error > late"])
    };
    save_draft(&server, waiting(1)).await;
    let test = server.admin.post(&server.site_path("/flow/tests"), json!({})).await;
    let link = text(&test["fragment"]).replace("#pagehand-test=", "");
    let mut tester =
        Page::open(&server, json!({"test": link, "declarations": {"version": 1, "functions": functions(&["export"])}}))
            .await;
    tester.say("Export").await;
    tester.expect("call").await;
    tester.expect_reply("Late").await;
    assert_eq!(found(&server).await, ["slow export"]);

    save_draft(&server, waiting(20)).await;
    assert_eq!(found(&server).await, [""; 0]);
    save_draft(&server, waiting(1)).await;
    assert_eq!(found(&server).await, ["slow export"]);
    tester.say("Again").await;
    tester.answer(json!(true)).await;
    tester.expect_reply("Done").await;
    assert_eq!(found(&server).await, [""; 0]);
}
