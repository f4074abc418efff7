use std::collections::VecDeque;

use futures_util::{SinkExt, StreamExt};
use reqwest::header::HeaderMap;
use tokio::{io::AsyncWriteExt, net::TcpStream, time::timeout};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{self, Message, client::IntoClientRequest},
};

use super::*;

/// A WebSocket of JSON frames. Frames that a test has not asked for yet are kept.
pub struct Socket {
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    pub unread: VecDeque<Value>,
}

impl Socket {
    pub async fn connect(url: &str, headers: HeaderMap) -> tungstenite::Result<Self> {
        let mut request = url.replacen("http", "ws", 1).into_client_request()?;
        request.headers_mut().extend(headers);
        let (stream, _) = tokio_tungstenite::connect_async_with_config(request, None, true).await?;
        Ok(Self { stream, unread: VecDeque::new() })
    }

    pub async fn send(&mut self, frame: Value) {
        self.send_raw(Message::text(frame.to_string())).await;
    }

    pub async fn send_raw(&mut self, message: Message) {
        self.stream.send(message).await.unwrap();
    }

    /// For a socket that the server may be closing.
    pub async fn try_send(&mut self, frame: Value) {
        let _ = self.stream.send(Message::text(frame.to_string())).await;
    }

    /// Past the WebSocket's framing.
    pub async fn send_bytes(&mut self, bytes: &[u8]) {
        self.stream.get_mut().write_all(bytes).await.unwrap();
    }

    /// The next frame of this type.
    pub async fn expect(&mut self, kind: &str) -> Value {
        self.expect_where(kind, |frame| frame["type"] == kind).await
    }

    pub async fn expect_where(&mut self, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&wanted) {
                return self.unread.remove(index).unwrap();
            }
            assert!(self.receive(what).await, "the socket closed before {what}, after {:?}", self.unread);
        }
    }

    pub async fn expect_close(&mut self) {
        while self.receive("the socket closes").await {}
    }

    /// False once the socket has closed.
    async fn receive(&mut self, what: &str) -> bool {
        let message = timeout(PATIENCE, self.stream.next()).await;
        match message.unwrap_or_else(|_| panic!("gave up waiting for {what}, after {:?}", self.unread)) {
            Some(Ok(Message::Text(text))) => self.unread.push_back(serde_json::from_str(&text).unwrap()),
            Some(Ok(Message::Close(_)) | Err(_)) | None => return false,
            Some(Ok(_)) => {}
        }
        true
    }
}
