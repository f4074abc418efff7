use super::*;
use crate::support::{
    services::{Nats, Postgres},
    smtp::Smtp,
};

async fn set(server: &Server, url: &str) -> (u16, Value) {
    server.admin.send("PUT", "/smtp", json!({"url": url, "from": MAILBOX})).await
}

async fn ask_for_reset(server: &Server) -> u16 {
    let console = Api::anonymous(&server.url).with_header("x-pagehand-console", "1");
    console.send("POST", "/password-reset", json!({"email": ADMIN_EMAIL})).await.0
}

#[tokio::test]
async fn the_smtp_server_comes_and_goes_while_pagehand_runs() {
    let (mut server, dovecot) = (Server::start_with(&LOOPBACK).await, Dovecot::start(NO_TOKENS));
    let mut smtp = SecureSmtp::start(&dovecot, NO_TOKENS).await;
    let (starttls, tls) = (smtp.ports["starttls"].clone(), smtp.ports["tls"].clone());
    let encrypted = [
        format!("smtps://{MAIL_LOGIN}@localhost:{tls}"),
        format!("smtp://{MAIL_LOGIN}@localhost:{starttls}?tls=required"),
    ];
    assert_refused(set(&server, &encrypted[0]).await, "an authority that this machine trusts");
    trust(&mut server, &dovecot).await;
    assert_refused(set(&server, &format!("smtps://help:wrong@localhost:{tls}")).await, "refused the password of help");
    assert_refused(server.admin.send("POST", "/smtp/test", json!({})).await, "No SMTP server is set");
    assert_eq!(ask_for_reset(&server).await, 409);

    for url in &encrypted {
        assert_eq!(set(&server, url).await.0, 200, "{url}");
        server.admin.post("/smtp/test", json!({"to": "ann@example.com"})).await;
        let mail = smtp.next().await;
        assert_eq!([&mail["user"], &mail["from"], &mail["to"]], [MAILBOX, MAILBOX, "ann@example.com"]);
        // An admin may well send it to the mailbox that Pagehand reads.
        let post = server.admin.request("POST", &server.site_path("/inbound-mail")).body(text(&mail["raw"]));
        post.header("content-type", "message/rfc822").send().await.unwrap().error_for_status().unwrap();
        for list in ["/conversations", &server.site_path("/set-aside-mail")] {
            assert!(server.admin.items(list).await.is_empty(), "{list}");
        }
    }
    let same = json!({"url": server.admin.get("/smtp").await["server"]["url"], "from": "chat@shop.example"});
    server.admin.expect("PUT", "/smtp", same).await;
    assert_eq!(ask_for_reset(&server).await, 204);
    assert_eq!(smtp.next().await["from"], "chat@shop.example");
    assert_kept_secret(&server, "s3cret").await;

    server.admin.expect("DELETE", "/smtp", Value::Null).await;
    assert_eq!(server.admin.get("/session").await["mail"], false);
    assert!(server.place().select("SELECT name FROM secrets").is_empty());
}

#[tokio::test]
async fn flags_win_and_the_last_failure_is_shown_without_its_recipient() {
    let (mut server, saved, flagged) = (Server::start_with(&LOOPBACK).await, Smtp::start().await, Smtp::start().await);
    assert_eq!(set(&server, &saved.url).await.0, 200);
    server
        .variables
        .extend([("PAGEHAND_SMTP_URL", flagged.url.clone()), ("PAGEHAND_MAIL_FROM", "a@flag.example".into())]);
    server.restart().await;
    assert_refused(set(&server, &saved.url).await, "--smtp-url");

    flagged.refuse_once(ADMIN_EMAIL, "550 5.7.1 <admin@example.com>: Relay access denied");
    assert_refused(server.admin.send("POST", "/smtp/test", json!({})).await, "Relay access denied");
    let status = server.admin.get("/smtp").await;
    assert_eq!((&status["set_by_flags"], &status["from"]), (&json!(true), &json!("a@flag.example")));
    assert!(text(&status["last_error"]).ends_with("<the recipient>: Relay access denied"), "{status}");
    assert_eq!(server.admin.items("/warnings").await[0]["code"], "mail_server_failing");
    server.admin.post("/smtp/test", json!({})).await;
    assert_eq!(server.admin.get("/smtp").await["last_error"], Value::Null);
    assert!(server.admin.items("/warnings").await.is_empty());
    assert_eq!((flagged.recipients().len(), saved.tried().len()), (1, 0));
}

#[tokio::test]
async fn a_new_smtp_server_takes_the_mail_that_was_waiting_on_any_of_a_clusters_servers() {
    let (postgres, nats, old, new) = (Postgres::start(), Nats::start(), Smtp::start().await, Smtp::start().await);
    let first = Server::start_on(&postgres.create_database(), &[&["--nats", &nats.url], &LOOPBACK[..]].concat()).await;
    let second = first.another().await;
    old.refuse_once(ADMIN_EMAIL, "451 4.3.0 Try again");
    assert_eq!(set(&second, &old.url).await.0, 200);
    eventually("the other has heard", async || {
        (first.admin.get("/password-reset").await["by_mail"] == true).then_some(())
    })
    .await;
    ask_for_reset(&first).await;
    let failed = "SELECT id FROM deliveries WHERE outcome IS NOT NULL";
    eventually("the try has failed", async || first.place().select(failed).pop()).await;
    // As after several tries.
    first.sql("UPDATE deliveries SET due_at = due_at + 3600000");
    assert_eq!(set(&second, &new.url).await.0, 200);
    assert_eq!(eventually("the mail has come", async || new.recipients().pop()).await, ADMIN_EMAIL);
}
