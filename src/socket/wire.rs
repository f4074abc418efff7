//! JSON frames and heartbeats on a WebSocket.

use std::time::Duration;

use serde::{Serialize, de::DeserializeOwned};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};
use tungstenite::Message;

use super::websocket::{Gone, WebSocket};
use crate::{
    error::{Error, Kind, Result},
    protocol::limits,
};

/// Under the 25 s that proxies' idle timeouts leave room for.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// Two unanswered heartbeats.
const SILENCE: Duration = Duration::from_secs(45);

pub struct Wire {
    pub socket: WebSocket,
    heartbeat: Interval,
    heard_at: Instant,
}

pub enum Heard<T> {
    Frame(Result<T>),
    /// Time to send a ping.
    Heartbeat,
}

impl Wire {
    pub fn new(socket: WebSocket) -> Self {
        let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { socket, heartbeat, heard_at: Instant::now() }
    }

    /// Also lets out what was sent. Safe to cancel.
    pub async fn listen<T: DeserializeOwned>(&mut self) -> Result<Heard<T>, Gone> {
        let message = tokio::select! {
            message = self.socket.receive() => message?,
            _ = self.heartbeat.tick() => {
                return if self.heard_at.elapsed() < SILENCE { Ok(Heard::Heartbeat) } else { Err(Gone) };
            }
        };
        self.heard_at = Instant::now();
        Ok(Heard::Frame(match message {
            Message::Text(text) => serde_json::from_str(&text).map_err(|cause| bad_frame(&cause.to_string())),
            _ => Err(bad_frame("frames are JSON text, not binary")),
        }))
    }

    pub async fn send(&mut self, frame: &impl Serialize) -> Result<(), Gone> {
        self.socket.send(encode(frame)?).await
    }

    /// Drops the frame before any wait. Parsed JSON can take thirty times the memory of its text.
    pub async fn send_large(&mut self, frame: impl Serialize) -> Result<(), Gone> {
        let text = encode(&frame)?;
        drop(frame);
        self.socket.send(text).await
    }

    pub async fn close(self) {
        self.socket.close().await;
    }
}

fn encode(frame: &impl Serialize) -> Result<String, Gone> {
    serde_json::to_string(frame).map_err(|_| Gone)
}

fn bad_frame(cause: &str) -> Error {
    Error::new(Kind::Invalid, "bad_frame", format!("The frame cannot be read: {}.", limits::cut(cause, 300)))
}
