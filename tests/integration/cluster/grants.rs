use super::*;
use crate::{grants::ready_made, views::*};

#[tokio::test]
async fn a_grant_and_its_view_hold_on_every_server_and_end_on_all() {
    let cluster = Cluster::start(&[]).await;
    let [first, second, third] = &cluster.servers;
    let mut page = first.joined_visitor(ready_made()).await;
    let read = second.admin.call(&page, json!({"name": "read_page"}));
    page.allow_grant("g").await;
    assert_eq!(ending(&read.await.unwrap()), "ok");

    let mut page = page.reconnect(second).await;
    let read = third.admin.call(&page, json!({"name": "read_page"}));
    page.run_unasked("g").await;
    assert_eq!(ending(&read.await.unwrap()), "ok");

    let mut watcher = watch(&first.admin, &page).await;
    watcher.expect("waiting").await;
    let ticket = page.expect("view").await["ticket"].take();
    let mut recorder = record(third, &ticket).await;
    // More than may be on the way at once.
    for number in 0..20 {
        recorder.send(part(&number.to_string(), true)).await;
    }
    for number in 0..20 {
        assert_eq!(watcher.expect("part").await["text"], number.to_string());
    }
    drop(recorder);
    watcher.expect("waiting").await;
    let mut recorder = record(second, &ticket).await;

    third.admin.post(&page.path("/leave"), json!({})).await;
    page.expect_grant_end("g", "left").await;
    watcher.expect("ended").await;
    recorder.expect_close().await;
}
