//! One document load. It outlives any one socket: its unanswered requests wait, and are sent again when it is back.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};

use super::{Functions, Pages};
use crate::protocol::{CallId, CallerKind, Invocation, Location, Page, PageId, PageOutcome, ToPage, VisitorId, limits};

pub struct LivePage {
    pub id: PageId,
    pub visitor: VisitorId,
    /// The browser's own anonymous visitor, who differs from `visitor` on a verified user's page.
    pub browser: VisitorId,
    pub(super) registry: Pages,
    pub(super) state: Mutex<State>,
}

pub(super) struct State {
    socket: Option<mpsc::Sender<Box<ToPage>>>,
    url: String,
    title: String,
    pub focused_at: Option<Instant>,
    pub connected_at: Instant,
    pub leaving_since: Option<Instant>,
    pub left_at: Option<Instant>,
    pub closed: bool,
    stamp: (u32, Instant),
    functions: Arc<Functions>,
    version: u32,
    slots: Vec<(CallId, Option<Waiting>)>,
}

/// What a call asks of a page.
#[derive(Clone)]
pub struct Request {
    pub step: Step,
    pub name: String,
    pub arguments: Value,
    pub caller: CallerKind,
    pub caller_name: String,
    pub version: u32,
    pub deadline: Instant,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Confirm,
    Run,
}

pub enum Reply {
    Consent { allowed: bool },
    Outcome(PageOutcome),
}

struct Waiting {
    request: Request,
    reply: oneshot::Sender<Reply>,
}

/// The frames for one socket. It ends when a newer socket takes the page over, or this one falls too far behind.
pub type Outbox = mpsc::Receiver<Box<ToPage>>;

impl State {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self {
            socket: None,
            url: String::new(),
            title: String::new(),
            focused_at: None,
            connected_at: now,
            leaving_since: None,
            left_at: None,
            closed: false,
            stamp: (0, now),
            functions: Arc::default(),
            version: 0,
            slots: Vec::new(),
        }
    }

    pub(super) fn connected(&self) -> bool {
        self.socket.is_some()
    }

    fn send(&mut self, frame: ToPage) {
        if self.socket.as_ref().is_some_and(|socket| socket.try_send(Box::new(frame)).is_err()) {
            self.disconnect();
        }
    }

    fn disconnect(&mut self) {
        if self.socket.take().is_some() {
            self.left_at = Some(Instant::now());
        }
    }

    /// The stamp was taken before it got here, so the page's deadline is never later than the server's.
    fn frame(&self, id: &CallId, request: &Request) -> ToPage {
        let (stamp, received_at) = self.stamp;
        let Request { step, name, arguments, caller, caller_name, version, deadline } = request.clone();
        let expires_in_ms = deadline.saturating_duration_since(received_at).as_millis() as u64;
        let invocation =
            Invocation { id: id.clone(), name, arguments, caller, caller_name, version, stamp, expires_in_ms };
        match step {
            Step::Confirm => ToPage::Confirm(invocation),
            Step::Run => ToPage::Call(invocation),
        }
    }
}

impl LivePage {
    /// Takes the page over from any earlier socket.
    pub fn attach(&self, stamp: u32, focused_ago: Option<Duration>) -> Outbox {
        let (sender, outbox) = mpsc::channel(limits::PENDING_CALLS_PER_PAGE * 8);
        let now = Instant::now();
        let mut state = self.state.lock();
        state.socket = Some(sender);
        (state.connected_at, state.left_at, state.leaving_since) = (now, None, None);
        state.focused_at = focused_ago.and_then(|ago| now.checked_sub(ago));
        state.stamp = (stamp, now);
        let unanswered =
            state.slots.iter().filter_map(|(id, waiting)| Some(state.frame(id, &waiting.as_ref()?.request)));
        for frame in unanswered.collect::<Vec<_>>() {
            state.send(frame);
        }
        drop(state);
        self.registry.announce(&self.visitor);
        outbox
    }

    /// Does nothing if a newer socket has taken over.
    pub fn detach(&self, outbox: &mut Outbox) {
        outbox.close();
        let mut state = self.state.lock();
        if state.socket.as_ref().is_some_and(mpsc::Sender::is_closed) {
            state.disconnect();
        }
    }

