//! Every route that changes anything either writes to the admin log, or is listed here with the reason why not.

use std::collections::BTreeSet;

use crate::{
    mailboxes::provider::Provider,
    support::{
        authenticator::Authenticator,
        oidc::{Browser, Oidc},
        smtp::Smtp,
        webhooks::Receiver,
        *,
    },
};

/// By `operationId`.
const UNLOGGED: [(&str, &[&str]); 10] = [
    (
        "Work in a conversation, which its thread and the audit log of calls record",
        &[
            "assign",
            "call_function",
            "cancel_call",
            "change_tags",
            "create_conversation_token",
            "decide",
            "dismiss_unanswered",
            "join",
            "leave",
            "mark_read",
            "rate",
            "receive_mail",
            "reopen",
            "resolve",
            "run_flow",
            "send_message",
            "set_priority",
            "set_reply_address",
            "set_tags",
            "snooze",
            "undo_resolve",
            "upload_attachment",
            "wake",
            "write_first",
        ],
    ),
    (
        "A draft, which no visitor meets until it is published",
        &["begin_test", "make_flow_from_calls", "run_scenarios", "run_test", "save_draft", "stop_scenario_run"],
    ),
    ("A member's own views of the inbox", &["create_saved_view", "delete_saved_view", "update_saved_view"]),
    ("It asks a model, which the site's spending records", &["suggest", "summarise", "translate"]),
    (
        "A member's own session",
        &[
            "begin_totp",
            "end_other_sessions",
            "end_session",
            "request_reset",
            "set_preferences",
            "sign_in",
            "sign_in_by_link",
            "sign_in_by_sso",
            "begin_sso",
            "begin_connecting_sso_account",
            "sign_out",
        ],
    ),
    ("A member's own alerts", &["add_device", "choose_alerts", "remove_device", "test_device"]),
    ("A delivery, which the webhook's own log shows", &["resend_delivery", "test_webhook"]),
    ("It tries or repeats what is set up", &["begin_mail_sign_in", "check_model", "read_source", "send_test_mail"]),
    (
        "It changes nothing",
        &["check_sso", "check_password_link", "draft_article", "find_gone", "plan_flow_from_calls", "validate_flow"],
    ),
    ("It works only before there is an admin, and has a test of its own", &["set_up"]),
];

/// Makes changes, and crosses their routes off.
struct Tour {
    api: Api,
    /// Each changing operation that has not been seen to log: its id, method and path.
    left: BTreeSet<(String, String, String)>,
}

impl Tour {
    async fn begin(api: &Api) -> Self {
        let document = api.get("/openapi.json").await;
        let mut left = BTreeSet::new();
        for (path, methods) in document["paths"].as_object().unwrap() {
            for (method, operation) in methods.as_object().unwrap().iter().filter(|(method, _)| *method != "get") {
                left.insert((text(&operation["operationId"]), method.to_uppercase(), path.clone()));
            }
        }
        for excused in UNLOGGED.iter().flat_map(|(_, operations)| *operations) {
            assert_eq!(left.extract_if(.., |(id, ..)| id == excused).count(), 1, "{excused} is no route");
        }
        Self { api: api.clone(), left }
    }

    async fn change(&mut self, action: &str, method: &str, path: &str, body: Value) -> Value {
        let before = self.api.items("/admin-log").await.len();
        let answer = self.api.expect(method, path, body).await;
        let log = self.api.items("/admin-log").await;
        let entry = log[..log.len() - before].iter().find(|entry| entry["action"] == action);
        assert!(
            entry.is_some_and(|entry| entry["member"].is_object()),
            "{method} {path} logged no {action} by a member"
        );

        let segments: Vec<_> = path.split('?').next().unwrap().split('/').collect();
        let fits = |template: &str| {
            template.split('/').count() == segments.len()
                && template.split('/').zip(&segments).all(|(wanted, given)| wanted.starts_with('{') || wanted == *given)
        };
        self.left.retain(|(_, its_method, template)| its_method != method || !fits(template));
        answer
    }

    /// Makes an edit with no changes, which is logged like any other.
    async fn edit(&mut self, action: &str, path: &str) {
        self.change(action, "POST", path, json!({"changes": []})).await;
    }

    /// Adds something to a list, and returns its path.
    async fn add(&mut self, action: &str, list: &str, body: Value) -> String {
        format!("{list}/{}", text(&self.change(action, "POST", list, body).await["id"]))
    }

