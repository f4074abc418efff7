use super::*;
use crate::{
    assignment::assign_in_turn,
    policy::set_policy,
    support::push::{Phone, PushService, settle},
};

const NOTHING: [&str; 0] = [];

struct Team {
    server: Server,
    admin: Phone,
    ann: Phone,
    service: PushService,
}

impl Team {
    async fn start() -> Self {
        let (server, service) = tokio::join!(Server::start_with(&LOOPBACK), PushService::start());
        server.member("Ann", &[&server.site]).await;
        let admin = service.phone(&server, ADMIN_EMAIL, "admin").await;
        Self { ann: service.phone(&server, "ann@example.com", "ann").await, admin, server, service }
    }

    #[track_caller]
    fn expect(&self, admin: &[&str], ann: &[&str]) -> impl Future<Output = ()> {
        let step = std::panic::Location::caller();
        async move {
            settle(&self.server).await;
            assert_eq!(json!([self.admin.heard().await, self.ann.heard().await]), json!([admin, ann]), "{step}");
        }
    }

    async fn choose(&self, choices: Value) {
        self.ann.console.expect("PATCH", "/alerts", choices).await;
    }

    async fn assign(&self, page: &Page, to: &Value) {
        self.admin.console.post(&page.path("/assign"), json!({"member": to})).await;
    }
}

#[tokio::test]
async fn each_member_hears_once_of_what_concerns_them() {
    let team = Team::start().await;
    let Team { server, admin, ann, service } = &team;
    server.member("Outsider", &[]).await;
    let outsider = service.phone(server, "outsider@example.com", "outsider").await;
    let (admin_id, ann_id) = (id_of(&admin.console).await, id_of(&ann.console).await);

    let mut page = visitor_saying(server, "Hello").await;
    team.expect(&["waiting: Hello"], &["waiting: Hello"]).await;
    page.say("Anyone?").await;
    team.expect(&[], &[]).await;
    server.sql("UPDATE entries SET created_at = created_at - 60000");
    ann.console.expect("PATCH", "/session", json!({"away": true})).await;
    page.say("Still here").await;
    team.expect(&["waiting: Still here"], &[]).await;

    // What is hers reaches her while she is away.
    team.assign(&page, &ann_id).await;
    let assigned = ann.await_push().await["alert"].clone();
    assert!(assigned["kind"] == "assignment" && text(&assigned["body"]).ends_with(": Still here"), "{assigned}");
    assert!(text(&assigned["title"]).ends_with(" assigned you a conversation"), "{assigned}");
    ann.console.post(&page.path("/messages"), json!({"text": "Hi"})).await;
    page.say("Thanks").await;
    team.expect(&[], &["reply: Thanks"]).await;
    ann.console.expect("PATCH", "/session", json!({"away": false})).await;
    ann.console.post(&page.path("/leave"), json!({})).await;
    team.expect(&["waiting: Thanks"], &[]).await;

    team.assign(&page, &admin_id).await;
    admin.console.post(&page.path("/join"), json!({})).await;
    set_policy(server, "refund", json!({"approvers": [ann_id]})).await;
    let refund = json!({"name": "refund", "wait": false});
    let call = admin.console.post(&page.path("/calls"), refund.clone()).await;
    let push = ann.await_push().await;
    assert_eq!(push["alert"]["path"], format!("/inbox/{}?call={}", page.conversation, text(&call["id"])));
    assert!((1..=300).contains(&text(&push["headers"]["ttl"]).parse::<u32>().unwrap()), "{push}");
    team.expect(&[], &[]).await;
    // A program's call needs its token's owner too.
    set_policy(server, "refund", json!({"approvers": [admin_id, ann_id]})).await;
    team.choose(json!({"approval": false})).await;
    server.admin.post(&page.path("/calls"), refund).await;
    assert!(text(&admin.await_push().await["alert"]["body"]).ends_with(" (API) wants to run refund."));
    team.expect(&[], &[]).await;

    let note = json!({"text": "@Ann, look at this with @Outsider", "note": true});
    let seq = admin.console.post(&page.path("/messages"), note.clone()).await["seq"].clone();
    let mention = ann.await_push().await["alert"].clone();
    assert!(mention["kind"] == "mention" && mention["body"] == note["text"], "{mention}");
    assert_eq!(mention["path"], format!("/inbox/{}?entry={seq}", page.conversation));
    team.choose(json!({"mention": false, "assignment": false})).await;
    admin.console.post(&page.path("/messages"), note).await;
    team.assign(&page, &ann_id).await;
    team.expect(&[], &[]).await;

    team.choose(json!({"preview": false})).await;
    visitor_saying(server, "My card is 1234").await;
    let discreet = ann.await_push().await["alert"].clone();
    assert!(discreet["title"] == "A visitor is waiting" && !discreet.to_string().contains("card"), "{discreet}");
    team.expect(&["waiting: My card is 1234"], &[]).await;
    server.sql("INSERT INTO sign_in_rules (id, totp_required) VALUES (1, 1)");
    visitor_saying(server, "My card is 5678").await;
    assert_eq!(admin.await_push().await["alert"]["title"], "A visitor is waiting");
    assert_eq!(outsider.heard().await, NOTHING);
}

