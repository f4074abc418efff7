//! A page's socket. A page speaks only for its visitor, and none of its frames names a conversation or starts a call.

use std::{sync::Arc, time::Duration};

use axum::extract::ws::WebSocket;
use serde_json::Value;
use tokio::time::{sleep, timeout};

pub use super::hello::Peer;
use super::{Gone, Heard, Wire, hello};
use crate::{
    accounts::visitors,
    app::App,
    broker::{Notice, Subscription, Topic},
    conversations::{
        entries::Content,
        visitor::{self, Speaker},
    },
    db::Tx,
    error::{Error, Result, required_text},
    pages::{self, Functions, LivePage, Outbox, Reply},
    protocol::*,
    threads,
};

const HELLO_WAIT: Duration = Duration::from_secs(10);

struct Connection {
    app: App,
    wire: Wire,
    speaker: Speaker,
    page: Arc<LivePage>,
    outbox: Outbox,
    notices: Subscription,
    /// How far this page has been sent its thread.
    cursor: Option<Cursor>,
}

/// Why a frame was not carried out.
enum Fault {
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

/// The boxes keep the state of rare steps out of the task, which every idle visitor pays for.
pub async fn serve(app: App, socket: WebSocket, peer: Peer) {
    let Some(mut connection) = Box::pin(Connection::open(app, Wire::new(socket), peer)).await else { return };
    while connection.step().await.is_ok() {}
    Box::pin(connection.end()).await;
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
            let page = app.pages.enter(&speaker.visitor, &speaker.browser, hello.page.clone())?;
            Ok((hello, speaker, token, page))
        };
        let (hello, speaker, token, page) = match admitted.await {
            Ok(admitted) => admitted,
            Err(error) => {
                tracing::debug!(code = error.code, "rejected a page");
                let _ = wire.send(&hello::rejection(&error)).await;
                wire.close().await;
                return None;
            }
        };
        let Hello { location, focused_ms_ago, stamp, cursor, declarations, .. } = *hello;
        // Callers find the page only once it is attached, so they never see it without its functions.
        page.locate(&location);
        let declared = declare(&page, declarations).await;
        let notices = app.broker.subscribe(Topic::Visitor(speaker.visitor.clone()));
        let outbox = page.attach(stamp, focused_ms_ago.map(|ms| Duration::from_millis(ms.into())));
        let mut connection = Box::new(Self { app, wire, speaker, page, outbox, notices, cursor });
        if connection.welcome(token, declared).await.is_err() {
            connection.end().await;
            return None;
        }
        Some(connection)
    }

    async fn welcome(&mut self, token: Option<String>, declared: Result<Option<ToPage>>) -> Result<(), Fault> {
        let visitor = self.speaker.visitor.clone();
        let current = self.app.db.read(move |tx| visitor::current(tx, &visitor)).await?;
        self.wire
            .send(&ToPage::Welcome { token, conversation: current.as_ref().map(|current| current.id.clone()) })
            .await?;
        if let Some(frame) = declared.unwrap_or_else(|error| Some(problem(error, None))) {
            self.wire.send(&frame).await?;
        }
        let Some(current) = current else {
            self.cursor = None;
            return Ok(());
        };
        self.wire.send(&ToPage::Read { conversation: current.id.clone(), seq: current.read_seq }).await?;
        if self.cursor != Some(Cursor { conversation: current.id, revision: current.visitor_revision }) {
            self.catch_up().await?;
        }
        self.tell_presence();
        Ok(())
    }

    async fn step(&mut self) -> Result<(), Gone> {
        let done = tokio::select! {
            biased;
            () = self.app.closing.cancelled() => return Err(Gone),
            // Before the outbox, so that a call's card is in the thread by the time it runs.
            notice = self.notices.next() => Box::pin(self.relay(&notice)).await,
            frame = self.outbox.recv() => return Box::pin(self.wire.send(&frame.ok_or(Gone)?)).await,
            heard = self.wire.listen() => match heard? {
                Heard::Frame(frame) => return Box::pin(self.answer(frame)).await,
                Heard::Heartbeat => Box::pin(self.beat()).await,
            },
        };
        match done {
            // The next heartbeat catches up.
            Ok(()) | Err(Fault::Refused(_)) => Ok(()),
            Err(Fault::Gone) => Err(Gone),
        }
    }

    async fn end(mut self: Box<Self>) {
        self.page.detach(&mut self.outbox);
        self.tell_presence();
        let Self { app, wire, page: _page, notices, .. } = *self;
        drop(notices);
        // Holding the page keeps it in the registry, where callers see that it has only just left.
        tokio::join!(wire.close(), app.closing.run_until_cancelled(sleep(pages::GRACE)));
    }

    async fn beat(&mut self) -> Result<(), Fault> {
        self.wire.send(&ToPage::Ping).await?;
        self.catch_up().await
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
            }
            Notice::Lost => self.catch_up().await?,
            Notice::Page(frame) => self.wire.send(frame).await?,
            Notice::Revoked { browser, code } if *browser == self.speaker.browser => {
                self.page.close();
                let message = "This browser's token no longer works.".into();
                self.wire.send(&ToPage::Rejected { code: *code, message, retry_in_ms: None }).await?;
                return Err(Fault::Gone);
            }
            _ => {}
        }
        Ok(())
    }

    async fn catch_up(&mut self) -> Result<(), Fault> {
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

    async fn send_entries(&mut self, cursor: Cursor, entries: Vec<VisitorEntry>) -> Result<(), Gone> {
        self.cursor = Some(cursor.clone());
        self.wire.send(&ToPage::Entries { cursor, entries }).await
    }

    async fn answer(&mut self, frame: Result<FromPage>) -> Result<(), Gone> {
        let client_id = match &frame {
            Ok(FromPage::Message { client_id, .. } | FromPage::Event { client_id, .. }) => {
                Some(limits::cut(client_id, 200))
            }
            _ => None,
        };
        let free = matches!(
            frame,
            Ok(FromPage::Result { .. }
                | FromPage::Consent { .. }
                | FromPage::Pong { .. }
                | FromPage::Bye
                | FromPage::Reset)
        );
        let allowed = if free { Ok(()) } else { self.app.throttles.frames.check(&self.speaker.visitor) };
        let done = match allowed.and(frame) {
            Ok(frame) => self.carry_out(frame).await,
            Err(error) => Err(error.into()),
        };
        match done {
            Ok(()) => Ok(()),
            Err(Fault::Refused(error)) => self.wire.send(&problem(error, client_id)).await,
            Err(Fault::Gone) => Err(Gone),
        }
    }

    async fn carry_out(&mut self, frame: FromPage) -> Result<(), Fault> {
        match frame {
            FromPage::Hello(_) => return Err(Error::invalid("A socket takes only one hello.").into()),
            FromPage::Declare(declarations) => {
                if let Some(dropped) = declare(&self.page, declarations).await? {
                    self.wire.send(&dropped).await?;
                }
                self.tell_presence();
            }
            FromPage::Location(location) => {
                self.page.locate(&location);
                self.tell_presence();
            }
            FromPage::Focus => {
                self.page.focus();
                self.tell_presence();
            }
            FromPage::Message { client_id, text } => {
                self.act(Content::Message { text, buttons: Vec::new() }, client_id).await?;
            }
            FromPage::Event { client_id, name, data } => {
                let name = required_text("event's name", &name, limits::FUNCTION_NAME_CHARS)?;
                self.act(Content::Event(Event::Page { name, data: page_data("An event's data", &data)? }), client_id)
                    .await?;
            }
            FromPage::UserData { data } => self.set_user_data(&data).await?,
            FromPage::Typing => {
                self.tell_team(|conversation| ToConsole::Typing { conversation, author: Author::VISITOR })
            }
            FromPage::Read { seq } => {
                let visitor = self.speaker.visitor.clone();
                self.app.db.write(move |tx| visitor::mark_read(tx, &visitor, seq)).await?;
            }
            FromPage::Consent { call, allowed } => self.reply(call, Reply::Consent { allowed }).await?,
            FromPage::Result { call, outcome } => self.reply(call, Reply::Outcome(outcome)).await?,
            FromPage::Pong { stamp } => self.page.stamp(stamp),
            FromPage::Leaving => self.page.begin_leaving(),
            FromPage::Bye => {
                self.page.close();
                return Err(Fault::Gone);
            }
            FromPage::Reset => {
                self.page.close();
                self.reset().await?;
                return Err(Fault::Gone);
            }
            FromPage::Open | FromPage::Unknown => {}
        }
        Ok(())
    }

    async fn act(&mut self, content: Content<'static>, client_id: String) -> Result<(), Fault> {
        let (speaker, id) = (self.speaker.clone(), client_id.clone());
        self.app.db.write(move |tx| visitor::act(tx, &speaker, content, Some(id))).await?;
        self.wire.send(&ToPage::Accepted { client_id }).await?;
        // A page event shows the visitor nothing, so no notice would tell this page of a conversation that it began.
        self.catch_up().await?;
        self.tell_presence();
        Ok(())
    }

    async fn reply(&mut self, call: CallId, reply: Reply) -> Result<(), Gone> {
        if self.page.reply(&call, reply) { Ok(()) } else { self.wire.send(&ToPage::Settled { call }).await }
    }

    async fn set_user_data(&mut self, json: &str) -> Result<()> {
        let Value::Object(data) = page_data("user:data", json)? else {
            return Err(Error::invalid("user:data must be an object."));
        };
        let visitor = self.speaker.visitor.clone();
        self.app.db.write(move |tx| visitors::set_unverified(tx, &visitor, &data)).await?;
        self.tell_team(|conversation| ToConsole::Changed { conversation });
        Ok(())
    }

    async fn reset(&mut self) -> Result<()> {
        let Speaker { visitor, browser, .. } = self.speaker.clone();
        let reset = move |tx: &Tx| {
            for listener in [visitor, browser.clone()] {
                tx.publish(
                    Topic::Visitor(listener),
                    Notice::Revoked { browser: browser.clone(), code: Rejection::Forgotten },
                );
            }
            visitors::revoke_token(tx, &browser)
        };
        self.app.db.write(reset).await
    }

    fn tell_presence(&self) {
        self.tell_team(|conversation| ToConsole::Presence { conversation });
    }

    fn tell_team(&self, frame: impl FnOnce(ConversationId) -> ToConsole) {
        if let Some(cursor) = &self.cursor {
            self.app.broker.tell_team(&self.speaker.site, frame(cursor.conversation.clone()));
        }
    }
}

/// Returns the frame that names what was dropped, if anything was.
async fn declare(page: &LivePage, declarations: Declarations) -> Result<Option<ToPage>> {
    let version = declarations.version;
    let functions = Functions::read(declarations).await?;
    let dropped = (!functions.dropped.is_empty()).then(|| ToPage::Dropped { functions: functions.dropped.clone() });
    page.declare(functions, version);
    Ok(dropped)
}

fn page_data(what: &str, json: &str) -> Result<Value> {
    if json.len() > limits::PAGE_DATA_BYTES {
        return Err(Error::too_large(format!("{what} may have at most {} bytes of JSON.", limits::PAGE_DATA_BYTES)));
    }
    limits::parse_json(json).map_err(|cause| Error::invalid(format!("{what} cannot be read as JSON: {cause}.")))
}

fn problem(error: Error, client_id: Option<String>) -> ToPage {
    ToPage::Problem { code: error.code.into(), retry_in_ms: error.retry_in_ms(), message: error.message, client_id }
}
