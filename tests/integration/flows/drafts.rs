//! Testing a draft.

use super::*;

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