#[tokio::test]
async fn a_flow_keeps_the_team_in_peace_until_it_hands_off() {
    let team = Team::start().await;
    let flow = json!({"version": 1, "edges": [{"from": "start", "to": "ask"}, {"from": "ask", "to": "person"}], "nodes": [
        {"id": "start", "type": "start", "on": "message"},
        {"id": "ask", "type": "ask", "text": "What is it about?"},
        {"id": "person", "type": "handoff", "text": "One moment."}]});
    team.server.publish(flow).await;
    let mut page = visitor_saying(&team.server, "Hello").await;
    page.expect_entry("the question", |entry| entry["text"] == "What is it about?").await;
    team.expect(&[], &[]).await;
    team.choose(json!({"waiting": false})).await;
    page.say("A refund").await;
    assert_eq!(team.admin.await_push().await["alert"]["body"], "A refund");
    team.expect(&[], &[]).await;

    // What the site gives her is a visitor who waits for her, even if she wants to hear of no assignment.
    team.choose(json!({"waiting": true, "assignment": false, "available_by_push": true})).await;
    assign_in_turn(&team.server, 1, json!({})).await;
    assert_eq!(team.ann.await_push().await["alert"]["kind"], "reply");
    team.expect(&[], &[]).await;
    let ann = format!("/members/{}", text(&id_of(&team.ann.console).await));
    team.server.admin.expect("DELETE", &ann, Value::Null).await;
    team.expect(&["waiting: A refund"], &[]).await;
}

#[tokio::test]
async fn tabs_and_phones_get_the_same_alert_and_many_become_one() {
    let team = Team::start().await;
    let Team { server, admin, ann, .. } = &team;
    let mut tabs = [ann.console.live().await, ann.console.live().await];
    let mut page = visitor_saying(server, "Hello").await;
    let pushed = ann.await_push().await["alert"].clone();
    assert_eq!(pushed["path"], format!("/inbox/{}", page.conversation));
    page.say("Anyone?").await;
    for tab in &mut tabs {
        assert_eq!(tab.expect("alert").await, json!({"type": "alert", "alert": pushed, "pushed": true}));
        let frame = tab.expect("alert").await;
        assert!(frame["alert"]["body"] == "Anyone?" && frame["pushed"] == false, "{frame}");
        assert!(frame["alert"]["tag"] == pushed["tag"] && frame["alert"]["id"] != pushed["id"], "{frame}");
    }

    team.choose(json!({"waiting": false})).await;
    admin.console.expect("DELETE", &admin.path, Value::Null).await;
    let mut pages = Vec::new();
    for _ in 0..12 {
        pages.push(visitor_saying(server, "Hello").await);
    }
    settle(server).await;
    let ann_id = id_of(&ann.console).await;
    futures_util::future::join_all(pages.iter().map(|page| team.assign(page, &ann_id))).await;
    settle(server).await;
    let summaries = ann.pushes().await;
    assert_eq!(column(&summaries, "/alert/title"), json!(["12 conversations were assigned to you"]));
    assert_eq!(summaries[0]["alert"]["path"], format!("/inbox?show=mine&site={}", server.site));
    assert_eq!(tabs[0].expect("alert").await["alert"]["count"], 12);
}

#[tokio::test]
async fn a_phone_makes_its_member_available_only_by_choice_and_while_it_works() {
    let team = Team::start().await;
    let Team { server, ann, .. } = &team;
    let is_available = async || server.admin.get(&server.site_path("/hours")).await["now"]["available"] == true;
    assert!(!is_available().await);
    team.choose(json!({"available_by_push": true})).await;
    assert!(is_available().await);
    for (path, field, off) in [("/alerts", "waiting", false), ("/session", "away", true)] {
        ann.console.expect("PATCH", path, json!({field: off})).await;
        assert!(!is_available().await, "{field}");
        ann.console.expect("PATCH", path, json!({field: !off})).await;
    }
    for (status, works) in [(403, false), (201, true)] {
        ann.answer(json!({"status": status})).await;
        ann.console.post(&format!("{}/test", ann.path), json!({})).await;
        assert_eq!(is_available().await, works);
    }
    server.sql("UPDATE sessions SET expires_at = 1");
    assert!(!is_available().await);
    ann.pushes().await;
    visitor_saying(server, "Hello").await;
    team.expect(&[], &[]).await;
}
