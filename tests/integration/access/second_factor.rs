//! No way of signing in gets round a second factor, and nobody is shut out for good by one.

use futures_util::future::join_all;
use sha2::{Digest, Sha256};

use crate::support::{authenticator::Authenticator, *};

const MAYA: &str = "maya@example.com";

fn door(server: &Server) -> Api {
    Api::anonymous(&server.url).with_header("x-pagehand-console", "1")
}

/// The status, with the problem's code if there is one.
async fn outcome(api: &Api, method: &str, path: &str, body: Value) -> String {
    let (status, answer) = api.send(method, path, body).await;
    answer["code"].as_str().map_or(status.to_string(), |code| format!("{status} {code}"))
}

async fn read(api: &Api, path: &str) -> String {
    outcome(api, "GET", path, Value::Null).await
}

async fn sign_in(server: &Server, email: &str, code: &str) -> String {
    outcome(&door(server), "POST", "/session", json!({"email": email, "password": PASSWORD, "code": code})).await
}

async fn enter(server: &Server, path: &str, body: Value) -> Api {
    let response = door(server).request("POST", path).json(&body).send().await.unwrap().error_for_status().unwrap();
    door(server).with_header("cookie", response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap())
}

/// Only the demo makes these.
fn sign_in_link(server: &Server, email: &str) -> Value {
    use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
    let hash = URL_SAFE_NO_PAD.encode(Sha256::digest("phl_link"));
    server.sql(&format!("INSERT INTO links SELECT '{hash}', id, 9000000000000 FROM members WHERE email = '{email}'"));
    json!({"secret": "phl_link"})
}

fn with_code(body: &Value, code: &str) -> Value {
    let mut body = body.clone();
    body["code"] = code.into();
    body
}

