//! Data that an earlier release stored. `tests/fixtures/format-1/README.md` says what the fixtures hold.

use std::{fs, path::PathBuf, process::Output, sync::Arc};

use futures_util::future::join_all;
use tempfile::TempDir;

use crate::support::{services::*, smtp::Smtp, webhooks::Receiver, *};

/// Their work was cut off by the kill, so opening them changes them.
const CUT_OFF: [&str; 4] = ["call_sent", "awaiting_approval", "awaiting_consent", "running_at_kill"];

/// A copy of a fixture, which no server has opened yet.
struct Fixture {
    place: Place,
    source: PathBuf,
    known: Value,
}

impl Fixture {
    fn new() -> Self {
        Self::in_database(new_database())
    }

    fn in_database(database: String) -> Self {
        let place = Place { folder: Arc::new(TempDir::new().unwrap()), database };
        let kind = if place.is_postgres() { "postgres" } else { "sqlite" };
        let source = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(kind);
        if place.is_postgres() {
            place.sql(&fs::read_to_string(source.join("pagehand.sql")).unwrap());
        } else {
            fs::copy(source.join("pagehand.db"), place.file("pagehand.db")).unwrap();
        }
        fs::create_dir(place.file("pagehand-files")).unwrap();
        for file in fs::read_dir(source.join("pagehand-files")).unwrap().flatten() {
            fs::copy(file.path(), place.file("pagehand-files").join(file.file_name())).unwrap();
        }
        let (now, never) = (jiff::Timestamp::now().as_millisecond(), 9_000_000_000_000_i64);
        place.sql(&format!(
            "UPDATE sessions SET expires_at = {never}; UPDATE mailings SET sent_at = {now};
             UPDATE conversations SET snoozed_until = {never} WHERE status = 'snoozed';
             UPDATE deliveries SET due_at = {now} WHERE status = 'pending'"
        ));
        Self { known: serde_json::from_slice(&fs::read(source.join("known.json")).unwrap()).unwrap(), place, source }
    }

    async fn serve(&self, flags: &[&str]) -> Server {
        let mut server = Server::start_in(&self.place, flags).await;
        server.admin = Api::with_token(&server.url, &text(&self.known["token"]));
        server.site = text(&self.known["sites"]["shop"]["key"]);
        server
    }

    async fn list_sites(&self) -> Output {
        self.place.command().args(["site", "list"]).output().await.unwrap()
    }

    async fn refusal(&self) -> String {
        let output = self.list_sites().await;
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }

    fn format(&self) -> String {
        self.place.select("SELECT CAST(COUNT(*) AS TEXT) FROM migrations").remove(0)
    }

    fn path(&self, conversation: &str, rest: &str) -> String {
        format!("/conversations/{}{rest}", text(&self.known["conversations"][conversation]["id"]))
    }

    /// The conversation's visitor, back in their browser.
    async fn page(&self, server: &Server, conversation: &str, functions: Value) -> Page {
        let token = &self.known["conversations"][conversation]["token"];
        Page::open(server, json!({"token": token, "declarations": {"version": 1, "functions": functions}})).await
    }

    /// Every answer that the release gave is given again, with no field changed or missing.
    async fn assert_answers(&self, api: &Api) {
        let answers: Value = serde_json::from_slice(&fs::read(self.source.join("answers.json")).unwrap()).unwrap();
        let cut_off = CUT_OFF.map(|label| &self.known["conversations"][label]["id"]);
        let is_cut_off = |item: &Value| cut_off.contains(&&item["id"]) || cut_off.contains(&&item["conversation"]);
        let mut compared = 0;
        for (path, old) in answers.as_object().unwrap() {
            if is_cut_off(old) || cut_off.iter().any(|id| path.contains(&text(id))) {
                continue;
            }
            let mut both = [old.clone(), api.get(path).await];
            for items in both.iter_mut().filter_map(|answer| answer.get_mut("items")?.as_array_mut()) {
                items.retain(|item| !is_cut_off(item));
            }
            assert_kept(&both[0], &both[1], path);
            compared += 1;
        }
        assert!(compared > 180, "{compared}");
    }
}

fn assert_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old.iter().filter(|(key, _)| *key != "snoozed_until") {
                assert_kept(old, new.get(key).unwrap_or(&json!("(missing)")), &format!("{place} {key}"));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "{place}");
            old.iter()
                .zip(new)
                .enumerate()
                .for_each(|(at, (old, new))| assert_kept(old, new, &format!("{place} {at}")));
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

