//! A member's calls become a flow, and a start node with words.

use super::*;
use crate::{
    identity::sign,
    page_help::{page_with, ready_made},
};

const OUTLINE: &str = r#"[e1] button "Edit"
row: A1031 | [e2] button "Invoice"
row: A1042 | [e3] button "Invoice"
[e4] button "Edit"
[e5] textbox "Street"
[e6] link "Track A1042"
[e7] button "Basket (3)"
[e8] searchbox "Search""#;

fn shop() -> Value {
    let taking = |properties: Value| json!({"parameters": {"type": "object", "properties": properties}});
    let own = [
        function(
            "get_order",
            taking(json!({"orderId": {"type": "string", "description": "Order number, such as A1042"}})),
        ),
        function("refund", taking(json!({"speed": {"enum": ["slow", "fast"]}}))),
        function("wipe", json!({"callers": ["member", "api"]})),
    ];
    let on_page = ready_made(&["read_page", "click", "fill_field", "press_key", "go_to"]);
    on_page.as_array().unwrap().iter().cloned().chain(own).collect()
}

async fn shopper(server: &Server, name: &str, email: &str) -> Page {
    let user_token = sign(&server.identity_secret, json!({"sub": &email[..2], "name": name, "email": email}));
    Page::open(server, json!({"user_token": user_token, "declarations": {"version": 1, "functions": shop()}})).await
}

async fn call(server: &Server, page: &mut Page, name: &str, arguments: Value, result: Value) -> Value {
    let pending = server.admin.call(page, json!({"name": name, "arguments": arguments}));
    page.answer(result).await;
    pending.await.unwrap()["id"].take()
}

fn arguments_of(draft: &Value) -> Value {
    let calls = draft["nodes"].as_array().unwrap().iter().filter(|node| node["type"] == "widget_function");
    calls.map(|node| json!([node["function"], node["arguments"]])).collect()
}

