//! Two servers on PostgreSQL and NATS. The visitors are on one and the callers on the other, so every call crosses over.

use std::time::{Duration, Instant};

use tempfile::TempDir;
use tokio::{process::Command, time::sleep};

use crate::{
    Options,
    calls::{ARRIVING_AT_ONCE, IN_FLIGHT, Until, drive},
    installation::Installation,
    report::Report,
    server::{Contender, Server},
    services::{Nats, Postgres},
    tap::Tap,
    visitors,
};

/// Every socket has one heartbeat in this time.
const HEARTBEAT: Duration = Duration::from_secs(20);
const COUNTED_CALLS: usize = 2_000;

struct Trial<'a> {
    release: Contender,
    installation: &'a Installation,
    nats: &'a Nats,
    folder: TempDir,
    database: String,
}

pub async fn measure(installation: &Installation, options: &Options, report: &mut Report) {
    let (postgres, nats) = (Postgres::start_with("fsync=on"), Nats::start());
    let mut releases = Contender::releases();
    for _ in 0..options.rounds {
        for release in &releases {
            Trial::new(*release, installation, &postgres, &nats).await.time(options, report).await;
        }
        releases.reverse();
    }
    for release in &releases {
        Trial::new(*release, installation, &postgres, &nats).await.count(report).await;
    }
    if releases.len() > 1 {
        for figure in ["in_flight_64.calls_per_s", "idle_kib_per_visitor", "idle_statements_per_s"] {
            let [ours, theirs, ratio] =
                ["pagehand", "baseline", "against_baseline"].map(|name| format!("cluster.{name}.{figure}"));
            report.add_ratio(&ratio, &ours, &theirs);
        }
    }
}

impl<'a> Trial<'a> {
    async fn new(release: Contender, installation: &'a Installation, postgres: &Postgres, nats: &'a Nats) -> Self {
        let (folder, database) = (installation.copy_for(release), postgres.create_database());
        let mut copy = Command::new(release.binary());
        copy.args(["db", "copy", "--from", "sqlite:pagehand.db", "--to", &database]).current_dir(folder.path());
        assert!(copy.output().await.unwrap().status.success());
        Self { release, installation, nats, folder, database }
    }

    async fn start(&self, database: &str) -> Server {
        Server::start(self.release, self.folder.path(), &["--database", database, "--nats", &self.nats.url]).await
    }

    fn name(&self, figure: &str) -> String {
        format!("cluster.{}.{figure}", self.release.name())
    }

    async fn time(&self, options: &Options, report: &mut Report) {
        let Installation { site, token, visitors, .. } = self.installation;
        let (callers_server, pages_server) = (self.start(&self.database).await, self.start(&self.database).await);
        let (pages, idle_kib) = visitors::connect_and_weigh(&pages_server, site, visitors, ARRIVING_AT_ONCE).await;
        report.add(&self.name("idle_kib_per_visitor"), idle_kib);

        drive(&callers_server, token, visitors, IN_FLIGHT, Until::Seconds(1.0)).await;
        for (in_flight, length) in [(1, 1.0), (IN_FLIGHT, 3.0)] {
            let (cpu_before, until) = (pages_server.cpu_time(), Until::Seconds(options.seconds * length));
            let mut load = drive(&callers_server, token, visitors, in_flight, until).await;
            load.cpu += pages_server.cpu_time() - cpu_before;
            load.add_to(report, &self.name(&format!("in_flight_{in_flight}")));
        }

        pages_server.kill().await;
        drop(pages);
        let began = Instant::now();
        let _pages = visitors::connect(&callers_server, site, visitors, visitors.len()).await;
        report.add(&self.name("all_moved_s"), began.elapsed().as_secs_f64());
        callers_server.kill().await;
    }

    /// Apart from the timing, since the taps cost time.
    async fn count(&self, report: &mut Report) {
        let Installation { site, token, visitors, .. } = self.installation;
        let (callers_tap, pages_tap) = (Tap::start(&self.database).await, Tap::start(&self.database).await);
        let (callers_server, pages_server) = (self.start(&callers_tap.url).await, self.start(&pages_tap.url).await);
        let _pages = visitors::connect(&pages_server, site, visitors, ARRIVING_AT_ONCE).await;
        drive(&callers_server, token, visitors, IN_FLIGHT, Until::Calls(COUNTED_CALLS)).await;

        let before = callers_tap.round_trips();
        drive(&callers_server, token, visitors, IN_FLIGHT, Until::Calls(COUNTED_CALLS)).await;
        report.add(
            &self.name("round_trips_per_call"),
            (callers_tap.round_trips() - before) as f64 / COUNTED_CALLS as f64,
        );

        let statements = || callers_tap.statements() + pages_tap.statements();
        let (before, idle) = (statements(), 2 * HEARTBEAT);
        sleep(idle).await;
        report.add(&self.name("idle_statements_per_s"), (statements() - before) as f64 / idle.as_secs_f64());
        callers_server.kill().await;
        pages_server.kill().await;
    }
}
