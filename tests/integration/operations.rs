//! What an operator relies on: readiness, metrics and backups.

use std::{fs, io::Write, path::PathBuf, process::Stdio};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::support::*;

async fn get(api: &Api, server: &Server, path: &str) -> (u16, String) {
    let response = api.request("GET", &format!("{}{path}", server.url)).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn a_server_that_cannot_write_is_alive_but_not_ready() {
    let server = Server::start_on_sqlite(&[]).await;
    let anyone = Api::anonymous(&server.url);
    assert_eq!(get(&anyone, &server, "/readyz").await.0, 200);
    let other = rusqlite::Connection::open(server.file("pagehand.db")).unwrap();
    other.busy_timeout(PATIENCE).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(get(&anyone, &server, "/readyz").await.0, 503);
    assert_eq!(get(&anyone, &server, "/healthz").await.0, 200);
    drop(other);
    eventually("it is ready again", async || (get(&anyone, &server, "/readyz").await.0 == 200).then_some(())).await;
}

/// A file system of 8 MiB with a server's database on it. Only the processes that enter its holder's namespace have it.
struct SmallDisk {
    holder: Child,
}

impl SmallDisk {
    /// None where the system allows no user namespaces.
    async fn mount(server: &Server) -> Option<Self> {
        let script =
            "mkdir disk && mount -t tmpfs -o size=8m tmpfs disk && cp pagehand.db disk && echo mounted && exec cat";
        let mut command = Command::new("unshare");
        command.args(["-Urm", "sh", "-c", script]).current_dir(server.file("")).stdin(Stdio::piped());
        let (holder, _) = first_line(&mut command).await?;
        Some(Self { holder })
    }

    fn file(&self, name: &str) -> PathBuf {
        format!("/proc/{}/cwd/disk/{name}", self.holder.id().unwrap()).into()
    }

    fn fill(&self) {
        let mut filler = fs::File::options().create(true).append(true).open(self.file("filler")).unwrap();
        let is_full = (0..3_000).any(|_| filler.write_all(&[1; 4096]).is_err());
        assert!(is_full);
    }

    /// Starts a process there, and points `server` at it.
    async fn serve(&self, server: &mut Server) -> Child {
        let mut command = Command::new("nsenter");
        command.args(["-t", &self.holder.id().unwrap().to_string(), "-U", "-m", "-w", "--preserve-credentials"]);
        command.args([env!("CARGO_BIN_EXE_pagehand"), "serve", "--listen", "127.0.0.1:0", "--log", "off"]);
        command.args(["--database", "sqlite:disk/pagehand.db"]);
        let (process, line) = first_line(&mut command).await.expect("the server starts");
        server.url = line.strip_prefix("Pagehand is listening on ").unwrap().into();
        let headers = server.admin.headers.clone();
        server.admin = Api::anonymous(&server.url);
        server.admin.headers = headers;
        process
    }
}

async fn first_line(command: &mut Command) -> Option<(Child, String)> {
    let mut process = command.stdout(Stdio::piped()).kill_on_drop(true).spawn().ok()?;
    let line = BufReader::new(process.stdout.as_mut()?).lines().next_line().await.ok()??;
    Some((process, line))
}

#[tokio::test]
async fn on_a_full_disk_the_server_is_not_ready_empties_its_log_and_starts_again() {
    let mut server = Server::start_on_sqlite(&[]).await;
    let page = server.joined_visitor(json!([])).await;
    server.terminate().await;
    let Some(disk) = SmallDisk::mount(&server).await else { return eprintln!("skipped: no user namespaces") };
    let mut process = disk.serve(&mut server).await;
    fs::write(disk.file("filler"), vec![1; 1 << 20]).unwrap();

    // The log fills the disk several times before the database does.
    let (mut stored, mut refusals_in_a_row) = (0, 0);
    while refusals_in_a_row < 2 {
        match server.admin.send("POST", &page.path("/messages"), json!({"text": "📦".repeat(10_000)})).await.0 {
            503 => refusals_in_a_row += 1,
            200..300 => (stored, refusals_in_a_row) = (stored + 1, 0),
            status => panic!("{status}"),
        }
    }
    assert!(stored > 50 && fs::metadata(disk.file("pagehand.db-wal")).unwrap().len() < 100_000, "{stored}");
    assert_eq!(get(&server.admin, &server, "/readyz").await.0, 503);

    for _ in 0..2 {
        process.kill().await.unwrap();
        disk.fill();
        process = disk.serve(&mut server).await;
        assert_eq!(get(&server.admin, &server, "/readyz").await.0, 503);
        assert_eq!(server.admin.get(&page.path("")).await["revision"], stored + 2);
        assert_eq!(column(&server.admin.items("/warnings").await, "/code"), json!(["disk_full"]));
    }
    fs::remove_file(disk.file("filler")).unwrap();
    assert_eq!(get(&server.admin, &server, "/readyz").await.0, 200);
    server.admin.post(&page.path("/messages"), json!({"text": "There is room again"})).await;
}

#[tokio::test]
async fn a_server_whose_files_may_not_grow_is_not_ready() {
    let server = Server::start_on_sqlite(&[]).await;
    server.limit("--fsize=0:").await;
    assert_eq!(get(&server.admin, &server, "/readyz").await.0, 503);
    server.limit("--fsize=unlimited:").await;
    assert_eq!(get(&server.admin, &server, "/readyz").await.0, 200);
}

#[tokio::test]
async fn metrics_need_an_admin_and_hold_nothing_that_a_client_chose() {
    let server = Server::start().await;
    let mut page = server.joined_visitor(json!([function("get_cart", json!({}))])).await;
    let pending = server.admin.call(&page, json!({"name": "get_cart"}));
    page.answer(json!(1)).await;
    pending.await.unwrap();
    server.admin.call(&page, json!({"name": "made_up"})).await.unwrap();
    server.admin.send("MADEUP", "/made_up", Value::Null).await;

    assert_eq!(get(&Api::anonymous(&server.url), &server, "/metrics").await.0, 401);
    assert_eq!(get(&server.member("Member", &[]).await, &server, "/metrics").await.0, 403);
    let token = server.cli(&["token", "add", ADMIN_EMAIL, "--scope", "metrics:read"]).await;
    let (status, metrics) = get(&Api::with_token(&server.url, &text(&token["token"])), &server, "/metrics").await;
    assert_eq!(status, 200);
    for line in [
        r#"pagehand_calls_total{caller="api",status="ok"} 1"#,
        r#"pagehand_calls_total{caller="api",status="refused"} 1"#,
        r#"pagehand_http_requests_total{method="POST",route="/api/v1/conversations/{id}/calls",status="200"} 2"#,
        r#"pagehand_call_duration_seconds_bucket{le="+Inf"} 2"#,
        "pagehand_sockets 1",
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} is not in:\n{metrics}");
    }
    for chosen in ["made_up", "MADEUP", &page.conversation] {
        assert!(!metrics.contains(chosen), "{chosen}");
    }
}

