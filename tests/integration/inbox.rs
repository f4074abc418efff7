//! Working through conversations as a team: views, assignment, snoozing, unread counts and canned replies.

use crate::support::*;

async fn listed(api: &Api, query: &str) -> Value {
    column(&api.items(&format!("/conversations?{query}")).await, "/id")
}

async fn member_id(api: &Api) -> Value {
    api.get("/session").await["member"]["id"].clone()
}

fn in_ms(ms: i64) -> Value {
    let time = jiff::Timestamp::now() + jiff::SignedDuration::from_millis(ms);
    json!({"until": time.to_string()})
}

#[tokio::test]
async fn the_longest_waiting_come_first_across_stretches() {
    let server = Server::start().await;
    let mut pages = Vec::new();
    for _ in 0..5 {
        pages.push(server.visitor(json!([])).await);
    }
    for answered in [1, 3] {
        server.admin.post(&pages[answered].path("/messages"), json!({"text": "Hi"})).await;
    }
    pages[0].say("Writing again does not cost me my place").await;
    let ids = |order: [usize; 5]| json!(order.map(|index| &pages[index].conversation));
    for limit in [1, 2, 3, 50] {
        assert_eq!(listed(&server.admin, &format!("order=waiting&limit={limit}")).await, ids([0, 2, 4, 3, 1]));
    }
    server.admin.post(&pages[2].path("/resolve"), json!({})).await;
    server.admin.post(&pages[4].path("/snooze"), in_ms(3_600_000)).await;
    assert_eq!(listed(&server.admin, "limit=2").await, ids([4, 2, 0, 3, 1]), "every status, by activity");
}

#[tokio::test]
async fn views_follow_assignment_and_the_visitor_sees_none_of_it() {
    let server = Server::start().await;
    let (ana, outsider) = (server.member("Ana", &[&server.site]).await, server.member("Out", &[]).await);
    let mut page = server.visitor(json!([])).await;
    let (it, none) = (json!([page.conversation]), json!([]));
    assert_eq!(listed(&ana, "view=unassigned").await, it);

    let assigned = server.admin.post(&page.path("/assign"), json!({"member": member_id(&ana).await})).await;
    assert_eq!((&assigned["assignee"]["name"], &assigned["members"]), (&json!("Ana"), &none));
    assert_eq!(listed(&ana, "view=mine").await, it);
    assert_eq!(ana.get("/inbox").await, json!({"mine": 1, "unassigned": 0, "ai": 0, "waiting": 1, "mentions": 0}));
    assert_eq!(
        server.admin.get("/inbox").await,
        json!({"mine": 0, "unassigned": 0, "ai": 0, "waiting": 0, "mentions": 0})
    );

    let to_outsider = json!({"member": member_id(&outsider).await});
    assert_eq!(ana.send("POST", &page.path("/assign"), to_outsider.clone()).await.0, 400);
    assert_eq!(outsider.send("POST", &page.path("/assign"), to_outsider).await.0, 404);
    assert_eq!(listed(&outsider, "view=waiting").await, none);
    let team = ana.items(&format!("/sites/{}/members", server.site)).await;
    assert_eq!(column(&team, "/name"), json!(["Admin", "Ana"]));

    ana.post(&page.path("/messages"), json!({"text": "Private", "note": true})).await;
    ana.post(&page.path("/snooze"), in_ms(3_600_000)).await;
    page.say("Again").await;
    assert_eq!(page.expect_entry("mine", |entry| entry["text"] == "Again").await["seq"], 2);
}

#[tokio::test]
async fn a_change_that_says_what_it_read_keeps_a_later_one() {
    let server = Server::start().await;
    let (admin, page) = (&server.admin, server.visitor(json!([])).await);
    let (me, ana) =
        (json!(member_id(admin).await), json!(member_id(&server.member("Ana", &[&server.site]).await).await));
    for (method, route, field, shown, [first, second, third]) in [
        ("POST", "/assign", "member", "/assignee/id", [Value::Null, me, ana]),
        ("PUT", "/priority", "priority", "/priority", [json!("normal"), json!("high"), json!("low")]),
    ] {
        let set = async |from: &Value, to: &Value| {
            let (status, answer) = admin.send(method, &page.path(route), json!({"from": from, field: to})).await;
            (
                status,
                answer["code"].clone(),
                admin.get(&page.path("")).await.pointer(shown).cloned().unwrap_or_default(),
            )
        };
        assert_eq!(set(&first, &second).await, (200, Value::Null, second.clone()));
        assert_eq!(set(&first, &second).await, (200, Value::Null, second.clone()));
        assert_eq!(set(&first, &third).await, (409, json!("edit_conflict"), second.clone()));
        assert_eq!(set(&second, &first).await, (200, Value::Null, first.clone()));
    }
}