    async fn through_channels(&mut self, server: &Server) {
        let (site, nothing) = (|rest| server.site_path(rest), || Value::Null);
        let mailbox = json!({"kind": "email", "address": "help@example.com"});
        let channel = self.change("channel.added", "POST", &site("/channels"), mailbox).await;
        self.change("channel.removed", "DELETE", &format!("/channels/{}", text(&channel["id"])), nothing()).await;
        self.change("mail_in.set", "PUT", &site("/mail-in"), json!({"flow_answers": true})).await;
        self.edit("mail_in.set", &site("/mail-in/edits")).await;

        let post = self.api.request("POST", &site("/inbound-mail")).header("content-type", "message/rfc822");
        post.body("Subject: From nobody\r\n\r\nHello").send().await.unwrap();
        let list = site("/set-aside-mail");
        let mail = format!("{list}/{}", text(&self.api.items(&list).await[0]["id"]));
        self.change("set_aside_mail.removed", "DELETE", &mail, nothing()).await;
        self.change("set_aside_mail.cleared", "DELETE", &list, nothing()).await;

        let (smtp, provider) = (Smtp::start().await, Provider::start("hush").await);
        self.change("mail_server.set", "PUT", "/smtp", json!({"from": "help@example.com", "url": smtp.url})).await;
        self.change("mail_server.removed", "DELETE", "/smtp", nothing()).await;
        let account = json!({
            "provider": "microsoft", "user": "help@shop.example", "client_id": "the-client", "client_secret": "hush",
            "authorize_url": format!("{}/authorize", provider.url), "token_url": format!("{}/token", provider.url),
            "imap_url": "imap://127.0.0.1:1", "smtp_url": smtp.url,
        });
        let link = self.change("mail_account.added", "POST", "/mail-accounts", account).await;
        self.change("mail_account.signed_in", "POST", "/mail-sign-ins", provider.consent(&link)).await;
        let account = format!("/mail-accounts/{}", text(&link["account"]["id"]));
        self.change("mail_account.removed", "DELETE", &account, nothing()).await;
    }

    async fn through_the_second_factor(&mut self, server: &Server) {
        let key = self.api.post("/session/totp", json!({"password": PASSWORD})).await["secret"].take();
        let code = json!({"code": Authenticator::new(&text(&key)).code(0)});
        let proof = |answer: Value| json!({"password": PASSWORD, "code": answer["recovery_codes"][0]});
        let codes = self.change("second_factor.added", "POST", "/session/totp/confirm", code).await;
        let codes = self
            .change("second_factor.recovery_codes_created", "POST", "/session/totp/recovery-codes", proof(codes))
            .await;
        for required in [true, false] {
            self.change("sign_in_rules.updated", "PUT", "/sign-in-rules", json!({"totp_required": required})).await;
        }
        self.change("second_factor.removed", "POST", "/session/totp/remove", proof(codes)).await;
        let member = server.member("Noor", &[]).await;
        Authenticator::set_up(&member, json!({"password": PASSWORD})).await;
        let theirs = format!("/members/{}/totp", text(&member.get("/session").await["member"]["id"]));
        self.change("second_factor.removed", "DELETE", &theirs, Value::Null).await;
    }

    async fn through_single_sign_on(&mut self, server: &Server) {
        let (oidc, mut browser) = (Oidc::start(&server.url).await, Browser::new(server));
        self.change("sso.set", "PUT", "/sso", oidc.settings()).await;
        let session = browser.post("/session", json!({"email": ADMIN_EMAIL, "password": PASSWORD})).await;
        let departure = browser.post("/session/sso-account/begin", json!({"password": PASSWORD})).await;
        let with_token = std::mem::replace(&mut self.api, browser.api());
        self.change("member.sso_connected", "PUT", "/session/sso-account", oidc.answer(&departure, "sub=1").await)
            .await;
        self.api = with_token;
        let account = format!("/members/{}/sso-account", text(&session["member"]["id"]));
        self.change("member.sso_disconnected", "DELETE", &account, Value::Null).await;
        self.change("sso.removed", "DELETE", "/sso", Value::Null).await;
    }

    async fn through_the_ai_agent(&mut self, server: &Server) {
        let (site, nothing) = (|rest| server.site_path(rest), || Value::Null);
        let model = json!({"provider": "openai-compatible", "model": "none", "url": "http://127.0.0.1:1/v1"});
        let model = self.add("model.added", "/models", model).await;
        self.change("model.updated", "PATCH", &model, json!({"model": "other"})).await;
        let rename = json!({"changes": [{"path": ["model"], "from": "other", "to": "third"}]});
        self.change("model.updated", "POST", &format!("{model}/edits"), rename).await;
        self.change("model.removed", "DELETE", &model, nothing()).await;
        self.change("secret.set", "PUT", "/flows/secrets/KEY", json!({"value": "hush"})).await;
        self.change("secret.removed", "DELETE", "/flows/secrets/KEY", nothing()).await;
        let source = self.add("source.added", &site("/sources"), json!({"url": "http://127.0.0.1:1/help/"})).await;
        self.change("source.removed", "DELETE", &source, nothing()).await;
        let file = json!([{"name": "Imported", "messages": ["Hello"]}]);
        self.change("scenarios.imported", "POST", &site("/scenario-file"), file).await;
        self.change("sample_history.removed", "DELETE", &site("/sample-history"), nothing()).await;
        self.change("checklist.set", "PUT", &site("/checklist"), json!({"dismissed": true})).await;
    }
}

