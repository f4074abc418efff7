//! The load generator. `docs/benchmarks.md` says what each part measures, and how.

mod bystanders;
mod calls;
mod client;
mod cluster;
mod first_token;
mod history;
mod inbox;
mod installation;
mod jobs;
mod relay;
mod report;
mod reports;
mod search;
mod server;
#[allow(dead_code, reason = "only the tests crash them")]
#[path = "../../tests/integration/support/services.rs"]
mod services;
#[path = "../../tests/integration/support/tap.rs"]
mod tap;
mod views;
mod visitors;

use std::{fs::File, io::Write, path::PathBuf, process::Command, time::Instant};

use clap::{Parser, ValueEnum};
use installation::Installation;
use report::{Report, percentile};

const SERVER_CORE: &str = "0";
const GENERATOR_CORE: &str = "1";

#[derive(Parser)]
#[command(bin_name = "bench/run")]
pub struct Options {
    /// What to measure [default: all but the search and the cluster]
    parts: Vec<Part>,
    /// The binary of an earlier release, to measure beside this one in `calls`, `jobs`, `search` and `cluster`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[arg(long)]
    json: bool,
    #[arg(long, default_value = "10000")]
    visitors: usize,
    #[arg(long, default_value = "5")]
    rounds: usize,
    /// How long each load lasts. The one behind the ratios lasts three times as long
    #[arg(long, default_value = "4")]
    seconds: f64,
    /// Multiplies the sizes in `jobs`, `reports` and `search`
    #[arg(long, default_value = "1")]
    scale: f64,
    /// The folder of the `questions-*.json` for `search`
    #[arg(long, env = "PAGEHAND_CASES", value_name = "FOLDER", required_if_eq("parts", "search"))]
    cases: Option<PathBuf>,
    /// An embedding server, to measure `search` by meaning too
    #[arg(long, value_name = "URL")]
    embedding_url: Option<String>,
    #[arg(long, value_name = "PROVIDER:NAME", default_value = "openai-compatible:default")]
    embedding_model: String,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
    #[arg(long, hide = true)]
    relay: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Calls,
    Restart,
    Growth,
    FirstToken,
    Inbox,
    Jobs,
    Reports,
    Views,
    /// Needs --cases
    Search,
    /// Needs PostgreSQL and nats-server installed
    Cluster,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let options = Options::parse();
    if options.relay {
        return relay::serve().await;
    }
    let pin = Command::new("taskset").args(["-apc", GENERATOR_CORE, &std::process::id().to_string()]).output();
    assert!(pin.expect("taskset is installed").status.success(), "the benchmark needs two cores");

    if let Some(binary) = &options.baseline {
        server::BASELINE.set(binary.canonicalize().expect("the baseline exists")).unwrap();
    }
    let mut report = Report::default();
    report.add("disk.fsync_ms", fsync_ms());
    let installation = Installation::seed(if options.parts == [Part::Search] { 0 } else { options.visitors }).await;
    let on_sqlite = [
        Part::Calls,
        Part::Restart,
        Part::Growth,
        Part::FirstToken,
        Part::Inbox,
        Part::Jobs,
        Part::Reports,
        Part::Views,
    ];
    for part in if options.parts.is_empty() { &on_sqlite[..] } else { &options.parts } {
        match part {
            Part::Calls => calls::compare(&installation, &options, &mut report).await,
            Part::Restart => calls::restart(&installation, &options, &mut report).await,
            Part::Growth => calls::growth(&installation, &options, &mut report).await,
            Part::FirstToken => first_token::measure(&installation, &options, &mut report).await,
            Part::Cluster => cluster::measure(&installation, &options, &mut report).await,
            Part::Jobs => jobs::measure(&installation, &options, &mut report).await,
            Part::Reports => reports::measure(&installation, &options, &mut report).await,
            Part::Views => views::measure(&installation, &options, &mut report).await,
            Part::Search => search::measure(&installation, &options, &mut report).await,
            Part::Inbox => inbox::measure(&installation, &options, &mut report).await,
        }
        report.add("disk.fsync_ms", fsync_ms());
    }
    if options.json { println!("{:#}", report.to_json()) } else { print!("{report}") }
}

/// The median, for appending 4 KiB in the folder that holds the databases.
fn fsync_ms() -> f64 {
    let folder = installation::scratch_folder();
    let mut file = File::create(folder.path().join("probe")).unwrap();
    let append = |_| {
        let began = Instant::now();
        file.write_all(&[1; 4096]).and_then(|()| file.sync_all()).unwrap();
        report::ms_since(began)
    };
    percentile(&(0..200).map(append).collect::<Vec<_>>(), 50)
}
