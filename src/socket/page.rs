//! A page's socket: its beginning and end, and what the server sends on it.

use std::{pin::pin, time::Duration};

use tokio::time::{sleep, timeout};

pub use super::hello::Peer;
use super::{Gone, Heard, WebSocket, Wire, hello, page_frames::problem};
use crate::{
    accounts::visitors,
    app::App,
    broker::{Notice, Subscription, Topic},
    conversations::visitor::{self, Current, Speaker},
    db::Tx,
    error::{Error, Result},
    outlook,
    pages::{self, LivePage},
    protocol::*,
    threads,
};

const HELLO_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Connection {
    pub app: App,
    pub wire: Wire,
    pub speaker: Speaker,
    pub page: LivePage,
    /// Whether it came by a "Test on my page" link.
    pub is_test: bool,
    notices: Subscription,
    /// How far this page has been sent its thread.
    cursor: Option<Cursor>,
    /// What this page was last told to expect. None until its chat has been opened.
    outlook: Option<Box<Outlook>>,
}

/// Why something was not carried out.
pub(super) enum Fault {
    Refused(Error),
    Gone,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<Gone> for Fault {
    fn from(_: Gone) -> Self {
        Self::Gone
    }
}

/// The boxes keep the state of each step out of the task, which every idle visitor pays for.
pub async fn serve(app: App, socket: WebSocket, peer: Peer) {
    let Some(mut connection) = Box::pin(Connection::open(app.clone(), Wire::new(socket), peer)).await else { return };
    let mut closing = pin!(app.closing.cancelled());
    while connection.step(&mut closing).await.is_ok() {}
    Box::pin(connection.end()).await;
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
            let (speaker, token) = hello::admit(&app, &peer, &hello).await?;
            Ok((hello, speaker, token))
        };
        let (hello, speaker, token) = match admitted.await {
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
        page.locate(&location);
        let notices = app.broker.subscribe(Topic::Visitor(speaker.visitor.clone()));
        let is_test = test.is_some();
        let mut connection = Box::new(Self { app, wire, speaker, page, is_test, notices, cursor, outlook: None });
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
        self.page.arrive();
        let visitor = self.speaker.visitor.clone();
        let current = self.app.db.look_up(move |tx| visitor::current(tx, &visitor)).await?;
        self.wire
            .send(&ToPage::Welcome { token, conversation: current.as_ref().map(|current| current.id.clone()) })
            .await?;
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
                Heard::Heartbeat => Box::pin(self.beat()).await,
            },
            () = closing => return Err(Gone),
        };
        match done {
            // The next heartbeat catches up.
            Ok(()) | Err(Fault::Refused(_)) => Ok(()),
            Err(Fault::Gone) => Err(Gone),
        }
    }

    async fn end(self: Box<Self>) {
        self.page.disconnect();
        self.tell_presence();
        let Self { app, wire, page: _page, notices, .. } = *self;
        drop(notices);
        // Holding the page lets callers see that it has only just left.
        tokio::join!(wire.close(), app.closing.run_until_cancelled(sleep(pages::GRACE)));
    }

    async fn beat(&mut self) -> Result<(), Fault> {
        self.wire.send(&ToPage::Ping).await?;
        self.update_outlook(false).await?;
        self.recheck().await
    }

    /// Finds out what any lost notice would have said.
    async fn recheck(&mut self) -> Result<(), Fault> {
        let Speaker { visitor, browser, .. } = self.speaker.clone();
        let read = move |tx: &Tx| Ok((visitors::revocation(tx, &visitor, &browser)?, visitor::current(tx, &visitor)?));
        match self.app.db.look_up(read).await? {
            (Some(code), _) => self.dismiss(code).await,
            (None, Some(current)) => self.catch_up_with(current).await,
            (None, None) => Ok(()),
        }
    }

    async fn dismiss(&mut self, code: Rejection) -> Result<(), Fault> {
        self.app.pages.close(&self.page.key);
        let message = "This browser's token no longer works.".into();
        self.wire.send(&ToPage::Rejected { code, message, retry_in_ms: None }).await?;
        Err(Fault::Gone)
    }

    async fn catch_up_with(&mut self, current: Current) -> Result<(), Fault> {
        let latest = Cursor { conversation: current.id, revision: current.visitor_revision };
        if self.cursor == Some(latest) { Ok(()) } else { self.catch_up().await }
    }

    async fn relay(&mut self, notice: &Notice) -> Result<(), Fault> {
        match notice {
            Notice::Entry { cursor, entry } => {
                match self.cursor.as_ref().filter(|sent| sent.conversation == cursor.conversation) {
                    Some(sent) if sent.revision >= cursor.revision => {}
                    Some(sent) if sent.revision + 1 == cursor.revision => {
                        self.send_entries(cursor.clone(), vec![(**entry).clone()]).await?;
                    }
                    _ => self.catch_up().await?,
                }
                if entry.kind != EntryKind::Call {
                    self.update_outlook(false).await?;
                }
            }
            Notice::OutlookChanged => self.update_outlook(false).await?,
            Notice::Lost => self.recheck().await?,
            Notice::Page(frame) => self.wire.send(frame).await?,
            Notice::Ask { page, request } if *page == self.page.key => {
                if let Some(frame) = self.page.ask(request) {
                    self.wire.send(&frame).await?;
                }
            }
            Notice::Settled { page, call } if *page == self.page.key => {
                self.page.settle(call);
                self.wire.send(&ToPage::Settled { call: call.clone() }).await?;
            }
            Notice::Arrived { page, at } if self.page.is_replaced_by(page, *at) => return Err(Fault::Gone),
            Notice::Revoked { browser, code }
                if browser.as_ref().is_none_or(|browser| *browser == self.speaker.browser) =>
            {
                return self.dismiss(*code).await;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) async fn catch_up(&mut self) -> Result<(), Fault> {
        loop {
            let (visitor, cursor) = (self.speaker.visitor.clone(), self.cursor.clone());
            let read = move |tx: &Tx| match visitor::current(tx, &visitor)? {
                Some(current) => threads::for_visitor(tx, &current, cursor.as_ref()),
                None => Ok(None),
            };
            let Some((cursor, entries)) = self.app.db.read(read).await? else { return Ok(()) };
            self.send_entries(cursor, entries).await?;
        }
    }

    /// Unless the page has `asked`, it is told only of changes to an outlook that it has.
    pub(super) async fn update_outlook(&mut self, asked: bool) -> Result<(), Fault> {
        if asked || self.outlook.is_some() {
            let (speaker, mail_is_on) = (self.speaker.clone(), self.app.config.mail.is_on());
            let outlook = self.app.db.read(move |tx| outlook::of(tx, &speaker, mail_is_on)).await?;
            if self.outlook.replace(Box::new(outlook.clone())).as_deref() != Some(&outlook) || asked {
                self.wire.send(&ToPage::Outlook { outlook }).await?;
            }
        }
        Ok(())
    }

    async fn send_entries(&mut self, cursor: Cursor, entries: Vec<VisitorEntry>) -> Result<(), Gone> {
        self.cursor = Some(cursor.clone());
        self.wire.send(&ToPage::Entries { cursor, entries }).await
    }

    pub(super) fn tell_presence(&self) {
        self.tell_team(|conversation| ToConsole::Presence { conversation });
    }

    pub(super) fn tell_team(&self, frame: impl FnOnce(ConversationId) -> ToConsole) {
        if let Some(cursor) = &self.cursor {
            self.app.broker.tell_team(&self.speaker.site, frame(cursor.conversation.clone()));
        }
    }
}
