//! Verified users, and whose history a page gets.

mod merging;
mod orders;

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};

use crate::support::*;

pub fn sign(secret: &str, mut claims: Value) -> String {
    claims.as_object_mut().unwrap().entry("exp").or_insert((get_current_timestamp() + 600).into());
    jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(secret.as_bytes()).unwrap()).unwrap()
}

fn user(server: &Server, id: &str) -> String {
    sign(&server.identity_secret, json!({"sub": id, "email": "shared@example.com"}))
}

fn greeting_flow() -> Value {
    json!({
        "version": 1,
        "nodes": [
            {"id": "opened", "type": "start", "on": "conversation_started"},
            {"id": "greet", "type": "send_message", "text": "Welcome"},
            {"id": "wrote", "type": "start", "on": "message"},
            {"id": "note", "type": "send_message", "text": "Noted {{ message }}"},
        ],
        "edges": [{"from": "opened", "to": "greet"}, {"from": "wrote", "to": "note"}],
    })
}

/// The texts that a page which has just connected was sent.
async fn messages(page: &mut Page) -> Vec<String> {
    page.round_trip().await;
    let entries = page.unread.iter().filter_map(|frame| frame["entries"].as_array()).flatten();
    entries.filter(|entry| entry["kind"] == "message").map(|entry| text(&entry["text"])).collect()
}

#[tokio::test]
async fn history_follows_the_user_and_not_the_browser() {
    let server = Server::start().await;
    let mut laptop = Page::open(&server, json!({"user_token": user(&server, "a")})).await;
    laptop.say("From my laptop").await;
    let declarations = json!({"version": 1, "functions": [function("get_cart", json!({}))]});
    let mut phone = Page::open(&server, json!({"user_token": user(&server, "a"), "declarations": declarations})).await;
    phone.expect_entry("the history", |entry| entry["text"] == "From my laptop").await;

    // The phone was not used in this conversation, so nobody reaches into it.
    server.admin.post(&laptop.path("/join"), json!({})).await;
    let call = server.admin.post(&laptop.path("/calls"), json!({"name": "get_cart"})).await;
    assert_eq!((ending(&call), &call["user"]), ("refused/unknown_function".into(), &json!("a")));
    phone.assert_no_call().await;

    for next_person in [Value::Null, user(&server, "b").into()] {
        let page = Page::open(&server, json!({"token": laptop.hello["token"], "user_token": next_person})).await;
        assert_eq!(page.conversation, "");
    }
}

#[tokio::test]
async fn the_audit_log_pages_through_a_users_long_and_short_conversations() {
    let server = Server::start().await;
    let mut page = Page::open(&server, json!({"user_token": user(&server, "a")})).await;
    let bystander = server.joined_visitor(json!([])).await;
    let call =
        async |page: &Page| server.admin.post(&page.path("/calls"), json!({"name": "missing"})).await["id"].take();
    let mut threads = Vec::new();
    for length in [230, 3] {
        page.say("Hello").await;
        server.admin.post(&page.path("/join"), json!({})).await;
        let mut ids = Vec::new();
        for _ in 0..length {
            ids.insert(0, call(&page).await);
        }
        threads.insert(0, (page.conversation.clone(), ids));
        call(&bystander).await;
        server.admin.post(&page.path("/resolve"), json!({})).await;
        server.sql("UPDATE conversations SET last_activity_at = 0 WHERE status = 'resolved'");
    }

    let listed = async |filter: &str| column(&server.admin.items(&format!("/calls?limit=7&{filter}")).await, "/id");
    assert_eq!(listed("user=a").await, threads.iter().flat_map(|(_, ids)| ids.clone()).collect::<Value>());
    for (conversation, ids) in threads {
        assert_eq!(listed(&format!("conversation={conversation}")).await, json!(ids));
        assert_eq!(listed(&format!("conversation={conversation}&user=a")).await, json!(ids));
        assert_eq!(listed(&format!("conversation={conversation}&user=b")).await, json!([]));
        assert_eq!(listed(&format!("conversation={conversation}&status=ok")).await, json!([]));
    }
}

#[tokio::test]
async fn the_audit_log_finds_a_visitors_calls_after_they_have_signed_in_or_been_erased() {
    let server = Server::start().await;
    let (signs_in, erased) = (server.joined_visitor(json!([])).await, server.joined_visitor(json!([])).await);
    let mut calls = Vec::new();
    for page in [&signs_in, &erased] {
        calls.push(server.admin.post(&page.path("/calls"), json!({"name": "missing"})).await);
    }
    Page::open(&server, json!({"token": signs_in.hello["token"], "user_token": user(&server, "a")})).await;
    server.admin.expect("DELETE", &format!("/visitors/{}", text(&calls[1]["visitor"])), Value::Null).await;
    for call in calls {
        let found = server.admin.items(&format!("/calls?user={}", text(&call["visitor"]))).await;
        assert_eq!(column(&found, "/id"), json!([call["id"]]));
    }
}

