//! The socket's end of a page: keeps its presence, and passes calls' requests in and the page's replies out.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;

use super::{Functions, Pages, Presence, presence::Holder};
use crate::{
    broker::{Notice, Topic},
    protocol::{
        Answer, CallId, CallerKind, Invocation, Location, PageKey, PageOutcome, PageReply, PageRequest, Step, ToPage,
        limits,
    },
};

/// No call's or grant's id is longer.
const ID_BYTES: usize = 64;

/// Callers can find the page from [`Self::arrive`] until this is dropped.
pub struct LivePage {
    pub key: PageKey,
    pages: Pages,
    presence: Arc<Mutex<Presence>>,
    /// The page's latest stamp, and when it got here.
    stamp: (u32, SystemTime),
    /// What this socket has been sent, until it is settled. A call asks again whenever it is in doubt.
    asked: Vec<Asked>,
}

struct Asked {
    call: CallId,
    step: Step,
    caller: CallerKind,
    reply: Option<PageReply>,
}

impl LivePage {
    pub fn new(pages: &Pages, key: PageKey, stamp: u32, focused_ago: Option<Duration>) -> Self {
        let now = SystemTime::now();
        let presence = Presence {
            key: key.clone(),
            url: Arc::default(),
            title: Arc::default(),
            connected_at: now,
            focused_at: focused_ago.and_then(|ago| now.checked_sub(ago)),
            leaving_since: None,
            left_at: None,
            closed: false,
            version: 0,
            functions_hash: Default::default(),
            holder: Holder::default(),
        };
        Self {
            key,
            pages: pages.clone(),
            presence: Arc::new(Mutex::new(presence)),
            stamp: (stamp, now),
            asked: Vec::new(),
        }
    }

    /// The socket must already listen to the visitor's topic, on which the page's pending calls now ask again.
    pub async fn arrive(&self) {
        let (visitor, Pages { holdings, broker }) = (&self.key.visitor, &self.pages);
        holdings.add(broker.cluster(), visitor, &self.presence).await;
        let at = self.presence.lock().connected_at;
        for topic in
            [Topic::Visitor(visitor.clone()), Topic::Arrivals(visitor.clone()), Topic::Page(self.key.clone().into())]
        {
            broker.publish(&topic, Notice::Arrived { page: self.key.clone(), at });
        }
    }

    /// Whether an arrival is this same page, on a newer socket.
    pub fn is_replaced_by(&self, page: &PageKey, at: SystemTime) -> bool {
        *page == self.key && at > self.presence.lock().connected_at
    }

    /// The socket has gone. The page may be back on another.
    pub fn disconnect(&self) {
        self.presence.lock().left_at.get_or_insert_with(SystemTime::now);
    }

    pub fn declare(&self, functions: Arc<Functions>, version: u32) {
        let mut presence = self.presence.lock();
        (presence.version, presence.functions_hash) = (version, functions.hash);
        presence.holder = Holder::Here(functions);
    }