#[tokio::test]
async fn every_way_in_needs_a_code_which_works_once_and_cannot_be_guessed() {
    let mut server = Server::start().await;
    let (console, other) = (Api::console(&server.url, ADMIN_EMAIL).await, Api::console(&server.url, ADMIN_EMAIL).await);
    for wrong in [json!({}), json!({"password": "not the password"})] {
        assert_eq!(outcome(&console, "POST", "/session/totp", wrong).await, "403 wrong_password");
    }
    let password = json!({"password": PASSWORD});
    let offer = console.post("/session/totp", password.clone()).await;
    let key = text(&offer["secret"]);
    assert_eq!(offer["url"], format!("otpauth://totp/Pagehand:admin%40example.com?secret={key}&issuer=Pagehand"));
    assert_eq!(console.post("/session/totp", password.clone()).await, offer);
    let app = Authenticator::new(&key);
    let confirm = async |api, code| outcome(api, "POST", "/session/totp/confirm", json!({"code": code})).await;
    assert_eq!(confirm(&console, app.code(10)).await, "403 wrong_code");
    assert_eq!(confirm(&other, app.code(0)).await, "409 no_totp_offer");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, "").await, "200");

    let first = app.code(0);
    let answer = console.post("/session/totp/confirm", json!({"code": first})).await;
    let mut recovery = Vec::from_iter(answer["recovery_codes"].as_array().unwrap().iter().map(text));
    assert_eq!(recovery.len(), 10);
    assert_eq!([read(&console, "/sites").await, read(&other, "/sites").await], ["200", "401 unauthenticated"]);
    for secret in [&key, &recovery[0], &recovery[0].replace('-', "")] {
        assert!(!server.has_stored(secret) && !server.log().contains(secret));
    }

    assert_eq!(sign_in(&server, ADMIN_EMAIL, &first).await, "401 wrong_code");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &app.code(-2)).await, "401 wrong_code");
    let next = app.code(1);
    let stranger = json!({"email": ADMIN_EMAIL, "password": "not the password", "code": next});
    assert_eq!(outcome(&door(&server), "POST", "/session", stranger).await, "401 wrong_password");
    let spaced = format!("{} {}", &next[..3], &next[3..]);
    let mut race = join_all([sign_in(&server, ADMIN_EMAIL, &spaced), sign_in(&server, ADMIN_EMAIL, &spaced)]).await;
    race.sort();
    assert_eq!(race, ["200", "401 wrong_code"]);

    // A refusal neither uses a link up nor changes the password, which would end the console's session.
    let me = format!("/members/{}", text(&console.get("/session").await["member"]["id"]));
    let reset = text(&console.post(&format!("{me}/password-link"), Value::Null).await["url"]);
    let ways = [
        (door(&server), "/session", json!({"email": ADMIN_EMAIL, "password": PASSWORD})),
        (door(&server), "/session/link", sign_in_link(&server, ADMIN_EMAIL)),
        (door(&server), "/password-link", json!({"secret": reset.split_once('#').unwrap().1, "password": PASSWORD})),
        (server.admin.clone(), "/session/password", json!({"current": PASSWORD, "new": PASSWORD, "keep_tokens": true})),
    ];
    for (api, path, body) in &ways {
        assert_eq!(outcome(api, "POST", path, body.clone()).await, "401 code_required", "{path}");
        assert_eq!(outcome(api, "POST", path, with_code(body, &app.code(10))).await, "401 wrong_code", "{path}");
    }
    assert_eq!(read(&console, "/sites").await, "200");

    // That made four wrong codes. The fifth brings a pause, which outlives the server and refuses a right one too.
    assert_eq!(sign_in(&server, ADMIN_EMAIL, "é12345").await, "401 wrong_code");
    server.restart().await;
    server.sql("UPDATE totp_states SET last_step = 0");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &app.code(0)).await, "429 rate_limited");
    server.sql("UPDATE totp_states SET paused_until = 0");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &app.code(10)).await, "401 wrong_code");
    let (_, paused) = door(&server).send("POST", "/session", with_code(&ways[0].2, &app.code(0))).await;
    assert!(text(&paused["detail"]).contains("in 2 minutes"), "{paused}");

    let spare = recovery.pop().unwrap();
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &spare.to_uppercase()).await, "200");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &spare).await, "401 wrong_code");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &app.code(0)).await, "200");
    for (api, path, body) in &ways[1..3] {
        assert_eq!(outcome(api, "POST", path, with_code(body, &recovery.pop().unwrap())).await, "200", "{path}");
        assert_eq!(outcome(api, "POST", path, with_code(body, &recovery[0])).await, "403 link_expired", "{path}");
    }
    assert_eq!(sign_in(&server, ADMIN_EMAIL, "").await, "401 code_required");

    // A server that has lost its key still takes recovery codes, and one of them is enough to move to a new app.
    server.sql("UPDATE secrets SET sealed = 'lost'");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &app.code(1)).await, "409 secret_unreadable");
    let console = enter(&server, "/session", with_code(&ways[0].2, &recovery[0])).await;
    assert_eq!(console.get("/session/totp").await["recovery_codes_left"], 6);
    for path in ["/session/totp", "/session/totp/remove", "/session/totp/recovery-codes"] {
        assert_eq!(outcome(&console, "POST", path, password.clone()).await, "403 code_required", "{path}");
    }
    let (new_app, _) = Authenticator::set_up(&console, with_code(&password, &recovery[1])).await;
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &recovery[2]).await, "401 wrong_code");
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &new_app.code(1)).await, "200");
    server.sql("DELETE FROM recovery_codes");
    assert_eq!(outcome(&console, "POST", "/session/totp", password.clone()).await, "200");
    server.sql("UPDATE sessions SET created_at = 0");
    assert_eq!(outcome(&console, "POST", "/session/totp", password).await, "403 code_required");

    server.sql("UPDATE totp_states SET offered_until = 0, last_step = 0");
    assert_eq!(
        outcome(&console, "POST", "/session/totp/confirm", json!({"code": "123456"})).await,
        "409 no_totp_offer"
    );
    assert_eq!(sign_in(&server, ADMIN_EMAIL, &new_app.code(0)).await, "200");
    assert_eq!(server.place().select("SELECT name FROM secrets WHERE name LIKE 'totp%'").len(), 1);
}

