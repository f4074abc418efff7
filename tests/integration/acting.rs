//! What lets a client act safely: changes that are made once, the ways back from resolving, and calls that are not awaited.

use crate::support::*;

async fn events(server: &Server, page: &Page) -> Value {
    let mut entries = server.admin.items(&page.path("/entries")).await;
    entries.retain(|entry| entry["kind"] == "event");
    column(&entries, "/event/type")
}

async fn refusal(api: &Api, page: &Page, action: &str) -> Value {
    api.send("POST", &page.path(action), json!({})).await.1["code"].take()
}

/// What `api` reads of a call once it has ended.
pub async fn read_when_ended(api: &Api, call: &Value) -> Value {
    let path = format!("/calls/{}", text(&call["id"]));
    eventually("the call has ended", async || Some(api.get(&path).await).filter(|call| call["status"] != "pending"))
        .await
}

#[tokio::test]
async fn a_late_or_repeated_change_buries_no_message() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    let retrying = server.admin.with_header("idempotency-key", "first");
    let seen = retrying.post(&page.path("/resolve"), json!({})).await["revision"].take();
    page.say("One more thing").await;
    assert_eq!(retrying.post(&page.path("/resolve"), json!({})).await["status"], "open");
    assert_eq!(refusal(&server.admin, &page, &format!("/resolve?seen={seen}")).await, "visitor_wrote");
    let snooze = json!({"until": "2000-01-01T00:00:00Z"});
    let snoozed = server.admin.send("POST", &page.path(&format!("/snooze?seen={seen}")), snooze).await;
    assert_eq!(snoozed.1["code"], "visitor_wrote");
    assert_eq!(events(&server, &page).await, json!(["resolved"]));

    let joined = retrying.post(&page.path("/join"), json!({})).await;
    assert_eq!(joined["assignee"]["email"], ADMIN_EMAIL, "another action may have the same key");
    let other = server.member("Mia", &[&server.site]).await.with_header("idempotency-key", "first");
    assert_eq!(refusal(&other, &page, "/join").await, "idempotency_key_reused");
    let seen = &joined["revision"];
    assert_eq!(server.admin.post(&page.path(&format!("/resolve?seen={seen}")), json!({})).await["status"], "resolved");
}

#[tokio::test]
async fn undoing_a_resolve_puts_all_back_and_reopening_begins_anew() {
    let server = Server::start().await;
    let (mia, gone) = (server.member("Mia", &[&server.site]).await, server.member("Gone", &[&server.site]).await);
    let page = server.visitor(json!([])).await;
    let before = mia.post(&page.path("/join"), json!({})).await;
    gone.post(&page.path("/join"), json!({})).await;
    server.admin.post(&page.path("/resolve"), json!({})).await;
    let gone = text(&gone.get("/session").await["member"]["id"]);
    server.admin.expect("DELETE", &format!("/members/{gone}"), Value::Null).await;
    assert_eq!(refusal(&mia, &page, "/undo-resolve").await, "cannot_undo");

    let after = server.admin.post(&page.path("/undo-resolve"), json!({})).await;
    for field in ["status", "assignee", "members", "waiting_since"] {
        assert_eq!(after[field], before[field], "{field}");
    }
    assert_eq!(column(&server.episodes(&after["visitor"]["id"]).await, "/resolved_at"), json!([null]));

    server.admin.post(&page.path("/resolve"), json!({})).await;
    server.sql("UPDATE episodes SET resolved_at = resolved_at - 11 * 60000");
    assert_eq!(refusal(&server.admin, &page, "/undo-resolve").await, "cannot_undo");
    server.admin.post(&page.path("/reopen"), json!({})).await;
    let reopened = server.admin.post(&page.path("/reopen"), json!({})).await;
    assert_eq!(reopened["status"], "open");
    assert_eq!(reopened["assignee"]["email"], ADMIN_EMAIL);
    assert_eq!(server.episodes(&after["visitor"]["id"]).await.len(), 2);
    let story = ["joined", "joined", "resolved", "reopened", "resolved", "reopened", "joined"];
    assert_eq!(events(&server, &page).await, json!(story));
}

