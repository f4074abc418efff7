//! Servers, PostgreSQL and NATS that stop, freeze or come back.

use super::*;

#[tokio::test]
async fn a_server_that_dies_ends_only_its_own_calls() {
    let mut cluster = Cluster::start(&[]).await;
    let [a, b, c] = &mut cluster.servers;
    let (mut on_a, mut on_b) = (a.joined_visitor(cart()).await, b.joined_visitor(cart()).await);
    abandon_call(a, &on_b);
    let owned_by_a = on_b.expect("call").await;
    let (to_a, to_b) = (c.admin.call(&on_a, patient_call()), c.admin.call(&on_b, patient_call()));
    let (sent_to_a, sent_to_b) = (on_a.expect("call").await, on_b.expect("call").await);

    a.kill().await;
    assert_eq!(await_ending(&b.admin, &owned_by_a).await, "interrupted/server_restarted");
    let mut moved = on_a.reconnect(b).await;
    moved.give(&sent_to_a, json!("moved")).await;
    on_b.give(&sent_to_b, json!("stayed")).await;
    assert_eq!([&to_a.await.unwrap()["result"], &to_b.await.unwrap()["result"]], ["moved", "stayed"]);
}

#[tokio::test]
async fn a_frozen_server_loses_its_calls_and_serves_again_once_it_thaws() {
    let cluster = Cluster::start(&[]).await;
    let [a, b, _] = &cluster.servers;
    let mut page = b.joined_visitor(cart()).await;
    let pending = a.admin.call(&page, patient_call());
    let call = page.expect("call").await;
    a.signal("STOP").await;
    assert_eq!(await_ending(&b.admin, &call).await, "interrupted/server_restarted");

    a.signal("CONT").await;
    page.give(&call, json!("too late")).await;
    assert_eq!(ending(&pending.await.unwrap()), "interrupted/server_restarted");
    let mut on_a = a.joined_visitor(cart()).await;
    let is_online = async || (b.admin.get(&on_a.path("")).await["online"] == true).then_some(());
    eventually("the others ask it again", is_online).await;
    let pending = b.admin.call(&on_a, patient_call());
    on_a.answer(json!("thawed")).await;
    assert_eq!(pending.await.unwrap()["result"], "thawed");
}

#[tokio::test]
async fn a_dead_servers_lease_lapses_after_the_clock_has_stepped_back() {
    let mut cluster = Cluster::start(&[]).await;
    let [a, b, _] = &mut cluster.servers;
    let mut page = b.joined_visitor(cart()).await;
    abandon_call(a, &page);
    let call = page.expect("call").await;
    a.kill().await;
    b.sql("UPDATE leases SET renewed_at = renewed_at + 3600000, steady_since = steady_since + 3600000");
    assert_eq!(await_ending(&b.admin, &call).await, "interrupted/server_restarted");
}

#[tokio::test]
async fn a_server_that_cannot_write_keeps_its_lease() {
    let cluster = Cluster::start(&[]).await;
    let [a, ..] = &cluster.servers;
    let url = a.postgres_url().unwrap().to_owned();
    let count = |rows: &str| run_sql(&url, &format!("SELECT COUNT(*) FROM {rows}")).remove(0).parse::<u32>().unwrap();
    let hold = "DO $$ BEGIN LOCK canned_replies; PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN END $$";
    let holder = tokio::task::spawn_blocking({
        let url = url.clone();
        move || run_sql(&url, hold)
    });
    let sleeper = "pg_stat_activity WHERE wait_event = 'PgSleep'";
    eventually("the table is locked", async || (count(sleeper) == 1).then_some(())).await;
    for _ in 0..12 {
        let reply = json!({"name": "hi", "text": "Hello"});
        tokio::spawn(a.admin.request("POST", &a.site_path("/canned-replies")).json(&reply).send());
    }
    let all_wait = || count("pg_locks WHERE NOT granted") >= 12;
    eventually("every connection waits", async || all_wait().then_some(())).await;

    let since = run_sql(&url, "SELECT MAX(renewed_at) FROM leases").remove(0);
    let renewed = format!("leases WHERE renewed_at > {since} + 1500");
    eventually("all have renewed", async || (count(&renewed) == 3).then_some(())).await;
    assert!(all_wait());
    assert_eq!(run_sql(&url, &format!("SELECT pg_cancel_backend(pid) FROM {sleeper}")), ["t"]);
    holder.await.unwrap();
}

