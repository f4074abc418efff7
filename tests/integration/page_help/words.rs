use super::*;

const OUTLINE: &str = r#""Press \u005be4] button \"Cancel\""
row: A1 | [e44] link "Invoice" | [e4] button "Save \"Home\""
[e5] searchbox "Search""#;

#[tokio::test]
async fn a_call_says_what_it_touched_in_both_threads_and_the_log() {
    let server = Server::start().await;
    let mut page = server
        .joined_visitor(ready_made(&["read_page", "click", "press_key", "fill_field", "scroll_to", "go_to"]))
        .await;
    let long = "x".repeat(500);
    for (name, arguments, result, summary) in [
        ("read_page", json!({}), page_with(OUTLINE), "Read the page"),
        ("click", json!({"text": "sav"}), json!({"clicked": "Save"}), r#"Clicked "Save""#),
        ("press_key", json!({"key": "Enter", "ref": "e5"}), json!({}), r#"Pressed Enter in "Search""#),
        ("press_key", json!({"key": "Escape"}), json!({"pressed": "Escape"}), "Pressed Escape"),
        ("fill_field", json!({"field": "zip", "value": "1"}), json!({"filled": "Postcode"}), r#"Filled in "Postcode""#),
        ("scroll_to", json!({}), json!({"highlighted": "a\n\u{202e}b"}), r#"Pointed at "a b""#),
        ("go_to", json!({"path": "/orders?key=secret"}), json!(null), "Opened /orders"),
        ("click", json!({}), json!({"clicked": long}), &format!("Clicked \"{}…\"", &long[..79])),
    ] {
        assert_eq!(called(&server, &mut page, name, arguments, result).await["summary"], summary);
        assert_eq!(server.admin.items(&page.path("/entries")).await.pop().unwrap()["call"]["summary"], summary);
    }
    let shown = page.expect_entry("the key", |entry| entry["call"]["words"]["key"] == "did.pressIn").await;
    assert_eq!(shown["call"]["words"], json!({"key": "did.pressIn", "name": "Search", "pressed": "Enter"}));
    let csv = server.admin.request("GET", "/calls/export?format=csv").send().await.unwrap().text().await.unwrap();
    assert!(csv.contains(r#","Clicked ""Save""""#), "{csv}");

    // A ref belongs to one page load, and a site's own function is not spoken for.
    let mut next = page.new_tab(&server, ready_made(&["click"])).await;
    assert!(called(&server, &mut next, "click", json!({"ref": "e4"}), json!({})).await["summary"].is_null());
    next.declare(json!([function("click", json!({}))])).await;
    let own = called(&server, &mut next, "click", json!({}), json!({"clicked": "Save", "changes": "mine"})).await;
    assert!(own["summary"].is_null());
    next.expect_entry("its whole result", |entry| entry["call"]["result"]["changes"] == "mine").await;
}

#[tokio::test]
async fn a_press_that_waits_or_is_declined_is_named_too_and_a_sensitive_one_only_to_its_approver() {
    let server = Server::start().await;
    let console = Api::console(&server.url, ADMIN_EMAIL).await;
    let mut page = server.joined_visitor(ready_made(&["read_page", "click"])).await;
    called(&server, &mut page, "read_page", json!({}), page_with(OUTLINE)).await;
    called(&server, &mut page, "click", json!({}), json!({"changes": "+ [e6] button \"Undo\""})).await;
    let approvers = [server.admin.get("/session").await["member"]["id"].take()];
    let waiting = async || eventually("it waits", async || console.items("/approvals").await.pop()).await;
    let decide = async |call: &Value, approved| {
        console.post(&format!("/calls/{}/approval", text(&call["id"])), json!({"approved": approved})).await
    };

    set_policy(&server, "click", json!({"approvers": approvers})).await;
    let pending = server.admin.call(&page, json!({"name": "click", "arguments": {"ref": "e4"}}));
    let call = waiting().await;
    decide(&call, false).await;
    assert_eq!([&call["summary"], &pending.await.unwrap()["summary"]], [r#"Click "Save "Home"""#; 2]);

    set_policy(&server, "click", json!({"approvers": approvers, "sensitive": true})).await;
    let pending = server.admin.call(&page, json!({"name": "click", "arguments": {"ref": "e6"}}));
    let named = async || Some(waiting().await).filter(|call| call["summary"] == r#"Click "Undo""#);
    decide(&eventually("the approver is told the name", named).await, true).await;
    page.answer(json!({"clicked": "zqsecret"})).await;
    assert_eq!(pending.await.unwrap()["summary"], r#"Clicked "zqsecret""#);
    assert!(server.admin.items("/calls").await[0]["summary"].is_null() && !server.has_stored("zqsecret"));
}
