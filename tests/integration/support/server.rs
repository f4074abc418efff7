use std::{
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

use super::*;

pub const ORIGIN: &str = "https://shop.example.com";
pub const ADMIN_EMAIL: &str = "admin@example.com";
pub const PASSWORD: &str = "correct horse battery";

/// The binary, with none of the developer's own settings.
pub fn pagehand() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pagehand"));
    command.env_clear().kill_on_drop(true);
    command
}

/// A server process with a site and an admin.
pub struct Server {
    pub url: String,
    pub site: String,
    pub identity_secret: String,
    /// Calls the API with the admin's token.
    pub admin: Api,
    pub stdout: Lines<BufReader<ChildStdout>>,
    process: Child,
    flags: Vec<String>,
    folder: Arc<TempDir>,
}

impl Server {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    pub async fn start_with(flags: &[&str]) -> Self {
        let mut server = Self::start_empty(flags).await;
        server.cli(&["member", "add", ADMIN_EMAIL, "--name", "Admin", "--role", "admin", "--password-stdin"]).await;
        let token = server.cli(&["token", "add", ADMIN_EMAIL]).await;
        server.admin = Api::with_token(&server.url, &text(&token["token"]));
        let site = server.cli(&["site", "add", "Shop", "--origin", ORIGIN]).await;
        (server.site, server.identity_secret) = (text(&site["key"]), text(&site["identity_secret"]));
        server
    }

    /// With no site and no admin.
    pub async fn start_empty(flags: &[&str]) -> Self {
        let flags = flags.iter().map(ToString::to_string).collect();
        Self::launch(Arc::new(TempDir::new().unwrap()), flags, "127.0.0.1:0").await.expect("the server starts")
    }

    async fn launch(folder: Arc<TempDir>, flags: Vec<String>, listen: &str) -> Option<Self> {
        let log = File::options().create(true).append(true).open(folder.path().join("log")).unwrap();
        let mut command = pagehand();
        command.current_dir(folder.path()).args(["serve", "--listen", listen, "--log", "pagehand=debug"]).args(&flags);
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap()).lines();
        let Some(line) = timeout(PATIENCE, stdout.next_line()).await.unwrap().unwrap() else {
            eprintln!("{}", fs::read_to_string(folder.path().join("log")).unwrap());
            return None;
        };
        let url = line.strip_prefix("Pagehand is listening on ").unwrap().to_owned();
        let (site, identity_secret) = Default::default();
        Some(Self { admin: Api::anonymous(&url), url, site, identity_secret, stdout, process, flags, folder })
    }

    /// Runs an admin command beside the server, and returns what it prints for `--json`.
    pub async fn cli(&self, args: &[&str]) -> Value {
        let mut command = self.command();
        let mut process =
            command.args(args).arg("--json").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        // Most commands exit without reading it.
        let _ = process.stdin.take().unwrap().write_all(format!("{PASSWORD}\r\n").as_bytes()).await;
        let output = process.wait_with_output().await.unwrap();
        assert!(output.status.success(), "pagehand {args:?} failed");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The binary, in the folder that holds this server's database.
    pub fn command(&self) -> Command {
        let mut command = pagehand();
        command.current_dir(self.folder.path());
        command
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

    pub fn pid(&self) -> String {
        self.process.id().unwrap().to_string()
    }

    /// Stops it as a service manager would.
    pub async fn terminate(&mut self) -> ExitStatus {
        assert!(Command::new("sh").args(["-c", "kill $0", &self.pid()]).status().await.unwrap().success());
        timeout(PATIENCE, self.process.wait()).await.unwrap().unwrap()
    }

    /// Starts it again at the same address, killing it first if it still runs.
    pub async fn restart(&mut self) {
        self.kill().await;
        let listen = self.url.trim_start_matches("http://");
        // Another test's outgoing connection can hold the port for a moment.
        let launch = async || Self::launch(self.folder.clone(), self.flags.clone(), listen).await;
        let mut next = eventually("the server has started again", launch).await;
        std::mem::swap(&mut self.process, &mut next.process);
        std::mem::swap(&mut self.stdout, &mut next.stdout);
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// For what no route can do, such as making a row older.
    pub fn sql(&self, statements: &str) {
        let connection = rusqlite::Connection::open(self.file("pagehand.db")).unwrap();
        connection.busy_timeout(PATIENCE).unwrap();
        connection.execute_batch(statements).unwrap();
    }

    /// Whether `needle` is anywhere in the database's files.
    pub fn has_stored(&self, needle: &str) -> bool {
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