#[tokio::test]
async fn format_1_opens_whole_and_a_running_server_outlives_new_columns() {
    let fixture = Fixture::new();
    let server = fixture.serve(&[]).await;
    fixture.assert_answers(&server.admin).await;
    assert_eq!(server.admin.get(&server.site_path("/resolving")).await, json!({"idle_minutes": null}));
    if fixture.place.is_postgres() {
        // One table to a transaction, or this could deadlock with a job that reads two.
        let add = "SELECT format('BEGIN; ALTER TABLE %I ADD added BIGINT; COMMIT;', tablename)
                   FROM pg_tables WHERE schemaname = 'public'";
        fixture.place.sql(&fixture.place.select(add).concat());
        fixture.assert_answers(&server.admin).await;
    }

    crate::reports::assert_agrees_with_threads(&server).await;
    let unsummed =
        "SELECT id FROM spending WHERE site_key NOT IN (SELECT site_key FROM monthly_spending WHERE unpriced > 0)";
    assert!(fixture.place.select(unsummed).is_empty(), "an earlier run's cost is unknown, not zero");
    let unanswered = server.admin.get(&server.site_path("/unanswered?from=2020-01-01T00:00:00Z")).await;
    assert_eq!(unanswered["items"][0]["question"], "I need a person");

    let calls = server.admin.items("/calls").await;
    for (label, expected) in [
        ("sent_to_page", "interrupted/server_restarted"),
        ("sent_by_flow", "interrupted/server_restarted"),
        ("awaiting_approval", "refused/server_restarted"),
        ("awaiting_consent", "refused/server_restarted"),
    ] {
        assert_eq!(ending(calls.iter().find(|call| call["id"] == fixture.known["calls"][label]).unwrap()), expected);
    }
    for file in fixture.known["attachments"].as_object().unwrap().values() {
        let response =
            server.admin.request("GET", &format!("/attachments/{}", text(&file["id"]))).send().await.unwrap();
        assert_eq!(response.text().await.unwrap(), file["contents"]);
    }
    let cookie = format!("pagehand_session={}", text(&fixture.known["session"]));
    let sessions = Api::anonymous(&server.url).with_header("cookie", &cookie).items("/sessions").await;
    assert!(sessions.iter().any(|session| session["current"] == true && session["way"].is_null()));
    Api::console(&server.url, ADMIN_EMAIL).await.get("/session").await;
    Api::with_token(&server.url, &text(&fixture.known["read_only_token"])).get("/conversations").await;
    assert_eq!(server.admin.get(&server.site_path("/checklist")).await["dismissed"], true);
    server.admin.get(&format!("{}/mail/{}/unsubscribe", server.url, text(&fixture.known["mail_link"]))).await;
}

