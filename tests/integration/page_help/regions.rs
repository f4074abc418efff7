use crate::support::*;

#[tokio::test]
async fn a_sites_pages_get_the_regions_that_an_admin_last_saved() {
    let server = Server::start().await;
    let (path, public) = (server.site_path("/regions"), format!("{}/widget/sites/{}/regions", server.url, server.site));
    let from = |origin| Api::anonymous(&server.url).with_header("origin", origin);
    assert_eq!(from(ORIGIN).get(&public).await, json!({"private": [], "confirm": []}));

    let regions = json!({"private": ["#iban", "[data-role='balance']"], "confirm": [".danger"]});
    assert_eq!(server.admin.expect("PUT", &path, regions.clone()).await, regions);
    let answer = from(ORIGIN).request("GET", &public).send().await.unwrap();
    assert_eq!(["cache-control", "access-control-allow-origin"].map(|name| &answer.headers()[name]), ["no-store", "*"]);
    assert_eq!(answer.json::<Value>().await.unwrap(), regions);
    assert_eq!(from("https://other.example").send("GET", &public, Value::Null).await.1["code"], "origin_not_allowed");

    for (body, says) in [
        (json!({"private": ["[id=iban"], "confirm": []}), "The private selector \"[id=iban\" lacks a closing ]."),
        (json!({"private": [], "confirm": vec!["a"; 51]}), "The confirm list may have 50 selectors."),
        (json!({"private": ["a".repeat(301)], "confirm": []}), "must have 1 to 300 characters"),
        // Leaving a list out must not empty it.
        (json!({"confirm": []}), "private"),
    ] {
        let (status, problem) = server.admin.send("PUT", &path, body).await;
        assert!(status == 400 && text(&problem["detail"]).contains(says), "{problem}");
    }
    let member = server.member("Maya", &[&server.site]).await;
    assert_eq!(member.send("PUT", &path, json!({"private": [], "confirm": []})).await.0, 403);
    assert_eq!(server.admin.get(&path).await, regions);
}
