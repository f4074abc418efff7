//! Tags and priority: who sets them, where they are used, and that a visitor gets neither.

use futures_util::future::join_all;

use crate::{
    identity::sign,
    support::{webhooks::*, *},
};

async fn ids(api: &Api, query: &str) -> Vec<String> {
    api.items(&format!("/conversations?limit=1&{query}")).await.iter().map(|one| text(&one["id"])).collect()
}

async fn events(api: &Api, page: &Page) -> Value {
    let mut entries = api.items(&page.path("/entries")).await;
    entries.retain(|entry| entry["event"]["type"].as_str().is_some_and(|kind| kind.ends_with("_changed")));
    column(&entries, "/event")
}

/// Each row's name, with its number of conversations.
fn counted(report: &Value, list: &str, name: &str) -> Value {
    report[list].as_array().unwrap().iter().map(|row| json!([row[name], row["conversations"]])).collect()
}

#[tokio::test]
async fn a_team_sorts_finds_and_counts_its_conversations() {
    let (server, receiver) = (Server::start_with(&["--allow-network", "127.0.0.1"]).await, Receiver::start(200).await);
    subscribe(&server, &receiver.url, &["conversation.tags_changed", "conversation.priority_changed"]).await;
    let (admin, member) = (&server.admin, &server.member("Mia", &[&server.site]).await);
    let mut pages = Vec::new();
    for _ in 0..5 {
        pages.push(server.visitor(json!([])).await);
    }
    let of = |places: &[usize]| places.iter().map(|place| pages[*place].conversation.clone()).collect::<Vec<_>>();
    let tags = async |method: &str, place: usize, body: Value| {
        member.expect(method, &pages[place].path("/tags"), body).await["tags"].take()
    };

    // Names are tidied and compared in any case. A repeat, even a late one, does nothing.
    let before = admin.get(&pages[0].path("")).await;
    assert_eq!([&before["tags"], &before["priority"]], [&json!([]), &json!("normal")]);
    let first = json!({"tags": [" Späte  Lieferung", "billing", "BILLING"]});
    assert_eq!(tags("PUT", 0, first.clone()).await, json!(["billing", "Späte Lieferung"]));
    assert_eq!(tags("PUT", 0, first).await, json!(["billing", "Späte Lieferung"]));
    let (keyed, path) = (member.with_header("idempotency-key", "once"), pages[0].path("/tags"));
    keyed.expect("PATCH", &path, json!({"add": ["vip"], "remove": ["SPA\u{308}TE lieferung"]})).await;
    assert_eq!(tags("PUT", 0, json!({"tags": ["Billing"]})).await, json!(["billing"]));
    let after = keyed.expect("PATCH", &path, json!({"add": ["vip"], "remove": ["SPA\u{308}TE lieferung"]})).await;
    assert_eq!([&after["tags"], &after["last_activity_at"]], [&json!(["billing"]), &before["last_activity_at"]]);
    let changed = |added: &[&str], gone: &[&str]| json!({"type": "tags_changed", "added": added, "removed": gone});
    let expected = [
        changed(&["billing", "Späte Lieferung"], &[]),
        changed(&["vip"], &["Späte Lieferung"]),
        changed(&[], &["vip"]),
    ];
    assert_eq!(events(admin, &pages[0]).await, json!(expected));
    let sent = receiver.await_requests(3).await;
    assert!(sent.iter().all(|(_, body)| body["type"] == "conversation.tags_changed"), "{sent:?}");
    assert!(sent.iter().any(|(_, body)| body["data"]["tags"] == json!(["billing"])), "{sent:?}");

    // What is refused changes nothing, and leaves no new tag behind.
    let twenty: Vec<_> = (0..20).map(|number| format!("t{number}")).collect();
    for add in
        [json!(["new", " "]), json!(["a,b"]), json!(["a\0"]), json!(["x".repeat(51)]), json!(["vip"]), json!(twenty)]
    {
        assert_eq!(member.send("PATCH", &path, json!({"add": add, "remove": ["vip"]})).await.0, 400, "{add}");
    }
    assert_eq!(column(&member.items("/tags").await, "/name"), json!(["billing", "Späte Lieferung", "vip"]));

    // Writes at one moment neither lose a tag nor make one twice.
    let at_once = [(1, "=refund"), (2, "=refund"), (3, "=refund"), (1, "Billing")];
    join_all(at_once.map(|(place, name)| tags("PATCH", place, json!({"add": [name]})))).await;
    assert_eq!(admin.get(&pages[1].path("")).await["tags"], json!(["=refund", "billing"]));
    assert_eq!(member.items("/tags").await.len(), 4);

    for (place, priority) in [(0, "low"), (2, "urgent"), (3, "urgent"), (4, "high")] {
        member.expect("PUT", &pages[place].path("/priority"), json!({"priority": priority})).await;
    }
    member.post(&pages[2].path("/messages"), json!({"text": "So you wait no longer."})).await;
    for (query, places) in [
        ("order=priority", &[3, 2, 4, 1, 0][..]),
        ("order=priority&status=open&tag=%3DREFUND", &[3, 2, 1]),
        ("order=waiting&tag=billing", &[0, 1]),
        ("order=priority&priority=urgent", &[3, 2]),
        ("priority=normal", &[1]),
        ("tag=unknown", &[]),
        ("q=bill", &[1, 0]),
        ("q=hello&tag=billing&priority=low", &[0]),
        ("q=lieferung", &[]),
    ] {
        assert_eq!(ids(member, query).await, of(places), "{query}");
    }

    // A second episode counts under the same tags, and a rating does too.
    member.post(&pages[2].path("/resolve"), json!({})).await;
    let asked = admin.items(&pages[2].path("/entries")).await.pop().unwrap();
    let mut tab = pages[2].new_tab(&server, json!([])).await;
    tab.send(json!({"type": "rate", "rating": asked["rating"]["id"], "vote": {"helped": true}})).await;
    tab.say("Back again").await;
    let report = async |query: &str| admin.get(&server.site_path(&format!("/report?{query}"))).await;
    let all = report("").await;
    assert_eq!(counted(&all, "tags", "tag"), json!([["=refund", 4], ["billing", 2]]));
    assert_eq!(counted(&all, "priorities", "priority"), json!([["urgent", 3], ["high", 1], ["normal", 1], ["low", 1]]));
    for (query, row) in [("tag=%3DRefund", &all["tags"][0]), ("priority=urgent", &all["priorities"][0])] {
        let totals = report(query).await["totals"].take();
        assert_eq!([&row["ratings"]["helped"], &totals["ratings"]["helped"]], [1, 1], "{query}");
        let behind = admin.items(&server.site_path(&format!("/report/conversations?{query}"))).await;
        assert_eq!([&totals["conversations"], &json!(behind.len())], [&row["conversations"]; 2], "{query}");
    }
    assert_eq!(report("tag=billing").await["totals"]["ratings"]["helped"], 0);
    let csv = admin.request("GET", &server.site_path("/report/export?table=tags")).send().await.unwrap();
    assert!(csv.text().await.unwrap().contains(r#""'=refund","4","1","#));

    // An admin renames and removes, and every list follows.
    let billing = server.site_path(&format!("/tags/{}", text(&admin.items("/tags").await[0]["id"])));
    assert_eq!(member.send("DELETE", &billing, Value::Null).await.0, 403);
    assert_eq!(admin.send("PUT", &billing, json!({"name": "VIP"})).await.1["code"], "name_taken");
    admin.expect("PUT", &billing, json!({"name": "Invoices"})).await;
    assert_eq!(ids(member, "tag=invoices").await, of(&[1, 0]));
    assert_eq!(counted(&report("").await, "tags", "tag")[1], json!(["Invoices", 2]));
    eventually("a search finds it", async || (ids(member, "q=invoices").await.len() == 2).then_some(())).await;
    admin.expect("DELETE", &billing, Value::Null).await;
    assert_eq!(admin.get(&pages[1].path("")).await["tags"], json!(["=refund"]));
    assert_eq!(counted(&report("").await, "tags", "tag"), json!([["=refund", 4]]));

    let visitor = text(&admin.get(&pages[1].path("")).await["visitor"]["id"]);
    admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert_eq!(ids(member, "order=priority&tag=%3Drefund").await, of(&[3, 2]));
}

#[tokio::test]
async fn a_flow_tags_without_the_visitor_seeing_it_and_a_trial_changes_nothing() {
    let server = Server::start().await;
    let admin = &server.admin;
    let flow = |mut node: Value| {
        (node["id"], node["type"]) = ("sort".into(), "triage".into());
        json!({"version": 1, "edges": [{"from": "start", "to": "sort"}, {"from": "sort", "to": "say"}], "nodes": [
            {"id": "start", "type": "start", "on": "message"}, node,
            {"id": "say", "type": "send_message", "text": "Noted: {{ message }} {{ conversation }}"}]})
    };
    for node in [json!({}), json!({"add_tags": ["a,b"]}), json!({"priority": "soon"})] {
        let findings = admin.post("/flows/validate", flow(node.clone())).await;
        assert_eq!(findings["problems"][0]["node"], "sort", "{node}");
    }
    server.publish(flow(json!({"add_tags": ["hush"], "remove_tags": ["quiet"], "priority": "urgent"}))).await;

    let scenario = json!({"name": "Any", "messages": ["Hello"], "expect": {"contains": ["Noted"]}});
    admin.post(&server.site_path("/scenarios"), scenario).await;
    assert_eq!(admin.post(&server.site_path("/scenario-runs"), json!({})).await["items"][0]["passed"], true);
    let test = text(&admin.post(&server.site_path("/flow/tests"), json!({})).await["conversation"]);
    let tried = admin.post(&format!("/conversations/{test}/test-runs"), json!({"text": "Hello"})).await;
    let trace = admin.get(&format!("/runs/{}", text(&tried["run"]))).await;
    assert_eq!(trace["steps"][1]["input"]["add_tags"], json!(["hush"]), "{trace}");
    assert!(admin.items("/tags").await.is_empty());

    let user_token = sign(&server.identity_secret, json!({"sub": "ann"}));
    let mut laptop = Page::open(&server, json!({"user_token": user_token})).await;
    let mut heard = Vec::new();
    for message in ["One", "Two"] {
        laptop.say(message).await;
        let is_answer =
            |entry: &Value| entry["text"].as_str().is_some_and(|text| text.starts_with(&format!("Noted: {message}")));
        heard.push(laptop.expect_entry("the answer", is_answer).await);
        admin.expect("PATCH", &laptop.path("/tags"), json!({"add": ["quiet"]})).await;
    }
    let changed = |added: &[&str], gone: &[&str]| json!({"type": "tags_changed", "added": added, "removed": gone});
    let urgent = json!({"type": "priority_changed", "priority": "urgent"});
    let by_hand = changed(&["quiet"], &[]);
    let expected = json!([urgent, changed(&["hush"], &[]), by_hand, changed(&[], &["quiet"]), by_hand]);
    assert_eq!(events(admin, &laptop).await, expected);

    // A full list of tags costs the visitor nothing.
    let many: Vec<_> = (0..20).map(|number| format!("hush {number:02}")).collect();
    let mut phone = server.visitor(json!([])).await;
    phone.expect_entry("the answer", |entry| entry["author"]["kind"] == "flow").await;
    admin.expect("PUT", &phone.path("/tags"), json!({"tags": many})).await;
    phone.say("Full").await;
    phone
        .expect_entry("the answer", |entry| entry["text"].as_str().is_some_and(|text| text.starts_with("Noted: Full")))
        .await;

    // Signing in merges the two threads, with as many of the tags as fit.
    admin.expect("PUT", &laptop.path("/priority"), json!({"priority": "low"})).await;
    let mut signed_in = Page::open(&server, json!({"token": phone.hello["token"], "user_token": user_token})).await;
    let merged = admin.get(&laptop.path("")).await;
    assert_eq!((merged["tags"].as_array().unwrap().len(), &merged["priority"]), (20, &json!("urgent")));

    for page in [&mut laptop, &mut signed_in] {
        page.round_trip().await;
        heard.extend(page.unread.iter().cloned());
    }
    let heard = json!(heard).to_string();
    assert!(heard.contains("Noted: Full"), "{heard}");
    for word in ["hush", "quiet", "urgent", "priority", "tags"] {
        assert!(!heard.contains(word), "{word} in {heard}");
    }
}
