use super::*;
use crate::grants::ready_made;

#[tokio::test]
async fn a_grant_holds_on_every_server_and_ends_on_all() {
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
    first.admin.post(&page.path("/leave"), json!({})).await;
    page.expect_grant_end("g", "left").await;
}