#[tokio::test]
async fn a_backup_taken_amid_writes_restores_to_one_moment() {
    let mut server = Server::start_on_sqlite(&[]).await;
    let page = server.joined_visitor(json!([])).await;
    let (admin, messages) = (server.admin.clone(), page.path("/messages"));
    admin.post(&messages, json!({"text": "Before"})).await;
    let backup = server.command().args(["backup", "copy.db"]).status();
    let keep_writing = async {
        loop {
            admin.post(&messages, json!({"text": "During"})).await;
        }
    };
    tokio::select! {
        status = backup => assert!(status.unwrap().success()),
        () = keep_writing => {}
    }
    admin.post(&messages, json!({"text": "After"})).await;

    // The steps in docs/deployment.md.
    server.kill().await;
    for file in ["pagehand.db", "pagehand.db-wal", "pagehand.db-shm"] {
        fs::remove_file(server.file(file)).unwrap();
    }
    fs::copy(server.file("copy.db"), server.file("pagehand.db")).unwrap();
    server.restart().await;

    let entries = admin.items(&page.path("/entries")).await;
    let has = |wanted: &str| entries.iter().any(|entry| entry["text"] == wanted);
    assert!(has("Before") && !has("After"));
    assert_eq!(admin.get(&page.path("")).await["revision"], entries.len());
    page.reconnect(&server).await.say("Still here").await;
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(server.file("copy.db")).unwrap()) & 0o777, 0o600);
}

