//! Two nodes on PostgreSQL and NATS. The visitors are on one and the callers on the other, so every call crosses over.

use std::time::Instant;

use tokio::process::Command;

use crate::{
    Options,
    calls::{ARRIVING_AT_ONCE, IN_FLIGHT, Until, drive},
    installation::Installation,
    report::Report,
    server::{Contender, PAGEHAND, Server},
    services::{Nats, Postgres},
    visitors,
};

pub async fn measure(installation: &Installation, options: &Options, report: &mut Report) {
    let Installation { site, token, visitors, .. } = installation;
    let (postgres, nats, folder) = (Postgres::start_with("fsync=on"), Nats::start(), installation.copy());
    for _ in 0..options.rounds {
        let database = postgres.create_database();
        let copy = ["db", "copy", "--from", "sqlite:pagehand.db", "--to", &database];
        assert!(Command::new(PAGEHAND).args(copy).current_dir(folder.path()).output().await.unwrap().status.success());
        let flags = ["--database", &database, "--nats", &nats.url];
        let start = async || Server::start(Contender::Pagehand, folder.path(), &flags).await;
        let (callers_node, pages_node) = (start().await, start().await);
        let empty_kib = pages_node.memory_kib().await;
        let pages = visitors::connect(&pages_node, site, visitors, ARRIVING_AT_ONCE).await;
        report.add("cluster.idle_kib_per_visitor", (pages_node.memory_kib().await - empty_kib) / visitors.len() as f64);

        drive(&callers_node, token, visitors, IN_FLIGHT, Until::Seconds(1.0)).await;
        for in_flight in [1, IN_FLIGHT] {
            let cpu_before = pages_node.cpu_time();
            let mut load = drive(&callers_node, token, visitors, in_flight, Until::Seconds(options.seconds)).await;
            load.cpu += pages_node.cpu_time() - cpu_before;
            load.add_to(report, &format!("cluster.in_flight_{in_flight}"));
        }

        pages_node.kill().await;
        drop(pages);
        let began = Instant::now();
        let _pages = visitors::connect(&callers_node, site, visitors, visitors.len()).await;
        report.add("cluster.all_moved_s", began.elapsed().as_secs_f64());
        callers_node.kill().await;
    }
}