#[tokio::test]
async fn what_was_under_way_in_format_1_goes_on() {
    let (fixture, receiver, smtp) = (Fixture::new(), Receiver::start(204).await, Smtp::start().await);
    let now = jiff::Timestamp::now().as_millisecond();
    let calls = text(&fixture.known["conversations"]["joined"]["id"]);
    fixture.place.sql(&format!(
        "UPDATE webhooks SET url = '{}'; UPDATE conversations SET visitor_acted_at = {now} WHERE id = '{calls}'",
        receiver.url
    ));
    let queued = fixture.place.select("SELECT id FROM deliveries WHERE status = 'pending' AND channel = 'webhook'");
    let mail = ["--smtp-url", &smtp.url, "--mail-from", "support@example.com", "--allow-network", "127.0.0.1"];
    let server = fixture.serve(&mail).await;

    // One more was still in the journal.
    let sent: Vec<_> = receiver.await_requests(queued.len() + 1).await.into_iter().map(|(id, _)| id).collect();
    assert!(queued.len() == 4 && queued.iter().all(|id| sent.contains(id)), "{sent:?}");
    let is_mailed =
        async || Some(smtp.recipients()).filter(|to| to.len() >= 5 && to.contains(&"queued@example.com".into()));
    eventually("the queued mail has left", is_mailed).await;

    let mut page = fixture.page(&server, "waiting_at_ask", json!([])).await;
    page.say("A1001").await;
    page.expect_entry("the run's next step", |entry| entry["text"] == "Looking up order A1001.").await;
    let in_test =
        server.admin.post(&fixture.path("draft_test_waiting_at_ask", "/test-runs"), json!({"text": "7"})).await;
    assert_eq!(in_test["reply"], "Draft: Looking up order 7.");
    let draft = server.admin.get(&format!("/runs/{}", text(&in_test["run"]))).await["flow_version"].take();
    assert!(
        server.admin.get(&server.site_path(&format!("/flow/versions/{draft}"))).await.to_string().contains("Draft: ")
    );

    let run = async |label: &str| {
        let body = json!({"text": "Hello", "conversation": fixture.known["conversations"][label]["id"]});
        server.admin.send("POST", &server.site_path("/runs"), body).await
    };
    assert_eq!(run("by_api_run").await.1["reply"], "The flow is listening.");
    assert_eq!(run("with_flow").await.0, 404);

    // A postponed handoff lets the flow go on. One that was made does not.
    let mut handed_off = fixture.page(&server, "handed_off", json!([])).await;
    handed_off.say("Anyone?").await;
    let mut postponed = fixture.page(&server, "handoff_postponed", json!([])).await;
    postponed.say("Anyone?").await;
    postponed.expect_entry("the flow", |entry| entry["text"] == "The flow is listening.").await;
    for page in [&handed_off, &postponed] {
        let conversation = server.admin.get(&page.path("")).await;
        assert!(conversation["with_ai"] == false && conversation["waiting_since"].is_string(), "{conversation}");
    }
    assert_eq!(server.admin.items(&handed_off.path("/runs")).await.len(), 1);

    let mut page = fixture.page(&server, "joined", json!([function("f", json!({}))])).await;
    server.admin.post(&page.path("/join"), json!({})).await;
    let pending = server.admin.call(&page, json!({"name": "f"}));
    page.answer(json!("ran")).await;
    assert_eq!(pending.await.unwrap()["result"], "ran");
    let (retry, path) = (&fixture.known["idempotent_request"], fixture.path("calls", "/calls"));
    let again =
        server.admin.with_header("idempotency-key", &text(&retry["key"])).post(&path, retry["body"].clone()).await;
    assert_eq!(again["id"], fixture.known["calls"]["idempotent"]);
    let reply =
        server.admin.send("POST", &fixture.path("user_superseded", "/messages"), json!({"text": "Hello"})).await;
    assert_eq!(reply.1["code"], "superseded");
}

#[tokio::test]
async fn format_1_gains_its_episodes_and_authors_where_they_can_be_known() {
    let fixture = Fixture::new();
    let (server, members) = (fixture.serve(&[]).await, &fixture.known["members"]);
    for (label, expected) in [
        ("by_renamed_member", json!([members["renamed"], members["renamed"]])),
        ("by_removed_member", json!([members["removed"]])),
        ("by_token", json!([members["admin"]])),
        ("by_namesakes", json!([null, null])),
    ] {
        let mut replies = server.admin.items(&fixture.path(label, "/entries")).await;
        replies.retain(|entry| entry["kind"] == "message" && entry["author"]["kind"] != "visitor");
        assert_eq!(column(&replies, "/member"), expected, "{label}");
    }
    for (label, expected, repliers) in [
        ("with_flow", vec![""], json!([null])),
        ("waiting_without_flow", vec!["needed"], json!([null])),
        ("handoff_postponed", vec!["needed"], json!([null])),
        ("resolved_without_reply", vec!["resolved"], json!([null])),
        ("two_episodes", vec!["needed handed_off replied resolved"; 2], json!([members["plain"], members["admin"]])),
        (
            "reopened_by_member",
            vec!["needed handed_off replied resolved", "replied"],
            json!([members["plain"], members["plain"]]),
        ),
    ] {
        let episodes = server.episodes(&fixture.known["conversations"][label]["visitor"]).await;
        assert_eq!(episodes.iter().map(milestones).collect::<Vec<_>>(), expected, "{label}");
        assert_eq!(column(&episodes, "/person_replied_by"), repliers, "{label}");
    }
}

#[tokio::test]
async fn format_1_is_indexed_anew() {
    let fixture = Fixture::new();
    let renamed =
        "UPDATE visitors SET verified = replace(verified, 'Verified user', 'Renamed') WHERE user_id = 'user-1'";
    fixture.place.sql(renamed);
    let server = fixture.serve(&[]).await;
    let waiting = "SELECT subject FROM search_backlog";
    eventually("all is indexed", async || fixture.place.select(waiting).is_empty().then_some(())).await;
    for (words, label) in [("ubersicht", "attachments"), ("renamed", "user_current")] {
        let found = server.admin.items(&format!("/conversations?q={words}")).await;
        assert!(found.iter().any(|one| one["id"] == fixture.known["conversations"][label]["id"]), "{words}");
    }
    assert_eq!(server.admin.items("/conversations?q=queued@example.com").await.len(), 1);
    let users = server.admin.items(&server.site_path("/visitors?q=user-2@example.com")).await;
    assert_eq!(column(&users, "/user/id"), json!(["user-2"]));
    assert_eq!(server.admin.items(&server.site_path("/passages?q=ruckgabe")).await[0]["heading"], "Refunds");
}

