//! The call path under load: beside the peer and the floor, after a restart, and as things grow.

use std::{
    cell::Cell,
    path::Path,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, future::join_all, stream::FuturesUnordered};

use crate::{
    Options,
    client::Client,
    installation::{Installation, copy_of},
    report::{Report, ms_since, percentile},
    server::{Contender, Server},
    visitors::{self, RESULT, Visitor},
};

const CALL: &str = r#"{"name":"get_order","arguments":{"order":"A-1001","detail":"full","limit":10}}"#;
pub const IN_FLIGHT: usize = 64;
/// Long enough for Node's compiler, and for every database's cache.
const WARM_UP: Until = Until::Calls(15_000);
/// Visitors trickle in, as they do on a site.
pub const ARRIVING_AT_ONCE: usize = 50;
const STORED_CALLS: usize = 50_000;

#[derive(Clone, Copy)]
pub enum Until {
    Seconds(f64),
    Calls(usize),
}

pub struct Load {
    latencies_ms: Vec<f64>,
    elapsed: Duration,
    pub cpu: Duration,
}

impl Load {
    pub fn add_to(&self, report: &mut Report, name: &str) {
        let mut add = |figure, sample| report.add(&format!("{name}.{figure}"), sample);
        add("calls_per_s", self.latencies_ms.len() as f64 / self.elapsed.as_secs_f64());
        add("p50_ms", percentile(&self.latencies_ms, 50));
        add("p99_ms", percentile(&self.latencies_ms, 99));
        add("slowest_ms", percentile(&self.latencies_ms, 100));
        add("cpu_us_per_call", self.cpu_us_per_call());
    }

    fn cpu_us_per_call(&self) -> f64 {
        self.cpu.as_micros() as f64 / self.latencies_ms.len() as f64
    }
}

