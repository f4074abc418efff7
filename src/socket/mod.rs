//! The two WebSockets: a page's and a console's. Both carry JSON text frames.

pub mod console;
mod hello;
pub mod page;
mod page_frames;

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at, timeout};

use crate::{
    error::{Error, Kind, Result},
    protocol::limits,
};

/// Under the 25 s that proxies' idle timeouts leave room for.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// Two unanswered heartbeats.
const SILENCE: Duration = Duration::from_secs(45);
const SEND_WAIT: Duration = Duration::from_secs(20);

/// With the default buffers, an idle socket would hold 134 KiB.
pub fn lean(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade
        .read_buffer_size(1024)
        .write_buffer_size(0)
        .max_frame_size(limits::FRAME_BYTES)
        .max_message_size(limits::FRAME_BYTES)
}

/// The socket is closed, broken, silent or too slow.
struct Gone;

struct Wire {
    socket: WebSocket,
    heartbeat: Interval,
    heard_at: Instant,
}

enum Heard<T> {
    Frame(Result<T>),
    /// Time to send a ping.
    Heartbeat,
}

impl Wire {
    fn new(socket: WebSocket) -> Self {
        let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { socket, heartbeat, heard_at: Instant::now() }
    }

    /// Safe to cancel.
    async fn listen<T: DeserializeOwned>(&mut self) -> Result<Heard<T>, Gone> {
        loop {
            let message = tokio::select! {
                message = self.socket.recv() => message.and_then(Result::ok).ok_or(Gone)?,
                _ = self.heartbeat.tick() => {
                    return if self.heard_at.elapsed() < SILENCE { Ok(Heard::Heartbeat) } else { Err(Gone) };
                }
            };
            let frame = match message {
                Message::Text(text) => serde_json::from_str(&text).map_err(|cause| bad_frame(&cause.to_string())),
                Message::Binary(_) => Err(bad_frame("frames are JSON text, not binary")),
                Message::Ping(_) | Message::Pong(_) | Message::Close(_) => continue,
            };
            self.heard_at = Instant::now();
            return Ok(Heard::Frame(frame));
        }
    }

    async fn send(&mut self, frame: &impl Serialize) -> Result<(), Gone> {
        let text = serde_json::to_string(frame).map_err(|_| Gone)?;
        timeout(SEND_WAIT, self.socket.send(Message::text(text))).await.map_err(|_| Gone)?.map_err(|_| Gone)
    }

    /// Reads on for a moment: closing with unread input resets the connection, which can lose the last frames sent.
    async fn close(mut self) {
        let close = async {
            let _ = self.socket.send(Message::Close(None)).await;
            while let Some(Ok(_)) = self.socket.recv().await {}
        };
        let _ = timeout(Duration::from_secs(1), close).await;
    }
}

fn bad_frame(cause: &str) -> Error {
    Error::new(Kind::Invalid, "bad_frame", format!("The frame cannot be read: {}.", limits::cut(cause, 300)))
}
