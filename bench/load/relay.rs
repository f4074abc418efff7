//! The floor: a relay from HTTP to a socket and back, which checks nothing and stores nothing.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    extract::{
        Path, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
    routing::{get, post},
    serve::ListenerExt,
};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

type Request = (String, oneshot::Sender<Value>);
type Pages = Arc<Mutex<HashMap<String, mpsc::UnboundedSender<Request>>>>;

pub async fn serve() {
    let router = Router::new()
        .route("/healthz", get(async || "ok"))
        .route("/socket", get(upgrade))
        .route("/api/v1/conversations/{id}/calls", post(call))
        .with_state(Pages::default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    println!("listening on http://{}", listener.local_addr().unwrap());
    axum::serve(listener.tap_io(|stream| stream.set_nodelay(true).unwrap()), router).await.unwrap();
}

async fn upgrade(State(pages): State<Pages>, upgrade: WebSocketUpgrade) -> Response {
    upgrade
        .read_buffer_size(1024)
        .write_buffer_size(0)
        .on_upgrade(async |socket| relay(pages, socket).await.unwrap_or_default())
}

async fn relay(pages: Pages, mut socket: WebSocket) -> Option<()> {
    let (sender, mut requests) = mpsc::unbounded_channel();
    let conversation = read(&mut socket).await?["cursor"]["conversation"].as_str()?.to_owned();
    pages.lock().insert(conversation, sender);
    socket.send(Message::text(r#"{"type":"welcome"}"#)).await.ok()?;
    loop {
        let (body, reply) = requests.recv().await?;
        socket.send(Message::text(format!(r#"{{"type":"call","id":"1",{}"#, &body[1..]))).await.ok()?;
        reply.send(read(&mut socket).await?).ok()?;
    }
}

async fn read(socket: &mut WebSocket) -> Option<Value> {
    serde_json::from_slice(&socket.recv().await?.ok()?.into_data()).ok()
}

async fn call(State(pages): State<Pages>, Path(conversation): Path<String>, body: String) -> String {
    let (reply, result) = oneshot::channel();
    pages.lock()[&conversation].send((body, reply)).unwrap();
    format!(r#"{{"status":"ok","result":{}}}"#, result.await.unwrap()["outcome"]["json"].as_str().unwrap())
}
