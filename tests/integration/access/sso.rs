//! Single sign-on, against a real provider.

use crate::support::{authenticator::Authenticator, oidc::*, *};

const MAYA: &str = "sub=maya&email=Maya@example.com&email_verified=true";

async fn start() -> (Server, Oidc) {
    let server = Server::start_with(&["--allow-network", "127.0.0.1"]).await;
    let oidc = Oidc::start(&server.url).await;
    server.admin.expect("PUT", "/sso", oidc.settings()).await;
    (server, oidc)
}

/// Returns their path.
async fn invite(server: &Server, name: &str, role: &str) -> String {
    let member = json!({"email": format!("{}@example.com", name.to_lowercase()), "name": name, "role": role});
    format!("/members/{}", text(&server.admin.post("/members", member).await["id"]))
}

async fn password_link(api: &Api, member: &str) -> String {
    text(&api.post(&format!("{member}/password-link"), Value::Null).await["url"]).split_once('#').unwrap().1.into()
}

fn with(body: &Value, field: &str, value: impl Into<Value>) -> Value {
    let mut body = body.clone();
    body[field] = value.into();
    body
}

async fn refusal(api: &Api, method: &str, path: &str, body: Value) -> String {
    text(&api.send(method, path, body).await.1["code"])
}

#[tokio::test]
async fn a_sign_in_holds_only_for_its_browser_its_provider_and_an_invited_member() {
    let (mut server, oidc) = start().await;
    bad_settings_are_explained_and_not_saved(&server, &oidc).await;
    let maya = invite(&server, "Maya", "member").await;
    invite(&server, "Kim", "member").await;
    let invitation = password_link(&server.admin, &maya).await;

    for (claims, expected) in [
        ("sub=eve&email=eve@example.com&email_verified=true", "sso_not_invited"),
        ("sub=eve&email=%E2%84%AAim@example.com&email_verified=true", "sso_not_invited"),
        ("sub=eve&email=maya@example.com&email_verified=false", "sso_unverified"),
        ("sub=eve&email=maya@example.com", "sso_unverified"),
        (MAYA, "Maya"),
        ("sub=eve&email=maya@example.com&email_verified=true", "sso_other_account"),
        ("sub=maya&email=admin@example.com&email_verified=true", "Maya"),
    ] {
        let mut browser = Browser::new(&server);
        assert_eq!(browser.sign_in(&oidc, claims).await, expected, "{claims}");
        assert_eq!(browser.api().send("GET", "/session", Value::Null).await.0 == 200, expected == "Maya", "{claims}");
    }
    assert_eq!(server.admin.items("/members").await.len(), 3);
    assert_eq!(
        refusal(&server.admin, "POST", "/password-link/check", json!({"secret": invitation})).await,
        "link_expired"
    );

    // Two tabs leave, and the server is killed. That also gives this address its tries back.
    let (mut browser, mut other) = (Browser::new(&server), Browser::new(&server));
    let (first, second) = (browser.visit(&oidc, MAYA).await, browser.visit(&oidc, MAYA).await);
    server.restart().await;
    assert_eq!(other.finish(&first).await, "sign_in_over");
    let own = other.visit(&oidc, MAYA).await;
    assert_eq!(other.finish(&first).await, "sign_in_over");
    assert_eq!(
        other.finish(&with(&own, "authorization_code", first["authorization_code"].clone())).await,
        "sso_failed"
    );
    assert_eq!(browser.finish(&second).await, "Maya");
    assert_eq!(browser.finish(&second).await, "sign_in_over");
    server.sql("UPDATE sso_attempts SET expires_at = 1");
    assert_eq!(other.finish(&own).await, "sign_in_over");

    let url = text(&browser.post("/session/sso/begin", json!({})).await["url"]);
    let answer = oidc.answer(&json!({"url": url.replace("nonce=", "nonce=other")}), MAYA).await;
    assert!(text(&browser.post("/session/sso", answer).await["detail"]).contains("nonce"));

    oidc.configure("alg=ES256&wrong_key=1").await;
    let answer = browser.visit(&oidc, MAYA).await;
    assert!(text(&browser.post("/session/sso", answer).await["detail"]).contains("Signature"));
    // A new key of another kind, another way to send the secret, and Entra's claims.
    oidc.configure("alg=ES256&address_in_token=1&secret_in_body=1").await;
    assert_eq!(browser.sign_in(&oidc, "sub=kim&email=kim@example.com&xms_edov=false").await, "sso_unverified");
    assert_eq!(browser.sign_in(&oidc, "sub=kim&email=kim@example.com&xms_edov=true").await, "Kim");

    server.admin.expect("DELETE", &maya, Value::Null).await;
    assert_eq!(browser.sign_in(&oidc, MAYA).await, "sso_not_invited");
    invite(&server, "Maya", "member").await;
    assert_eq!(browser.sign_in(&oidc, MAYA).await, "Maya");

    drop(oidc);
    let is_down = async || (server.admin.send("POST", "/sso/check", Value::Null).await.0 == 400).then_some(());
    eventually("the provider has gone", is_down).await;
    assert!(text(&browser.post("/session/sso/begin", json!({})).await["detail"]).contains("cannot be reached"));
    assert!(!server.has_stored(CLIENT_SECRET) && !server.log().contains(CLIENT_SECRET));
}

