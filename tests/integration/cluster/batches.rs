//! Calls that begin or end together are written together, and still fare each by itself.

use super::*;

const CALLS: usize = 16;

struct Crowd {
    server: Server,
    pages: Vec<Page>,
    /// Another program's connection to the database.
    other: tokio_postgres::Client,
    _postgres: Postgres,
}

impl Crowd {
    async fn start() -> Self {
        let postgres = Postgres::start();
        let server = Server::start_on(&postgres.create_database(), &[]).await;
        let mut pages = Vec::new();
        for _ in 0..CALLS {
            pages.push(server.joined_visitor(cart()).await);
        }
        let other = server.place().connect().await;
        Self { server, pages, other, _postgres: postgres }
    }

    /// Each page returns its number. The first call's end is held up until the others wait behind it. Gives the
    /// statuses of the answers.
    async fn end_calls_together(&mut self) -> Vec<u16> {
        let (mut requests, mut calls) = (Vec::new(), Vec::new());
        for page in &mut self.pages {
            let request = self.server.admin.request("POST", &page.path("/calls")).json(&patient_call());
            requests.push(tokio::spawn(request.send()));
            calls.push(page.expect("call").await);
        }
        self.other.batch_execute("BEGIN; LOCK entries IN SHARE MODE").await.unwrap();
        for (number, call) in calls.iter().enumerate() {
            self.pages[number].give(call, json!(number)).await;
            self.pages[number].round_trip().await;
            if number == 0 {
                self.server.place().await_a_wait_for_a_lock().await;
            }
        }
        self.other.batch_execute("COMMIT").await.unwrap();
        let answers = futures_util::future::join_all(requests).await;
        answers.into_iter().map(|answer| answer.unwrap().unwrap().status().as_u16()).collect()
    }
}

#[tokio::test]
async fn calls_that_end_together_share_a_transaction() {
    let mut crowd = Crowd::start().await;
    assert_eq!(crowd.end_calls_together().await, [200; CALLS]);
    let place = crowd.server.place();
    let numbers: Vec<_> = (0..CALLS).map(|number| number.to_string()).collect();
    assert_eq!(place.select("SELECT result FROM calls WHERE status = 'ok' ORDER BY id"), numbers);
    assert!(place.select("SELECT DISTINCT xmin::text FROM calls").len() < CALLS);
}

#[tokio::test]
async fn calls_that_begin_together_each_keep_their_own_values() {
    let mut crowd = Crowd::start().await;
    // Half have no key. The others' look like parts of a statement, or of an array.
    let key = |number: usize| (number % 2 == 1).then(|| format!(r#"NULL,{{rows}} ?1 $1 '"{number}"#));
    crowd.other.batch_execute("BEGIN; LOCK entries IN SHARE MODE").await.unwrap();
    let mut pending = Vec::new();
    for (number, page) in crowd.pages.iter().enumerate() {
        let admin = &crowd.server.admin;
        let api = key(number).map_or_else(|| admin.clone(), |key| admin.with_header("idempotency-key", &key));
        pending.push(api.call(page, json!({"name": "get_cart", "arguments": {"id": number}, "timeout_s": 60})));
    }
    crowd.server.place().await_a_wait_for_a_lock().await;
    crowd.other.batch_execute("COMMIT").await.unwrap();

    let place = crowd.server.place();
    let mut frames = Vec::new();
    for page in &mut crowd.pages {
        frames.push(page.expect("call").await);
    }
    assert!(place.select("SELECT DISTINCT xmin::text FROM calls").len() < CALLS);
    for (number, (page, pending)) in crowd.pages.iter_mut().zip(pending).enumerate() {
        page.give(&frames[number], Value::Null).await;
        assert_eq!(ending(&pending.await.unwrap()), "ok");
        let stored = place.select(&format!(
            "SELECT c.arguments || COALESCE(c.idempotency_key, 'none') FROM calls c
             JOIN entries e ON (e.conversation_id, e.seq, e.call_id) = (c.conversation_id, c.entry_seq, c.id)
             WHERE c.conversation_id = '{}'",
            page.conversation
        ));
        assert_eq!(stored, [format!("{}{}", json!({"id": number}), key(number).unwrap_or("none".into()))]);
    }
}

#[tokio::test]
async fn a_write_that_fails_takes_no_other_call_with_it() {
    let mut crowd = Crowd::start().await;
    crowd.other.batch_execute("ALTER TABLE calls ADD CHECK (result <> '7')").await.unwrap();
    let mut expected = [200; CALLS];
    expected[7] = 500;
    assert_eq!(crowd.end_calls_together().await, expected);
    let stored = crowd.server.place().select("SELECT id FROM calls WHERE status = 'ok'");
    assert_eq!(stored.len(), CALLS - 1);
}

#[tokio::test]
async fn a_call_in_a_locked_conversation_waits_alone() {
    let mut crowd = Crowd::start().await;
    let lock = format!("BEGIN; SELECT 1 FROM conversations WHERE id = '{}' FOR UPDATE", crowd.pages[0].conversation);
    crowd.other.batch_execute(&lock).await.unwrap();
    let held = crowd.server.admin.call(&crowd.pages[0], patient_call());
    crowd.server.place().await_a_wait_for_a_lock().await;

    let free = crowd.server.admin.call(&crowd.pages[1], patient_call());
    crowd.pages[1].answer(json!(1)).await;
    assert_eq!(ending(&free.await.unwrap()), "ok");
    crowd.other.batch_execute("COMMIT").await.unwrap();
    crowd.pages[0].answer(json!(1)).await;
    assert_eq!(ending(&held.await.unwrap()), "ok");
}

#[tokio::test]
async fn a_batch_that_is_stuck_lets_later_calls_pass() {
    let mut crowd = Crowd::start().await;
    let held = crowd.server.admin.call(&crowd.pages[0], patient_call());
    let call = crowd.pages[0].expect("call").await;
    crowd.other.batch_execute("BEGIN; SELECT 1 FROM calls FOR UPDATE").await.unwrap();
    crowd.pages[0].give(&call, json!(1)).await;
    crowd.server.place().await_a_wait_for_a_lock().await;

    let free = crowd.server.admin.call(&crowd.pages[1], patient_call());
    crowd.pages[1].answer(json!(1)).await;
    assert_eq!(ending(&free.await.unwrap()), "ok");
    crowd.other.batch_execute("COMMIT").await.unwrap();
    assert_eq!(ending(&held.await.unwrap()), "ok");
}