#[tokio::test]
async fn a_conversation_is_never_left_with_someone_who_is_gone() {
    let server = Server::start().await;
    let ana = server.member("Ana", &[&server.site]).await;
    let mut page = server.visitor(json!([])).await;
    let path = page.path("");
    let assignee = async || server.admin.get(&path).await["assignee"]["name"].clone();

    ana.post(&page.path("/messages"), json!({"text": "Hi"})).await;
    server.admin.post(&page.path("/join"), json!({})).await;
    assert_eq!(assignee().await, "Ana");
    ana.post(&page.path("/leave"), json!({})).await;
    assert_eq!(assignee().await, "Admin");
    server.admin.post(&page.path("/resolve"), json!({})).await;
    page.say("One more thing").await;
    assert_eq!(assignee().await, Value::Null);

    let id = member_id(&ana).await;
    server.admin.post(&page.path("/assign"), json!({"member": id})).await;
    server.admin.expect("DELETE", &format!("/members/{}", text(&id)), Value::Null).await;
    assert_eq!(assignee().await, Value::Null);
}

#[tokio::test]
async fn a_snooze_ends_at_its_time_or_when_the_visitor_writes() {
    let mut server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    assert_eq!(server.admin.send("POST", &page.path("/snooze"), in_ms(-1)).await.0, 400);
    let snoozed = server.admin.post(&page.path("/snooze"), in_ms(3_600_000)).await;
    assert_eq!((&snoozed["status"], &snoozed["waiting_since"]), (&json!("snoozed"), &Value::Null));
    assert_eq!(listed(&server.admin, "status=open").await, json!([]));

    page.send(json!({"type": "event", "client_id": "e", "name": "scrolled", "data": "{}"})).await;
    page.expect("accepted").await;
    assert_eq!(server.admin.get(&page.path("")).await["status"], "snoozed");
    page.say("Anyone?").await;
    let woken = server.admin.get(&page.path("")).await;
    assert_eq!((&woken["status"], &woken["snoozed_until"]), (&json!("open"), &Value::Null));

    server.admin.post(&page.path("/snooze"), in_ms(3_600_000)).await;
    server.kill().await;
    server.sql("UPDATE conversations SET snoozed_until = snoozed_until - 3600000");
    server.restart().await;
    let waiting = async || (listed(&server.admin, "status=open&view=waiting").await != json!([])).then_some(());
    eventually("it wakes", waiting).await;
    let entries = server.admin.items(&page.path("/entries")).await;
    assert_eq!(entries.iter().filter(|entry| entry["event"]["type"] == "woke").count(), 1);
}

#[tokio::test]
async fn each_member_has_their_own_unread_count() {
    let server = Server::start().await;
    let ana = server.member("Ana", &[&server.site]).await;
    let mut page = server.visitor(json!([])).await;
    page.say("Two").await;
    ana.post(&page.path("/messages"), json!({"text": "Look at this", "note": true})).await;
    let unread = async |api: &Api| api.items("/conversations").await[0]["unread"].clone();
    assert_eq!((unread(&ana).await, unread(&server.admin).await), (json!(0), json!(3)));

    for (seq, left) in [(2, 1), (1, 1), (1_000, 0)] {
        assert_eq!(server.admin.post(&page.path("/read"), json!({"seq": seq})).await["unread"], left);
    }
    page.say("Three").await;
    assert_eq!(unread(&server.admin).await, 1);
}

#[tokio::test]
async fn members_hear_who_is_looking() {
    let server = Server::start().await;
    let page = server.visitor(json!([])).await;
    let live = async |api: &Api| {
        let mut socket = Socket::connect(&format!("{}/api/v1/live", server.url), api.headers.clone()).await.unwrap();
        socket.expect("resync").await;
        socket
    };
    let mut admin = live(&server.admin).await;
    for member in [server.member("Out", &[]).await, server.member("Ana", &[&server.site]).await] {
        live(&member).await.send(json!({"type": "looking", "conversation": page.conversation, "looking": true})).await;
    }
    assert_eq!(admin.expect("looking").await["member"]["name"], "Ana");
}

#[tokio::test]
async fn canned_replies_belong_to_one_site() {
    let server = Server::start().await;
    let other = text(&server.admin.post("/sites", json!({"name": "Other", "origins": [ORIGIN]})).await["key"]);
    let (ana, bo) = (server.member("Ana", &[&server.site]).await, server.member("Bo", &[&other]).await);
    let path = format!("/sites/{}/canned-replies", server.site);
    let id = text(&ana.post(&path, json!({"name": "Thanks", "text": "Thank you!"})).await["id"]);
    assert_eq!(ana.send("POST", &path, json!({"name": "thanks", "text": "Again"})).await.0, 409);

    let changed = json!({"name": "Thanks", "text": "Many thanks!"});
    assert_eq!(bo.send("GET", &path, Value::Null).await.0, 404);
    assert_eq!(bo.send("PUT", &format!("/sites/{other}/canned-replies/{id}"), changed.clone()).await.0, 404);
    ana.expect("PUT", &format!("{path}/{id}"), changed).await;
    assert_eq!(column(&ana.items(&path).await, "/text"), json!(["Many thanks!"]));
    ana.expect("DELETE", &format!("{path}/{id}"), Value::Null).await;
    assert!(ana.items(&path).await.is_empty());
}