    /// The page is gone for good, which its waiting calls learn at once.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.closed = true;
        state.disconnect();
        state.slots.iter_mut().for_each(|(_, waiting)| *waiting = None);
    }

    pub fn declare(&self, functions: Arc<Functions>, version: u32) {
        let mut state = self.state.lock();
        (state.functions, state.version) = (functions, version);
    }

    /// Queries and fragments often carry secrets, so they are dropped on arrival.
    pub fn locate(&self, location: &Location) {
        let url = url::Url::parse(&location.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.map(|url| url.origin().ascii_serialization() + url.path()).unwrap_or_default();
        let mut state = self.state.lock();
        (state.url, state.title) = (limits::cut(&url, 2_000), limits::cut(&location.title, 200));
    }

    pub fn focus(&self) {
        self.state.lock().focused_at = Some(Instant::now());
    }

    pub fn begin_leaving(&self) {
        self.state.lock().leaving_since = Some(Instant::now());
    }

    pub fn stamp(&self, stamp: u32) {
        self.state.lock().stamp = (stamp, Instant::now());
    }

    /// The page's functions, and the version of its declarations that they are.
    pub fn functions(&self) -> (Arc<Functions>, u32) {
        let state = self.state.lock();
        (state.functions.clone(), state.version)
    }

    pub fn describe(&self, active: bool) -> Page {
        let state = self.state.lock();
        Page { id: self.id.clone(), url: state.url.clone(), title: state.title.clone(), active }
    }

    /// Passes a reply to the call that asked this page for it. False if the call is not pending here.
    pub fn reply(&self, call: &CallId, reply: Reply) -> bool {
        let answers = |step| match reply {
            Reply::Outcome(PageOutcome::Withdrawn) => true,
            Reply::Outcome(_) => step == Step::Run,
            Reply::Consent { .. } => step == Step::Confirm,
        };
        let mut state = self.state.lock();
        let Some((_, waiting)) = state.slots.iter_mut().find(|(id, _)| id == call) else { return false };
        if let Some(waiting) = waiting.take_if(|waiting| answers(waiting.request.step)) {
            // A reply that comes after the call stopped listening is late, and discarded.
            let _ = waiting.reply.send(reply);
        }
        true
    }

    /// None when the page has as many pending calls as it may.
    pub fn reserve(self: &Arc<Self>, call: &CallId) -> Option<Slot> {
        let mut state = self.state.lock();
        (state.slots.len() < limits::PENDING_CALLS_PER_PAGE).then(|| {
            state.slots.push((call.clone(), None));
            Slot { page: self.clone(), call: call.clone(), asked: false }
        })
    }
}

impl Drop for LivePage {
    fn drop(&mut self) {
        self.registry.forget_dropped(&self.visitor);
    }
}

/// A pending call's place on a page. Dropping it tells the page that the call is settled.
pub struct Slot {
    page: Arc<LivePage>,
    call: CallId,
    asked: bool,
}

impl Slot {
    /// None if the page has closed, and nothing was sent. The receiver fails if it closes without a reply.
    pub fn ask(&mut self, request: Request) -> Option<oneshot::Receiver<Reply>> {
        let mut state = self.page.state.lock();
        if state.closed {
            return None;
        }
        let frame = state.frame(&self.call, &request);
        let (reply, replied) = oneshot::channel();
        state.slots.iter_mut().find(|(id, _)| *id == self.call)?.1 = Some(Waiting { request, reply });
        state.send(frame);
        self.asked = true;
        Some(replied)
    }

    /// Makes sure that a page which reconnects is not sent the request again.
    pub fn stop_asking(&mut self) {
        if let Some((_, waiting)) = self.page.state.lock().slots.iter_mut().find(|(id, _)| *id == self.call) {
            *waiting = None;
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut state = self.page.state.lock();
        state.slots.retain(|(id, _)| *id != self.call);
        if self.asked {
            state.send(ToPage::Settled { call: self.call.clone() });
        }
    }
}