#[tokio::test]
async fn what_is_erased_after_a_restore_leaves_the_file() {
    let mut server = Server::start_on_sqlite(&[]).await;
    let mut page = server.visitor(json!([])).await;
    for number in 0..60 {
        page.say(&format!("private-{number} {}", "word ".repeat(number))).await;
    }
    let visitor = text(&server.admin.get(&page.path("")).await["visitor"]["id"]);
    assert!(server.command().args(["backup", "copy.db"]).status().await.unwrap().success());
    server.kill().await;
    for file in ["pagehand.db-wal", "pagehand.db-shm"] {
        fs::remove_file(server.file(file)).unwrap();
    }
    fs::rename(server.file("copy.db"), server.file("pagehand.db")).unwrap();
    server.restart().await;
    assert!(server.has_stored("private-"));
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    assert!(!server.has_stored("private-"));
}

#[tokio::test]
async fn a_backup_that_fails_says_why_and_changes_no_file() {
    let server = Server::start_on_sqlite(&[]).await;
    fs::write(server.file("taken.db"), "Not a database, and long enough to show it.").unwrap();
    let files = || fs::read_dir(server.file("")).unwrap().count();
    let before = files();
    for (args, cause) in [
        (["taken.db", "sqlite:pagehand.db"], "already exists"),
        (["copy.db", "sqlite:missing.db"], "no database at missing.db"),
        (["copy.db", "sqlite:taken.db"], "not a database"),
        (["nowhere/copy.db", "sqlite:pagehand.db"], "nowhere/copy.db"),
    ] {
        let output = server.command().args(["backup", args[0], "--database", args[1]]).output().await.unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(cause), "{args:?}: {said}");
    }
    assert_eq!(files(), before);
    assert!(fs::read_to_string(server.file("taken.db")).unwrap().starts_with("Not a database"));
}

#[tokio::test]
async fn a_command_that_needs_data_names_a_missing_database_and_creates_none() {
    let server = Server::start_on_sqlite(&[]).await;
    let args = ["token", "add", "admin@example.com", "--database", "sqlite:missing.db"];
    let output = server.command().args(args).output().await.unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no database at missing.db"));
    assert!(!server.file("missing.db").exists());
}

#[tokio::test]
async fn a_job_that_fails_shows_why_and_starts_again() {
    let server = Server::start().await;
    let page = server.visitor(json!([])).await;
    server.sql("ALTER TABLE conversations RENAME COLUMN snoozed_until TO misplaced");
    let has_failed = |job: &Value| job["name"] == "snoozes" && job["last_error"].is_string();
    let job =
        eventually("it has failed", async || server.admin.items("/jobs").await.into_iter().find(has_failed)).await;
    assert!(text(&job["last_error"]).contains("snoozed_until"), "{job}");

    server.sql(
        "ALTER TABLE conversations RENAME COLUMN misplaced TO snoozed_until;
         UPDATE conversations SET status = 'snoozed', snoozed_until = 1",
    );
    eventually("it has woken", async || (server.admin.get(&page.path("")).await["status"] == "open").then_some(()))
        .await;
    assert_eq!(server.member("Member", &[]).await.send("GET", "/jobs", Value::Null).await.0, 403);
}
