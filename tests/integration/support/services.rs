//! PostgreSQL and NATS, started for the tests and the benchmark on free loopback ports.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::TcpListener,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU32, Ordering},
};

use tempfile::TempDir;

/// Stops the program once the test's end of the pipe closes, however the test ends.
const SUPERVISOR: &str = r#"exec 3<&0; "$@" & program=$!; (read -r _ <&3; kill -s "$STOP" $program) & wait $program"#;
/// Deletes a server's folder once that pipe has closed. One in a static is never dropped, and would leave gigabytes behind.
const SWEEPER: &str = r#"read -r _; for _ in $(seq 50); do [ -e "$0/postmaster.pid" ] && sleep 0.2; done; rm -rf "$0""#;
const NOBODY: u32 = 65_534;

pub(super) struct Service {
    command: Command,
    ready_line: &'static str,
    running: Option<Child>,
}

impl Service {
    pub fn new(program: PathBuf, args: &[&str], stop_signal: &str, ready_line: &'static str) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", SUPERVISOR, "sh"]).arg(program).args(args).env("STOP", stop_signal).env("LC_ALL", "C");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        Self { command, ready_line, running: None }
    }

    pub fn start(&mut self) {
        let mut child = self.command.spawn().unwrap();
        let (mut log, mut said) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        self.running = Some(child);
        while !said.contains(self.ready_line) {
            assert!(log.read_line(&mut said).unwrap() > 0, "{:?} did not start:\n{said}", self.command);
        }
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
    }

    pub fn stop(&mut self) {
        if let Some(mut child) = self.running.take() {
            child.wait().unwrap();
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Below the range from which the system picks ports for outgoing connections, so that it is free again for a restart.
pub(super) fn free_port() -> String {
    let mut ports = std::iter::repeat_with(|| rand::random_range(15_000..30_000_u16));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap().to_string()
}

fn find_program(name: &str) -> PathBuf {
    let on_path: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|one| one.path().join("bin"));
    let mut places = on_path.into_iter().chain(debian).chain(["/usr/sbin".into()]).map(|folder| folder.join(name));
    places.find(|path| path.is_file()).unwrap_or_else(|| panic!("{name} is missing; scripts/test installs it"))
}

pub struct Postgres {
    service: Service,
    port: String,
    databases: AtomicU32,
    folder: TempDir,
    _sweeper: Child,
}

impl Postgres {
    /// A killed process loses nothing that it has written, so only the machine's own crash would need fsync.
    pub fn start() -> Self {
        Self::start_with("fsync=off")
    }

    pub fn start_with(setting: &str) -> Self {
        let (folder, port) = (TempDir::with_prefix("pagehand-postgres-").unwrap(), free_port());
        let data = folder.path().to_str().unwrap();
        let mut initdb = Command::new(find_program("initdb"));
        initdb.args(["--no-sync", "--auth=trust", "--username=pagehand", "--encoding=UTF8", "--no-locale", data]);
        let args = ["-D", data, "-h", "127.0.0.1", "-p", &port, "-k", "", "-N", "400", "-c", setting];
        // On SIGQUIT it stops without a checkpoint, as in a crash.
        let mut service = Service::new(find_program("postgres"), &args, "QUIT", "ready to accept connections");
        // PostgreSQL refuses to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            std::os::unix::fs::chown(data, Some(NOBODY), Some(NOBODY)).unwrap();
            for command in [&mut initdb, &mut service.command] {
                command.uid(NOBODY).gid(NOBODY).current_dir(data);
            }
        }
        let output = initdb.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        service.start();
        let mut sweeper = Command::new("sh");
        sweeper.args(["-c", SWEEPER, data]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { service, port, databases: AtomicU32::new(0), _sweeper: sweeper.spawn().unwrap(), folder }
    }

    /// Returns the URL of a new, empty database.
    pub fn create_database(&self) -> String {
        self.copy_database("/template1")
    }

    /// Returns the URL of a copy of the database at this URL, to which nobody may be connected.
    pub fn copy_database(&self, url: &str) -> String {
        let original = url.rsplit_once('/').unwrap().1;
        let name = format!("test_{}", self.databases.fetch_add(1, Ordering::Relaxed));
        let url = |name| format!("postgres://pagehand@127.0.0.1:{}/{name}", self.port);
        run_sql(&url("postgres"), &format!("CREATE DATABASE {name} TEMPLATE {original} STRATEGY file_copy"));
        url(&name)
    }

    /// Restarts it with the `server.crt`, `server.key` and `ca.crt` of a folder, and one of `pg_hba.conf`'s methods.
    pub fn require_tls(&mut self, certificates: &Path, method: &str) {
        self.crash();
        let data = self.folder.path();
        for name in ["server.crt", "server.key", "ca.crt"] {
            fs::copy(certificates.join(name), data.join(name)).unwrap();
            std::os::unix::fs::chown(data.join(name), Some(data.metadata().unwrap().uid()), None).unwrap();
        }
        fs::write(data.join("postgresql.auto.conf"), "ssl = on\nssl_ca_file = 'ca.crt'\n").unwrap();
        fs::write(data.join("pg_hba.conf"), format!("hostssl all all all {method}\n")).unwrap();
        self.resume();
    }

    pub fn crash(&mut self) {
        self.service.stop();
    }

    pub fn resume(&mut self) {
        self.service.start();
    }
}

/// Returns the first column of every row.
pub fn run_sql(url: &str, statements: &str) -> Vec<String> {
    let first_column = |message| match message {
        postgres::SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
        _ => None,
    };
    // The client has a runtime of its own, which cannot start inside the test's.
    let run = || postgres::Client::connect(url, postgres::NoTls).unwrap().simple_query(statements).unwrap();
    std::thread::scope(|scope| scope.spawn(run).join().unwrap()).into_iter().filter_map(first_column).collect()
}

pub struct Nats {
    service: Service,
    pub url: String,
}

impl Nats {
    pub fn start() -> Self {
        let port = free_port();
        let args = ["--addr", "127.0.0.1", "--port", &port, "--user", "pagehand", "--pass", "p@ss"];
        let mut service = Service::new(find_program("nats-server"), &args, "KILL", "Server is ready");
        service.start();
        Self { service, url: format!("nats://pagehand:p%40ss@127.0.0.1:{port}") }
    }

    pub fn crash(&mut self) {
        self.service.stop();
    }

    pub fn resume(&mut self) {
        self.service.start();
    }
}