/// The fixture has rows in every table that it knew, so this notices one that an erasure does not reach.
#[tokio::test]
async fn deleting_format_1s_sites_leaves_only_the_team() {
    let fixture = Fixture::new();
    let server = fixture.serve(&[]).await;
    let delete = async |site: &str| {
        server.admin.expect("DELETE", &format!("/sites/{site}"), Value::Null).await;
        let is_done = async || fixture.place.select("SELECT subject FROM erasures").is_empty().then_some(());
        eventually("its data is deleted", is_done).await;
    };
    let mut others = server.admin.items("/sites").await;
    others.retain(|site| site["key"] != server.site);
    let of_others = async || {
        let site = text(&others[0]["key"]);
        let lists = [format!("/sites/{site}/passages?q=refund"), format!("/conversations?site={site}")];
        join_all(lists.iter().map(|list| server.admin.items(list))).await
    };
    let before = of_others().await;
    delete(&server.site).await;
    assert_eq!(of_others().await, before);
    for site in &others {
        delete(&text(&site["key"])).await;
    }

    // The fixture is a backup, which that release made with stray copies of rows.
    let in_file = |name| {
        fs::read(fixture.place.file(name))
            .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("Where is my order?"))
    };
    eventually("their text leaves the file", async || (!in_file("pagehand.db")).then_some(())).await;
    assert!(fixture.place.is_postgres() || in_file("pagehand.db.format-1.backup"));

    let columns = match fixture.place.is_postgres() {
        true => {
            "SELECT table_name AS owner, column_name AS name FROM information_schema.columns WHERE table_schema = 'public'"
        }
        false => {
            "SELECT t.name AS owner, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        }
    };
    // Tokens and the day's counts expire, and a member's unsent file belongs to no site.
    let tables = fixture.place.select(&format!(
        "SELECT DISTINCT CAST(owner AS TEXT) FROM ({columns}) AS c WHERE owner NOT IN ('tokens', 'share_counts', 'attachments')
         AND name IN ('site_key', 'visitor_id', 'conversation_id', 'run_id', 'article_id', 'subject')"
    ));
    // Mails to members are the team's.
    fixture
        .place
        .sql("DELETE FROM deliveries WHERE payload LIKE '{\"type\":\"alert%' OR payload LIKE '%password_link%'");
    assert!(tables.len() > 20, "{tables:?}");
    for table in tables {
        assert!(fixture.place.select(&format!("SELECT 'a row' FROM {table}")).is_empty(), "{table}");
    }
    let unsent = fixture.known["unsent_attachment"].to_string();
    let kept = || fixture.place.select("SELECT id FROM attachments").into_iter().any(|id| !unsent.contains(&id));
    eventually("its files are deleted", async || (!kept()).then_some(())).await;
}

#[tokio::test]
async fn a_migrated_database_has_the_tables_of_a_new_one() {
    let (fixture, new) = (Fixture::new(), Server::start_empty(&[]).await);
    assert!(fixture.list_sites().await.status.success());
    let schema = match fixture.place.is_postgres() {
        true => {
            "SELECT concat_ws(' ', table_name, column_name, data_type, collation_name, is_nullable, column_default)
             FROM information_schema.columns WHERE table_schema = 'public'
             UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1"
        }
        false => "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name",
    };
    let tables = new.place().select(schema);
    assert_eq!(fixture.place.select(schema), tables);
    let sorts_by_locale = |column: &&String| column.contains(" text ") && !column.contains(" text C ");
    assert_eq!(tables.iter().filter(|_| fixture.place.is_postgres()).find(sorts_by_locale), None);
}