#[tokio::test]
async fn a_members_calls_become_nodes_that_help_the_next_visitor_and_hold_nothing_of_the_first() {
    let menu = json!({"type": "ask", "text": "What is it?", "buttons": ["Refund policy"]});
    let nodes = json!({"menu": menu, "get_order": says("Ask away."), "policy": says("30 days.")});
    let before = flow(nodes, &["start > menu", "menu > get_order", "menu:Refund policy > policy"]);
    let server = serve(before.clone(), &[]).await;
    save_draft(&server, before.clone()).await;

    let mut ann = shopper(&server, "Ann Zqlee", "ann@zq.example").await;
    ann.say("I want a refund for a1042, all 2 bowls, and fast").await;
    server.admin.post(&ann.path("/join"), json!({})).await;
    let failing = server.admin.call(&ann, json!({"name": "get_order", "arguments": {"orderId": "A9999"}}));
    let frame = ann.expect("call").await;
    ann.reply(&frame, json!({"kind": "threw", "message": "No such order"})).await;
    failing.await.unwrap();
    let order = json!({"payment": {"id": 778899}, "lines": 1, "by": {"A1042": "zqweb"}});
    call(&server, &mut ann, "get_order", json!({"orderId": "A1042"}), order).await;
    let refund = json!({
        "payment": "778899", "count": 2, "copies": 1, "speed": "fast", "to": "ann@zq.example", "code": "SORRY10",
        "memo": "For Ann Zqlee, A1042 {{ 7 }}", "ticketId": "T-5150",
    });
    let refund = call(&server, &mut ann, "refund", refund, json!({"status": "Queued", "batch": "B77"})).await;
    server.admin.post(&ann.path("/messages"), json!({"text": "It is queued, Ann."})).await;
    let wipe = call(&server, &mut ann, "wipe", json!({}), Value::Null).await;

    let (plan_path, add_path) = (ann.path("/flow-plan"), ann.path("/flow-nodes"));
    let plan = server.admin.post(&plan_path, json!({})).await;
    let planned = plan["calls"].as_array().unwrap();
    assert_eq!(column(planned, "/chosen"), json!([false, true, true, true]));
    assert!(text(&planned[3]["warnings"][0]).starts_with("Flows may not call wipe"));
    let calls = json!([planned[1]["id"], refund]);
    let keep = json!([format!("{}/to", text(&refund))]);
    let choices = json!({"calls": calls, "keep": keep});
    for (faulty, status) in [
        (json!({"calls": []}), 400),
        (json!({"calls": [wipe], "words": ""}), 400),
        (json!({"title": "Refund Zqlee"}), 400),
        (json!({"calls": ["call_1"]}), 404),
    ] {
        assert_eq!(server.admin.send("POST", &add_path, faulty.clone()).await.0, status, "{faulty}");
    }
    assert_eq!(server.member("Maya", &[&server.site]).await.send("POST", &add_path, choices.clone()).await.0, 403);
    let once = server.admin.with_header("idempotency-key", "k");
    assert_eq!(once.post(&add_path, choices.clone()).await, once.post(&add_path, choices.clone()).await);
    assert_eq!(server.admin.send("POST", &add_path, choices).await.0, 400, "the words are taken");

    let draft = server.admin.get(&server.site_path("/flow")).await;
    assert_eq!([&draft["problems"], &draft["warnings"]], [&json!([]); 2]);
    for list in ["nodes", "edges"] {
        assert!(draft["flow"][list].as_array().unwrap().starts_with(before[list].as_array().unwrap()));
    }
    server.admin.post(&server.site_path("/flow/versions"), json!({"revision": draft["revision"]})).await;

    // The menu gives way to the words, but not for one of its own buttons.
    let mut bo = shopper(&server, "Bo Ek", "bo@example.org").await;
    let offer = "I can do this for you: **Refund**. Shall I?";
    for (said, heard) in [
        ("Hello", "What is it?"),
        ("refund policy", "30 days."),
        ("No prefund", "What is it?"),
        ("REFUNDS?", offer),
        ("No", "What is it?"),
        ("A refund", offer),
        ("yes", "What is the order number?"),
        ("refund-7", "What is the count?"),
        ("5", "What is the speed?"),
        ("slow", "What is the ticket id?"),
    ] {
        bo.say(said).await;
        bo.expect_reply(heard).await;
    }
    bo.say("T-1").await;
    let arguments = |mut frame: Value| frame["arguments"].take();
    assert_eq!(arguments(bo.answer(json!({"payment": {"id": 5}})).await), json!({"orderId": "refund-7"}));
    assert_eq!(
        arguments(bo.answer(json!({"status": "Paid"})).await),
        json!({
            "payment": "5", "count": 5, "copies": 1, "speed": "slow", "to": "bo@example.org", "code": "SORRY10",
            "memo": "For Bo Ek, refund-7 {{ 7 }}", "ticketId": "T-1",
        })
    );
    bo.expect_reply("That is done.\n\n- Status: Paid").await;

    // What a member did on the page goes by role and name.
    let mut steps = Vec::new();
    for (name, arguments, result) in [
        ("go_to", json!({"path": "/orders/A1042?key=zq1"}), json!({})),
        ("read_page", json!({}), page_with(OUTLINE)),
        ("click", json!({"ref": "e4"}), json!({"clicked": "Edit", "role": "button"})),
        ("click", json!({"ref": "e3"}), json!({"clicked": "Invoice", "role": "button"})),
        ("click", json!({"ref": "e6"}), json!({"clicked": "Track A1042", "role": "link"})),
        ("click", json!({"ref": "e7"}), json!({"clicked": "Basket (3)", "role": "button"})),
        ("fill_field", json!({"ref": "e5", "value": "Zqview Terrace"}), json!({"filled": "Street"})),
        ("fill_field", json!({"field": "Why", "value": "Two broken bowls"}), json!({"filled": "Reason"})),
        ("press_key", json!({"ref": "e8", "key": "Enter"}), json!({"on": "Search"})),
    ] {
        steps.push(call(&server, &mut ann, name, arguments, result).await);
    }
    steps.remove(1);
    save_draft(&server, json!({"version": 1, "nodes": [], "edges": []})).await;
    server.admin.post(&add_path, json!({"calls": steps, "title": "Move *house*"})).await;
    let second = server.admin.get(&server.site_path("/flow")).await;
    assert_eq!([&second["problems"], &second["warnings"]], [&json!([]); 2]);
    assert_eq!(
        arguments_of(&second["flow"]),
        json!([
            ["go_to", {"path": "/orders/{{ order_number | urlencode }}"}],
            ["click", {"text": "Edit", "role": "button", "occurrence": 2}],
            ["click", {"text": "Invoice", "role": "button"}],
            ["click", {"text": "Track {{ order_number }}", "role": "link"}],
            ["click", {"text": "Basket", "role": "button"}],
            ["fill_field", {"field": "Street", "value": "{{ street }}"}],
            ["fill_field", {"field": "Reason", "value": "{{ reason }}"}],
            ["click", {"text": "Search", "role": "searchbox"}],
            ["press_key", {"key": "Enter"}],
        ])
    );
    let stored = format!("{}{}", draft["flow"], second["flow"]).to_lowercase();
    for hers in ["zq", "ann", "1042", "1031", "778899", "5150", "b77", "bowls"] {
        assert!(!stored.contains(hers), "{hers} is in {stored}");
    }

    // A `name` beside a `value` is not always a field's.
    ann.say("Give the credit to Aunt Rose").await;
    let gift = call(&server, &mut ann, "refund", json!({"name": "Aunt Rose", "value": 50}), Value::Null).await;
    let plan = server.admin.post(&plan_path, json!({"calls": [gift]})).await;
    let name = &plan["calls"].as_array().unwrap().last().unwrap()["values"][0];
    assert_eq!([&name["was"], &name["source"]], ["Aunt Rose", "asked"]);

    server.admin.post(&server.site_path("/flow/versions"), json!({"revision": second["revision"]})).await;
    for (said, heard) in [
        ("Help", r"I can do this for you: **Move \*house\***. Shall I?"),
        ("Yes", "What is the order number?"),
        ("B/2", "What is the street?"),
        ("High Street", "What is the reason?"),
    ] {
        bo.say(said).await;
        bo.expect_reply(heard).await;
    }
    bo.say("I moved").await;
    let frame = bo.expect("call").await;
    assert_eq!(arguments(frame.clone()), json!({"path": "/orders/B%2F2"}));
    bo.reply(&frame, json!({"kind": "threw", "message": "It stayed"})).await;
    let handed_off = async || {
        let entries = server.admin.items(&bo.path("/entries")).await;
        entries.into_iter().find(|entry| entry["event"]["type"] == "handed_off")
    };
    assert_eq!(eventually("it hands off", handed_off).await["event"]["reason"], "go_to failed: It stayed");
}
