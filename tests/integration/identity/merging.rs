//! Signing in with a conversation, when the user has one already.

use super::{greeting_flow, messages, user};
use crate::support::{model::*, smtp::Smtp, *};

async fn sign_in(server: &Server, browser: &Page, id: &str) -> Page {
    Page::open(server, json!({"token": browser.hello["token"], "user_token": user(server, id)})).await
}

async fn user_who_wrote(server: &Server, message: &str) -> Page {
    let mut page = Page::open(server, json!({"user_token": user(server, "a")})).await;
    page.say(message).await;
    page
}

async fn reply(server: &Server, page: &Page, message: &str) -> Value {
    server.admin.post(&page.path("/messages"), json!({"text": message, "client_id": message})).await
}

async fn leave_address(page: &mut Page, address: Option<&str>) {
    page.send(json!({"type": "email", "address": address, "language": "en", "origin": ORIGIN})).await;
    page.round_trip().await;
}

async fn serve_with_mail(smtp: &Smtp) -> Server {
    Server::start_with(&["--smtp-url", &smtp.url, "--mail-from", "chat@example.com", "--mail-replies-after", "0"]).await
}

#[tokio::test]
async fn a_line_written_before_signing_in_joins_the_users_open_thread() {
    let server = Server::start().await;
    let mut laptop = user_who_wrote(&server, "From my laptop").await;
    reply(&server, &laptop, "Answered").await;
    let mut anonymous = server.visitor(json!([])).await;
    let file = anonymous.send_file(&server, "receipt.txt", "Paid").await;

    let mut phone = sign_in(&server, &anonymous, "a").await;
    assert_eq!(phone.conversation, laptop.conversation);
    assert_eq!(messages(&mut phone).await, ["From my laptop", "Answered", "Hello", ""]);
    laptop.expect_entry("the line", |entry| entry["text"] == "Hello").await;
    assert_eq!(phone.download(&server, &file).await.text().await.unwrap(), "Paid");
    let (kept, merged) = (server.admin.get(&laptop.path("")).await, server.admin.get(&anonymous.path("")).await);
    assert!(kept["waiting_since"].is_string(), "the line is still owed an answer");
    assert_eq!((&merged["status"], &merged["visitor"]["user"]["id"]), (&json!("resolved"), &json!("a")));
    reply(&server, &laptop, "Both seen").await;
    phone.expect_entry("the reply", |entry| entry["text"] == "Both seen").await;
    let totals = server.admin.get(&server.site_path("/report")).await["totals"].take();
    assert_eq!([&totals["conversations"], &totals["resolved"], &totals["first_reply_s"]["count"]], [1, 0, 1]);
}