#[tokio::test]
async fn every_changing_route_writes_to_the_admin_log_or_has_a_reason_not_to() {
    let (server, receiver) = (Server::start_with(&["--allow-network", "127.0.0.1"]).await, Receiver::start(204).await);
    let mut tour = Tour::begin(&server.admin.with_header("x-pagehand-console", "1")).await;
    let (site, nothing) = (|rest| server.site_path(rest), || Value::Null);

    tour.change("site.added", "POST", "/sites", json!({"name": "Other", "origins": [ORIGIN]})).await;
    tour.change("site.updated", "PATCH", &site(""), json!({"name": "Store"})).await;
    tour.change("identity_secret.rotated", "POST", &site("/identity-secret"), nothing()).await;
    tour.change("identity_secret.retired", "DELETE", &site("/identity-secret/previous"), nothing()).await;
    tour.change("hours.set", "PUT", &site("/hours"), json!({"hours": null})).await;
    tour.change("mail.set", "PUT", &site("/mail"), json!({"reply_to": "help@example.com"})).await;
    tour.change("wording.set", "PUT", &site("/wording"), json!({"overrides": {"en": {"title": "Help"}}})).await;
    tour.change("regions.set", "PUT", &site("/regions"), json!({"private": ["#iban"], "confirm": []})).await;
    tour.change("budget.set", "PUT", &site("/budget"), json!({"monthly": 50})).await;
    tour.change("live_view.set", "PUT", &site("/live-view"), json!({"hosts": ["https://cdn.example.com"]})).await;
    tour.edit("live_view.set", &site("/live-view/edits")).await;
    tour.change("retention.set", "PUT", &site("/retention"), json!({"days": 30})).await;
    tour.change("suggestions.set", "PUT", &site("/suggestions"), json!({"enabled": false})).await;
    tour.edit("suggestions.set", &site("/suggestions/edits")).await;
    let ratings = json!({"after_ai_answers": false, "after_resolving": true});
    tour.change("ratings.set", "PUT", &site("/ratings"), ratings).await;
    tour.edit("ratings.set", &site("/ratings/edits")).await;
    tour.change("assignment.set", "PUT", &site("/assignment"), json!({"in_turn": false, "load": 3})).await;
    tour.edit("assignment.set", &site("/assignment/edits")).await;
    tour.change("resolving.set", "PUT", &site("/resolving"), json!({"idle_minutes": 60})).await;
    tour.edit("resolving.set", &site("/resolving/edits")).await;
    tour.change("weekly_report.set", "PUT", &site("/weekly-report"), json!({"members": [], "time_zone": "UTC"})).await;
    tour.edit("weekly_report.set", &site("/weekly-report/edits")).await;
    let policy = json!({"name": "refund", "policy": {"off": true}});
    tour.change("policy.set", "PUT", &site("/policies"), policy).await;
    tour.edit("policy.set", &site("/policies/edits?name=refund")).await;
    tour.edit("site.updated", &site("/edits")).await;
    for setting in ["hours", "mail", "wording", "retention", "regions", "budget"] {
        tour.edit(&format!("{setting}.set"), &server.site_path(&format!("/{setting}/edits"))).await;
    }

    for (subject, list, body) in [
        ("article", "/articles", json!({"title": "Hours", "text": "Open on Mondays."})),
        ("scenario", "/scenarios", json!({"name": "Greeting", "messages": ["Hello"]})),
        ("canned_reply", "/canned-replies", json!({"name": "hi", "text": "Hello"})),
    ] {
        let path = tour.add(&format!("{subject}.added"), &site(list), body.clone()).await;
        tour.change(&format!("{subject}.updated"), "PUT", &path, body).await;
        tour.edit(&format!("{subject}.updated"), &format!("{path}/edits")).await;
        tour.change(&format!("{subject}.removed"), "DELETE", &path, nothing()).await;
    }
    let tag = tour.add("tag.added", &site("/tags"), json!({"name": "billing"})).await;
    tour.change("tag.renamed", "PUT", &tag, json!({"name": "invoices"})).await;
    tour.change("tag.removed", "DELETE", &tag, nothing()).await;
    tour.change("article.added", "POST", &site("/article-files?name=returns.md"), json!("Within 30 days.")).await;

    let flow: Value = serde_json::from_str(include_str!("../../../examples/flows/ai.json")).unwrap();
    let draft = server.admin.expect("PUT", &site("/flow"), json!({"flow": flow, "revision": 0})).await;
    tour.change("flow.published", "POST", &site("/flow/versions"), json!({"revision": draft["revision"]})).await;
    tour.change("flow.unpublished", "DELETE", &site("/flow/published"), nothing()).await;

    let webhook = json!({"url": receiver.url, "events": ["call.ended"]});
    let webhook = tour.change("webhook.added", "POST", &site("/webhooks"), webhook).await;
    let webhook = format!("/webhooks/{}", text(&webhook["id"]));
    tour.change("webhook.updated", "PATCH", &webhook, json!({"enabled": false})).await;
    let turn_on = json!({"changes": [{"path": ["enabled"], "from": false, "to": true}]});
    tour.change("webhook.updated", "POST", &format!("{webhook}/edits"), turn_on).await;
    tour.change("webhook.secret_rotated", "POST", &format!("{webhook}/secret"), nothing()).await;
    tour.change("webhook.removed", "DELETE", &webhook, nothing()).await;

    let page = server.visitor(json!([function("get_cart", json!({}))])).await;
    let is_listed = async || server.admin.get(&site("/functions")).await.to_string().contains("get_cart").then_some(());
    eventually("the function is in the catalogue", is_listed).await;
    tour.change("function.forgotten", "DELETE", &site("/functions?name=get_cart"), nothing()).await;
    let visitor = format!("/visitors/{}", text(&server.admin.get(&page.path("")).await["visitor"]["id"]));
    tour.change("visitor.blocked", "PUT", &format!("{visitor}/blocked"), json!({"blocked": true})).await;
    tour.change("visitor.erased", "DELETE", &visitor, nothing()).await;

    tour.through_single_sign_on(&server).await;
    let member = json!({"email": "maya@example.com", "name": "Maya", "role": "member"});
    let member = tour.add("member.added", "/members", member).await;
    tour.change("member.updated", "PATCH", &member, json!({"role": "admin"})).await;
    let rename = json!({"changes": [{"path": ["name"], "from": "Maya", "to": "Mia"}]});
    tour.change("member.updated", "POST", &format!("{member}/edits"), rename).await;
    let link = tour.change("password.link_created", "POST", &format!("{member}/password-link"), nothing()).await;
    let choice = json!({"secret": text(&link["url"]).split_once('#').unwrap().1, "password": PASSWORD});
    tour.change("password.changed", "POST", "/password-link", choice).await;
    tour.change("member.removed", "DELETE", &member, nothing()).await;
    let change = json!({"current": PASSWORD, "new": PASSWORD, "keep_tokens": true});
    tour.change("password.changed", "POST", "/session/password", change).await;
    let token = tour.add("token.created", "/tokens", json!({"name": "Script"})).await;
    tour.change("token.revoked", "DELETE", &token, nothing()).await;

    tour.through_the_second_factor(&server).await;
    tour.through_channels(&server).await;
    tour.through_the_ai_agent(&server).await;
    tour.change("site.deleted", "DELETE", &site(""), nothing()).await;

    assert!(tour.left.is_empty(), "Log these and add them to the tour, or list them as unlogged: {:?}", tour.left);
}

#[tokio::test]
async fn a_setting_is_logged_with_its_new_values_unless_it_was_refused() {
    let server = Server::start().await;
    let latest = async || server.admin.items("/admin-log").await[0]["details"].take();
    let periods = json!([{"day": "monday", "from": "09:00", "to": "17:00"}]);
    let hours = json!({"time_zone": "Europe/Berlin", "periods": periods});
    server.admin.expect("PUT", &server.site_path("/hours"), json!({"hours": hours})).await;
    assert_eq!(server.admin.send("PUT", &server.site_path("/mail"), json!({"reply_to": "nobody"})).await.0, 400);
    assert_eq!(latest().await, json!({"site": server.site, "time_zone": "Europe/Berlin", "periods": periods}));

    let long = ["de", "en", "es", "fr", "it"].map(|tag| (tag.to_owned(), json!({"greeting": "a".repeat(500)})));
    server.admin.expect("PUT", &server.site_path("/wording"), json!({"overrides": Value::from_iter(long)})).await;
    assert!(text(&latest().await["overrides"]).ends_with('…'));
}
