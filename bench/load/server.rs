//! A server under test: a process that is pinned to one core.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    sync::OnceLock,
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::{SERVER_CORE, client::Client};

pub static BASELINE: OnceLock<PathBuf> = OnceLock::new();
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/peer/dist/server.js");

#[derive(Clone, Copy, PartialEq)]
pub enum Contender {
    Pagehand,
    /// An earlier release.
    Baseline,
    Peer,
    Relay,
}

impl Contender {
    /// The oldest first.
    pub fn releases() -> Vec<Self> {
        BASELINE.get().map(|_| Self::Baseline).into_iter().chain([Self::Pagehand]).collect()
    }

    /// Of a release.
    pub fn binary(self) -> &'static Path {
        BASELINE
            .get()
            .filter(|_| self == Self::Baseline)
            .map_or(env!("CARGO_BIN_EXE_pagehand").as_ref(), PathBuf::as_path)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pagehand => "pagehand",
            Self::Baseline => "baseline",
            Self::Peer => "peer",
            Self::Relay => "relay",
        }
    }
}

pub struct Server {
    pub contender: Contender,
    pub address: String,
    process: Child,
}

impl Server {
    /// On the `pagehand.db` in `folder`.
    pub async fn start(contender: Contender, folder: &Path, flags: &[&str]) -> Self {
        let mut command = Command::new("taskset");
        command.args(["-c", SERVER_CORE]);
        match contender {
            Contender::Pagehand | Contender::Baseline => {
                command.arg(contender.binary()).args(["serve", "--listen", "127.0.0.1:0", "--log", "error"])
            }
            Contender::Peer => command.args(["node", "--expose-gc", PEER, "pagehand.db"]),
            Contender::Relay => command.arg(std::env::current_exe().unwrap()).arg("--relay"),
        };
        let mut process =
            command.args(flags).current_dir(folder).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let address = line.expect("the server starts").split_once("http://").unwrap().1.to_owned();
        Self { contender, address, process }
    }

    pub async fn kill(mut self) {
        self.process.kill().await.unwrap();
    }

    /// Lets Pagehand fold its write-ahead log into the database's file.
    pub async fn stop(mut self) {
        Command::new("sh").args(["-c", "kill $0", &self.process.id().unwrap().to_string()]).status().await.unwrap();
        assert!(self.process.wait().await.unwrap().success());
    }

    /// User and system time of all its threads.
    pub fn cpu_time(&self) -> Duration {
        let stat = self.proc_file("stat");
        let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
        Duration::from_millis(ticks.map(|ticks| ticks.parse::<u64>().unwrap() * 10).sum())
    }

    /// Resident memory that is not a mapped file, once the peer has collected its garbage.
    pub async fn memory_kib(&self) -> f64 {
        Client::connect(&self.address, "").await.send("GET", "/healthz", "").await;
        let status = self.proc_file("status");
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    fn proc_file(&self, name: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{name}", self.process.id().unwrap())).unwrap()
    }
}
