//! A page's socket, from its hello to its end.

use std::{pin::pin, time::Duration};

use tokio::time::{sleep, timeout};

pub use super::hello::Peer;
use super::{
    connection::{Connection, Fault, problem},
    hello,
    websocket::{Gone, WebSocket},
    wire::{Heard, Wire},
};
use crate::{
    app::App,
    broker::Topic,
    error::{Error, Result},
    pages::{self, LivePage},
    protocol::*,
};

const HELLO_WAIT: Duration = Duration::from_secs(10);

/// The boxes keep the state of each step out of the task, which every idle visitor pays for.
pub fn serve(app: App, socket: WebSocket, peer: Peer) -> impl Future<Output = ()> {
    let opening = Box::pin(Connection::open(app.clone(), Wire::new(socket), peer));
    async move {
        let Some(mut connection) = opening.await else { return };
        let mut closing = pin!(app.closing.cancelled());
        while connection.step(&mut closing).await.is_ok() {}
        Box::pin(connection.end()).await;
    }
}

async fn reject(wire: &mut Wire, error: &Error) {
    tracing::debug!(code = error.code, "rejected a page");
    let _ = wire.send(&hello::rejection(error)).await;
}

impl Connection {
    async fn open(app: App, mut wire: Wire, peer: Peer) -> Option<Box<Self>> {
        let admitted = async {
            let hello = match timeout(HELLO_WAIT, wire.listen()).await {
                Ok(Ok(Heard::Frame(Ok(FromPage::Hello(hello))))) => hello,
                Ok(Ok(Heard::Frame(Err(error)))) => return Err(error),
                _ => return Err(Error::invalid("The first frame must be hello, within 10 seconds.")),
            };
            hello::admit(&app, &peer, &hello).await.map(|admitted| (hello, admitted))
        };
        let (hello, (speaker, ticket, token)) = match admitted.await {
            Ok(admitted) => admitted,
            Err(error) => {
                reject(&mut wire, &error).await;
                wire.close().await;
                return None;
            }
        };
        let key =
            PageKey { visitor: speaker.visitor.clone(), browser: speaker.browser.clone(), id: hello.page.clone() };
        let Hello { location, focused_ms_ago, stamp, cursor, declarations, test, .. } = *hello;
        let page = LivePage::new(&app.pages, key, stamp, focused_ms_ago.map(|ms| Duration::from_millis(ms.into())));
        let notices = app.broker.subscribe(Topic::Visitor(speaker.visitor.clone()));
        let is_test = test.is_some();
        wire.socket.belongs_to(&speaker.visitor);
        let address = peer.address;
        let mut connection = Box::new(Self {
            app,
            wire,
            speaker,
            ticket,
            address,
            language: None,
            page,
            is_test,
            notices,
            cursor,
            outlook: None,
        });
        connection.locate(&location);
        if let Err(fault) = connection.welcome(token, declarations).await {
            if let Fault::Refused(error) = fault {
                reject(&mut connection.wire, &error).await;
            }
            connection.end().await;
            return None;
        }
        Some(connection)
    }

    async fn welcome(&mut self, token: Option<String>, declarations: Declarations) -> Result<(), Fault> {
        // Declared first, so that no caller ever finds the page without its functions.
        let declared = self.declare(declarations).await;
        self.app.pages.check_room(&self.page.key)?;
        self.page.arrive().await;
        // It heard no notices while its hello was being checked.
        let current = self.current_if_admitted().await?;
        // After a restore from a backup, a page that has more than the server must forget it.
        let kept = current.as_ref().filter(|current| !self.cursor.iter().any(|cursor| current.is_behind(cursor)));
        self.wire.send(&ToPage::Welcome { token, conversation: kept.map(|current| current.id.clone()) }).await?;
        for frame in declared.unwrap_or_else(|error| vec![problem(error, None)]) {
            self.wire.send(&frame).await?;
        }
        let Some(current) = current else {
            self.cursor = None;
            return Ok(());
        };
        self.wire.send(&ToPage::Read { conversation: current.id.clone(), seq: current.read_seq }).await?;
        self.catch_up_with(current).await?;
        self.tell_presence();
        Ok(())
    }

    async fn step(&mut self, closing: impl Future<Output = ()>) -> Result<(), Gone> {
        let done = tokio::select! {
            biased;
            notice = self.notices.next() => Box::pin(self.relay(&notice)).await,
            heard = self.wire.listen() => match heard? {
                Heard::Frame(frame) if !self.app.closing.is_cancelled() => return Box::pin(self.answer(frame)).await,
                Heard::Frame(_) => return Err(Gone),
                Heard::Heartbeat => return Box::pin(self.ping()).await,
            },
            () = closing => return Err(Gone),
        };
        match done {
            // The next sweep catches up.
            Ok(()) | Err(Fault::Refused(_)) => Ok(()),
            Err(Fault::Gone) => Err(Gone),
        }
    }

    async fn ping(&mut self) -> Result<(), Gone> {
        self.wire.send(&ToPage::Ping).await
    }

    async fn end(self: Box<Self>) {
        self.page.disconnect();
        self.tell_presence();
        let Self { app, wire, page: _page, notices: _notices, .. } = *self;
        // Holding the page and its topic lets callers on any server see that it has only just left.
        tokio::join!(wire.close(), app.closing.run_until_cancelled(sleep(pages::GRACE)));
    }
}
