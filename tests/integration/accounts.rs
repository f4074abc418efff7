//! Signing in, the team, and ending someone's access.

use crate::support::*;

async fn sign_in(api: &Api, email: &str, password: &str) -> u16 {
    api.send("POST", "/session", json!({"email": email, "password": password})).await.0
}

fn browser(server: &Server) -> Api {
    Api::anonymous(&server.url).with_header("x-pagehand-console", "1")
}

#[tokio::test]
async fn the_first_start_prints_a_link_that_makes_one_admin() {
    let mut server = Server::start_empty(&[]).await;
    let line = server.stdout.next_line().await.unwrap().unwrap();
    let secret = line.split_once("/setup#").unwrap().1;
    let set_up = async |secret: &str, password: &str| {
        let body = json!({"secret": secret, "name": "First", "email": ADMIN_EMAIL, "password": password});
        browser(&server).send("POST", "/setup", body).await
    };
    assert_eq!(set_up("phl_guess", PASSWORD).await.1["code"], "link_expired");
    assert_eq!(set_up(secret, "short").await.0, 400);
    assert_eq!(set_up(secret, PASSWORD).await.1["member"]["role"], "admin");
    assert_eq!(set_up(secret, PASSWORD).await.1["code"], "link_expired");
    assert!(!server.has_stored(PASSWORD) && !server.has_stored(secret) && server.has_stored("$argon2id$"));
}

#[tokio::test]
async fn a_session_is_an_httponly_cookie_that_other_sites_cannot_use() {
    let server = Server::start_with(&["--public-url", "https://chat.example.com"]).await;
    let body = json!({"email": ADMIN_EMAIL.to_uppercase(), "password": PASSWORD});
    assert_eq!(Api::anonymous(&server.url).send("POST", "/session", body.clone()).await.1["code"], "csrf");
    let response = browser(&server).request("POST", "/session").json(&body).send().await.unwrap();
    let cookie = response.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("HttpOnly; SameSite=Strict; Secure"), "{cookie}");

    let forged = Api::anonymous(&server.url).with_header("cookie", cookie.split(';').next().unwrap());
    assert_eq!(forged.send("POST", "/tokens", json!({"name": "Stolen"})).await.1["code"], "csrf");
    let from_the_shop = forged.with_header("origin", ORIGIN).headers;
    assert!(Socket::connect(&format!("{}/api/v1/live", server.url), from_the_shop).await.is_err());

    let console = forged.with_header("x-pagehand-console", "1");
    console.expect("DELETE", "/session", Value::Null).await;
    assert_eq!(console.send("GET", "/session", Value::Null).await.0, 401);
}

#[tokio::test]
async fn an_invitation_works_once_and_a_new_password_ends_the_other_sessions() {
    let server = Server::start().await;
    let invited =
        server.admin.post("/members", json!({"email": "new@example.com", "name": "New", "role": "member"})).await;
    assert_eq!(sign_in(&browser(&server), "new@example.com", "").await, 401);
    let link = server.admin.post(&format!("/members/{}/password-link", text(&invited["id"])), json!({})).await;
    let choice = json!({"secret": text(&link["url"]).split_once('#').unwrap().1, "password": PASSWORD});
    browser(&server).post("/password-link", choice.clone()).await;
    assert_eq!(browser(&server).send("POST", "/password-link", choice).await.1["code"], "link_expired");

    let (here, elsewhere) =
        (Api::console(&server.url, "new@example.com").await, Api::console(&server.url, "new@example.com").await);
    let change = |current| json!({"current": current, "new": "a different long phrase"});
    assert_eq!(here.send("POST", "/session/password", change("wrong")).await.1["code"], "wrong_password");
    here.post("/session/password", change(PASSWORD)).await;
    assert_eq!(elsewhere.send("GET", "/session", Value::Null).await.0, 401);
    assert_eq!(sign_in(&browser(&server), "new@example.com", PASSWORD).await, 401);
}

