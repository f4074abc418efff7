//! Assigning in turn. No test waits for the job to do nothing: it waits for a later step, and then looks at the rest.

use crate::support::*;

pub struct Colleague {
    pub id: String,
    pub api: Api,
    _console: Socket,
}

impl Colleague {
    /// A member of the site whose console is open.
    pub async fn arrive(server: &Server, name: &str) -> Self {
        let email = format!("{}@example.com", name.to_lowercase());
        let new = json!({"email": email, "name": name, "role": "member", "password": PASSWORD, "sites": [server.site]});
        let id = text(&server.admin.post("/members", new).await["id"]);
        let api = Api::console(&server.url, &email).await;
        let console = api.live().await;
        Self { id, api, _console: console }
    }

    async fn set_away(&self, away: bool) {
        self.api.expect("PATCH", "/session", json!({"away": away})).await;
    }
}

pub async fn assign_in_turn(server: &Server, load: u32, member_loads: Value) {
    let setting = json!({"in_turn": true, "load": load, "member_loads": member_loads});
    server.admin.expect("PUT", &server.site_path("/assignment"), setting).await;
}

/// `names` has a word for each page: its assignee, or `-`.
pub async fn expect_assignees(server: &Server, pages: &[Page], names: &str) {
    eventually(&format!("the assignees are {names}"), async || {
        let all = server.admin.items("/conversations").await;
        let name = |page: &Page| {
            all.iter().find(|one| one["id"] == page.conversation).unwrap()["assignee"]["name"].as_str().unwrap_or("-")
        };
        (pages.iter().map(name).collect::<Vec<_>>().join(" ") == names).then_some(())
    })
    .await
}

/// What Pagehand did by itself in the thread.
pub async fn system_events(server: &Server, page: &Page) -> Value {
    let mut entries = server.admin.items(&page.path("/entries")).await;
    entries.retain(|entry| entry["author"]["kind"] == "system");
    column(&entries, "/event")
}

#[tokio::test]
async fn members_take_turns_up_to_their_loads_and_the_urgent_come_first() {
    let server = Server::start().await;
    let (ann, bob) = (Colleague::arrive(&server, "Ann").await, Colleague::arrive(&server, "Bob").await);
    let boss = Colleague::arrive(&server, "Boss").await;
    for (load, member_loads) in [(101, json!({})), (1, json!({&ann.id: 101})), (1, json!({"Ann": 1}))] {
        let wrong = json!({"in_turn": true, "load": load, "member_loads": member_loads});
        assert_eq!(server.admin.send("PUT", &server.site_path("/assignment"), wrong).await.0, 400);
    }
    let mut pages = Vec::new();
    for _ in 0..7 {
        pages.push(server.visitor(json!([])).await);
    }
    server.admin.expect("PUT", &pages[6].path("/priority"), json!({"priority": "urgent"})).await;
    // What is assigned by hand counts too.
    server.admin.post(&pages[0].path("/assign"), json!({"member": bob.id})).await;
    assign_in_turn(&server, 2, json!({&boss.id: 0, &bob.id: 3})).await;
    expect_assignees(&server, &pages, "Bob Bob Ann Bob - - Ann").await;
    assert_eq!(system_events(&server, &pages[6]).await, json!([{"type": "assigned", "to": "Ann"}]));
    let loads = server.admin.items(&server.site_path("/assignment/members")).await;
    assert_eq!(column(&loads, "/available"), json!([false, true, true, true]));
    assert_eq!((column(&loads, "/assigned"), column(&loads, "/load")), (json!([0, 2, 3, 0]), json!([2, 2, 3, 0])));

    // Ann has room after passing one on, but does not get that one again.
    ann.api.post(&pages[2].path("/assign"), json!({"member": null})).await;
    expect_assignees(&server, &pages, "Bob Bob - Bob Ann - Ann").await;
    bob.api.post(&pages[1].path("/resolve"), json!({})).await;
    expect_assignees(&server, &pages, "Bob Bob Bob Bob Ann - Ann").await;
    let _cat = Colleague::arrive(&server, "Cat").await;
    expect_assignees(&server, &pages, "Bob Bob Bob Bob Ann Cat Ann").await;
    // The same holds for what was assigned by hand, and for a later wait that its assignee leaves.
    bob.api.post(&pages[0].path("/assign"), json!({"member": null})).await;
    expect_assignees(&server, &pages, "Cat Bob Bob Bob Ann Cat Ann").await;
    ann.api.post(&pages[4].path("/messages"), json!({"text": "It is on its way."})).await;
    pages[4].say("When?").await;
    ann.api.post(&pages[4].path("/leave"), json!({})).await;
    expect_assignees(&server, &pages, "Cat Bob Bob Bob Bob Cat Ann").await;

    // A conversation that the flow answers is in no queue until it hands off.
    let nodes = json!([{"id": "start", "type": "start", "on": "message"}, {"id": "person", "type": "handoff"},
        {"id": "ask", "type": "ask", "text": "Which order?"}]);
    let edges = json!([{"from": "start", "to": "ask"}, {"from": "ask", "to": "person"}]);
    server.publish(json!({"version": 1, "nodes": nodes, "edges": edges})).await;
    let mut with_flow = [server.visitor(json!([])).await];
    with_flow[0].expect_entry("the question", |entry| entry["text"] == "Which order?").await;
    with_flow[0].say("The last").await;
    expect_assignees(&server, &with_flow, "Ann").await;
    let entries = server.admin.items(&with_flow[0].path("/entries")).await;
    assert_eq!(column(&entries[entries.len() - 2..], "/event/type"), json!(["handed_off", "assigned"]));
}

