//! The page's end of a view. It reads from the page only as fast as the member takes, and as the shares allow.

use std::{sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};

use super::{SILENT_BEATS, beats};
use crate::{
    app::App,
    broker::{Notice, Topic},
    protocol::{FromRecorder, ToRecorder, ViewPart, limits},
    shares::{Party, PartyKind},
    socket::{
        websocket::{Gone, WebSocket},
        wire::{Heard, Wire},
    },
};

const HELLO_WAIT: Duration = Duration::from_secs(10);
const TICKET_BYTES: usize = 64;
/// The most that are between the two ends.
const PARTS_ON_THE_WAY: u64 = 8;
/// What any frame counts for, so that small ones are limited too.
const LEAST_BYTES: usize = 4096;

pub async fn serve(app: App, socket: WebSocket) {
    let mut wire = Wire::new(socket);
    app.closing.run_until_cancelled(greet(&app, &mut wire)).await;
    wire.close().await;
}

async fn greet(app: &App, wire: &mut Wire) -> Result<(), Gone> {
    let ticket = match timeout(HELLO_WAIT, wire.listen()).await {
        Ok(Ok(Heard::Frame(Ok(FromRecorder::Hello { ticket })))) if ticket.len() <= TICKET_BYTES => ticket.into(),
        _ => return Err(Gone),
    };
    Recorder { app, ticket, link: rand::random(), sent: 0, batch_bytes: 0 }.relay(wire).await
}

struct Recorder<'a> {
    app: &'a App,
    ticket: Arc<str>,
    /// Tells this socket from the others that have come with the same ticket.
    link: u64,
    sent: u64,
    batch_bytes: usize,
}

impl Recorder<'_> {
    async fn relay(&mut self, wire: &mut Wire) -> Result<(), Gone> {
        let mut notices = self.app.broker.subscribe(Topic::Recorder(self.ticket.clone()));
        let (mut beats, mut silent_beats) = (beats(), 0);
        // None until a watcher has answered, which is the only proof of the ticket.
        let mut passed = None;
        self.say_how_far();
        loop {
            tokio::select! {
                biased;
                notice = notices.next() => match *notice {
                    Notice::ViewPassed { link, parts } if link == Some(self.link) => {
                        silent_beats = 0;
                        if passed.replace(parts) != Some(parts) {
                            wire.send(&ToRecorder::Passed { parts }).await?;
                        }
                    }
                    Notice::ViewPassed { .. } if passed.is_some() => return Err(Gone),
                    _ => {}
                },
                _ = beats.tick() => {
                    silent_beats += 1;
                    if silent_beats > SILENT_BEATS {
                        return Err(Gone);
                    }
                    self.say_how_far();
                },
                heard = wire.listen(), if self.sent < passed.unwrap_or(0) + PARTS_ON_THE_WAY => match heard? {
                    Heard::Heartbeat => wire.send(&ToRecorder::Ping).await?,
                    Heard::Frame(Ok(FromRecorder::Part(part))) if passed.is_some() => self.pass_on(part).await?,
                    Heard::Frame(Ok(FromRecorder::Pong)) if passed.is_some() => self.pay(0).await,
                    Heard::Frame(_) => return Err(Gone),
                },
            }
        }
    }

    async fn pass_on(&mut self, part: ViewPart) -> Result<(), Gone> {
        self.batch_bytes += part.text.len();
        if part.text.len() > limits::VIEW_PART_BYTES || self.batch_bytes > limits::VIEW_BATCH_BYTES {
            return Err(Gone);
        }
        if part.last {
            self.batch_bytes = 0;
        }
        self.pay(part.text.len()).await;
        self.sent += 1;
        self.tell(Notice::ViewSent { link: self.link, parts: self.sent, part: Some(part) });
        Ok(())
    }

    /// Waits until the view, and the server, may have so many more bytes.
    async fn pay(&self, bytes: usize) {
        let view = Party::new(PartyKind::Subject, &self.ticket);
        while let Err(refusal) = self.app.shares.view_bytes.take(&view, bytes.max(LEAST_BYTES) as u64) {
            sleep(Duration::from_millis(refusal.retry_in_ms().unwrap_or(1_000))).await;
        }
    }

    fn say_how_far(&self) {
        self.tell(Notice::ViewSent { link: self.link, parts: self.sent, part: None });
    }

    fn tell(&self, notice: Notice) {
        self.app.broker.publish_to_one(&Topic::Watcher(self.ticket.clone()), notice);
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.tell(Notice::ViewLeft { link: self.link });
    }
}
