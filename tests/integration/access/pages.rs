//! A page stays connected only while its site still has the origin, and the identity secret, that let it in.

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};

use crate::support::{services::*, *};

const OTHER_ORIGIN: &str = "https://help.example.com";

fn signed_in(secret: &str, user: &str) -> Value {
    let claims = json!({"sub": user, "exp": get_current_timestamp() + 600});
    let key = EncodingKey::from_secret(secret.as_bytes()).unwrap();
    json!({"user_token": jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()})
}

async fn set_origins(server: &Server, origins: &[&str]) {
    server.admin.expect("PATCH", &server.site_path(""), json!({"origins": origins})).await;
}

async fn rotate(server: &Server) -> String {
    text(&server.admin.post(&server.site_path("/identity-secret"), json!({})).await["identity_secret"])
}

async fn retire(server: &Server) {
    server.admin.expect("DELETE", &server.site_path("/identity-secret/previous"), Value::Null).await;
}

async fn expect_end(page: &mut Page, code: &str) {
    assert_eq!(page.expect("rejected").await["code"], code);
    page.expect_close().await;
}

/// Asks for a file that does not exist: 404 while the pass works.
async fn pass_of(page: &mut Page, server: &Server) -> impl AsyncFn() -> u16 + use<> {
    page.send(json!({"type": "pass"})).await;
    let api = Api::with_token(&server.url, &text(&page.expect("pass").await["pass"]));
    let url = format!("{}/widget/attachments/att_none", server.url);
    async move || api.send("GET", &url, Value::Null).await.0
}

#[tokio::test]
async fn removing_an_origin_ends_its_chats_calls_and_passes_and_no_others() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("get_cart", json!({}))])).await;
    set_origins(&server, &[ORIGIN, OTHER_ORIGIN]).await;
    let mut elsewhere = Page::socket(&server, OTHER_ORIGIN).await;
    elsewhere.send(Page::hello(&server, json!({}))).await;
    elsewhere.expect("welcome").await;
    let use_pass = pass_of(&mut page, &server).await;
    assert_eq!(use_pass().await, 404);
    let call = server.admin.call(&page, json!({"name": "get_cart", "timeout_s": 60}));
    page.expect("call").await;

    set_origins(&server, &[OTHER_ORIGIN]).await;
    expect_end(&mut page, "origin_not_allowed").await;
    assert_eq!(ending(&call.await.unwrap()), "interrupted/page_closed");
    assert_eq!(use_pass().await, 401);
    elsewhere.send(json!({"type": "message", "client_id": "m", "text": "Still here"})).await;
    elsewhere.expect("accepted").await;
}

#[tokio::test]
async fn retiring_a_secret_ends_the_pages_that_it_signed_in_until_they_bring_a_fresh_token() {
    let server = Server::start().await;
    let mut old = Page::open(&server, signed_in(&server.identity_secret, "a")).await;
    let second_secret = rotate(&server).await;
    let mut new = Page::open(&server, signed_in(&second_secret, "b")).await;
    let mut anonymous = server.visitor(json!([])).await;
    old.declare(json!([function("get_cart", json!({}))])).await;
    old.say("Both secrets work").await;
    let use_pass = pass_of(&mut old, &server).await;

    retire(&server).await;
    expect_end(&mut old, "user_token_expired").await;
    assert_eq!(use_pass().await, 401);
    new.say("Still here").await;

    let (conversation, mut hello) = (old.conversation.clone(), old.vanish());
    hello["user_token"] = signed_in(&second_secret, "a")["user_token"].take();
    let mut renewed = Page::open(&server, hello).await;
    assert_eq!(renewed.conversation, conversation);
    server.admin.post(&renewed.path("/join"), json!({})).await;
    let call = server.admin.call(&renewed, json!({"name": "get_cart"}));
    renewed.answer(json!([])).await;
    assert_eq!(ending(&call.await.unwrap()), "ok");

    // A site has two secrets at most.
    rotate(&server).await;
    rotate(&server).await;
    expect_end(&mut new, "user_token_expired").await;
    anonymous.say("Still here").await;
}

#[tokio::test]
async fn pages_end_on_every_server_of_a_cluster() {
    let (postgres, nats) = (Postgres::start(), Nats::start());
    let first = Server::start_on(&postgres.create_database(), &["--nats", &nats.url]).await;
    let second = first.another().await;
    let mut user = Page::open(&second, signed_in(&first.identity_secret, "a")).await;
    let mut anonymous = second.visitor(json!([])).await;
    rotate(&first).await;
    retire(&first).await;
    expect_end(&mut user, "user_token_expired").await;
    set_origins(&first, &[OTHER_ORIGIN]).await;
    expect_end(&mut anonymous, "origin_not_allowed").await;
}