#[tokio::test]
async fn a_call_that_is_not_awaited_is_read_later_and_only_its_caller_gets_a_sensitive_result() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("card", json!({"sensitive": true}))])).await;
    let (caller, request) = (server.admin.with_header("idempotency-key", "k"), json!({"name": "card", "wait": false}));
    let call = caller.post(&page.path("/calls"), request.clone()).await;
    let retry = caller.post(&page.path("/calls"), request).await;
    assert_eq!((&call["status"], &retry["status"], &retry["id"]), (&json!("pending"), &json!("pending"), &call["id"]));
    page.answer(json!("4111-secret")).await;
    assert_eq!(read_when_ended(&caller, &call).await["result"], "4111-secret");
    page.assert_no_call().await;
    assert!(!server.has_stored("4111-secret"));

    let path = format!("/calls/{}", text(&call["id"]));
    assert_eq!(Api::console(&server.url, ADMIN_EMAIL).await.get(&path).await["result"], "[masked]");
    let other_token = server.member("Mia", &[&server.site]).await;
    assert_eq!(other_token.send("GET", &path, Value::Null).await.0, 404);
    let refused = caller.with_header("idempotency-key", "k2");
    assert_eq!(refused.post(&page.path("/calls"), json!({"name": "no", "wait": false})).await["status"], "refused");

    server.admin.expect("DELETE", &format!("/visitors/{}", text(&call["visitor"])), Value::Null).await;
    eventually("it is erased", async || (caller.get(&path).await["result"] == "[erased]").then_some(())).await;
}

#[tokio::test]
async fn a_caller_who_hung_up_gets_a_sensitive_result_by_retrying() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("card", json!({"sensitive": true}))])).await;
    let (caller, request) =
        (server.admin.with_header("idempotency-key", "k"), json!({"name": "card", "timeout_s": 60}));
    let first = caller.call(&page, request.clone());
    let call = page.expect("call").await;
    first.abort();
    let retry = caller.call(&page, request.clone());
    page.give(&call, json!("4111-secret")).await;
    assert_eq!(retry.await.unwrap()["result"], "4111-secret");
    assert_eq!(caller.post(&page.path("/calls"), request.clone()).await["result"], "4111-secret");

    let other = json!({"name": "card", "arguments": {"order": 2}});
    assert_eq!(caller.send("POST", &page.path("/calls"), other).await.1["code"], "idempotency_key_reused");
    let console = Api::console(&server.url, ADMIN_EMAIL).await.with_header("idempotency-key", "k");
    assert_eq!(console.post(&page.path("/calls"), request).await["result"], "[masked]");
    page.assert_no_call().await;
    assert!(!server.has_stored("4111-secret"));
}

#[tokio::test]
async fn a_resolve_is_not_undone_once_the_visitor_has_written_or_is_blocked() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([])).await;
    server.admin.post(&page.path("/resolve"), json!({})).await;
    let retrying = server.admin.with_header("idempotency-key", "k");
    for _ in 0..2 {
        assert_eq!(retrying.post(&page.path("/undo-resolve"), json!({})).await["status"], "open");
    }

    server.admin.post(&page.path("/resolve"), json!({})).await;
    page.say("One more thing").await;
    assert_eq!(refusal(&server.admin, &page, "/undo-resolve").await, "cannot_undo");

    let visitor = text(&server.admin.post(&page.path("/resolve"), json!({})).await["visitor"]["id"]);
    server.admin.expect("PUT", &format!("/visitors/{visitor}/blocked"), json!({"blocked": true})).await;
    assert_eq!(refusal(&server.admin, &page, "/undo-resolve").await, "blocked");
}
