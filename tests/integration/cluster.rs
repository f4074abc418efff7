//! Several servers on PostgreSQL and NATS.

use futures_util::{FutureExt, StreamExt};
use tokio_util::sync::CancellationToken;

use crate::support::{model::*, services::*, tap::Tap, *};

struct Cluster {
    servers: [Server; 3],
    postgres: Postgres,
    nats: Nats,
}

impl Cluster {
    async fn start(flags: &[&str]) -> Self {
        let (postgres, nats) = (Postgres::start(), Nats::start());
        let first = Server::start_on(&postgres.create_database(), &[&["--nats", &nats.url], flags].concat()).await;
        let (second, third) = (first.another().await, first.another().await);
        Self { servers: [first, second, third], postgres, nats }
    }

    async fn with_agent(flags: &[&str]) -> (Self, Model) {
        let model = Model::start(Dialect::Chat).await;
        let cluster = Self::start(
            &[&["--model", &model.name(), "--model-url", &model.url, "--model-key", MODEL_KEY], flags].concat(),
        )
        .await;
        cluster.servers[0].publish(serde_json::from_str(include_str!("../../examples/flows/ai.json")).unwrap()).await;
        (cluster, model)
    }

    async fn await_ready(&self) {
        for server in &self.servers {
            server.await_readiness(200).await;
        }
    }
}

fn cart() -> Value {
    json!([function("get_cart", json!({"parameters": {"properties": {"id": {"type": "integer"}}}}))])
}

fn patient_call() -> Value {
    json!({"name": "get_cart", "timeout_s": 60})
}

/// For a call whose server is about to go, so that no answer comes.
fn abandon_call(server: &Server, page: &Page) {
    tokio::spawn(server.admin.request("POST", &page.path("/calls")).json(&patient_call()).send());
}

async fn await_ending(api: &Api, call: &Value) -> String {
    let ended = async || {
        api.items("/calls").await.into_iter().find(|one| one["id"] == call["id"] && one["status"] != "pending")
    };
    ending(&eventually("the call has ended", ended).await)
}

#[tokio::test]
async fn a_member_on_one_server_calls_a_page_on_another_and_watches_on_a_third() {
    let cluster = Cluster::start(&[]).await;
    let [a, b, c] = &cluster.servers;
    let member = c.member("Member", &[&c.site]).await;
    let mut live = member.live().await;
    let mut page = b.visitor(cart()).await;
    live.expect_where("news of it", |frame| frame["conversation"] == page.conversation || frame["type"] == "resync")
        .await;
    assert_eq!(a.admin.post(&page.path("/join"), json!({})).await["online"], true);
    assert_eq!(column(&a.admin.items(&page.path("/functions")).await, "/name"), json!(["get_cart"]));

    let invalid = json!({"name": "get_cart", "arguments": {"id": "x"}});
    assert_eq!(ending(&a.admin.post(&page.path("/calls"), invalid).await), "refused/invalid_arguments");
    let once = |server: &Server| server.admin.with_header("idempotency-key", "one").call(&page, patient_call());
    let (first, second) = (once(a), once(c));
    page.answer(json!(["mug"])).await;
    assert_eq!(first.await.unwrap(), second.await.unwrap());
    page.expect_entry("the result", |entry| entry["call"]["result"] == json!(["mug"])).await;
    live.expect_where("news of it", |frame| frame["conversation"] == page.conversation).await;
    page.assert_no_call().await;

    let token = a.admin.post("/tokens", json!({"name": "Brief"})).await;
    let on_c = Api::with_token(&c.url, &text(&token["token"]));
    on_c.get("/conversations").await;
    b.admin.expect("DELETE", &format!("/tokens/{}", text(&token["id"])), Value::Null).await;
    assert_eq!(on_c.send("GET", "/conversations", Value::Null).await.0, 401);

    let id = text(&member.get("/session").await["member"]["id"]);
    a.admin.expect("DELETE", &format!("/members/{id}"), Value::Null).await;
    live.expect_close().await;
    assert_eq!(member.send("GET", "/conversations", Value::Null).await.0, 401);
}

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
async fn one_server_runs_each_turn_and_the_spending_cap_is_shared() {
    let (cluster, model) = Cluster::with_agent(&["--model-requests-per-site", "4"]).await;
    let [a, b, c] = &cluster.servers;
    model.script([Reply::call("get_cart", json!({})), Reply::text("A mug."), Reply::text("Yes."), Reply::text("Yes.")]);
    let mut page = b.visitor(cart()).await;
    page.answer(json!(["mug"])).await;
    page.expect_entry("the answer", |entry| entry["text"] == "A mug.").await;

    let ask = async |server: &Server| {
        server.admin.post(&server.site_path("/runs"), json!({"text": "Hi"})).await["reply"] == "Yes."
    };
    let answered = futures_util::future::join_all([a, b, c, a, b, c].map(ask)).await;
    assert_eq!((answered.iter().filter(|yes| **yes).count(), model.requests().len()), (2, 4));
}

