//! Anyone can have our mail sent to a stranger, and mail gets forwarded.

use super::*;
use crate::support::model::{Dialect, MODEL_KEY, Model, Reply};

const WITH_FILE: &str = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nPrivate by mail\n--b\n\
    Content-Disposition: attachment; filename=\"private.bin\"\nContent-Type: application/octet-stream\n\nbytes\n--b--";

#[tokio::test]
async fn the_browser_that_named_an_address_never_gets_what_comes_from_it() {
    let model = Model::start(Dialect::Chat).await;
    let desk = Desk::start(&["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY]).await;
    let own_thread = desk.user("mallory", "mallory@example.com").await;
    let anonymous = desk.server.visitor(json!([])).await;
    let verified = desk.user("eve", "eve@example.com").await;
    let mut pages = Vec::new();
    for (mut page, victim) in [(anonymous, "one@example.com"), (verified, "two@example.com")] {
        leave_address(&mut page, Some(victim)).await;
        desk.reply(&page.conversation, "What is your order number?").await;
        let mail = desk.mail(victim, 1).await;
        assert_eq!(post_answer(&mail.link("chat"), "a", "Private by link").await.status(), 303);
        let answer = format!("In-Reply-To: <{}>\n{WITH_FILE}", mail.id());
        assert_eq!(desk.receive(victim, &victim[..3], &answer).await, page.conversation);
        assert_eq!(desk.route(&page.conversation).await["hides_mail"], true);
        let file = text(&desk.entries(&page.conversation).await.last().unwrap()["attachments"][0]["id"]);
        assert_eq!(page.download(&desk.server, &file).await.status(), 404);
        assert_eq!(open(&mail.link("chat").replace("/chat", &format!("/files/{file}"))).await.status(), 404);
        assert!(!open(&mail.link("chat")).await.text().await.unwrap().contains("Private by mail"));

        desk.reply(&page.conversation, "Thank you").await;
        page.expect_entry("the reply", |entry| entry["text"] == "Thank you").await;
        let mut reloaded = page.new_tab(&desk.server, json!([])).await;
        for frames in [heard(&mut page).await, heard(&mut reloaded).await] {
            assert!(frames.contains("order number") && !frames.to_lowercase().contains("private"), "{frames}");
        }
        pages.push((page, file));
    }

    // Signing in copies the chat into the user's own thread.
    let (anonymous, file) = &pages[0];
    let mut hello = desk.as_user("mallory", "mallory@example.com");
    hello["token"] = anonymous.hello["token"].clone();
    let mut signed_in = Page::open(&desk.server, hello).await;
    assert_eq!(signed_in.conversation, own_thread.conversation);
    let frames = heard(&mut signed_in).await;
    assert!(frames.contains("order number") && !frames.to_lowercase().contains("private"), "{frames}");
    assert_eq!(signed_in.download(&desk.server, file).await.status(), 404);
    assert!(json!(desk.entries(&own_thread.conversation).await).to_string().contains("Private by link"));

    // A suggested reply is drafted from the side that wrote last.
    let (verified, _) = &mut pages[1];
    model.script([Reply::text("For the mail"), Reply::text("For the chat")]);
    desk.member.post(&verified.path("/suggestions"), Value::Null).await;
    verified.say("Typed again").await;
    desk.member.post(&verified.path("/suggestions"), Value::Null).await;
    let sides = |asked: &model::Request| ["order number", "Private by", "Typed"].map(|words| asked.mentions(words));
    assert_eq!(model.requests().iter().map(sides).collect::<Vec<_>>(), [[true, true, false], [true, false, true]]);
}

#[tokio::test]
async fn a_mail_or_its_link_lets_in_no_call_and_no_flow_of_the_chat_hears_it() {
    let model = Model::start(Dialect::Chat).await;
    let desk = Desk::start(&["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY]).await;
    let mut page = desk.user("7", ANN).await;
    page.declare(json!([function("pay", json!({}))])).await;
    desk.reply(&page.conversation, "Hello").await;
    let mail = desk.mail(ANN, 1).await;
    desk.server.sql("UPDATE conversations SET calls_allowed_until = 1");
    desk.answer(&mail, "m1", "Forwarded words").await;
    post_answer(&mail.link("chat"), "a", "Forwarded words").await;
    let call = desk.member.post(&page.path("/calls"), json!({"name": "pay"})).await;
    assert!(ending(&call) == "refused/not_allowed" && text(&call["error"]["message"]).contains("24 hours"), "{call}");

    let nodes = json!([{"id": "start", "type": "start", "on": "message"}, {"id": "agent", "type": "ai_agent"}]);
    desk.server.publish(json!({"version": 1, "nodes": nodes, "edges": [{"from": "start", "to": "agent"}]})).await;
    desk.server.admin.expect("PUT", &desk.server.site_path("/mail-in"), json!({"flow_answers": true})).await;
    desk.member.post(&page.path("/resolve"), Value::Null).await;
    desk.answer(&mail, "m2", "More forwarded words").await;
    post_answer(&mail.link("chat"), "b", "More forwarded words").await;
    let is_with_team = |shown: &Value| shown["with_ai"] == false && shown["waiting_since"].is_string();
    eventually("it waits for the team", async || Some(desk.member.get(&page.path("")).await).filter(is_with_team))
        .await;

    model.script([Reply::text("Hello again")]);
    page.say("What did I write?").await;
    page.expect_entry("the agent's answer", |entry| entry["text"] == "Hello again").await;
    let requests = model.requests();
    assert!(requests.len() == 1 && requests[0].mentions("Typed in the chat") && !requests[0].mentions("orwarded"));
    assert!(!open(&mail.link("chat")).await.text().await.unwrap().contains("Hello again"));
    page.assert_no_call().await;

    desk.server.sql("UPDATE mailings SET sent_at = sent_at - 2678400000");
    assert_eq!(open(&mail.link("chat")).await.status(), 303);
}

#[tokio::test]
async fn a_flows_answer_by_mail_is_capped_knows_no_user_and_repeats_nothing_of_the_senders() {
    let desk = Desk::start(&[]).await;
    desk.user("7", ANN).await;
    let nodes = json!([
        {"id": "start", "type": "start", "on": "message"},
        {"id": "who", "type": "send_message", "text": "**User:** {% if visitor.user %}known{% else %}none{% endif %}"},
        {"id": "echo", "type": "send_message", "text": "You said: {{ message }}"},
    ]);
    let edges = json!([{"from": "start", "to": "who"}, {"from": "who", "to": "echo"}]);
    desk.server.publish(json!({"version": 1, "nodes": nodes, "edges": edges})).await;
    desk.server.admin.expect("PUT", &desk.server.site_path("/mail-in"), json!({"flow_answers": true})).await;

    let spam = "Subject: Cheap pills\n\nBuy cheap pills today";
    let id = desk.receive(&format!("Pills <{ANN}>"), "m1", spam).await;
    let mail = desk.mail(ANN, 1).await;
    assert!(mail.text().contains("User: none") && mail.text().contains("can be read in the chat"), "{}", mail.text());
    assert!(!String::from_utf8_lossy(mail.0.raw_message()).to_lowercase().contains("pills"));
    assert_eq!(mail.header("Auto-Submitted").unwrap(), "auto-replied");

    for number in 2..=6 {
        post_answer(&mail.link("chat"), &number.to_string(), "Hi").await;
        assert!(desk.mail(ANN, number).await.text().contains("User: none"));
    }
    post_answer(&mail.link("chat"), "7", "Again").await;
    desk.await_delivery(&id, "You said: Again", "failed").await;
    desk.reply(&id, "A person now").await;
    assert!(desk.mail(ANN, 7).await.text().contains("A person now"));

    // Where its answer could not be sent, a mail is the team's.
    desk.receive("bob@example.com", "m2", "\nHello").await;
    device().post(desk.mail("bob@example.com", 1).await.link("unsubscribe")).send().await.unwrap();
    for sender in [ANN, "bob@example.com"] {
        let id = desk.receive(sender, "m3", "\nAnother matter").await;
        let shown = desk.member.get(&format!("/conversations/{id}")).await;
        assert!(shown["with_ai"] == false && shown["waiting_since"].is_string(), "{shown}");
    }
}
