//! The call path: every status, and what must hold on the way to it.

use crate::support::*;

fn cart() -> Value {
    json!([function("get_cart", json!({}))])
}

fn get_cart() -> Value {
    json!({"name": "get_cart"})
}

fn order() -> Value {
    let schema = json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}});
    json!([function("Get Order", json!({"parameters": schema}))])
}

#[tokio::test]
async fn a_result_reaches_the_caller_both_threads_and_the_log_and_survives_a_crash() {
    let mut server = Server::start().await;
    let mut page = server.joined_visitor(order()).await;
    let pending = server.admin.call(&page, json!({"name": "Get Order", "arguments": {"id": "A1"}}));
    let frame = page.expect("call").await;
    assert_eq!(frame["arguments"], json!({"id": "A1"}));
    assert_eq!(column(&server.admin.items("/calls").await, "/status"), json!(["pending"]), "durable before it is sent");
    page.give(&frame, json!({"total": 12.5})).await;

    let call = pending.await.unwrap();
    assert_eq!((&call["status"], &call["result"]), (&json!("ok"), &json!({"total": 12.5})));
    assert_eq!((&call["caller"], &call["member"]["email"]), (&json!("api"), &json!(ADMIN_EMAIL)));
    assert_eq!(call["page_url"], format!("{ORIGIN}/cart"));
    assert_eq!(call["confirm"], false);
    let card = page.expect_entry("the result", |entry| entry["call"]["status"] == "ok").await;
    assert_eq!((&card["call"]["result"], &card["author"]["name"]), (&call["result"], &json!("Admin")));
    assert!(!card.to_string().contains(ADMIN_EMAIL));

    server.restart().await;
    assert_eq!(server.admin.items("/calls").await, std::slice::from_ref(&call));
    assert_eq!(server.admin.items(&page.path("/entries")).await.last().unwrap()["call"], call);
    page.reconnect(&server).await.assert_no_call().await;
}

#[tokio::test]
async fn what_a_page_reports_is_held_to_the_limits() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    let returned = |json: String| json!({"kind": "returned", "json": json});
    for (outcome, expected) in [
        (returned(format!("\"{}\"", "x".repeat(16_382))), "ok"),
        (returned(format!("\"{}\"", "é".repeat(8_192))), "error/result_too_large"),
        (returned("[".repeat(4_000) + &"]".repeat(4_000)), "error/result_not_serializable"),
        (returned("{".into()), "error/result_not_serializable"),
        (json!({"kind": "too_large", "bytes": 17_000}), "error/result_too_large"),
        (json!({"kind": "not_serializable", "message": "cycle"}), "error/result_not_serializable"),
        (json!({"kind": "threw", "message": "!".repeat(50_000)}), "error/handler_threw"),
        (json!({"kind": "withdrawn"}), "refused/unknown_function"),
    ] {
        let pending = server.admin.call(&page, get_cart());
        let frame = page.expect("call").await;
        page.reply(&frame, outcome).await;
        let call = pending.await.unwrap();
        assert_eq!(ending(&call), expected);
        assert!(call["error"]["message"].as_str().unwrap_or_default().chars().count() <= 1_000);
    }
}

#[tokio::test]
async fn refused_calls_are_recorded_and_never_reach_the_page() {
    let server = Server::start().await;
    let mut functions = order();
    functions.as_array_mut().unwrap().push(function("for_people", json!({"callers": ["member"]})));
    let mut page = server.visitor(functions).await;
    let (status, problem) = server.admin.send("POST", &page.path("/calls"), json!({"name": "Get Order"})).await;
    assert_eq!((status, &problem["code"]), (403, &json!("not_joined")));

    server.admin.post(&page.path("/join"), json!({})).await;
    for (request, expected) in [
        (json!({"name": "get_order", "arguments": {"id": "A1"}}), "refused/unknown_function"),
        (json!({"name": "for_people"}), "refused/not_allowed"),
        (json!({"name": "Get Order", "arguments": {"id": 7}}), "refused/invalid_arguments"),
        (json!({"name": "Get Order", "arguments": ["A1"]}), "refused/invalid_arguments"),
        (json!({"name": "Get Order", "arguments": {"id": "x".repeat(65_536)}}), "refused/invalid_arguments"),
        (json!({"name": "Get Order", "arguments": {"id": "A1"}, "page": "another"}), "refused/no_page"),
    ] {
        assert_eq!(ending(&server.admin.post(&page.path("/calls"), request).await), expected);
    }
    let log = server.admin.items("/calls?status=refused").await;
    assert_eq!(log.len(), 7);
    assert_eq!(log[3]["error"]["fields"][0]["path"], "/id");
    page.assert_no_call().await;
    assert!(!page.unread.iter().any(|frame| frame.to_string().contains("refused")));
}

