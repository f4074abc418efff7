//! Searching conversations.

use crate::support::*;

async fn search(api: &Api, words: &str, rest: &str) -> Vec<Value> {
    let words: String = url::form_urlencoded::byte_serialize(words.as_bytes()).collect();
    api.items(&format!("/conversations?q={words}{rest}")).await
}

#[tokio::test]
async fn words_are_found_in_any_script_and_case() {
    let server = Server::start().await;
    server.visitor(json!([])).await;
    let mut page = server.visitor(json!([])).await;
    for message in ["Refunds for order A-1001?", "Где мой ЗАКАЗ", "Größe für das Café", "注文した商品を返品したいです"]
    {
        page.say(message).await;
    }
    server.admin.post(&page.path("/messages"), json!({"text": "Ask the warehouse", "note": true})).await;
    for words in ["REFUND", "a-1001 order", "заказ", "ЗАК", "GRÖSSE cafe", "返品", "商品を返品", "品", "warehouse"]
    {
        assert_eq!(column(&search(&server.admin, words, "").await, "/id"), json!([page.conversation]), "{words}");
    }
    for words in ["100", "funds", "refund teapot", "返金"] {
        assert!(search(&server.admin, words, "").await.is_empty(), "{words}");
    }
    assert!(search(&server.member("Out", &[]).await, "refund", "").await.is_empty());
    assert!(search(&server.admin, "refund", "&status=resolved").await.is_empty());
}

#[tokio::test]
async fn nothing_typed_is_query_syntax() {
    let server = Server::start().await;
    server.visitor(json!([])).await.say("This is NOT near \"the door\" OR the gate").await;
    for words in
        ["NOT", "OR", "door NOT gate", "NEAR(door gate)", "\"door", "-door", "^gate*", "is:door", "gate'&|!\\\0"]
    {
        assert_eq!(search(&server.admin, words, "").await.len(), 1, "{words}");
    }
    for words in ["door OR window", "*", "\"", "%", "d_or"] {
        assert!(search(&server.admin, words, "").await.is_empty(), "{words}");
    }
    assert_eq!(server.admin.send("GET", &format!("/conversations?q={}", "x".repeat(201)), Value::Null).await.0, 400);
}

#[tokio::test]
async fn each_conversation_comes_once_with_its_newest_match() {
    let server = Server::start().await;
    let mut pages = Vec::new();
    for _ in 0..3 {
        let mut page = server.visitor(json!([])).await;
        page.say("A teapot").await;
        pages.push(page);
    }
    pages[0].say(&format!("{} a cracked teapot", "Before that, ".repeat(50))).await;
    for limit in [1, 2, 50] {
        let found = search(&server.admin, "teapot", &format!("&limit={limit}")).await;
        assert_eq!(column(&found, "/id"), json!([0, 2, 1].map(|index| &pages[index].conversation)));
        let excerpt = text(&found[0]["found"]["text"]);
        assert!(excerpt.starts_with('…') && excerpt.ends_with("a cracked teapot"), "{excerpt}");
        assert_eq!(found[0]["found"]["seq"], 3);
    }
}

#[tokio::test]
async fn a_visitor_is_found_by_name_and_address() {
    let server = Server::start().await;
    let mut page = Page::open(&server, json!({})).await;
    page.send(json!({"type": "user_data", "data": json!({"name": "Zoë", "email": "z@example.org"}).to_string()})).await;
    page.say("Hello").await;
    let label = text(&server.admin.get(&page.path("")).await["visitor"]["label"]);
    for words in ["zoe", "Z@example.org", &label] {
        assert_eq!(search(&server.admin, words, "").await.len(), 1, "{words}");
    }
}
