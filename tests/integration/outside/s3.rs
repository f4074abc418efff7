use std::{
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Router,
    body::{Body, Bytes},
    routing::put,
};
use futures_util::{StreamExt, stream};
use tokio::{net::TcpListener, time::sleep};

use crate::support::*;

/// A store with room for one object, which it sends a byte at a time. It has no request to delete many at once.
struct Store {
    endpoint: String,
    object: Arc<Mutex<Option<Bytes>>>,
}

impl Store {
    async fn start(pause: Duration) -> Self {
        let object = Arc::new(Mutex::new(None));
        let (written, read, deleted) = (object.clone(), object.clone(), object.clone());
        let headers = [("etag", "\"1\""), ("last-modified", "Fri, 01 Jan 2027 00:00:00 GMT")];
        let write = async move |body: Bytes| {
            *written.lock().unwrap() = Some(body);
            headers
        };
        let trickle = async move || {
            let bytes: Bytes = read.lock().unwrap().clone().unwrap();
            let length = [("content-length", bytes.len().to_string())];
            let slowly = move |byte| async move {
                sleep(pause).await;
                io::Result::Ok(vec![byte])
            };
            (headers, length, Body::from_stream(stream::iter(bytes).then(slowly)))
        };
        let routes = put(write).get(trickle).delete(async move || *deleted.lock().unwrap() = None);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().route("/bucket/{*key}", routes)).into_future());
        Self { endpoint, object }
    }
}

fn keep_files_at(server: &mut Server, endpoint: &str) {
    let variables = [
        ("PAGEHAND_FILES", "s3://bucket/chat"),
        ("AWS_ENDPOINT", endpoint),
        ("AWS_ACCESS_KEY_ID", "key"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
        ("AWS_TIMEOUT", "2s"),
    ];
    server.variables.extend(variables.map(|(name, value)| (name, value.to_owned())));
}

async fn server_with(store: &Store) -> Server {
    let mut server = Server::start().await;
    keep_files_at(&mut server, &store.endpoint);
    server.restart().await;
    server
}

#[tokio::test]
async fn a_download_may_outlast_the_timeout_while_bytes_keep_coming() {
    let store = Store::start(Duration::from_millis(200)).await;
    let server = server_with(&store).await;
    let mut page = server.visitor(json!([])).await;
    let id = page.send_file(&server, "receipt.txt", "Paid in full.").await;
    assert_eq!(page.download(&server, &id).await.text().await.unwrap(), "Paid in full.");

    server.sql("UPDATE attachments SET delete_at = 1");
    eventually("the file is deleted", async || store.object.lock().unwrap().is_none().then_some(())).await;
}

#[tokio::test]
async fn a_store_that_falls_silent_fails_the_download_and_is_logged() {
    let store = Store::start(PATIENCE).await;
    let server = server_with(&store).await;
    let mut page = server.visitor(json!([])).await;
    let id = page.send_file(&server, "receipt.txt", "Paid").await;
    assert!(page.download(&server, &id).await.bytes().await.is_err());
    assert!(server.log().contains("the file store failed"));
}

#[tokio::test]
async fn an_endpoint_that_cannot_work_is_named_at_the_start() {
    let mut server = Server::start().await;
    server.kill().await;
    for (endpoint, advice) in [("http://store.invalid:9000", "AWS_ALLOW_HTTP=true"), ("store.invalid", "must be a URL")]
    {
        keep_files_at(&mut server, endpoint);
        let refusal = server.refusal(&["serve", "--listen", "127.0.0.1:0"]).await;
        assert!(refusal.contains(advice), "{refusal}");
    }
    keep_files_at(&mut server, "http://store.invalid:9000");
    server.variables.insert("AWS_ALLOW_HTTP", "true".into());
    server.restart().await;
    server.await_readiness(200).await;
}