#[tokio::test]
async fn a_function_without_a_schema_gets_no_arguments() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("reload", json!({"parameters": {}}))])).await;
    let pending = server.admin.call(&page, json!({"name": "reload", "arguments": {"unchecked": true}}));
    assert_eq!(page.answer(json!(null)).await["arguments"], json!({}));
    assert_eq!(ending(&pending.await.unwrap()), "ok");
}

#[tokio::test]
async fn a_late_result_is_discarded() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    let call = server.admin.post(&page.path("/calls"), json!({"name": "get_cart", "timeout_s": 0.05})).await;
    assert_eq!(ending(&call), "timeout/timeout");
    page.answer(json!("late")).await;
    page.round_trip().await;
    assert_eq!(server.admin.items("/calls").await, [call]);
    for timeout_s in [0.0, -1.0, 300.5, 1e300] {
        let request = json!({"name": "get_cart", "timeout_s": timeout_s});
        assert_eq!(server.admin.send("POST", &page.path("/calls"), request).await.0, 400);
    }
}

#[tokio::test]
async fn a_goodbye_keeps_the_results_before_it_and_interrupts_the_rest() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    let unanswered = server.admin.call(&page, json!({"name": "get_cart", "timeout_s": 300}));
    page.expect("call").await;
    let answered = server.admin.call(&page, get_cart());
    page.answer(json!(1)).await;
    page.bye().await;
    assert_eq!(ending(&answered.await.unwrap()), "ok");
    assert_eq!(ending(&unanswered.await.unwrap()), "interrupted/page_closed");
    assert_eq!(ending(&server.admin.post(&page.path("/calls"), get_cart()).await), "refused/no_page");
}

#[tokio::test]
async fn only_the_page_that_was_asked_can_answer_even_after_its_socket_dropped() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    let pending = server.admin.call(&page, json!({"name": "get_cart", "timeout_s": 300}));
    let frame = page.expect("call").await;
    let mut tab = page.new_tab(&server, cart()).await;
    let hello = page.vanish();
    let mut stranger = Page::open(&server, json!({"page": hello["page"]})).await;
    for other in [&mut tab, &mut stranger] {
        other.give(&frame, json!("forged")).await;
        other.assert_no_call().await;
    }

    let mut page = Page::open(&server, hello).await;
    assert_eq!(page.answer(json!("real")).await["id"], frame["id"]);
    assert_eq!(pending.await.unwrap()["result"], "real");
    assert_eq!(page.expect("settled").await["call"], frame["id"]);
}

#[tokio::test]
async fn a_call_goes_to_the_page_last_focused_or_to_the_one_named() {
    let server = Server::start().await;
    let mut first = server.joined_visitor(cart()).await;
    let mut second = first.new_tab(&server, cart()).await;
    let pending = server.admin.call(&first, get_cart());
    second.answer(json!("second")).await;
    assert_eq!(pending.await.unwrap()["result"], "second");

    first.send(json!({"type": "focus"})).await;
    first.assert_no_call().await;
    let pages = server.admin.items(&first.path("/pages")).await;
    assert_eq!(column(&pages, "/id"), json!([first.hello["page"], second.hello["page"]]));
    let pending = server.admin.call(&first, json!({"name": "get_cart", "page": second.hello["page"]}));
    second.answer(json!("named")).await;
    assert_eq!(pending.await.unwrap()["result"], "named");
    first.assert_no_call().await;
}