/// Each of `in_flight` callers makes one call after another. Every visitor is called before any is called again, in an
/// order that has nothing to do with where their rows are. Anything but the page's own result panics.
pub async fn drive(server: &Server, token: &str, visitors: &[Visitor], in_flight: usize, until: Until) -> Load {
    const PRIME: usize = 104_729;
    let ending = format!(r#""status":"ok","result":{}"#, *RESULT);
    let made = Cell::new(0);
    let call = async |client: &mut Client| {
        let visitor = &visitors[made.replace(made.get() + 1) * PRIME % visitors.len()];
        let (path, sent) = (format!("/api/v1/conversations/{}/calls", visitor.conversation), Instant::now());
        let answer = str::from_utf8(client.send("POST", &path, CALL).await).unwrap();
        assert!(answer.contains(&ending), "{answer}");
        ms_since(sent)
    };
    // A busy Node is slow to accept connections, so each has carried a call before the clock starts.
    let connect = async |_| {
        let mut client = Client::connect(&server.address, token).await;
        call(&mut client).await;
        client
    };
    let clients = join_all((0..in_flight).map(connect)).await;

    let (began, cpu_before) = (Instant::now(), server.cpu_time());
    let goes_on = || match until {
        Until::Seconds(seconds) => began.elapsed().as_secs_f64() < seconds,
        Until::Calls(calls) => made.get() < calls,
    };
    let caller = async |mut client| {
        let mut latencies_ms = Vec::new();
        while goes_on() {
            latencies_ms.push(call(&mut client).await);
        }
        latencies_ms
    };
    let latencies_ms = clients.into_iter().map(caller).collect::<FuturesUnordered<_>>().concat().await;
    Load { latencies_ms, elapsed: began.elapsed(), cpu: server.cpu_time() - cpu_before }
}

pub async fn compare(installation: &Installation, options: &Options, report: &mut Report) {
    let Installation { site, token, visitors, .. } = installation;
    let mut order = [Contender::releases(), vec![Contender::Peer]].concat();
    for _ in 0..options.rounds {
        for &contender in order.iter().chain(&[Contender::Relay]) {
            let (folder, name) = (installation.copy_for(contender), contender.name());
            let server = Server::start(contender, folder.path(), &[]).await;
            let (_pages, idle_kib) = visitors::connect_and_weigh(&server, site, visitors, ARRIVING_AT_ONCE).await;
            report.add(&format!("{name}.idle_kib_per_visitor"), idle_kib);

            drive(&server, token, visitors, IN_FLIGHT, WARM_UP).await;
            // The load that is compared lasts longer, to take in more than one of the peer's checkpoints.
            for (in_flight, length) in [(1, 1.0), (IN_FLIGHT, 3.0), (256, 1.0)] {
                let until = Until::Seconds(options.seconds * length);
                let load = drive(&server, token, visitors, in_flight, until).await;
                load.add_to(report, &format!("{name}.in_flight_{in_flight}"));
            }
            server.kill().await;
        }
        order.rotate_left(1);
    }
    for other in order.iter().filter(|contender| **contender != Contender::Pagehand).map(|other| other.name()) {
        for figure in
            ["in_flight_1.calls_per_s", "in_flight_64.calls_per_s", "in_flight_256.calls_per_s", "idle_kib_per_visitor"]
        {
            report.add_ratio(
                &format!("against_{other}.{figure}"),
                &format!("pagehand.{figure}"),
                &format!("{other}.{figure}"),
            );
        }
    }
}

/// From the start of a process that follows a `kill -9`. All the visitors come at once, and each is then called.
pub async fn restart(installation: &Installation, options: &Options, report: &mut Report) {
    let Installation { site, token, visitors, .. } = installation;
    let folder = installation.copy();
    for _ in 0..options.rounds {
        let began = Instant::now();
        let server = Server::start(Contender::Pagehand, folder.path(), &[]).await;
        let _pages = visitors::connect(&server, site, visitors, visitors.len()).await;
        report.add("restart.all_connected_s", began.elapsed().as_secs_f64());
        drive(&server, token, visitors, IN_FLIGHT, Until::Calls(visitors.len())).await;
        report.add("restart.all_called_s", began.elapsed().as_secs_f64());
        server.kill().await;
    }
}

/// The CPU time of a call with a tenth of the visitors and with all, and with ten times the calls in the log.
pub async fn growth(installation: &Installation, options: &Options, report: &mut Report) {
    let Installation { site, token, visitors, .. } = installation;
    let run = async |folder: &Path, visitors: &[Visitor], until: Until| {
        let server = Server::start(Contender::Pagehand, folder, &[]).await;
        let _pages = visitors::connect(&server, site, visitors, ARRIVING_AT_ONCE).await;
        drive(&server, token, visitors, IN_FLIGHT, WARM_UP).await;
        let load = drive(&server, token, visitors, IN_FLIGHT, until).await;
        server.stop().await;
        load.cpu_us_per_call()
    };
    let (small_log, large_log) = (installation.copy(), installation.copy());
    run(small_log.path(), visitors, Until::Calls(STORED_CALLS)).await;
    run(large_log.path(), visitors, Until::Calls(STORED_CALLS * 10)).await;
    let tenth = &visitors[..visitors.len() / 10];
    for _ in 0..options.rounds {
        for (name, folder, visitors) in [
            ("few_visitors", installation.copy(), tenth),
            ("many_visitors", installation.copy(), visitors),
            ("small_log", copy_of(small_log.path()), visitors),
            ("large_log", copy_of(large_log.path()), visitors),
        ] {
            let cost = run(folder.path(), visitors, Until::Seconds(options.seconds)).await;
            report.add(&format!("growth.{name}.cpu_us_per_call"), cost);
        }
    }
    for (ratio, large, small) in
        [("visitors", "many_visitors", "few_visitors"), ("stored_calls", "large_log", "small_log")]
    {
        let [large, small] = [large, small].map(|name| format!("growth.{name}.cpu_us_per_call"));
        report.add_ratio(&format!("growth.ten_times_the_{ratio}"), &large, &small);
    }
}
