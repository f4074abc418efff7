//! Ratings by e-mail, and the weekly report that tells of them.

use super::*;
use crate::support::model::*;

async fn submit(link: &str, form: &[(&str, &str)]) -> Response {
    device().post(link).form(form).send().await.unwrap()
}

async fn page_at(link: &str) -> String {
    open(link).await.error_for_status().unwrap().text().await.unwrap()
}

#[tokio::test]
async fn only_a_press_on_the_links_page_rates_and_the_week_is_mailed_once() {
    let model = Model::start(Dialect::Chat).await;
    let mut desk = Desk::start(&["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY]).await;
    desk.server.publish(serde_json::from_str(include_str!("../../../examples/flows/ai.json")).unwrap()).await;
    let flow_answers = json!({"changes": [{"path": ["flow_answers"], "from": false, "to": true}]});
    desk.server.admin.post(&desk.server.site_path("/mail-in/edits"), flow_answers).await;
    model.script([Reply::text("Try turning it off.")]);
    let id = desk.receive(ANN, "m1", "Subject: Buy cheap pills\n\nIt hums").await;
    let given = || desk.server.place().select("SELECT comment FROM ratings WHERE helped IS NOT NULL AND comment <> ''");

    let answer = desk.mail(ANN, 1).await;
    let no = answer.link("rate?helped=no");
    let (form, _) = no.split_once('?').unwrap();
    for link in [&answer.link("rate?helped=yes"), &format!("{no}&person=yes&comment=Scanned")] {
        assert!(device().head(link).send().await.unwrap().status().is_success());
        assert!(!page_at(link).await.contains("<script"));
    }
    assert!(page_at(&no).await.contains(r#"value="no" required checked"#));
    assert!(desk.entries(&id).await.iter().all(|entry| entry["rating"]["helped"].is_null()));

    let long = "<b>".repeat(700);
    let refused = submit(form, &[("helped", "no"), ("comment", &long)]).await;
    assert_eq!(refused.status(), 413);
    assert!(refused.text().await.unwrap().contains(&"&lt;b&gt;".repeat(700)), "their words are kept");
    assert_eq!(submit(form, &[("helped", "no"), ("comment", "Still humming")]).await.status(), 303);
    let thanks = page_at(form).await;
    assert!(thanks.contains("Talk to a person") && !thanks.contains("humming"));
    submit(form, &[("helped", "no"), ("person", "yes")]).await;
    assert!(page_at(form).await.contains("I have asked a member"));
    assert!(desk.mail(ANN, 2).await.text().contains("I have asked a member"));

    desk.reply(&id, "A new one is on its way.").await;
    desk.member.post(&format!("/conversations/{id}/resolve"), json!({})).await;
    let question = desk.mail(ANN, 4).await;
    assert!(question.header("Auto-Submitted").is_some() && question.header("List-Unsubscribe").is_some());
    assert!(question.text().starts_with("Did we help you?") && !question.0.subject().unwrap().contains("pills"));
    submit(&question.link("rate?helped=yes"), &[("helped", "yes"), ("comment", "Kind people")]).await;
    assert_eq!(given().len(), 2);
    desk.set_address(&id, json!("bob@example.com")).await;
    assert_eq!(submit(form, &[("helped", "yes")]).await.status(), 404, "the address may have been a stranger's");

    // Whatever the time is, this falls in the latest week that is due.
    let earlier = (7 * 24 + 8) * 3_600_000;
    desk.server.sql(&format!("UPDATE episodes SET began_at = began_at - {earlier}"));
    desk.server.sql(&format!("UPDATE ratings SET rated_at = rated_at - {earlier}"));
    desk.server.sql(&format!("UPDATE spending SET at = at - {earlier}"));
    desk.server.member("Maya", &[&desk.server.site]).await;
    let members = column(&desk.server.admin.items("/members").await, "/id");
    let path = desk.server.site_path("/weekly-report");
    assert_eq!(desk.server.admin.send("PUT", &path, json!({"members": members, "time_zone": "Mars"})).await.0, 400);
    desk.server.admin.expect("PUT", &path, json!({"members": members, "time_zone": "UTC"})).await;
    desk.server.restart().await;
    let report = desk.mail(ADMIN_EMAIL, 1).await.text();
    for line in ["All: 1 (0)", "Handed off: 1 (0)", "Of the AI: 0 of 1", "Of the team: 1 of 1", "Cost: unknown (none)"]
    {
        assert!(report.contains(line), "{line}: {report}");
    }
    assert!(!report.contains("Kind people"));

    let maya = format!("/members/{}", text(&members[1]));
    assert!(desk.smtp.mails("maya@example.com").is_empty());
    desk.server.admin.expect("PATCH", &maya, json!({"role": "admin"})).await;
    let is_sent = async || desk.server.place().select("SELECT id FROM deliveries WHERE status = 'pending'").is_empty();
    eventually("the outbox is done", async || is_sent().await.then_some(())).await;
    desk.server.restart().await;
    desk.mail("maya@example.com", 1).await;
    let queued = desk.server.place().select(&format!("SELECT id FROM deliveries WHERE payload LIKE '%{ADMIN_EMAIL}%'"));
    assert_eq!((queued.len(), desk.smtp.mails(ADMIN_EMAIL).len()), (1, 1));

    let ticket =
        desk.receive("desk@example.com", "m2", "Auto-Submitted: auto-generated\nSubject: Ticket 5\n\nOpened").await;
    desk.reply(&ticket, "Noted.").await;
    desk.member.post(&format!("/conversations/{ticket}/resolve"), json!({})).await;
    assert!(desk.entries(&ticket).await.iter().all(|entry| entry["rating"].is_null()), "a program is not asked");
}
