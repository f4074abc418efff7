//! How long other chats wait while a long job runs, at its usual size and at ten times that.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use rusqlite::Connection;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::{
    Options,
    bystanders::Bystanders,
    client::Client,
    history::{self, text},
    installation::{Installation, cli},
    report::{Report, percentile},
    server::{Contender, Server},
    visitors::ORIGIN,
};

/// A job that takes longer is measured this far.
const LONGEST_ERASURE: Duration = Duration::from_secs(15);
const LONGEST_INDEXING: Duration = Duration::from_secs(40);
const SEARCHING: Duration = Duration::from_secs(3);
const SEARCHERS: usize = 8;
const ARTICLE_CHARS: usize = 100_000;

struct Trial<'a> {
    installation: &'a Installation,
    contender: Contender,
    size: &'static str,
    scale: f64,
}

pub async fn measure(installation: &Installation, options: &Options, report: &mut Report) {
    let usual = Contender::releases().into_iter().map(|contender| (contender, "usual", 1.0));
    for (contender, size, times) in usual.chain([(Contender::Pagehand, "tenfold", 10.0)]) {
        let trial = Trial { installation, contender, size, scale: times * options.scale };
        trial.erase("erase_short_messages", 2_000, 200, report).await;
        trial.erase("erase_long_messages", 200, 10_000, report).await;
        trial.retention(report).await;
        if contender == Contender::Pagehand {
            trial.delete_site(report).await;
        }
        trial.articles(report).await;
    }
}

impl Trial<'_> {
    async fn erase(&self, job: &str, messages: usize, chars: usize, report: &mut Report) {
        let folder = self.installation.copy_for(self.contender);
        history::add(folder.path(), &self.installation.site, 1, self.scaled(messages), chars);
        let (server, mut admin) = self.start(folder.path()).await;
        let erase = async {
            admin.send("DELETE", "/api/v1/visitors/old_1", "").await;
        };
        self.watch(job, &server, LONGEST_ERASURE, erase, report).await;
    }

    async fn retention(&self, report: &mut Report) {
        let folder = self.installation.copy_for(self.contender);
        let site = self.add_old_site(folder.path()).await;
        // The server looks for what has expired as it starts.
        let sql = r#"INSERT INTO site_settings (site_key, name, value) VALUES (?1, 'retention', '{"days":30}')"#;
        open(folder.path()).execute(sql, [site]).unwrap();
        let (server, _) = self.start(folder.path()).await;
        let expired = until_none(folder.path(), "SELECT 1 FROM entries WHERE conversation_id GLOB 'old_*'");
        self.watch("retention", &server, LONGEST_ERASURE, expired, report).await;
    }

    async fn delete_site(&self, report: &mut Report) {
        let folder = self.installation.copy();
        let site = self.add_old_site(folder.path()).await;
        let (server, mut admin) = self.start(folder.path()).await;
        let delete = async {
            admin.send("DELETE", &format!("/api/v1/sites/{site}"), "").await;
            until_none(folder.path(), "SELECT 1 FROM erasures").await;
        };
        self.watch("delete_site", &server, LONGEST_ERASURE, delete, report).await;
    }

    async fn articles(&self, report: &mut Report) {
        let (folder, site) = (self.installation.copy_for(self.contender), &self.installation.site);
        let (server, mut admin) = self.start(folder.path()).await;
        let texts: Vec<_> = (0..20).map(|_| text(ARTICLE_CHARS)).collect();
        let articles: Vec<_> = texts.iter().map(|body| json!({"title": text(30), "text": body}).to_string()).collect();
        let (mut stored, bytes_before) = (0, database_bytes(folder.path()));
        let store = async {
            for article in articles.iter().cycle().take(self.scaled(200)) {
                admin.send("POST", &format!("/api/v1/sites/{site}/articles"), article).await;
                stored += 1;
            }
        };
        self.watch("index_articles", &server, LONGEST_INDEXING, store, report).await;
        let growth = database_bytes(folder.path()) - bytes_before;
        report.add(&self.figure("index_articles", "articles"), stored as f64);
        report.add(&self.figure("index_articles", "times_the_text"), growth / (stored * ARTICLE_CHARS) as f64);

        let search = async |_| {
            let (mut client, began) =
                (Client::connect(&server.address, &self.installation.token).await, Instant::now());
            while began.elapsed() < SEARCHING {
                // Words of an article's first passage, since a question that none answers finds nothing.
                let words = texts[rand::random_range(..stored.min(texts.len()))].split(' ');
                let question = Vec::from_iter(words.skip(rand::random_range(..50_usize)).take(10)).join("+");
                let found = client.get(&format!("/sites/{site}/passages?q={question}")).await;
                assert!(found["items"][0].is_object(), "a search found nothing");
            }
        };
        let searches = async { drop(join_all((0..SEARCHERS).map(search)).await) };
        self.watch("search_articles", &server, LONGEST_ERASURE, searches, report).await;
    }

    /// Runs `work` for `longest` at most, and reports how the bystanders fared meanwhile.
    async fn watch(&self, job: &str, server: &Server, longest: Duration, work: impl Future, report: &mut Report) {
        let bystanders = Bystanders::start(server, self.installation).await;
        let began = Instant::now();
        let has_finished = timeout(longest, work).await.is_ok();
        let seconds = began.elapsed().as_secs_f64();
        let waits_ms = bystanders.stop().await;
        report.add(&self.figure(job, "p99_ms"), percentile(&waits_ms, 99));
        report.add(&self.figure(job, "longest_ms"), percentile(&waits_ms, 100));
        report.add(&self.figure(job, if has_finished { "took_s" } else { "cut_off_after_s" }), seconds);
    }

    async fn start(&self, folder: &Path) -> (Server, Client) {
        let server = Server::start(self.contender, folder, &[]).await;
        let admin = Client::connect(&server.address, &self.installation.token).await;
        (server, admin)
    }

    /// Returns its key.
    async fn add_old_site(&self, folder: &Path) -> String {
        let site = cli(self.contender, folder, &format!("site add Old --origin {ORIGIN}")).await;
        let key = site["key"].as_str().unwrap();
        history::add(folder, key, self.scaled(5_000), 6, 80);
        key.to_owned()
    }

    fn scaled(&self, usual: usize) -> usize {
        (usual as f64 * self.scale).ceil() as usize
    }

    fn figure(&self, job: &str, name: &str) -> String {
        format!("jobs.{job}.{}.{}.{name}", self.contender.name(), self.size)
    }
}

fn open(folder: &Path) -> Connection {
    Connection::open(folder.join("pagehand.db")).unwrap()
}

async fn until_none(folder: &Path, query: &str) {
    let connection = open(folder);
    while connection.prepare(query).unwrap().exists([]).unwrap() {
        sleep(Duration::from_millis(100)).await;
    }
}

/// With what is still in the write-ahead log.
fn database_bytes(folder: &Path) -> f64 {
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    open(folder).query_one(size, [], |row| row.get(0)).unwrap()
}
