//! The server's part in the visitor's say: who has a grant, when it ends, and what a call's record tells.

use tokio::task::JoinHandle;

use crate::{policy::*, support::*};

pub fn ready_made() -> Value {
    json!([
        function("read_page", json!({"ready_made": true, "grant": true, "read_only": true})),
        function("click", json!({"ready_made": true, "grant": true})),
        function("scroll_to", json!({"ready_made": true})),
    ])
}

impl Page {
    pub async fn inquiry(&mut self, about: &str) -> Value {
        let frame = self.expect("inquiry").await;
        assert_eq!(frame["inquiry"]["about"], about);
        frame
    }

    pub async fn respond(&mut self, to: &Value, answer: Value) {
        let (call, round) = (&to["call"]["id"], &to["inquiry"]["round"]);
        self.send(json!({"type": "answer", "call": call, "round": round, "answer": answer})).await;
    }

    pub async fn says(&mut self, about: &str, kind: &str) -> Value {
        let frame = self.inquiry(about).await;
        self.respond(&frame, json!({"kind": kind})).await;
        frame
    }

    /// Allows the grant that a call asks for, and lets that call run.
    pub async fn allow_grant(&mut self, id: &str) {
        let asked = self.inquiry("grant").await;
        self.respond(&asked, json!({"kind": "granted", "grant": id})).await;
        self.run_unasked(id).await;
    }

    pub async fn run_unasked(&mut self, grant: &str) {
        assert_eq!(self.says("needs", "needs_nothing").await["call"]["grant"], grant);
        self.answer(json!({})).await;
    }

    pub async fn expect_grant_end(&mut self, id: &str, reason: &str) {
        let is_its_end = |entry: &Value| entry["event"]["type"] == "grant_ended" && entry["event"]["grant"] == id;
        assert_eq!(self.expect_entry("the grant's end", is_its_end).await["event"]["reason"], reason);
    }

    /// Returns whether the grant is live.
    async fn tell_of_grant(&mut self, id: &str, end: Option<&str>) -> bool {
        self.send(json!({"type": "grant", "id": id, "end": end})).await;
        self.expect("grant").await["live"] == true
    }
}

fn call(api: &Api, page: &Page, name: &str) -> JoinHandle<Value> {
    api.call(page, json!({"name": name}))
}

async fn ended(call: JoinHandle<Value>) -> String {
    ending(&call.await.unwrap())
}

async fn grant(api: &Api, page: &mut Page, id: &str) {
    api.post(&page.path("/join"), json!({})).await;
    let read = call(api, page, "read_page");
    page.allow_grant(id).await;
    assert_eq!(ended(read).await, "ok");
}

async fn grants(server: &Server, page: &Page) -> Vec<Value> {
    server.admin.get(&page.path("")).await["grants"].as_array().unwrap().clone()
}

async fn history(server: &Server, page: &Page) -> Vec<String> {
    let events = server.admin.items(&page.path("/entries")).await.into_iter().map(|mut entry| entry["event"].take());
    let tell =
        |event: Value| Some(format!("{} {}", event["grant"].as_str()?, event["reason"].as_str().unwrap_or("started")));
    events.filter_map(tell).collect()
}