#[tokio::test]
async fn a_navigating_tab_is_waited_for_instead_of_using_another() {
    let server = Server::start().await;
    let mut background = server.joined_visitor(cart()).await;
    let mut leaving = background.new_tab(&server, cart()).await;
    leaving.send(json!({"type": "leaving"})).await;
    leaving.round_trip().await;
    let pending = server.admin.call(&leaving, json!({"name": "pay"}));
    leaving.bye().await;
    let mut next = background.new_tab(&server, json!([function("pay", json!({}))])).await;
    next.answer(json!("paid")).await;
    assert_eq!(pending.await.unwrap()["result"], "paid");
    background.assert_no_call().await;
}

#[tokio::test]
async fn the_seventeenth_pending_call_is_busy() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    let mut held = Vec::new();
    for _ in 0..16 {
        held.push((server.admin.call(&page, json!({"name": "get_cart", "timeout_s": 300})), page.expect("call").await));
    }
    assert_eq!(ending(&server.admin.post(&page.path("/calls"), get_cart()).await), "refused/busy");
    for (pending, frame) in held {
        page.give(&frame, frame["id"].clone()).await;
        assert_eq!(pending.await.unwrap()["result"], frame["id"]);
    }
}

#[tokio::test]
async fn one_idempotency_key_makes_one_call() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(order()).await;
    let keyed = server.admin.with_header("idempotency-key", "k1");
    let request = json!({"name": "Get Order", "arguments": {"id": "A1"}});
    let racing: Vec<_> = (0..5).map(|_| keyed.call(&page, request.clone())).collect();
    let frame = page.answer(json!(1)).await;
    for pending in racing {
        let call = pending.await.unwrap();
        assert_eq!((&call["id"], &call["result"]), (&frame["id"], &json!(1)));
    }
    assert_eq!(keyed.post(&page.path("/calls"), request).await["id"], frame["id"]);
    let different = json!({"name": "Get Order", "arguments": {"id": "A2"}});
    assert_eq!(keyed.send("POST", &page.path("/calls"), different).await.0, 409);
    page.assert_no_call().await;
    assert_eq!(server.admin.items("/calls").await.len(), 1);
}

#[tokio::test]
async fn a_call_ends_even_when_its_caller_hangs_up() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    let pending = server.admin.call(&page, get_cart());
    let frame = page.expect("call").await;
    pending.abort();
    page.give(&frame, json!(1)).await;
    page.expect("settled").await;
    assert_eq!(column(&server.admin.items("/calls").await, "/status"), json!(["ok"]));
}

#[tokio::test]
async fn a_crash_interrupts_pending_calls_and_never_sends_them_again() {
    let mut server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    let pending = server.admin.call(&page, json!({"name": "get_cart", "timeout_s": 300}));
    let frame = page.expect("call").await;
    pending.abort();
    server.restart().await;
    let mut page = page.reconnect(&server).await;
    page.give(&frame, json!("late")).await;
    page.assert_no_call().await;
    assert_eq!(ending(&server.admin.items("/calls").await[0]), "interrupted/server_restarted");
    page.expect_entry("the interruption", |entry| entry["call"]["status"] == "interrupted").await;
}

#[tokio::test]
async fn a_shutdown_answers_those_who_wait() {
    let mut server = Server::start().await;
    let functions = json!([function("get_cart", json!({})), function("pay", json!({"confirm": true}))]);
    let mut page = server.joined_visitor(functions).await;
    let running = server.admin.call(&page, json!({"name": "get_cart", "timeout_s": 300}));
    page.expect("call").await;
    let asking = server.admin.call(&page, json!({"name": "pay"}));
    page.expect("confirm").await;
    assert!(server.terminate().await.success());
    assert_eq!(ending(&running.await.unwrap()), "interrupted/server_restarted");
    assert_eq!(ending(&asking.await.unwrap()), "refused/server_restarted");
    page.expect_close().await;
}

