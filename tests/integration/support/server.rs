use std::{
    collections::HashMap,
    fs::{self, File},
    path::PathBuf,
    process::{ExitStatus, Stdio},
    sync::Arc,
};

use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

use super::{services::run_sql, template::Template, *};

pub const ORIGIN: &str = "https://shop.example.com";
pub const ADMIN_EMAIL: &str = "admin@example.com";
pub const PASSWORD: &str = "correct horse battery";

type Variables = HashMap<&'static str, String>;

/// The admin and the site that most tests begin with.
#[derive(Clone)]
pub(super) struct Furnishing {
    token: String,
    site: String,
    identity_secret: String,
}

impl Furnishing {
    pub async fn add(binary: impl Fn() -> Command) -> Self {
        let member = ["member", "add", ADMIN_EMAIL, "--name", "Admin", "--role", "admin", "--password-stdin"];
        run_command(binary(), &member).await;
        let token = run_command(binary(), &["token", "add", ADMIN_EMAIL]).await;
        let site = run_command(binary(), &["site", "add", "Shop", "--origin", ORIGIN]).await;
        Self { token: text(&token["token"]), site: text(&site["key"]), identity_secret: text(&site["identity_secret"]) }
    }
}

async fn run_command(mut command: Command, args: &[&str]) -> Value {
    let mut process = command
        .args(args)
        .arg("--json")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // Most commands exit without reading it.
    let _ = process.stdin.take().unwrap().write_all(format!("{PASSWORD}\r\n").as_bytes()).await;
    let output = process.wait_with_output().await.unwrap();
    assert!(output.status.success(), "pagehand {args:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A server process with a site and an admin.
pub struct Server {
    pub url: String,
    pub site: String,
    pub identity_secret: String,
    /// Calls the API with the admin's token.
    pub admin: Api,
    pub stdout: Lines<BufReader<ChildStdout>>,
    /// Those of its next start, and of its commands.
    pub variables: Variables,
    process: Child,
    flags: Vec<String>,
    folder: Arc<TempDir>,
}

impl Server {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    pub async fn start_with(flags: &[&str]) -> Self {
        Self::start_from(Template::usual().await, flags).await
    }

    /// For what concerns SQLite alone.
    pub async fn start_on_sqlite(flags: &[&str]) -> Self {
        Self::start_from(Template::on_sqlite().await, flags).await
    }

    async fn start_from(template: &Template, flags: &[&str]) -> Self {
        Self::start_in(&template.copy(), flags).await.with(template.furnishing.clone())
    }

    pub async fn start_on(database: &str, flags: &[&str]) -> Self {
        let server = Self::launch_new(database, flags).await;
        let furnishing = Furnishing::add(|| server.command()).await;
        server.with(furnishing)
    }

    fn with(mut self, Furnishing { token, site, identity_secret }: Furnishing) -> Self {
        (self.admin, self.site, self.identity_secret) = (Api::with_token(&self.url, &token), site, identity_secret);
        self
    }

    /// With no site and no admin.
    pub async fn start_empty(flags: &[&str]) -> Self {
        Self::launch_new(&new_database(), flags).await
    }

    /// With the same database, settings, site and admin.
    pub async fn another(&self) -> Self {
        let node = Self::launch(self.folder.clone(), self.variables.clone(), self.flags.clone(), "127.0.0.1:0").await;
        let mut node = node.expect("it starts");
        (node.site, node.admin.headers) = (self.site.clone(), self.admin.headers.clone());
        node
    }

    async fn launch_new(database: &str, flags: &[&str]) -> Self {
        Self::start_in(&Place { folder: Arc::new(TempDir::new().unwrap()), database: database.into() }, flags).await
    }

    /// With whatever is there.
    pub async fn start_in(place: &Place, flags: &[&str]) -> Self {
        let flags = flags.iter().map(ToString::to_string).collect();
        let mut variables = Variables::from([("PAGEHAND_DATABASE", place.database.clone())]);
        variables.extend(place.is_postgres().then(|| ("PAGEHAND_SECRET_KEY", "k".repeat(32))));
        Self::launch(place.folder.clone(), variables, flags, "127.0.0.1:0").await.expect("the server starts")
    }

    async fn launch(folder: Arc<TempDir>, variables: Variables, flags: Vec<String>, listen: &str) -> Option<Self> {
        let log = File::options().create(true).append(true).open(folder.path().join("log")).unwrap();
        let mut command = Place { folder: folder.clone(), database: variables["PAGEHAND_DATABASE"].clone() }.command();
        command.env("PAGEHAND_LOG", "pagehand=debug").envs(&variables).args(["serve", "--listen", listen]).args(&flags);
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap()).lines();
        let Some(line) = timeout(PATIENCE, stdout.next_line()).await.unwrap().unwrap() else {
            eprintln!("{}", fs::read_to_string(folder.path().join("log")).unwrap());
            return None;
        };
        let url = line.strip_prefix("Pagehand is listening on ").unwrap().to_owned();
        let (site, identity_secret) = Default::default();
        Some(Self {
            admin: Api::anonymous(&url),
            url,
            site,
            identity_secret,
            stdout,
            variables,
            process,
            flags,
            folder,
        })
    }

    /// Runs an admin command beside the server, and returns what it prints for `--json`.
    pub async fn cli(&self, args: &[&str]) -> Value {
        run_command(self.command(), args).await
    }

    /// The binary, in the folder that holds this server's database.
    pub fn command(&self) -> Command {
        let mut command = self.place().command();
        command.envs(&self.variables);
        command
    }

    /// What a command says that must fail.
    pub async fn refusal(&self, args: &[&str]) -> String {
        let output = timeout(PATIENCE, self.command().args(args).output()).await.unwrap().unwrap();
        assert!(!output.status.success(), "pagehand {args:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn site_path(&self, rest: &str) -> String {
        format!("/sites/{}{rest}", self.site)
    }

    pub async fn publish(&self, flow: Value) {
        std::fs::write(self.file("flow.json"), flow.to_string()).unwrap();
        self.cli(&["flow", "publish", "flow.json", "--site", &self.site]).await;
    }

    /// A member who is no admin, and has the given sites.
    pub async fn member(&self, name: &str, sites: &[&str]) -> Api {
        let email = format!("{}@example.com", name.to_lowercase());
        let member = json!({"email": email, "name": name, "role": "member", "password": PASSWORD, "sites": sites});
        self.admin.post("/members", member).await;
        Api::with_token(&self.url, &text(&self.cli(&["token", "add", &email]).await["token"]))
    }

    /// A visitor who has written once.
    pub async fn visitor(&self, functions: Value) -> Page {
        let mut page = Page::open(self, json!({"declarations": {"version": 1, "functions": functions}})).await;
        page.say("Hello").await;
        page
    }

    /// Such a visitor, whose conversation the admin has joined.
    pub async fn joined_visitor(&self, functions: Value) -> Page {
        let page = self.visitor(functions).await;
        self.admin.post(&page.path("/join"), json!({})).await;
        page
    }

    pub async fn kill(&mut self) {
        self.process.kill().await.unwrap();
    }

    /// Sets one of `prlimit`'s limits on the running process.
    pub async fn limit(&self, limit: &str) {
        assert!(Command::new("prlimit").args(["--pid", &self.pid(), limit]).status().await.unwrap().success());
    }

    pub fn memory_kib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    fn pid(&self) -> String {
        self.process.id().unwrap().to_string()
    }

    pub async fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", "kill -s $0 $1", name, &self.pid()]).status().await.unwrap().success());
    }

    /// Stops it as a service manager would.
    pub async fn terminate(&mut self) -> ExitStatus {
        self.signal("TERM").await;
        self.await_exit().await
    }

    /// Tells it to stop, and returns once it says so.
    pub async fn begin_draining(&self) {
        self.signal("TERM").await;
        self.await_readiness(503).await;
    }

    pub async fn await_readiness(&self, status: u16) {
        let ask = async || self.admin.send("GET", &format!("{}/readyz", self.url), Value::Null).await.0;
        eventually("/readyz is as expected", async || (ask().await == status).then_some(())).await;
    }

    pub async fn await_exit(&mut self) -> ExitStatus {
        timeout(PATIENCE, self.process.wait()).await.unwrap().unwrap()
    }

    /// Starts it again at the same address, killing it first if it still runs.
    pub async fn restart(&mut self) {
        self.kill().await;
        let listen = self.url.trim_start_matches("http://");
        // Another test's outgoing connection can hold the port for a moment.
        let launch =
            async || Self::launch(self.folder.clone(), self.variables.clone(), self.flags.clone(), listen).await;
        let mut next = eventually("the server has started again", launch).await;
        std::mem::swap(&mut self.process, &mut next.process);
        std::mem::swap(&mut self.stdout, &mut next.stdout);
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn postgres_url(&self) -> Option<&str> {
        Some(self.variables["PAGEHAND_DATABASE"].as_str()).filter(|url| *url != SQLITE)
    }

    /// For what no route can do, such as making a row older.
    pub fn sql(&self, statements: &str) {
        self.place().sql(statements);
    }

    pub fn place(&self) -> Place {
        Place { folder: self.folder.clone(), database: self.variables["PAGEHAND_DATABASE"].clone() }
    }

    /// Those of a visitor's export.
    pub async fn episodes(&self, visitor: &Value) -> Vec<Value> {
        let export = self.admin.request("GET", &format!("/visitors/{}/export", text(visitor))).send().await.unwrap();
        let lines = export.text().await.unwrap();
        lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).unwrap().get("episode").cloned()).collect()
    }

    /// Whether `needle` is anywhere in SQLite's files, or in PostgreSQL's tables.
    pub fn has_stored(&self, needle: &str) -> bool {
        if let Some(url) = self.postgres_url() {
            let tables = "SELECT query_to_xml('TABLE ' || tablename, true, false, '') FROM pg_tables WHERE schemaname = 'public'";
            return run_sql(url, tables).iter().any(|table| table.contains(needle));
        }
        let files = ["pagehand.db", "pagehand.db-wal"].map(|name| fs::read(self.file(name)).unwrap_or_default());
        files.iter().any(|bytes| String::from_utf8_lossy(bytes).contains(needle))
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.file("log")).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}
