//! What the visitor and the team see of a run while it works. None of it is stored.

use std::{convert::Infallible, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::{
    runs::Checkpoint,
    voice::{Phrase, Voice},
};
use crate::{
    broker::{Audience, Broker, Notice, Topic},
    protocol::{AuthorKind, ConversationId, SiteKey, ToConsole, ToPage, VisitorId, limits},
};

/// A visitor who has seen nothing new for this long is told of the delay, at the next look.
const PATIENCE: Duration = Duration::from_secs(12);
/// They are told again at each look, which also reaches a page that has been reloaded.
const LOOK_EVERY: Duration = Duration::from_secs(5);

pub struct Live<'a> {
    /// None in a scenario, which nobody watches.
    broker: Option<&'a Broker>,
    voice: &'a Voice,
    site: SiteKey,
    conversation: ConversationId,
    shown: Mutex<Shown>,
}

struct Shown {
    visitor: VisitorId,
    /// The model's reply so far.
    text: String,
    is_delayed: bool,
    /// None during a call, which shows what it waits for.
    unchanged_since: Option<Instant>,
}

impl<'a> Live<'a> {
    pub fn new(broker: Option<&'a Broker>, voice: &'a Voice, run: &Checkpoint) -> Self {
        let visitor = run.visitor.clone();
        let shown = Shown { visitor, text: String::new(), is_delayed: false, unchanged_since: Some(Instant::now()) };
        Self { broker, voice, site: run.site.clone(), conversation: run.conversation.clone(), shown: shown.into() }
    }

    pub fn follow(&self, visitor: VisitorId) {
        self.shown.lock().visitor = visitor;
    }

    pub fn typing(&self) {
        let Some(broker) = self.broker else { return };
        let visitor = self.shown.lock().visitor.clone();
        broker.tell_typing(&self.site, visitor, self.conversation.clone(), self.voice.author(AuthorKind::Ai));
    }

    /// Empty text withdraws the reply. That is no news, so a delay goes on.
    pub fn partial(&self, text: &str) {
        let mut shown = self.shown.lock();
        shown.text = limits::cut(text, limits::MESSAGE_CHARS);
        if !text.is_empty() {
            (shown.is_delayed, shown.unchanged_since) = (false, Some(Instant::now()));
        }
        self.publish(&shown);
    }

    /// The thread shows something new, or the run is over.
    pub fn moved_on(&self) {
        let mut shown = self.shown.lock();
        (shown.text, shown.unchanged_since) = (String::new(), Some(Instant::now()));
        if std::mem::take(&mut shown.is_delayed) {
            self.publish(&shown);
        }
    }

    pub async fn during_call<T>(&self, call: impl Future<Output = T>) -> T {
        self.moved_on();
        self.shown.lock().unchanged_since = None;
        let finished = call.await;
        self.moved_on();
        finished
    }

    pub async fn tell_of_delays(&self) -> Infallible {
        loop {
            sleep(LOOK_EVERY).await;
            let mut shown = self.shown.lock();
            if shown.unchanged_since.is_some_and(|since| since.elapsed() >= PATIENCE) {
                shown.is_delayed = true;
                self.publish(&shown);
            }
        }
    }

    /// Many times a second, so it goes only to the servers where somebody is watching.
    fn publish(&self, shown: &Shown) {
        let Some(broker) = self.broker else { return };
        let text = match (shown.is_delayed, shown.text.trim_end()) {
            (false, _) => shown.text.clone(),
            (true, "") => self.voice.phrase(Phrase::Delay),
            (true, half) => format!("{half}…\n\n{}", self.voice.phrase(Phrase::Delay)),
        };
        let author = self.voice.author(AuthorKind::Ai);
        let frame = ToPage::Partial { author: author.clone(), text: text.clone() };
        broker.publish(&Topic::Visitor(shown.visitor.clone()), Notice::Page(frame));
        for topic in [Topic::Stream(self.conversation.clone()), Topic::AllStreams] {
            let (conversation, author, text) = (self.conversation.clone(), author.clone(), text.clone());
            let frame = ToConsole::Partial { conversation, author, text };
            broker.publish(&topic, Notice::Console { to: Audience::site(&self.site), frame });
        }
    }
}
