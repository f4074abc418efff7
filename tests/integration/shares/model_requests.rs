use super::*;
use crate::support::model::{Dialect, Model, Reply};

const ANSWER: &str = "An answer.";

/// A site with 20 requests a day, of which a visitor may have 2, and so an address 3 and a token 10.
async fn serve_agent(starts_on: &str, flags: &[&str]) -> (Server, Model) {
    let model = Model::start(Dialect::Chat).await;
    model.script(vec![Reply::text(ANSWER); 30]);
    let name = model.name();
    let caps = ["--model-requests-per-site", "20", "--model-requests-per-visitor", "2"];
    let key = ["--model", &name, "--model-url", &model.url, "--model-key", model::MODEL_KEY];
    let server = Server::start_with(&[&key, &caps[..], flags].concat()).await;
    let nodes = json!([{"id": "start", "type": "start", "on": starts_on}, {"id": "agent", "type": "ai_agent"}]);
    server.publish(json!({"version": 1, "nodes": nodes, "edges": [{"from": "start", "to": "agent"}]})).await;
    (server, model)
}

/// False if the visitor is told that a person has been asked instead.
async fn hears_the_ai(page: &mut Page) -> bool {
    let is_reply = |entry: &Value| entry["kind"] == "message" && entry["author"]["kind"] != "visitor";
    let reply = text(&page.expect_entry("a reply", is_reply).await["text"]);
    assert!(reply == ANSWER || reply.contains("our team"), "{reply}");
    reply == ANSWER
}

async fn new_visitor_is_answered(server: &Server, address: &str) -> bool {
    let mut page = visitor_from(server, address).await;
    page.say("Hello").await;
    hears_the_ai(&mut page).await
}

#[tokio::test]
async fn one_address_gets_a_small_share_of_the_model_across_a_restart_and_is_not_stored() {
    let (mut server, model) = serve_agent("message", BEHIND_PROXY).await;
    for _ in 0..3 {
        assert!(new_visitor_is_answered(&server, GREEDY).await);
    }
    server.restart().await;
    assert!(!new_visitor_is_answered(&server, GREEDY).await);
    assert!(new_visitor_is_answered(&server, ELSEWHERE).await);
    assert_eq!(model.requests().len(), 4);
    assert_eq!(warning_codes(&server).await, json!(["address_model_requests_running_out"]));
    assert!(!server.has_stored(GREEDY) && !server.log().contains(GREEDY));

    let tables = ["share_counts", "share_sources", "share_salts"];
    tables.iter().for_each(|table| server.sql(&format!("UPDATE {table} SET day = day - 2")));
    server.restart().await;
    let is_empty = |table: &&str| server.place().select(&format!("SELECT 'a row' FROM {table}")).is_empty();
    eventually("past days are forgotten", async || tables.iter().all(is_empty).then_some(())).await;
    assert!(new_visitor_is_answered(&server, GREEDY).await);
}

#[tokio::test]
async fn greetings_count_for_their_address_too() {
    let (server, _model) = serve_agent("conversation_started", BEHIND_PROXY).await;
    for is_greeted in [true, true, true, false] {
        let mut page = visitor_from(&server, GREEDY).await;
        page.send(json!({"type": "open"})).await;
        assert_eq!(hears_the_ai(&mut page).await, is_greeted);
    }
}

#[tokio::test]
async fn a_token_leaves_half_of_the_model_to_visitors() {
    let (server, model) = serve_agent("message", BEHIND_PROXY).await;
    for number in 1..=12 {
        let run = server.admin.post(&server.site_path("/runs"), json!({"text": "Hello"})).await;
        assert_eq!(run["reply"] == ANSWER, number <= 10, "{run}");
    }
    assert_eq!(warning_codes(&server).await, json!(["token_model_requests_running_out"]));
    assert!(new_visitor_is_answered(&server, ELSEWHERE).await);
    assert_eq!(model.requests().len(), 11);
}

#[tokio::test]
async fn behind_an_undeclared_proxy_the_site_gets_all_its_requests_and_admins_are_told_before_the_last() {
    let (server, _model) = serve_agent("message", &[]).await;
    for number in 1..=21 {
        assert_eq!(new_visitor_is_answered(&server, &format!("192.0.2.{number}")).await, number <= 20);
        let expected = &["undeclared_proxy", "model_requests_running_out"][..if number < 16 { 1 } else { 2 }];
        assert_eq!(warning_codes(&server).await, json!(expected));
    }
    assert_eq!(server.member("Ann", &[&server.site]).await.send("GET", "/warnings", Value::Null).await.0, 403);
}