#[tokio::test]
async fn a_migration_that_fails_changes_nothing_and_sqlite_is_backed_up_before_one() {
    let fixture = Fixture::new();
    let backup = fixture.place.file("pagehand.db.format-1.backup");
    let old_rows = "SELECT id || ' ' || with_ai || ' ' || visitor_acted_at FROM conversations ORDER BY id";
    let before = fixture.place.select(old_rows);
    // The migration meets this near its end.
    fixture.place.sql("CREATE TABLE episodes (obstacle BIGINT)");
    let said = fixture.refusal().await;
    assert!(said.contains("Migration 2 failed, so the database is as it was") && said.contains("episodes"), "{said}");
    assert_eq!((fixture.format(), &fixture.place.select(old_rows), backup.exists()), ("1".into(), &before, false));

    fixture.place.sql("DROP TABLE episodes");
    assert!(fixture.list_sites().await.status.success());
    assert_ne!(fixture.format(), "1");
    if !fixture.place.is_postgres() {
        fs::rename(backup, fixture.place.file("pagehand.db")).unwrap();
        assert_eq!((fixture.format(), fixture.place.select(old_rows)), ("1".into(), before));
    }
}

#[tokio::test]
async fn a_newer_format_or_an_edited_migration_is_refused_by_name() {
    let fixture = Fixture::new();
    assert!(fixture.list_sites().await.status.success());
    fixture.place.sql("INSERT INTO migrations (version, applied_by) VALUES (1000, '99.0.0')");
    let said = fixture.refusal().await;
    assert!(said.contains(&format!("format {}, from Pagehand 99.0.0", fixture.format())), "{said}");
    fixture
        .place
        .sql("DELETE FROM migrations WHERE version = 1000; UPDATE migrations SET checksum = 'other' WHERE version = 2");
    assert!(fixture.refusal().await.contains("Migration 2 in this Pagehand is not the one"));
}

#[tokio::test]
async fn nothing_migrates_sqlite_under_an_older_server() {
    let fixture = Fixture::in_database(SQLITE.into());
    // What every release holds while it serves.
    let older_server = fs::File::create(fixture.place.file("pagehand.db.lock")).unwrap();
    older_server.lock().unwrap();
    assert!(fixture.refusal().await.contains("An older Pagehand server is using the database"));
    assert_eq!(fixture.format(), "1");
}

/// As `docs/cluster.md` says to.
#[tokio::test]
async fn a_cluster_is_upgraded_by_stopping_every_server_and_starting_the_new_ones() {
    let (postgres, nats) = (Postgres::start(), Nats::start());
    let fixture = Fixture::in_database(postgres.create_database());
    let older_server = fixture.place.connect().await;
    // What every release holds while it serves.
    older_server.batch_execute(&format!("SELECT pg_advisory_lock_shared({}, 0)", 0x7068_0003)).await.unwrap();
    let too_early =
        fixture.place.command().args(["serve", "--listen", "127.0.0.1:0", "--nats", &nats.url]).output().await.unwrap();
    for said in [String::from_utf8(too_early.stderr).unwrap(), fixture.refusal().await] {
        assert!(said.contains("Stop every server before you upgrade"), "{said}");
    }
    assert_eq!(fixture.format(), "1");

    older_server.batch_execute("SELECT pg_advisory_unlock_all()").await.unwrap();
    let flags = ["--nats", &nats.url];
    let servers = join_all([(); 3].map(|()| fixture.serve(&flags))).await;
    for server in &servers {
        server.await_readiness(200).await;
    }
    let mut page = fixture.page(&servers[1], "waiting_at_ask", json!([])).await;
    page.say("A1001").await;
    page.expect_entry("the run's next step", |entry| entry["text"] == "Looking up order A1001.").await;
}

#[tokio::test]
async fn format_1_moves_from_sqlite_to_postgresql_whatever_the_order_of_its_tables() {
    let (mut fixture, postgres) = (Fixture::in_database(SQLITE.into()), Postgres::start());
    // As a rebuild leaves it: after the tables that refer to it.
    let members = fixture.place.select("SELECT sql FROM sqlite_schema WHERE name = 'members'").remove(0);
    fixture.place.sql(&format!(
        "PRAGMA foreign_keys = OFF; {}; INSERT INTO rebuilt SELECT * FROM members; DROP TABLE members;
         ALTER TABLE rebuilt RENAME TO members",
        members.replacen("members", "rebuilt", 1)
    ));
    let url = postgres.create_database();
    let copied = fixture.place.command().args(["db", "copy", "--to", &url]).output().await.unwrap();
    assert!(copied.status.success(), "{}", String::from_utf8_lossy(&copied.stderr));
    fixture.place.database = url;
    fixture.assert_answers(&fixture.serve(&[]).await.admin).await;
    assert_eq!(
        fixture.place.select("SELECT conname FROM pg_constraint WHERE conname = 'sessions_member_id_fkey'").len(),
        1
    );
}