#[tokio::test]
async fn a_run_follows_its_page_to_another() {
    let (mut cluster, model) = Cluster::with_agent(&[]).await;
    let [a, b, c] = &mut cluster.servers;
    a.terminate().await;
    b.terminate().await;
    model.script([Reply::call("get_cart", json!({})), Reply::call("get_cart", json!({})), Reply::text("Two mugs.")]);
    let mut page = c.visitor(cart()).await;
    let call = page.expect("call").await;
    a.restart().await;
    b.restart().await;

    let mut page = page.reconnect(b).await;
    page.give(&call, json!(["mug"])).await;
    let second =
        page.expect_where("the second call", |frame| frame["type"] == "call" && frame["id"] != call["id"]).await;
    page.give(&second, json!(["mug"])).await;
    page.expect_entry("the answer", |entry| entry["text"] == "Two mugs.").await;
    assert_eq!(column(&a.admin.items("/calls").await, "/status"), json!(["ok", "ok"]));
}

#[tokio::test]
async fn a_member_on_one_server_takes_over_from_a_run_on_a_third_and_calls() {
    let (mut cluster, model) = Cluster::with_agent(&[]).await;
    let [a, b, c] = &mut cluster.servers;
    a.terminate().await;
    b.terminate().await;
    model.script([Reply::held("Let me", &CancellationToken::new())]);
    let mut page = c.visitor(cart()).await;
    page.expect("partial").await;
    a.restart().await;
    b.restart().await;

    let mut page = page.reconnect(b).await;
    a.admin.post(&page.path("/join"), json!({})).await;
    let pending = a.admin.call(&page, patient_call());
    page.answer(json!(["mug"])).await;
    assert_eq!(pending.await.unwrap()["result"], json!(["mug"]));
    a.expect_runs(&["stopped"]).await;
}

#[tokio::test]
async fn a_server_that_is_stopped_finishes_its_run_and_another_takes_the_next() {
    let (mut cluster, model) = Cluster::with_agent(&[]).await;
    let [a, b, c] = &mut cluster.servers;
    b.terminate().await;
    c.terminate().await;
    let (gate, slow) = (CancellationToken::new(), CancellationToken::new());
    let looking = Reply::held("Let me look.", &gate).and_call("get_cart", json!({}));
    model.script([Reply::held("This keeps it up.", &slow), looking, Reply::text("A mug."), Reply::text("Blue.")]);
    a.visitor(cart()).await.expect("partial").await;
    let mut page = a.visitor(cart()).await;
    page.expect("partial").await;
    b.restart().await;
    let mut page = page.reconnect(b).await;

    a.begin_draining().await;
    page.say("Which colour?").await;
    gate.cancel();
    page.answer(json!(["mug"])).await;
    page.expect_entry("the next answer", |entry| entry["text"] == "Blue.").await;
    slow.cancel();
    assert!(a.await_exit().await.success());
    assert!(!a.log().contains("stopped waiting for runs"));
    b.expect_runs(&["completed"; 3]).await;
}

#[tokio::test]
async fn the_servers_share_one_outbox() {
    let (cluster, receiver) =
        (Cluster::start(&["--allow-network", "127.0.0.1"]).await, webhooks::Receiver::start(204).await);
    let webhook = webhooks::subscribe(&cluster.servers[0], &receiver.url, &["message.created"]).await;
    futures_util::future::join_all(cluster.servers.iter().cycle().take(9).map(|server| server.visitor(json!([]))))
        .await;
    let statuses = async || column(&webhooks::log(&cluster.servers[1], &webhook).await, "/status");
    eventually("all are delivered", async || (statuses().await == json!(vec!["delivered"; 9])).then_some(())).await;
    assert_eq!(receiver.requests().len(), 9);
}

