//! `@` in a note.

use crate::support::*;

async fn note(api: &Api, page: &Page, text: &str) -> Value {
    api.post(&page.path("/messages"), json!({"text": text, "note": true})).await
}

#[tokio::test]
async fn a_note_names_only_the_one_colleague_who_is_meant() {
    let server = Server::start().await;
    let mut ids = Vec::new();
    for (index, name) in ["Ana Lima", "Ana Ruiz", "Bo", "Bo Chen", "Émile Roy", "Sam", "Sam", "张三"].iter().enumerate()
    {
        let sites = if *name == "Ana Ruiz" { json!([]) } else { json!([server.site]) };
        let member = json!({"name": name, "email": format!("m{index}@example.com"), "role": "member", "sites": sites});
        ids.push(server.admin.post("/members", member).await["id"].take());
    }
    let mut page = server.visitor(json!([])).await;
    let cases: [(&str, &[(usize, &str)]); 11] = [
        ("@Ana Lima, and again @Ana Lima", &[(0, "@Ana Lima")]),
        ("(@ana) knows, as the only Ana with this site", &[(0, "@ana")]),
        ("@Ana Ruiz lacks this site", &[]),
        ("@Bo and @Bo Chen's", &[(2, "@Bo"), (3, "@Bo Chen")]),
        ("@ÉMILE?", &[(4, "@ÉMILE")]),
        ("@Sam could be either", &[]),
        ("@m6@example.com.", &[(6, "@m6@example.com")]),
        ("请@张三看一下", &[(7, "@张三")]),
        ("@Bob, @Anabel, @ Bo and @", &[]),
        ("Write to sales@bo.example", &[]),
        (&format!("{}@Bo", "@x ".repeat(50)), &[]),
    ];
    for (text, named) in cases {
        let expected: Vec<_> = named.iter().map(|(index, text)| json!({"member": ids[*index], "text": text})).collect();
        note(&server.admin, &page, text).await;
        let stored = server.admin.items(&page.path("/entries")).await.pop().unwrap();
        assert_eq!(stored["mentions"].as_array().cloned().unwrap_or_default(), expected, "{text}");
    }
    server.admin.post(&page.path("/messages"), json!({"text": "A reply to @Bo"})).await;
    page.say("A visitor's @Bo").await;
    let entries = server.admin.items(&page.path("/entries")).await;
    assert!(entries.iter().all(|entry| entry["kind"] == "note" || entry["mentions"].is_null()));
}

#[tokio::test]
async fn a_member_finds_their_mentions_until_they_lose_the_site_or_it_is_erased() {
    let server = Server::start().await;
    let ana = server.member("Ana", &[&server.site]).await;
    let (first, second) = (server.visitor(json!([])).await, server.visitor(json!([])).await);
    let mentions = async |query: &str| ana.items(&format!("/conversations?view=mentions&{query}")).await;
    let unread = async || ana.get("/inbox").await["mentions"].take();

    note(&ana, &first, "Remind @Ana").await;
    assert!(mentions("").await.is_empty(), "naming oneself");
    let earlier = note(&server.admin, &first, "@Ana, one").await;
    note(&server.admin, &second, "@Ana, two").await;
    server.admin.post(&first.path("/resolve"), json!({})).await;
    let again = json!({"text": "@Ana, three", "note": true, "client_id": "once"});
    let latest = server.admin.post(&first.path("/messages"), again.clone()).await;
    assert_eq!(column(&mentions("limit=1").await, "/found/text"), json!(["@Ana, three", "@Ana, two"]));
    assert_eq!(column(&mentions("status=open").await, "/id"), json!([second.conversation]));
    assert_eq!(column(&mentions("q=two").await, "/id"), json!([second.conversation]));
    assert!(server.admin.items("/conversations?view=mentions").await.is_empty());

    assert_eq!(ana.post(&first.path("/read"), json!({"seq": earlier["seq"]})).await["mentioned"], true);
    assert_eq!(unread().await, 2);
    ana.post(&first.path("/read"), json!({"seq": latest["seq"]})).await;
    server.admin.post(&first.path("/messages"), again).await;
    assert_eq!(column(&mentions("").await, "/mentioned"), json!([null, true]), "a retry names nobody anew");
    assert_eq!(unread().await, 1);

    let visitor = text(&ana.get(&first.path("")).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert_eq!(column(&mentions("").await, "/id"), json!([second.conversation]));
    let id = text(&ana.get("/session").await["member"]["id"]);
    server.admin.expect("PATCH", &format!("/members/{id}"), json!({"sites": []})).await;
    assert_eq!((mentions("").await, unread().await), (Vec::new(), json!(0)));
}
