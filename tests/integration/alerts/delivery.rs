use super::*;
use crate::{
    policy::set_policy,
    support::push::{PushService, settle},
};

#[tokio::test]
async fn a_device_is_checked_signed_for_and_ended() {
    let (mut server, service) = tokio::join!(Server::start_with(&LOOPBACK), PushService::start());
    let phone = service.phone(&server, ADMIN_EMAIL, "phone").await;
    let (console, test) = (&phone.console, format!("{}/test", phone.path));
    let endpoint = text(&phone.subscription["endpoint"]);
    for (field, bad) in [
        ("/endpoint", endpoint.replace("http:", "ftp:")),
        ("/endpoint", endpoint.replace("//", "//user:password@")),
        ("/endpoint", format!("{endpoint}{}", "x".repeat(2_048))),
        ("/keys/p256dh", format!("BA{}", "A".repeat(85))),
        ("/keys/auth", "AAAA".into()),
    ] {
        let mut subscription = phone.subscription.clone();
        *subscription.pointer_mut(field).unwrap() = bad.clone().into();
        assert_eq!(console.send("POST", "/alerts/devices", subscription).await.0, 400, "{bad}");
    }
    assert_eq!(
        server.admin.send("POST", "/alerts/devices", phone.subscription.clone()).await.1["code"],
        "console_only"
    );
    let again = console.post("/alerts/devices", phone.subscription.clone()).await;
    let settings = console.get("/alerts").await;
    assert!(phone.path.ends_with(&text(&again["id"])) && settings["devices"] == json!([again]), "{settings}");
    assert_eq!(server.admin.get("/alerts").await["devices"][0]["current"], false);

    assert_eq!(console.post(&test, json!({})).await, json!({"delivered": true, "error": null}));
    let push = phone.await_push().await;
    let Value::Object(claims) = &push["claims"] else { panic!("the signature does not hold") };
    assert_eq!([&claims["aud"], &claims["sub"]], [&service.url, &format!("mailto:{ADMIN_EMAIL}")]);
    assert_eq!(claims["key"], settings["push_key"]);
    let valid_for = claims["exp"].as_i64().unwrap() - jiff::Timestamp::now().as_second();
    assert!((3_600..86_400).contains(&valid_for), "{valid_for}");
    assert_eq!([&push["headers"]["content-encoding"], &push["headers"]["urgency"]], ["aes128gcm", "high"]);

    // No character takes more room in JSON.
    visitor_saying(&server, &"\u{1}".repeat(2_000)).await;
    let largest = phone.await_push().await;
    assert!(largest["bytes"].as_u64() < largest["record_size"].as_u64() && largest["record_size"] == 4_096);
    assert_eq!(largest["headers"]["authorization"], push["headers"]["authorization"]);

    for (reason, shown) in [("BadJwtToken", " (BadJwtToken)"), ("the password is hush", "")] {
        phone.answer(json!({"status": 403, "body": {"reason": reason}})).await;
        let error = format!("The push service answered 403 Forbidden{shown}.");
        assert_eq!(console.post(&test, json!({})).await, json!({"delivered": false, "error": error}));
        assert_eq!(console.get("/alerts").await["devices"][0]["error"], error);
    }
    for status in [404, 410] {
        let device = console.post("/alerts/devices", phone.subscription.clone()).await;
        phone.answer(json!({"status": status})).await;
        console.post(&format!("/alerts/devices/{}/test", text(&device["id"])), json!({})).await;
        assert_eq!(console.get("/alerts").await["devices"], json!([]));
    }

    // Whoever subscribes in a browser next takes it over, and signing out ends it.
    console.post("/alerts/devices", phone.subscription.clone()).await;
    server.member("Ann", &[&server.site]).await;
    let ann = service.phone(&server, "ann@example.com", "phone").await;
    assert_eq!(console.get("/alerts").await["devices"], json!([]));
    assert_eq!(console.send("DELETE", &ann.path, Value::Null).await.0, 404);
    ann.console.expect("DELETE", "/session", Value::Null).await;
    assert!(!server.place().select("SELECT endpoint FROM devices").contains(&endpoint));

    // Without the operator's leave, the guard refuses this address, also where it was saved before.
    let phone = service.phone(&server, ADMIN_EMAIL, "guarded").await;
    server.kill().await;
    let guarded = Server::start_in(&server.place(), &[]).await;
    let (send, api) = (phone.subscription.clone(), format!("{}/api/v1", guarded.url));
    assert_eq!(phone.console.get(&format!("{api}/alerts")).await["push_key"], settings["push_key"]);
    let refusal = phone.console.send("POST", &format!("{api}/alerts/devices"), send).await.1["detail"].clone();
    assert!(text(&refusal).contains("--allow-network"), "{refusal}");
    assert_eq!(phone.console.post(&format!("{api}{}/test", phone.path), json!({})).await["error"], refusal);
    assert!(phone.pushes().await.is_empty());
}

#[tokio::test]
async fn a_push_outlives_failures_and_a_crash_but_not_its_reason() {
    let (mut server, service) = tokio::join!(Server::start_with(&LOOPBACK), PushService::start());
    let phone = service.phone(&server, ADMIN_EMAIL, "phone").await;
    let await_failures = async |server: &Server, count| {
        let failed = || server.place().select("SELECT tag FROM pushes WHERE attempts > 0").len();
        eventually("the pushes have failed", async || (failed() == count).then_some(())).await;
    };

    phone.answer(json!({"status": 503})).await;
    visitor_saying(&server, "First").await;
    let first = phone.await_push().await["alert"].clone();
    phone.answer(json!({"status": 0})).await;
    assert_eq!(phone.await_push().await["alert"], first);

    // A push service that hangs holds up no message and no call, and a lane that is stuck no other.
    let other = server.member("Ann", &[&server.site]).await;
    let page = visitor_saying(&server, "Second").await;
    other.post(&page.path("/messages"), json!({"text": "One moment"})).await;
    set_policy(&server, "refund", json!({"approvers": [id_of(&server.admin).await]})).await;
    other.post(&page.path("/calls"), json!({"name": "refund", "wait": false})).await;
    let is_approval = |push: &Value| push["alert"]["kind"] == "approval";
    eventually("the approval is pushed", async || phone.pushes().await.into_iter().find(is_approval)).await;

    // The restart ends the call, so only the wait is left.
    server.kill().await;
    phone.answer(json!({"status": 201})).await;
    phone.pushes().await;
    server.restart().await;
    settle(&server).await;
    assert_eq!(column(&phone.pushes().await, "/alert"), json!([first]));

    phone.answer(json!({"status": 429, "headers": {"retry-after": "600"}})).await;
    let mut pages = Vec::new();
    for message in ["Erased words", "Answered", "Read", "Kept"] {
        pages.push(visitor_saying(&server, message).await);
    }
    await_failures(&server, 4).await;
    let soon = (jiff::Timestamp::now().as_second() + 400) * 1000;
    assert!(server.place().select(&format!("SELECT tag FROM pushes WHERE due_at < {soon}")).is_empty());
    let visitor = text(&server.admin.get(&pages[0].path("")).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert!(!server.has_stored("Erased words"));
    other.post(&pages[1].path("/messages"), json!({"text": "Here"})).await;
    phone.console.post(&pages[2].path("/read"), json!({"seq": 100})).await;
    phone.answer(json!({"status": 201})).await;
    phone.pushes().await;
    server.sql("UPDATE pushes SET due_at = 0");
    server.restart().await;
    settle(&server).await;
    assert_eq!(phone.heard().await, ["waiting: Kept"]);
}
