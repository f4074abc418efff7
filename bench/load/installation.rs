//! The database that every trial starts from: one site, one admin, and visitors whose conversations the admin has joined.

use std::{fs, path::Path, process::Stdio};

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{
    client::Client,
    server::{Contender, Server},
    visitors::{ORIGIN, Page, Visitor},
};

pub struct Installation {
    pub site: String,
    pub token: String,
    pub visitors: Vec<Visitor>,
    folder: TempDir,
    /// As the baseline left it, before this release migrated it.
    unmigrated: TempDir,
}

impl Installation {
    pub async fn seed(visitors: usize) -> Self {
        let (folder, oldest) = (scratch_folder(), Contender::releases()[0]);
        let command = async |args: &str| cli(oldest, folder.path(), args).await;
        command("member add admin@example.com --role admin --password-stdin").await;
        let token = text(&command("token add admin@example.com").await["token"]);
        let site = text(&command(&format!("site add Shop --origin {ORIGIN}")).await["key"]);

        let server = Server::start(oldest, folder.path(), &["--new-visitors-per-minute", "1000000"]).await;
        let enrol = async |_| {
            let (mut page, welcome) = Page::open(&server, &site, None).await;
            page.send(json!({"type": "message", "client_id": "1", "text": "Where is my order?"}).to_string()).await;
            let conversation = text(&page.expect("entries").await["cursor"]["conversation"]);
            let join = format!("/api/v1/conversations/{conversation}/join");
            Client::connect(&server.address, &token).await.send("POST", &join, "").await;
            let cursor = page.expect("entries").await["cursor"].take();
            Visitor { token: text(&welcome["token"]), conversation, cursor }
        };
        let visitors = stream::iter(0..visitors).map(enrol).buffer_unordered(64).collect().await;
        server.stop().await;
        let unmigrated = copy_of(folder.path());
        cli(Contender::Pagehand, folder.path(), "site list").await;
        Self { site, token, visitors, folder, unmigrated }
    }

    pub fn copy(&self) -> TempDir {
        copy_of(self.folder.path())
    }

    pub fn copy_for(&self, contender: Contender) -> TempDir {
        if contender == Contender::Baseline { copy_of(self.unmigrated.path()) } else { self.copy() }
    }
}

/// A folder with a copy of the database, which is on disk before a trial begins.
pub fn copy_of(original: &Path) -> TempDir {
    let folder = scratch_folder();
    let file = folder.path().join("pagehand.db");
    fs::copy(original.join("pagehand.db"), &file).unwrap();
    fs::File::open(file).and_then(|file| file.sync_all()).unwrap();
    folder
}

/// Under `target`, since the system's temporary folder may be in memory.
pub fn scratch_folder() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

pub async fn cli(release: Contender, folder: &Path, args: &str) -> Value {
    let mut command = Command::new(release.binary());
    command.args(args.split(' ')).arg("--json").current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process = command.spawn().unwrap();
    // Only one of the commands reads it.
    let _ = process.stdin.take().unwrap().write_all(b"correct horse battery").await;
    serde_json::from_slice(&process.wait_with_output().await.unwrap().stdout).unwrap()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