#[tokio::test]
async fn a_rating_from_before_signing_in_decides_the_merged_conversations_outcome() {
    let model = Model::start(Dialect::Chat).await;
    let server =
        Server::start_with(&["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY]).await;
    server.publish(serde_json::from_str(include_str!("../../../examples/flows/ai.json")).unwrap()).await;
    model.script([Reply::text("One."), Reply::text("Two.")]);
    let mut laptop = user_who_wrote(&server, "From my laptop").await;
    laptop.expect_entry("the answer", |entry| entry["text"] == "One.").await;
    let mut anonymous = Page::open(&server, json!({})).await;
    anonymous.say("From my phone").await;
    let answer = anonymous.expect_entry("the answer", |entry| entry["text"] == "Two.").await;
    anonymous.send(json!({"type": "rate", "rating": answer["rating"]["id"], "vote": {"helped": false}})).await;
    anonymous.round_trip().await;

    assert_eq!(sign_in(&server, &anonymous, "a").await.conversation, laptop.conversation);
    let totals = server.admin.get(&server.site_path("/report")).await["totals"].take();
    assert_eq!([&totals["conversations"], &totals["ai_unhelpful"]], [1, 1]);
}

#[tokio::test]
async fn a_member_who_was_answering_follows_the_visitor_and_their_reply_arrives_once() {
    let server = Server::start().await;
    let laptop = user_who_wrote(&server, "From my laptop").await;
    let mut anonymous = server.joined_visitor(json!([])).await;
    reply(&server, &anonymous, "Please sign in").await;
    anonymous.send(json!({"type": "read", "seq": 3})).await;
    anonymous.round_trip().await;

    let mut phone = sign_in(&server, &anonymous, "a").await;
    assert_eq!(phone.expect("read").await["seq"], 3, "what was read stays read");
    assert_eq!(server.admin.get(&laptop.path("")).await["members"].as_array().unwrap().len(), 1);
    assert_eq!(reply(&server, &anonymous, "Thanks").await, reply(&server, &anonymous, "Thanks").await);
    let mut later = sign_in(&server, &phone, "a").await;
    assert_eq!(messages(&mut later).await, ["From my laptop", "Hello", "Please sign in", "Thanks"]);
    assert_eq!(server.admin.get(&anonymous.path("")).await["status"], "resolved");
}

#[tokio::test]
async fn a_greeting_or_an_event_replaces_no_thread_and_a_flow_answers_nothing_twice() {
    let server = Server::start().await;
    server.publish(greeting_flow()).await;
    let mut laptop = user_who_wrote(&server, "Mine").await;
    laptop.expect_entry("the answer", |entry| entry["text"] == "Noted Mine").await;

    let mut early = Page::open(&server, json!({})).await;
    early.send(json!({"type": "open"})).await;
    early.send(json!({"type": "event", "client_id": "e", "name": "seen", "data": "{}"})).await;
    early.expect("accepted").await;
    early.expect_entry("the greeting", |entry| entry["text"] == "Welcome").await;
    assert_eq!(sign_in(&server, &early, "a").await.conversation, laptop.conversation);
    let entries = server.admin.items(&laptop.path("/entries")).await;
    assert_eq!(entries.last().unwrap()["event"]["name"], "seen");

    let mut anonymous = server.visitor(json!([])).await;
    anonymous.expect_entry("the answer", |entry| entry["text"] == "Noted Hello").await;
    let mut phone = sign_in(&server, &anonymous, "a").await;
    phone.say("Next").await;
    phone.expect_entry("the answer", |entry| entry["text"] == "Noted Next").await;
    assert_eq!(
        messages(&mut sign_in(&server, &phone, "a").await).await,
        ["Mine", "Welcome", "Noted Mine", "Hello", "Welcome", "Noted Hello", "Next", "Noted Next"]
    );
}

#[tokio::test]
async fn a_resolved_thread_gives_way_only_once_its_replies_are_read() {
    let server = Server::start().await;
    let mut laptop = user_who_wrote(&server, "Mine").await;
    reply(&server, &laptop, "Done").await;
    let question = json!({"site": server.site, "user_token": user(&server, "a")});
    let page = Api::anonymous("").with_header("origin", ORIGIN);
    for is_unread in [true, false] {
        server.admin.post(&laptop.path("/resolve"), json!({})).await;
        assert_eq!(page.post(&format!("{}/widget/unread", server.url), question.clone()).await, is_unread);
        let anonymous = server.visitor(json!([])).await;
        let expected = if is_unread { &laptop.conversation } else { &anonymous.conversation };
        assert_eq!(sign_in(&server, &anonymous, "a").await.conversation, *expected);
        laptop.send(json!({"type": "read", "seq": 100})).await;
        laptop.round_trip().await;
    }
}

#[tokio::test]
async fn a_pages_event_does_not_hide_an_old_reply_that_is_unread() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    reply(&server, &page, "Done").await;
    server.admin.post(&page.path("/resolve"), json!({})).await;
    server.sql("UPDATE conversations SET last_activity_at = 0");
    for (client_id, conversations) in [("unread", 1), ("read", 2)] {
        page.send(json!({"type": "event", "client_id": client_id, "name": "seen", "data": "{}"})).await;
        page.send(json!({"type": "read", "seq": 100})).await;
        page.round_trip().await;
        assert_eq!(server.place().select("SELECT id FROM conversations").len(), conversations);
    }
}

#[tokio::test]
async fn a_message_sent_again_after_its_conversation_is_over_begins_no_other() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    for _ in 0..2 {
        page.send(json!({"type": "message", "client_id": "again", "text": "Once"})).await;
        page.expect("accepted").await;
        server.admin.post(&page.path("/resolve"), json!({})).await;
        server.sql("UPDATE conversations SET last_activity_at = 0");
    }
    assert_eq!(server.place().select("SELECT id FROM conversations").len(), 1);
}

#[tokio::test]
async fn an_address_left_before_signing_in_stays_only_if_it_is_the_users_own() {
    let smtp = Smtp::start().await;
    let server = serve_with_mail(&smtp).await;
    for (id, address) in [("a", "stranger@example.com"), ("b", "Shared@example.com")] {
        let mut anonymous = server.visitor(json!([])).await;
        leave_address(&mut anonymous, Some(address)).await;
        reply(&server, &sign_in(&server, &anonymous, id).await, "For you alone").await;
    }
    eventually("both mails have come", async || (smtp.recipients().len() == 2).then_some(())).await;
    let mut tried = smtp.tried();
    tried.sort();
    assert_eq!(tried, ["Shared@example.com", "shared@example.com"], "the one that was left, and the token's");
}

#[tokio::test]
async fn removing_an_address_stops_the_mail_that_was_waiting_for_it() {
    let smtp = Smtp::start().await;
    let server = serve_with_mail(&smtp).await;
    smtp.refuse_once("typo@example.com", "451 4.3.0 Try again");
    let mut page = server.visitor(json!([])).await;
    leave_address(&mut page, Some("typo@example.com")).await;
    reply(&server, &page, "Private").await;
    let delivery =
        |condition: &str| server.place().select(&format!("SELECT id FROM deliveries WHERE {condition}")).pop();
    eventually("the first try has failed", async || delivery("outcome IS NOT NULL")).await;
    leave_address(&mut page, None).await;
    eventually("the mail has been given up", async || delivery("status = 'failed'")).await;
    assert!(smtp.recipients().is_empty());
}
