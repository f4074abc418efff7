//! The relay of a live view. What a real page sends is in `tests/browser/functions/live-view.spec.ts`.

use crate::{grants::ready_made, support::*};

pub async fn watch(api: &Api, page: &Page) -> Socket {
    api.socket(&page.path("/view")).await
}

async fn share(api: &Api, page: &mut Page) {
    page.declare(json!([function("share_page", json!({"ready_made": true, "grant": true, "read_only": true}))])).await;
    let call = api.call(page, json!({"name": "share_page"}));
    page.allow_grant("g").await;
    assert_eq!(call.await.unwrap()["summary"], "Started a live view of the page");
}

async fn knock(server: &Server, ticket: &Value) -> Socket {
    let mut recorder = Socket::connect(&format!("{}/widget/view", server.url), Default::default()).await.unwrap();
    recorder.send(json!({"type": "hello", "ticket": ticket})).await;
    recorder
}

pub async fn record(server: &Server, ticket: &Value) -> Socket {
    let mut recorder = knock(server, ticket).await;
    assert_eq!(recorder.expect("passed").await["parts"], 0);
    recorder
}

pub fn part(text: &str, last: bool) -> Value {
    json!({"type": "part", "text": text, "last": last})
}

#[tokio::test]
async fn a_view_reaches_only_the_grants_holder_is_never_stored_and_ends_with_the_grant() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(ready_made()).await;
    watch(&server.admin, &page).await.expect("ended").await;
    share(&server.admin, &mut page).await;

    // Neither a colleague who has joined, nor one without the site, nor another site's page with a member's cookie.
    let (colleague, outsider) = (server.member("Ana", &[&server.site]).await, server.member("Bo", &[]).await);
    colleague.post(&page.path("/join"), json!({})).await;
    for other in [&colleague, &outsider] {
        let mut refused = watch(other, &page).await;
        refused.expect_close().await;
        assert_eq!(refused.unread, [json!({"type": "ended"})]);
    }
    let console = Api::console(&server.url, "ana@example.com").await.with_header("origin", "https://shop.example");
    assert!(Socket::connect(&format!("{}/api/v1{}", server.url, page.path("/view")), console.headers).await.is_err());

    let mut watcher = watch(&server.admin, &page).await;
    watcher.expect("waiting").await;
    let invitation = page.expect("view").await;
    assert_eq!(invitation["grant"], "g");
    let mut stranger = knock(&server, &json!("view_guessed")).await;
    stranger.send(part("forged", true)).await;
    stranger.expect_close().await;

    let mut recorder = record(&server, &invitation["ticket"]).await;
    let parts = [part("[\"quince-", false), part("marmalade\"]", true)];
    for part in &parts {
        recorder.send(part.clone()).await;
        assert_eq!(&watcher.expect("part").await, part);
    }
    recorder.expect_where("both have passed", |frame| frame["parts"] == 2).await;

    // The next page takes over from one whose socket is still open, and a part that is too large ends only its socket.
    let mut next = record(&server, &invitation["ticket"]).await;
    watcher.expect("waiting").await;
    recorder.expect_close().await;
    next.send(part(&"x".repeat(65_537), true)).await;
    next.expect_close().await;
    watcher.expect("waiting").await;

    let mut more = Vec::new();
    for _ in 1..8 {
        more.push(watch(&server.admin, &page).await);
        more.last_mut().unwrap().expect("waiting").await;
    }
    let refused = watch(&server.admin, &page).await.expect("refused").await;
    assert_eq!(refused["message"], "A visitor may have 8 live views open.");

    let mut recorder = record(&server, &invitation["ticket"]).await;
    page.send(json!({"type": "grant", "id": "g", "end": "stopped"})).await;
    watcher.expect("ended").await;
    recorder.expect_close().await;
    assert!(watcher.unread.is_empty(), "{:?}", watcher.unread);
    assert!(!server.has_stored("marmalade") && !server.log().contains("marmalade"));
}

#[tokio::test]
async fn a_member_who_does_not_read_holds_up_the_view_and_nothing_else() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(ready_made()).await;
    share(&server.admin, &mut page).await;
    let mut watcher = watch(&server.admin, &page).await;
    let mut recorder = record(&server, &page.expect("view").await["ticket"]).await;
    let flood = tokio::spawn(async move {
        for number in 0..1_000 {
            recorder.send(part(&format!("{number:<65000}"), true)).await;
        }
    });
    assert_eq!(text(&watcher.expect("part").await["text"]).trim(), "0");

    page.say("Are you still there?").await;
    server.admin.post(&page.path("/messages"), json!({"text": "Yes"})).await;
    page.expect_entry("the reply", |entry| entry["text"] == "Yes").await;
    let call = server.admin.call(&page, json!({"name": "share_page"}));
    page.run_unasked("g").await;
    assert_eq!(ending(&call.await.unwrap()), "ok");

    // The page was made to wait, and nothing is missing.
    for number in 1..20 {
        assert_eq!(text(&watcher.expect("part").await["text"]).trim(), number.to_string());
    }
    assert!(!flood.is_finished());
    flood.abort();
}
