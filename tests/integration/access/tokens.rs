//! A token lasts no longer than the token, or the password, that made it.

use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use crate::support::*;

struct Made {
    api: Api,
    id: String,
}

async fn make_token(server: &Server, maker: &Api) -> Made {
    let created = maker.post("/tokens", json!({"name": "Script"})).await;
    Made { api: Api::with_token(&server.url, &text(&created["token"])), id: text(&created["id"]) }
}

async fn works(api: &Api) -> bool {
    let (status, _) = api.send("GET", "/session", Value::Null).await;
    assert!(matches!(status, 200 | 401), "{status}");
    status == 200
}

async fn revoke(server: &Server, token: &Made) {
    server.admin.expect("DELETE", &format!("/tokens/{}", token.id), Value::Null).await;
}

#[tokio::test]
async fn revoking_a_token_ends_all_that_descend_from_it_and_no_other() {
    let server = Server::start().await;
    let mut chain = vec![make_token(&server, &Api::console(&server.url, ADMIN_EMAIL).await).await];
    while chain.len() < 10 {
        chain.push(make_token(&server, &chain.last().unwrap().api).await);
    }
    let (status, problem) = chain[9].api.send("POST", "/tokens", json!({"name": "One more"})).await;
    assert!(status == 400 && text(&problem["detail"]).contains("chain"), "{problem}");
    let page = server.joined_visitor(json!([])).await;
    let for_conversation = chain[9].api.post(&page.path("/tokens"), json!({})).await;
    let (sibling, mut live) = (make_token(&server, &chain[0].api).await, chain[9].api.live().await);

    revoke(&server, &chain[1]).await;
    live.expect_close().await;
    for token in &chain[1..] {
        assert!(!works(&token.api).await);
    }
    assert!(!works(&Api::with_token(&server.url, &text(&for_conversation["token"]))).await);
    assert!(works(&chain[0].api).await && works(&sibling.api).await);
    assert_eq!(column(&server.admin.items("/tokens").await, "/parent"), json!([null, null, chain[0].id]));
}

#[tokio::test]
async fn a_token_expires_no_later_than_its_maker() {
    let server = Server::start().await;
    let (maker, page) = (make_token(&server, &server.admin).await, server.joined_visitor(json!([])).await);
    let in_ten_minutes = jiff::Timestamp::now().as_millisecond() + 600_000;
    server.sql(&format!("UPDATE tokens SET expires_at = {in_ten_minutes} WHERE id = '{}'", maker.id));
    let expiry = server.admin.items("/tokens").await[1]["expires_at"].take();
    assert!(expiry.is_string());
    assert_eq!(maker.api.post("/tokens", json!({"name": "For ever"})).await["expires_at"], expiry);
    assert_eq!(maker.api.post(&page.path("/tokens"), json!({"expires_in_s": 3600})).await["expires_at"], expiry);
}

#[tokio::test]
async fn the_upgrade_finds_the_makers_of_older_tokens_in_the_admin_log() {
    let server = Server::start().await;
    let (kept, revoked) = (make_token(&server, &server.admin).await, make_token(&server, &server.admin).await);
    let (child, orphan) = (make_token(&server, &kept.api).await, make_token(&server, &revoked.api).await);
    server.sql("UPDATE tokens SET parent_id = NULL");
    revoke(&server, &revoked).await;

    let (first_statement, _) = include_str!("../../../migrations/0003_access.sql").split_once(';').unwrap();
    let dialect = minijinja::context! { sqlite => !server.place().is_postgres() };
    server.sql(&minijinja::Environment::new().render_str(first_statement, dialect).unwrap());
    revoke(&server, &kept).await;
    assert!(!works(&child.api).await && works(&orphan.api).await);
}

#[tokio::test]
async fn every_way_to_a_new_password_ends_the_members_tokens() {
    let (server, email) = (Server::start().await, "maya@example.com");
    let bystander = server.member("Noor", &[]).await;
    let id = text(&server.member("Maya", &[]).await.get("/session").await["member"]["id"]);
    for way in ["link", "admin", "command line", "own change"] {
        let token = Api::with_token(&server.url, &text(&server.cli(&["token", "add", email]).await["token"]));
        let child = make_token(&server, &token).await;
        match way {
            "link" => {
                let link = server.admin.post(&format!("/members/{id}/password-link"), json!({})).await;
                assert!(works(&token).await, "anyone can have a link made");
                let choice = json!({"secret": text(&link["url"]).split_once('#').unwrap().1, "password": PASSWORD});
                Api::anonymous(&server.url).with_header("x-pagehand-console", "1").post("/password-link", choice).await
            }
            "admin" => server.admin.expect("PATCH", &format!("/members/{id}"), json!({"password": PASSWORD})).await,
            "command line" => server.cli(&["member", "password", email, "--password-stdin"]).await,
            _ => token.post("/session/password", json!({"current": PASSWORD, "new": PASSWORD})).await,
        };
        assert!(!works(&token).await && !works(&child.api).await, "{way}");
        assert_eq!(server.admin.items("/admin-log").await[1]["action"], "token.revoked", "{way}");
    }
    assert!(works(&bystander).await);
}

#[tokio::test]
async fn a_member_who_knows_their_password_may_keep_their_tokens() {
    let server = Server::start().await;
    let console = Api::console(&server.url, ADMIN_EMAIL).await;
    console.post("/session/password", json!({"current": PASSWORD, "new": PASSWORD, "keep_tokens": true})).await;
    assert!(works(&server.admin).await && !works(&console).await);
}

#[tokio::test]
async fn a_request_that_was_held_open_over_a_reset_makes_no_token() {
    let server = Server::start().await;
    let (console, body) = (Api::console(&server.url, ADMIN_EMAIL).await, r#"{"name": "Late"}"#);
    let mut stream = BufReader::new(TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap());
    let head = format!(
        "POST /api/v1/tokens HTTP/1.1\r\nhost: chat\r\ncookie: {}\r\nx-pagehand-console: 1\r\n\
         content-type: application/json\r\ncontent-length: {}\r\nexpect: 100-continue\r\n\r\n",
        console.headers["cookie"].to_str().unwrap(),
        body.len()
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    let mut lines = stream.lines();
    // The server asks for the body once it has checked the session.
    assert_eq!(lines.next_line().await.unwrap().unwrap(), "HTTP/1.1 100 Continue");
    server.cli(&["member", "password", ADMIN_EMAIL, "--password-stdin"]).await;
    lines.get_mut().write_all(body.as_bytes()).await.unwrap();
    lines.next_line().await.unwrap();
    assert_eq!(lines.next_line().await.unwrap().unwrap(), "HTTP/1.1 401 Unauthorized");
}