#[tokio::test]
async fn calls_share_one_grant_which_outlasts_a_restart_and_their_records_say_who_was_asked() {
    let mut server = Server::start().await;
    let mut page = server.joined_visitor(ready_made()).await;
    let mut pinned = server.admin.items(&page.path("/functions")).await.remove(0);
    (pinned["grant"], pinned["ready_made"]) = (false.into(), false.into());
    set_policy(&server, "read_page", json!({"pinned": pinned})).await;
    assert_eq!(column(&server.admin.items(&page.path("/functions")).await, "/grant"), json!([true, true, false]));

    let both = [call(&server.admin, &page, "read_page"), call(&server.admin, &page, "read_page")];
    let asked = [page.inquiry("grant").await, page.inquiry("grant").await];
    assert_eq!(asked[0]["inquiry"]["holder"], asked[1]["inquiry"]["holder"]);
    assert_eq!(column(&server.admin.items("/calls").await, "/confirm"), json!([true, true]));
    page.assert_no_call().await;
    for inquiry in &asked {
        page.respond(inquiry, json!({"kind": "granted", "grant": "g"})).await;
        page.run_unasked("g").await;
    }
    for read in both {
        assert!(read.await.unwrap()["consented_at"].is_string());
    }
    assert_eq!(history(&server, &page).await, ["g started"]);

    server.restart().await;
    let mut page = page.new_tab(&server, ready_made()).await;
    assert!(page.tell_of_grant("g", None).await && !page.tell_of_grant("other", None).await);
    let held = server.admin.get(&page.path("")).await;
    assert_eq!(
        (&held["grants"][0]["page"], &held["grants"][0]["member"]),
        (&page.hello["page"], &id_of(&server.admin).await)
    );
    let read = call(&server.admin, &page, "read_page");
    page.run_unasked("g").await;
    let read = read.await.unwrap();
    assert_eq!((&read["confirm"], &read["consented_at"]), (&json!(false), &Value::Null));
    assert_eq!(server.admin.get(&page.path("")).await["revision"], held["revision"].as_i64().unwrap() + 2);

    // An answer to an earlier round is no yes to the question.
    let click = call(&server.admin, &page, "click");
    let needs = page.says("needs", "needs_question").await;
    let question = page.inquiry("question").await;
    page.respond(&needs, json!({"kind": "allowed"})).await;
    page.assert_no_call().await;
    page.respond(&question, json!({"kind": "allowed"})).await;
    page.answer(json!({})).await;
    assert!(click.await.unwrap()["consented_at"].is_string());

    // A call that was recorded as released, and then had to ask, has not run.
    tokio::spawn(server.admin.request("POST", &page.path("/calls")).json(&json!({"name": "click"})).send());
    page.says("needs", "needs_question").await;
    page.inquiry("question").await;
    server.kill().await;
    server.restart().await;
    let crashed = async || Some(ending(&server.admin.items("/calls").await[0])).filter(|status| status != "pending");
    assert_eq!(eventually("the call has ended", crashed).await, "refused/server_restarted");
}

#[tokio::test]
async fn a_grant_is_one_holders_and_ends_with_its_reason_in_both_threads() {
    let server = Server::start().await;
    let anas_token = server.member("Ana", &[&server.site]).await;
    let ana = Api::console(&server.url, "ana@example.com").await;
    let script = server.admin.post("/tokens", json!({"name": "Script"})).await;
    let mut page = server.visitor(ready_made()).await;

    grant(&ana, &mut page, "ana").await;
    grant(&anas_token, &mut page, "anas token").await;
    grant(&Api::with_token(&server.url, &text(&script["token"])), &mut page, "script").await;
    grant(&server.admin, &mut page, "admin").await;
    assert_eq!(column(&grants(&server, &page).await, "/holder/kind"), json!(["member", "api", "api", "api"]));
    server.admin.expect("DELETE", &format!("/tokens/{}", text(&script["id"])), Value::Null).await;
    page.expect_grant_end("script", "token_revoked").await;
    ana.post(&page.path("/leave"), json!({})).await;
    page.expect_grant_end("ana", "left").await;
    page.expect_grant_end("anas token", "left").await;

    let elsewhere = call(&server.admin, &page, "read_page");
    page.says("needs", "needs_grant").await;
    page.allow_grant("second tab").await;
    assert_eq!(ended(elsewhere).await, "ok");
    page.expect_grant_end("admin", "moved").await;

    // Each call starts the idle minutes anew.
    server.sql("UPDATE grants SET used_at = used_at - 14 * 60000");
    let read = call(&server.admin, &page, "read_page");
    page.run_unasked("second tab").await;
    ended(read).await;
    server.sql("UPDATE grants SET used_at = used_at - 14 * 60000");
    let read = call(&server.admin, &page, "read_page");
    page.run_unasked("second tab").await;
    ended(read).await;
    server.sql("UPDATE grants SET used_at = used_at - 60000 * 15");
    page.expect_grant_end("second tab", "idle").await;

    // A yes that comes again does not bring back what has ended.
    let replay = call(&server.admin, &page, "read_page");
    let asked = page.inquiry("grant").await;
    page.respond(&asked, json!({"kind": "granted", "grant": "second tab"})).await;
    assert_eq!(ended(replay).await, "refused/declined");

    grant(&ana, &mut page, "ana again").await;
    server.admin.expect("DELETE", &format!("/members/{}", text(&id_of(&ana).await)), Value::Null).await;
    page.expect_grant_end("ana again", "left").await;
    grant(&server.admin, &mut page, "before resolving").await;
    server.admin.post(&page.path("/resolve"), json!({})).await;
    page.expect_grant_end("before resolving", "resolved").await;
    page.say("One more thing").await;
    grant(&server.admin, &mut page, "last").await;
    page.send(json!({"type": "reset"})).await;
    page.expect_close().await;
    assert_eq!(history(&server, &page).await.last().unwrap(), "last signed_out");
    assert!(grants(&server, &page).await.is_empty());

    let visitor = format!("/visitors/{}", text(&server.admin.get(&page.path("")).await["visitor"]["id"]));
    let export = server.admin.request("GET", &format!("{visitor}/export")).send().await.unwrap().text().await.unwrap();
    assert!(export.contains("token_revoked"));
    server.admin.expect("DELETE", &visitor, Value::Null).await;
    assert!(server.place().select("SELECT id FROM grants").is_empty());
}

