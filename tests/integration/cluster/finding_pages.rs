//! How a server finds the pages that the others hold.

use super::*;

#[tokio::test]
async fn a_call_asks_only_the_servers_that_hold_the_visitors_pages() {
    let cluster = Cluster::start(&[]).await;
    let [a, b, c] = &cluster.servers;
    let spy = async_nats::ConnectOptions::with_user_and_password("pagehand".into(), "p@ss".into());
    let spy = spy.connect(&cluster.nats.url).await.unwrap();
    let mut first = b.joined_visitor(cart()).await;
    let mut asked = spy.subscribe("pagehand.*.*.pages").await.unwrap();
    spy.flush().await.unwrap();
    let call = async |from: &Server, page: &mut Page, body: Value| {
        let pending = from.admin.call(page, body);
        page.answer(json!(1)).await;
        assert_eq!(ending(&pending.await.unwrap()), "ok");
    };
    for from in [a, b] {
        call(from, &mut first, patient_call()).await;
    }
    spy.flush().await.unwrap();
    assert!(asked.next().now_or_never().is_none(), "a server was asked by name");

    // With tabs on two servers, each is found from anywhere.
    let mut second = first.new_tab(c, cart()).await;
    for from in [a, b, c] {
        call(from, &mut second, patient_call()).await;
        let named = json!({"name": "get_cart", "page": first.hello["page"]});
        call(from, &mut first, named).await;
    }
    asked.next().await.unwrap();
}

#[tokio::test]
async fn tabs_that_connected_while_nats_was_away_are_all_found_once_it_is_back() {
    let mut cluster = Cluster::start(&[]).await;
    let [a, b, c] = &cluster.servers;
    let first = b.joined_visitor(cart()).await;
    cluster.nats.crash();
    c.await_readiness(503).await;
    let _second = first.new_tab(c, cart()).await;
    cluster.nats.resume();
    for from in [a, b, c] {
        eventually("both are found", async || (from.admin.items(&first.path("/pages")).await.len() == 2).then_some(()))
            .await;
    }
}