#[tokio::test]
async fn an_old_or_resolved_thread_reaches_no_page() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(cart()).await;
    server.sql("UPDATE conversations SET calls_allowed_until = calls_allowed_until - 24 * 3600 * 1000 - 1");
    server.admin.post(&page.path("/messages"), json!({"text": "Replying does not renew it"})).await;
    assert_eq!(ending(&server.admin.post(&page.path("/calls"), get_cart()).await), "refused/not_allowed");

    page.say("I am back").await;
    server.admin.post(&page.path("/resolve"), json!({})).await;
    assert_eq!(server.admin.send("POST", &page.path("/calls"), get_cart()).await.0, 403);
    assert_eq!(server.admin.send("POST", &page.path("/join"), json!({})).await.0, 409);
    page.assert_no_call().await;
}

#[tokio::test]
async fn a_function_that_needs_confirmation_runs_only_after_a_recorded_yes() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("pay", json!({"confirm": true}))])).await;
    let pending = server.admin.call(&page, json!({"name": "pay"}));
    let prompt = page.expect("confirm").await;
    assert_eq!(server.admin.items("/calls").await[0]["confirm"], true);
    page.give(&prompt, json!("a result is no consent")).await;
    page.send(json!({"type": "consent", "call": prompt["id"], "allowed": false})).await;
    assert_eq!(ending(&pending.await.unwrap()), "refused/declined");
    page.assert_no_call().await;

    let pending = server.admin.call(&page, json!({"name": "pay"}));
    let prompt = page.expect("confirm").await;
    page.send(json!({"type": "consent", "call": prompt["id"], "allowed": true})).await;
    let frame = page.expect("call").await;
    assert!(server.admin.items("/calls?status=pending").await[0]["consented_at"].is_string());
    page.give(&frame, json!("paid")).await;
    assert_eq!(ending(&pending.await.unwrap()), "ok");
}

#[tokio::test]
async fn a_yes_that_comes_after_the_caller_left_runs_nothing() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("pay", json!({"confirm": true}))])).await;
    let pending = server.admin.call(&page, json!({"name": "pay"}));
    let prompt = page.expect("confirm").await;
    server.admin.post(&page.path("/leave"), json!({})).await;
    page.send(json!({"type": "consent", "call": prompt["id"], "allowed": true})).await;
    assert_eq!(ending(&pending.await.unwrap()), "refused/not_allowed");
    page.assert_no_call().await;
}

#[tokio::test]
async fn a_page_that_lost_its_socket_can_say_farewell_by_beacon() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("go", json!({}))])).await;
    let patient = json!({"name": "go", "timeout_s": 60});
    let answered = server.admin.call(&page, patient.clone());
    let call = page.expect("call").await;
    let unanswered = server.admin.call(&page, patient);
    page.expect("call").await;

    let say_farewell = async |hello: Value, json: &str| {
        let result = json!({"type": "result", "call": call["id"], "outcome": {"kind": "returned", "json": json}});
        let url = format!("{}/widget/farewell", server.url);
        assert_eq!(Api::anonymous("").send("POST", &url, json!([hello, result, {"type": "bye"}])).await.0, 204);
    };
    let (hello, mut stranger) = (page.vanish(), server.visitor(json!([])).await.vanish());
    stranger["page"] = hello["page"].clone();
    say_farewell(stranger, "1").await;
    say_farewell(hello, "2").await;
    assert_eq!(answered.await.unwrap()["result"], 2);
    assert_eq!(ending(&unanswered.await.unwrap()), "interrupted/page_closed");
}

#[tokio::test]
async fn a_key_that_another_conversation_takes_while_a_call_waits_for_its_page_is_a_conflict() {
    let server = Server::start().await;
    let declared = json!([function("f", json!({}))]);
    let (mut first, mut second) =
        (server.joined_visitor(declared.clone()).await, server.joined_visitor(declared.clone()).await);
    let keyed = server.admin.with_header("idempotency-key", "k");
    first.send(json!({"type": "leaving"})).await;
    first.round_trip().await;
    let waiting = tokio::spawn(keyed.request("POST", &first.path("/calls")).json(&json!({"name": "f"})).send());
    let winner = keyed.call(&second, json!({"name": "f"}));
    second.answer(json!(1)).await;
    assert_eq!(ending(&winner.await.unwrap()), "ok");
    let mut next = first.new_tab(&server, declared).await;
    assert_eq!(waiting.await.unwrap().unwrap().status(), 409);
    next.assert_no_call().await;
}
