//! Searching conversations.

use crate::{
    privacy::signed_in,
    support::{smtp::Smtp, *},
};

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

#[tokio::test]
async fn a_conversation_is_found_by_the_address_that_its_visitor_left_for_as_long_as_it_holds() {
    let smtp = Smtp::start().await;
    let server = Server::start_with(&["--smtp-url", &smtp.url, "--mail-from", "chat@example.com"]).await;
    let mut page = server.visitor(json!([])).await;
    for address in [Some("Zoe.Typo@example.org"), Some("zoe@example.net"), None] {
        page.send(json!({"type": "email", "address": address, "language": "en", "origin": ORIGIN})).await;
        page.round_trip().await;
        for asked in ["Zoe.Typo@example.org", "zoe@example.net"] {
            assert_eq!(search(&server.admin, asked, "").await.len(), usize::from(address == Some(asked)), "{asked}");
        }
    }
}

#[tokio::test]
async fn a_files_name_and_the_start_of_a_long_word_or_a_tracking_number_are_found() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    page.say("Mein Rückerstattungsantrag für 1Z999AA10123456784, Bestellung 10012").await;
    page.send_file(&server, "Quittung_März.pdf", "contents").await;
    for words in ["Rückerstattung", "1z999", "1Z999AA1012345", "quittung", "Quittung_März.pdf"] {
        assert_eq!(search(&server.admin, words, "").await.len(), 1, "{words}");
    }
    assert_eq!(search(&server.admin, "quittung", "").await[0]["found"]["text"], "Quittung_März.pdf");
    assert!(search(&server.admin, "1001", "").await.is_empty());
}

#[tokio::test]
async fn a_name_that_changes_is_found_in_place_of_the_old_one() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    page.send(json!({"type": "user_data", "data": r#"{"lastName": "Hopper", "plan": "gold"}"#})).await;
    page.round_trip().await;
    assert_eq!(
        (search(&server.admin, "hopper", "").await.len(), search(&server.admin, "gold", "").await.len()),
        (1, 0)
    );

    // More conversations than are indexed at once.
    let mut page = signed_in(&server, "ada", "Ada Zqbyron").await;
    for _ in 0..12 {
        page.say("Hello").await;
        server.sql("UPDATE conversations SET status = 'resolved', last_activity_at = 1");
    }
    signed_in(&server, "ada", "Ada Lovelace").await;
    assert_eq!(search(&server.admin, "ada lovelace", "").await[0]["id"], page.conversation);
    let has_all = async || (search(&server.admin, "lovelace", "").await.len() == 12).then_some(());
    eventually("the older ones are found too", has_all).await;
    assert!(search(&server.admin, "zqbyron", "").await.is_empty());

    let visitor = text(&server.admin.get(&page.path("")).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert!(!server.has_stored("qbyron") && !server.has_stored("ovelace"));
}

#[tokio::test]
async fn a_search_reads_on_through_the_volumes_of_the_index() {
    let server = Server::start_on_sqlite(&[]).await;
    let mut conversations = Vec::new();
    for (last_id, message) in [(65_532, "A blue teapot"), (70_000, "A teapot"), (300_000, "Teapots in blue")] {
        server.sql(&format!("INSERT INTO search_documents (id, subject, words) VALUES ({last_id}, 'none', 'filler')"));
        let mut page = server.visitor(json!([])).await;
        page.say(message).await;
        conversations.insert(0, page.conversation);
    }
    for rest in ["&limit=1", ""] {
        assert_eq!(column(&search(&server.admin, "teap", rest).await, "/id"), json!(conversations));
        let blue = column(&search(&server.admin, "blue teapot", rest).await, "/id");
        assert_eq!(blue, json!([conversations[0], conversations[2]]));
    }
}
