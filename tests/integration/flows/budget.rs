use super::*;

async fn warnings(server: &Server) -> Value {
    server.admin.items("/warnings").await.iter().map(|warning| warning["code"].clone()).collect()
}

#[tokio::test]
async fn a_budget_warns_then_stops_the_ai_and_outlasts_a_restart_and_an_erasure() {
    // The mock counts 100 tokens in and 10 out, so an answer costs 0.45.
    let flow = agent_flow(json!({}), json!({}));
    let (mut server, model) = serve_with_model(Dialect::Chat, flow, &["--model-prices", "4000,5000"]).await;
    model.script(vec![Reply::text("Yes."); 4]);
    let (budget, spending) = (server.site_path("/budget"), server.site_path("/spending"));
    assert_eq!(server.admin.send("PUT", &budget, json!({"monthly": 0})).await.0, 400);
    server.admin.expect("PUT", &budget, json!({"monthly": 1})).await;

    let mut first = Value::Null;
    for expected in [json!([]), json!(["budget_running_out"]), json!(["budget_spent"])] {
        first = server.run("Open?").await;
        assert_eq!((&first["reply"], warnings(&server).await), (&json!("Yes."), expected));
    }
    let conversation = server.admin.get(&format!("/conversations/{}", text(&first["conversation"]))).await;
    server.admin.expect("DELETE", &format!("/visitors/{}", text(&conversation["visitor"]["id"])), Value::Null).await;
    server.restart().await;
    let month = server.admin.get(&spending).await;
    assert_eq!(month, json!({"cost": 1.35, "unpriced_requests": 0, "budget": 1.0, "state": "spent"}));
    assert!(text(&server.run("Open?").await["reply"]).contains("our team"));
    assert_eq!(model.requests().len(), 3);

    server.admin.expect("PUT", &budget, json!({"monthly": 10})).await;
    assert_eq!(server.run("Open?").await["reply"], "Yes.");
    server.sql("UPDATE monthly_spending SET month = '2020-01'");
    assert_eq!(server.admin.get(&spending).await["cost"], 0.0);
}

#[tokio::test]
async fn a_budget_says_when_it_cannot_hold_for_lack_of_prices() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    model.script([Reply::text("Yes.")]);
    server.run("Open?").await;
    assert_eq!(warnings(&server).await, json!([]));
    server.admin.expect("PUT", &server.site_path("/budget"), json!({"monthly": 1})).await;
    assert_eq!(warnings(&server).await, json!(["budget_without_prices"]));
    assert_eq!(server.admin.get(&server.site_path("/spending")).await["unpriced_requests"], 1);
}