#[tokio::test]
async fn removal_ends_sessions_sockets_and_tokens_and_the_log_still_names_them() {
    let server = Server::start().await;
    let token = server.member("Leaver", &[&server.site]).await;
    let console = Api::console(&server.url, "leaver@example.com").await;
    let mut live = console.live().await;
    let mut page = server.visitor(json!([function("get_cart", json!({}))])).await;
    token.post(&page.path("/join"), json!({})).await;
    let pending = token.call(&page, json!({"name": "get_cart"}));
    page.answer(json!([])).await;
    let id = text(&pending.await.unwrap()["member"]["id"]);

    server.admin.expect("DELETE", &format!("/members/{id}"), Value::Null).await;
    live.expect_close().await;
    for api in [token, console] {
        assert_eq!(api.send("GET", "/conversations", Value::Null).await.0, 401);
    }
    assert_eq!(server.admin.items("/calls?member=leaver@example.com").await[0]["member"]["name"], "Leaver");
    let admin = text(&server.admin.get("/session").await["member"]["id"]);
    assert_eq!(server.admin.send("DELETE", &format!("/members/{admin}"), Value::Null).await.1["code"], "last_admin");
}

#[tokio::test]
async fn the_log_holds_no_secret_and_nothing_that_was_said() {
    let server = Server::start_with(&["--log-format", "json"]).await;
    let console = Api::console(&server.url, ADMIN_EMAIL).await;
    let mut page = server.joined_visitor(json!([function("echo", json!({"parameters": {"properties": {}}}))])).await;
    page.say("private-question").await;
    console.post(&page.path("/messages"), json!({"text": "private-answer"})).await;
    console.get("/conversations?q=private-search").await;
    let pending = server.admin.call(&page, json!({"name": "echo", "arguments": {"a": "private-argument"}}));
    page.answer(json!("private-result")).await;
    pending.await.unwrap();

    let log = server.log();
    assert!(log.contains("call ended") && log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    for secret in ["private-", PASSWORD, "pht_", "phs_", "phv_", "phi_", "session=secret"] {
        assert!(!log.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn links_expire_and_making_one_is_logged() {
    let mut server = Server::start_empty(&[]).await;
    let line = server.stdout.next_line().await.unwrap().unwrap();
    server.sql("UPDATE links SET expires_at = 1");
    let secret = line.split_once("/setup#").unwrap().1;
    let setup = json!({"secret": secret, "name": "First", "email": ADMIN_EMAIL, "password": PASSWORD});
    assert_eq!(browser(&server).send("POST", "/setup", setup).await.1["code"], "link_expired");

    let server = Server::start().await;
    let id = text(&server.admin.get("/session").await["member"]["id"]);
    let link = server.admin.post(&format!("/members/{id}/password-link"), json!({})).await;
    assert_eq!(server.admin.items("/admin-log").await[0]["action"], "password.link_created");
    server.sql("UPDATE password_links SET expires_at = 1");
    let choice = json!({"secret": text(&link["url"]).split_once('#').unwrap().1, "password": PASSWORD});
    assert_eq!(browser(&server).send("POST", "/password-link", choice).await.1["code"], "link_expired");
}

#[tokio::test]
async fn commands_end_access_beside_a_running_server() {
    let server = Server::start().await;
    let is_in = async |api: &Api| api.send("GET", "/session", Value::Null).await.0 == 200;
    let (token, email) = (server.member("Leaver", &[]).await, "leaver@example.com");
    let console = Api::console(&server.url, email).await;
    server.cli(&["member", "password", email, "--password-stdin"]).await;
    assert!(!is_in(&token).await && !is_in(&console).await);
    let token = Api::with_token(&server.url, &text(&server.cli(&["token", "add", email]).await["token"]));
    assert!(is_in(&token).await);
    server.cli(&["member", "remove", email]).await;
    assert!(!is_in(&token).await);
    server.cli(&["token", "revoke", &text(&server.cli(&["token", "list"]).await[0]["id"])]).await;
    assert!(!is_in(&server.admin).await);
}

#[tokio::test]
async fn the_console_runs_only_its_own_scripts_and_in_no_frame() {
    let server = Server::start().await;
    let response = server.admin.request("GET", &server.url).send().await.unwrap();
    let policy = response.headers()["content-security-policy"].to_str().unwrap();
    for directive in ["default-src 'none';", "script-src 'self';", "frame-ancestors 'none'"] {
        assert!(policy.contains(directive) && !policy.contains("unsafe"), "{policy}");
    }
}
