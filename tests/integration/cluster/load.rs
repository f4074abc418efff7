//! What PostgreSQL is asked to do.

use super::*;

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
    let holder = server.place().connect().await;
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