    /// Queries and fragments often carry secrets, so they are dropped on arrival.
    pub fn locate(&self, location: &Location) {
        let url = url::Url::parse(&location.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.map(|url| url.origin().ascii_serialization() + url.path()).unwrap_or_default();
        let mut presence = self.presence.lock();
        (presence.url, presence.title) = (limits::cut(&url, 2_000).into(), limits::cut(&location.title, 200).into());
    }

    pub fn url(&self) -> Arc<str> {
        self.presence.lock().url.clone()
    }

    pub fn focus(&self) {
        self.presence.lock().focused_at = Some(SystemTime::now());
    }

    pub fn begin_leaving(&self) {
        self.presence.lock().leaving_since = Some(SystemTime::now());
    }

    pub fn stamp(&mut self, stamp: u32) {
        self.stamp = (stamp, SystemTime::now());
    }

    /// The frame to send, unless this socket has had it.
    pub fn ask(&mut self, request: &PageRequest) -> Option<ToPage> {
        if let Some(asked) = self.asked.iter().find(|asked| asked.call == request.call && asked.step == request.step) {
            if let Some(reply) = asked.reply.clone() {
                self.pages.pass_on(&self.key, request.call.clone(), reply);
            }
            return None;
        }
        self.settle(&request.call);
        // Only lost notices can leave more here than a page may have pending.
        if self.asked.len() == limits::PENDING_CALLS_PER_PAGE * 2 {
            self.asked.remove(0);
        }
        self.asked.push(Asked {
            call: request.call.clone(),
            step: request.step.clone(),
            caller: request.caller,
            reply: None,
        });

        // The stamp was taken before it got here, so the page's deadline is never later than the server's.
        let (stamp, received_at) = self.stamp;
        let PageRequest { call, step, name, arguments, caller, caller_name, grant, version, deadline } =
            request.clone();
        let expires_in_ms = deadline.duration_since(received_at).unwrap_or_default().as_millis() as u64;
        let invocation =
            Invocation { id: call, name, arguments, caller, caller_name, grant, version, stamp, expires_in_ms };
        Some(match step {
            Step::Inquire(inquiry) => ToPage::Inquiry { call: invocation, inquiry },
            Step::Confirm => ToPage::Confirm(invocation),
            Step::Run => ToPage::Call(invocation),
        })
    }

    /// Passes on the first answer to what this socket was asked. Returns a reply to anything else.
    pub fn reply(&mut self, call: &CallId, reply: PageReply) -> Option<PageReply> {
        let Some(asked) = self.asked.iter_mut().find(|asked| asked.call == *call) else { return Some(reply) };
        if asked.reply.is_none() && reply.answers(&asked.step) {
            asked.reply = Some(self.pages.pass_on(&self.key, call.clone(), reply));
        }
        None
    }

    /// Who waits for this page's answer to the call, if anyone does.
    pub fn waiting_caller(&self, call: &CallId) -> Option<CallerKind> {
        self.asked.iter().find(|asked| asked.call == *call && asked.reply.is_none()).map(|asked| asked.caller)
    }

    pub fn settle(&mut self, call: &CallId) {
        self.asked.retain(|asked| asked.call != *call);
        if self.asked.is_empty() {
            self.asked = Vec::new();
        }
    }
}

impl Pages {
    /// Tells the calls that are bound to this page, on any server. Returns the reply as they got it.
    pub fn pass_on(&self, page: &PageKey, call: CallId, reply: PageReply) -> PageReply {
        let reply = bounded(reply);
        if call.0.len() <= ID_BYTES {
            self.broker.publish(&Topic::Page(page.clone().into()), Notice::Reply { call, reply: reply.clone() });
        }
        reply
    }

    /// The page is gone for good, which its pending calls learn at once.
    pub fn close(&self, page: &PageKey) {
        self.holdings.change_each(&page.visitor, |presence| {
            if presence.key == *page {
                presence.closed = true;
                presence.left_at.get_or_insert_with(SystemTime::now);
            }
        });
        self.broker.publish(&Topic::Page(page.clone().into()), Notice::Closed);
    }
}

impl Drop for LivePage {
    fn drop(&mut self) {
        self.pages.holdings.remove(self.pages.broker.cluster(), &self.key.visitor, &self.presence);
    }
}

/// The widget keeps to the limits, but a page need not be the widget.
fn bounded(reply: PageReply) -> PageReply {
    let outcome = match reply {
        PageReply::Outcome(outcome) => outcome,
        PageReply::Answer { round, answer: Answer::Granted { grant } } if grant.0.len() > ID_BYTES => {
            return PageReply::Answer { round, answer: Answer::NeedsGrant };
        }
        reply => return reply,
    };
    let cut = |message: String| limits::cut(&message, limits::ERROR_MESSAGE_CHARS);
    PageReply::Outcome(match outcome {
        PageOutcome::Returned { json } if json.len() > limits::RESULT_BYTES => {
            PageOutcome::TooLarge { bytes: json.len() as u64 }
        }
        PageOutcome::Threw { message } => PageOutcome::Threw { message: cut(message) },
        PageOutcome::NotSerializable { message } => PageOutcome::NotSerializable { message: cut(message) },
        outcome => outcome,
    })
}
