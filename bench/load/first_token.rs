//! What Pagehand adds to a model's first token: from the visitor's message to the first words on their socket, less the
//! time that a stand-in model took.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::State,
    response::sse::{Event, Sse},
    routing::post,
    serve::ListenerExt,
};
use futures_util::{Stream, StreamExt, stream, stream::FuturesUnordered};
use parking_lot::Mutex;
use serde_json::json;
use tokio::{net::TcpListener, time::sleep};

use crate::{
    Options,
    installation::{Installation, cli},
    report::{Report, ms_since, percentile},
    server::{Contender, Server},
    visitors::Page,
};

const RUNS: usize = 200;
const THINKING: Duration = Duration::from_millis(500);
const TOKENS: u32 = 50;
const PER_TOKEN: Duration = Duration::from_millis(20);
const FLOW: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/flows/ai.json");

/// How long the model took to its first token, by the question that it was asked.
type ModelTimes = Arc<Mutex<HashMap<String, f64>>>;

pub async fn measure(installation: &Installation, options: &Options, report: &mut Report) {
    let times = ModelTimes::default();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let model = Router::new().route("/v1/chat/completions", post(answer)).with_state(times.clone());
    tokio::spawn(axum::serve(listener.tap_io(|stream| stream.set_nodelay(true).unwrap()), model).into_future());

    for _ in 0..options.rounds {
        let folder = installation.copy();
        std::fs::copy(FLOW, folder.path().join("flow.json")).unwrap();
        cli(Contender::Pagehand, folder.path(), &format!("flow publish flow.json --site {}", installation.site)).await;
        let flags = ["--model", "openai-compatible:stand-in", "--model-url", &url, "--new-visitors-per-minute", "1000"];
        let flags = [&flags[..], &["--model-requests-per-address", "5000"]].concat();
        let server = Server::start(Contender::Pagehand, folder.path(), &flags).await;
        let mut pages = Vec::new();
        for _ in 0..RUNS {
            pages.push(Page::open(&server, &installation.site, None).await.0);
        }

        // Each asks again as soon as it has its answer, so that all of them have a run going, each at another point.
        let one_run = THINKING + PER_TOKEN * TOKENS;
        let converse = async |(index, page): (usize, &mut Page)| {
            sleep(one_run * index as u32 / RUNS as u32).await;
            let mut added = Vec::new();
            for _ in 0..5 {
                added.push(ask(page, &times).await);
            }
            added[1..4].to_vec()
        };
        let steady = pages.iter_mut().enumerate().map(converse).collect::<FuturesUnordered<_>>().concat().await;
        let burst = pages.iter_mut().map(|page| ask(page, &times)).collect::<FuturesUnordered<_>>().collect().await;
        for (name, added) in [("steady", steady), ("burst", burst)] {
            report.add(&format!("first_token.{name}.added_p50_ms"), percentile(&added, 50));
            report.add(&format!("first_token.{name}.added_p99_ms"), percentile(&added, 99));
        }
        server.kill().await;
    }
}

async fn ask(page: &mut Page, times: &ModelTimes) -> f64 {
    let (question, began) = (uuid::Uuid::now_v7().to_string(), Instant::now());
    page.send(json!({"type": "message", "client_id": question, "text": question}).to_string()).await;
    page.expect("partial").await;
    let added = ms_since(began) - times.lock()[&question];
    while page.expect("entries").await["entries"][0]["author"]["kind"] != "ai" {}
    added
}

async fn answer(
    State(times): State<ModelTimes>,
    axum::Json(request): axum::Json<serde_json::Value>,
) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let began = Instant::now();
    sleep(THINKING).await;
    // A line about the visitor's page comes before it.
    let content = request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
    let question = content.lines().last().unwrap();
    times.lock().insert(question.to_owned(), ms_since(began));
    let token = || json!({"choices": [{"index": 0, "delta": {"content": "word "}}]}).to_string();
    let later = stream::iter(0..TOKENS).then(move |_| async move {
        sleep(PER_TOKEN).await;
        token()
    });
    let end = [json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}).to_string(), "[DONE]".into()];
    Sse::new(stream::iter([token()]).chain(later).chain(stream::iter(end)).map(|data| Ok(Event::default().data(data))))
}
