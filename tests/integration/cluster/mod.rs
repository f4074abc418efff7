//! Several servers on PostgreSQL and NATS.

mod assignment;
mod batches;
mod failures;
mod finding_pages;
mod grants;
mod load;
mod runs;
mod sso;
mod telegram;

use futures_util::{FutureExt, StreamExt};
use tokio_util::sync::CancellationToken;

use crate::support::{
    model::*,
    push::{PushService, settle},
    services::*,
    tap::Tap,
    *,
};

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
        cluster.servers[0]
            .publish(serde_json::from_str(include_str!("../../../examples/flows/ai.json")).unwrap())
            .await;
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
    a.admin.post(&a.site_path("/canned-replies"), json!({"name": "Thanks", "text": "Thank you"})).await;
    live.expect_where("news of it", |frame| frame["subject"] == "settings" && frame["site"] == a.site).await;

    page.declare(json!([function("card", json!({"sensitive": true}))])).await;
    let detached = a.admin.post(&page.path("/calls"), json!({"name": "card", "wait": false})).await;
    page.answer(json!("4111")).await;
    assert_eq!(crate::acting::read_when_ended(&c.admin, &detached).await["result"], "4111");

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
async fn one_server_alerts_for_all_and_another_takes_over() {
    let (mut cluster, service) = (Cluster::start(&["--allow-network", "127.0.0.1"]).await, PushService::start().await);
    let phone = service.phone(&cluster.servers[2], ADMIN_EMAIL, "phone").await;
    let mut tab = cluster.servers[1].admin.live().await;
    for server in &cluster.servers {
        server.visitor(json!([])).await;
    }
    settle(&cluster.servers[0]).await;
    let pushes = phone.pushes().await;
    assert_eq!(pushes.len(), 3);
    for push in &pushes {
        tab.expect_where("the same alert", |frame| frame["alert"] == push["alert"]).await;
    }

    // The first to start has the jobs.
    cluster.servers[0].terminate().await;
    cluster.servers[1].visitor(json!([])).await;
    assert_eq!(phone.await_push().await["claims"]["key"], pushes[0]["claims"]["key"]);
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
