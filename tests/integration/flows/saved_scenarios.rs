//! Scenarios that come from a conversation or from a file.

use super::*;
use crate::identity::sign;

#[tokio::test]
async fn a_conversation_is_copied_without_its_visitors_details_and_the_copy_is_erased_with_them() {
    let (server, model) = serve_agent(Dialect::Chat).await;
    let object = json!({"type": "object"});
    let functions = json!([
        function("Get Order", json!({"parameters": object, "read_only": true, "description": "Of Ann Zqlee."})),
        function("get_card", json!({"parameters": object, "sensitive": true})),
        function("get_points", json!({"read_only": true})),
        function("cancel_order", json!({})),
        function("wipe", json!({"callers": ["member"]})),
    ]);
    let user = json!({"sub": "zq-7731", "name": "Ann Zqlee", "email": "ann@zq.example"});
    let hello = json!({"user_token": sign(&server.identity_secret, user), "declarations": {"version": 1, "functions": functions}});
    let mut page = Page::open(&server, hello).await;
    model.script([
        Reply::call("get_order", json!({"id": "A1042", "email": "ann@zq.example", "why": "asked"}))
            .and_call("get_card", json!({"pin": "4321"}))
            .and_call("get_points", json!({})),
        Reply::text("It has shipped to Zqtown, Ann, and you have 5150 points."),
        Reply::text("You are welcome."),
    ]);
    page.say("Where is A1042? I am ann@zq.example, PIN 4321").await;
    page.answer(json!({"status": "Shipped", "carrier": "Post", "address": {"city": "Zqtown"}})).await;
    page.answer(json!({"last": "zq99"})).await;
    page.answer(json!(5150)).await;
    page.hear().await;
    page.say("Thanks").await;
    server.expect_runs(&["completed", "completed"]).await;
    let policy = json!({"name": "get_points", "policy": {"sensitive": true}});
    server.admin.expect("PUT", &server.site_path("/policies"), policy).await;

    let proposal = server.admin.get(&page.path("/scenario")).await;
    let scenario = &proposal["scenario"];
    for hers in ["zq", "4321", "5150"] {
        assert!(
            !proposal
                .to_string()
                .to_lowercase()
                .replace(&page.conversation, "")
                .replace(&server.site, "")
                .contains(hers),
            "{hers} is in {proposal}"
        );
    }
    assert_eq!(scenario["messages"], json!(["Where is A1042? I am visitor1@example.com, PIN [masked]", "Thanks"]));
    assert_eq!(scenario["visitor"]["user"]["email"], "visitor1@example.com");
    let functions = scenario["functions"].as_array().unwrap();
    assert_eq!(column(functions, "/name"), json!(["Get Order", "get_card", "get_points", "cancel_order"]));
    let order = json!({"status": "Shipped", "carrier": "Post", "address": {"city": "Xxxxxx"}});
    assert_eq!(column(functions, "/result"), json!([order, "[masked]", "[masked]", null]));
    let expect = &scenario["expect"];
    assert_eq!(expect["calls"][0]["arguments"], json!({"id": "A1042", "email": "visitor1@example.com"}));
    assert_eq!([&expect["contains"], &expect["never"]], [&json!(["Shipped"]), &json!(["cancel_order"])]);
    assert_eq!((&expect["handoff"], proposal["notes"].as_array().unwrap().len()), (&json!(false), 2));

    // It is the same once the page has gone, and can end at an earlier message.
    let is_seen = async || {
        server.admin.get(&server.site_path("/functions")).await.to_string().contains("cancel_order").then_some(())
    };
    eventually("the functions are in the catalogue", is_seen).await;
    page.bye().await;
    let entries = server.admin.items(&page.path("/entries")).await;
    let first = &entries.iter().find(|entry| entry["kind"] == "message").unwrap()["seq"];
    let shorter = server.admin.get(&page.path(&format!("/scenario?message={first}"))).await["scenario"].take();
    assert_eq!(shorter["messages"], json!([scenario["messages"][0]]));
    assert_eq!(shorter["functions"].as_array().unwrap().len(), 4);
    assert_eq!(
        server.member("Maya", &[&server.site]).await.send("GET", &page.path("/scenario"), Value::Null).await.0,
        403
    );

    // The copy runs with no page.
    let (list, file) = (server.site_path("/scenarios"), server.site_path("/scenario-file"));
    let saved = server.admin.post(&list, scenario.clone()).await;
    model.script([
        Reply::call("get_order", json!({"id": "A1042", "email": "visitor1@example.com"}))
            .and_call("get_card", json!({}))
            .and_call("get_points", json!({})),
        Reply::text("It has shipped."),
        Reply::text("Goodbye."),
    ]);
    let run = server.admin.post(&server.site_path("/scenario-runs"), json!({})).await;
    assert_eq!(run["items"][0]["passed"], true, "{run}");

    // A file changes only what it has, and only once. One fault keeps all of it out.
    let download = async |path: String| server.admin.request("GET", &path).send().await.unwrap().text().await.unwrap();
    let import = async |query: &str, media_type: &str, body: &str| {
        let request = server.admin.request("POST", &format!("{file}{query}")).header("content-type", media_type);
        let answer: Value = request.body(body.to_owned()).send().await.unwrap().json().await.unwrap();
        answer["items"].as_array().map_or(answer["detail"].clone(), |items| column(items, "/change"))
    };
    let (sheet, whole) = (download(format!("{file}?format=csv")).await, download(format!("{file}?format=json")).await);
    assert_eq!(import("", "text/csv", &sheet).await, json!(["unchanged"]));
    let changed =
        format!("{}\"\",\"=Hours?\",\"\",\"\",\"\",\"\",\"cancel_order\"", sheet.replace("Shipped", "On its way"));
    assert_eq!(import("?preview=true", "text/csv", &changed).await, json!(["updated", "added"]));
    let faulty = format!("{changed}\n\"\",\"{}\"", "x".repeat(10_001));
    assert!(text(&import("", "text/csv", &faulty).await).starts_with("Line "));
    assert_eq!(server.admin.items(&list).await, std::slice::from_ref(&saved));
    import("", "text/csv", &changed).await;
    let both = server.admin.items(&list).await;
    assert_eq!([&both[0]["functions"], &both[0]["expect"]["calls"]], [&saved["functions"], &expect["calls"]]);
    assert_eq!(both[0]["expect"]["contains"], json!(["On its way"]));
    assert_eq!(both[1]["functions"][0]["name"], "cancel_order");
    assert!(download(format!("{file}?format=csv")).await.contains("\"'=Hours?\""));

    // An export that comes back is still that visitor's.
    server.admin.expect("DELETE", &format!("{list}/{}", text(&saved["id"])), Value::Null).await;
    assert_eq!(import("", "application/json", &whole).await, json!(["added"]));
    let copy = server.admin.items(&list).await[1]["id"].take();
    model.script([Reply::text("Where is A1042? No idea."), Reply::text("Goodbye.")]);
    server.admin.post(&server.site_path("/scenario-runs"), json!({"scenarios": [copy]})).await;
    let visitor = format!("/visitors/{}", text(&server.admin.get(&page.path("")).await["visitor"]["id"]));
    assert!(download(format!("{visitor}/export")).await.contains(r#"{"type":"scenario""#));
    server.admin.expect("DELETE", &visitor, Value::Null).await;
    assert_eq!(column(&server.admin.items(&list).await, "/name"), json!(["=Hours?"]));
    assert!(!server.has_stored("Where is A1042"));
    assert_eq!(server.admin.send("POST", &list, scenario.clone()).await.0, 404);
}
