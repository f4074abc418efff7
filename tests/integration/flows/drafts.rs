//! Testing a draft, and what the doctor says of it.

use super::*;

async fn save_draft(server: &Server, flow: Value) {
    let revision = server.admin.get(&server.site_path("/flow")).await["revision"].take();
    server.admin.expect("PUT", &server.site_path("/flow"), json!({"flow": flow, "revision": revision})).await;
}

fn cart_flow() -> Value {
    let call = json!({"type": "widget_function", "function": "get_cart", "save_as": "cart"});
    let nodes = json!({"call": call, "found": says("Cart: {{ cart }}"), "missed": says("No cart: {{ error.code }}")});
    flow(nodes, &["start > call", "call:ok > found", "call:error > missed"])
}

#[tokio::test]
async fn a_test_runs_the_draft_as_it_stands_with_no_browser() {
    let server = Server::start().await;
    assert_eq!(server.admin.send("POST", &server.site_path("/flow/tests"), json!({})).await.1["code"], "invalid_flow");
    save_draft(&server, cart_flow()).await;
    let test = server.admin.post(&server.site_path("/flow/tests"), json!({})).await;
    let path = format!("/conversations/{}/test-runs", text(&test["conversation"]));
    let first = server.admin.post(&path, json!({"text": "Hi"})).await;
    assert!(text(&first["reply"]).replace('\\', "").ends_with("no_page"), "{first}");

    save_draft(&server, flow(json!({"say": says("Edited")}), &["start > say"])).await;
    assert_eq!(server.admin.post(&path, json!({"text": "Hi"})).await["reply"], "Edited");
    let version = server.admin.get(&format!("/runs/{}", text(&first["run"]))).await["flow_version"].take();
    assert_eq!(server.admin.get(&server.site_path(&format!("/flow/versions/{version}"))).await, cart_flow());
    assert_eq!(server.admin.get(&server.site_path("/flow")).await["published_version"], Value::Null);

    let real = server.visitor(json!([])).await;
    assert_eq!(server.admin.send("POST", &real.path("/test-runs"), json!({"text": "As them"})).await.0, 404);
}

#[tokio::test]
async fn a_test_link_gives_one_page_the_draft_and_stays_out_of_the_inbox_and_the_statistics() {
    let server = serve(flow(json!({"say": says("Published")}), &["start > say"]), &[]).await;
    save_draft(&server, cart_flow()).await;
    let test = server.admin.post(&server.site_path("/flow/tests"), json!({})).await;
    let link = text(&test["fragment"]).replace("#pagehand-test=", "");
    let declarations = json!({"version": 1, "functions": functions(&["get_cart"])});
    let mut tester = Page::open(&server, json!({"test": link, "declarations": declarations})).await;
    tester.say("Hi").await;
    tester.answer(json!(3)).await;
    tester.expect_reply("Cart: 3").await;
    tester.declare(json!([function("get_cart", json!({"callers": ["member"]}))])).await;
    assert!(text(&tester.expect("problem").await["message"]).contains("leave out \"flow\""));
    let mut visitor = server.visitor(json!([])).await;
    visitor.expect_reply("Published").await;

    for list in ["/conversations", "/conversations?q=Visitor"] {
        assert_eq!(column(&server.admin.items(list).await, "/id"), json!([visitor.conversation]));
    }
    server.expect_runs(&["completed"]).await;
    assert_eq!(server.admin.get(&server.site_path("/functions")).await["functions"][0]["usage"]["calls"], 0);
    assert_eq!(server.endings().await, ["ok"]);
    server.sql("UPDATE test_links SET expires_at = 1");
    assert_eq!(Page::rejection(&server, json!({"test": link})).await["code"], "test_link_expired");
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
    server.admin.post(&page.path("/calls"), json!({"name": "refund", "timeout_s": 0.01})).await;
    page.expect("call").await;
    let pending = server.admin.call(&page, json!({"name": "refund"}));
    page.answer(json!(true)).await;
    let answered = pending.await.unwrap();
    let elsewhere = Api::anonymous(&server.url).with_header("origin", "https://blog.example.com");
    elsewhere.send("GET", &format!("{}/widget/sites/{}", server.url, server.site), Value::Null).await;
    save_draft(&server, agent_flow(json!({}), json!({"allowed_functions": ["get_cart", "typo", "refund", "bare"]})))
        .await;

    let findings = server.admin.items(&server.site_path("/findings")).await;
    let found: Vec<_> =
        findings.iter().map(|one| format!("{} {}", text(&one["code"]), text(&one["subject"]))).collect();
    let expected = [
        "origin_not_allowed https://blog.example.com",
        "normalised_name get_cart",
        "unknown_name typo",
        "caller_left_out refund",
        "no_description bare",
        "names_collapse get.cart",
        "no_parameters loose",
        "slow refund",
        "dropped remote",
    ];
    assert_eq!(found, expected);
    assert_eq!([&findings[1]["suggestion"], &findings[1]["node"]], ["Get Cart", "tools"]);

    let report = server.admin.get(&server.site_path("/functions")).await;
    let usage = &report["functions"][4]["usage"];
    assert_eq!([&usage["callers"]["api"], &usage["outcomes"]["ok"], &usage["outcomes"]["timeout"]], [2, 1, 1]);
    assert_eq!(
        (&usage["p95_ms"], &report["functions"][0]["model_name"]),
        (&answered["duration_ms"], &json!("get_cart"))
    );

    server.sql("UPDATE calls SET status = 'ok', duration_ms = timeout_ms * 9 / 10");
    let findings = server.admin.items(&server.site_path("/findings")).await;
    assert!(text(&findings[7]["message"]).contains("close to its timeout in 2 of 2"));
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