#[tokio::test]
async fn what_a_member_leaves_unanswered_goes_back_to_the_queue() {
    let mut server = Server::start().await;
    let ann = Colleague::arrive(&server, "Ann").await;
    let mut pages = Vec::new();
    for _ in 0..6 {
        pages.push(server.visitor(json!([])).await);
    }
    let [untouched, joined, answered, followed_up, shared, by_hand] = [0, 1, 2, 3, 4, 5];
    assign_in_turn(&server, 10, json!({})).await;
    expect_assignees(&server, &pages, "Ann Ann Ann Ann Ann Ann").await;
    for member in [&text(&server.admin.get("/session").await["member"]["id"]), &ann.id] {
        server.admin.post(&pages[by_hand].path("/assign"), json!({"member": member})).await;
    }
    ann.api.post(&pages[joined].path("/join"), json!({})).await;
    server.admin.post(&pages[shared].path("/join"), json!({})).await;
    for page in [answered, followed_up] {
        ann.api.post(&pages[page].path("/messages"), json!({"text": "It is on its way."})).await;
    }
    pages[followed_up].say("When?").await;
    let waiting_since = server.admin.get(&pages[joined].path("")).await["waiting_since"].take();

    ann.set_away(true).await;
    expect_assignees(&server, &pages, "- - Ann Ann Ann Ann").await;
    let returned = server.admin.get(&pages[joined].path("")).await;
    assert_eq!((&returned["members"], &returned["waiting_since"]), (&json!([]), &waiting_since));

    // The visitor who wrote again has now waited for ten minutes.
    let id = &pages[followed_up].conversation;
    server.sql(&format!(
        "UPDATE conversations SET waiting_since = waiting_since - 600000, given_at = given_at - 900000 WHERE id = '{id}'"
    ));
    let bob = Colleague::arrive(&server, "Bob").await;
    expect_assignees(&server, &pages, "Bob Bob Ann Bob Ann Ann").await;
    let story =
        json!([{"type": "assigned", "to": "Ann"}, {"type": "assigned", "to": null}, {"type": "assigned", "to": "Bob"}]);
    assert_eq!(system_events(&server, &pages[untouched]).await, story);

    // Bob's console has been closed for a while.
    let close_bobs = format!("UPDATE members SET seen_at = 1 WHERE id = '{}'", bob.id);
    drop(bob);
    server.sql(&close_bobs);
    ann.set_away(false).await;
    expect_assignees(&server, &pages, "Ann Ann Ann Ann Ann Ann").await;

    // After an outage, Ann keeps hers while her console reconnects.
    server.kill().await;
    server.sql("UPDATE members SET seen_at = 1");
    server.restart().await;
    let _cat = Colleague::arrive(&server, "Cat").await;
    pages.push(server.visitor(json!([])).await);
    expect_assignees(&server, &pages, "Ann Ann Ann Ann Ann Ann Cat").await;
}
