//! Incoming mail, by the route for raw messages. `channels/mail_in/tests.rs` has the forms that a message can take.

use futures_util::future::join_all;

use crate::support::{smtp::Smtp, *};

const ANN: &str = "From: Ann Lee <ann@example.com>";

async fn start(flags: &[&str]) -> (Server, Smtp) {
    let smtp = Smtp::start().await;
    let mail = ["--smtp-url", &smtp.url, "--mail-from", "help@shop.example.com", "--mail-replies-after", "0"];
    (Server::start_with(&[&mail, flags].concat()).await, smtp)
}

async fn try_post(server: &Server, raw: String) -> (u16, Value) {
    let request = server.admin.request("POST", &server.site_path("/inbound-mail"));
    let response = request.header("content-type", "message/rfc822").body(raw).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

async fn post(server: &Server, headers: &[&str], body: &str) -> Value {
    let (status, answer) = try_post(server, format!("{}\n\n{body}\n", headers.join("\n")).replace('\n', "\r\n")).await;
    assert_eq!(status, 200, "{answer}");
    answer
}

/// Returns the path of its conversation.
async fn mail(server: &Server, headers: &[&str], body: &str) -> String {
    format!("/conversations/{}", text(&post(server, headers, body).await["conversation"]))
}

async fn messages(server: &Server, conversation: &str) -> Vec<Value> {
    let mut entries = server.admin.items(&format!("{conversation}/entries")).await;
    entries.retain(|entry| entry["kind"] == "message");
    entries
}

/// Returns the token of the mail that carried the reply.
async fn reply(server: &Server, conversation: &str) -> String {
    let seq =
        server.admin.post(&format!("{conversation}/messages"), json!({"text": "Which order?"})).await["seq"].take();
    let is_delivered = |entry: &Value| entry["seq"] == seq && entry["delivery"]["status"] == "delivered";
    eventually("it is mailed", async || messages(server, conversation).await.iter().any(is_delivered).then_some(()))
        .await;
    server.place().select("SELECT token FROM sent_mails ORDER BY created_at").pop().unwrap()
}

async fn set_aside(server: &Server) -> Vec<Value> {
    server.admin.items(&server.site_path("/set-aside-mail")).await
}

#[tokio::test]
async fn only_a_token_from_our_mail_leads_into_a_thread() {
    let (server, smtp) = start(&[]).await;
    let form = ["From: Form <form@shop.example.com>", "Reply-To: Ann Lee <ann@example.com>", "Subject: Late parcel"];
    let first = mail(&server, &[&form[..], &["Message-ID: <1@form>"]].concat(), "Where is it?").await;
    let second = mail(&server, &[ANN, "Subject: Re: Late parcel", "In-Reply-To: <1@form>"], "").await;
    let (one, two) = (server.admin.get(&first).await, server.admin.get(&second).await);
    assert!(first != second && one["visitor"]["id"] == two["visitor"]["id"]);
    assert_eq!(
        json!([one["channel"], one["subject"], one["superseded"], one["visitor"]["user"], two["preview"]["text"]]),
        json!(["email", "Late parcel", false, null, "Re: Late parcel"])
    );
    assert_eq!(server.admin.items("/conversations?q=parcel").await.len(), 2);

    let token = reply(&server, &first).await;
    server.admin.post(&format!("{first}/resolve"), json!({})).await;
    let (header, quoted) = (format!("References: <1@form> <{token}@shop>"), format!("Shop wrote:\n> Ref: {token}"));
    assert_eq!(mail(&server, &[ANN, &header], "Number 7").await, first);
    let relayed = ["From: bob@example.com", "In-Reply-To: <other@relay>"];
    assert_eq!(mail(&server, &relayed, &format!("Write to me\n\n{quoted}")).await, first);
    let entries = messages(&server, &first).await;
    assert_eq!(column(&entries, "/text"), json!(["Where is it?", "Which order?", "Number 7", "Write to me"]));
    assert_eq!(column(&entries, "/mail/other_sender"), json!([false, null, false, true]));
    assert_eq!(entries[3]["mail"]["quoted"], quoted);
    assert_eq!(server.admin.get(&first).await["status"], "open");
    reply(&server, &first).await;
    assert_eq!(smtp.recipients(), ["ann@example.com"; 3], "two replies, and the question after resolving");

    let other_site = text(&server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await["key"]);
    let request = server.admin.request("POST", &format!("/sites/{other_site}/inbound-mail"));
    let answer: Value = request.body(format!("{ANN}\n{header}\n\nHi")).send().await.unwrap().json().await.unwrap();
    assert!(!first.ends_with(&text(&answer["conversation"])));
}

#[tokio::test]
async fn answers_and_bounces_find_their_site_from_a_mailbox_that_sites_share() {
    let (server, _smtp) = start(&[]).await;
    let conversation = mail(&server, &[ANN], "Hello").await;
    let token = reply(&server, &conversation).await;
    let other = format!("/sites/{}", text(&server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await["key"]));
    let connect = async |address: &str| {
        server.admin.post(&format!("{other}/channels"), json!({"kind": "email", "address": address})).await
    };
    let joins = async |raw: String| {
        let request = server.admin.request("POST", &format!("{other}/inbound-mail"));
        let answer: Value = request.body(raw).send().await.unwrap().json().await.unwrap();
        answer["conversation"].as_str().is_some_and(|id| conversation.ends_with(id))
    };
    let answer = |words: &str| format!("{ANN}\nIn-Reply-To: <{token}@shop>\n\n{words}");
    let bounce = format!("From: MAILER-DAEMON@example.com\n\n550 No such user\n\nMessage-ID: <{token}@shop>");

    connect("all@shop.example.com").await;
    assert!(!joins(answer("To the wrong mailbox")).await && !joins(bounce.clone()).await);
    server.admin.expect("PUT", &server.site_path("/mail"), json!({"reply_to": "all@shop.example.com"})).await;
    assert!(joins(answer("To Reply-To")).await);
    server.admin.expect("PUT", &server.site_path("/mail"), json!({"reply_to": null})).await;
    connect("Help@shop.example.com").await;
    assert!(joins(answer("To From")).await && joins(bounce).await);
    assert!(!joins(format!("{ANN}\n\nAnother matter")).await);

    let entries = messages(&server, &conversation).await;
    assert_eq!(column(&entries, "/text"), json!(["Hello", "Which order?", "To Reply-To", "To From"]));
    assert_eq!(entries[1]["delivery"]["status"], "failed");
}

#[tokio::test]
async fn retention_takes_one_thread_of_an_address_and_a_site_takes_all_its_mail() {
    let mut server = Server::start().await;
    for subject in ["Subject: Old", "Subject: One", "Subject: Two"] {
        mail(&server, &[ANN, subject], "Hello").await;
        post(&server, &[subject], "From nobody").await;
    }
    server.sql("UPDATE conversations SET last_activity_at = 1 WHERE subject = 'Old'");
    server.sql("UPDATE set_aside_mail SET created_at = created_at - 172800000 WHERE subject = 'Old'");
    server.admin.expect("PUT", &server.site_path("/retention"), json!({"days": 1})).await;
    server.restart().await;
    eventually("the old ones are gone", async || (set_aside(&server).await.len() == 2).then_some(())).await;
    assert_eq!(column(&server.admin.items("/conversations").await, "/superseded"), json!([false, false]));
    server.admin.expect("DELETE", &server.site_path(""), Value::Null).await;
    let left = "SELECT key FROM sites UNION SELECT id FROM attachments";
    eventually("nothing is left", async || server.place().select(left).is_empty().then_some(())).await;
}

#[tokio::test]
async fn an_answer_to_a_mailed_reply_joins_the_chat() {
    let (server, _smtp) = start(&[]).await;
    let mut page = server.visitor(json!([])).await;
    page.send(json!({"type": "email", "address": "ann@example.com", "language": "en", "origin": ORIGIN})).await;
    page.round_trip().await;
    let header = format!("In-Reply-To: <{}@shop>", reply(&server, &page.path("")).await);
    assert_eq!(mail(&server, &[ANN, &header], "My card ends in 42").await, page.path(""));
    server.admin.post(&page.path("/messages"), json!({"text": "Thanks"})).await;
    page.round_trip().await;
    assert!(!json!(page.unread).to_string().contains("My card"));
}

#[tokio::test]
async fn a_message_and_its_files_are_stored_once() {
    let server = Server::start_with(&["--attachment-mb", "1"]).await;
    let headers = [ANN, "Message-ID: <1@example.com>", "Content-Type: multipart/mixed; boundary=b"];
    let file = |name, contents: &str| format!("--b\nContent-Disposition: attachment; filename={name}\n\n{contents}\n");
    let body = format!("{}{}--b--", file("bill.txt", "7 €"), file("film.mp4", &"x".repeat((1 << 20) + 1)));
    let copies = join_all((0..3).map(|_| mail(&server, &headers, &body))).await;
    assert!(copies.iter().all(|copy| *copy == copies[0]) && server.admin.items("/conversations").await.len() == 1);
    let [entry] = &messages(&server, &copies[0]).await[..] else { panic!("not one message") };
    assert_eq!(entry["mail"]["left_out"], json!(["The file “film.mp4” was not kept. A file may have at most 1 MiB."]));
    let download = server.admin.request("GET", &format!("/attachments/{}", text(&entry["attachments"][0]["id"])));
    assert_eq!(download.send().await.unwrap().text().await.unwrap(), "7 €");
}

#[tokio::test]
async fn bounces_auto_replies_and_our_own_mail_ask_for_no_answer() {
    let (server, _smtp) = start(&[]).await;
    let conversation = mail(&server, &[ANN], "Hello").await;
    let (token, later) = (reply(&server, &conversation).await, reply(&server, &conversation).await);
    server.admin.post(&format!("{conversation}/resolve"), json!({})).await;
    let away = [ANN, "Auto-Submitted: auto-replied", &format!("In-Reply-To: <{token}@shop>")];
    assert_eq!(mail(&server, &away, "I am away").await, conversation);
    let own = ["From: help@shop.example.com", &format!("X-Pagehand: {token}")];
    assert_eq!(post(&server, &own, &token).await, json!({"conversation": null, "outcome": "ignored"}));
    assert_eq!(post(&server, &[own[0], &format!("Message-ID: <{token}@shop>")], &token).await["outcome"], "ignored");
    let returned = format!("550 5.1.1 No such user\n\nReferences: <{token}@shop>\nMessage-ID: <{later}@shop>");
    assert_eq!(post(&server, &["From: MAILER-DAEMON@example.com"], &returned).await["outcome"], "bounce");

    let entries = messages(&server, &conversation).await;
    assert_eq!(column(&entries, "/delivery/status"), json!([null, "delivered", "failed"]));
    assert_eq!(entries[2]["delivery"]["reason"], "The mail came back: 550 5.1.1 No such user");
    let note = server.admin.items(&format!("{conversation}/entries")).await.pop().unwrap();
    assert_eq!(json!([note["kind"], note["text"]]), json!(["note", "I am away"]));
    assert_eq!(column(&server.admin.items("/conversations").await, "/status"), json!(["resolved"]));

    let visitor = text(&server.admin.get(&conversation).await["visitor"]["id"]);
    server.admin.expect("PUT", &format!("/visitors/{visitor}/blocked"), json!({"blocked": true})).await;
    assert_eq!(post(&server, &["From: ANN@example.com"], "Again").await["outcome"], "ignored");
}

#[tokio::test]
async fn a_flow_answers_only_where_it_may_and_a_loop_ends() {
    let (server, smtp) = start(&[]).await;
    let nodes =
        json!([{"id": "start", "type": "start", "on": "message"}, {"id": "say", "type": "send_message", "text": "Hi"}]);
    server.publish(json!({"version": 1, "nodes": nodes, "edges": [{"from": "start", "to": "say"}]})).await;
    let mut for_the_team = vec![mail(&server, &[ANN], "Before").await];
    server.admin.expect("PUT", &server.site_path("/mail-in"), json!({"flow_answers": true})).await;
    for_the_team.push(mail(&server, &[ANN, "List-Id: <news.example.com>"], "News").await);
    for round in 0..5 {
        mail(&server, &[ANN], &format!("Round {round}")).await;
    }
    for_the_team.push(mail(&server, &[ANN], "Round 5").await);
    eventually("five are answered", async || (smtp.recipients().len() == 5).then_some(())).await;
    for path in for_the_team {
        let conversation = server.admin.get(&path).await;
        assert!(conversation["with_ai"] == false && conversation["waiting_since"].is_string(), "{conversation}");
    }
    assert_eq!(server.admin.items(&server.site_path("/runs")).await.len(), 5);
}

#[tokio::test]
async fn what_cannot_go_into_the_inbox_is_set_aside_for_admins() {
    let server = Server::start().await;
    post(&server, &[ANN, "Auto-Submitted: auto-replied"], "I am away").await;
    post(&server, &["From: mailer-daemon@example.com"], "It failed").await;
    assert_eq!(server.admin.items("/warnings").await, [] as [Value; 0]);
    for raw in ["Not a mail", "Not a mail", "Subject: Who?\n\nHello"] {
        assert_eq!(try_post(&server, raw.into()).await.1, json!({"conversation": null, "outcome": "set_aside"}));
    }
    assert_eq!(try_post(&server, format!("{ANN}\nSubject: Film\n\n{}", "x".repeat(36 << 20))).await.0, 413);
    assert_eq!(try_post(&server, String::new()).await.0, 400);
    let conversation = mail(&server, &[ANN], "This one is fine").await;
    server.sql("UPDATE share_counts SET used = 500 WHERE share = 'received_mails'");
    post(&server, &[ANN], "One too many").await;

    let list = set_aside(&server).await;
    let reasons = json!(["too_many", "too_large", "no_sender", "unreadable", "bounce", "auto_reply"]);
    assert_eq!(column(&list, "/reason"), reasons);
    assert_eq!(json!([list[1]["address"], list[1]["subject"]]), json!(["ann@example.com", "Film"]));
    assert_eq!(column(&server.admin.items("/warnings").await, "/code"), json!(["mail_set_aside"]));
    let unreadable = server.site_path(&format!("/set-aside-mail/{}", text(&list[3]["id"])));
    assert_eq!(server.admin.request("GET", &unreadable).send().await.unwrap().text().await.unwrap(), "Not a mail");
    server.admin.expect("DELETE", &unreadable, Value::Null).await;

    let visitor = format!("/visitors/{}", text(&server.admin.get(&conversation).await["visitor"]["id"]));
    let export = server.admin.request("GET", &format!("{visitor}/export")).send().await.unwrap().text().await.unwrap();
    assert_eq!(export.matches(r#""type":"set_aside_mail""#).count(), 3);
    server.admin.expect("DELETE", &visitor, Value::Null).await;
    assert_eq!(column(&set_aside(&server).await, "/reason"), json!(["no_sender", "bounce"]));
    server.admin.expect("DELETE", &server.site_path("/set-aside-mail"), Value::Null).await;
    eventually("the files are gone", async || {
        server.place().select("SELECT id FROM attachments").is_empty().then_some(())
    })
    .await;
}
