//! One kept-alive HTTP connection. It is written by hand because the generator must cost less than any server.

use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

pub struct Client {
    stream: TcpStream,
    token: String,
    buffer: Vec<u8>,
}

impl Client {
    pub async fn connect(address: &str, token: &str) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self { stream, token: token.into(), buffer: Vec::with_capacity(4096) }
    }

    /// Returns the body, and panics on any status but 2xx.
    pub async fn send(&mut self, method: &str, path: &str, body: &str) -> &[u8] {
        let request = format!(
            "{method} {path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            self.token,
            body.len()
        );
        self.stream.write_all(request.as_bytes()).await.unwrap();
        self.buffer.clear();
        loop {
            assert!(self.stream.read_buf(&mut self.buffer).await.unwrap() > 0, "the server closed the connection");
            let mut headers = [httparse::EMPTY_HEADER; 16];
            let mut response = httparse::Response::new(&mut headers);
            let httparse::Status::Complete(start) = response.parse(&self.buffer).unwrap() else { continue };
            let length = response.headers.iter().find(|header| header.name == "content-length");
            let length = length.map_or(0, |header| str::from_utf8(header.value).unwrap().parse().unwrap());
            if self.buffer.len() == start + length {
                let succeeded = matches!(response.code, Some(200..300));
                assert!(succeeded, "{method} {path}: {}", String::from_utf8_lossy(&self.buffer));
                return &self.buffer[start..];
            }
        }
    }

    pub async fn get(&mut self, path: &str) -> Value {
        serde_json::from_slice(self.send("GET", &format!("/api/v1{path}"), "").await).unwrap()
    }
}
