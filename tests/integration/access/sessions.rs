//! Members see where they are signed in and what uses their tokens, and both end when they should.

use crate::support::*;

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
const DEVICES: [(&str, Option<&str>); 4] = [
    (
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36",
        Some("Chrome on Android"),
    ),
    (
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
        Some("Safari on iPhone"),
    ),
    ("Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/140.0 Safari/537.36 Edg/140.0", Some("Edge on Windows")),
    ("<b>Your own phone</b>", None),
];

async fn status(api: &Api) -> u16 {
    api.send("GET", "/sites", Value::Null).await.0
}

fn cookie(response: &reqwest::Response) -> Option<&str> {
    Some(response.headers().get("set-cookie")?.to_str().unwrap())
}

fn ms(time: &Value) -> i64 {
    text(time).parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

#[tokio::test]
async fn a_member_sees_and_ends_their_own_sessions_and_one_in_use_is_renewed() {
    let server = Server::start().await;
    let door = Api::anonymous(&server.url).with_header("x-pagehand-console", "1");
    let holding = |response| door.with_header("cookie", cookie(&response).unwrap().split(';').next().unwrap());
    let mut browsers = Vec::new();
    for (agent, _) in DEVICES {
        let sign_in = door.request("POST", "/session").header("user-agent", agent);
        browsers
            .push(holding(sign_in.json(&json!({"email": ADMIN_EMAIL, "password": PASSWORD})).send().await.unwrap()));
    }
    let listed = browsers[0].items("/sessions").await;
    assert_eq!(column(&listed, "/device"), json!(DEVICES.map(|(_, device)| device)));
    assert_eq!(column(&listed, "/current"), json!([true, false, false, false]));
    assert_eq!([&listed[0]["way"], &listed[0]["address"]], ["password", "127.0.0.1"]);

    let (second, mut live) = (format!("/sessions/{}", text(&listed[1]["id"])), browsers[1].live().await);
    let maya = server.member("Maya", &[]).await;
    assert!(maya.items("/sessions").await.is_empty());
    assert_eq!(maya.send("DELETE", &second, Value::Null).await.0, 404);
    browsers[0].expect("DELETE", &second, Value::Null).await;
    live.expect_close().await;
    assert_eq!([status(&browsers[1]).await, status(&browsers[2]).await], [401, 200]);

    let open_console = async |api: &Api| api.request("GET", "/session").send().await.unwrap();
    assert_eq!(cookie(&open_console(&browsers[0]).await), None);
    server.sql(&format!("UPDATE sessions SET expires_at = expires_at - {}", 29 * DAY_MS));
    assert!(cookie(&open_console(&browsers[0]).await).unwrap().contains("Max-Age=2592000"));
    open_console(&browsers[2]).await;
    server.sql(&format!("UPDATE sessions SET expires_at = expires_at - {}", 2 * DAY_MS));
    assert_eq!(open_console(&browsers[3]).await.status(), 401);
    assert_eq!(browsers[0].items("/sessions").await.len(), 2);
    browsers[0].expect("DELETE", "/sessions", Value::Null).await;
    assert_eq!([status(&browsers[0]).await, status(&browsers[2]).await], [200, 401]);

    // A new password keeps the session, with all that belongs to it, but not its cookie.
    let passwords = json!({"current": PASSWORD, "new": "quite another password"});
    let change = browsers[0].request("POST", "/session/password").json(&passwords);
    // A sign-in with the old one that is under way meanwhile leaves no session either.
    let keep_signing_in = async {
        for _ in 0..20 {
            if door.send("POST", "/session", json!({"email": ADMIN_EMAIL, "password": PASSWORD})).await.0 != 200 {
                break;
            }
        }
    };
    let same = holding(tokio::join!(change.send(), keep_signing_in).0.unwrap());
    assert_eq!(same.items("/sessions").await.len(), 1);
    assert_eq!((status(&browsers[0]).await, &same.get("/session").await["id"]), (401, &listed[0]["id"]));
}

#[tokio::test]
async fn signing_in_ends_the_session_that_the_browser_had() {
    let server = Server::start().await;
    server.member("Colleague", &[]).await;
    let (browser, elsewhere) =
        (Api::console(&server.url, ADMIN_EMAIL).await, Api::console(&server.url, ADMIN_EMAIL).await);
    let sign_in = async |password| {
        browser.send("POST", "/session", json!({"email": "colleague@example.com", "password": password})).await.0
    };
    assert_eq!((sign_in("a wrong password").await, status(&browser).await), (401, 200));
    assert_eq!((sign_in(PASSWORD).await, status(&browser).await), (200, 401));
    assert_eq!(status(&elsewhere).await, 200);
}

#[tokio::test]
async fn a_token_expires_and_shows_its_last_use_without_a_write_for_each() {
    let server = Server::start().await;
    for seconds in [json!(0), json!(-1), json!(315_360_001), json!(u64::MAX)] {
        assert_eq!(server.admin.send("POST", "/tokens", json!({"name": "Bad", "expires_in_s": seconds})).await.0, 400);
    }
    let by_command = server.cli(&["token", "add", ADMIN_EMAIL, "--expires-in-days", "7"]).await;
    let by_api = server.admin.post("/tokens", json!({"name": "Script", "expires_in_s": 3600})).await;
    let lifetimes = [&by_command, &by_api].map(|token| ms(&token["expires_at"]) - ms(&token["created_at"]));
    assert_eq!(lifetimes, [7 * DAY_MS, 3_600_000]);

    let last_uses = async || column(&server.admin.items("/tokens").await[1..], "/last_used_at");
    assert_eq!(last_uses().await, json!([null, null]));
    let [assistant, script] = [&by_command, &by_api].map(|token| Api::with_token(&server.url, &text(&token["token"])));
    assistant.send("POST", &format!("{}/mcp", server.url), json!({})).await;
    status(&script).await;
    let noted = async || Some(last_uses().await).filter(|uses| uses[0].is_string() && uses[1].is_string());
    let mut seen = vec![eventually("both uses are noted", noted).await];
    for _ in 0..10 {
        assert_eq!(status(&script).await, 200);
        seen.push(last_uses().await);
    }
    seen.dedup();
    // A new minute may have begun meanwhile.
    assert!(seen.len() <= 2, "{seen:?}");

    server.sql("UPDATE tokens SET expires_at = expires_at - 3600000");
    assert_eq!([status(&script).await, status(&assistant).await], [401, 200]);
}