#[tokio::test]
async fn an_outage_of_postgresql_that_outlasts_the_leases_ends_no_call() {
    let cluster = Cluster::start(&[]).await;
    let mut page = cluster.servers[0].joined_visitor(cart()).await;
    let mut calls = Vec::new();
    for server in &cluster.servers {
        calls.push((server.admin.call(&page, patient_call()), page.expect("call").await));
    }

    // As a minute without the database leaves them.
    let url = cluster.servers[0].postgres_url().unwrap();
    let age = "UPDATE leases SET renewed_at = renewed_at - 60000, steady_since = steady_since - 60000";
    let aged_to = run_sql(url, &format!("{age} RETURNING renewed_at")).remove(0);
    let renewed = format!("SELECT COUNT(*) FROM leases WHERE renewed_at > {aged_to} + 30000");
    eventually("all have renewed", async || (run_sql(url, &renewed) == ["3"]).then_some(())).await;
    for (pending, call) in calls {
        page.give(&call, json!("kept")).await;
        assert_eq!(pending.await.unwrap()["result"], "kept");
    }
}

#[tokio::test]
async fn a_server_that_is_stopped_finishes_its_calls_first() {
    let mut cluster = Cluster::start(&[]).await;
    let [a, b, _] = &mut cluster.servers;
    let mut page = b.joined_visitor(cart()).await;
    let pending = a.admin.call(&page, patient_call());
    let call = page.expect("call").await;
    a.begin_draining().await;
    page.give(&call, json!("in time")).await;
    assert!(a.await_exit().await.success());
    assert_eq!(pending.await.unwrap()["result"], "in time");
}

#[tokio::test]
async fn a_restart_of_nats_or_postgresql_loses_nothing() {
    let mut cluster = Cluster::start(&[]).await;
    let [a, b, _] = &cluster.servers;
    let mut page = b.joined_visitor(cart()).await;

    let pending = a.admin.call(&page, patient_call());
    let call = page.expect("call").await;
    cluster.nats.crash();
    a.await_readiness(503).await;
    page.give(&call, json!("without NATS")).await;
    a.admin.post(&page.path("/messages"), json!({"text": "Sent without NATS"})).await;
    cluster.nats.resume();
    assert_eq!(pending.await.unwrap()["result"], "without NATS");
    page.expect_entry("the message", |entry| entry["text"] == "Sent without NATS").await;
    cluster.await_ready().await;

    abandon_call(a, &page);
    let call = page.expect("call").await;
    cluster.postgres.crash();
    page.give(&call, json!("without PostgreSQL")).await;
    assert_eq!(a.admin.send("POST", &page.path("/calls"), patient_call()).await.0, 503);
    page.send(json!({"type": "message", "client_id": "held", "text": "Hello?"})).await;
    assert_eq!(page.expect("problem").await["code"], "unavailable");
    cluster.postgres.resume();
    cluster.await_ready().await;
    assert_eq!(await_ending(&b.admin, &call).await, "ok");
    page.say("Hello again").await;
    page.assert_no_call().await;
    assert_eq!(a.admin.items("/calls").await.len(), 2);
}