#[tokio::test]
async fn signing_in_claims_an_anonymous_conversation_and_revokes_its_token() {
    let server = Server::start().await;
    let mut anonymous = server.visitor(json!([])).await;
    anonymous.send(json!({"type": "user_data", "data": r#"{"name": "Forged"}"#})).await;
    anonymous.round_trip().await;
    let visitor = server.admin.get(&anonymous.path("")).await["visitor"].take();
    assert_eq!((&visitor["user"], &visitor["unverified"]["name"]), (&Value::Null, &json!("Forged")));

    let old_token = anonymous.hello["token"].clone();
    let signed_in = Page::open(&server, json!({"token": old_token, "user_token": user(&server, "a")})).await;
    assert_eq!(signed_in.conversation, anonymous.conversation);
    assert_eq!(anonymous.expect("rejected").await["code"], "token_replaced");
    assert_eq!(server.admin.get(&anonymous.path("")).await["visitor"]["user"]["id"], "a");
    assert_eq!(Page::open(&server, json!({"token": old_token})).await.conversation, "");
}

#[tokio::test]
async fn a_bad_user_token_is_refused_with_its_cause() {
    let server = Server::start().await;
    let secret = &server.identity_secret;
    for (jwt, code, cause) in [
        (sign(&"wrong".repeat(10), json!({"sub": "a"})), "user_token_invalid", "identity secret"),
        (sign(secret, json!({"sub": "a", "exp": 1})), "user_token_expired", "expired"),
        (sign(secret, json!({"sub": "a", "exp": null})), "user_token_invalid", "exp"),
        (sign(secret, json!({"sub": 7})), "user_token_invalid", "sub"),
        ("eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.".into(), "user_token_invalid", "refused"),
    ] {
        let rejected = Page::rejection(&server, json!({"user_token": jwt})).await;
        assert!(rejected["code"] == code && text(&rejected["message"]).contains(cause), "{rejected}");
    }
}

#[tokio::test]
async fn both_secrets_work_until_the_old_one_is_retired() {
    let server = Server::start().await;
    let path = format!("/sites/{}/identity-secret", server.site);
    let new = sign(&text(&server.admin.post(&path, json!({})).await["identity_secret"]), json!({"sub": "a"}));
    let mut with_old = Page::open(&server, json!({"user_token": user(&server, "a")})).await;
    with_old.say("Hello").await;
    server.admin.expect("DELETE", &format!("{path}/previous"), Value::Null).await;
    assert_eq!(Page::open(&server, json!({"user_token": new})).await.conversation, with_old.conversation);
    assert_eq!(Page::rejection(&server, json!({"user_token": user(&server, "a")})).await["code"], "user_token_invalid");
}

#[tokio::test]
async fn no_call_runs_in_a_conversation_that_the_user_has_moved_on_from() {
    let server = Server::start().await;
    let declarations = json!({"version": 1, "functions": [function("get_cart", json!({}))]});
    let mut laptop = Page::open(&server, json!({"user_token": user(&server, "a"), "declarations": declarations})).await;
    laptop.say("From my laptop").await;
    server.admin.post(&laptop.path("/join"), json!({})).await;
    server.admin.post(&laptop.path("/resolve"), json!({})).await;
    let phone = server.visitor(json!([])).await;
    Page::open(&server, json!({"token": phone.hello["token"], "user_token": user(&server, "a")})).await;
    server.sql("UPDATE conversations SET status = 'open'");
    server.admin.post(&laptop.path("/join"), json!({})).await;

    assert_eq!(
        ending(&server.admin.post(&laptop.path("/calls"), json!({"name": "get_cart"})).await),
        "refused/not_allowed"
    );
    laptop.assert_no_call().await;
}

#[tokio::test]
async fn signing_out_by_beacon_reaches_the_other_tabs_after_the_jwt_has_expired() {
    let server = Server::start().await;
    let mut tab = Page::open(&server, json!({"user_token": user(&server, "a")})).await;
    let mut hello = tab.new_tab(&server, json!([])).await.vanish();
    hello["user_token"] = sign(&server.identity_secret, json!({"sub": "a", "exp": 1})).into();
    Api::anonymous("").post(&format!("{}/widget/farewell", server.url), json!([hello, {"type": "reset"}])).await;
    assert_eq!(tab.expect("rejected").await["code"], "forgotten");
    assert!(tab.unread.iter().all(|frame| frame["type"] != "ping"), "it took a heartbeat");
}

#[tokio::test]
async fn what_a_browser_said_before_a_sign_in_is_forgotten() {
    let server = Server::start_on_sqlite(&[]).await;
    let mut page = Page::open(&server, json!({})).await;
    page.send(json!({"type": "user_data", "data": r#"{"name": "zqname"}"#})).await;
    page.round_trip().await;
    let mut page = Page::open(&server, json!({"token": page.hello["token"], "user_token": user(&server, "a")})).await;
    page.say("Hello").await;
    let visitor = text(&server.admin.get(&page.path("")).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    eventually("it is gone", async || (!server.has_stored("zqname")).then_some(())).await;
}