#[tokio::test]
async fn after_a_no_only_a_member_may_ask_again_until_the_visitor_writes() {
    let server = Server::start().await;
    let (program, member) = (&server.admin, Api::console(&server.url, ADMIN_EMAIL).await);
    let mut page = server.joined_visitor(ready_made()).await;
    for caller in [&member, &member, program] {
        let read = call(caller, &page, "read_page");
        page.says("grant", "declined").await;
        assert_eq!(ended(read).await, "refused/declined");
    }
    page.send(json!({"type": "event", "client_id": "e", "name": "not the visitor", "data": "{}"})).await;
    page.expect("accepted").await;
    for name in ["read_page", "scroll_to"] {
        let refused = call(program, &page, name).await.unwrap();
        assert_eq!((&*ending(&refused), &refused["confirm"]), ("refused/declined", &json!(false)));
    }

    page.say("All right").await;
    grant(program, &mut page, "g").await;
    let click = call(program, &page, "click");
    page.says("needs", "needs_question").await;
    page.says("question", "declined").await;
    assert_eq!(ended(click).await, "refused/declined");
    let click = call(program, &page, "click");
    page.says("needs", "needs_question").await;
    let unasked = click.await.unwrap();
    assert_eq!((&*ending(&unasked), &unasked["confirm"]), ("refused/declined", &json!(false)));
    let read = call(program, &page, "read_page");
    page.run_unasked("g").await;
    assert_eq!(ended(read).await, "ok");

    page.say("Go on").await;
    assert!(!page.tell_of_grant("g", Some("stopped")).await);
    page.expect_grant_end("g", "stopped").await;
    assert_eq!(ended(call(program, &page, "scroll_to")).await, "refused/declined");
    page.assert_no_call().await;
    let visitor = text(&server.admin.get(&page.path("")).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert!(server.place().select("SELECT holder FROM refusals").is_empty());
}

#[tokio::test]
async fn a_policy_still_applies_without_asking_twice() {
    let server = Server::start().await;
    let (_, approver) = with_approver(&server, json!({})).await;
    let mut page = server.joined_visitor(ready_made()).await;
    set_policy(&server, "read_page", json!({"confirm": true, "approvers": [id_of(&approver).await]})).await;
    set_policy(&server, "click", json!({"confirm": true})).await;

    let read = call(&server.admin, &page, "read_page");
    let waiting = next_approval(&approver).await;
    page.round_trip().await;
    assert!(!page.unread.iter().any(|frame| frame["type"] == "inquiry"));
    decide(&approver, &waiting, true).await;
    page.allow_grant("g").await;
    assert_eq!(ended(read).await, "ok");

    let click = call(&server.admin, &page, "click");
    assert_eq!(page.says("needs", "needs_question").await["inquiry"]["must_ask"], true);
    page.says("question", "allowed").await;
    page.answer(json!({})).await;
    assert_eq!(ended(click).await, "ok");

    // Where the page has no question of its own, the chat asks.
    let click = call(&server.admin, &page, "click");
    page.says("needs", "needs_nothing").await;
    let confirm = page.expect("confirm").await;
    page.send(json!({"type": "consent", "call": confirm["id"], "allowed": false})).await;
    assert_eq!(ended(click).await, "refused/declined");

    // The page's own question is not the one that a policy asks for meanwhile.
    let scroll = call(&server.admin, &page, "scroll_to");
    page.says("needs", "needs_question").await;
    page.inquiry("question").await;
    set_policy(&server, "scroll_to", json!({"confirm": true})).await;
    assert_eq!(ended(scroll).await, "refused/not_allowed");

    // Stop also ends what has yet to reach the page.
    set_policy(&server, "scroll_to", json!({"approvers": [id_of(&approver).await]})).await;
    let scroll = call(&server.admin, &page, "scroll_to");
    next_approval(&approver).await;
    page.tell_of_grant("g", Some("stopped")).await;
    assert_eq!(ended(scroll).await, "refused/declined");
}

#[tokio::test]
async fn a_flows_grant_lasts_across_its_runs_until_a_person_takes_over() {
    let server = Server::start().await;
    let nodes = json!([
        {"id": "start", "type": "start", "on": "message"},
        {"id": "wants", "type": "condition", "if": "message == 'person'"},
        {"id": "team", "type": "handoff"},
        {"id": "read", "type": "widget_function", "function": "read_page"},
        {"id": "done", "type": "send_message", "text": "Seen."},
    ]);
    let edges = json!([
        {"from": "start", "to": "wants"},
        {"from": "wants", "port": "true", "to": "team"},
        {"from": "wants", "port": "false", "to": "read"},
        {"from": "read", "port": "ok", "to": "done"},
    ]);
    server.publish(json!({"version": 1, "nodes": nodes, "edges": edges})).await;
    for is_handed_off in [true, false] {
        let (mut page, id) = (server.visitor(ready_made()).await, is_handed_off.to_string());
        page.allow_grant(&id).await;
        page.expect_entry("the answer", |entry| entry["text"] == "Seen.").await;
        page.say("Again").await;
        page.run_unasked(&id).await;
        page.expect_entry("the answer", |entry| entry["text"] == "Seen.").await;
        if is_handed_off {
            page.say("person").await;
        } else {
            server.admin.post(&page.path("/join"), json!({})).await;
        }
        page.expect_grant_end(&id, "handed_off").await;
    }
}

#[tokio::test]
async fn a_page_that_answers_oddly_or_not_at_all_runs_nothing() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(ready_made()).await;
    for (answer, end) in [
        (json!({"kind": "allowed"}), "refused/unknown_function"),
        (json!({"kind": "unavailable"}), "refused/unknown_function"),
        (json!({"kind": "granted", "grant": "x".repeat(65)}), "refused/declined"),
    ] {
        let read = call(&server.admin, &page, "read_page");
        let asked = page.inquiry("grant").await;
        page.respond(&asked, answer).await;
        assert_eq!(ended(read).await, end);
    }
    let silent = server.admin.call(&page, json!({"name": "scroll_to", "timeout_s": 0.1}));
    assert_eq!(ended(silent).await, "refused/no_page");
    page.assert_no_call().await;
    assert!(history(&server, &page).await.is_empty());
}
