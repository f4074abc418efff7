//! How long other chats wait while 50 live views are relayed, against how long they wait with none.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::json;
use tokio::{
    net::TcpStream,
    task::JoinSet,
    time::{interval, sleep},
};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Message, client::IntoClientRequest},
};

use crate::{
    Options,
    bystanders::{self, Bystanders},
    client::Client,
    installation::Installation,
    report::{Report, ms_since, percentile},
    server::{Contender, Server},
    visitors::{ORIGIN, Page, Visitor},
};

const VIEWS: u32 = 50;
const PERIOD: Duration = Duration::from_millis(100);
/// Each load, and the bytes that a page sends in each period.
const LOADS: [(&str, usize); 2] = [("ordinary", 1_000), ("busy", 20_000)];
const PING: &str = r#"{"type":"ping"}"#;
const PONG: &str = r#"{"type":"pong"}"#;
/// Each batch begins with the milliseconds since this, and `@`.
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

type Socket = WebSocketStream<TcpStream>;

pub async fn measure(installation: &Installation, options: &Options, report: &mut Report) {
    let watched =
        installation.visitors.get(bystanders::VISITORS as usize..).and_then(|rest| rest.get(..VIEWS as usize));
    let watched = watched.expect("--visitors is at least 150");
    let lasts = Duration::from_secs_f64(options.seconds);
    for _ in 0..options.rounds {
        for (load, bytes) in [("none", 0)].into_iter().chain(LOADS) {
            let folder = installation.copy();
            let server = Server::start(Contender::Pagehand, folder.path(), &[]).await;
            let watched = if bytes == 0 { &[] } else { watched };
            let views = join_all(watched.iter().map(|visitor| View::open(&server, installation, visitor))).await;
            let (bystanders, mut running) = (Bystanders::start(&server, installation).await, JoinSet::new());
            for (turn, view) in (0..).zip(views) {
                running.spawn(view.run(PERIOD * turn / VIEWS, bytes, lasts));
            }
            sleep(lasts).await;
            let waits_ms = bystanders.stop().await;
            report.add(&format!("views.{load}.chats_p50_ms"), percentile(&waits_ms, 50));
            report.add(&format!("views.{load}.chats_p99_ms"), percentile(&waits_ms, 99));
            let delays_ms = running.join_all().await.concat();
            if bytes > 0 {
                report.add(&format!("views.{load}.relay_p50_ms"), percentile(&delays_ms, 50));
                let megabytes = (delays_ms.len() * bytes) as f64 / 1e6;
                report.add(&format!("views.{load}.relayed_mb_per_s"), megabytes / options.seconds);
            }
        }
    }
    for (load, _) in LOADS {
        for rank in ["p50", "p99"] {
            let figure = |load| format!("views.{load}.chats_{rank}_ms");
            report.add_ratio(&format!("views.{load}.chats_{rank}_ratio"), &figure(load), &figure("none"));
        }
    }
}

struct View {
    page: Page,
    recorder: Socket,
    watcher: Socket,
}

impl View {
    async fn open(server: &Server, installation: &Installation, visitor: &Visitor) -> Self {
        let (mut page, _) = Page::open(server, &installation.site, Some(visitor)).await;
        let function = json!({
            "name": "share_page", "description": "Shares the page.", "callers": ["member", "api"],
            "ready_made": true, "grant": true, "read_only": true,
        });
        page.send(json!({"type": "declare", "version": 2, "functions": [function]}).to_string()).await;
        let mut member = Client::connect(&server.address, &installation.token).await;
        let path = format!("/conversations/{}", visitor.conversation);
        while member.get(&format!("{path}/functions")).await["items"][0]["name"] != "share_page" {}

        let (calls, grant) = (format!("/api/v1{path}/calls"), uuid::Uuid::now_v7().simple().to_string());
        let allow = async {
            for answer in [json!({"kind": "granted", "grant": grant}), json!({"kind": "needs_nothing"})] {
                let asked = page.expect("inquiry").await;
                let (call, round) = (&asked["call"]["id"], &asked["inquiry"]["round"]);
                page.send(json!({"type": "answer", "call": call, "round": round, "answer": answer}).to_string()).await;
            }
            let (call, outcome) = (page.expect("call").await["id"].take(), json!({"kind": "returned", "json": "{}"}));
            page.send(json!({"type": "result", "call": call, "outcome": outcome}).to_string()).await;
        };
        tokio::join!(member.send("POST", &calls, r#"{"name":"share_page"}"#), allow);

        let bearer = format!("Bearer {}", installation.token);
        let watcher = connect(server, &format!("/api/v1{path}/view"), "authorization", &bearer).await;
        let hello = json!({"type": "hello", "ticket": page.expect("view").await["ticket"]});
        let mut recorder = connect(server, "/widget/view", "origin", ORIGIN).await;
        recorder.send(Message::text(hello.to_string())).await.unwrap();
        assert!(recorder.next().await.unwrap().unwrap().to_text().unwrap().contains("passed"));
        Self { page, recorder, watcher }
    }

    /// Returns how long each batch took from the page to the member, in milliseconds.
    async fn run(mut self, offset: Duration, bytes: usize, lasts: Duration) -> Vec<f64> {
        // Quotes are escaped on the way, which is most of what a real batch costs.
        let filler = json!(r#"{"id":1,"tagName":"div"},"#.repeat(bytes / 25)).to_string();
        sleep(offset).await;
        let (mut ticks, mut delays_ms, began) = (interval(PERIOD), Vec::new(), Instant::now());
        while began.elapsed() < lasts {
            tokio::select! {
                _ = ticks.tick() => {
                    let part = format!(r#"{{"type":"part","last":true,"text":"{}@{}}}"#, ms_since(*EPOCH), &filler[1..]);
                    self.recorder.send(Message::text(part)).await.unwrap();
                },
                heard = self.watcher.next() => {
                    let frame = heard.unwrap().unwrap().into_text().unwrap();
                    if let Some((sent, _)) = frame.split_once(r#""text":""#).and_then(|(_, text)| text.split_once('@')) {
                        delays_ms.push(ms_since(*EPOCH) - sent.parse::<f64>().unwrap());
                    } else if frame.as_str() == PING {
                        self.watcher.send(Message::text(PONG)).await.unwrap();
                    }
                },
                heard = self.recorder.next() => if heard.unwrap().unwrap().to_text().unwrap() == PING {
                    self.recorder.send(Message::text(PONG)).await.unwrap();
                },
                _ = self.page.next() => {},
            }
        }
        delays_ms
    }
}

async fn connect(server: &Server, path: &str, header: &'static str, value: &str) -> Socket {
    let mut request = format!("ws://{}{path}", server.address).into_client_request().unwrap();
    request.headers_mut().insert(header, value.parse().unwrap());
    let stream = TcpStream::connect(&server.address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    client_async(request, stream).await.unwrap().0
}
