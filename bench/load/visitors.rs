//! Plays visitors' pages, in Pagehand's protocol or in Socket.IO's.

use std::sync::LazyLock;

use futures_util::{SinkExt, StreamExt, stream};
use serde_json::{Value, json};
use tokio::{net::TcpStream, task::JoinSet};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, Utf8Bytes, client::IntoClientRequest, protocol::WebSocketConfig},
};

use crate::server::{Contender, Server};

pub const ORIGIN: &str = "https://shop.example.com";
const FUNCTIONS: [&str; 8] =
    ["get_order", "get_cart", "add_to_cart", "apply_coupon", "track_parcel", "start_return", "get_invoice", "reorder"];

/// 300 bytes of JSON.
pub static RESULT: LazyLock<String> = LazyLock::new(|| {
    let item = |name| json!({"name": name, "quantity": 2, "price": 24.5});
    let mut order = json!({"order": "A-1001", "status": "shipped", "items": [item("Mug"), item("Teapot")], "note": ""});
    order["note"] = "x".repeat(300 - order.to_string().len()).into();
    order.to_string()
});

/// The functions as Pagehand's widget declares them, and as the peer's would.
static DECLARED: LazyLock<[String; 2]> = LazyLock::new(|| {
    let schema = json!({"type": "object", "required": ["order"], "additionalProperties": false, "properties": {
        "order": {"type": "string", "description": "The order's number", "maxLength": 20},
        "detail": {"enum": ["summary", "full"]},
        "limit": {"type": "integer", "minimum": 1, "maximum": 50},
    }});
    let (description, callers) = ("Works on one of the signed-in customer's orders.", ["member", "api", "ai", "flow"]);
    [schema.to_string().into(), schema].map(|parameters: Value| {
        let declare =
            |name| json!({"name": name, "description": description, "parameters": parameters, "callers": callers});
        json!(FUNCTIONS.map(declare)).to_string()
    })
});

pub struct Visitor {
    pub token: String,
    pub conversation: String,
    pub cursor: Value,
}

pub struct Page {
    socket: WebSocketStream<TcpStream>,
    contender: Contender,
}

impl Page {
    /// Returns Pagehand's `welcome` too. A refusal panics.
    pub async fn open(server: &Server, site: &str, visitor: Option<&Visitor>) -> (Self, Value) {
        let Server { contender, address, .. } = server;
        let path = if *contender == Contender::Peer { "socket.io/?EIO=4&transport=websocket" } else { "socket" };
        let mut request = format!("ws://{address}/{path}").into_client_request().unwrap();
        request.headers_mut().insert("origin", ORIGIN.parse().unwrap());
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let config = WebSocketConfig::default().read_buffer_size(2048);
        let (socket, _) = client_async_with_config(request, stream, Some(config)).await.unwrap();
        let mut page = Self { socket, contender: *contender };

        let hello = json!({
            "type": "hello", "version": 1, "site": site, "page": uuid::Uuid::now_v7().to_string(), "stamp": 1,
            "token": visitor.map(|visitor| &visitor.token), "cursor": visitor.map(|visitor| &visitor.cursor),
            "location": {"url": format!("{ORIGIN}/orders"), "title": "Your orders"}, "focused_ms_ago": 0,
        })
        .to_string();
        let (hello, [ours, peers]) = (&hello[1..], &*DECLARED);
        if *contender == Contender::Peer {
            page.next().await;
            page.send(format!(r#"40{{"functions":{peers},{hello}"#)).await;
            assert!(page.next().await.unwrap().starts_with("40"), "the peer refused a visitor");
            return (page, Value::Null);
        }
        page.send(format!(r#"{{"declarations":{{"version":1,"functions":{ours}}},{hello}"#)).await;
        let welcome = page.expect("welcome").await;
        (page, welcome)
    }

    pub async fn send(&mut self, text: String) {
        // A server that was killed shows in the next read.
        let _ = self.socket.send(Message::text(text)).await;
    }

    /// Answers heartbeats. None once the socket has closed.
    pub async fn next(&mut self) -> Option<Utf8Bytes> {
        loop {
            let text = self.socket.next().await?.ok()?.into_text().ok()?;
            match text.as_str() {
                "2" => self.send("3".into()).await,
                r#"{"type":"ping"}"# => self.send(r#"{"type":"pong","stamp":1}"#.into()).await,
                _ => return Some(text),
            }
        }
    }

    pub async fn expect(&mut self, kind: &str) -> Value {
        loop {
            let frame: Value = serde_json::from_str(&self.next().await.expect("the socket stays open")).unwrap();
            assert!(frame["type"] != "rejected" && frame["type"] != "problem", "{frame}");
            if frame["type"] == kind {
                return frame;
            }
        }
    }

    async fn answer_calls(mut self) {
        static QUOTED: LazyLock<String> = LazyLock::new(|| json!(*RESULT).to_string());
        while let Some(frame) = self.next().await {
            let answer = match self.contender {
                Contender::Peer => between(&frame, "42", r#"["call""#).map(|ack| format!("43{ack}[{}]", *RESULT)),
                _ => between(&frame, r#"{"type":"call","id":""#, "\"").map(|id| {
                    format!(r#"{{"type":"result","call":"{id}","outcome":{{"kind":"returned","json":{}}}}}"#, *QUOTED)
                }),
            };
            if let Some(answer) = answer {
                self.send(answer).await;
            }
        }
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.strip_prefix(start)?.split_once(end)?.0)
}

/// Also returns what each adds to the server's memory, in KiB. The first tenth are left out of that, since they also pay
/// for the threads, connections and caches that a server starts only once it needs them.
pub async fn connect_and_weigh(
    server: &Server,
    site: &str,
    visitors: &[Visitor],
    at_once: usize,
) -> ([JoinSet<()>; 2], f64) {
    let (first, rest) = visitors.split_at(visitors.len() / 10);
    let (first_pages, before_kib) = (connect(server, site, first, at_once).await, server.memory_kib().await);
    let other_pages = connect(server, site, rest, at_once).await;
    ([first_pages, other_pages], (server.memory_kib().await - before_kib) / rest.len() as f64)
}

/// Connects them, `at_once` at a time. They answer calls until what this returns is dropped.
pub async fn connect(server: &Server, site: &str, visitors: &[Visitor], at_once: usize) -> JoinSet<()> {
    let mut opened = stream::iter(visitors).map(|one| Page::open(server, site, Some(one))).buffer_unordered(at_once);
    let mut pages = JoinSet::new();
    while let Some((page, _)) = opened.next().await {
        pages.spawn(page.answer_calls());
    }
    pages
}
