//! A year's report with 100,000 conversations, beside a year before that has as many, and what chats feel of it.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use jiff::{Timestamp, ToSpan, tz::TimeZone};
use tokio::time::sleep;

use crate::{
    Options,
    bystanders::Bystanders,
    client::Client,
    installation::Installation,
    report::{Report, ms_since, percentile},
    server::{Contender, Server},
};

const CONVERSATIONS: f64 = 100_000.0;
const READERS: usize = 4;
/// Each with the days that it spans.
const READS: [(&str, i32, &str); 6] = [
    ("week", 7, "?"),
    ("year", 365, "?"),
    ("year_of_one_channel", 365, "?channel=email&"),
    ("year_slowest_replies", 365, "/conversations?figure=first_reply&"),
    ("year_most_calls", 365, "/conversations?figure=calls&"),
    ("year_most_tokens", 365, "/conversations?figure=spending&"),
];

pub async fn measure(installation: &Installation, options: &Options, report: &mut Report) {
    let (folder, now) = (installation.copy(), Timestamp::now());
    let conversations = (CONVERSATIONS * options.scale).ceil();
    let history = include_str!("reports.sql")
        .replace(":conversations", &conversations.to_string())
        .replace(":now", &now.as_millisecond().to_string());
    rusqlite::Connection::open(folder.path().join("pagehand.db")).unwrap().execute_batch(&history).unwrap();
    let server = Server::start(Contender::Pagehand, folder.path(), &[]).await;
    let path = |days: i32, rest: &str| {
        let from = TimeZone::UTC.to_datetime(now).date() - (days - 1).days();
        format!("/sites/{}/report{rest}from={from}&time_zone=Europe/Berlin", installation.site)
    };

    let mut client = Client::connect(&server.address, &installation.token).await;
    for (name, days, rest) in READS {
        for _ in 0..options.rounds {
            let began = Instant::now();
            let answer = client.get(&path(days, rest)).await;
            report.add(&format!("reports.{name}_ms"), ms_since(began));
            assert!(answer["items"][0].is_object() || answer["totals"]["calls"].as_u64() > Some(0), "{name} is empty");
            if name == "year" {
                for totals in [&answer["totals"], &answer["previous"]["totals"]] {
                    assert!(totals["conversations"].as_f64() >= Some(conversations));
                }
            }
        }
    }

    let lasting = Duration::from_secs_f64(options.seconds);
    for (name, readers) in [("alone", 0), ("beside_reports", READERS)] {
        let bystanders = Bystanders::start(&server, installation).await;
        let read = async |_| {
            let (mut client, began) = (Client::connect(&server.address, &installation.token).await, Instant::now());
            while began.elapsed() < lasting {
                client.get(&path(365, "?")).await;
            }
        };
        tokio::join!(join_all((0..readers).map(read)), sleep(lasting));
        let waits_ms = bystanders.stop().await;
        report.add(&format!("reports.chats_{name}.p99_ms"), percentile(&waits_ms, 99));
        report.add(&format!("reports.chats_{name}.longest_ms"), percentile(&waits_ms, 100));
    }
}
