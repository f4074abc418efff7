//! What the console reads, with 100,000 conversations and 2 million entries, and with a tenth of that.

use std::{path::Path, time::Instant};

use crate::{
    Options,
    client::Client,
    installation::Installation,
    report::{Report, ms_since, percentile},
    server::{Contender, Server},
};

const SIZES: [(&str, usize); 2] = [("tenth", 10_000), ("full", 100_000)];
const REQUESTS: usize = 31;
/// Each finds something at either size. A `#` stands for a conversation's number.
const READS: [(&str, &str); 12] = [
    ("list", "/conversations"),
    ("list_waiting", "/conversations?status=open&order=waiting"),
    ("list_mine", "/conversations?status=open&view=mine"),
    ("list_of_visitor", "/conversations?visitor=vis_#"),
    ("thread", "/conversations/con_#/entries"),
    ("search_common_word", "/conversations?q=order"),
    ("search_rare_word", "/conversations?q=ref#"),
    ("search_two_words", "/conversations?q=order+ref#"),
    ("audit", "/calls"),
    ("audit_by_conversation", "/calls?conversation=con_#"),
    ("audit_by_user", "/calls?user=user_#"),
    ("audit_by_function_and_status", "/calls?function=get_order&status=timeout"),
];

pub async fn measure(installation: &Installation, options: &Options, report: &mut Report) {
    let mut servers = Vec::new();
    for (size, conversations) in SIZES {
        let folder = installation.copy();
        fill(folder.path(), conversations);
        servers.push((size, conversations, Server::start(Contender::Pagehand, folder.path(), &[]).await, folder));
    }
    for (name, path) in READS {
        for _ in 0..options.rounds {
            for (size, conversations, server, _) in &servers {
                let (mut client, mut times) = (Client::connect(&server.address, &installation.token).await, Vec::new());
                for _ in 0..REQUESTS {
                    let path = path.replace('#', &rand::random_range(1..=*conversations).to_string());
                    let began = Instant::now();
                    let answer = client.get(&path).await;
                    times.push(ms_since(began));
                    assert!(answer["items"][0].is_object(), "{path} found nothing");
                }
                report.add(&format!("inbox.{name}.{size}_ms"), percentile(&times, 50));
            }
        }
        let [tenth, full] = SIZES.map(|(size, _)| format!("inbox.{name}.{size}_ms"));
        report.add_ratio(&format!("inbox.{name}.ratio"), &full, &tenth);
    }
}

fn fill(folder: &Path, conversations: usize) {
    let connection = rusqlite::Connection::open(folder.join("pagehand.db")).unwrap();
    connection.execute_batch(&include_str!("inbox.sql").replace(":conversations", &conversations.to_string())).unwrap();
}