#[tokio::test]
async fn a_run_whose_server_died_is_taken_over_or_ended() {
    let (mut cluster, model) = Cluster::with_agent(&[]).await;
    let [a, b, c] = &mut cluster.servers;
    b.terminate().await;
    c.terminate().await;
    let never = CancellationToken::new();
    model.script([Reply::call("get_cart", json!({})), Reply::held("Let me", &never), Reply::text("Second try.")]);
    let mut acted = a.visitor(cart()).await;
    let call = acted.expect("call").await;
    let mut untouched = a.visitor(cart()).await;
    untouched.expect("partial").await;
    b.restart().await;
    a.kill().await;

    let (mut acted, mut untouched) = (acted.reconnect(b).await, untouched.reconnect(b).await);
    untouched.expect_entry("the second try", |entry| entry["text"] == "Second try.").await;
    acted
        .expect_entry("the apology", |entry| entry["text"].as_str().is_some_and(|text| text.contains("interrupted")))
        .await;
    assert_eq!(await_ending(&b.admin, &call).await, "interrupted/server_restarted");
    assert_eq!(b.admin.items("/calls").await.len(), 1);
}

#[tokio::test]
async fn a_second_server_without_nats_is_refused() {
    let (postgres, nats) = (Postgres::start(), Nats::start());
    for (first, second) in [(&[][..], &[][..]), (&[], &["--nats", &nats.url]), (&["--nats", &nats.url], &[])] {
        let server = Server::start_on(&postgres.create_database(), first).await;
        let said = server.refusal(&[&["serve", "--listen", "127.0.0.1:0"], second].concat()).await;
        assert!(said.contains("give every one of them the same --nats"), "{said}");
    }
}

#[tokio::test]
async fn a_sqlite_installation_moves_to_postgresql_whole() {
    let (mut server, postgres) = (Server::start_on_sqlite(&[]).await, Postgres::start());
    let mut page = server.joined_visitor(cart()).await;
    for number in 0..210 {
        server.admin.post(&page.path("/messages"), json!({"text": format!("Teapot \0 {number}")})).await;
    }
    let pending = server.admin.call(&page, patient_call());
    page.answer(json!(["mug"])).await;
    pending.await.unwrap();
    let lists = [page.path("/entries"), "/calls".into(), "/sites".into(), "/members".into(), "/admin-log".into()];
    let read_all = async |api: &Api| futures_util::future::join_all(lists.iter().map(|list| api.items(list))).await;
    let before = read_all(&server.admin).await;

    let url = postgres.create_database();
    let copy = ["db", "copy", "--to", &url];
    assert!(server.refusal(&copy).await.contains("another Pagehand server is using it"));
    server.terminate().await;
    assert!(server.command().args(copy).output().await.unwrap().status.success());
    assert!(server.refusal(&copy).await.contains("already holds"));

    server.variables.insert("PAGEHAND_DATABASE", url);
    server.restart().await;
    assert_eq!(read_all(&server.admin).await, before);
    page.reconnect(&server).await.say("Kettle").await;
    for word in ["teap", "kettle"] {
        assert_eq!(server.admin.items(&format!("/conversations?q={word}")).await.len(), 1);
    }
}

#[tokio::test]
async fn a_call_asks_only_the_servers_that_hold_the_visitors_pages() {
    let cluster = Cluster::start(&[]).await;
    let [a, b, c] = &cluster.servers;
    let spy = async_nats::ConnectOptions::with_user_and_password("pagehand".into(), "p@ss".into());
    let spy = spy.connect(&cluster.nats.url).await.unwrap();
    let mut first = b.joined_visitor(cart()).await;
    let mut asked = spy.subscribe("pagehand.*.*.pages").await.unwrap();
    spy.flush().await.unwrap();
    let call = async |from: &Server, page: &mut Page, body: Value| {
        let pending = from.admin.call(page, body);
        page.answer(json!(1)).await;
        assert_eq!(ending(&pending.await.unwrap()), "ok");
    };
    for from in [a, b] {
        call(from, &mut first, patient_call()).await;
    }
    spy.flush().await.unwrap();
    assert!(asked.next().now_or_never().is_none(), "a server was asked by name");

    // With tabs on two servers, each is found from anywhere.
    let mut second = first.new_tab(c, cart()).await;
    for from in [a, b, c] {
        call(from, &mut second, patient_call()).await;
        let named = json!({"name": "get_cart", "page": first.hello["page"]});
        call(from, &mut first, named).await;
    }
    asked.next().await.unwrap();
}