#[tokio::test]
async fn a_required_second_factor_shuts_the_console_until_it_is_set_up_and_a_lost_one_is_reset() {
    let server = Server::start().await;
    let (admin, password) = (&server.admin, json!({"password": PASSWORD}));
    let token = server.member("Maya", &[&server.site]).await;
    let maya = Api::console(&server.url, MAYA).await;
    let (mut live, required) = (maya.live().await, json!({"totp_required": true}));
    assert_eq!(outcome(admin, "PUT", "/sign-in-rules", required.clone()).await, "409 no_totp");
    let (_, admins_codes) = Authenticator::set_up(admin, password.clone()).await;
    assert_eq!(outcome(&maya, "PUT", "/sign-in-rules", required.clone()).await, "403 admins_only");
    admin.expect("PUT", "/sign-in-rules", required).await;

    live.expect_close().await;
    assert_eq!(maya.get("/session").await["must_set_up_totp"], true);
    assert_eq!(read(&token, "/conversations").await, "200");
    for (path, methods) in admin.get("/openapi.json").await["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let is_own = path.starts_with("/session/totp") || path == "/session" && method != "patch";
            if !is_own && !operation["security"][0]["token"].is_null() {
                let answer = outcome(&maya, &method.to_uppercase(), &path.replace(['{', '}'], ""), json!({})).await;
                assert_eq!(answer, "403 totp_required", "{method} {path}");
            }
        }
    }
    let (_, codes) = Authenticator::set_up(&maya, password.clone()).await;
    assert_eq!(read(&maya, "/conversations").await, "200");
    assert_eq!(
        outcome(&maya, "POST", "/session/totp/remove", with_code(&password, &codes[0])).await,
        "409 totp_required"
    );
    let renewed = maya.post("/session/totp/recovery-codes", with_code(&password, &codes[0])).await;
    assert_eq!(sign_in(&server, MAYA, &codes[1]).await, "401 wrong_code");
    assert_eq!(sign_in(&server, MAYA, &admins_codes[0]).await, "401 wrong_code");
    assert_eq!(sign_in(&server, MAYA, &text(&renewed["recovery_codes"][0])).await, "200");

    let team = admin.items("/members").await;
    assert_eq!(column(&team, "/has_totp"), json!([true, true]));
    let reset = async |member: &Value| {
        outcome(admin, "DELETE", &format!("/members/{}/totp", text(&member["id"])), Value::Null).await
    };
    assert_eq!(
        [reset(&team[0]).await, reset(&team[1]).await, reset(&team[1]).await],
        ["409 own_totp", "204", "409 no_totp"]
    );
    assert_eq!(read(&maya, "/session").await, "401 unauthenticated");

    // Without a password, only a fresh sign-in shows who she is.
    server.sql(&format!("UPDATE members SET password_hash = NULL WHERE email = '{MAYA}'"));
    let stale = enter(&server, "/session/link", sign_in_link(&server, MAYA)).await;
    server.sql("UPDATE sessions SET created_at = created_at - 600000");
    for api in [&stale, &token] {
        assert_eq!(outcome(api, "POST", "/session/totp", json!({})).await, "403 stale_session");
    }
    Authenticator::set_up(&enter(&server, "/session/link", sign_in_link(&server, MAYA)).await, json!({})).await;
    server.cli(&["member", "remove", MAYA]).await;

    assert_eq!(server.cli(&["member", "reset-totp", ADMIN_EMAIL]).await["has_totp"], false);
    assert_eq!(Api::console(&server.url, ADMIN_EMAIL).await.get("/session").await["must_set_up_totp"], true);
    let left = server
        .place()
        .select("SELECT name FROM secrets WHERE name LIKE 'totp%' UNION SELECT code_hash FROM recovery_codes");
    assert!(left.is_empty(), "{left:?}");
}