#[tokio::test]
async fn a_server_on_another_nats_or_without_postgresql_is_not_ready_and_the_rest_are() {
    let (postgres, nats, other_nats) = (Postgres::start(), Nats::start(), Nats::start());
    let first = Server::start_on(&postgres.create_database(), &["--nats", &nats.url]).await;
    let readiness =
        async |server: &Server| first.admin.send("GET", &format!("{}/readyz", server.url), Value::Null).await;
    let mut stray = Server::start_in(&first.place(), &["--nats", &other_nats.url]).await;
    let renewals = async |count: i64| {
        let latest = || first.place().select("SELECT MIN(renewed_at) FROM leases").remove(0).parse::<i64>().unwrap();
        let until = latest() + count * 2_000;
        eventually("all have renewed", async || (latest() > until).then_some(())).await;
    };
    for wait in [0, 2] {
        renewals(wait).await;
        let (status, problem) = readiness(&stray).await;
        assert!(status == 503 && text(&problem["detail"]).contains("the same --nats"), "{problem}");
        assert_eq!(readiness(&first).await.0, 200);
    }
    stray.terminate().await;

    let tap = Tap::start(first.postgres_url().unwrap()).await;
    let cut_off = Server::start_in(&Place { database: tap.url.clone(), ..first.place() }, &["--nats", &nats.url]).await;
    assert_eq!(readiness(&cut_off).await.0, 200);
    drop(tap);
    cut_off.await_readiness(503).await;
    assert_eq!(readiness(&first).await.0, 200);
}

#[tokio::test]
async fn a_job_runs_on_one_server_and_passes_to_another_when_that_one_goes() {
    let mut cluster = Cluster::start(&[]).await;
    let [a, b, c] = &mut cluster.servers;
    let leases = |server: &Server| server.place().select("SELECT server_id FROM leases ORDER BY server_id");
    let await_jobs = async |asked: &Server, on: &[String]| {
        // The list leaves out a job that no server has.
        let are_on = |jobs: &Vec<Value>| {
            jobs.len() == asked.place().select("SELECT name FROM jobs").len().max(12)
                && jobs.iter().all(|job| on.iter().any(|id| job["server"] == *id))
        };
        eventually("every job is there", async || Some(asked.admin.items("/jobs").await).filter(are_on)).await;
    };
    let ids = leases(c);
    await_jobs(c, &ids[..1]).await;
    a.terminate().await;
    await_jobs(c, &ids[1..]).await;
    b.kill().await;
    await_jobs(c, &ids[2..]).await;

    let page = c.visitor(json!([])).await;
    let until = jiff::Timestamp::now() + std::time::Duration::from_secs(3_600);
    c.admin.post(&page.path("/snooze"), json!({"until": until.to_string()})).await;
    c.sql("UPDATE conversations SET snoozed_until = 1");
    eventually("it has woken", async || (c.admin.get(&page.path("")).await["status"] == "open").then_some(())).await;
}

/// On threads of its own, the tap goes on while the test runs SQL through it.
#[tokio::test(flavor = "multi_thread")]
async fn idle_pages_share_their_queries_and_still_get_what_was_never_announced() {
    // Well above what the background jobs ask meanwhile, however many pages there are.
    const PAGES: u64 = 150;
    let postgres = Postgres::start();
    let tap = Tap::start(&postgres.create_database()).await;
    let server = Server::start_on(&tap.url, &["--new-visitors-per-minute", "1000"]).await;
    let mut pages = Vec::new();
    for opened in 1..=PAGES {
        let mut page = server.visitor(json!([])).await;
        page.send(json!({"type": "open"})).await;
        page.expect("outlook").await;
        pages.push(page);
        // On a busy machine, the first would be closed as silent before the last has opened.
        if opened % 25 == 0 {
            futures_util::future::join_all(pages.iter_mut().map(Page::round_trip)).await;
        }
    }
    // Alerts for the new conversations are work too, and may still be under way.
    let is_idle = || server.place().select("SELECT conversation_id FROM needs").is_empty();
    eventually("the team is alerted", async || is_idle().then_some(())).await;
    let before = tap.statements();
    server.sql(&format!(
        "UPDATE conversations SET revision = 2, visitor_revision = 2 WHERE id = '{0}';
         INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, kind, author_kind, text, created_at)
         VALUES ('{0}', 2, 2, 2, 2, 'message', 'member', 'Unannounced', 0)",
        pages[0].conversation
    ));
    pages[0].expect_entry("the message", |entry| entry["text"] == "Unannounced").await;
    for page in &mut pages {
        page.expect("ping").await;
    }
    assert!(tap.statements() - before < PAGES, "{}", tap.statements() - before);
}
