use futures_util::future::join_all;

use super::*;
use crate::assignment::{Colleague, assign_in_turn, system_events};

#[tokio::test]
async fn two_servers_that_both_have_the_job_assign_each_conversation_once() {
    let (postgres, nats) = (Postgres::start(), Nats::start());
    let a = Server::start_on(&postgres.create_database(), &["--nats", &nats.url]).await;
    let holder = async || a.place().select("SELECT server_id FROM jobs WHERE name = 'assignment'").pop();
    // The first goes on with it, as a server does until it notices that it was taken for dead.
    eventually("the first has the job", &holder).await;
    a.sql("DELETE FROM jobs WHERE name = 'assignment'");
    let b = a.another().await;
    eventually("the second has it too", &holder).await;

    let _team = (Colleague::arrive(&a, "Ann").await, Colleague::arrive(&b, "Bob").await);
    let pages = join_all([&a, &b].repeat(7).into_iter().map(|server| server.visitor(json!([])))).await;
    assign_in_turn(&b, 6, json!({})).await;
    let assigned = async || column(&a.admin.items(&a.site_path("/assignment/members")).await, "/assigned");
    eventually("both are full", async || (assigned().await == json!([0, 6, 6])).then_some(())).await;
    let threads = join_all(pages.iter().map(|page| system_events(&a, page))).await;
    let mut counts: Vec<_> = threads.iter().map(|events| events.as_array().unwrap().len()).collect();
    counts.sort();
    assert_eq!(counts, [[0; 2].as_slice(), &[1; 12]].concat());
}
