use super::*;
use crate::support::webhooks::{self, Receiver};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[tokio::test]
async fn an_outline_goes_to_its_caller_and_the_log_alone_and_leaves_the_log_after_seven_days() {
    let (mut server, receiver) =
        (Server::start_with(&["--allow-network", "127.0.0.1"]).await, Receiver::start(204).await);
    let webhook = webhooks::subscribe(&server, &receiver.url, &["call.ended"]).await;
    let mut page = server.joined_visitor(ready_made(&["read_page", "click"])).await;
    let read = called(&server, &mut page, "read_page", json!({}), page_with("\"zqoutline\"")).await;
    assert_eq!(read["result"]["outline"], "\"zqoutline\"");
    let clicked = json!({"clicked": "Save", "changes": "+ \"zqchange\"", "note": "zqnote", "problem": "zqnote"});
    called(&server, &mut page, "click", json!({}), clicked).await;
    let failing = server.admin.call(&page, json!({"name": "click", "arguments": {"text": "Pay"}}));
    let call = page.expect("call").await;
    page.reply(&call, json!({"kind": "threw", "message": "It is covered by \"zqerror\"."})).await;
    assert!(text(&failing.await.unwrap()["error"]["message"]).contains("zqerror"));
    let recent = called(&server, &mut page, "read_page", json!({}), page_with("\"zqrecent\"")).await;

    let sent = json!([receiver.await_requests(4).await, webhooks::log(&server, &webhook).await]).to_string();
    assert!(!sent.contains("zq") && sent.contains("Account") && sent.contains(r#"Clicked \"Save\""#), "{sent}");
    let mut reloaded = page.new_tab(&server, json!([])).await;
    for socket in [&mut page, &mut reloaded] {
        socket.round_trip().await;
        let heard = json!(socket.unread).to_string();
        assert!(heard.contains("did.read") && !heard.contains("zqoutline") && !heard.contains("zqchange"), "{heard}");
    }
    assert!(server.admin.items("/conversations?q=zqoutline").await.is_empty());

    let days = format!("CASE WHEN id = '{}' THEN 6 ELSE 8 END", text(&recent["id"]));
    server.sql(&format!("UPDATE calls SET created_at = created_at - {DAY_MS} * {days}"));
    server.restart().await;
    let is_gone = || ["zqoutline", "zqchange", "zqerror"].iter().all(|word| !server.has_stored(word));
    eventually("the old outlines are gone", async || is_gone().then_some(())).await;
    let calls = server.admin.items("/calls").await;
    let title_and_url = json!({"url": format!("{ORIGIN}/account"), "title": "Account"});
    assert_eq!(column(&calls, "/result"), json!([recent["result"], null, {"clicked": "Save"}, title_and_url]));
    assert_eq!((ending(&calls[1]), &calls[1]["summary"]), ("error/handler_threw".into(), &json!(r#"Click "Pay""#)));

    server.admin.expect("DELETE", &format!("/visitors/{}", text(&read["visitor"])), Value::Null).await;
    assert_eq!(column(&server.admin.items("/calls").await, "/summary"), json!([null, null, null, null]));
}