#[tokio::test]
async fn tabs_that_connected_while_nats_was_away_are_all_found_once_it_is_back() {
    let mut cluster = Cluster::start(&[]).await;
    let [a, b, c] = &cluster.servers;
    let first = b.joined_visitor(cart()).await;
    cluster.nats.crash();
    c.await_readiness(503).await;
    let _second = first.new_tab(c, cart()).await;
    cluster.nats.resume();
    for from in [a, b, c] {
        eventually("both are found", async || (from.admin.items(&first.path("/pages")).await.len() == 2).then_some(()))
            .await;
    }
}

#[tokio::test]
async fn a_call_makes_six_round_trips_to_postgresql() {
    let (postgres, nats) = (Postgres::start(), Nats::start());
    let holder = Server::start_on(&postgres.create_database(), &["--nats", &nats.url]).await;
    let mut page = holder.joined_visitor(cart()).await;
    let tap = Tap::start(holder.postgres_url().unwrap()).await;
    let caller = Server::start_in(&Place { database: tap.url.clone(), ..holder.place() }, &["--nats", &nats.url]).await;
    let mut admin = Api::anonymous(&caller.url);
    admin.headers = holder.admin.headers.clone();
    // A statement's first use on a connection costs one more, and the server renews its lease meanwhile.
    let mut trips = Vec::new();
    for number in 0..20 {
        let before = tap.round_trips();
        let pending = admin.with_header("idempotency-key", &number.to_string()).call(&page, patient_call());
        page.answer(json!(1)).await;
        assert_eq!(ending(&pending.await.unwrap()), "ok");
        trips.push(tap.round_trips() - before);
    }
    assert_eq!(trips.iter().min(), Some(&6), "{trips:?}");
}

#[tokio::test]
async fn a_write_that_is_held_up_holds_up_no_other_conversation() {
    let postgres = Postgres::start();
    let server = Server::start_on(&postgres.create_database(), &[]).await;
    let (held, mut free) = (server.joined_visitor(cart()).await, server.joined_visitor(cart()).await);
    let (holder, connection) =
        tokio_postgres::connect(server.postgres_url().unwrap(), tokio_postgres::NoTls).await.unwrap();
    tokio::spawn(connection);
    let hold = format!(
        "BEGIN; LOCK canned_replies; SELECT 1 FROM conversations WHERE id = '{}' FOR UPDATE",
        held.conversation
    );
    holder.batch_execute(&hold).await.unwrap();
    let post = |path: String, body: Value| tokio::spawn(server.admin.request("POST", &path).json(&body).send());
    let stuck = [
        post(held.path("/messages"), json!({"text": "Hello"})),
        post(server.site_path("/canned-replies"), json!({"name": "hi", "text": "Hello"})),
    ];
    let both_wait = || server.place().select("SELECT COUNT(*) FROM pg_locks WHERE NOT granted") == ["2"];
    eventually("both wait", async || both_wait().then_some(())).await;

    free.say("Anyone?").await;
    server.admin.post(&free.path("/messages"), json!({"text": "Yes"})).await;
    let pending = server.admin.call(&free, patient_call());
    free.answer(json!(1)).await;
    assert_eq!(ending(&pending.await.unwrap()), "ok");
    server.visitor(cart()).await;
    server.member("Colleague", &[]).await;
    assert!(both_wait());
    holder.batch_execute("COMMIT").await.unwrap();
    for request in stuck {
        assert_eq!(request.await.unwrap().unwrap().status(), 200);
    }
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
        let are_on =
            |jobs: &Vec<Value>| jobs.len() == 10 && jobs.iter().all(|job| on.iter().any(|id| job["server"] == *id));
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
    const PAGES: u64 = 100;
    let postgres = Postgres::start();
    let tap = Tap::start(&postgres.create_database()).await;
    let server = Server::start_on(&tap.url, &[]).await;
    let mut pages = Vec::new();
    for _ in 0..PAGES {
        let mut page = server.visitor(json!([])).await;
        page.send(json!({"type": "open"})).await;
        page.expect("outlook").await;
        pages.push(page);
    }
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