async fn bad_settings_are_explained_and_not_saved(server: &Server, oidc: &Oidc) {
    let (good, saved) = (oidc.settings(), server.admin.get("/sso").await);
    let without_secret = with(&good, "client_secret", Value::Null);
    for (settings, expected) in [
        (with(&good, "client_secret", "wrong"), "does not accept the client ID or the client secret"),
        (with(&good, "client_id", "wrong"), "does not accept the client ID or the client secret"),
        (with(&good, "issuer", "acme"), "must be an address"),
        (with(&good, "issuer", oidc.issuer.replace("http:", "ftp:")), "must begin with https://"),
        (with(&good, "issuer", format!("{}/realms/acme", oidc.issuer)), "status 404"),
        (with(&good, "issuer", oidc.issuer.replace("localhost", "127.0.0.1")), "calls itself http://localhost"),
        (with(&without_secret, "issuer", server.url.clone()), "Enter the client secret"),
    ] {
        let (status, problem) = server.admin.send("PUT", "/sso", settings).await;
        assert!(status == 400 && text(&problem["detail"]).contains(expected), "{expected}: {problem}");
    }
    server.admin.post("/sso/check", Value::Null).await;
    let pasted = with(&without_secret, "issuer", format!("{}/.well-known/openid-configuration", oidc.issuer));
    assert_eq!(server.admin.expect("PUT", "/sso", pasted).await, saved);
}

#[tokio::test]
async fn accounts_are_connected_and_disconnected_and_an_admin_can_always_get_in() {
    let (mut server, oidc) = start().await;
    let (maya, mut browser) = (invite(&server, "Maya", "admin").await, Browser::new(&server));
    let admin = format!("/members/{}", text(&server.admin.get("/session").await["member"]["id"]));

    // An invitation needs no verified address. A reset link is none.
    let answer = browser.visit(&oidc, "sub=maya&email=m@elsewhere.example").await;
    let (reset, invitation) = (password_link(&server.admin, &admin).await, password_link(&server.admin, &maya).await);
    assert_eq!(browser.finish(&with(&answer, "invitation", reset)).await, "link_expired");
    assert_eq!(browser.finish(&with(&answer, "invitation", invitation)).await, "Maya");
    assert_eq!(browser.api().get("/session/sso-account").await["email"], "m@elsewhere.example");
    assert_eq!(refusal(&browser.api(), "DELETE", &format!("{maya}/sso-account"), Value::Null).await, "no_password");

    // Connecting takes the password, and the session that gave it.
    let (mut own, begin, password) =
        (Browser::new(&server), "/session/sso-account/begin", json!({"password": PASSWORD}));
    own.post("/session", with(&password, "email", ADMIN_EMAIL)).await;
    assert_eq!(own.post(begin, json!({"password": "a wrong password"})).await["code"], "wrong_password");
    assert_eq!(server.admin.send("POST", begin, password.clone()).await.0, 403);
    let answer = oidc.answer(&own.post(begin, password.clone()).await, "sub=maya").await;
    assert_eq!(refusal(&own.api(), "PUT", "/session/sso-account", answer).await, "sso_account_taken");
    let answer = oidc.answer(&own.post(begin, password.clone()).await, "sub=boss").await;
    assert_eq!(own.finish(&answer).await, "sign_in_over");
    own.api().expect("PUT", "/session/sso-account", answer).await;
    assert_eq!(Browser::new(&server).sign_in(&oidc, "sub=boss").await, "Admin");

    // What only the password vouched for ends with it.
    own.post("/session/password", json!({"current": PASSWORD, "new": PASSWORD})).await;
    assert_eq!(Browser::new(&server).sign_in(&oidc, "sub=boss").await, "sso_unverified");
    server.restart().await;

    let token =
        Api::with_token(&server.url, &text(&browser.api().post("/tokens", json!({"name": "Hers"})).await["token"]));
    own.api().expect("DELETE", &format!("{maya}/sso-account"), Value::Null).await;
    for api in [browser.api(), token] {
        assert_eq!(api.send("GET", "/session", Value::Null).await.0, 401);
    }
    assert_eq!(browser.sign_in(&oidc, "sub=maya").await, "sso_unverified");
    let step_down = json!({"role": "member"});
    assert_eq!(refusal(&own.api(), "PATCH", &admin, step_down.clone()).await, "last_admin");
    assert_eq!(browser.sign_in(&oidc, MAYA).await, "Maya");
    own.api().expect("PATCH", &admin, step_down).await;
    assert_eq!(refusal(&own.api(), "DELETE", &format!("{maya}/sso-account"), Value::Null).await, "admins_only");

    // The only admin has no password now.
    let next = Oidc::start(&server.url).await;
    assert_eq!(refusal(&browser.api(), "DELETE", "/sso", Value::Null).await, "last_admin");
    assert_eq!(refusal(&browser.api(), "PUT", "/sso", next.settings()).await, "last_admin");
    let secret = password_link(&browser.api(), &maya).await;
    browser.post("/password-link", with(&password, "secret", secret)).await;

    // The provider does not stand in for the second factor.
    let (_, recovery_codes) = Authenticator::set_up(&browser.api(), password).await;
    let mut phone = Browser::new(&server);
    let answer = phone.visit(&oidc, MAYA).await;
    assert_eq!(phone.finish(&answer).await, "code_required");
    assert_eq!(phone.finish(&with(&answer, "code", "not the code")).await, "wrong_code");
    assert_eq!(phone.api().send("GET", "/session", Value::Null).await.0, 401);
    assert_eq!(phone.finish(&with(&answer, "code", recovery_codes[0].clone())).await, "Maya");

    // A subject means nothing at another issuer.
    browser.api().expect("PUT", "/sso", next.settings()).await;
    assert_eq!(phone.sign_in(&next, "sub=maya").await, "sso_unverified");
    browser.api().expect("DELETE", "/sso", Value::Null).await;
    assert_eq!(phone.api().get("/session/sso").await, json!({"name": null}));
    assert_eq!(phone.post("/session/sso/begin", json!({})).await["code"], "no_sso");
}
